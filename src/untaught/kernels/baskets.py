"""Rearranging baskets: as sets, by item, and as bitmaps."""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import count_bits, lowest_bit, prefetch

EFFORT = 30_000_000  # inner-loop steps after which a search returns to Python, so that Ctrl-C works
GOLDEN = 0x9E3779B97F4A7C15 - 2**64  # Knuth's multiplier, which spreads hashes evenly


class Occurrences(NamedTuple):
    """Baskets by item. Items are ranks, and occurrences `starts[r]` to `starts[r + 1]` are those of rank `r`."""

    starts: Array
    holders: Array  # each occurrence's basket
    spans: Array  # each occurrence's range in `ranks`: the later items of its basket
    ranks: Array  # the baskets, each sorted


@kernel
def drop_repeats(offsets: Array, items: Array, last_holder: Array, counts: Array) -> None:
    """Make each basket a set, in place, and count the baskets that hold each item."""
    kept = start = 0
    for basket in range(1, len(offsets)):
        for cell in range(start, offsets[basket]):
            item = items[np.uint64(cell)]
            if last_holder[item] != basket:
                last_holder[item] = basket
                counts[item] += 1
                items[np.uint64(kept)] = item
                kept += 1
        start = offsets[basket]
        offsets[basket] = kept


@kernel
def number_words(text: Array, slots: Array, firsts: Array, out: Array) -> int:
    """Number the words of `text`, each ended by a zero, in order of arrival, through a hash table of `slots`.

    Returns how many differ. `firsts` gets the place of each one's first use, in words and in letters.
    """
    start = n_distinct = 0
    for word in range(len(out)):
        stop = start
        digest = 0
        while text[np.uint64(stop)]:
            digest = digest * 257 + text[np.uint64(stop)]
            stop += 1
        slot = (digest * GOLDEN >> 32) & (len(slots) - 1)
        while slots[slot] and not _same_word(text, firsts[slots[slot] - 1, 1], start, stop + 1 - start):
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            firsts[n_distinct, 0] = word
            firsts[n_distinct, 1] = start
            n_distinct += 1
            slots[slot] = n_distinct
        out[word] = slots[slot] - 1
        start = stop + 1
    return n_distinct


@step
def _same_word(text: Array, earlier: int, later: int, length: int) -> bool:
    differences = 0
    for letter in range(length):
        differences |= text[np.uint64(earlier + letter)] ^ text[np.uint64(later + letter)]
    return differences == 0


@kernel
def copy_baskets(offsets: Array, items: Array, chosen: Array, out: Array, counts: Array) -> None:
    """Copy the items of the chosen baskets, and count them."""
    written = 0
    for basket in chosen:
        for cell in range(offsets[basket], offsets[basket + 1]):
            item = items[np.uint64(cell)]
            out[np.uint64(written)] = item
            counts[item] += 1
            written += 1


@kernel
def transpose(offsets: Array, items: Array, rank_of: Array, cursors: Array, bounds: Array, out: Occurrences) -> None:
    """Fill `out`, leaving out items of rank -1. Turning the baskets over twice sorts each of them."""
    kept = 0
    for basket in range(len(offsets) - 1):
        bounds[basket, 0] = kept
        for cell in range(offsets[basket], offsets[basket + 1]):
            rank = rank_of[items[np.uint64(cell)]]
            if rank >= 0:
                out.holders[np.uint64(cursors[rank])] = basket
                cursors[rank] += 1
                kept += 1
        bounds[basket, 1] = kept
    for rank in range(len(out.starts) - 1):
        for index in range(out.starts[rank], out.starts[rank + 1]):
            occurrence = np.uint64(index)
            holder = out.holders[occurrence]
            out.ranks[bounds[holder, 0]] = rank
            bounds[holder, 0] += 1
            out.spans[occurrence, 0] = bounds[holder, 0]
            out.spans[occurrence, 1] = bounds[holder, 1]


@kernel
def set_bits(offsets: Array, items: Array, row_of: Array, places: Array, bitmaps: Array) -> None:
    """Set bit `places[basket]` in the row of each item of the basket, unless that row is -1."""
    for basket in range(len(places)):
        word = places[basket] >> 6
        bit = 1 << (places[basket] & 63)
        for cell in range(offsets[basket], offsets[basket + 1]):
            row = row_of[items[cell]]
            if row >= 0:
                bitmaps[row, word] |= bit


@step
def count_shared(bits: Array, first: int, others: Array, second: int, n_words: int) -> int:
    """How many bits two runs of words have in common."""
    count = 0
    for word in range(n_words):
        count += count_bits(bits[np.uint64(first + word)] & others[np.uint64(second + word)])
    return count


@step
def find_partners(
    baskets: Occurrences, root: int, min_count: int, tally: Array, marks: Array, partners: Array
) -> tuple[int, int]:
    """List (rank, count) of the later items that often share a basket with `root`, in order.

    Returns how many there are, and the effort. `tally` and `marks` are zero before and after.
    """
    first = baskets.starts[root]
    last = baskets.starts[root + 1]
    effort = 0
    for occurrence in range(first, last):
        start = baskets.spans[occurrence, 0]
        stop = baskets.spans[occurrence, 1]
        prefetch(baskets.ranks, baskets.spans[occurrence + 8 if occurrence + 8 < last else occurrence, 0])
        effort += stop - start
        for cell in range(start, stop):
            rank = baskets.ranks[np.uint64(cell)]
            tally[rank] += 1
            if tally[rank] == min_count:
                marks[rank >> 6] |= 1 << (rank & 63)
    found = 0
    for word in range(root >> 6, len(marks)):
        while marks[word]:
            partner = 64 * word + lowest_bit(marks[word])
            partners[found, 0] = partner
            partners[found, 1] = tally[partner]
            marks[word] &= marks[word] - 1
            found += 1
    if 8 * effort > len(tally) - root:
        for later in range(root, len(tally)):
            tally[np.uint64(later)] = 0
    else:  # with very many items, clearing them all for each root would be quadratic
        for occurrence in range(first, last):
            for cell in range(baskets.spans[occurrence, 0], baskets.spans[occurrence, 1]):
                tally[baskets.ranks[cell]] = 0
    return found, effort + len(marks)
