"""Closed itemsets without their subsets, by prefix-preserving closure (Uno, Asai, Uchida and Arimura's LCM)."""

from typing import NamedTuple

from untaught.core.arrays import Array
from untaught.kernels.baskets import EFFORT, count_shared
from untaught.kernels.jit import kernel, step

FIRST, NEXT, END, LENGTH = range(4)


class ClosedWorkspace(NamedTuple):
    """A search that can be resumed. An item is a row of the bitmaps, and is live where adding it stays frequent."""

    place: Array  # the depth
    stack: Array  # at each depth: the range of live items, the next to add, and the itemset's length
    live: Array
    holders: Array  # at each depth, the bitmap of the itemset's baskets
    members: Array


@step
def _close(
    bitmaps: Array, n_words: int, depth: int, added: int, count: int, min_count: int, work: ClosedWorkspace
) -> bool:
    """Fill the next depth with the closure of the new itemset, unless an earlier item belongs to it."""
    stack = work.stack
    live = work.live
    end = stack[depth, END]
    length = stack[depth, LENGTH]
    stack[depth + 1, FIRST] = end
    for index in range(stack[depth, FIRST], stack[depth, END]):
        shared = count_shared(work.holders, (depth + 1) * n_words, bitmaps, live[index] * n_words, n_words)
        if shared == count:
            if index < added:
                return False
            if index == added:
                stack[depth + 1, NEXT] = end
            work.members[length] = live[index]
            length += 1
        elif shared >= min_count:
            live[end] = live[index]
            end += 1
    stack[depth + 1, END] = end
    stack[depth + 1, LENGTH] = length
    return True


@kernel
def closures(
    bitmaps: Array, n_words: int, min_count: int, max_length: int, work: ClosedWorkspace, found: Array, members: Array
) -> tuple[int, int]:
    """Write (length, count, is maximal) and the members of the next closed itemsets. Returns how many of each."""
    stack = work.stack
    holders = work.holders
    depth = work.place[0]
    n_found = n_members = effort = 0
    while depth >= 0 and n_members + len(work.members) <= len(members) and effort < EFFORT:
        added = stack[depth, NEXT]
        if added == stack[depth, END] or stack[depth, LENGTH] >= max_length:
            depth -= 1
            continue
        stack[depth, NEXT] = stack[depth, END] if depth == 0 else added + 1  # depth 0 adds the root alone
        own = depth * n_words
        item = work.live[added] * n_words
        count = count_shared(holders, own, bitmaps, item, n_words)
        for word in range(n_words):
            holders[own + n_words + word] = holders[own + word] & bitmaps[item + word]
        effort += (n_words + 4) * (stack[depth, END] - stack[depth, FIRST])
        if _close(bitmaps, n_words, depth, added, count, min_count, work) and stack[depth + 1, LENGTH] <= max_length:
            depth += 1
            found[n_found, 0] = stack[depth, LENGTH]
            found[n_found, 1] = count
            found[n_found, 2] = stack[depth, FIRST] == stack[depth, END]
            n_found += 1
            for position in range(stack[depth, LENGTH]):
                members[n_members] = work.members[position]
                n_members += 1
    work.place[0] = depth
    return n_found, n_members
