"""Ward's method on centroids: finding each cluster's cheapest merge, and merging the pairs that agree.

Clusters sit in slots, 64 to a leaf, with near ones together. Merging two costs their squared distance over the sum
of their inverse sizes. A box around each leaf, and around each branch of leaves, bounds that cost from below. Inside
a leaf, float32 distances rule out what they safely can, and the rest is measured in float64.
"""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import bits_less, fma, load, lowest_bit, maximum, minimum, splat64, store, sum_lanes, widen
from untaught.kernels.tile import STRIP, pack, squared_tile

BRANCH = 16  # leaves
STALE = -1  # in `nearest`: the cheapest merge is unknown, and `cost` is only a lower bound on it

# Rounding two points to float32 moves their distance r by about e = 2**-23 * |point|, and for any t,
# (r + e)**2 <= (1 + t) * r**2 + (1 + 1 / t) * e**2. Here t is 2**-10, and both terms are rounded well up.
_STRETCH = 1 + 2.0**-9
_STRETCH_A_COLUMN = 2.0**-22
_SLACK = 2.0**-35
_LEAST_SLACK = 2.0**-110
_BEST, _INVERSE, _ERROR = range(3)


class Slots(NamedTuple):
    """The clusters as kernels see them. A slot that has gone costs infinity, and is infinitely far in its panel."""

    centres: Array  # [slot, column], float64, padded
    rough: Array  # the same in float32
    panels: Array  # [leaf, column, lane], float32
    boxes: Array  # [leaf or branch]: the lows, the highs, and the largest inverse size
    inverse: Array  # [slot], for whole leaves
    cost: Array  # [slot]
    nearest: Array  # [slot]


class WardScratch(NamedTuple):
    """One thread's room for 64 queries."""

    queries: Array  # a float64 panel
    tile: Array  # float32
    bounds: Array  # [3, lane]: the cheapest merge so far, the inverse size, and the slack for float32
    pick: Array  # the slots that visit a leaf
    lanes: Array  # and their lanes


@step
def _within_reach(queries: Array, bounds: Array, box: Array) -> int:
    """A bit for each query that might find a cheaper merge inside the box."""
    n_columns = len(box) // 2
    lanes = 0
    for first in range(0, STRIP, LANES):
        square = splat64(0.0)
        for column in range(n_columns):
            cell = load(queries, column * STRIP + first)
            gap = cell - minimum(maximum(cell, box[column]), box[n_columns + column])
            square = fma(gap, gap, square)
        reach = load(bounds, _BEST * STRIP + first) * (load(bounds, _INVERSE * STRIP + first) + box[2 * n_columns])
        lanes |= bits_less(square, reach) << first
    return lanes


@step
def _square(centres: Array, first: int, second: int) -> float:
    n_columns = centres.shape[1]
    total = 0.0
    if n_columns >= LANES:
        sums = splat64(0.0)
        for column in range(0, n_columns - LANES + 1, LANES):
            gaps = load(centres, first * n_columns + column) - load(centres, second * n_columns + column)
            sums = fma(gaps, gaps, sums)
        total = sum_lanes(sums)
    for column in range(np.uint64(n_columns - n_columns % LANES), np.uint64(n_columns)):
        gap = centres[np.uint64(first), column] - centres[np.uint64(second), column]
        total += gap * gap
    return total


@step
def _visit(slots: Slots, scratch: WardScratch, leaf: int, n_picked: int) -> None:
    """Offer the leaf's clusters to the picked queries."""
    tile = scratch.tile
    bounds = scratch.bounds
    inverse = slots.inverse
    n_columns = slots.centres.shape[1]
    stretch = _STRETCH + _STRETCH_A_COLUMN * n_columns
    squared_tile(slots.panels[leaf], slots.rough, scratch.pick, n_picked, n_columns, tile)
    for j in range(n_picked):
        slot = scratch.pick[j]
        lane = scratch.lanes[j]
        best = bounds[_BEST, lane]
        own = bounds[_INVERSE, lane]
        slack = bounds[_ERROR, lane]
        if slot // STRIP == leaf:
            tile[j * STRIP + slot % STRIP] = np.inf
        cheaper = 0
        for first in range(0, STRIP, LANES):
            reach = fma(load(inverse, leaf * STRIP + first), best * stretch, own * best * stretch + slack)
            cheaper |= bits_less(widen(load(tile, j * STRIP + first)), reach) << first
        while cheaper:
            at = np.uint64(lowest_bit(cheaper))
            other = np.uint64(leaf * STRIP) + at
            cheaper = cheaper & (cheaper - 1)
            both = own + inverse[other]
            if tile[np.uint64(j * STRIP) + at] < best * stretch * both + slack:
                cost = _square(slots.centres, slot, np.int64(other)) / both
                if cost < best:
                    best = cost
                    slots.nearest[slot] = other
        bounds[_BEST, lane] = best


