"""Memory for kernels: aligned, and with room for the few cells that vector loads and stores overrun."""

import numpy as np
from numpy.typing import DTypeLike

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.tile import PACK_COLUMNS, STRIP

_CACHE_LINE = 64


def aligned(size: int, dtype: DTypeLike = np.float32) -> Array:
    """An uninitialised flat array that starts on a cache line; NumPy promises only 16 bytes."""
    raw = np.empty(size + LANES, dtype)
    skip = -raw.__array_interface__["data"][0] % _CACHE_LINE // raw.itemsize
    return raw[skip : skip + size]


def padded(n_rows: int, n_columns: int, dtype: DTypeLike = np.float32) -> Array:
    """An uninitialised matrix, followed by zeros that `pack` and `load` may read."""
    size = n_rows * n_columns
    flat = aligned(size + LANES, dtype)
    flat[size:] = 0
    return flat[:size].reshape(n_rows, n_columns)


def panel(depth: int, dtype: DTypeLike = np.float32) -> Array:
    """Flat scratch for `depth` x 64 lanes, with room for the overrun of `pack` and the tiles."""
    return aligned((depth + PACK_COLUMNS) * STRIP, dtype)
