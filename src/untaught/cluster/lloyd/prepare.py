"""From the caller's rows to points."""

from dataclasses import replace
from typing import Any

import numpy as np

from untaught.cluster.lloyd.dense import DensePoints
from untaught.cluster.lloyd.points import ONES, Points
from untaught.cluster.lloyd.sparse import SparsePoints
from untaught.core.arrays import Vector, is_sparse, read_only
from untaught.kernels.frame import Frame, frame_of, scale_for
from untaught.kernels.rowwise import padded_width

_SAFE_SQUARES = 1e-280, 1e280


def prepare(rows: Any, metric: str, weights: Vector | None = None, frame: Frame | None = None) -> Points:
    """Rows that passed the array gate, as points. Unless a `frame` is given, the rows set their own.

    Under cosine a zero row has no direction: its factor and its weight are 0.
    """
    weights = ONES if weights is None else weights
    if metric == "cosine":
        factors = _inverse_lengths(_points(rows, "euclidean", 1.0, ONES, ONES, np.zeros(rows.shape[1])))
        points = _points(rows, metric, 1.0, factors, weights, np.zeros(rows.shape[1]))
        if factors.all():
            return points
        undirected_mass = float((weights * (factors == 0)).sum())
        return replace(points, weights=read_only(weights * (factors > 0)), undirected_mass=undirected_mass)
    if frame is None and is_sparse(rows):
        scale = scale_for(np.median(np.abs(rows.data[:: rows.nnz // 255 + 1])) if rows.nnz else 0)
        origin = None
    else:
        frame = frame or frame_of(rows)
        scale = frame.scale
        origin = frame.origin * frame.scale
    return _points(rows, metric, scale, read_only(np.full(1, scale)), weights, origin)


def _points(rows: Any, metric: str, scale: float, factors: Vector, weights: Vector, origin: Vector | None) -> Points:
    if is_sparse(rows):
        return SparsePoints(rows, metric, scale, factors, weights, table=rows)
    padded_origin = np.zeros((1, padded_width(rows.shape[1])))
    padded_origin[0, : rows.shape[1]] = origin
    return DensePoints(rows, metric, scale, factors, weights, padded_origin, table=rows)


def _inverse_lengths(points: Points) -> Vector:
    def squares_of(some: Points) -> Vector:
        return some.own_costs(np.zeros((1, some.width)), np.zeros(len(some), np.int32))

    squares = squares_of(points)
    rescue = ONES
    if squares.min() < _SAFE_SQUARES[0] or squares.max() > _SAFE_SQUARES[1]:
        rescue = np.select([squares < _SAFE_SQUARES[0], squares > _SAFE_SQUARES[1]], [2.0**600, 2.0**-600], 1.0)
        squares = squares_of(replace(points, factors=read_only(rescue)))
    if not np.isfinite(squares.max()):
        points.refuse()
    directed = squares > (rescue / 1e300) ** 2  # a shorter row's inverse would overflow
    return read_only(np.divide(rescue, np.sqrt(squares), out=np.zeros(len(squares)), where=directed))
