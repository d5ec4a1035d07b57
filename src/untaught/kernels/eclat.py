"""Eclat on projected bitsets.

Each partner of a root item gets a bitset over the root's baskets alone. Roots are rarer than their partners, so the
bitsets are short on sparse data too, and everything deeper is AND and a count of bits.
"""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.baskets import EFFORT, Occurrences, count_shared, find_partners
from untaught.kernels.jit import kernel, step


class EclatWorkspace(NamedTuple):
    """A search that can be resumed. A slot is an item that extends the current itemset."""

    place: Array  # the depth, and the words in a bitset
    stack: Array  # at each depth, the next slot and the end of the slots; at depth 0, ranks
    slots: Array  # rank and count
    bits: Array  # a spare bitset, then each slot's
    bitset_of: Array  # by rank; 0, the spare, for an item that is no partner
    tally: Array
    marks: Array


@step
def _project(baskets: Occurrences, root: int, n_partners: int, n_words: int, work: EclatWorkspace) -> None:
    for word in range((n_partners + 1) * n_words):
        work.bits[word] = 0
    for slot in range(n_partners):
        work.bitset_of[work.slots[slot, 0]] = (slot + 1) * n_words
    first = baskets.starts[root]
    for holder in range(baskets.starts[root + 1] - first):
        word = holder >> 6
        bit = 1 << (holder & 63)
        for cell in range(baskets.spans[first + holder, 0], baskets.spans[first + holder, 1]):
            work.bits[np.uint64(work.bitset_of[baskets.ranks[np.uint64(cell)]] + word)] |= bit
    for slot in range(n_partners):
        work.bitset_of[work.slots[slot, 0]] = 0


@step
def _intersect(slots: Array, bits: Array, slot: int, end: int, n_words: int, min_count: int, keep_bits: bool) -> int:
    """Add a slot after `end` for each later sibling that is frequent together with `slot`. Returns the new end."""
    own = (slot + 1) * n_words
    free = end
    for sibling in range(slot + 1, end):
        other = (sibling + 1) * n_words
        count = count_shared(bits, own, bits, other, n_words)
        if count >= min_count:
            slots[free, 0] = slots[sibling, 0]
            slots[free, 1] = count
            free += 1
            for word in range(n_words if keep_bits else 0):
                bits[np.uint64(free * n_words + word)] = bits[np.uint64(own + word)] & bits[np.uint64(other + word)]
    return free


@kernel
def eclat(baskets: Occurrences, min_count: int, max_length: int, work: EclatWorkspace, out: Array) -> int:
    """Write (length, rank, count) of the next itemsets, each before its extensions. Returns how many."""
    stack = work.stack
    slots = work.slots
    depth = work.place[0]
    n_words = work.place[1]
    written = effort = 0
    while depth >= 0 and written < len(out) and effort < EFFORT:
        slot = stack[depth, 0]
        end = stack[depth, 1]
        if slot == end:
            depth -= 1
            continue
        stack[depth, 0] += 1
        first = last = end if depth else 0
        if depth == 0:
            rank = slot
            count = baskets.starts[slot + 1] - baskets.starts[slot]
            n_words = (count + 63) >> 6
            if max_length > 1:
                last, spent = find_partners(baskets, rank, min_count, work.tally, work.marks, slots)
                effort += 4 * spent
            if last > 1 and max_length > 2:
                _project(baskets, rank, last, n_words, work)
        else:
            rank = slots[slot, 0]
            count = slots[slot, 1]
            if depth + 1 < max_length:
                last = _intersect(slots, work.bits, slot, end, n_words, min_count, depth + 2 < max_length)
                effort += (end - slot) * n_words
        out[written, 0] = depth + 1
        out[written, 1] = rank
        out[written, 2] = count
        written += 1
        depth += 1
        stack[depth, 0] = first
        stack[depth, 1] = last
    work.place[0] = depth
    work.place[1] = n_words
    return written
