"""Exact euclidean or cosine neighbours among sparse rows, from their products a block at a time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from untaught.core.arrays import Matrix, Vector, as_rows
from untaught.neighbors.nearest import Neighbours, blank_neighbours, scan

if TYPE_CHECKING:
    from scipy.sparse import csr_array

METRICS = ("euclidean", "cosine")
_BLOCK_CELLS = 2**20
_CANCELLED = 1e-14  # a square this small a share of the terms that gave it is their rounding


@dataclass(frozen=True)
class SparseIndex:
    """Sparse rows, transposed and with their squared lengths. For cosine they have a length of 1, or are empty."""

    metric: str
    columns: csr_array
    squares: Vector

    @classmethod
    def of(cls, rows: Any, metric: str) -> SparseIndex:
        """The index of `rows`."""
        points, squares = _prepared(rows, metric)
        return cls(metric, points.T.tocsr(), squares)

    def nearest(self, data: Any, k: int, *, are_own: bool = False) -> Neighbours:
        """The `k` nearest rows of each of `data`. The index's own rows are left out of their lists."""
        queries, squares = _prepared(data, self.metric)

        def measure(rows: slice) -> Matrix:
            block = self._distances(queries[rows], squares[rows])
            if are_own:
                np.fill_diagonal(block[:, rows], np.inf)
            return block

        out = blank_neighbours(len(squares), k, len(self.squares) - are_own)
        return scan(measure, _BLOCK_CELLS // len(self.squares) + 1, out)

    def _distances(self, queries: csr_array, squares: Vector) -> Matrix:
        products = (queries @ self.columns).toarray()
        terms = 1.0 if self.metric == "cosine" else (squares[:, None] + self.squares) / 2
        halves = np.subtract(terms, products, out=products)
        halves[halves < _CANCELLED * terms] = 0
        halves[np.ix_(squares == 0, self.squares == 0)] = 0  # zero rows are equal, under cosine too
        return halves if self.metric == "cosine" else np.sqrt(2 * halves)


def _prepared(data: Any, metric: str) -> tuple[csr_array, Vector]:
    from scipy.sparse import csr_array

    rows = csr_array(as_rows(data), dtype=np.float64)
    squares = rows.multiply(rows).sum(axis=1)
    if metric == "cosine":
        rows.data /= np.repeat(np.sqrt(np.where(squares == 0, 1, squares)), np.diff(rows.indptr))
    return rows, squares
