"""Eclat (Zaki, 2000): depth first, intersecting the sets of baskets that hold each item."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels import eclat as kernels
from untaught.rules.itemsets import Itemsets
from untaught.rules.search import PIECE, Search, partner_scratch


def eclat(search: Search) -> Itemsets:
    """Every frequent itemset."""
    baskets = search.occurrences()
    n_items = len(search.codes)
    words_a_depth = ((np.diff(baskets.starts) + 63) // 64 * np.arange(n_items, 0, -1)).max(initial=0)

    @cache
    def scratch(_worker: int) -> tuple[kernels.EclatWorkspace, Array]:
        work = kernels.EclatWorkspace(
            np.zeros(2, np.int64),
            np.zeros((search.depth + 1, 2), np.int64),
            np.empty((n_items * search.depth, 2), np.int32),
            np.empty(words_a_depth * search.depth, np.int64),
            np.zeros(n_items, np.int64),
            *partner_scratch(n_items),
        )
        return work, np.empty((PIECE, 3), np.int32)

    def below(first: int, last: int, worker: int) -> Iterator[Array]:
        work, out = scratch(worker)
        work.place[0] = 0
        work.stack[0] = (first, last)
        while work.place[0] >= 0:
            yield out[: kernels.eclat(baskets, search.min_count, search.depth, work, out)].copy()

    return search.depth_first(below)
