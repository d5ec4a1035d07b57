"""Principal component analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from untaught.core.arrays import Array, Matrix, Vector, as_rows, is_sparse, read_only, require_finite, require_width
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_count
from untaught.core.pool import run_rows
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.core.stored import are_finite
from untaught.kernels.frame import Frame
from untaught.kernels.projection import AXES_AT_ONCE, project
from untaught.kernels.tile import TILE_ROWS
from untaught.reduce import spectrum
from untaught.reduce.centred import Centred, piece_size, placed
from untaught.reduce.evidence import likeliest_count
from untaught.reduce.sparse_solver import sparse_product

_TIE = 1e-5  # entries this close to the largest count as equal to it
_FEW_AXES = 16  # for more, BLAS is quicker than `project`
_FEW_COLUMNS = 1024  # for more, the axes leave the first cache


@dataclass(frozen=True)
class Components:
    """Orthonormal directions, a row each, by falling variance. Each one's first largest entry is positive."""

    mean: Vector
    components: Matrix
    variances: Vector
    variance_shares: Vector

    SHAPES = "mean:D components:KD variances:K variance_shares:K"

    def transform(self, data: Any, dtype: DTypeLike = np.float64) -> Matrix:
        """The rows' coordinates along the components, as `dtype`. The rows are centred in float64."""
        rows: Any = as_rows(data, check_finite=False)
        axes = np.ascontiguousarray(self.components.T)
        require_width(rows, len(axes))
        if not is_sparse(rows):
            return dense_product(rows, axes.astype(dtype, copy=False), self.mean)
        with serial_blas():
            places = sparse_product(rows.astype(np.float64, copy=False), axes) - self.mean @ axes
        return places.astype(dtype, copy=False)

    def first(self, count: int) -> "Components":
        """Only the first `count` directions."""
        return Components(self.mean, self.components[:count], self.variances[:count], self.variance_shares[:count])

    def is_sound(self) -> bool:
        return are_finite(self.mean, self.components)


def dense_product(rows: Matrix, axes: Matrix, origin: Vector | None = None) -> Matrix:
    """`(rows - origin) @ axes`, in the precision of `axes`. The difference is taken in float64."""
    places = np.empty((len(rows), axes.shape[1]), axes.dtype)
    is_small = len(axes) <= _FEW_COLUMNS and axes.shape[1] <= _FEW_AXES
    multiply = _by_kernel(axes, origin) if is_small else partial(_by_blas, axes, origin)

    def work(start: int, stop: int, _: int) -> None:
        multiply(rows[start:stop], places[start:stop])
        if not np.isfinite(places[start:stop]).all():
            require_finite(rows)

    with serial_blas():
        run_rows(work, len(places), (8 if is_small else 2) * piece_size(len(axes)))
    return places


def _by_blas(axes: Matrix, origin: Vector | None, rows: Matrix, out: Matrix) -> None:
    with np.errstate(invalid="ignore"):
        np.matmul(rows if origin is None else placed(rows, Frame(origin, 1.0), axes.dtype), axes, out=out)


def _by_kernel(axes: Matrix, origin: Vector | None) -> Callable[[Matrix, Matrix], None]:
    n_columns, n_axes = axes.shape
    panels = np.zeros((-(-n_axes // AXES_AT_ONCE), n_columns, AXES_AT_ONCE), axes.dtype)
    for panel, first in zip(panels, range(0, n_axes, AXES_AT_ONCE), strict=True):
        panel[:, : n_axes - first] = axes[:, first : first + AXES_AT_ONCE]
    centre = np.zeros(n_columns) if origin is None else np.array(origin, np.float64)

    def multiply(rows: Matrix, out: Matrix) -> None:
        scratch = (np.empty((TILE_ROWS, width), axes.dtype) for width in (n_columns, AXES_AT_ONCE))
        project(read_only(np.ascontiguousarray(rows)), centre, panels, np.arange(TILE_ROWS), *scratch, out)

    return multiply


def pca(rows: Any, n_components: float | str | None, *, exact: bool = False, seed: Seed = 0) -> Components:
    """The directions along which dense or sparse rows vary most.

    `n_components` is a count, a share of the variance to exceed, None for all, or "auto" for those above chance (at
    least one). A few components of a table that is both long and wide are found by iteration from a `seed`, unless
    `exact` is set.

    >>> found = pca([[0, 0], [3, 4], [6, 8]], 1)
    >>> found.components, found.variances, found.transform([[6, 8]])
    (array([[0.6, 0.8]]), array([25.]), array([[5.]]))
    """
    rows = as_rows(rows, check_finite=False)
    return components_of(Centred(rows), n_components, exact=exact, seed=seed)


def components_of(table: Centred, n_components: Any, *, exact: bool = False, seed: Seed = 0) -> Components:
    """`pca`, for a table that may lie in parts."""
    if isinstance(n_components, str) and n_components == "auto":
        n_components = table.against_chance(seed).n_needed or 1
    if isinstance(n_components, str) and n_components == "mle":
        return _likeliest(table)
    count, share = how_many(n_components, min(table.shape))
    with serial_blas(), stage("Finding the principal components"):
        if (is_sparse(table.rows) or not exact) and spectrum.suits_iteration(table.shape, count):
            squares, directions = spectrum.iterated(table, count, generator(seed), exact_if_sparse=exact)
        else:
            squares, directions = spectrum.exact(table, lambda each: n_wanted(each, table.squares, count, share))
    with np.errstate(over="ignore"):  # the directions and the shares are right all the same
        variances = squares / max(table.shape[0] - 1, 1) / table.scale / table.scale
    return Components(table.mean, signed(directions), variances, (squares / (table.squares or 1)).clip(max=1))


def _likeliest(table: Centred) -> Components:
    n_rows, n_columns = table.shape
    if n_rows < n_columns:
        raise InputError(f'n_components="mle" needs as many rows as columns; got {n_rows:,} and {n_columns:,}.')
    whole = components_of(table, None, exact=True)
    return whole.first(likeliest_count(whole.variance_shares, n_rows))


def n_wanted(squares: Array, total: float, count: int, share: float | None) -> int:
    """How many of the falling `squares` to keep: `count`, or as many as exceed a `share` of their `total`."""
    return count if share is None else min(int(squares.cumsum().searchsorted(share * total, side="right")) + 1, count)


def how_many(n_components: Any, most: int) -> tuple[int, float | None]:
    """`n_components` as the most to keep, and the share of the variance at which to stop."""
    if n_components is None:
        return most, None
    if not isinstance(n_components, Integral):
        if isinstance(n_components, Real) and 0 < float(n_components) < 1:
            return most, float(n_components)
        raise InputError(
            f"n_components must be a count, a share between 0 and 1, 'auto', 'mle' or None; got {n_components!r}."
        )
    if require_count("n_components", n_components) > most:
        raise InputError(f"n_components={n_components} is more than this table has: min(n_samples, n_features)={most}.")
    return int(n_components), None


def signed(directions: Matrix) -> Matrix:
    """Each direction with its first largest entry positive."""
    sizes = np.abs(directions)
    leading = (sizes >= (1 - _TIE) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.ascontiguousarray(directions * np.sign(directions[np.arange(len(directions)), leading])[:, None])
