"""DBSCAN on the tree, without ever listing a neighbourhood: memory is linear at any radius."""

from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from untaught.core.arrays import Array
from untaught.kernels import emit
from untaught.kernels.jit import Kernel, kernel, step
from untaught.kernels.nearest import sorts_before
from untaught.kernels.simd import lowest_bit
from untaught.kernels.tile import STRIP
from untaught.kernels.tree import Nodes
from untaught.kernels.union_find import find, unite
from untaught.kernels.walk import DEPTH, FINISHED, Walk, begin, lanes_equal, length, pop, visit

# otherwise, a node's owner is a core row of the one cluster that it holds
MIXED = -1
EMPTY = -2


@kernel
def weigh(
    tree: Nodes, walk: Walk, asked: Array, homes: Array, radius: float, weights: Array, lacking: Array, met: Array
) -> None:
    """Take each row's neighbours' weights off what it is `lacking`, until it lacks nothing and so is a core row.

    `met` starts as -1, and keeps the first few neighbours.
    """
    for first in range(0, len(asked), STRIP):
        packet = asked[first : first + STRIP]
        begin(tree, walk, tree.rows, packet, homes[first:])
        n_open = 0
        for lane in range(len(packet)):
            lacking[packet[lane]] -= weights[packet[lane]]
            walk.radii[lane] = radius if lacking[packet[lane]] > 0 else FINISHED
            walk.owners[lane] = 0
            n_open += lacking[packet[lane]] > 0
        while n_open and walk.state[DEPTH]:
            node, lanes = pop(walk)
            for at in range(visit(tree, walk, node, lanes)):
                lane = walk.picked[at]
                hits = walk.hits[at]
                row = packet[lane]
                n_met = np.int64(walk.owners[lane])
                lacks = lacking[row]
                while hits and lacks > 0:
                    other = (node - len(tree.cuts)) * STRIP + lowest_bit(hits)
                    hits = hits & (hits - 1)
                    if other != row and length(tree.norm, tree.rows, row, tree.rows, other) <= radius:
                        lacks -= weights[np.uint64(other)]
                        if n_met < met.shape[1]:
                            met[np.uint64(row), np.uint64(n_met)] = other
                            n_met += 1
                lacking[row] = lacks
                walk.owners[lane] = n_met
                if lacks <= 0:
                    walk.radii[lane] = FINISHED
                    n_open = n_open - 1


def _count_one(_: Any, counts: Any, _row: Any) -> Any:
    """Atomically add 1 to `counts[row]`, and return what it was."""

    def generate(context: Any, builder: emit.Builder, _: Any, given: Any) -> emit.Value:
        cell = builder.gep(emit.data(context, builder, counts, given[0]), [given[1]])
        return builder.atomic_rmw("add", cell, emit.INT64(1), "monotonic")

    return (types.int64(counts, types.int64), generate) if counts.dtype == types.int64 else None


_take_slot: Kernel = intrinsic(_count_one)


@kernel
def count_pairs(tree: Nodes, walk: Walk, asked: Array, homes: Array, radius: float, counts: Array, met: Array) -> None:
    """Instead of `weigh`: find each pair of neighbours from its later row, and count it for both.

    That is half of the work, unless rows could have stopped early. Threads share `counts` and `met`.
    """
    for first in range(0, len(asked), STRIP):
        packet = asked[first : first + STRIP]
        begin(tree, walk, tree.rows, packet, homes[first:])
        for lane in range(len(packet)):
            walk.radii[lane] = radius
        while walk.state[DEPTH]:
            node, lanes = pop(walk)
            leftmost = node
            while leftmost < len(tree.cuts):
                leftmost *= 2
            start = (leftmost - len(tree.cuts)) * STRIP
            for at in range(visit(tree, walk, node, lanes if start < packet[-1] else 0)):
                row = packet[walk.picked[at]]
                hits = walk.hits[at]
                while hits:
                    other = start + lowest_bit(hits)
                    hits = hits & (hits - 1)
                    if other < row and length(tree.norm, tree.rows, row, tree.rows, other) <= radius:
                        for one, two in ((row, other), (other, row)):
                            slot = _take_slot(counts, one)
                            if slot < met.shape[1]:
                                met[one, slot] = two


