"""Rows with a distance between them: the one way in which an algorithm measures, whatever the metric."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector, as_matrix
from untaught.core.errors import InputError
from untaught.core.limits import require_memory
from untaught.core.pool import run_rows
from untaught.core.stored import are_finite
from untaught.kernels import buffers
from untaught.kernels.distances import FILL, PICKED
from untaught.kernels.tile import STRIP
from untaught.neighbors.metric import ROUNDING, Metric, as_points, fit_metric
from untaught.neighbors.scipy_metric import ScipyMetric

Selection = slice | Indices
ALL = slice(None)

_BLOCK_CELLS = 2**20  # 8 MB of distances
_BLOCK_WORK = 2**26  # cells times columns
_BLOCK_CALLS = 2**11  # of a Python function


@dataclass(frozen=True)
class Space:
    """Prepared rows and their metric. For "precomputed", `points` are the distances to the training rows."""

    metric: Metric
    points: Matrix

    def __len__(self) -> int:
        return len(self.points)

    @property
    def norm(self) -> str | None:
        """The norm between `points` that rises with the distance, so that a tree can serve it; or None."""
        return self.metric.norm

    def block(self, rows: Selection = ALL, others: Selection = ALL) -> Matrix:
        """A new float64 matrix of the distances from `rows` to `others`, computed on the calling thread."""
        if self.metric.name == "precomputed":
            return _look_up(self.points, rows, others)
        return _measure(self.metric, self.points, _numbers(rows, len(self)), self.points, _numbers(others, len(self)))

    def matrix(self) -> Matrix:
        """The distances between all rows, on all threads. Each pair is measured once."""
        out = _blank(len(self), len(self))

        def work(start: int, stop: int, _: int) -> None:
            out[start:stop, start:] = block = self.block(slice(start, stop), slice(start, None))
            out[stop:, start:stop] = block[:, stop - start :].T

        size = self.block_rows(len(self))
        run_rows(work, len(self), size if self.metric.function else max(size, PICKED), "Measuring distances")
        return out

    def subset(self, rows: Indices) -> "Space":
        """Some of the rows, under the same metric. Not for a precomputed matrix."""
        return Space(self.metric, as_points(self.points.take(rows, axis=0)))

    def block_rows(self, n_others: int) -> int:
        """How many rows to measure against `n_others` at once, for a block that is small and soon done."""
        if self.metric.name == "callable":
            return max(_BLOCK_CALLS // max(n_others, 1), 1)
        depth = 1 if self.metric.name == "precomputed" else self.points.shape[1]
        return max(min(_BLOCK_CELLS, _BLOCK_WORK // depth) // max(n_others, 1), 6)

    def keep(self, rows: Selection = ALL) -> "Anchors":
        """The `rows` that a model needs in order to place new ones."""
        if self.metric.name == "precomputed":
            return Anchors(self.metric, _numbers(rows, len(self))[:, None])
        return Anchors(self.metric, self.points.take(_numbers(rows, len(self)), axis=0))


@dataclass(frozen=True)
class Anchors:
    """Training rows kept by a model, in a form that can be saved. For "precomputed", `points` holds row numbers."""

    metric: Metric
    points: np.ndarray

    SHAPES = "points:nD"

    def __len__(self) -> int:
        return len(self.points)

    def __getstate__(self) -> dict[str, Any]:
        return {"metric": self.metric, "points": self.points}  # a pickled cache would lose its padding

    @cached_property
    def padded_points(self) -> Matrix:
        """`points` as the tile needs them."""
        return as_points(self.points)

    def queries(self, data: Any) -> Space:
        """New rows, prepared as the training rows were."""
        return data if isinstance(data, Space) else Space(self.metric, self.metric.prepare(data))

    def block(self, queries: Space, rows: Selection = ALL) -> Matrix:
        """The float64 distances from `rows` of `queries` to every anchor, computed on the calling thread."""
        picked = _numbers(rows, len(queries))
        if self.metric.name == "precomputed":
            return queries.block(picked, self.points[:, 0])
        return _measure(self.metric, queries.points, picked, self.padded_points, np.arange(len(self)))

    def matrix(self, queries: Space) -> Matrix:
        """The distances from every query to every anchor, on all threads."""
        out = _blank(len(queries), len(self))

        def work(start: int, stop: int, _: int) -> None:
            out[start:stop] = self.block(queries, slice(start, stop))

        run_rows(work, len(queries), queries.block_rows(max(len(self), STRIP)))
        return out

    def nearest(self, queries: Space) -> tuple[Indices, Vector]:
        """Each query's nearest anchor (of several, the first) and the distance to it, by measuring every pair."""
        index = np.empty(len(queries), np.int64)
        distance = np.empty(len(queries))

        def work(start: int, stop: int, _: int) -> None:
            block = self.block(queries, slice(start, stop))
            index[start:stop] = block.argmin(axis=1)
            distance[start:stop] = block[np.arange(stop - start), index[start:stop]]

        run_rows(work, len(queries), queries.block_rows(max(len(self), STRIP)))
        return index, distance

    def is_sound(self) -> bool:
        """Some distances add a column to the rows."""
        name = self.metric.name
        is_lifted = name in ("jaccard", "gower", "cosine", "correlation")
        width = 3 if name == "haversine" else self.metric.n_columns + is_lifted
        points = self.points
        return points.shape[1] == width and points.dtype.kind == "f" and (name == "gower" or are_finite(points))


