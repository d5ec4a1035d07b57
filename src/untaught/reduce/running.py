"""PCA over batches that are each seen once. Their means and products add up exactly (Chan, Golub and LeVeque, 1983)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix, Vector, as_matrix, is_sparse
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError
from untaught.core.limits import require_memory
from untaught.reduce import spectrum
from untaught.reduce.centred import Centred
from untaught.reduce.pca import Components, how_many, n_wanted, signed

_WAITING_CELLS = 2**17
_MOST_WAITING = 1024
_FAINTEST = 1e-290  # smaller products have lost digits


@dataclass(frozen=True)
class Scatter:
    """Some rows' number, their mean, and the product of each centred column with each.

    >>> both = Scatter.of(np.array([[0.0, 0], [3, 4]])) + Scatter.of(np.array([[6.0, 8]]))
    >>> both.components(1).components
    array([[0.6, 0.8]])
    """

    n_rows: int
    mean: Vector
    products: Matrix

    @classmethod
    def of(cls, rows: Any) -> "Scatter":
        """Of rows that passed the array gate."""
        table = Centred(rows)
        table.scatter(np.float64)
        if (scatter := cls.known_to(table)) is None:
            raise InputError("The data has values too large or too small to square. Rescale it.")
        return scatter

    @classmethod
    def known_to(cls, table: Centred) -> "Scatter | None":
        """Of a table whose products have been formed, and can be held in its own units."""
        if table.known_scatter is None:
            return None
        with np.errstate(over="ignore"):
            products = table.known_scatter / table.scale / table.scale
        is_held = np.isfinite(products).all() and (products.max() > _FAINTEST or not table.known_scatter.any())
        return cls(table.shape[0], table.mean, products) if is_held else None

    def __add__(self, other: "Scatter") -> "Scatter":
        n_rows = self.n_rows + other.n_rows
        gap = other.mean - self.mean
        between = np.outer(gap * (self.n_rows * other.n_rows / n_rows), gap)
        return Scatter(n_rows, self.mean + gap * (other.n_rows / n_rows), self.products + other.products + between)

    def components(self, n_components: Any) -> Components:
        """As `pca` finds them. A count may exceed the rows so far: the surplus components have no variance."""
        count, share = how_many(n_components, len(self.mean) if n_components else min(self.n_rows, len(self.mean)))
        total = float(self.products.trace())
        with serial_blas():
            squares, directions = spectrum.of_products(self.products, lambda each: n_wanted(each, total, count, share))
        variances = squares / max(self.n_rows - 1, 1)
        return Components(self.mean, signed(directions), variances, (squares / (total or 1)).clip(max=1))


@dataclass(frozen=True)
class Batches:
    """The scatter of earlier batches, and small ones that wait: adding any batch costs a pass over the products."""

    scatter: Scatter | None = None
    waiting: tuple[Matrix, ...] = ()
    n_waiting: int = 0

    def with_batch(self, rows: Any) -> "Batches":
        """These and one more, of rows that passed the array gate."""
        n_rows, n_columns = rows.shape
        require_memory(64 * n_columns**2, "A PCA in batches", "Call fit, with a small number of components.")
        enough = max(_WAITING_CELLS // n_columns, 2 * n_columns)
        if n_rows >= enough:
            return Batches(self._beside(rows), self.waiting, self.n_waiting)
        waiting = (*self.waiting, rows.toarray() if is_sparse(rows) else rows.copy())
        more = Batches(self.scatter, waiting, self.n_waiting + n_rows)
        return more if more.n_waiting < enough and len(waiting) < _MOST_WAITING else Batches(more.total())

    def total(self) -> Scatter:
        """The scatter of them all."""
        return (
            self.scatter if self.scatter and not self.waiting else self._beside(as_matrix(np.concatenate(self.waiting)))
        )

    def _beside(self, rows: Any) -> Scatter:
        return Scatter.of(rows) if self.scatter is None else self.scatter + Scatter.of(rows)
