"""Dask arrays, frames and bags as parts, and answers about their rows that stay lazy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from untaught.core.arrays import Array, as_matrix, is_dask
from untaught.core.errors import InputError
from untaught.stream.rows import Weighted
from untaught.stream.visiting import Parts, Visit
from untaught.stream.workers import InGraph


def dask_parts(data: Any) -> Parts[Any]:
    """The partitions: NumPy arrays with all the columns, pandas frames, or lists."""
    if not isinstance(data, da.Array):
        return InGraph(data.to_delayed())
    sizes = [] if np.isnan(data.shape[0]) else list(data.chunks[0])
    return InGraph(_whole_rows(data).to_delayed().ravel().tolist(), (), sizes)


def matrix_parts(data: Any, weights: Any = None) -> Parts[Any]:
    """The partitions of an array or a frame, as matrices; with `weights`, as `Weighted` ones."""
    parts = dask_parts(data) if isinstance(data, da.Array) else dask_parts(data).then(_as_numbers)
    if weights is None:
        return parts
    if not is_dask(weights):
        weights = np.asarray(weights, np.float64)
        weights = da.from_array(weights) if weights.ndim else da.full(parts.n_rows, weights)
    if isinstance(weights, da.Array) and not np.isnan(weights.shape).any():
        if weights.shape != (parts.n_rows,):
            raise InputError(f"sample_weight has shape {weights.shape}, but there are {parts.n_rows:,} rows.")
        weights = weights.rechunk((tuple(parts.sizes.tolist()),))
    if weights.npartitions != len(parts):
        raise InputError("sample_weight must be cut into the same partitions as the rows.")
    return parts.beside(dask_parts(weights)).then(lambda pair: Weighted(pair[0], np.asarray(pair[1])))


def no_rows(data: Any) -> Any:
    """An array or a pandas frame with the columns of `data`, and none of its rows."""
    if getattr(data, "ndim", 1) != 2:
        raise InputError("Expected a Dask array or frame with rows and columns. For one column, use X.reshape(-1, 1).")
    if hasattr(data, "columns"):
        return data._meta
    if np.isnan(data.shape[1]):
        raise InputError("The Dask array's number of columns is unknown. Call X.compute_chunk_sizes() first.")
    return np.empty((0, data.shape[1]), data.dtype)


def lazily(data: Any, answer: Callable[[Any], Array], example: Array) -> da.Array:
    """`answer` for each partition, as a Dask array that is cut alike. Its rows are like those of `example`."""
    empty = example[:0].copy()
    task = Visit((), partial(_unless_empty, answer, empty)).run
    if not isinstance(data, da.Array):
        return data.map_partitions(task, meta=empty, enforce_metadata=False)
    shape = {"chunks": (data.chunks[0], empty.shape[1:])} if empty.ndim == 2 else {"drop_axis": 1}
    return _whole_rows(data).map_blocks(task, meta=empty, **shape)


def _whole_rows(array: Any) -> Any:
    return array.rechunk({1: -1}) if array.ndim > 1 and array.numblocks[1] > 1 else array


def _as_numbers(frame: Any) -> Array:
    try:
        return as_matrix(frame, check_finite=False) if len(frame) else np.empty(frame.shape)
    except TypeError as error:  # NumPy's answer to a date, or to the blank of a column of texts
        raise InputError(f"The data must be numbers ({error}). TableEncoder turns a mixed table into them.") from error


def _unless_empty(answer: Callable[[Any], Array], empty: Array, part: Any) -> Array:
    return answer(part).astype(empty.dtype, copy=False) if len(part) else empty
