"""Small data and comparisons that many tests share."""

import numpy as np

UNIX_TIME = 1.8e9


def blobs(size=100, n_columns=2, n_groups=3, gap=20.0, seed=0):
    """Unit-variance groups of `size` rows, `gap` apart on every axis, and their labels."""
    labels = np.repeat(np.arange(n_groups), size)
    return np.random.default_rng(seed).normal(size=(len(labels), n_columns)) + gap * labels[:, None], labels


def same_partition(first, second):
    """Whether two labellings agree up to renaming, with the same noise rows."""
    first, second = np.asarray(first), np.asarray(second)
    n_pairs = len(np.unique(np.c_[first, second], axis=0))
    return n_pairs == len(np.unique(first)) == len(np.unique(second)) and np.array_equal(first < 0, second < 0)
