"""A weighted sample of the rows, on which any centres have about the loss that they have on all of them."""

import numpy as np

from untaught.cluster.lloyd.iterate import lloyd
from untaught.cluster.lloyd.points import ONES, Points
from untaught.cluster.lloyd.seeding import by_weight, spread_rows
from untaught.core.arrays import Indices, Vector
from untaught.core.pool import run_rows
from untaught.kernels.lloyd.drawing import draw_rows

_PILOT_SHARE = 8  # the sample is this many times the pilot
_PILOT_ROUNDS = 4
_N_JITTERS = 1021


def coreset(points: Points, k: int, size: int, rng: np.random.Generator) -> Points:
    """About `size` rows for `k` centres, by sensitivity sampling (Feldman and Langberg, 2011).

    A row's chance rises with its cost to the rough centres of a pilot sample, and with the smallness of its cluster.
    So far rows and small groups are taken whole, and only the crowds are thinned.
    """
    pilot = points.subset(by_weight(points, size // _PILOT_SHARE, rng), ONES)
    rough = lloyd(pilot, spread_rows(pilot, k, _PILOT_ROUNDS, rng), max_iter=0, tol=0)
    share = size / 2 * len(pilot) / np.broadcast_to(points.weights, len(points)).sum()
    per_cost = share / rough.loss if rough.loss > 0 else 1e300
    per_cluster = share / len(rough.centres) / rough.summary.masses.clip(1)
    part_rows = max(points.block_rows(k), 16 * points.width // points.row_work)
    jitters = rng.random((-(-len(points) // part_rows), _N_JITTERS))

    def draw(start: int, stop: int, _: int) -> tuple[Indices, Vector]:
        part = points.part(start, stop)
        finder = part.finder(len(rough.centres))
        finder.update(rough.centres)
        costs, drawn = part.own_costs(rough.centres, finder.labels), np.empty(stop - start, np.int64)
        n_drawn = draw_rows(
            costs, finder.labels, part.weights, per_cost, per_cluster, jitters[start // part_rows], drawn
        )
        return start + drawn[:n_drawn], costs[:n_drawn].copy()

    index, weights = map(np.concatenate, zip(*run_rows(draw, len(points), part_rows), strict=True))
    return points.subset(index, weights)
