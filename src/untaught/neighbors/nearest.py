"""Exact nearest neighbours: on the tree where the distance has a norm, and by measuring every pair where not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix
from untaught.core.errors import InputError
from untaught.core.limits import require_memory
from untaught.core.pool import n_workers, run_rows
from untaught.kernels.nearest import find_nearest, new_shortlists
from untaught.kernels.tile import STRIP
from untaught.kernels.walk import Walk
from untaught.neighbors.links import UNLINKED, Links
from untaught.neighbors.space import Anchors, Space
from untaught.neighbors.tree import Tree, build_tree

STAGE = "Finding neighbours"


@dataclass(frozen=True)
class Neighbours:
    """A row for each query, nearest first. Of rows equally far away, the first in dictionary order is taken.

    Without a norm, that is the first in row order: pass `distinct_rows` to make it the same.
    """

    indices: Indices
    distances: Matrix


def nearest_neighbours(space: Space, k: int) -> Neighbours:
    """The `k` nearest other rows of every row.

    >>> from untaught.neighbors.space import make_space
    >>> nearest_neighbours(make_space([[0], [1], [5]]), 1).indices.ravel()
    array([1, 0, 1])
    """
    found = blank_neighbours(len(space), k, len(space) - 1)
    if isinstance(space, Links):
        return Neighbours(*space.nearest(k, are_own=True))
    if space.norm is None:

        def to_others(rows: slice) -> Matrix:
            block = space.block(rows)
            np.fill_diagonal(block[:, rows], np.inf)
            return block

        return scan(to_others, space.block_rows(len(space)), found)
    tree = build_tree(space.metric, space.points)
    positions = np.arange(len(tree))
    return _search(tree, tree.nodes.rows, positions, positions // STRIP, tree.order, found, np.inf)


@dataclass(frozen=True)
class NeighbourIndex:
    """Rows among which to find the neighbours of new ones. It can be saved; its tree is built on first use."""

    anchors: Anchors

    def __getstate__(self) -> dict[str, Any]:
        return {"anchors": self.anchors}

    @cached_property
    def _tree(self) -> Tree:
        return build_tree(self.anchors.metric, self.anchors.points)

    def nearest(self, data: Any, k: int = 1, within: float = np.inf) -> Neighbours:
        """The `k` nearest anchors of each new row. Places that none `within` that distance fills hold -1 and inf."""
        queries = self.anchors.queries(data)
        found = blank_neighbours(len(queries), k, len(self.anchors))
        if isinstance(queries, Links):
            found = Neighbours(*queries.to(self.anchors.points[:, 0]).nearest(k))
            found.indices[(found.distances > within) | (found.distances == UNLINKED)] = -1
        elif queries.norm is None:
            block_rows = queries.block_rows(max(len(self.anchors), STRIP))
            scan(lambda rows: self.anchors.block(queries, rows), block_rows, found)
            found.indices[found.distances > within] = -1
        else:
            points, asked, homes = self._tree.place(queries.points)
            _search(self._tree, points, asked, homes, asked, found, self._tree.radius(within))
        found.distances[found.indices < 0] = np.inf
        return found

    def is_sound(self) -> bool:
        return len(self.anchors) > 0


def nearest_positions(tree: Tree, asked: Indices, k: int, radius: float = np.inf) -> tuple[Array, Matrix]:
    """For the ascending positions `asked`: the `k` nearest others (-1 past `radius`) and their reduced lengths."""
    found = np.empty((len(asked), k), np.int32)
    lengths = np.empty((len(asked), k))
    lists = [new_shortlists(k) for _ in range(n_workers())]

    def work(rows: slice, walk: Walk, worker: int) -> None:
        found[rows] = -1
        lengths[rows] = radius
        nodes = tree.nodes
        some = asked[rows]
        find_nearest(nodes, walk, lists[worker], nodes.rows, some, some // STRIP, True, found[rows], lengths[rows])

    tree.search(work, len(asked), STAGE, k)
    return found, lengths


def blank_neighbours(n_queries: int, k: int, n_candidates: int) -> Neighbours:
    """Room for the answer, if there are enough rows to give it and enough memory to hold it."""
    if not 1 <= k <= n_candidates:
        raise InputError(f"Cannot find {k:,} neighbours among {n_candidates:,} other rows.")
    require_memory(16 * n_queries * k, f"Listing {k:,} neighbours of {n_queries:,} rows", "Ask for fewer neighbours.")
    return Neighbours(np.empty((n_queries, k), np.int64), np.empty((n_queries, k)))


def _search(
    tree: Tree, queries: Matrix, asked: Indices, homes: Indices, places: Indices, out: Neighbours, radius: float
) -> Neighbours:
    """Put the neighbours of `queries[asked]` in rows `places` of `out`."""
    k = out.indices.shape[1]
    names = np.append(tree.order, -1)
    lists = [new_shortlists(k) for _ in range(n_workers())]
    skip_self = queries is tree.nodes.rows

    def work(rows: slice, walk: Walk, worker: int) -> None:
        shape = rows.stop - rows.start, k
        found = np.full(shape, -1, np.int32)
        lengths = np.full(shape, radius)
        find_nearest(tree.nodes, walk, lists[worker], queries, asked[rows], homes[rows], skip_self, found, lengths)
        out.indices[places[rows]] = names.take(found)
        out.distances[places[rows]] = tree.distances(lengths)

    tree.search(work, len(asked), STAGE, k)
    return out


def scan(measure: Callable[[slice], Matrix], block_rows: int, out: Neighbours) -> Neighbours:
    """Fill `out` from every distance, which `measure` gives for a block of queries at a time."""
    k = out.indices.shape[1]

    def work(start: int, stop: int, _: int) -> None:
        block = measure(slice(start, stop))
        if k == 1:
            nearest = block.argmin(axis=1, keepdims=True)
        else:
            cutoff = np.partition(block, k - 1, axis=1)[:, k - 1, None]
            rows, columns = np.nonzero(block <= cutoff)
            ranked = columns[np.lexsort((block[rows, columns], rows))]
            nearest = ranked[np.searchsorted(rows, np.arange(len(block)))[:, None] + np.arange(k)]
        out.indices[start:stop] = nearest
        out.distances[start:stop] = np.take_along_axis(block, nearest, axis=1)

    run_rows(work, len(out.indices), block_rows, STAGE)
    return out
