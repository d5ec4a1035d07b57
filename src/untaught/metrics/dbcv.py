"""Density-based clustering validation (Moulavi, Jaskowiak, Campello, Zimek and Sander, 2014)."""

from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Vector, as_matrix
from untaught.core.errors import InputError
from untaught.core.pool import run_rows
from untaught.metrics.clusters import members_of, two_or_more
from untaught.neighbors.distinct import distinct_rows
from untaught.neighbors.metric import as_points
from untaught.neighbors.space import Space, make_space
from untaught.neighbors.spanning import prim


def dbcv_score(X: Any, labels: Any, *, metric: Any = "euclidean") -> float:
    """Whether clusters of any shape are denser inside than between, from -1 to 1. Above 0 they are.

    Noise is left out (the paper lowers the score by its share), equal rows of a cluster are one row, and a cluster of
    one row scores 0. Time is quadratic, and memory linear.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.
    metric : str or callable, default="euclidean"
        A name such as "manhattan" or "cosine", or a function of two rows.

    Returns
    -------
    float
        The clusters' validity, weighted by their sizes.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught.metrics import dbcv_score
    >>> ring = np.exp(2j * np.pi * np.arange(60) / 60).view(float).reshape(-1, 2)
    >>> dbcv_score(np.r_[ring, 9 * ring], [0] * 60 + [1] * 60) > 0.5
    True
    """
    rows = as_matrix(X, check_finite=False)
    space = make_space(rows, metric)
    if space.metric.name == "precomputed":
        raise InputError("DBCV needs the rows themselves, as it depends on their number of columns.")
    clusters = members_of(two_or_more(labels, len(space), "DBCV"))
    inner, cores, sparseness = zip(*(_skeleton(space, members, rows.shape[1]) for members in clusters), strict=True)
    apart = _separations(space, inner, np.concatenate(cores))
    widest = np.array(sparseness)
    sizes = np.array([len(members) for members in clusters])
    larger = np.maximum(apart, widest)
    validity = np.divide(apart - widest, larger, out=np.zeros(len(sizes)), where=(larger > 0) & (sizes > 1))
    return float(np.average(validity, weights=sizes))


def _skeleton(space: Space, members: Indices, n_columns: int) -> tuple[Indices, Vector, float]:
    """The inner rows of a cluster's spanning tree, their core distances, and the longest edge between two of them."""
    members = members[distinct_rows(space.points[members]).first]
    if len(members) == 1:
        return members, np.zeros(1), 0.0
    own = Space(space.metric, as_points(space.points[members]))
    core = _core_distances(own, n_columns)
    ends, costs = prim(own, core)
    inner = np.bincount(ends.ravel()) > 1
    inside = inner[ends].all(axis=1)
    kept = inner if inner.any() else ~inner
    return members[kept], core[kept], float((costs[inside, 0] if inside.any() else costs[:, 0]).max())


def _core_distances(space: Space, power: int) -> Vector:
    """The mean of distance ** -power to all other rows, as a distance. It is taken relative to the nearest's."""

    def work(start: int, stop: int, _: int) -> Vector:
        block = space.block(slice(start, stop))
        block[block == 0] = np.inf
        nearest = block.min(axis=1)
        nearest[np.isinf(nearest)] = 0
        closeness = ((nearest[:, None] / block) ** power).sum(axis=1) / (len(space) - 1)
        return nearest / np.where(closeness > 0, closeness, 1) ** (1 / power)

    return np.concatenate(run_rows(work, len(space), space.block_rows(len(space))))


def _separations(space: Space, inner: tuple[Indices, ...], core: Vector) -> Vector:
    """For each cluster, the least mutual reachability between one of its inner rows and another cluster's."""
    rows = np.concatenate(inner)
    sizes = [len(members) for members in inner]
    labels = np.repeat(np.arange(len(inner)), sizes)

    def work(start: int, stop: int, _: int) -> Vector:
        reach = np.maximum(space.block(rows[start:stop], rows), core)
        return np.where(labels[start:stop, None] == labels, np.inf, reach).min(axis=1)

    nearest = np.maximum(np.concatenate(run_rows(work, len(rows), space.block_rows(len(rows)))), core)
    return np.minimum.reduceat(nearest, np.cumsum([0, *sizes[:-1]]))
