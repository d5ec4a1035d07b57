"""Merging weighted centres, the cheapest pair first, without a matrix of costs."""

import math

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.kernels.jit import kernel
from untaught.kernels.rowwise import absolute_gap, squared_gap

UNKNOWN = -1  # a partner that must be looked for again


@kernel
def merge_cheapest(
    centres: Matrix,
    masses: Vector,
    partners: Indices,
    costs: Vector,
    n_left: int,
    k: int,
    squared: bool,
    n_searches: int,
) -> int:
    """Merge towards `k` centres, until `n_searches` are spent; returns how many are left. A merged centre's mass is 0.

    A merge costs what it adds to the loss: Ward's formula for squares, and otherwise the lighter centre's journey.
    `costs` start at 0. Under Ward's a merge never makes another cheaper, so an old cost is a lower bound, and a
    partner is looked for again only when that bound is the lowest, and only among those whose own bound allows it.
    """
    while n_left > k and n_searches > 0:
        one = 0
        least = math.inf
        for centre in range(len(centres)):
            if (costs[centre] < least or masses[one] == 0) and masses[centre] > 0:
                one = centre
                least = costs[centre]
        if partners[one] == UNKNOWN:
            n_searches -= 1
            least = math.inf
            for other in range(len(centres)):
                if costs[other] > least or other == one or masses[other] == 0:
                    continue
                if squared:
                    mass = masses[one] / (masses[one] + masses[other]) * masses[other]
                    cost = mass * squared_gap(centres, one, 1.0, centres, other)
                else:
                    cost = min(masses[one], masses[other]) * absolute_gap(centres, one, 1.0, centres, other)
                if partners[one] == UNKNOWN or cost < least:
                    partners[one] = other
                    costs[one] = least = cost
            continue
        kept, gone = (one, partners[one]) if masses[one] >= masses[partners[one]] else (partners[one], one)
        masses[kept] += masses[gone]
        share = masses[gone] / masses[kept]
        for column in range(centres.shape[1] if squared else 0):
            centres[kept, column] += share * (centres[gone, column] - centres[kept, column])
        masses[gone] = 0
        costs[gone] = math.inf
        n_left -= 1
        for centre in range(len(centres)):
            if centre == kept or partners[centre] == kept or partners[centre] == gone:
                partners[centre] = UNKNOWN
    return n_left
