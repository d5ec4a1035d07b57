"""Runs in sorted arrays, and ranks by size."""

import numpy as np

from untaught.core.arrays import NOISE, Array, Indices, Labels


def changes(*columns: Array) -> Array:
    """For each row, whether it is the first or differs from the one before.

    >>> changes(np.array([4, 4, 7, 7]), np.array([0, 0, 0, 1])).tolist()
    [True, False, True, True]
    """
    differs = np.ones(len(columns[0]), bool)
    differs[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return differs


def rank_by_size(sizes: Array) -> Labels:
    """For each label its new number, from 0 for the largest. Equals keep their order; a last entry keeps noise at -1.

    >>> rank_by_size(np.array([2, 0, 5, 2])).tolist()
    [1, 3, 0, 2, -1]
    """
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")), NOISE).astype(np.int32)


def rank_labels(labels: Labels) -> Labels:
    """`rank_by_size` for the labels of rows. Equals go by their first row, and a label with no row becomes noise.

    >>> rank_labels(np.array([3, 0, -1, 2, 2])).tolist()
    [2, -1, 0, 1, -1]
    """
    found, first_rows, sizes = np.unique(labels[labels != NOISE], return_index=True, return_counts=True)
    in_order = first_rows.argsort()
    ranks = np.full(labels.max() + 2, NOISE, np.int32)
    ranks[found[in_order]] = rank_by_size(sizes[in_order])[:-1]
    return ranks


def unchanged_ranks(n_labels: int) -> Labels:
    """The ranks of labels that are numbered by size already."""
    return rank_by_size(np.ones(n_labels))


def largest_first(sizes: Array) -> Indices:
    """The places of the sizes above 0. Equal ones keep their order.

    >>> largest_first(np.array([2, 0, 5, 2])).tolist()
    [2, 0, 3]
    """
    return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
