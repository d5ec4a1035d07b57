"""From anything that holds baskets to their encoding."""

from os import PathLike
from typing import Any

import numpy as np

from untaught.core.arrays import is_sparse
from untaught.rules.baskets import Baskets, from_array, from_lists, from_matrix


def is_tabular(source: Any) -> bool:
    """Whether `source` is a file or a frame."""
    return isinstance(source, str | PathLike) or hasattr(source, "columns")


def as_baskets(source: Any) -> Baskets:
    """Baskets from lists, a generator, an array or a sparse matrix."""
    if is_sparse(source):
        return from_matrix(source)
    if isinstance(source, np.ndarray):
        return from_array(source)
    return from_lists(source.to_list() if hasattr(source, "to_list") else source)
