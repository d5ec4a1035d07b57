"""A table less its column means, as the products that PCA needs. The centred table itself is never held.

Each piece of rows is centred on a rough origin before any product, so that a large offset cannot cancel. What is
left of the mean is small, and is taken out of the result in float64. Use all of this under `serial_blas`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from untaught.core.arrays import Array, Matrix, Vector, is_sparse, read_only, require_finite
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError
from untaught.core.pool import run_blocks
from untaught.core.seeds import Seed
from untaught.kernels.frame import Frame, frame_of, place_rows, scale_for
from untaught.reduce.chance import ParallelAnalysis, against_chance

_PIECE_CELLS = 2**16  # a piece stays in the cache between its centring and its product
_LEAST_PIECE = 128
_BLOCK_WORK = 2**23, 2**31  # multiplications: enough to be worth a thread, few enough for Ctrl-C
_BLOCKS = 8
_RESULT_CELLS = 2**23  # of the blocks' results that are held at once
_NO_MOMENTS = np.empty((0, 0))


def placed(rows: Any, frame: Frame, dtype: DTypeLike, moments: Matrix = _NO_MOMENTS) -> Matrix:
    """A few dense or sparse rows in `frame`, as a dense array."""
    rows = read_only(np.ascontiguousarray(rows.toarray() if is_sparse(rows) else rows))
    piece = np.empty(rows.shape, dtype)
    place_rows(rows, read_only(frame.origin), frame.scale, piece, moments)
    return piece


def piece_size(length: int) -> int:
    """How many rows of this length make a piece."""
    return max(_PIECE_CELLS // length, _LEAST_PIECE)


class Centred:
    """`(rows - mean) * scale`. Its first product also finds the mean and the total of the squares.

    Without `centre`, the mean is taken to be zero.
    """

    def __init__(self, rows: Any, centre: bool = True) -> None:
        self.rows = rows
        self.shape = rows.shape
        self._centre = centre
        self.known_scatter: Matrix | None = None
        self._frame = frame_of(rows[:: rows.shape[0] // 63 + 1].toarray() if is_sparse(rows) else rows)
        self._moments: Matrix | None = None
        if not centre:
            size = max(np.abs(self._frame.origin).max(), 0.5 / self.scale)
            self._frame = Frame(np.zeros(rows.shape[1]), scale_for(size))

    @property
    def scale(self) -> float:
        """A power of two."""
        return self._frame.scale

    @property
    def mean(self) -> Vector:
        """In the rows' own units."""
        return self._frame.origin + self._offset / self.scale

    @property
    def column_variances(self) -> Vector:
        """In the rows' own units."""
        with np.errstate(over="ignore"):
            return self._column_squares / self.shape[0] / self.scale / self.scale

    @property
    def squares(self) -> float:
        """The sum of the squares of all the cells."""
        return float(self._column_squares.sum())

    @property
    def _column_squares(self) -> Array:
        sums, squares = self._known_moments()
        return (squares - sums * self._offset).clip(0)

    @property
    def _offset(self) -> Array:
        return self._known_moments()[0] / self.shape[0]

    def against_chance(self, seed: Seed) -> ParallelAnalysis:
        """Which components stand above those of shuffled columns."""
        return against_chance(self.rows, seed=seed)

    def scatter(self, dtype: DTypeLike, axes: Matrix | None = None) -> Matrix:
        """The product of each column with each; given `axes` (a column each), of the coordinates along them."""
        if axes is not None:  # along a faint axis, the rough origin may lie far from every row
            self._frame = Frame(self.mean, self.scale)
            self._moments = None

        def product(piece: Matrix) -> Matrix:
            piece = piece if axes is None else piece @ axes
            return piece.T @ piece

        total = self._sum_over_rows(product, self.shape[1], dtype, least_piece=min(self.shape[1], 1024))
        offset = self._offset if axes is None else self._offset @ axes
        products = total - np.outer(offset * self.shape[0], offset)
        if axes is None:
            self.known_scatter = products
        return products

    def times_scatter(self, directions: Matrix) -> Matrix:
        """`directions @ scatter`, in one pass and in their precision."""
        columns = np.ascontiguousarray(directions.T)
        total = self._sum_over_rows(lambda piece: (piece @ columns).T @ piece, len(directions), directions.dtype)
        return total - np.outer(directions @ self._offset * self.shape[0], self._offset)

    def gram(self, dtype: DTypeLike) -> Matrix:
        """The product of each row with each."""
        n_rows, n_columns = self.shape
        self._known_moments()

        def product(start: int, stop: int) -> Matrix:
            piece = self.columns(start, stop, dtype)
            return piece @ piece.T

        return _sum_of_pieces(product, n_columns, max(piece_size(n_rows), min(n_rows, 1024)), n_rows**2, n_rows**2)

    def columns(self, start: int, stop: int, dtype: DTypeLike) -> Matrix:
        """A range of the columns."""
        piece = placed(self.rows[:, start:stop], Frame(self._frame.origin[start:stop], self.scale), dtype)
        piece -= (self._known_moments()[0, start:stop] / self.shape[0]).astype(dtype)
        return piece

    def _known_moments(self) -> Matrix:
        if self._moments is None and is_sparse(self.rows):
            self._keep(self._sparse_moments())
        elif self._moments is None:
            self._sum_over_rows(lambda piece: piece[:0], 0, self.rows.dtype, least_piece=1)
        assert self._moments is not None
        return self._moments

    def _sum_over_rows(
        self, product: Callable[[Matrix], Matrix], height: int, dtype: DTypeLike, least_piece: int = _LEAST_PIECE
    ) -> Matrix:
        first_pass = self._moments is None
        total = self._total(partial(_sum_of_products, self._frame, product, height, dtype, least_piece, first_pass))
        if first_pass:
            self._keep(total[height:].copy())
        return total[:height]

    def _total(self, of_rows: Callable[[Any], Matrix]) -> Matrix:
        """The sum of `of_rows` over the parts of the table. In memory it is one part."""
        return of_rows(self.rows)

    def _sparse_moments(self) -> Matrix:
        """From the stored cells, and the number of zeros in each column."""
        columns = self.rows.indices
        n_columns = self.shape[1]
        origin = self._frame.origin
        n_zeros = self.shape[0] - np.bincount(columns, minlength=n_columns)
        with np.errstate(over="ignore", invalid="ignore"):
            cells = (self.rows.data - origin[columns]) * self.scale
            zero = np.where(n_zeros, -origin * self.scale, 0)
            return np.array([np.bincount(columns, cells**power, n_columns) + n_zeros * zero**power for power in (1, 2)])

    def _keep(self, moments: Matrix) -> None:
        if not np.isfinite(moments).all():
            raise InputError("Some rows are too far from the others to be squared. Remove or log them.")
        moments[0] *= self._centre
        self._moments = moments


