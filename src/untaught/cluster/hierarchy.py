"""Agglomerative clustering: merge the nearest two clusters until one is left, then cut the tree."""

from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np

from untaught.cluster.chain import chain_merges
from untaught.cluster.ward import ward_merges
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.errors import InputError, require_choice, require_count, require_enough_rows, require_number
from untaught.core.stored import is_within
from untaught.kernels.genie import order_edges
from untaught.kernels.union_find import flatten, unite_pairs
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.distinct import Distinct
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import Space
from untaught.neighbors.spanning import linkage_matrix, spanning_tree

LINKAGES = ("ward", "average", "complete", "single", "genie")

_GENIE_MERGES = 2**14  # between returns to Python


@dataclass(frozen=True)
class LabelledRows:
    """Training rows and their clusters. A new row joins the cluster of the nearest one."""

    index: NeighbourIndex
    labels: Labels

    def predict(self, rows: Any) -> Labels:
        """The cluster of each row's nearest training row."""
        return self.labels[self.index.nearest(rows).indices[:, 0]]

    def is_sound(self) -> bool:
        return len(self.labels) == len(self.index.anchors) and is_within(self.labels, len(self.labels))


@dataclass(frozen=True)
class Cut:
    """The clusters at one level of a hierarchy, numbered from the largest down."""

    labels: Labels
    model: LabelledRows
    n_clusters: int


@dataclass(frozen=True)
class Hierarchy:
    """Every merge, in the order made: a row of each of the two clusters, and the height.

    `index` holds the distinct rows `kept`, in an order that depends on their values alone.
    """

    ends: Indices
    heights: Vector
    kept: Indices
    index: NeighbourIndex

    @property
    def linkage(self) -> Matrix:
        """SciPy's linkage matrix, for `dendrogram`, `fcluster` and `cophenet`."""
        return linkage_matrix(self.ends, self.heights)

    @property
    def most_clusters(self) -> int:
        """How many clusters a cut can make, as rows at distance 0 from each other are never parted."""
        return int(np.count_nonzero(self.heights)) + 1

    def cut(self, k: int | None = None, *, height: float | None = None) -> Cut:
        """`k` clusters, or `most_clusters` if that is fewer; or the clusters made by the merges below `height`."""
        n_rows = len(self.heights) + 1
        k = require_cut(k, height, n_rows)
        if k is None:
            k = n_rows - int(np.count_nonzero(self.heights < float(height or 0)))
        k = min(k, self.most_clusters)
        roots = np.arange(n_rows)
        unite_pairs(roots, np.array(self.ends[: n_rows - k]))
        flatten(roots)
        first_seen = np.full(n_rows, n_rows)
        first_seen[roots[self.kept[::-1]]] = np.arange(len(self.kept))[::-1]
        clusters = np.flatnonzero(first_seen < n_rows)
        numbers = np.empty(n_rows, np.int32)
        numbers[clusters[np.lexsort((first_seen[clusters], -np.bincount(roots)[clusters]))]] = np.arange(k)
        labels = numbers[roots]
        return Cut(labels, LabelledRows(self.index, labels[self.kept]), k)


def agglomerate(space: Space, linkage: str = "ward", *, gini_threshold: float = 0.3) -> Hierarchy:
    """The rows' hierarchy under one of `LINKAGES`. Row order matters only where precomputed distances tie.

    >>> from untaught.neighbors.space import make_space
    >>> hierarchy = agglomerate(make_space([[0], [1], [5], [7], [8]]), "average")
    >>> hierarchy.heights.round(2), hierarchy.cut(2).labels
    (array([1.  , 1.  , 2.5 , 6.17]), array([1, 1, 0, 0, 0], dtype=int32))
    """
    require_linkage(space, linkage)
    threshold = require_number("gini_threshold", gini_threshold, 0, 1)
    if linkage in ("single", "genie"):
        tree = spanning_tree(space)
        ends = tree.ends
        heights = tree.weights
        distinct = tree.sites.distinct
        if linkage == "genie":
            ends, heights = _genie_merges(ends, heights, threshold)
    else:
        distinct = Sites(space).distinct
        ends, heights = _merges(space, distinct, linkage)
    return Hierarchy(ends, heights, distinct.first, NeighbourIndex(space.keep(distinct.first)))


def require_linkage(space: Space, linkage: str) -> None:
    """Refuse a linkage that is unknown, or that does not go with the distance."""
    require_choice("linkage", linkage, LINKAGES)
    if linkage == "ward" and space.metric.name != "euclidean":
        raise InputError(
            f"Ward linkage takes only the euclidean distance, not {space.metric.name}. "
            "Average, complete, single and Genie linkage take any."
        )


def require_cut(k: int | None, height: float | None, n_rows: int) -> int | None:
    """Refuse a cut that cannot be made, and return `k`. Call it before a long fit."""
    if (k is None) == (height is None):
        raise InputError("Give exactly one of n_clusters and distance_threshold, and set the other to None.")
    if k is None:
        require_number("distance_threshold", height)
        return None
    require_enough_rows(n_rows, "n_clusters", require_count("n_clusters", k))
    return int(k)


def _merges(space: Space, distinct: Distinct, linkage: str) -> tuple[Indices, Vector]:
    """Equal rows merge first, and go on as one row with a size."""
    if linkage == "ward":
        places, heights = ward_merges(space.points.take(distinct.first, axis=0), distinct.counts)
        ends = distinct.first[places]
    else:
        ends, heights = chain_merges(space, distinct.first, distinct.counts, linkage)
    originals = distinct.first[distinct.inverse]
    order = np.argsort(heights, kind="stable")
    copies = np.flatnonzero(originals != np.arange(len(space)))
    ends = np.concatenate([np.column_stack([originals[copies], copies]), ends[order]])
    return ends, np.concatenate([np.zeros(len(copies)), heights[order]])


def _genie_merges(ends: Indices, weights: Vector, threshold: float) -> tuple[Indices, Vector]:
    """A merge that Genie makes early is drawn no higher than any later one, so that heights never fall."""
    n_rows = len(ends) + 1
    order = np.empty(len(ends), np.int64)
    census = np.zeros((isqrt(2 * n_rows) + 2, 2), np.int64)
    state = np.array([1, 0, 0, 0])
    census[0] = 1, n_rows
    arrays = np.arange(n_rows), np.ones(n_rows, np.int64), np.arange(n_rows), census, state, order
    n_free = len(weights) - int(np.count_nonzero(weights))
    for start in range(0, len(ends), _GENIE_MERGES):
        order_edges(ends, n_free, threshold, *arrays, start, min(start + _GENIE_MERGES, len(ends)))
    return ends[order], np.minimum.accumulate(weights[order][::-1])[::-1].copy()
