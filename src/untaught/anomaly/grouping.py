"""Rows in groups of equal values, in linear time."""

import numpy as np

from untaught.core.arrays import Array, Indices, read_only
from untaught.kernels.distinct import refine_codes

_ROW_BITS = 32


def codes_of(*columns: Array) -> Indices:
    """A number from 0 for each distinct row of `columns`, in order of arrival. All NaNs are one value.

    >>> codes_of(np.array([7, 7, 3, 7]), np.array([np.nan, 0.5, 0.5, np.nan])).tolist()
    [0, 1, 2, 0]
    """
    codes = np.zeros(len(columns[0]), np.int64)
    seen = np.empty((len(codes), 2), np.int64)
    for column in columns:
        slots = np.zeros(2 << len(codes).bit_length(), np.uint32)
        refine_codes(codes, read_only(_as_integers(column)), slots, seen)
    return codes


def _as_integers(column: Array) -> Indices:
    if column.dtype.kind == "f":
        return np.where(np.isnan(column), np.nan, column + np.float64(0)).view(np.int64)  # -0.0 + 0 is 0.0
    return np.ascontiguousarray(column, np.int64)


def order_of(groups: Indices) -> Indices:
    """A stable `argsort` of codes. NumPy sorts plain integers several times as fast.

    >>> order_of(np.array([1, 0, 1, 0])).tolist()
    [1, 3, 0, 2]
    """
    return np.sort(groups << _ROW_BITS | np.arange(len(groups))) & (2**_ROW_BITS - 1)


def totals(groups: Indices, values: Array | None = None) -> Array:
    """For each row, the sum of `values` in its group, or the size of that."""
    return np.bincount(groups, values)[groups]