@step
def _set_out(slots: Slots, scratch: WardScratch, asked: Array, first: int, size: int) -> None:
    queries = scratch.queries
    bounds = scratch.bounds
    pack(slots.centres, asked, first, slots.centres.shape[1], queries)
    for lane in range(STRIP):
        bounds[_BEST, lane] = np.inf if lane < size else 0.0
        bounds[_INVERSE, lane] = slots.inverse[asked[first + lane]]
    for lane in range(0, STRIP, LANES):
        square = splat64(0.0)
        for column in range(slots.centres.shape[1]):
            square = fma(load(queries, column * STRIP + lane), load(queries, column * STRIP + lane), square)
        store(bounds, _ERROR * STRIP + lane, fma(square, _SLACK, _LEAST_SLACK))


@kernel
def find_cheapest(slots: Slots, scratch: WardScratch, asked: Array, start: int, stop: int) -> None:
    """Set `nearest` and `cost` for the slots `asked[start:stop]`, which rise. `asked` ends in a spare strip."""
    queries = scratch.queries
    bounds = scratch.bounds
    pick = scratch.pick
    lanes = scratch.lanes
    n_leaves = len(slots.panels)
    n_branches = len(slots.boxes) - len(slots.panels)
    for first in range(start, stop, STRIP):
        size = min(STRIP, stop - first)
        n_picked = 0
        _set_out(slots, scratch, asked, first, size)
        for lane in range(size):  # each query's own leaf comes first, for a tight bound
            pick[n_picked] = asked[first + lane]
            lanes[n_picked] = lane
            n_picked = n_picked + 1
            leaf = asked[first + lane] // STRIP
            if lane == size - 1 or asked[first + lane + 1] // STRIP != leaf:
                _visit(slots, scratch, leaf, n_picked)
                n_picked = 0

        for turn in range(n_branches):
            branch = (asked[first] // (STRIP * BRANCH) + turn) % n_branches
            if not _within_reach(queries, bounds, slots.boxes[n_leaves + branch]):
                continue
            for leaf in range(branch * BRANCH, min((branch + 1) * BRANCH, n_leaves)):
                hopeful = _within_reach(queries, bounds, slots.boxes[leaf])
                n_picked = 0
                while hopeful:
                    lane = lowest_bit(hopeful)
                    pick[n_picked] = asked[first + lane]
                    lanes[n_picked] = lane
                    n_picked = n_picked + (asked[first + lane] // STRIP != leaf)
                    hopeful = hopeful & (hopeful - 1)
                if n_picked:
                    _visit(slots, scratch, leaf, n_picked)

        for lane in range(size):  # costs only rise; holding rounding to that keeps every merge above its parts
            slots.cost[asked[first + lane]] = max(slots.cost[asked[first + lane]], bounds[_BEST, lane])


@step
def _move(slots: Slots, kept: int, gone: int) -> None:
    """Make `kept` the union of the two."""
    centres = slots.centres
    boxes = slots.boxes
    inverse = slots.inverse
    leaf = kept // STRIP
    n_columns = centres.shape[1]
    share = inverse[kept] / (inverse[kept] + inverse[gone])
    for column in range(n_columns):
        cell = centres[kept, column] + (centres[gone, column] - centres[kept, column]) * share
        centres[kept, column] = slots.rough[kept, column] = slots.panels[leaf, column, kept % STRIP] = cell
        for box in (leaf, len(slots.panels) + leaf // BRANCH):
            boxes[box, column] = min(boxes[box, column], cell)
            boxes[box, n_columns + column] = max(boxes[box, n_columns + column], cell)
    inverse[kept] = inverse[gone] * share
    slots.panels[gone // STRIP, 0, gone % STRIP] = slots.cost[gone] = np.inf


@kernel
def merge_agreed(slots: Slots, touched: Array, pairs: Array, costs: Array) -> int:
    """Merge each cluster with its nearest, if that has nothing cheaper. Lists the pairs of slots, and counts them."""
    cost = slots.cost
    nearest = slots.nearest
    n_merged = 0
    for slot in range(len(nearest)):
        other = nearest[slot]
        if other == STALE or cost[other] < cost[slot] or touched[slot] or touched[other]:
            continue
        kept, gone = (slot, other) if slots.inverse[slot] <= slots.inverse[other] else (other, slot)
        pairs[n_merged, 0] = kept
        pairs[n_merged, 1] = gone
        costs[n_merged] = cost[kept] = cost[other]
        _move(slots, kept, gone)
        touched[kept] = touched[gone] = True
        n_merged += 1
    for slot in range(len(nearest)):
        if nearest[slot] != STALE and (touched[slot] or touched[nearest[slot]]):
            nearest[slot] = STALE
    for pair in range(n_merged):
        touched[pairs[pair, 0]] = touched[pairs[pair, 1]] = False
    return n_merged
