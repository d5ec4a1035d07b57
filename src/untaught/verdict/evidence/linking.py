"""What a list of pairs connects."""

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.network.links import connect


def components(pairs: Array, n_items: int) -> Indices:
    """For each item, the number of the set that `pairs` join it to."""
    return np.unique(_connect(pairs, n_items)[0], return_inverse=True)[1]


def connecting(pairs: Array, n_items: int) -> Array:
    """Which of `pairs`, taken in turn, join items that were not yet connected."""
    return ~_connect(pairs, n_items)[1]


def _connect(pairs: Array, n_items: int) -> tuple[Indices, Array]:
    first, second = np.ascontiguousarray(pairs.reshape(-1, 2).T, np.int32)
    return connect(n_items, first, second)
