"""A weighted sample that stands in for a large table without missing a small, far group."""

import numpy as np

from untaught.core.arrays import Indices, Vector


def importance_sample(costs: Vector, weights: Vector, size: int, rng: np.random.Generator) -> tuple[Indices, Vector]:
    """About `size` different rows, and weights under which their sums estimate the whole table's.

    Half of a row's chance comes from its weight, and half from its share of the `costs` of some rough model.
    """
    importance = weights * (costs + ((weights * costs).sum() / weights.sum() or 1.0))
    odds = importance * (size / importance.sum())
    for _ in range(8):  # chances above 1 are passed on to the other rows
        certain = odds >= 1
        if (rest := odds.sum(where=~certain)) == 0 or rest + certain.sum() > 0.9 * size:
            break
        odds *= (size - certain.sum()) / rest
    chosen = np.flatnonzero(rng.random(len(odds)) < odds)
    return chosen, weights[chosen] / np.minimum(odds[chosen], 1)
