"""What each distance means: its names, what it learns from the training rows, and how it turns rows into points."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector, as_matrix, read_only, require_finite, require_width
from untaught.core.errors import InputError, unknown_name
from untaught.kernels.buffers import padded
from untaught.neighbors.scipy_metric import SCIPY_METRICS, fit_scipy_metric, require_known

# The norm of which a distance is a rising function, if there is one, and the kernel that measures it.
_KINDS: dict[str, tuple[str | None, str]] = {
    "euclidean": ("euclidean", "euclidean"),
    "manhattan": ("manhattan", "manhattan"),
    "chebyshev": ("chebyshev", "chebyshev"),
    "cosine": ("euclidean", "half_square"),
    "correlation": ("euclidean", "half_square"),
    "haversine": ("euclidean", "arc"),
    "hamming": (None, "hamming"),
    "jaccard": (None, "jaccard"),
    "gower": (None, "gower"),
}
METRICS = (*_KINDS, "precomputed")
_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan", "infinity": "chebyshev"}
_MINKOWSKI = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}

ROUNDING = 1e-5  # what a precomputed matrix may be off by, as a share of its largest distance
_LARGEST_CELL = 1e150  # squares of more than this overflow
_SMALLEST_CELL = 1e-100
_ANY_GAP = 1e300  # as an inverse range, it makes every difference count in full
_MISSING_LEVEL = -1e300


@dataclass(frozen=True)
class Metric:
    """A distance, with all that it learnt from the training rows. It can be saved, unless it is a Python function."""

    name: str
    n_columns: int
    ranges: Vector | None = None  # Gower's; 0 for a constant column
    weights: Vector | None = None
    categorical: Array | None = None
    function: Callable[..., Any] | None = None
    zoom: float = 1.0  # a power of two that lifts gaps whose squares would vanish

    SHAPES = "ranges:d weights:d categorical:d"

    @property
    def norm(self) -> str | None:
        """The norm between points that rises with this distance: euclidean, manhattan, chebyshev or None."""
        return _KINDS[self.name][0] if self.name in _KINDS else None

    @property
    def measure(self) -> str | None:
        """The kernel that measures it; None for a function or a precomputed matrix."""
        return _KINDS[self.name][1] if self.name in _KINDS else None

    @cached_property
    def columns(self) -> Matrix:
        """What the Gower kernel needs to know of each column: its inverse range and its weight."""
        if self.ranges is None or self.weights is None:
            return read_only(np.zeros((2, 1)))
        return read_only(np.array([1 / np.maximum(self.ranges, 1 / _ANY_GAP), self.weights]))

    def to_distance(self, length: Any) -> Any:
        """The distance between rows whose points are `length` apart in `norm` (not squared)."""
        if self.measure == "half_square":
            return np.square(length) / 2
        if self.name == "haversine":
            return np.where(np.isinf(length), length, 2 * np.arcsin(np.minimum(np.divide(length, 2), 1)))[()]
        return length

    def from_distance(self, distance: Any) -> Any:
        """The reverse of `to_distance`."""
        if self.measure == "half_square":
            return np.sqrt(np.multiply(distance, 2))
        if self.name == "haversine":
            return np.where(np.less(distance, np.pi), 2 * np.sin(np.minimum(distance, np.pi) / 2), distance)[()]
        return distance

    def prepare(self, data: Any) -> Matrix:
        """Rows as read-only, padded float64 points. Precomputed distances to the training rows stay as they are."""
        rows = as_matrix(data, check_finite=self.name != "gower")
        require_width(rows, self.n_columns, ", one for each training row" if self.name == "precomputed" else "")
        if self.name == "precomputed":
            return _not_negative(rows)
        return as_points(self._transform(rows))

    def _transform(self, rows: Matrix) -> Array:
        match self.name:
            case "cosine":
                return _directions(rows.astype(np.float64))
            case "correlation":
                shifted = rows.astype(np.float64) - rows[:, :1]  # so that a constant row becomes exactly zero
                return _directions(shifted - shifted.mean(axis=1, keepdims=True))
            case "haversine":
                return _on_sphere(rows.astype(np.float64))
            case "jaccard":
                return np.column_stack([rows != 0, np.count_nonzero(rows, axis=1)])
            case "gower":
                return self._gower_points(rows.astype(np.float64))
            case "euclidean" if max(float(rows.max()), -float(rows.min())) > _LARGEST_CELL:
                raise InputError(f"The data has values beyond {_LARGEST_CELL:g}, too large to square. Rescale it.")
        return rows

    def _gower_points(self, cells: Matrix) -> Array:
        if np.isinf(cells).any():
            require_finite(np.where(np.isnan(cells), 0, cells))
        cells[np.isnan(cells) & np.asarray(self.categorical, bool)] = _MISSING_LEVEL
        cells[:, self.weights == 0] = np.nan
        return np.column_stack([cells, ~np.isnan(cells).all(axis=1)])

    def is_sound(self) -> bool:
        learnt = self.ranges, self.weights, self.categorical
        is_whole = all(each is not None and len(each) == self.n_columns for each in learnt)
        return self.name in METRICS and self.name != "precomputed" and (is_whole or self.name != "gower")


def _not_negative(distances: Matrix) -> Matrix:
    """Rounding leaves some a little below 0, as in `1 - cosine_similarity(X)`."""
    if (least := distances.min()) >= 0:
        return distances
    if least < -ROUNDING * distances.max():
        raise InputError("Negative values in data: precomputed distances must be 0 or more.")
    return read_only(np.maximum(distances, 0))


def as_points(cells: Array) -> Matrix:
    """A read-only float64 copy that the tile may read."""
    points = padded(len(cells), cells.shape[1], np.float64)
    np.add(cells, 0.0, out=points)  # turns -0.0 into 0.0, so that equal points have equal bits
    return read_only(points)


def fit_metric(rows: Matrix, metric: Any, p: float | None = None, params: Mapping[str, Any] | None = None) -> Metric:
    """The `Metric` for a name or a function, with scikit-learn's aliases, `p` and `metric_params`."""
    params = dict(params or {})
    if callable(metric):
        return Metric("callable", rows.shape[1], function=partial(metric, **params))
    if metric == "minkowski":
        p = params.pop("p", 2 if p is None else p)
    if needs_scipy(metric, p) or (metric == "minkowski" and "w" in params):
        given = params | {"p": p} if metric == "minkowski" else params
        return Metric(metric, rows.shape[1], function=fit_scipy_metric(rows, metric, given))
    name = metric_name(metric, p)
    require_known(name, params)
    if name == "haversine" and rows.shape[1] != 2:
        raise InputError(f"The haversine distance needs two columns, latitude and longitude; got {rows.shape[1]}.")
    if name == "euclidean" and np.abs(rows[0]).max() <= np.float64(_SMALLEST_CELL):
        largest = max(float(rows.max()), -float(rows.min()))
        if largest <= _SMALLEST_CELL:
            return Metric(name, rows.shape[1], zoom=0.5 ** max(math.frexp(largest)[1], -1000))
    return _fit_gower(rows, **params) if name == "gower" else Metric(name, rows.shape[1])


