"""Gaussian pieces under an inverse Wishart prior. Their matrices are so small that calling LAPACK costs more."""

import math

from untaught.core.arrays import Array, Vector
from untaught.kernels.jit import kernel


@kernel
def invert(matrices: Array, log_determinants: Vector) -> None:
    """Gauss and Jordan's method, in place. Positive definite matrices need no exchange of rows."""
    size = matrices.shape[1]
    for each in range(len(matrices)):
        log_determinants[each] = 0.0
        for at in range(size):
            pivot = matrices[each, at, at]
            matrices[each, at, at] = 1.0
            log_determinants[each] += math.log(math.fabs(pivot))
            for column in range(size):
                matrices[each, at, column] /= pivot
            for row in range(size):
                if row != at:
                    factor = matrices[each, row, at]
                    matrices[each, row, at] = 0.0
                    for column in range(size):
                        matrices[each, row, column] -= factor * matrices[each, at, column]


@kernel
def weigh(sizes: Vector, n_columns: int, strength: float, shared: float, evidence: Vector) -> None:
    """Turn the log-determinant of each piece's scatter, with the prior's added, into its evidence, less `shared`."""
    for column in range(n_columns):
        shared += math.lgamma((strength - column) / 2)
    for piece in range(len(sizes)):
        size = sizes[piece] if sizes[piece] > 1 else 1.0
        freedom = strength + size - 1
        total = -(freedom * evidence[piece] + n_columns * math.log(2 * math.e * size)) / 2
        for column in range(n_columns):
            total += math.lgamma((freedom - column) / 2)
        evidence[piece] = total + math.lgamma(sizes[piece] + 1) - shared
