"""One round of Borůvka's algorithm on the tree: every component finds its cheapest way out.

An edge's cost is a pair, compared in order: its weight, which is its length raised to the core distances of both ends,
and then its length. Weights often tie; the pair makes the spanning tree unique wherever lengths differ.
"""

from typing import Any, NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import lowest_bit
from untaught.kernels.tile import STRIP
from untaught.kernels.tree import Nodes
from untaught.kernels.union_find import unite
from untaught.kernels.walk import DEPTH, FINISHED, Walk, begin, lanes_equal, length, pop, visit

MIXED = -1.0
EMPTY = -2.0


class SpanningForest(NamedTuple):
    """What is known between rounds, by position. Components are floats, so that 64 can be compared at once."""

    core: Array
    components: Array  # numbered from 0, and padded to whole leaves
    owners: Array  # [node]: the component of all its rows, or MIXED
    targets: Array  # the other end of the best way out that is known, or -1
    costs: Array  # [position, 2]: what that costs
    floors: Array  # [position, 2]: no way out but the known neighbours costs less


@step
def _cheaper(weight: float, span: float, costs: Array, at: int) -> Any:
    return (weight < costs[np.uint64(at), 0]) | ((weight == costs[np.uint64(at), 0]) & (span < costs[np.uint64(at), 1]))


@kernel
def recall(forest: SpanningForest, neighbours: Array, lengths: Array, spent: Array, start: int, stop: int) -> None:
    """Where a row's target has joined its component, try its nearest neighbours, of which `spent` have joined too."""
    core = forest.core
    components = forest.components
    targets = forest.targets
    costs = forest.costs
    for row in range(np.uint64(start), np.uint64(stop)):
        if targets[row] < 0 or components[np.uint64(targets[row])] != components[row]:
            continue
        target = -1
        weight = np.inf
        span = np.inf
        for at in range(np.uint64(spent[row]), np.uint64(neighbours.shape[1])):
            other = neighbours[row, at]
            least = max(lengths[row, at], core[row])
            if least >= weight:
                break
            if components[np.uint64(other)] == components[row]:
                spent[row] += target < 0
            elif max(least, core[np.uint64(other)]) < weight:
                target = other
                weight = max(least, core[np.uint64(other)])
                span = lengths[row, at]
        targets[row] = target
        costs[row, 0] = weight
        costs[row, 1] = span


@kernel
def best_known(forest: SpanningForest, bounds: Array, sources: Array) -> None:
    """Lower each component's bound to its cheapest known way out, and note the row that it starts from."""
    costs = forest.costs
    for row in range(len(costs)):
        component = np.int64(forest.components[row])
        if _cheaper(costs[row, 0], costs[row, 1], bounds, component):
            bounds[component, 0] = costs[row, 0]
            bounds[component, 1] = costs[row, 1]
            sources[component] = row


@kernel
def plan(forest: SpanningForest, bounds: Array, resting: int, asked: Array) -> int:
    """Mark the nodes that one component owns, and list the rows that may beat their component's bound."""
    components = forest.components
    owners = forest.owners
    floors = forest.floors
    n_asked = 0
    for node in range(len(owners) - 1, 0, -1):
        start = (node - len(owners) // 2) * STRIP
        if start < 0:
            left = owners[2 * node]
            right = owners[2 * node + 1]
            owners[node] = left if right in (left, EMPTY) else MIXED
        elif start < len(floors):
            owners[node] = components[start] if lanes_equal(components, start, components[start]) == -1 else MIXED
    for row in range(len(floors)):
        component = np.int64(components[row])
        asked[n_asked] = row
        n_asked += (component != resting) & _cheaper(floors[row, 0], floors[row, 1], bounds, component)
    return n_asked


@step
def _set_radii(forest: SpanningForest, walk: Walk, packet: Array, bounds: Array) -> None:
    for lane in range(len(packet)):
        row = packet[lane]
        component = np.int64(walk.owners[lane])
        if _cheaper(forest.floors[row, 0], forest.floors[row, 1], bounds, component):
            walk.radii[lane] = bounds[component, np.int64(forest.floors[row, 0] == bounds[component, 0])]
        else:
            walk.radii[lane] = FINISHED


@kernel
def search(
    tree: Nodes, walk: Walk, forest: SpanningForest, asked: Array, homes: Array, shared: Array, bounds: Array
) -> None:
    """Find the ways out that beat the `shared` bounds. A block tightens its own copy, so threads change nothing."""
    core = forest.core
    components = forest.components
    floors = forest.floors
    for at in range(len(asked)):
        component = np.int64(components[asked[at]])
        bounds[component, 0] = shared[component, 0]
        bounds[component, 1] = shared[component, 1]
    for first in range(0, len(asked), STRIP):
        packet = asked[first : first + STRIP]
        begin(tree, walk, tree.rows, packet, homes[first:])
        for lane in range(len(packet)):
            walk.owners[lane] = components[packet[lane]]
        improved = True
        while walk.state[DEPTH]:
            if improved:
                _set_radii(forest, walk, packet, bounds)
            node, lanes = pop(walk)
            start = (node - len(tree.cuts)) * STRIP
            improved = False
            if forest.owners[node] >= 0:
                lanes &= ~lanes_equal(walk.owners, 0, forest.owners[node])
            for at in range(visit(tree, walk, node, lanes)):
                row = packet[walk.picked[at]]
                owner = walk.owners[walk.picked[at]]
                hits = walk.hits[at] & ~lanes_equal(components, start, owner)
                component = np.int64(owner)
                while hits:
                    other = start + lowest_bit(hits)
                    hits = hits & (hits - 1)
                    if core[other] > bounds[component, 0]:
                        continue
                    span = length(tree.norm, tree.rows, row, tree.rows, other)
                    weight = max(span, max(core[row], core[other]))
                    if _cheaper(weight, span, bounds, component):
                        bounds[component, 0] = weight
                        bounds[component, 1] = span
                        improved = True
                        forest.targets[row] = other
                        forest.costs[row, 0] = weight
                        forest.costs[row, 1] = span
        for lane in range(len(packet)):  # whatever the walk left out costs at least the bound
            row = packet[lane]
            component = np.int64(walk.owners[lane])
            if _cheaper(floors[row, 0], floors[row, 1], bounds, component):
                floors[row, 0] = bounds[component, 0]
                floors[row, 1] = bounds[component, 1]


@kernel
def merge(forest: SpanningForest, sources: Array, links: Array, ends: Array, costs: Array) -> int:
    """Add each component's way out unless it closes a ring, renumber the components, and return how many remain."""
    components = forest.components
    n_edges = len(ends) + 1 - len(links)
    n_left = 0
    for component in range(len(links)):
        row = sources[component]
        if row >= 0 and unite(links, component, np.int64(components[forest.targets[row]])):
            ends[n_edges, 0] = row
            ends[n_edges, 1] = forest.targets[row]
            costs[n_edges, 0] = forest.costs[row, 0]
            costs[n_edges, 1] = forest.costs[row, 1]
            n_edges += 1
    for component in range(len(links)):  # a parent comes first, so it already holds the new number
        is_root = links[component] == component
        links[component] = n_left if is_root else links[links[component]]
        n_left += is_root
    for row in range(len(components)):
        components[row] = links[np.uint64(components[row])]
    return n_left