def _sum_of_products(
    frame: Frame,
    product: Callable[[Matrix], Matrix],
    height: int,
    dtype: DTypeLike,
    least_piece: int,
    with_moments: bool,
    rows: Any,
) -> Matrix:
    """The sum of `product` over the placed pieces of the rows; below it, if asked for, their sums and their squares."""
    n_rows, n_columns = rows.shape

    def of_piece(start: int, stop: int) -> Matrix:
        if not with_moments:
            return product(placed(rows[start:stop], frame, dtype))
        moments = np.zeros((2, n_columns))
        return np.concatenate([product(placed(rows[start:stop], frame, dtype, moments)), moments])

    size = max(_PIECE_CELLS // n_columns, least_piece)
    with serial_blas():
        total = _sum_of_pieces(of_piece, n_rows, size, (height + 32) * n_columns, (height + 2) * n_columns)
    if not np.isfinite(total[height:]).all():
        require_finite(rows)
    return total


def _sum_of_pieces(of_piece: Callable[[int, int], Matrix], length: int, piece: int, work: int, cells: int) -> Matrix:
    """The float64 sum of `of_piece(start, stop)` over `length` items that take `work` each, in a fixed order."""
    least, most = (limit // work for limit in _BLOCK_WORK)
    n_blocks = max(length // max(min(max(length // _BLOCKS, least), most), piece), 1)
    edges = np.arange(n_blocks + 1) * length // n_blocks
    at_once = max(_RESULT_CELLS // cells, 2)

    def of_block(block: int) -> Matrix:
        start, stop = edges[block : block + 2]
        cuts = np.linspace(start, stop, max((stop - start) // piece, 1) + 1).astype(int)
        with np.errstate(over="ignore", invalid="ignore"):  # the caller looks for what did not fit
            total = of_piece(cuts[0], cuts[1]).astype(np.float64, copy=False)
            for at in range(1, len(cuts) - 1):
                total += of_piece(cuts[at], cuts[at + 1])
        return total

    total: Any = 0.0
    for first in range(0, n_blocks, at_once):
        for part in run_blocks(lambda at, _, first=first: of_block(first + at), min(at_once, n_blocks - first)):
            with np.errstate(invalid="ignore"):
                total += part
    return total
