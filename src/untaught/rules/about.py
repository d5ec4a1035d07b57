"""The itemsets that hold one item, found in that item's baskets alone, so that it may be very rare."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from untaught.core.arrays import Array
from untaught.core.pool import run_rows
from untaught.kernels.baskets import EFFORT
from untaught.kernels.holders import count_holders
from untaught.rules.itemsets import Itemsets, Level, empty_set
from untaught.rules.search import Search


def itemsets_about(search: Search, code: int, mine: Callable[[Search], Itemsets]) -> Itemsets:
    """The frequent itemsets that hold the item, which gets rank 0, and their subsets, which rules need too."""
    baskets = search.baskets
    if baskets.counts[code] < search.min_count or search.max_length == 1:
        return Itemsets((empty_set(len(baskets)),), np.array([code]))
    holders = baskets.take(baskets.holders(code))
    beside = mine(replace(search, baskets=holders, max_length=search.max_length - 1, without=code))
    return with_item_in_front(len(baskets), code, beside, partial(count_itemsets, baskets.bitmaps(beside.codes)))


def with_item_in_front(n_baskets: int, code: int, beside: Itemsets, count: Callable[[Array], Array]) -> Itemsets:
    """From the itemsets that are found `beside` the item. `count` says how many of all the baskets hold such sets."""
    levels = [empty_set(n_baskets)]
    for length, shorter in enumerate(beside.levels, 1):
        # First the shorter itemsets with the item put in front, then those of this length as they are.
        parts = [(shorter.parents, shorter.ranks + (length > 1), shorter.counts)]
        for level in beside.levels[length : length + 1]:
            n_in_front = len(beside.levels[length - 2]) if length > 1 else 0
            parts.append((level.parents + n_in_front, level.ranks + 1, count(level.subsets.members)))
        parents, ranks, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
        levels.append(Level(parents, ranks, counts, levels[-1]))
    return Itemsets(tuple(levels), np.concatenate(([code], beside.codes)))


def count_itemsets(bitmaps: Array, itemsets: Array) -> Array:
    """How many baskets hold each itemset, given as rows of the bitmaps."""
    counts = np.empty(len(itemsets), np.int32)
    n_words = bitmaps.shape[1]
    run_rows(
        lambda start, stop, _: count_holders(
            bitmaps, itemsets[start:stop], np.empty_like(bitmaps[0]), counts[start:stop]
        ),
        len(itemsets),
        EFFORT // (n_words * itemsets.shape[1] + 100) + 1,
    )
    return counts
