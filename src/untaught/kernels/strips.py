"""Rows in strips of 64 that lie close together, and the search for neighbours a strip at a time.

A list of neighbours is a row of `lengths` (squared, ascending) and one of `found` (positions, held in float32 lanes).
"""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import (
    bits_less,
    fma,
    load,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    shift_in,
    splat,
    store,
    sum_lanes,
    where_less,
)
from untaught.kernels.tile import STRIP, pack, squared_tile
from untaught.kernels.tree import select

BATCH = 48  # queries in one call of the tile
N_FOLLOWERS = 16  # of the rows that list a row, how many vote for it
_SPLIT_SAMPLE = 256  # the rows of the 2-means that chooses a split
_SPLIT_ROUNDS = 3
_AHEAD = 8  # rows that are fetched before their turn
_VISITED = -(2**20)  # votes that no ballot can bring back to 0


@step
def _height(rows: Array, row: int, direction: Array) -> float:
    """`direction` is padded with zeros to whole vectors, which cancels what is read of the next row."""
    total = splat(0.0)
    for column in range(0, rows.shape[1], LANES):
        total = fma(load(rows, row * rows.shape[1] + column), load(direction, column), total)
    return sum_lanes(total)


@kernel
def split(rows: Array, order: Array, heights: Array, sums: Array, direction: Array) -> int:
    """Reorder `order` into two sides by 2-means, and return the size of the first: a whole number of strips."""
    size = len(order)
    width = rows.shape[1]
    stride = max(size // _SPLIT_SAMPLE, 1)
    middle = np.float32(0)
    for column in range(width):
        direction[column] = rows[order[0], column] - rows[order[size // 2], column]
    for attempt in range(_SPLIT_ROUNDS):
        total = 0.0
        n_sampled = n_high = 0
        for at in range(0, size, stride):
            heights[at] = _height(rows, order[at], direction)
            total += heights[at]
            n_sampled += 1
        if attempt == 0:
            middle = np.float32(total / n_sampled)
        for column in range(0, sums.size, LANES):
            store(sums, column, splat(0.0))
        for at in range(0, size, stride):
            side = np.int64(heights[at] > middle)
            n_high += side
            for column in range(0, width, LANES):
                place = side * sums.shape[1] + column
                store(sums, place, load(sums, place) + load(rows, order[at] * width + column))
        if n_high == 0 or n_high == n_sampled:
            break
        middle = np.float32(0)
        low_share = np.float32(1 / (n_sampled - n_high))
        high_share = np.float32(1 / n_high)
        for column in range(width):
            low = sums[0, column] * low_share
            high = sums[1, column] * high_share
            direction[column] = high - low
            middle += (high - low) * (high + low) * np.float32(0.5)
    n_low = 0
    for at in range(size):
        for column in range(0, min(width, _AHEAD * LANES), LANES):
            prefetch(rows, order[min(at + _AHEAD, size - 1)] * width + column)
        heights[at] = _height(rows, order[at], direction)
        n_low += heights[at] <= middle
    n_strips = -(-size // STRIP)
    least = max(n_strips // 8, 1)  # so that the depth stays logarithmic
    cut = min(max((n_low + STRIP // 2) // STRIP, least), n_strips - least) * STRIP
    select(heights, order, 0, size, cut)
    return cut


@kernel
def fill_panels(rows: Array, positions: Array, first: int, last: int, panels: Array, centres: Array) -> None:
    """Transpose strips `first` to `last` into `panels`, and find their centres."""
    for strip in range(first, last):
        pack(rows, positions, strip * STRIP, rows.shape[1], panels[strip])
        for column in range(rows.shape[1]):
            total = splat(0.0)
            for lane in range(0, STRIP, LANES):
                total += load(panels[strip], column * STRIP + lane)
            centres[strip, column] = sum_lanes(total) / STRIP


@step
def _insert(lengths: Array, found: Array, first: int, length: float, position: float) -> None:
    """Put a row in the list that starts at `first`, without a branch."""
    lengths_before = splat(-1.0)
    found_before = splat(0.0)
    for group in range(first, first + lengths.shape[1], LANES):
        held = load(lengths, group)
        names = load(found, group)
        moved = shift_in(lengths_before, held)
        moved_names = shift_in(found_before, names)
        store(lengths, group, maximum(moved, minimum(held, length)))
        store(found, group, where_less(length, held, where_less(length, moved, moved_names, position), names))
        lengths_before = held
        found_before = names


@kernel
def probe_strips(
    panels: Array,
    n_rows: int,
    queries: Array,
    probes: Array,
    lengths: Array,
    found: Array,
    ends: Array,
    askers: Array,
    tile: Array,
) -> None:
    """Measure each query against its `probes`, of which -1 is none. A strip meets all who ask for it at once.

    `ends` starts as zeros, two more than there are strips.
    """
    for query in range(len(probes)):
        for slot in range(probes.shape[1]):
            ends[probes[query, slot] + 2] += 1
    for strip in range(1, len(ends)):
        ends[strip] += ends[strip - 1]
    for query in range(len(probes)):
        for slot in range(probes.shape[1]):
            askers[ends[probes[query, slot] + 1]] = query
            ends[probes[query, slot] + 1] += 1
    room = lengths.shape[1]
    for strip in range(len(panels)):
        present = -1 if (strip + 1) * STRIP <= n_rows else (1 << n_rows - strip * STRIP) - 1
        for first in range(ends[strip], ends[strip + 1], BATCH):
            size = min(BATCH, ends[strip + 1] - first)
            squared_tile(panels[strip], queries, askers[first:], size, queries.shape[1], tile)
            for at in range(size):
                asker = np.uint64(askers[first + at])
                longest = lengths[asker, room - 1]
                hits = 0
                for lane in range(0, STRIP, LANES):
                    hits |= bits_less(load(tile, at * STRIP + lane), longest) << lane
                hits &= present
                while hits:
                    lane = lowest_bit(hits)
                    hits &= hits - 1
                    length = tile[np.uint64(at * STRIP + lane)]
                    _insert(lengths, found, np.int64(asker) * room, length, np.float32(strip * STRIP + lane))


@kernel
def rank_centres(
    panels: Array, centres: Array, candidates: Array, probes: Array, tile: Array, lengths: Array, names: Array
) -> None:
    """For each row of some strips: of its strip's `candidates`, those with the nearest centres. Lanes are rows."""
    n_probes = probes.shape[1]
    for strip in range(len(panels)):
        squared_tile(panels[strip], centres, candidates[strip], candidates.shape[1], centres.shape[1], tile)
        for place in range(0, n_probes * STRIP, LANES):
            store(lengths, place, splat(np.inf))
            store(names, place, splat(-1.0))
        for at in range(candidates.shape[1]):
            for lane in range(0, STRIP, LANES):
                length = load(tile, at * STRIP + lane)
                name = splat(candidates[strip, at])
                for place in range(lane, n_probes * STRIP, STRIP):
                    held = load(lengths, place)
                    held_name = load(names, place)
                    store(lengths, place, minimum(length, held))
                    store(names, place, where_less(length, held, name, held_name))
                    name = where_less(length, held, held_name, name)
                    length = maximum(length, held)
        for lane in range(min(STRIP, len(probes) - strip * STRIP)):
            for slot in range(n_probes):
                probes[strip * STRIP + lane, slot] = names[slot * STRIP + lane]


@kernel
def note_ballots(found: Array, ballots: Array, followers: Array, n_followers: Array) -> None:
    """A row's ballot is the strips of its first 16 neighbours. Its followers are the first rows that list it."""
    for row in range(len(found)):
        for rank in range(LANES):
            other = np.uint32(found[row, rank])
            ballots[row, rank] = other // STRIP
            followers[other, n_followers[other]] = row
            n_followers[other] = min(n_followers[other] + 1, N_FOLLOWERS)


@kernel
def vote(
    found: Array,
    ballots: Array,
    followers: Array,
    n_followers: Array,
    visited: Array,
    probes: Array,
    votes: Array,
    named: Array,
) -> None:
    """Choose each query's next strips: those not yet visited that hold the most neighbours of its neighbours.

    `votes` starts as zeros, one more than there are strips.
    """
    for query in range(len(found)):
        for slot in range(visited.shape[1]):
            votes[visited[query, slot]] = _VISITED
        n_named = 0
        for at in range(LANES + n_followers[query]):
            voter = np.uint32(found[query, at]) if at < LANES else np.uint32(followers[query, at - LANES])
            for rank in range(LANES):
                strip = np.uint32(ballots[voter, rank])
                named[np.uint64(n_named)] = strip
                n_named += votes[strip] == 0
                votes[strip] += 1
        for slot in range(visited.shape[1]):
            votes[visited[query, slot]] = 0
        for at in range(n_named):
            choice = named[at]
            named[at] = np.int64(votes[choice]) << 32 | choice
            votes[choice] = 0
        for slot in range(probes.shape[1]):
            best = 0
            for at in range(n_named):
                best = max(best, named[at])
            for at in range(n_named):
                named[at] = 0 if named[at] == best else named[at]
            probes[query, slot] = best & 0xFFFFFFFF if best else -1
