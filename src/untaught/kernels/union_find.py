"""Disjoint sets. `links` starts as `np.arange(n)`, and a set's root is always its lowest member.

Threads may share `links`: a root changes only by compare-and-swap, and every other write shortens a path.
"""

from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from untaught.core.arrays import Array, Indices, Labels
from untaught.kernels import emit
from untaught.kernels.emit import Builder, Value
from untaught.kernels.jit import Kernel, kernel, step


def _adopt_root(_: Any, links: Any, _root: Any, _parent: Any) -> Any:
    """Atomically point `root` at `parent`, if it is still a root; say whether it was."""

    def generate(context: Any, builder: Builder, _: Any, given: Any) -> Value:
        cell = builder.gep(emit.data(context, builder, links, given[0]), [given[1]])
        return builder.extract_value(builder.cmpxchg(cell, given[1], given[2], "seq_cst", "seq_cst"), 1)

    return (types.boolean(links, types.int64, types.int64), generate) if links.dtype == types.int64 else None


_adopt: Kernel = intrinsic(_adopt_root)


@step
def find(links: Array, item: int) -> int:
    """The root of `item`'s set."""
    parent = links[np.uint64(item)]
    while parent != links[np.uint64(parent)]:
        above = links[np.uint64(parent)]
        links[np.uint64(item)] = above
        item = parent
        parent = above
    return parent


@step
def unite(links: Array, first: int, second: int) -> bool:
    """Join two items' sets, and say whether they were apart."""
    while True:
        first = find(links, first)
        second = find(links, second)
        if first == second:
            return False
        if _adopt(links, max(first, second), min(first, second)):
            return True


@kernel
def flatten(links: Array) -> None:
    """Point every item straight at its root."""
    for item in range(len(links)):
        links[item] = links[np.uint64(links[item])]  # parents come first, so theirs is done


@kernel
def unite_pairs(links: Array, pairs: Array) -> None:
    """Join the sets of each row of `pairs`."""
    for pair in range(len(pairs)):
        unite(links, pairs[pair, 0], pairs[pair, 1])


@kernel
def fill_linkage(ends: Array, links: Array, names: Array, linkage: Array) -> None:
    """Merge along a tree's edges in turn, filling columns 0, 1 and 3 of a SciPy linkage. `names` starts as `links`."""
    n_rows = len(links)
    for merge in range(len(ends)):
        first = find(links, ends[merge, 0])
        second = find(links, ends[merge, 1])
        left = min(names[first], names[second])
        right = max(names[first], names[second])
        size = 1.0 if left < n_rows else linkage[left - n_rows, 3]
        size += 1.0 if right < n_rows else linkage[right - n_rows, 3]
        linkage[merge, 0] = left
        linkage[merge, 1] = right
        linkage[merge, 3] = size
        unite(links, first, second)
        names[min(first, second)] = n_rows + merge


@kernel
def _number_sets(roots: Array, numbers: Array, labels: Array) -> None:
    n_seen = 0
    for row in range(len(roots)):
        root = roots[row]
        if root >= 0 and numbers[root] < 0:
            numbers[root] = n_seen
            n_seen = n_seen + 1
        labels[row] = numbers[root] if root >= 0 else -1


def label_sets(roots: Indices) -> Labels:
    """Number the rows' roots from 0, in order of appearance. A root of -1 stays -1."""
    labels = np.empty(len(roots), np.int32)
    _number_sets(roots, np.full(len(roots), -1, np.int32), labels)
    return labels
