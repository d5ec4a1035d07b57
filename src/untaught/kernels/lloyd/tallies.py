"""Running totals for each cluster, from which its mean and its loss follow without a pass over the rows.

A cluster's tally is one row of float64: the weighted sum of its rows' gaps from a fixed anchor nearby, then the
fields below. Tallies with the same anchors add up, so blocks of rows can be tallied apart. Only rows that change
cluster are visited; what they took away is recorded, because it bounds the rounding that they left behind.
"""

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.rowwise import CHUNK, add_gap, of_row, prefetch_row
from untaught.kernels.simd import lowest_bit, unequal_bits

N_FIELDS = CHUNK
COUNT, MASS, SQUARES, MASS_GONE, SQUARES_GONE = range(-N_FIELDS, -N_FIELDS + 5)

QUEUE = 512  # moved rows are listed first, so that each can be fetched ahead of its turn
_ROWS_AHEAD = 8
_CANCELLED = 1e-5  # a result this much smaller than its terms has lost too many digits


@kernel
def tally(
    rows: Matrix,
    factors: Vector,
    weights: Vector,
    start: int,
    stop: int,
    labels: Labels,
    counted: Labels,
    anchors: Matrix,
    tallies: Matrix,
    queue: Indices,
) -> int:
    """Move each row from the tally where it is `counted` (-1 for none) to that of its label. Returns how many."""
    n_moved = 0
    n_queued = 0
    for first in range(start, stop, LANES):
        moved = unequal_bits(labels, counted, first) if first + LANES <= stop else (1 << (stop - first)) - 1
        while moved:
            queue[np.uint64(n_queued)] = first + lowest_bit(moved)
            moved &= moved - 1
            n_queued += 1
        if n_queued + LANES <= len(queue) and first + LANES < stop:
            continue
        for place in range(n_queued):
            row = queue[np.uint64(place)]
            prefetch_row(rows, queue[np.uint64(min(place + _ROWS_AHEAD, n_queued - 1))])
            new = labels[np.uint64(row)]
            old = counted[np.uint64(row)]
            weight = of_row(weights, row)
            counted[np.uint64(row)] = new
            if weight == 0 or new == old:
                continue
            n_moved += 1
            tallies[np.uint32(new), SQUARES] += weight * add_gap(
                rows, row, of_row(factors, row), anchors, new, weight, tallies
            )
            tallies[np.uint32(new), MASS] += weight
            tallies[np.uint32(new), COUNT] += 1
            if old >= 0:
                square = weight * add_gap(rows, row, of_row(factors, row), anchors, old, -weight, tallies)
                tallies[old, SQUARES] -= square
                tallies[old, SQUARES_GONE] += square
                tallies[old, MASS] -= weight
                tallies[old, MASS_GONE] += weight
                tallies[old, COUNT] -= 1
        n_queued = 0
    return n_moved


@kernel
def read_tallies(
    tallies: Matrix, anchors: Matrix, centres: Matrix, means: Matrix, losses: Vector, spoilt: Array
) -> tuple[float, int, int]:
    """Each cluster's mean (an empty one keeps its centre), its loss about its centre, and whether rounding has spoilt
    them. Returns the whole loss, and the numbers of empty and of spoilt clusters."""
    total = 0.0
    n_empty = 0
    n_spoilt = 0
    for cluster in range(len(tallies)):
        mass = tallies[cluster, MASS]
        loss = tallies[cluster, SQUARES]
        empty = tallies[cluster, COUNT] == 0
        for column in range(centres.shape[1]):
            anchor = anchors[cluster, column]
            centre = centres[cluster, column]
            gaps = tallies[cluster, column]
            loss += (centre - anchor) * (mass * (centre - anchor) - 2 * gaps)
            means[cluster, column] = centre if empty else anchor + gaps / mass
        terms = tallies[cluster, SQUARES] + tallies[cluster, SQUARES_GONE]
        spoilt[cluster] = loss < _CANCELLED * terms or mass < _CANCELLED * tallies[cluster, MASS_GONE]
        losses[cluster] = loss
        total += loss
        n_empty += empty
        n_spoilt += spoilt[cluster]
    return total, n_empty, n_spoilt
