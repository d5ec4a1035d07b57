"""Sums over lists of neighbours, nearest first, in which a row stands for all its copies."""

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.kernels.jit import kernel

TIE = 1 + 1e-9  # distances this close are equal but for rounding


@kernel
def find_cutoffs(indices: Indices, distances: Matrix, counts: Vector, wanted: Vector, cutoffs: Vector) -> None:
    """For each list, the distance within which it holds the `wanted` number of rows."""
    for row in range(len(indices)):
        held = 0.0
        for rank in range(indices.shape[1]):
            held += counts[indices[row, rank]]
            cutoffs[row] = distances[row, rank]
            if held >= wanted[row]:
                break


@kernel
def sum_within(
    indices: Indices, distances: Matrix, counts: Vector, cutoffs: Vector, values: Vector, reach: bool, sums: Matrix
) -> None:
    """For each list up to its cutoff: the sum of `values` (with `reach`, at least the distance), and the rows in it."""
    for row in range(len(indices)):
        total = held = 0.0
        for rank in range(indices.shape[1]):
            other = indices[row, rank]
            distance = distances[row, rank]
            if distance > cutoffs[row] * TIE:
                break
            total += counts[other] * (distance if reach and distance > values[other] else values[other])
            held += counts[other]
        sums[row, 0] = total
        sums[row, 1] = held
