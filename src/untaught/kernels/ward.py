"""Ward's method on centroids: finding each cluster's cheapest merge, and merging the pairs that agree.

Clusters sit in slots, 64 to a leaf, with near ones together. Merging two costs their squared distance over the sum
of their inverse sizes. A box around each leaf, and around each branch of leaves, bounds that cost from below.
"""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import bits_less, fma, load, lowest_bit, maximum, minimum, splat64
from untaught.kernels.tile import STRIP, pack, squared_tile

BRANCH = 16  # leaves
STALE = -1  # in `nearest`: the cheapest merge is unknown, and `cost` is only a lower bound on it


@step
def _within_reach(queries: Array, bounds: Array, box: Array) -> int:
    """A bit for each query that might find a cheaper merge inside the box: its lows and highs, then its top inverse."""
    n_columns, lanes = len(box) // 2, 0
    for first in range(0, STRIP, LANES):
        square = splat64(0.0)
        for column in range(n_columns):
            cell = load(queries, column * STRIP + first)
            gap = cell - minimum(maximum(cell, box[column]), box[n_columns + column])
            square = fma(gap, gap, square)
        reach = load(bounds, first) * (load(bounds, STRIP + first) + box[2 * n_columns])
        lanes |= bits_less(square, reach) << first
    return lanes


@step
def _visit(
    leaf: int, pick: Array, lanes: Array, centres: Array, panels: Array, inverse: Array, bounds: Array, tile: Array,
    nearest: Array,
) -> None:  # fmt: skip
    """Offer the leaf's clusters to the slots `pick`, which are the queries in `lanes`."""
    squared_tile(panels[leaf], centres, pick, len(pick), centres.shape[1], tile)
    for j in range(len(pick)):
        slot, lane = pick[j], lanes[j]
        best, own = bounds[0, lane], bounds[1, lane]
        if slot // STRIP == leaf:
            tile[j * STRIP + slot % STRIP] = np.inf
        cheaper = 0
        for first in range(0, STRIP, LANES):
            reach = fma(load(inverse, leaf * STRIP + first), best, own * best)
            cheaper |= bits_less(load(tile, j * STRIP + first), reach) << first
        while cheaper:
            at = lowest_bit(cheaper)
            cost = tile[j * STRIP + at] / (own + inverse[leaf * STRIP + at])
            if cost < bounds[0, lane]:
                bounds[0, lane], nearest[slot] = cost, leaf * STRIP + at
            cheaper &= cheaper - 1


@kernel
def find_cheapest(
    slots: Array, start: int, stop: int, centres: Array, panels: Array, boxes: Array, inverse: Array, cost: Array,
    nearest: Array, queries: Array, tile: Array, bounds: Array, picks: Array,
) -> None:  # fmt: skip
    """Set `nearest` and `cost` for `slots[start:stop]`, which rise, and are followed by a strip of padding."""
    n_leaves = len(panels)
    n_branches, pick, lanes = len(boxes) - n_leaves, picks[0], picks[1]
    for first in range(start, stop, STRIP):
        size = min(STRIP, stop - first)
        pack(centres, slots, first, centres.shape[1], queries)
        for lane in range(STRIP):
            bounds[0, lane], bounds[1, lane] = np.inf if lane < size else 0.0, inverse[slots[first + lane]]

        n_picked = 0  # each query's own leaf comes first, for a tight bound
        for lane in range(size):
            pick[n_picked], lanes[n_picked] = slots[first + lane], lane
            n_picked, leaf = n_picked + 1, slots[first + lane] // STRIP
            if lane == size - 1 or slots[first + lane + 1] // STRIP != leaf:
                _visit(leaf, pick[:n_picked], lanes, centres, panels, inverse, bounds, tile, nearest)
                n_picked = 0

        for turn in range(n_branches):
            branch = (slots[first] // (STRIP * BRANCH) + turn) % n_branches
            if not _within_reach(queries, bounds, boxes[n_leaves + branch]):
                continue
            for leaf in range(branch * BRANCH, min((branch + 1) * BRANCH, n_leaves)):
                hopeful, n_picked = _within_reach(queries, bounds, boxes[leaf]), 0
                while hopeful:
                    lane = lowest_bit(hopeful)
                    pick[n_picked], lanes[n_picked] = slots[first + lane], lane
                    n_picked, hopeful = n_picked + (slots[first + lane] // STRIP != leaf), hopeful & (hopeful - 1)
                if n_picked:
                    _visit(leaf, pick[:n_picked], lanes, centres, panels, inverse, bounds, tile, nearest)

        for lane in range(size):  # costs only rise; holding rounding to that keeps every merge above its parts
            cost[slots[first + lane]] = max(cost[slots[first + lane]], bounds[0, lane])


@kernel
def merge_agreed(
    centres: Array, panels: Array, boxes: Array, inverse: Array, cost: Array, nearest: Array, touched: Array,
    pairs: Array, costs: Array,
) -> int:  # fmt: skip
    """Merge each cluster with its nearest, if that has nothing cheaper. Lists the pairs of slots, and counts them."""
    n_columns, n_merged = centres.shape[1], 0
    for slot in range(len(nearest)):
        other = nearest[slot]
        if other == STALE or cost[other] < cost[slot] or touched[slot] or touched[other]:
            continue
        kept, gone = (slot, other) if inverse[slot] <= inverse[other] else (other, slot)
        pairs[n_merged, 0], pairs[n_merged, 1], costs[n_merged] = kept, gone, cost[other]
        share, leaf = inverse[kept] / (inverse[kept] + inverse[gone]), kept // STRIP
        for column in range(n_columns):
            cell = centres[kept, column] + (centres[gone, column] - centres[kept, column]) * share
            centres[kept, column] = panels[leaf, column, kept % STRIP] = cell
            for box in (leaf, len(panels) + leaf // BRANCH):
                boxes[box, column] = min(boxes[box, column], cell)
                boxes[box, n_columns + column] = max(boxes[box, n_columns + column], cell)
        inverse[kept], cost[kept] = inverse[gone] * share, cost[other]
        panels[gone // STRIP, 0, gone % STRIP] = cost[gone] = np.inf
        touched[kept] = touched[gone] = True
        n_merged += 1
    for slot in range(len(nearest)):
        if nearest[slot] != STALE and (touched[slot] or touched[nearest[slot]]):
            nearest[slot] = STALE
    for pair in range(n_merged):
        touched[pairs[pair, 0]] = touched[pairs[pair, 1]] = False
    return n_merged
