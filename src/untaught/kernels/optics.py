"""OPTICS's ordering on the tree.

The textbook sweep measures each new row against all the rest. Here a row updates only the leaves near it, and notes
when the nearest of the others falls due: the sweep returns to it if ever the reachability in hand gets that high.
"""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import (
    bits_at_most,
    bits_less,
    load,
    lowest_bit,
    max_lanes,
    maximum,
    min_lanes,
    minimum,
    splat64,
    store,
)
from untaught.kernels.tile import STRIP
from untaught.kernels.tree import EUCLIDEAN, Nodes
from untaught.kernels.walk import add_gap, add_gaps, lanes_equal

PLACED = -1.0  # in `waiting`
# in `ranks`: ahead of every row's number, and behind
DUE = -1
DONE = 2**62


class OpticsState(NamedTuple):
    """The state of the sweep, by position, with reduced lengths. The first three are padded to whole leaves."""

    keys: Array  # when a row's turn comes: its reachability or, once it is placed, its next update
    ranks: Array  # breaks ties between keys
    waiting: Array  # the reachability of a row that is not yet placed
    columns: Array  # [leaf, column * 64 + lane], float64
    core: Array  # infinite for a row that reaches nothing
    reachability: Array
    predecessors: Array
    places: Array  # in the ordering; -1 until placed
    winners: Array  # [node]: the position whose turn comes first
    highest: Array  # [node]: the most that any of its rows is waiting for
    stack: Array
    lengths: Array  # [lane]


@step
def _comes_first(sweep: OpticsState, one: int, other: int) -> int:
    keys = sweep.keys
    ranks = sweep.ranks
    return one if keys[one] < keys[other] or (keys[one] == keys[other] and ranks[one] < ranks[other]) else other


@step
def _refresh(sweep: OpticsState, leaf: int) -> None:
    """Bring `winners` and `highest` up to date, from a leaf to the root."""
    winners = sweep.winners
    highest = sweep.highest
    start = leaf * STRIP
    low = load(sweep.keys, start)
    high = load(sweep.waiting, start)
    for lane in range(start + LANES, start + STRIP, LANES):
        low = minimum(low, load(sweep.keys, lane))
        high = maximum(high, load(sweep.waiting, lane))
    tied = lanes_equal(sweep.keys, start, min_lanes(low))
    winner = start + lowest_bit(tied)
    node = leaf + len(winners) // 2
    while tied:
        winner = _comes_first(sweep, start + lowest_bit(tied), winner)
        tied = tied & (tied - 1)
    winners[node] = winner
    highest[node] = max_lanes(high)
    while node > 1:
        winners[node >> 1] = _comes_first(sweep, winners[node], winners[node ^ 1])
        highest[node >> 1] = max(highest[node], highest[node ^ 1])
        node >>= 1


@step
def _update_leaf(tree: Nodes, sweep: OpticsState, row: int, leaf: int, limit: float, is_new: bool) -> None:
    """Offer `row` as a predecessor. Of equal offers the earliest placed wins, which a new row never is."""
    start = leaf * STRIP
    offers = 0
    columns = sweep.columns[leaf]
    for lane in range(0, STRIP, LANES):
        total = splat64(0.0)
        waiting = load(sweep.waiting, start + lane)
        for column in range(tree.rows.shape[1]):
            total = add_gaps(tree.norm, total, load(columns, column * STRIP + lane) - tree.rows[row, column])
        total = maximum(total, sweep.core[row])
        store(sweep.lengths, lane, total)
        better = bits_less(total, waiting) if is_new else bits_at_most(total, waiting)
        offers |= (better & bits_at_most(total, limit)) << lane
    changed = False
    while offers:
        other = start + lowest_bit(offers)
        offer = sweep.lengths[lowest_bit(offers)]
        if offer < sweep.waiting[other] or sweep.places[row] < sweep.places[sweep.predecessors[other]]:
            sweep.waiting[other] = offer
            sweep.keys[other] = offer
            sweep.predecessors[other] = row
            changed = True
        offers &= offers - 1
    if changed:
        _refresh(sweep, leaf)


@step
def _update(tree: Nodes, sweep: OpticsState, row: int, radius: float, limit: float, is_new: bool) -> tuple[float, int]:
    """Update the leaves within `radius` of a row. Returns when the nearest of the rest falls due, and the work done."""
    stack = sweep.stack
    depth = 1
    due = np.inf
    work = 0
    stack[0] = 1
    while depth:
        depth -= 1
        node = stack[depth]
        gap = 0.0
        if sweep.highest[node] < sweep.core[row]:
            continue
        for column in range(tree.rows.shape[1]):
            value = tree.rows[row, column]
            nearest = min(max(value, tree.boxes[node, column, 0]), tree.boxes[node, column, 1])
            gap = add_gap(tree.norm, gap, value - nearest)
        least = max(gap, sweep.core[row])
        work = work + 1
        if least > min(limit, sweep.highest[node]) or (is_new and least == sweep.highest[node]):
            continue
        if gap > radius:
            due = min(due, gap)
        elif node < len(tree.cuts):
            stack[depth] = 2 * node
            stack[depth + 1] = 2 * node + 1
            depth += 2
        else:
            _update_leaf(tree, sweep, row, node - len(tree.cuts), limit, is_new)
            work += 8
    return due, work


@kernel
def open_sweep(sweep: OpticsState) -> None:
    """Fill `winners` and `highest`."""
    for leaf in range(len(sweep.winners) // 2):
        _refresh(sweep, leaf)


@kernel
def advance_sweep(tree: Nodes, sweep: OpticsState, limit: float, n_placed: int, budget: int) -> int:
    """Place rows until all are placed or `budget` box tests are spent; return how many are placed."""
    growth = 4.0 if tree.norm == EUCLIDEAN else 2.0  # each return to a row looks twice as far
    while n_placed < len(sweep.places) and budget > 0:
        row = sweep.winners[1]
        is_new = sweep.places[row] < 0
        due = np.inf
        if is_new:
            sweep.places[row] = n_placed
            sweep.reachability[row] = sweep.waiting[row]
            sweep.waiting[row] = PLACED
            n_placed += 1
        if sweep.core[row] < np.inf:
            radius = growth * (sweep.core[row] if is_new else sweep.keys[row])
            due, work = _update(tree, sweep, row, radius, limit, is_new)
            budget -= work
        sweep.keys[row] = due
        sweep.ranks[row] = DUE if due < np.inf else DONE
        _refresh(sweep, row // STRIP)
        budget -= 8
    return n_placed
