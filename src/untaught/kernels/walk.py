"""Searching the tree: a packet of up to 64 queries walks it together, each with a radius of its own.

A box is tested against the whole packet at once, and the queries that reach a leaf meet its rows in the float32 tile.
The tile only screens, with an allowance for rounding; the caller settles each hit with `length`, in float64. Where
boxes stop ruling anything out, the walk stops testing them, and is then plain brute force on the tile.

    begin(tree, walk, queries, asked, homes)     # then set walk.radii
    while walk.state[DEPTH]:
        node, lanes = pop(walk)
        for at in range(visit(tree, walk, node, lanes)):
            lane, hits = walk.picked[at], walk.hits[at]
"""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.buffers import aligned, panel
from untaught.kernels.distances import chebyshev_tile
from untaught.kernels.emit import LANES
from untaught.kernels.jit import step
from untaught.kernels.simd import (
    absolute,
    bits_at_most,
    bits_equal,
    count_bits,
    load,
    lowest_bit,
    maximum,
    minimum,
    splat64,
)
from untaught.kernels.tile import STRIP, manhattan_tile, squared_tile
from untaught.kernels.tree import EUCLIDEAN, MANHATTAN, Nodes

DEPTH, BEEN_HOME, IDLE = range(3)
FINISHED = -1.0  # as a radius, it takes a lane out of the walk

_ROUNDING = 2.0**-24  # of float32
_UNDERFLOW = 2.0**-100
_PATIENCE = 16  # box tests in a row that ruled out next to nothing; after that, only one small box in
_RETRY = 16  # this many is tested
_GROUP = (1 << LANES) - 1


class Walk(NamedTuple):
    """One worker's scratch. Sets of lanes are bit masks."""

    columns: Array  # [column * 64 + lane]: the queries
    singles: Array  # [lane, column]: the same in float32, less the centre
    radii: Array  # [lane], reduced and inclusive; the caller shrinks them as it goes
    slack: Array  # [lane]: what float32 may add to a length
    homes: Array  # [lane]: the leaf visited first
    owners: Array  # [lane]: for searches that skip a query's own component
    stack: Array  # [depth, 2]: a node and its lanes
    state: Array
    picked: Array  # the lanes that have hits in the last leaf
    hits: Array  # for each of those, the leaf's lanes that may be within its radius
    tile: Array


def new_walk(n_columns: int) -> Walk:
    """Scratch for queries of `n_columns`."""
    columns, singles = aligned(n_columns * STRIP, np.float64), np.zeros((STRIP, n_columns), np.float32)
    columns[:] = 0
    radii, slack, homes, owners = np.zeros((4, STRIP))
    state, picked, hits = np.zeros((3, STRIP), np.int64)
    stack = np.zeros((2 * STRIP, 2), np.int64)
    return Walk(columns, singles, radii, slack, homes, owners, stack, state, picked, hits, panel(STRIP))


@step
def length(norm: int, rows: Array, row: int, others: Array, other: int) -> float:
    """The reduced distance. Columns are added in order and unfused, as SciPy and scikit-learn add them."""
    total = 0.0
    for column in range(np.uint64(rows.shape[1])):
        gap = rows[np.uint64(row), column] - others[np.uint64(other), column]
        if norm == EUCLIDEAN:
            total += gap * gap
        else:
            total = total + abs(gap) if norm == MANHATTAN else max(total, abs(gap))
    return total


@step
def lanes_equal(values: Array, start: int, value: float) -> int:
    """Which of the 64 floats from `start` equal `value`."""
    found = 0
    for lane in range(0, STRIP, LANES):
        found |= bits_equal(load(values, start + lane), value) << lane
    return found


@step
def begin(tree: Nodes, walk: Walk, queries: Array, asked: Array, homes: Array) -> None:
    """Load up to 64 `queries[asked]`, which are sorted by `homes`. Each visits its home first, for a small radius."""
    stack, centre, depth = walk.stack, tree.centre, 1
    stack[0, 0], stack[0, 1] = 1, -1 if len(asked) == STRIP else (1 << len(asked)) - 1
    for lane in range(np.uint64(len(asked))):
        size, query = 0.0, np.uint64(asked[lane])
        for column in range(np.uint64(len(centre))):
            value = walk.columns[column * np.uint64(STRIP) + lane] = queries[query, column]
            value -= centre[column]
            walk.singles[lane, column] = value
            size += value * value if tree.norm == EUCLIDEAN else abs(value)
        # Rounding moves a length r by up to s = 2 * _ROUNDING * |query|, and (r + s)² <= r² (1 + 2⁻¹⁰) + 1025 s².
        walk.slack[lane] = size * (8192 * _ROUNDING**2 if tree.norm == EUCLIDEAN else 4 * _ROUNDING) + _UNDERFLOW
        walk.homes[lane], home = homes[lane], homes[lane] + len(tree.cuts)
        if depth == 1 or stack[depth - 1, 0] != home:
            stack[depth, 0], stack[depth, 1] = home, 0
            depth += 1
        stack[depth - 1, 1] |= 1 << np.int64(lane)
    walk.state[DEPTH], walk.state[BEEN_HOME], walk.state[IDLE] = depth, 0, 0


