"""A weighted sample of the rows, on which any centres have about the loss that they have on all of them."""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.lloyd.iterate import lloyd
from untaught.cluster.lloyd.points import ONES, Points
from untaught.cluster.lloyd.seeding import by_weight, spread_rows
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.kernels.lloyd.drawing import draw_rows

PILOT_SHARE = 8  # the sample is this many times the pilot

_PILOT_ROUNDS = 4
_N_JITTERS = 1021


@dataclass(frozen=True)
class Odds:
    """A row's chance is its weight times `cost * per_cost + per_cluster[label]`, under these rough centres."""

    centres: Matrix
    per_cost: float
    per_cluster: Vector


def odds_from(pilot: Points, k: int, times: float, rng: np.random.Generator) -> Odds:
    """The odds under which about `times` rows would be drawn from the pilot itself."""
    rough = lloyd(pilot, spread_rows(pilot, k, _PILOT_ROUNDS, rng), max_iter=0, tol=0)
    masses = rough.summary.masses.clip(pilot.weights[pilot.weights > 0].min())
    return Odds(rough.centres, times / 2 / rough.loss if rough.loss > 0 else 1e300, times / 2 / len(masses) / masses)


def coreset(points: Points, k: int, size: int, rng: np.random.Generator) -> Points:
    """About `size` rows for `k` centres, by sensitivity sampling (Feldman and Langberg, 2011).

    A row's chance rises with its cost to the rough centres of a pilot sample, and with the smallness of its cluster.
    So far rows and small groups are taken whole, and only the crowds are thinned.
    """
    pilot = points.subset(by_weight(points, size // PILOT_SHARE, rng), ONES)
    odds = odds_from(pilot, k, size * len(pilot) / np.broadcast_to(points.weights, len(points)).sum(), rng)
    jitter = rng.random(_N_JITTERS)

    def draw(start: int, part: Points, labels: Labels) -> tuple[Indices, Vector]:
        costs = part.own_costs(odds.centres, labels)
        drawn = np.empty(len(part), np.int64)
        n_drawn = draw_rows(costs, labels, part.weights, odds.per_cost, odds.per_cluster, np.roll(jitter, start), drawn)
        return start + drawn[:n_drawn], costs[:n_drawn].copy()

    index, weights = map(np.concatenate, zip(*points.each_part(odds.centres, draw), strict=True))
    return points.subset(index, weights)
