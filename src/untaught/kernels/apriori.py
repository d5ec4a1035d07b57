"""Apriori: one level of itemsets from the level before. Results are (parent, rank, count)."""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.baskets import EFFORT, Occurrences, find_partners
from untaught.kernels.itemsets import Children, Subsets, find_child
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import count_bits


@kernel
def count_pairs(
    baskets: Occurrences, root: int, stop: int, min_count: int, tally: Array, marks: Array, partners: Array, out: Array
) -> tuple[int, int]:
    """Every pair is a candidate, so pairs are counted as they occur. Returns the next root, and how many it wrote."""
    written = effort = 0
    while root < stop and written + len(tally) <= len(out) and effort < EFFORT:
        found, spent = find_partners(baskets, root, min_count, tally, marks, partners)
        for partner in range(found):
            out[written, 0] = root
            out[written, 1] = partners[partner, 0]
            out[written, 2] = partners[partner, 1]
            written += 1
        effort += 2 * spent
        root += 1
    return root, written


@step
def _subsets_are_frequent(level: Subsets, children: Children, node: int, rank: int) -> bool:
    position = level.without.shape[1] - 2  # the last two subsets are the itemsets that were joined
    while position >= 0 and find_child(children, level.without[node, position], rank) >= 0:
        position -= 1
    return position < 0


@step
def _find_holders(bitmaps: Array, row_of: Array, members: Array, holders: Array) -> int:
    """List (word, bits) of the baskets that hold all members, leaving out empty words."""
    size = 0
    rarest = bitmaps[row_of[members[0]]]
    for word in range(len(rarest)):
        holders[0, size] = word
        holders[1, size] = rarest[word]
        size += rarest[word] != 0
    for position in range(1, len(members)):
        other = bitmaps[row_of[members[position]]]
        for index in range(size):
            holders[1, index] &= other[np.uint64(holders[0, index])]
    return size


@kernel
def join_and_count(
    level: Subsets,
    children: Children,
    bitmaps: Array,
    row_of: Array,
    span: tuple[int, int],
    min_count: int,
    holders: Array,
    out: Array,
) -> tuple[int, int]:
    """Join each itemset with its later siblings, prune, and count the rest, 64 baskets at a time.

    Returns the next itemset of `span`, and how many it wrote.
    """
    node, stop = span
    written = effort = 0
    while node < stop and written + len(row_of) <= len(out) and effort < EFFORT:
        n_words = -1
        for sibling in range(node + 1, children.starts[level.without[node, -1] + 1]):
            rank = children.ranks[sibling]
            effort += 20
            if not _subsets_are_frequent(level, children, node, rank):
                continue
            if n_words < 0:
                n_words = _find_holders(bitmaps, row_of, level.members[node], holders)
                effort += bitmaps.shape[1] * level.members.shape[1]
            count = 0
            added = bitmaps[row_of[rank]]
            for index in range(n_words):
                count += count_bits(holders[1, index] & added[np.uint64(holders[0, index])])
            effort += n_words
            if count >= min_count:
                out[written, 0] = node
                out[written, 1] = rank
                out[written, 2] = count
                written += 1
        node += 1
    return node, written
