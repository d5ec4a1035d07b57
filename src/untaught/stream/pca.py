"""PCA over rows in parts. Each product that the in-memory routes take is summed over the parts."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.blas import serial_blas
from untaught.core.limits import require_memory
from untaught.core.seeds import Seed, generator
from untaught.reduce.centred import Centred
from untaught.reduce.chance import SAMPLE_CELLS, ParallelAnalysis, against_chance, sample_rows
from untaught.reduce.pca import Components, components_of
from untaught.reduce.running import Scatter
from untaught.stream.rows import frame_rows, rows_at, spaced_rows, summaries
from untaught.stream.visiting import Parts


def pca_in_parts(parts: Parts[Any], n_components: Any, *, exact: bool = False, seed: Seed = 0) -> Components:
    """`pca` for parts that are matrices, with the same result.

    >>> from untaught.stream.parts import array_parts
    >>> pca_in_parts(array_parts(np.array([[0, 0], [3, 4], [6, 8]]), 2), 1).components
    array([[0.6, 0.8]])
    """
    return components_of(CentredParts(parts), n_components, exact=exact, seed=seed)


def weighted_scatter(parts: Parts[Any], n_columns: int) -> Scatter:
    """Of `Weighted` parts, with the weights scaled to a mean of 1."""
    require_memory(32 * n_columns**2, "A PCA of weighted rows", "Use fewer columns.")
    total = reduce(add, summaries(parts, n_columns, _weighted_scatter))
    return Scatter(parts.n_rows, total.mean, total.products * (parts.n_rows / total.n_rows))


def _weighted_scatter(rows: Matrix, weights: Any) -> Scatter:
    mean = np.einsum("i,ij->j", weights, rows) / weights.sum()
    scaled = (rows - mean) * np.sqrt(weights)[:, None]
    with serial_blas():
        return Scatter(weights.sum(), mean, scaled.T @ scaled)


class CentredParts(Centred):
    """Its `rows` are only those that set the frame, until a route needs them all."""

    def __init__(self, parts: Parts[Any]) -> None:
        super().__init__(frame_rows(parts))
        self._parts = parts
        self.shape = (parts.n_rows, self.shape[1])

    def against_chance(self, seed: Seed) -> ParallelAnalysis:
        rng = generator(seed)
        return against_chance(rows_at(self._parts, sample_rows(self.shape, SAMPLE_CELLS, rng))[0], seed=rng)

    def gram(self, dtype: Any) -> Matrix:
        """With fewer rows than columns, the rows are smaller than the products of the columns: so they are fetched."""
        if len(self.rows) < self.shape[0]:
            job = "An exact PCA of fewer rows than columns"
            require_memory(16 * self.shape[0] * self.shape[1], job, "Ask for a small number of components.")
            self.rows = spaced_rows(self._parts, self.shape[0])
        return super().gram(dtype)

    def _total(self, of_rows: Callable[[Any], Matrix]) -> Any:
        with np.errstate(invalid="ignore"):  # the caller looks for what did not fit
            return sum(summaries(self._parts, self.shape[1], lambda rows, _: of_rows(rows)))
