"""Scores that measure from each cluster's centre. They suit balls, and punish rings and moons. Noise is left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Labels, Matrix, Vector, as_matrix
from untaught.core.errors import InputError
from untaught.metrics.clusters import members_of, two_or_more
from untaught.metrics.labels import as_labels


@dataclass(frozen=True)
class _Balls:
    sizes: Indices
    centres: Matrix
    radii: Vector  # the mean distance to the centre
    squares: Vector  # the sum of its squares

    def gaps(self) -> Iterator[Vector]:
        """From each centre to every other, with infinity to itself."""
        for own, centre in enumerate(self.centres):
            gaps = np.linalg.norm(self.centres - centre, axis=1)
            gaps[own] = np.inf
            yield gaps


def compactness(X: Any, labels: Any) -> float:
    """The mean distance from a row to its cluster's centre, in the units of `X`. Lower is tighter.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.

    Returns
    -------
    float
        0 or more.

    Examples
    --------
    >>> from untaught.metrics import compactness
    >>> compactness([[0], [2], [10], [14]], [0, 0, 1, 1])
    1.5
    """
    rows = as_matrix(X)
    codes = as_labels(labels, len(rows))
    if codes.max() < 0:
        raise InputError("Compactness needs a cluster, but every row is noise.")
    balls = _balls(rows, codes)
    return float(np.average(balls.radii, weights=balls.sizes))


def separation(X: Any, labels: Any) -> float:
    """The distance between the two closest cluster centres, in the units of `X`. Higher is farther apart.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.

    Returns
    -------
    float
        0 or more.

    Examples
    --------
    >>> from untaught.metrics import separation
    >>> separation([[0], [2], [10], [14]], [0, 0, 1, 1])
    11.0
    """
    return float(min(gaps.min() for gaps in _compared(X, labels, "Separation").gaps()))


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """The radii of a cluster and of its most alike, over the distance between them, on average. Lower is better.

    Two clusters with the same centre cannot be told apart this way, and score infinity.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.

    Returns
    -------
    float
        0 or more. Above 1, neighbouring clusters overlap.

    Examples
    --------
    >>> from untaught.metrics import davies_bouldin_score
    >>> round(davies_bouldin_score([[0], [2], [10], [14]], [0, 0, 1, 1]), 3)
    0.273
    """
    balls = _compared(X, labels, "The Davies-Bouldin score")
    pairs = zip(balls.radii, balls.gaps(), strict=True)
    return float(np.mean([((own + balls.radii) / gaps).max() if gaps.all() else np.inf for own, gaps in pairs]))


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """The variance between the clusters over that inside them, each per degree of freedom. Higher is better.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.

    Returns
    -------
    float
        0 or more. It compares only groupings of the same rows.

    Examples
    --------
    >>> from untaught.metrics import calinski_harabasz_score
    >>> calinski_harabasz_score([[0], [2], [10], [14]], [0, 0, 1, 1])
    24.2
    """
    balls = _compared(X, labels, "The Calinski-Harabasz score")
    offsets = balls.centres - np.average(balls.centres, axis=0, weights=balls.sizes)
    between = balls.sizes @ (offsets**2).sum(axis=1)
    within = balls.squares.sum()
    k = len(balls.sizes)
    if within == 0:
        return np.inf if between else 0.0
    return float(between * (balls.sizes.sum() - k) / (within * (k - 1)))


def _compared(X: Any, labels: Any, score: str) -> _Balls:
    rows = as_matrix(X)
    return _balls(rows, two_or_more(labels, len(rows), score))


def _balls(rows: Matrix, labels: Labels) -> _Balls:
    clusters = members_of(labels)
    origin = rows[clusters[0][0]].astype(np.float64)
    centres = np.empty((len(clusters), rows.shape[1]))
    radii = np.empty(len(clusters))
    squares = np.empty(len(clusters))
    for label, members in enumerate(clusters):
        offsets = rows[members] - origin
        centres[label] = offsets.mean(axis=0)
        offsets -= centres[label]
        squared = np.einsum("ij,ij->i", offsets, offsets)
        radii[label] = np.sqrt(squared).mean()
        squares[label] = squared.sum()
    return _Balls(np.array([len(members) for members in clusters]), centres, radii, squares)
