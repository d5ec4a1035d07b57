"""What a list of pairs connects."""

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.kernels.union_find import flatten, unite_pairs


def components(pairs: Array, n_items: int) -> Indices:
    """For each item, the number of the set that `pairs` join it to."""
    links = np.arange(n_items)
    unite_pairs(links, np.ascontiguousarray(pairs, np.int64))
    flatten(links)
    return np.unique(links, return_inverse=True)[1]