def needs_scipy(metric: Any, p: float | None = None) -> bool:
    """Whether `metric` names a distance that is not among `METRICS`, but that SciPy has."""
    return metric in SCIPY_METRICS and not (metric == "minkowski" and (p is None or p in _MINKOWSKI))


def metric_name(metric: Any, p: float | None = None) -> str:
    """The name in `METRICS` for which `metric` stands, unless it `needs_scipy`. Only "minkowski" reads `p`."""
    if not isinstance(metric, str):
        raise InputError(f"metric must be a function or one of {', '.join(METRICS)}; got {metric!r}.")
    if metric == "minkowski":
        return _MINKOWSKI[2 if p is None else p]
    if (name := _ALIASES.get(metric, metric)) not in METRICS:
        raise unknown_name("metric", metric, METRICS)
    return name


def category_mask(categorical: Any, n_columns: int) -> Array:
    """Which columns hold codes, from their positions or from a mask."""
    mask = np.zeros(n_columns, bool)
    try:
        mask[list(categorical)] = True
    except (IndexError, TypeError) as error:
        raise InputError(f"categorical must list column positions below {n_columns}, or be a mask.") from error
    return mask


def _fit_gower(rows: Matrix, weights: Any = None, categorical: Any = ()) -> Metric:
    n_columns = rows.shape[1]
    weights = np.ones(n_columns) if weights is None else np.array(weights, dtype=np.float64)
    if weights.shape != (n_columns,) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise InputError(f"Gower needs {n_columns} column weights: finite, not negative, and not all zero.")
    is_category = category_mask(categorical, n_columns)
    with np.errstate(invalid="ignore"):  # infinity is refused when the rows are prepared
        ranges = np.fmax.reduce(rows).astype(np.float64) - np.fmin.reduce(rows)
    return Metric("gower", n_columns, np.where(is_category | np.isnan(ranges), 0.0, ranges), weights, is_category)


def _directions(rows: Matrix) -> Matrix:
    """Unit vectors. A zero row points along an axis of its own, so it is at distance 1 from every other row."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    scaled = np.column_stack([rows / np.where(largest == 0, 1, largest), largest == 0])
    return scaled / np.sqrt(np.square(scaled).sum(axis=1, keepdims=True))


def _on_sphere(rows: Matrix) -> Matrix:
    latitude, longitude = rows.T
    slack = 1 + 1e-6  # float32 rounds pi up
    if np.abs(latitude).max() > np.pi / 2 * slack or np.abs(longitude).max() > 2 * np.pi * slack:
        raise InputError(
            "The haversine distance takes latitude, then longitude, in radians; these values are out of range. "
            "Check the order of the columns, and convert degrees with numpy.radians."
        )
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