@step
def pop(walk: Walk) -> tuple[int, int]:
    """The next node, and the lanes that reached its parent."""
    depth = walk.state[DEPTH] = walk.state[DEPTH] - 1
    return walk.stack[depth, 0], walk.stack[depth, 1]


@step
def _lanes_in_reach(tree: Nodes, walk: Walk, node: int, lanes: int) -> int:
    """Which of `lanes` are within their radius of the node's box. Summed like `length`, so never more than it."""
    idle, reached = walk.state[IDLE], 0
    tested = idle < _PATIENCE or idle % _RETRY == 0 or node * _RETRY < len(tree.cuts)
    box = tree.boxes[node]
    for lane in range(0, STRIP, LANES):
        if lanes >> lane & _GROUP:
            total = splat64(0.0)
            for column in range(len(box) if tested else 0):
                value = load(walk.columns, column * STRIP + lane)
                gap = value - minimum(maximum(value, box[column, 0]), box[column, 1])
                if tree.norm == EUCLIDEAN:
                    total += gap * gap
                else:
                    total = total + absolute(gap) if tree.norm == MANHATTAN else maximum(total, absolute(gap))
            reached |= bits_at_most(total, load(walk.radii, lane)) << lane
    reached &= lanes
    if count_bits(reached) * 8 < count_bits(lanes) * 7:
        walk.state[IDLE] = 0
    elif node >= len(tree.cuts):
        walk.state[IDLE] = idle + 1
    return reached


@step
def screen(tree: Nodes, walk: Walk, leaf: int, lanes: int) -> int:
    """Measure `lanes` against a leaf in float32, fill `walk.picked` and `walk.hits`, and return how many have hits."""
    picked, tile, n_columns, n_picked, n_found = walk.picked, walk.tile, len(tree.centre), 0, 0
    while lanes:
        picked[np.uint64(n_picked)] = lowest_bit(lanes)
        lanes, n_picked = lanes & (lanes - 1), n_picked + 1
    if tree.norm == EUCLIDEAN:
        squared_tile(tree.panels[leaf], walk.singles, picked, n_picked, n_columns, tile)
    elif tree.norm == MANHATTAN:
        manhattan_tile(tree.panels[leaf], walk.singles, picked, n_picked, n_columns, tile)
    else:
        chebyshev_tile(tree.panels[leaf], walk.singles, picked, n_picked, n_columns, tile)
    stretch, members = 1 + 2.0**-9 + 2 * (n_columns + 8) * _ROUNDING, tree.members[leaf]
    for at in range(n_picked):
        lane, row = np.uint64(picked[at]), at * STRIP
        limit = np.float32(walk.radii[lane] * stretch + walk.slack[lane])
        a, b, c, d = load(tile, row), load(tile, row + LANES), load(tile, row + 2 * LANES), load(tile, row + 3 * LANES)
        if bits_at_most(minimum(minimum(a, b), minimum(c, d)), limit):
            hits = bits_at_most(a, limit) | bits_at_most(b, limit) << LANES
            hits |= bits_at_most(c, limit) << 2 * LANES | bits_at_most(d, limit) << 3 * LANES
            picked[n_found], walk.hits[n_found] = lane, hits & members
            n_found += 1
    return n_found


@step
def visit(tree: Nodes, walk: Walk, node: int, lanes: int) -> int:
    """Queue an inner node's children, or `screen` a leaf, for the lanes that reach it."""
    leaf, state = node - len(tree.cuts), walk.state
    if not lanes or tree.boxes[node, 0, 0] > tree.boxes[node, 0, 1]:
        return 0
    lanes = _lanes_in_reach(tree, walk, node, lanes)
    if not lanes:
        return 0
    if leaf < 0:
        nearer = 2 * node + (walk.columns[tree.axes[node] * STRIP + lowest_bit(lanes)] > tree.cuts[node])
        for child in (nearer ^ 1, nearer):
            walk.stack[state[DEPTH], 0], walk.stack[state[DEPTH], 1] = child, lanes
            state[DEPTH] += 1
        return 0
    at_home = lanes_equal(walk.homes, 0, float(leaf)) & lanes
    lanes &= ~(at_home & state[BEEN_HOME])
    state[BEEN_HOME] |= at_home
    return screen(tree, walk, leaf, lanes)
