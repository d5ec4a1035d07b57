"""A weighted sample of the rows, on which any centres have about the loss that they have on all of them."""

import numpy as np

from untaught.cluster.lloyd.iterate import lloyd
from untaught.cluster.lloyd.points import ONES, Points
from untaught.cluster.lloyd.seeding import by_weight, spread_rows
from untaught.core.arrays import Indices, Labels, Vector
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
    jitter = rng.random(_N_JITTERS)

    def draw(start: int, part: Points, labels: Labels) -> tuple[Indices, Vector]:
        costs, drawn = part.own_costs(rough.centres, labels), np.empty(len(part), np.int64)
        n_drawn = draw_rows(costs, labels, part.weights, per_cost, per_cluster, np.roll(jitter, start), drawn)
        return start + drawn[:n_drawn], costs[:n_drawn].copy()

    index, weights = map(np.concatenate, zip(*points.each_part(rough.centres, draw), strict=True))
    return points.subset(index, weights)
