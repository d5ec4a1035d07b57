"""The k nearest rows of each query, on the tree."""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import lowest_bit
from untaught.kernels.tile import STRIP
from untaught.kernels.tree import Nodes, select
from untaught.kernels.walk import DEPTH, FINISHED, Walk, begin, length, pop, visit


@step
def _sorts_before(rows: Array, row: int, other: int) -> bool:
    """Dictionary order, which breaks ties in distance. Any row comes before -1, the empty place."""
    if other < 0:
        return True
    for column in range(rows.shape[1]):
        if rows[row, column] != rows[other, column]:
            return rows[row, column] < rows[other, column]
    return False


@kernel
def find_nearest(
    tree: Nodes, walk: Walk, queries: Array, asked: Array, homes: Array, skip_self: bool, found: Array, lengths: Array
) -> None:
    """Fill `found[i]` and `lengths[i]` for `queries[asked[i]]`, nearest first. They start as -1 and as the limit."""
    rows, last = tree.rows, found.shape[1] - 1
    for first in range(0, len(asked), STRIP):
        packet = asked[first : first + STRIP]
        begin(tree, walk, queries, packet, homes[first:])
        for lane in range(len(packet)):
            walk.radii[lane] = lengths[first + lane, last]
        while walk.state[DEPTH]:
            node, lanes = pop(walk)
            for at in range(visit(tree, walk, node, lanes)):
                lane, hits = walk.picked[at], walk.hits[at]
                query, best, best_lengths = packet[lane], found[first + lane], lengths[first + lane]
                while hits:
                    other, hits = (node - len(tree.cuts)) * STRIP + lowest_bit(hits), hits & (hits - 1)
                    new = length(tree.norm, queries, query, rows, other)
                    if new > best_lengths[last] or (skip_self and other == query):
                        continue
                    if new == best_lengths[last] and not _sorts_before(rows, other, best[last]):
                        continue
                    slot, one = np.uint64(last), np.uint64(1)
                    while slot and best_lengths[slot - one] >= new:
                        if best_lengths[slot - one] == new and not _sorts_before(rows, other, best[slot - one]):
                            break
                        best[slot], best_lengths[slot] = best[slot - one], best_lengths[slot - one]
                        slot -= one
                    best[slot], best_lengths[slot] = other, new
                # Nothing beats k equal rows, and a pile of them would otherwise cost its size squared.
                walk.radii[lane] = best_lengths[last] if best_lengths[last] or best[last] < 0 else FINISHED


@step
def _keep_nearest(lengths: Array, counts: Array, size: int, k: int) -> float:
    """Move the `k` shortest of `size` entries to the front, and return the longest of those."""
    if size > k:
        select(lengths, counts, 0, size, k)
    longest = 0.0
    for at in range(k):
        longest = max(longest, lengths[at])
    return longest


@kernel
def gather_nearest(
    tree: Nodes,
    walk: Walk,
    asked: Array,
    homes: Array,
    counts: Array,
    k: int,
    sizes: Array,
    lengths: Array,
    held: Array,
) -> None:
    """For a large `k`: put the lengths and `counts` of a packet's `k` nearest rows first in `lengths` and `held`.

    They are left unsorted, so that the cost is linear in `k`. Both arrays are `2k + 64` wide.
    """
    begin(tree, walk, tree.rows, asked, homes)
    for lane in range(len(asked)):
        walk.radii[lane], sizes[lane] = np.inf, 0
    while walk.state[DEPTH]:
        node, lanes = pop(walk)
        for at in range(visit(tree, walk, node, lanes)):
            lane, hits = walk.picked[at], walk.hits[at]
            size, radius = sizes[lane], walk.radii[lane]
            while hits:
                other, hits = (node - len(tree.cuts)) * STRIP + lowest_bit(hits), hits & (hits - 1)
                new = length(tree.norm, tree.rows, asked[lane], tree.rows, other)
                lengths[lane, size], held[lane, size] = new, counts[other]
                size += new < radius
            if size >= (k if radius == np.inf else k + k // 2):
                size, walk.radii[lane] = k, _keep_nearest(lengths[lane], held[lane], size, k)
            sizes[lane] = size
    for lane in range(len(asked)):
        _keep_nearest(lengths[lane], held[lane], sizes[lane], k)