@kernel
def link_met(is_core: Array, met: Array, links: Array, start: int, stop: int) -> None:
    """Join core rows to a few core rows that they met. This alone makes most of each cluster."""
    for row in range(start, stop):
        n_joined = 0
        for at in range(met.shape[1] if is_core[row] else 0):
            other = np.int64(met[row, at])
            if other < 0 or n_joined == 3:
                break
            if is_core[other]:
                n_joined += 1
                if links[row] != links[other]:
                    unite(links, row, other)


@kernel
def nearest_met(tree: Nodes, is_core: Array, met: Array, asked: Array, nearest: Array) -> None:
    """The nearest core row that each row `asked` met, or -1."""
    for at in range(len(asked)):
        best = -1
        least = np.inf
        for slot in range(met.shape[1]):
            other = np.int64(met[asked[at], slot])
            if other >= 0 and is_core[other]:
                new = length(tree.norm, tree.rows, asked[at], tree.rows, other)
                if new < least or (new == least and sorts_before(tree.rows, other, best)):
                    best = other
                    least = new
        nearest[at] = best


@step
def _owner(tree: Nodes, links: Array, owners: Array, node: int) -> int:
    """The root of the one cluster that a node is known to hold, noticing if it has just become so."""
    owner = owners[node]
    leaf = node - len(tree.cuts)
    if owner == MIXED and leaf < 0:
        left = owners[2 * node]
        right = owners[2 * node + 1]
        if left == MIXED or right == MIXED or (min(left, right) >= 0 and find(links, left) != find(links, right)):
            return MIXED
        owner = owners[node] = max(left, right)
    elif owner == MIXED:
        owner = EMPTY
        members = tree.members[leaf]
        while members:
            root = find(links, leaf * STRIP + lowest_bit(members))
            members = members & (members - 1)
            if owner != EMPTY and root != owner:
                return MIXED
            owner = root
        owners[node] = owner
    return owner if owner < 0 else find(links, owner)


@kernel
def find_owners(tree: Nodes, links: Array, owners: Array) -> None:
    """Mark every node that holds one cluster or none."""
    for node in range(len(owners) - 1, 0, -1):
        _owner(tree, links, owners, node)


@kernel
def link(tree: Nodes, walk: Walk, asked: Array, homes: Array, radius: float, links: Array, owners: Array) -> None:
    """Join the rows `asked` to every member within `radius`, skipping nodes that already belong to their cluster.

    Threads share `links` and `owners`. Timing changes what is skipped, and never the clusters.
    """
    for first in range(0, len(asked), STRIP):
        packet = asked[first : first + STRIP]
        begin(tree, walk, tree.rows, packet, homes[first:])
        stale = True
        while walk.state[DEPTH]:
            for lane in range(len(packet) if stale else 0):
                walk.radii[lane] = radius
                walk.owners[lane] = find(links, packet[lane])
            node, lanes = pop(walk)
            owner = owners[node]
            stale = False
            if owner >= 0 or node < len(tree.cuts):  # a mixed leaf is dear to check, so that waits until it is hit
                owner = _owner(tree, links, owners, node)
                lanes &= ~lanes_equal(walk.owners, 0, float(owner))
            n_hit = visit(tree, walk, node, lanes)
            for at in range(n_hit):
                row = packet[walk.picked[at]]
                hits = walk.hits[at]
                root = find(links, row)
                stale |= root != walk.owners[walk.picked[at]]
                while hits:
                    other = (node - len(tree.cuts)) * STRIP + lowest_bit(hits)
                    hits = hits & (hits - 1)
                    if find(links, other) != root:
                        if length(tree.norm, tree.rows, row, tree.rows, other) > radius:
                            continue
                        unite(links, row, other)
                        root = find(links, row)
                        stale = True
                    if owner >= 0:
                        break
            if n_hit and owner == MIXED:
                _owner(tree, links, owners, node)
