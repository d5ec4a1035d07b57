"""Core distances: how far a row must reach to hold `min_samples` rows, itself included."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.errors import InputError
from untaught.core.pool import n_workers, run_rows
from untaught.kernels.nearest import gather_nearest
from untaught.kernels.tile import STRIP
from untaught.kernels.walk import Walk
from untaught.neighbors.distinct import Distinct, distinct_rows
from untaught.neighbors.links import Links
from untaught.neighbors.nearest import STAGE, nearest_positions
from untaught.neighbors.space import Space
from untaught.neighbors.tree import Tree, build_tree

MOST_LISTED = 32  # neighbours a row; with more, memory would grow with min_samples


@dataclass(frozen=True)
class Sites:
    """The distinct rows of `rows`. Their order depends on values alone, and so does whatever is built on them.

    A precomputed matrix has no values to go by: each of its rows is a site.
    """

    rows: Space

    @cached_property
    def distinct(self) -> Distinct:
        """Which rows stand on each site."""
        if self.rows.metric.name == "precomputed":
            return Distinct(np.arange(len(self.rows)), np.arange(len(self.rows)), np.ones(len(self.rows), np.int64))
        return distinct_rows(self.rows.points)

    @cached_property
    def space(self) -> Space:
        """One row for each site."""
        if self.rows.metric.name == "precomputed":
            return self.rows
        return self.rows.subset(self.distinct.first)

    @cached_property
    def tree(self) -> Tree:
        """The tree of the sites, for a distance that has a norm."""
        return build_tree(self.rows.metric, self.rows.points.take(self.distinct.first, axis=0))

    def core_distances(self, min_samples: int) -> Vector:
        """Each site's core distance."""
        require_rows(len(self.rows), min_samples)
        counts = self.distinct.counts
        core = np.zeros(len(counts))
        if min_samples == 1:
            return core
        if isinstance(self.rows, Links):
            return self.rows.nearest(min_samples)[1][:, -1].astype(np.float64)
        if self.rows.norm is not None:
            core[self.tree.order] = self.tree.distances(
                core_lengths(self.tree, counts[self.tree.order], min_samples)[0]
            )
            return core
        space = self.space
        k = min(min_samples, len(counts))

        def work(start: int, stop: int, _: int) -> None:
            block = space.block(slice(start, stop))
            np.fill_diagonal(block[:, start:], 0)
            nearest = np.argpartition(block, k - 1, axis=1)[:, :k]
            core[start:stop] = _reach(np.take_along_axis(block, nearest, axis=1), counts[nearest], min_samples)

        run_rows(work, len(space), space.block_rows(len(space)), STAGE)
        return core


def require_rows(n_rows: int, min_samples: int) -> None:
    """Refuse a `min_samples` that no row can reach."""
    if min_samples > n_rows:
        raise InputError(f"min_samples is {min_samples:,}, but there are only {n_rows:,} rows (n_samples={n_rows}).")


def core_lengths(tree: Tree, counts: Indices, min_samples: int, least_listed: int = 1) -> tuple[Array, Array, Matrix]:
    """By position: reduced core distances, and at least `least_listed` nearest others with their reduced lengths."""
    n_needed = min(min_samples, len(tree)) - 1
    k = min(max(n_needed if n_needed <= MOST_LISTED else 0, least_listed), len(tree) - 1)
    if k == 0:
        return np.zeros(1), np.empty((1, 0), np.int32), np.empty((1, 0))
    found, lengths = nearest_positions(tree, np.arange(len(tree)), k)
    if n_needed > k:
        return _far_core_lengths(tree, counts, min_samples), found, lengths
    if counts.max() == 1 and n_needed:
        return lengths[:, n_needed - 1].copy(), found, lengths
    core = np.zeros(len(tree))
    held = counts.copy()
    for rank in range(n_needed):
        np.copyto(core, lengths[:, rank], where=held < min_samples)
        held += counts.take(found[:, rank])
    return core, found, lengths


def _far_core_lengths(tree: Tree, counts: Indices, min_samples: int) -> Vector:
    k = min(min_samples, len(tree))
    core = np.empty(len(tree))
    shape = STRIP, 2 * k + STRIP
    scratch = [(np.empty(STRIP, np.int64), np.empty(shape), np.empty(shape, np.int64)) for _ in range(n_workers())]

    def work(rows: slice, walk: Walk, worker: int) -> None:
        sizes, lengths, held = scratch[worker]
        for first in range(rows.start, rows.stop, STRIP):
            asked = np.arange(first, min(first + STRIP, rows.stop))
            gather_nearest(tree.nodes, walk, asked, asked // STRIP, counts, k, sizes, lengths, held)
            core[asked] = _reach(lengths[: len(asked), :k], held[: len(asked), :k], min_samples)

    tree.search(work, len(tree), STAGE, k)
    return core


def _reach(lengths: Matrix, counts: Indices, min_samples: int) -> Vector:
    """For each row of unsorted `lengths`, the least within which the `counts` add up to `min_samples`."""
    reach = lengths.max(axis=1)
    if len(piled := np.flatnonzero(counts.sum(axis=1) > min_samples)):
        ranked = piled[:, None], np.argsort(lengths[piled], axis=1)
        enough = (counts[ranked].cumsum(axis=1) >= min_samples).argmax(axis=1)
        reach[piled] = lengths[ranked][np.arange(len(piled)), enough]
    return reach
