"""Apriori (Agrawal and Srikant, 1994): level by level, counting only candidates whose subsets are all frequent."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.apriori import count_pairs, join_and_count
from untaught.kernels.baskets import Occurrences
from untaught.rules.allowance import Allowance
from untaught.rules.itemsets import Itemsets, Level, empty_set
from untaught.rules.search import PIECE, Search, partner_scratch


def apriori(search: Search) -> Itemsets:
    """Every frequent itemset."""
    n_items = len(search.codes)
    allowance = search.allowance()
    allowance.spend(n_items)
    levels = [empty_set(len(search.baskets))]
    counts = search.baskets.counts[search.codes].astype(np.int32)
    level = Level(np.zeros(n_items, np.int32), np.arange(n_items, dtype=np.int32), counts, levels[0])
    while len(level):
        levels.append(level)
        if len(levels) > search.depth:
            break
        if len(levels) == 2:
            level = _next_level(search, allowance, level, partial(pairs, search.occurrences(), search.min_count))
            paired = np.union1d(level.parents, level.ranks)
            bitmaps = search.baskets.bitmaps(search.codes[paired])
            row_of = np.searchsorted(paired, np.arange(n_items))
        else:
            level = _next_level(search, allowance, level, partial(joins, level, bitmaps, row_of, search.min_count))
    return Itemsets(tuple(levels), search.codes)


def _next_level(search: Search, allowance: Allowance, level: Level, extend: Callable[..., Iterator[Array]]) -> Level:
    # linked here, and not once in each thread
    cuts = search.cuts(len(level))
    _ = level.subsets
    pieces = allowance.gather(lambda block, _: extend(cuts[block], cuts[block + 1]), len(cuts) - 1, "Finding itemsets")
    parents, ranks, counts = np.concatenate(pieces).T.copy()
    return Level(parents, ranks, counts, level)


def pairs(baskets: Occurrences, min_count: int, root: int, stop: int) -> Iterator[Array]:
    """Records of (rank, later rank, count), for the ranks from `root` to `stop`."""
    n_items = len(baskets.starts) - 1
    scratch = *partner_scratch(n_items), np.empty((n_items, 2), np.int32)
    out = np.empty((PIECE + n_items, 3), np.int32)
    while root < stop:
        root, written = count_pairs(baskets, root, stop, min_count, *scratch, out)
        yield out[:written].copy()


def joins(level: Level, bitmaps: Array, row_of: Array, min_count: int, node: int, stop: int) -> Iterator[Array]:
    """Records of (itemset, added rank, count), for the itemsets from `node` to `stop`."""
    holders = np.empty((2, bitmaps.shape[1] + 1), np.int64)
    out = np.empty((PIECE + len(row_of), 3), np.int32)
    while node < stop:
        node, written = join_and_count(
            level.subsets, level.children, bitmaps, row_of, (node, stop), min_count, holders, out
        )
        yield out[:written].copy()
