"""Searching the tree: a packet of up to 64 queries walks it together, each with a radius of its own.

A box is tested against the whole packet at once, and the queries that reach a leaf meet its rows in the float32 tile.
The tile only screens, with an allowance for rounding; the caller settles each hit with `length`, in float64. Wide
rows are screened in int16 instead, when the radii are large enough to bear its error. Where boxes stop ruling anything
out, the walk stops testing them, and is then plain brute force on the tile.

    begin(tree, walk, queries, asked, homes)     # then set walk.radii
    while walk.state[DEPTH]:
        node, lanes = pop(walk)
        for at in range(visit(tree, walk, node, lanes)):
            lane, hits = walk.picked[at], walk.hits[at]
"""

import math
from typing import Any, NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.buffers import aligned, panel
from untaught.kernels.distances import chebyshev_tile
from untaught.kernels.emit import LANES
from untaught.kernels.jit import step
from untaught.kernels.lloyd.codes import CODE_LENGTH, LONGEST, as_number, code_tile, product_error
from untaught.kernels.simd import (
    absolute,
    bits_at_most,
    bits_equal,
    count_bits,
    fma,
    load,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    splat64,
    store,
)
from untaught.kernels.tile import STRIP, manhattan_tile, squared_tile
from untaught.kernels.tree import EUCLIDEAN, MANHATTAN, Nodes

DEPTH, BEEN_HOME, IDLE, CODED = range(4)
FINISHED = -1.0  # as a radius, it takes a lane out of the walk

_ROUNDING = 2.0**-24  # of float32
_UNDERFLOW = 2.0**-100
_PATIENCE = 16  # box tests that did not pay for themselves, after which small boxes are only sampled
_RETRY = 16
_CODE_MARGIN = 32  # how many times its slack a radius must be, for int16 to screen
_GROUP = (1 << LANES) - 1


class Walk(NamedTuple):
    """One worker's scratch. Sets of lanes are bit masks."""

    columns: Array  # [column * 64 + lane]: the queries
    singles: Array  # [lane, column]: the same in float32, less the centre
    halves: Array  # [lane, column]: their directions in int16
    codes: Array  # the same memory, two columns to a cell
    sizes: Array  # [lane]: their distances from the centre
    radii: Array  # [lane], reduced and inclusive; the caller shrinks them as it goes
    slack: Array  # [coded, lane]: a screened length is off by at most this, after `stretch`
    homes: Array  # [lane]: the leaf visited first
    owners: Array  # [lane]: the caller's, for a query's component or the like
    stack: Array  # [depth, 2]: a node and its lanes
    state: Array
    picked: Array  # the lanes that have hits in the last leaf
    hits: Array  # for each of those, the leaf's lanes that may be within its radius
    starts: Array  # and where its screened lengths are in the tile
    tile: Array


def new_walk(n_columns: int) -> Walk:
    """Scratch for queries of `n_columns`."""
    columns = aligned(n_columns * STRIP, np.float64)
    singles = np.zeros((STRIP, n_columns), np.float32)
    columns[:] = 0
    halves = np.zeros((STRIP, n_columns + n_columns % 2), np.int16)
    slack = np.full((2, STRIP), np.inf)
    floats = np.zeros((4, STRIP))
    integers = np.zeros((4, STRIP), np.int64)
    sizes, radii, homes, owners = floats
    stack = np.zeros((2 * STRIP, 2), np.int64)
    codes = halves.view(np.float32)
    return Walk(columns, singles, halves, codes, sizes, radii, slack, homes, owners, stack, *integers, panel(STRIP))


@step
def add_gap(norm: int, total: float, gap: float) -> float:
    """A reduced length with one more column. It is unfused, as in SciPy and scikit-learn, so that ties agree."""
    if norm == EUCLIDEAN:
        return total + gap * gap
    return total + abs(gap) if norm == MANHATTAN else max(total, abs(gap))


@step
def add_gaps(norm: int, totals: Any, gaps: Any) -> Any:
    """`add_gap` on vectors."""
    if norm == EUCLIDEAN:
        return totals + gaps * gaps
    return totals + absolute(gaps) if norm == MANHATTAN else maximum(totals, absolute(gaps))


