"""The one result of every miner: a prefix tree of itemsets, kept level by level."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.core.pool import run_rows
from untaught.kernels.itemsets import Children, Subsets, arrange, link_subsets, spell

BLOCK = 32_768


@dataclass(frozen=True)
class Level:
    """The itemsets of one length, in order of their ranks. Each adds a later rank to its parent in the level above."""

    parents: Array
    ranks: Array
    counts: Array
    above: Level | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def children(self) -> Children:
        """The way from the level above to this one."""
        assert self.above is not None
        starts = np.zeros(len(self.above) + 1, np.int64)
        np.cumsum(np.bincount(self.parents, minlength=len(self.above)), out=starts[1:])
        return Children(starts, self.ranks)

    @cached_property
    def subsets(self) -> Subsets:
        """Each itemset's ranks, and the nodes of the level above that lack one of them."""
        if self.above is None:
            return Subsets(*np.empty((2, 1, 0), np.int32))
        above = self.above.subsets
        children = self.children if self.above.above is None else self.above.children  # single items need none
        members, without = np.empty((2, len(self), above.members.shape[1] + 1), np.int32)

        def link(start: int, stop: int, _: int) -> None:
            part = slice(start, stop)
            link_subsets(self.parents[part], self.ranks[part], above, children, Subsets(members[part], without[part]))

        run_rows(link, len(self), BLOCK)
        return Subsets(members, without)


def empty_set(n_baskets: int) -> Level:
    """Level 0: the set that every basket holds."""
    return Level(np.zeros(1, np.int32), np.zeros(1, np.int32), np.array([n_baskets], np.int32))


@dataclass(frozen=True)
class Itemsets:
    """Itemsets with all of their subsets. `levels[k]` holds those of `k` items; `codes` maps a rank to its item."""

    levels: tuple[Level, ...]
    codes: Indices

    @property
    def n_baskets(self) -> int:
        """How many baskets were searched."""
        return int(self.levels[0].counts[0])

    def spelled(self, keys: Indices) -> list[Array]:
        """For each level, a matrix of its itemsets as the sorted `keys` of their codes."""
        matrices = [np.empty((1, 0), np.int64)]
        for level in self.levels[1:]:
            matrices.append(_spell_level(level, keys[self.codes], matrices[-1]))
        return matrices


def _spell_level(level: Level, keys: Indices, above: Array) -> Array:
    out = np.empty((len(level), above.shape[1] + 1), np.int64)
    run_rows(lambda a, b, _: spell(level.parents[a:b], level.ranks[a:b], keys, above, out[a:b]), len(level), BLOCK)
    return out


def from_depth_first(pieces: list[Array], n_baskets: int, codes: Indices) -> Itemsets:
    """The tree of (length, rank, count) records in which each itemset comes just before its extensions."""
    sizes = sum((np.bincount(piece[:, 0], minlength=65) for piece in pieces), np.zeros(65, np.int64))
    starts = np.cumsum(sizes) - sizes
    filled = np.zeros_like(sizes)
    filled[0] = 1
    nodes = np.empty((3, sizes.sum()), np.int32)
    for piece in pieces:
        arrange(piece, starts, filled, nodes)
    levels = [empty_set(n_baskets)]
    for length in np.flatnonzero(sizes):
        parents, ranks, counts = nodes[:, starts[length] : starts[length] + sizes[length]]
        levels.append(Level(parents, ranks, counts, levels[-1]))
    return Itemsets(tuple(levels), codes)
