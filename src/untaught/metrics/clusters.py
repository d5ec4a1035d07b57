"""Rows sorted into their clusters, as the internal scores need them."""

from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Labels
from untaught.core.errors import InputError
from untaught.metrics.labels import as_labels


def members_of(labels: Labels) -> list[Indices]:
    """The rows of each label from 0 up. Noise is left out."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(labels.max() + 1)))[1:]


def two_or_more(labels: Any, n_rows: int, score: str) -> Labels:
    """Labels of any type as numbers, refusing fewer clusters than `score` can compare."""
    codes = as_labels(labels, n_rows)
    if codes.max() < 1:
        raise InputError(f"{score} needs at least 2 clusters, not counting noise; got {codes.max() + 1}.")
    return codes


def sample_of_each(labels: Labels, size: int, rng: np.random.Generator) -> Indices:
    """At most `size` rows, in order: an even sample, except that a small cluster keeps about 25 rows."""
    if len(labels) <= size:
        return np.arange(len(labels))
    sizes = np.bincount(labels + 1)
    rates = np.maximum(size / len(labels), min(25, size / len(sizes) / 2) / sizes[labels + 1])
    return np.sort(np.argpartition(rng.random(len(labels)) / rates, size)[:size])
