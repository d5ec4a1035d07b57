"""Drawing rows with unequal chances, in one pass."""

import numpy as np

from untaught.core.arrays import Indices, Labels, Vector
from untaught.kernels.jit import kernel
from untaught.kernels.rowwise import of_row


@kernel
def draw_rows(
    costs: Vector, labels: Labels, weights: Vector, per_cost: float, per_cluster: Vector, jitter: Vector, drawn: Indices
) -> int:
    """Lay the rows' chances end to end, and draw one row from each stretch of length 1, at the place `jitter` gives.

    A row's chance is `weight * (cost * per_cost + per_cluster[label])`; one of 1 or more is certain. Returns how
    many were drawn, and overwrites that many `costs` with the weights that they now stand for.
    """
    n_drawn = 0
    n_marks = 1
    until_mark = jitter[0]
    for row in range(len(costs)):
        odds = costs[row] * per_cost + per_cluster[np.uint32(labels[row])]
        weight = of_row(weights, row)
        times = 0
        if weight * odds >= 1:
            drawn[n_drawn] = row
            costs[n_drawn] = weight
            n_drawn += 1
        elif weight > 0:
            until_mark -= weight * odds
            while until_mark < 0:
                until_mark += 1 + jitter[n_marks % len(jitter)] - jitter[(n_marks - 1) % len(jitter)]
                n_marks += 1
                times += 1
            if times:
                drawn[n_drawn] = row
                costs[n_drawn] = times / odds
                n_drawn += 1
    return n_drawn
