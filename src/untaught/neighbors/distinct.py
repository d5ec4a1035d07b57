"""Equal rows as one weighted row, in an order that depends on their values alone."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices

_KEY_LIMIT = 2**62
_FEW_LEVELS = 256


@dataclass(frozen=True)
class Distinct:
    """`rows[first]` are the distinct rows in dictionary order, and `rows[first][inverse]` are all of them again."""

    first: Indices
    inverse: Indices
    counts: Indices


def distinct_rows(rows: Array) -> Distinct:
    """Find equal rows. NaN equals NaN, and sorts last. Shuffling, moving or scaling the rows keeps their order.

    >>> found = distinct_rows(np.array([[2, 0], [1, 5], [2, 0]]))
    >>> found.first, found.inverse, found.counts
    (array([1, 0]), array([1, 0, 1]), array([1, 2]))
    """
    order, starts = dictionary_order(rows)
    inverse = np.empty(len(rows), np.int64)
    inverse[order] = np.cumsum(starts) - 1
    at = np.flatnonzero(starts)
    first = order if len(at) == len(rows) else np.minimum.reduceat(order, at)
    return Distinct(first, inverse, np.diff(at, append=len(rows)))


def dictionary_order(rows: Array) -> tuple[Indices, Array]:
    """The order that sorts `rows`, and for each place in it, whether its row differs from the one before."""
    order = np.argsort(rows[:, 0])
    starts = _changes(rows[order, 0])
    column = 1
    # Later columns are read only for the rows that still tie, and as many at once as fit in one integer key.
    while column < rows.shape[1] and not starts.all():
        places = np.flatnonzero(~(starts & np.append(starts[1:], True)))
        tied = order[places]
        key = np.cumsum(starts[places])
        n_keys = int(key[-1]) + 1
        n_levels = 0
        while column < rows.shape[1] and n_keys * len(tied) < _KEY_LIMIT and n_levels <= _FEW_LEVELS:
            n_levels, codes = _codes(rows[tied, column])
            key = key * n_levels + codes
            n_keys *= n_levels
            column += 1
        by_key = np.argsort(key)
        order[places] = tied[by_key]
        starts[places] = _changes(key[by_key])
    return order, starts


def _changes(ascending: Array) -> Array:
    before = ascending[:-1]
    return np.concatenate([np.ones(min(len(ascending), 1), bool), (ascending[1:] != before) & (before == before)])


def _codes(values: Array) -> tuple[int, Indices]:
    """How many different values there are, and the rank of each."""
    ascending = np.sort(values)
    starts = _changes(ascending)
    if (n_levels := int(starts.sum())) <= _FEW_LEVELS:
        return n_levels, np.searchsorted(ascending[starts], values)
    codes = np.empty(len(values), np.int64)
    codes[np.argsort(values)] = np.cumsum(starts) - 1
    return n_levels, codes
