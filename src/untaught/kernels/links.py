"""Lists of undirected links: listing them by node, following them, and swapping their ends."""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step
from untaught.kernels.union_find import unite

EMPTY = -1


@kernel
def list_by_node(first: Array, second: Array, weights: Array, cursors: Array, ends: Array, listed: Array) -> None:
    """Write each link under both of its nodes. `cursors` starts as where each node's list does."""
    for link in range(len(first)):
        one = first[link]
        other = second[link]
        ends[cursors[one]] = other
        listed[cursors[one]] = weights[link]
        ends[cursors[other]] = one
        listed[cursors[other]] = weights[link]
        cursors[one] += 1
        cursors[other] += 1


@kernel
def join_nodes(first: Array, second: Array, roots: Array, is_spare: Array) -> None:
    """Unite each link's nodes. A link is spare if those before it had already connected them."""
    for link in range(len(first)):
        is_spare[link] = not unite(roots, np.int64(first[link]), np.int64(second[link]))


@step
def _key(one: int, other: int) -> np.int64:
    return (np.int64(min(one, other)) << 32) | np.int64(max(one, other))


@step
def _home(table: Array, key: int) -> np.int64:
    return np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & (len(table) - 1)


@step
def _slot(table: Array, key: int) -> int:
    """Where the key is, or would go. The table's length is a power of two."""
    slot = _home(table, key)
    while table[slot] != key and table[slot] != EMPTY:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@step
def _forget(table: Array, key: int) -> None:
    """Take a key out, and move back those that had to step over it."""
    mask = len(table) - 1
    hole = _slot(table, key)
    slot = (hole + 1) & mask
    while table[slot] != EMPTY:
        if (slot - _home(table, table[slot])) & mask >= (slot - hole) & mask:
            table[hole] = table[slot]
            hole = slot
        slot = (slot + 1) & mask
    table[hole] = EMPTY


@kernel
def remember_links(first: Array, second: Array, table: Array) -> None:
    """Put the links in a hash table that starts as `EMPTY`."""
    for link in range(len(first)):
        key = _key(first[link], second[link])
        table[_slot(table, key)] = key


@kernel
def swap_ends(first: Array, second: Array, table: Array, start: int, partners: Array, flips: Array) -> None:
    """Let each link from `start` on trade its second end with its partner's, unless that makes a loop or a repeat."""
    for at in range(len(partners)):
        link = start + at
        partner = partners[at]
        if flips[at]:
            first[link], second[link] = second[link], first[link]
        a = first[link]
        b = second[link]
        c = first[partner]
        d = second[partner]
        one = _key(a, d)
        other = _key(c, b)
        if a == d or c == b or table[_slot(table, one)] != EMPTY or table[_slot(table, other)] != EMPTY:
            continue
        _forget(table, _key(a, b))
        _forget(table, _key(c, d))
        table[_slot(table, one)] = one
        table[_slot(table, other)] = other
        second[link] = d
        second[partner] = b
