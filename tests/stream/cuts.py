"""Rows, and ways to cut them."""

from functools import partial

import numpy as np
from hypothesis import strategies

from untaught.stream.parts import in_parts


def groups(n_rows, n_columns=4, k=5, seed=0, reach=3.0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_rows, n_columns)) + reach * rng.normal(size=(k, n_columns))[rng.integers(k, size=n_rows)]


def cuts_of(n_rows):
    """Repeated cuts, and those at either end, leave empty parts."""
    return strategies.lists(strategies.sampled_from([0, 1, 2, n_rows]) | strategies.integers(0, n_rows), max_size=7)


def cut(rows, cuts, client=None):
    """Parts of unknown length."""
    return in_parts([partial(np.array, piece) for piece in np.split(rows, sorted(cuts))], client)
