"""The array gate: every algorithm's input passes here, so kernels see one layout and never write to a caller's data."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from untaught.core.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]
Matrix = NDArray[np.floating[Any]]
Vector = NDArray[np.float64]
Labels = NDArray[np.int32]
Indices = NDArray[np.int64]

NOISE = -1
LARGEST = 1e300  # beyond it sums overflow, and a number is no measurement: programs write 1.797e308 for "no data"


def read_only(array: Array) -> Array:
    """A view that cannot be written to. Numba compiles once per writability, so inputs are always read-only."""
    view = array.view()
    view.flags.writeable = False
    return view


def is_sparse(data: object) -> TypeGuard[csr_array]:
    """Whether `data` is a SciPy sparse container, without paying to import SciPy."""
    return _is_by("scipy.sparse", "issparse", data)


def _is_by(module: str, test: str, data: object) -> bool:
    """No data passes the test of a module that is not imported, or that another thread is still importing."""
    found = getattr(sys.modules.get(module), test, None)
    return found is not None and bool(found(data))


def is_dask(data: object) -> bool:
    """Whether `data` is a Dask collection, without importing Dask."""
    return type(data).__module__.partition(".")[0] == "dask"


def has_no_rows(data: object) -> bool:
    """Whether `data` is an array or a frame with no rows, as a filtered batch may be."""
    return not is_dask(data) and getattr(data, "shape", ())[:1] == (0,)


def refuse_dask(data: object) -> None:
    """Refuse a Dask collection, which NumPy would otherwise pull into memory without a word."""
    if is_dask(data):
        raise InputError(
            "This takes rows in memory, not a Dask collection: pass X.compute(), or a sample of it. KMeans, "
            "GaussianMixture, PCA, TableEncoder, frequent_itemsets and association_rules take Dask input, "
            "though not in partial_fit."
        )


def require_finite(values: Array) -> None:
    """Refuse NaN and infinity, naming the first one, without a temporary of the input's size."""
    if values.size == 0 or (np.isfinite(values.min()) and np.isfinite(values.max())):
        return
    first = np.unravel_index(np.isfinite(values).argmin(), values.shape)
    where = f" at row {first[0]}, column {first[1]}" if values.ndim == 2 else ""
    raise InputError(
        f"The data contains {'NaN' if np.isnan(values[first]) else 'infinity'}{where}. "
        "Remove or fill such cells; TableEncoder fills missing ones."
    )


def require_width(rows: Any, n_columns: int, remark: str = "") -> None:
    """Refuse new rows that have another number of columns than a model was fitted on."""
    if rows.shape[1] != n_columns:
        raise InputError(f"The data has {rows.shape[1]:,} columns, but the model needs {n_columns:,}{remark}.")


def as_matrix(data: Any, *, check_finite: bool = True) -> Matrix:
    """Rows as a read-only, C-ordered float32 or float64 matrix; a copy only where the layout needs one.

    Pass `check_finite=False` only where the first pass over the rows finds NaN anyway, and then calls `require_finite`.
    """
    if is_sparse(data):
        raise InputError("This method takes dense rows, not a sparse matrix. Convert it with X.toarray().")
    refuse_dask(data)
    is_masked = _is_by("numpy.ma", "is_masked", data)
    given = np.where(data.mask, np.nan, data) if is_masked else np.asarray(data)
    _require_table(given)
    try:
        matrix = np.require(given, _float_type(given.dtype), ["C", "A"])
    except ValueError as error:
        raise InputError(f"The data must be numbers ({error}). TableEncoder turns a mixed table into them.") from error
    if check_finite:
        require_finite(matrix)
    return read_only(matrix)


def as_rows(data: Any, *, check_finite: bool = True) -> Matrix | csr_array:
    """Like `as_matrix`, but sparse input stays sparse: canonical CSR that shares nothing with the caller's."""
    if not is_sparse(data):
        return as_matrix(data, check_finite=check_finite)
    from scipy.sparse import csr_array

    _require_table(data)
    rows = csr_array(data, dtype=_float_type(data.dtype), copy=True)
    rows.sum_duplicates()
    require_finite(rows.data)
    return rows


def as_weights(weights: Any, n_rows: int) -> Vector | None:
    """One finite, non-negative float64 weight a row, read-only. None stays None: every row weighs 1."""
    if weights is None:
        return None
    given = np.asarray(weights, dtype=np.float64)
    vector = np.full(n_rows, given) if given.ndim == 0 else np.ascontiguousarray(given)
    if vector.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {vector.shape}, but there are {n_rows:,} rows.")
    if not np.isfinite(vector).all() or (vector < 0).any():
        raise InputError("sample_weight must be finite and not negative.")
    if not vector.any():
        raise InputError("sample_weight is zero for every row; at least one weight must be non-zero.")
    return read_only(vector)


def _float_type(dtype: np.dtype[Any]) -> type[np.floating[Any]]:
    return np.float32 if dtype.kind == "f" and dtype.itemsize <= 4 else np.float64


def _require_table(data: Any) -> None:
    # The words that scikit-learn's estimator checks look for are kept.
    if data.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    if data.ndim != 2:
        raise InputError(
            f"Expected 2D rows and columns, got {data.ndim}D. Reshape your data, with X.reshape(-1, 1) for one column."
        )
    for size, what in zip(data.shape, ("sample(s)", "feature(s)"), strict=True):
        if size == 0:
            raise InputError(f"Found 0 {what} (shape={data.shape}) while a minimum of 1 is required.")


def product(rows: Array, matrix: Matrix) -> Array:
    """`rows @ matrix`. A diagonal one, which only scales the hundreds of axes of an embedding, takes one pass."""
    is_square = len(matrix) == matrix.shape[1]
    if is_square and np.count_nonzero(matrix) == np.count_nonzero(diagonal := matrix.diagonal()):
        return rows * diagonal
    return rows @ matrix


def as_slice(places: Indices) -> Indices | slice:
    """Places as a slice if each follows the last, since NumPy then need not gather them one by one."""
    has_no_gap = len(places) > 0 and places[0] >= 0 and (np.diff(places) == 1).all()
    return slice(int(places[0]), int(places[-1]) + 1) if has_no_gap else places
