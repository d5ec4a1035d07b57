"""FP-growth (Han, Pei and Yin, 2000): depth first, in ever smaller prefix trees of the baskets."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels import fpgrowth as kernels
from untaught.rules.itemsets import Itemsets
from untaught.rules.search import PIECE, Search


def fpgrowth(search: Search) -> Itemsets:
    """Every frequent itemset."""
    baskets = search.occurrences()
    n_items = len(search.codes)
    n_baskets = len(search.baskets)
    tree = kernels.FpTree(np.empty((n_items, 4), np.int32), np.empty((len(baskets.ranks) + 1, 4), np.int32))
    kernels.plant_baskets(baskets, tree, np.ones(n_baskets, np.int32), np.zeros(n_baskets, np.int32))
    later_items = baskets.spans[:, 1] - baskets.spans[:, 0]
    largest_base = int(np.add.reduceat(later_items, baskets.starts[:-1]).max(initial=0))

    @cache
    def scratch(_worker: int) -> tuple[kernels.FpWorkspace, Array]:
        work = kernels.FpWorkspace(
            np.zeros(1, np.int64),
            np.zeros((search.depth + 1, 3), np.int64),
            kernels.FpTree(np.empty((n_items * search.depth, 4), np.int32), np.empty((largest_base + 1, 4), np.int32)),
            np.zeros((n_items, 2), np.int32),
            np.empty(largest_base, np.uint32),
            np.empty(n_baskets, np.int32),
            np.empty(n_baskets, np.int32),
        )
        return work, np.empty((PIECE, 3), np.int32)

    def below(first: int, last: int, worker: int) -> Iterator[Array]:
        work, out = scratch(worker)
        work.place[0] = 0
        work.stack[0] = (first, last, 0)
        while (depth := work.place[0]) >= 0:
            if (n_used := work.stack[depth, 2]) + largest_base >= len(work.trees.nodes):
                nodes = np.empty((2 * (n_used + largest_base), 4), np.int32)
                nodes[:n_used] = work.trees.nodes[:n_used]
                work = work._replace(trees=kernels.FpTree(work.trees.header, nodes))
            yield out[: kernels.fpgrowth(tree, search.min_count, search.depth, work, out)].copy()

    return search.depth_first(below)
