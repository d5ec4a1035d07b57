"""Closed itemsets, which no larger one matches in count, and maximal ones, which no larger frequent one contains."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.kernels import closed as kernels
from untaught.rules.allowance import Allowance, ExplosionError
from untaught.rules.baskets import Baskets
from untaught.rules.itemsets import Itemsets
from untaught.rules.search import PIECE, Search

MOST_TO_FILTER = 1_000_000
MEMBERS_A_RESULT = 16


@dataclass(frozen=True)
class Listed:
    """Itemsets of one length: a matrix of their ranks, and their counts."""

    members: Array
    counts: Array


@dataclass(frozen=True)
class _Piece:
    found: Array  # length, count, is maximal
    members: Array

    def __len__(self) -> int:
        return max(len(self.found), len(self.members) // MEMBERS_A_RESULT)  # very long itemsets count as several


def condensed(search: Search, mine: Callable[[Search], Itemsets], *, maximal: bool) -> list[Listed]:
    """The closed or maximal itemsets: picked from all frequent ones where those are few, else searched for alone."""
    try:
        # Whether an itemset is closed shows in those that are one item longer.
        every = mine(replace(search, max_length=search.max_length + 1, max_results=_most_to_filter(search)))
    except ExplosionError:
        return search_closures(search, maximal=maximal)
    return pick(every, maximal=maximal)[: search.max_length]


def _most_to_filter(search: Search) -> int:
    return min(search.max_results, MOST_TO_FILTER)


def pick(every: Itemsets, *, maximal: bool) -> list[Listed]:
    """The closed or maximal ones among all frequent itemsets."""
    picked = []
    for length, level in enumerate(every.levels[1:], 1):
        keep = np.ones(len(level), bool)
        for longer in every.levels[length + 1 : length + 2]:
            subsets = longer.subsets.without
            keep[subsets if maximal else subsets[level.counts[subsets] == longer.counts[:, None]]] = False
        picked.append(Listed(level.subsets.members[keep], level.counts[keep]))
    return picked


def search_closures(search: Search, *, maximal: bool) -> list[Listed]:
    """Visit each closed itemset once, and none of the others."""
    by_rank = search.occurrences()
    allowance: Allowance = search.allowance(closed=True)

    def below(root: int, _: int) -> Iterator[_Piece]:
        holders = by_rank.holders[by_rank.starts[root] : by_rank.starts[root + 1]]
        return _closures_with(search, search.baskets.take(holders), root)

    pieces = allowance.gather(below, len(search.codes), "Finding closed itemsets")
    lengths, counts, is_maximal = np.concatenate([np.empty((0, 3), np.int32), *(piece.found for piece in pieces)]).T
    members = np.concatenate([np.empty(0, np.int32), *(piece.members for piece in pieces)])
    starts = np.cumsum(lengths) - lengths
    wanted = (is_maximal == 1) | (not maximal)
    listed = []
    for length in np.unique(lengths[wanted]):
        chosen = np.flatnonzero(wanted & (lengths == length))
        ranks = np.sort(np.lib.stride_tricks.sliding_window_view(members, length)[starts[chosen]], axis=1)
        order = np.lexsort(ranks.T[::-1])
        listed.append(Listed(ranks[order], counts[chosen[order]]))
    return listed


def _closures_with(search: Search, baskets: Baskets, root: int) -> Iterator[_Piece]:
    """The closed itemsets whose rarest item is `root`, from the baskets that hold it."""
    ranks: Indices = np.flatnonzero(baskets.counts[search.codes] >= search.min_count)
    bitmaps = baskets.bitmaps(search.codes[ranks])
    n_items, n_words = bitmaps.shape
    # Each step down adds an item and loses a basket.
    n_depths = min(n_items, int(baskets.sizes.max()), len(baskets), search.max_length) + 2
    work = kernels.ClosedWorkspace(
        np.zeros(1, np.int64),
        np.empty((n_depths, 4), np.int64),
        np.empty(n_depths * n_items, np.int32),
        np.empty(n_depths * n_words, np.int64),
        np.empty(n_items, np.int32),
    )
    work.stack[0] = 0, np.searchsorted(ranks, root), n_items, 0
    work.live[:n_items] = np.arange(n_items)
    work.holders[:n_words] = -1
    found = np.empty((PIECE + n_items, 3), np.int32)
    members = np.empty(PIECE + n_items, np.int32)
    while work.place[0] >= 0:
        n_found, n_members = kernels.closures(
            bitmaps.ravel(), n_words, search.min_count, search.max_length, work, found, members
        )
        yield _Piece(found[:n_found].copy(), ranks[members[:n_members]].astype(np.int32))
