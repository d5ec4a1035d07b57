"""The k nearest rows of each query, on the tree."""

from typing import Any, NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.buffers import aligned
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import (
    bits_less,
    count_bits,
    load,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    shift_in,
    splat,
    store,
)
from untaught.kernels.tile import STRIP
from untaught.kernels.tree import Nodes, select
from untaught.kernels.walk import CODED, DEPTH, FINISHED, Walk, begin, length, pop, stretch, visit

_TRUSTED = 256  # a screened length of this many times its slack serves as a key
_LEAST_KEY = 2.0**-100  # only equal rows have a key of 0


class Shortlists(NamedTuple):
    """One worker's scratch, by lane. A key is a length in float32, right to within a small factor."""

    shortest: Array  # the k least keys, ascending
    keys: Array  # the log of candidates
    others: Array
    n_logged: Array
    n_held: Array  # how many neighbours are settled
    ranked: Array


def new_shortlists(k: int) -> Shortlists:
    """Scratch for finding `k` neighbours."""
    shortest = aligned(max(-(-k // LANES), 2) * LANES * STRIP).reshape(STRIP, -1)
    room = 8 * k + 2 * STRIP + 8
    shortest[:] = np.inf
    keys = np.empty((STRIP, room), np.float32)
    others = np.empty((STRIP, room), np.int32)
    n_logged, n_held = np.zeros((2, STRIP), np.int64)
    return Shortlists(shortest, keys, others, n_logged, n_held, np.empty(k + room, np.int32))


@step
def sorts_before(rows: Array, row: int, other: int) -> bool:
    """Dictionary order, which breaks ties in distance."""
    for column in range(rows.shape[1]):
        if rows[row, column] != rows[other, column]:
            return rows[row, column] < rows[other, column]
    return False


@step
def _with_key(before: Any, held: Any, key: float) -> Any:
    """Sixteen places of an ascending list, once `key` is in it. `before` are the sixteen that precede them."""
    return maximum(shift_in(before, held), minimum(held, key))  # the other way round compiles to a slow masked store


@step
def _log(
    tree: Nodes, walk: Walk, lists: Shortlists, at: int, start: int, hits: int, queries: Array, query: int, k: int
) -> float:
    """Log the `hits` of the walk's picked lane `at`, and return the lane's `k`th key."""
    lane = np.uint64(walk.picked[at])
    screened = walk.tile[walk.starts[at] :]
    n_logged = lists.n_logged[lane]
    shortest = lists.shortest[lane]
    trusted = walk.slack[walk.state[CODED], lane] * _TRUSTED
    # these stay in registers
    first = load(shortest, 0)
    second = load(shortest, LANES)
    while hits:
        other = start + lowest_bit(hits)
        key = screened[np.uint64(lowest_bit(hits))]
        hits = hits & (hits - 1)
        if key < trusted:
            exact = length(tree.norm, queries, query, tree.rows, other)
            key = np.float32(max(exact, _LEAST_KEY) if exact else 0.0)
        lists.keys[lane, np.uint64(n_logged)] = key
        lists.others[lane, np.uint64(n_logged)] = other
        n_logged += 1
        before = second
        second = _with_key(first, second, key)
        first = _with_key(splat(0.0), first, key)
        for group in range(2 * LANES, k, LANES):
            held = load(shortest, group)
            store(shortest, group, _with_key(before, held, key))
            before = held
    store(shortest, 0, first)
    store(shortest, LANES, second)
    lists.n_logged[lane] = n_logged
    return shortest[k - 1]


@step
def _settle(
    tree: Nodes, lists: Shortlists, lane: int, queries: Array, query: int, found: Array, lengths: Array, cutoff: float
) -> None:
    """Empty a lane's log: measure the rows whose keys are within `cutoff`, and insert them in `found` and `lengths`."""
    k = len(found)
    keys = lists.keys[lane]
    others = lists.others[lane]
    ranked = lists.ranked
    n_kept = 0
    for at in range(np.uint64(lists.n_logged[lane])):
        key = keys[at]
        keys[np.uint64(n_kept)] = key
        others[np.uint64(n_kept)] = others[at]
        n_kept += key <= cutoff
    # The keys give nearly the right order, so that insertion has next to nothing to move.
    for rank in range(k):
        ranked[rank] = -1
    n_ranked = k
    n_held = lists.n_held[lane]
    for at in range(np.uint64(n_kept)):
        for column in range(0, tree.rows.shape[1], 8):
            prefetch(tree.rows, others[at] * tree.rows.shape[1] + column)
        rank = 0
        for group in range(0, k, LANES):
            rank += count_bits(bits_less(load(lists.shortest[lane], group), keys[at]))
        if rank >= k or ranked[np.uint64(rank)] >= 0:
            rank = n_ranked
            n_ranked = n_ranked + 1
        ranked[np.uint64(rank)] = others[at]
    for at in range(np.uint64(n_ranked)):
        other = np.int64(ranked[at])
        new = np.inf if other < 0 else length(tree.norm, queries, query, tree.rows, other)
        if other < 0 or new > lengths[k - 1]:
            continue
        slot = n_held
        while slot and lengths[slot - 1] >= new:
            if lengths[slot - 1] == new and not sorts_before(tree.rows, other, np.int64(found[slot - 1])):
                break
            if slot < k:
                found[slot] = found[slot - 1]
                lengths[slot] = lengths[slot - 1]
            slot -= 1
        if slot < k:
            found[slot] = other
            lengths[slot] = new
            n_held = min(n_held + 1, k)
    lists.n_logged[lane] = 0
    lists.n_held[lane] = n_held


@kernel
def find_nearest(
    tree: Nodes, walk: Walk, lists: Shortlists, queries: Array, asked: Array, homes: Array, skip_self: bool,
    found: Array, lengths: Array,
) -> None:  # fmt: skip
    """Fill `found[i]` and `lengths[i]` for `queries[asked[i]]`, nearest first. They start as -1 and as the limit.

    Most rows that are among the nearest so far do not stay so. The walk therefore only logs them, and takes its radius
    from their screened lengths, which it keeps sorted without a branch. Just the survivors are measured exactly.
    """
    k = found.shape[1]
    margin = stretch(len(tree.centre)) * (1 + 2 / _TRUSTED)
    for first in range(0, len(asked), STRIP):
        packet = asked[first : first + STRIP]
        begin(tree, walk, queries, packet, homes[first:])
        for lane in range(len(packet)):
            walk.radii[lane] = lengths[first + lane, k - 1]
            lists.n_held[lane] = 0
            for group in range(0, k, LANES):
                store(lists.shortest[lane], group, splat(np.inf))
        finished = False
        while not finished:
            full = 0
            while walk.state[DEPTH] and not full:
                node, lanes = pop(walk)
                for at in range(visit(tree, walk, node, lanes)):
                    start = (node - len(tree.cuts)) * STRIP
                    lane = walk.picked[at]
                    hits = walk.hits[at]
                    if skip_self and 0 <= packet[lane] - start < STRIP:
                        hits &= ~(1 << packet[lane] - start)
                    kth = _log(tree, walk, lists, at, start, hits, queries, packet[lane], k)
                    # Nothing beats k equal rows, and a pile of them would otherwise cost its size squared.
                    walk.radii[lane] = min(walk.radii[lane], kth * margin) if kth else FINISHED
                    full |= (lists.n_logged[lane] + STRIP > lists.keys.shape[1]) << lane
            finished = not walk.state[DEPTH]
            for lane in range(len(packet)):
                if finished or full >> lane & 1:
                    cutoff = lists.shortest[lane, k - 1] * margin * margin
                    _settle(
                        tree, lists, lane, queries, packet[lane], found[first + lane], lengths[first + lane], cutoff
                    )
                    walk.radii[lane] = min(walk.radii[lane], lengths[first + lane, k - 1])  # keys have less range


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
        walk.radii[lane] = np.inf
        sizes[lane] = 0
    while walk.state[DEPTH]:
        node, lanes = pop(walk)
        for at in range(visit(tree, walk, node, lanes)):
            lane = walk.picked[at]
            hits = walk.hits[at]
            size = sizes[lane]
            radius = walk.radii[lane]
            while hits:
                other = (node - len(tree.cuts)) * STRIP + lowest_bit(hits)
                hits = hits & (hits - 1)
                new = length(tree.norm, tree.rows, asked[lane], tree.rows, other)
                lengths[lane, size] = new
                held[lane, size] = counts[other]
                size += new < radius
            if size >= (k if radius == np.inf else k + k // 2):
                walk.radii[lane] = _keep_nearest(lengths[lane], held[lane], size, k)
                size = k
            sizes[lane] = size
    for lane in range(len(asked)):
        _keep_nearest(lengths[lane], held[lane], sizes[lane], k)