@step
def length(norm: int, rows: Array, row: int, others: Array, other: int) -> float:
    """The reduced distance, in float64."""
    total = 0.0
    for column in range(np.uint64(rows.shape[1])):
        total = add_gap(norm, total, rows[np.uint64(row), column] - others[np.uint64(other), column])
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
    stack = walk.stack
    centre = tree.centre
    depth = 1
    stack[0, 0] = 1
    stack[0, 1] = -1 if len(asked) == STRIP else (1 << len(asked)) - 1
    for lane in range(np.uint64(len(asked))):
        size = 0.0
        query = np.uint64(asked[lane])
        for column in range(np.uint64(len(centre))):
            value = walk.columns[column * np.uint64(STRIP) + lane] = queries[query, column]
            value -= centre[column]
            walk.singles[lane, column] = value
            size += value * value if tree.norm == EUCLIDEAN else abs(value)
        # Rounding moves a length r by up to s = 2 * _ROUNDING * |query|, and (r + s)² <= r² (1 + 2⁻¹⁰) + 1025 s².
        walk.slack[0, lane] = size * (8192 * _ROUNDING**2 if tree.norm == EUCLIDEAN else 4 * _ROUNDING) + _UNDERFLOW
        if tree.codes.shape[1]:
            # A product is off by a share of |query| |row|, which is at most 1.5 |query|² + 0.5 r².
            walk.slack[1, lane] = 4 * product_error(len(centre)) * size + _UNDERFLOW if size < LONGEST**2 else np.inf
            walk.sizes[lane] = math.sqrt(size)
            factor = CODE_LENGTH / max(walk.sizes[lane], _UNDERFLOW)
            for column in range(np.uint64(len(centre))):
                walk.halves[lane, column] = round((queries[query, column] - centre[column]) * factor)
        walk.homes[lane] = homes[lane]
        home = homes[lane] + len(tree.cuts)
        if depth == 1 or stack[depth - 1, 0] != home:
            stack[depth, 0] = home
            stack[depth, 1] = 0
            depth += 1
        stack[depth - 1, 1] |= 1 << np.int64(lane)
    walk.state[DEPTH] = depth
    walk.state[BEEN_HOME] = 0
    walk.state[IDLE] = 0


@step
def pop(walk: Walk) -> tuple[int, int]:
    """The next node, and the lanes that reached its parent."""
    depth = walk.state[DEPTH] = walk.state[DEPTH] - 1
    return walk.stack[depth, 0], walk.stack[depth, 1]


@step
def _lanes_in_reach(tree: Nodes, walk: Walk, node: int, lanes: int) -> int:
    """Which of `lanes` are within their radius of the node's box. Summed like `length`, so never more than it."""
    idle = walk.state[IDLE]
    reached = 0
    n_alive = 0
    tested = idle < _PATIENCE or idle % _RETRY == 0 or node * _RETRY < len(tree.cuts)
    box = tree.boxes[node]
    for lane in range(0, STRIP, LANES):
        if lanes >> lane & _GROUP:
            total = splat64(0.0)
            radii = load(walk.radii, lane)
            n_alive += count_bits(bits_at_most(total, radii) & lanes >> lane)
            for column in range(len(box) if tested else 0):
                value = load(walk.columns, column * STRIP + lane)
                total = add_gaps(tree.norm, total, value - minimum(maximum(value, box[column, 0]), box[column, 1]))
            reached |= bits_at_most(total, radii) << lane
    reached &= lanes
    if node >= len(tree.cuts) or not reached:
        pays = count_bits(reached) * 4 < n_alive * 3
        walk.state[IDLE] = max(min(idle, _PATIENCE) - 4, 0) if pays else idle + 1
    return reached


@step
def stretch(n_columns: int) -> float:
    """A screened length and the true one are each within this factor of the other, apart from the slack."""
    return 1 + 2.0**-9 + 2 * (n_columns + 8) * _ROUNDING + product_error(n_columns)


