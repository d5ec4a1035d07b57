"""The truncated singular value decomposition: PCA without centring, so that a sparse matrix stays sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix, Vector, as_rows, is_sparse, require_width
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_count
from untaught.core.seeds import Seed, generator
from untaught.reduce import spectrum
from untaught.reduce.centred import Centred
from untaught.reduce.pca import dense_product, signed
from untaught.reduce.sparse_solver import sparse_directions, sparse_product


@dataclass(frozen=True)
class Singular:
    """The largest singular values, and their orthonormal directions, a row each and signed as PCA's are."""

    values: Vector
    directions: Matrix

    def transform(self, data: Any) -> Matrix:
        """The rows' coordinates along the directions, in the rows' own precision."""
        rows: Any = as_rows(data, check_finite=False)
        require_width(rows, self.directions.shape[1])
        if is_sparse(rows):
            return sparse_product(rows, self.directions.T)
        return dense_product(rows, np.ascontiguousarray(self.directions.T, rows.dtype))


def truncated_svd(
    data: Any, n_components: int, *, exact: bool = False, rounds: int = 5, spare: int = 10, seed: Seed = 0
) -> Singular:
    """The `n_components` directions through the origin that hold the most of dense or sparse rows.

    Unless `exact` is set, a sparse matrix gets `rounds` of iteration from a `seed`, with `spare` more directions than
    are kept. A dense one goes by PCA's routes, which iterate until they converge.

    >>> found = truncated_svd([[3, 4], [6, 8]], 1)
    >>> found.directions, found.transform([[3, 4]])
    (array([[0.6, 0.8]]), array([[5.]]))
    """
    rows: Any = as_rows(data, check_finite=False)
    if (count := require_count("n_components", n_components)) > min(rows.shape):
        raise InputError(
            f"n_components={count} is more than this table has: n_samples={rows.shape[0]}, n_features={rows.shape[1]}."
        )
    rounds = require_count("n_iter", rounds, 0)
    spare = require_count("n_oversamples", spare, 0)
    if is_sparse(rows) and not exact:
        values, directions = sparse_directions(rows, count, rounds=rounds, spare=spare, seed=seed)
        return Singular(values, signed(directions))
    table = Centred(rows, centre=False)
    with serial_blas():
        if spectrum.suits_iteration(rows.shape, count) and (is_sparse(rows) or not exact):
            squares, directions = spectrum.iterated(table, count, generator(seed), exact_if_sparse=exact)
        else:
            squares, directions = spectrum.exact(table, lambda _: count)
    return Singular(np.sqrt(squares) / table.scale, signed(directions).astype(rows.dtype))