def make_space(
    data: Any, metric: Any = "euclidean", *, p: float | None = None, params: Mapping[str, Any] | None = None
) -> Space:
    """Prepare rows for measuring under a distance.

    Parameters
    ----------
    data : array-like of shape (n_samples, n_features)
        The rows. Only Gower takes NaN, as a missing cell.
    metric : str, callable or Metric, default="euclidean"
        A name, a function of two rows, or a `Metric` that is already fitted.
    p : float or None, default=None
        The power of "minkowski"; None is 2.
    params : mapping or None, default=None
        scikit-learn's `metric_params`. Gower's are `weights`, one a column, and `categorical`, the columns that hold
        codes.

    Returns
    -------
    Space
        Its `block` and `matrix` measure distances.

    Examples
    --------
    >>> from untaught.neighbors.space import make_space
    >>> make_space([[0, 0], [3, 4]], "manhattan").block()
    array([[0., 7.],
           [7., 0.]])
    """
    rows = as_matrix(data, check_finite=False)
    fitted = metric if isinstance(metric, Metric) else fit_metric(rows, metric, p, params)
    points = fitted.prepare(rows)
    if fitted.name == "precomputed":
        _require_distances(points)
    return Space(fitted, points)


def _numbers(selection: Selection, size: int) -> Indices:
    if isinstance(selection, slice):
        return np.arange(*selection.indices(size))
    return np.array(selection, dtype=np.int64)


def _blank(n_rows: int, n_others: int) -> Matrix:
    job = f"A matrix of {n_rows:,} x {n_others:,} distances"
    require_memory(8 * n_rows * n_others, job, "To cluster the rows, pass the metric's name to the model instead.")
    return np.empty((n_rows, n_others))


def _look_up(matrix: Matrix, rows: Selection, others: Selection) -> Matrix:
    """Scattered cells are slow to fetch. As the matrix is symmetric, scattered columns are read as rows."""
    if isinstance(rows, slice):
        cells = matrix[rows, others] if isinstance(others, slice) else matrix[others, rows].T
    elif isinstance(others, slice):
        cells = matrix[rows, others]
    else:
        cells = matrix[rows[0]].take(others)[None] if len(rows) == 1 else matrix[np.ix_(rows, others)]
    return np.array(cells, np.float64, order="C")


def _measure(metric: Metric, rows: Matrix, picked: Indices, others: Matrix, index: Indices) -> Matrix:
    out = np.empty((len(picked), len(index)))
    if out.size == 0:
        return out
    if isinstance(metric.function, ScipyMetric):
        return metric.function(rows[picked], others[index])
    if metric.function is not None:
        for at, row in enumerate(picked):
            out[at] = [metric.function(rows[row], others[other]) for other in index]
        if not (np.isfinite(out).all() and out.min() >= 0):
            raise InputError("The metric function returned a distance that is negative, NaN or infinite.")
        return out
    if metric.zoom != 1:
        some = as_points(rows[picked] * metric.zoom)
        other = as_points(others[index] * metric.zoom)
        return (
            _measure(replace(metric, zoom=1.0), some, np.arange(len(some)), other, np.arange(len(other))) / metric.zoom
        )
    if 2 * len(index) <= STRIP <= len(picked):  # the few would leave most lanes idle
        out[:] = _measure(metric, others, index, rows, picked).T
        return out
    whole_strips = np.zeros(len(index) + STRIP, np.int64)
    whole_strips[: len(index)] = index
    scratch = buffers.panel(rows.shape[1], np.float64), buffers.panel(PICKED, np.float64)
    FILL[str(metric.measure)](rows, picked, others, whole_strips, metric.columns, *scratch, out)
    return out


def _require_distances(matrix: Matrix) -> None:
    size = len(matrix)
    if matrix.shape[1] != size:
        raise InputError(f"Precomputed distances must be a square matrix; got shape {matrix.shape}.")
    slack = ROUNDING * matrix.max()
    side = 256
    if matrix.diagonal().max() > slack:
        raise InputError("Precomputed distances must be 0 from each row to itself. Are these similarities?")

    def asymmetry(start: int, stop: int, _: int) -> float:
        squares = (slice(first, first + side) for first in range(start, size, side))
        return max(np.abs(matrix[start:stop, some] - matrix[some, start:stop].T).max() for some in squares)

    if max(run_rows(asymmetry, size, side)) > slack:
        raise InputError("Precomputed distances must be symmetric. To make them so, pass (D + D.T) / 2.")