@step
def _fill_tile(tree: Nodes, walk: Walk, leaf: int, n_picked: int) -> None:
    picked = walk.picked
    tile = walk.tile
    if walk.state[CODED]:
        for at in range(0, tree.codes.shape[1], LANES):  # the tile's strides would hide these from the CPU
            prefetch(tree.codes[leaf], at)
        code_tile(tree.codes[leaf], walk.codes, picked, n_picked, walk.codes.shape[1], tile)
    elif tree.norm == EUCLIDEAN:
        squared_tile(tree.panels[leaf], walk.singles, picked, n_picked, len(tree.centre), tile)
    elif tree.norm == MANHATTAN:
        manhattan_tile(tree.panels[leaf], walk.singles, picked, n_picked, len(tree.centre), tile)
    else:
        chebyshev_tile(tree.panels[leaf], walk.singles, picked, n_picked, len(tree.centre), tile)


@step
def _decoded(tree: Nodes, tile: Array, at: int, position: int, size: float) -> Any:
    """Squared lengths from the products of codes, by the law of cosines."""
    sizes = load(tree.sizes, position)
    return fma(fma(as_number(load(tile, at)), size * (-2 / CODE_LENGTH**2), sizes), sizes, size * size)


@step
def _screen(tree: Nodes, walk: Walk, leaf: int, lanes: int) -> int:
    """Measure `lanes` roughly against a leaf, fill `walk.picked` and `walk.hits`, and return how many have hits."""
    picked = walk.picked
    tile = walk.tile
    n_picked = 0
    n_found = 0
    coded = True
    while lanes:
        lane = picked[np.uint64(n_picked)] = np.uint64(lowest_bit(lanes))
        coded &= walk.slack[1, lane] * _CODE_MARGIN < walk.radii[lane]
        lanes = lanes & (lanes - 1)
        n_picked = n_picked + 1
    walk.state[CODED] = coded
    _fill_tile(tree, walk, leaf, n_picked)
    factor = stretch(len(tree.centre))
    slack = walk.slack[walk.state[CODED]]
    members = tree.members[leaf]
    for at in range(n_picked):
        lane = np.uint64(picked[at])
        row = at * STRIP
        limit = np.float32(walk.radii[lane] * factor + slack[lane])
        if coded:
            size = walk.sizes[lane]
            start = leaf * STRIP
            a = _decoded(tree, tile, row, start, size)
            b = _decoded(tree, tile, row + 16, start + 16, size)
            c = _decoded(tree, tile, row + 32, start + 32, size)
            d = _decoded(tree, tile, row + 48, start + 48, size)
        else:
            a = load(tile, row)
            b = load(tile, row + 16)
            c = load(tile, row + 32)
            d = load(tile, row + 48)
        if bits_at_most(minimum(minimum(a, b), minimum(c, d)), limit):
            store(tile, row, a)
            store(tile, row + 16, b)
            store(tile, row + 32, c)
            store(tile, row + 48, d)
            hits = bits_at_most(a, limit) | bits_at_most(b, limit) << 16
            hits |= bits_at_most(c, limit) << 32 | bits_at_most(d, limit) << 48
            picked[n_found] = lane
            walk.hits[n_found] = hits & members
            walk.starts[n_found] = row
            n_found += 1
    return n_found


@step
def visit(tree: Nodes, walk: Walk, node: int, lanes: int) -> int:
    """Queue an inner node's children, or screen a leaf, for the lanes that reach it."""
    leaf = node - len(tree.cuts)
    state = walk.state
    if not lanes or (leaf >= 0 and not tree.members[leaf]):
        return 0
    lanes = _lanes_in_reach(tree, walk, node, lanes)
    if not lanes:
        return 0
    if leaf < 0:
        nearer = 2 * node + (walk.columns[tree.axes[node] * STRIP + lowest_bit(lanes)] > tree.cuts[node])
        for child in (nearer ^ 1, nearer):
            walk.stack[state[DEPTH], 0] = child
            walk.stack[state[DEPTH], 1] = lanes
            state[DEPTH] += 1
        return 0
    at_home = lanes_equal(walk.homes, 0, float(leaf)) & lanes
    lanes &= ~(at_home & state[BEEN_HOME])
    state[BEEN_HOME] |= at_home
    return _screen(tree, walk, leaf, lanes)
