"""Isolation trees, stored as complete binary trees and walked without branches.

The root is node 1, and the children of node `i` are `2 i` and `2 i + 1`. An early leaf has an infinite cut and hands
its rows to its left child, so every row takes the same number of steps and nothing is left to mispredict.
"""

from numba import uint64

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.kernels.jit import kernel, step

TILE_ROWS = 128  # a multiple of the 8 rows that walk together


@kernel
def grow_tree(
    sample: Matrix,
    columns: Indices,
    draws: Matrix,
    rows: Indices,
    nodes: Indices,
    features: Array,
    cuts: Vector,
) -> None:
    """Split `sample` breadth first on `columns`, with two uniform `draws` a node.

    `nodes[i]` becomes the start and the stop of node i's part of `rows`, and the number of splits above it.
    """
    nodes[1, 0] = 0
    nodes[1, 1] = len(rows)
    nodes[1, 2] = 0
    for node in range(1, len(cuts)):
        start = nodes[node, 0]
        stop = nodes[node, 1]
        middle = stop
        pick = draws[node, 0]
        untried = len(columns) if stop - start > 1 else 0
        while untried > 0:  # uniform over the columns that vary in this node
            slot = int(pick * untried)
            column = columns[slot]
            low = high = sample[rows[start], column]
            for at in range(start + 1, stop):
                value = sample[rows[at], column]
                low = value if value < low else low
                high = value if value > high else high
            if low < high:
                cut = low * (1 - draws[node, 1]) + high * draws[node, 1]  # high - low could overflow
                cut = cut if low <= cut < high else low
                features[node] = column
                cuts[node] = cut
                middle = start
                for at in range(start, stop):
                    row = rows[at]
                    rows[at] = rows[middle]
                    rows[middle] = row
                    middle += sample[row, column] <= cut
                break
            pick = pick * untried - slot + 0.618  # the shift keeps the draw from running out of bits
            pick -= int(pick)
            untried -= 1
            columns[slot] = columns[untried]
            columns[untried] = column
        splits = nodes[node, 2] + (middle < stop)
        nodes[2 * node, 0] = start
        nodes[2 * node, 1] = middle
        nodes[2 * node, 2] = splits
        nodes[2 * node + 1, 0] = middle
        nodes[2 * node + 1, 1] = stop
        nodes[2 * node + 1, 2] = splits


@step
def _descend(node: int, row: int, tile: Vector, offsets: Array, cuts: Vector) -> int:
    return node + node + uint64(tile[row + offsets[node]] > cuts[node])


@kernel
def sum_paths(
    rows: Matrix, fills: Vector, offsets: Array, cuts: Matrix, lengths: Matrix, depth: int, tile: Vector, out: Vector
) -> None:
    """Add each row's path length in every tree to `out`, which has room for a whole number of tiles.

    The tile holds a column after a column, and `offsets` point into it. Eight rows walk a tree together, so that their
    loads overlap. Unsigned indices spare every load Numba's check for a negative one.
    """
    width = uint64(cuts.shape[1])
    one = uint64(1)
    for first in range(0, len(rows), TILE_ROWS):
        count = len(rows) - first if len(rows) - first < TILE_ROWS else TILE_ROWS
        for row in range(count):
            for column in range(rows.shape[1]):
                value = rows[first + row, column]
                tile[column * TILE_ROWS + row] = value if value == value else fills[column]
        for tree in range(len(cuts)):
            offset = offsets[tree]
            cut = cuts[tree]
            length = lengths[tree]
            for row in range(0, count, 8):
                a = b = c = d = e = f = g = h = one
                lane = uint64(row)
                at = uint64(first + row)
                for _ in range(depth):
                    a = _descend(a, lane, tile, offset, cut)
                    b = _descend(b, lane + one, tile, offset, cut)
                    c = _descend(c, lane + uint64(2), tile, offset, cut)
                    d = _descend(d, lane + uint64(3), tile, offset, cut)
                    e = _descend(e, lane + uint64(4), tile, offset, cut)
                    f = _descend(f, lane + uint64(5), tile, offset, cut)
                    g = _descend(g, lane + uint64(6), tile, offset, cut)
                    h = _descend(h, lane + uint64(7), tile, offset, cut)
                out[at] += length[a - width]
                out[at + one] += length[b - width]
                out[at + uint64(2)] += length[c - width]
                out[at + uint64(3)] += length[d - width]
                out[at + uint64(4)] += length[e - width]
                out[at + uint64(5)] += length[f - width]
                out[at + uint64(6)] += length[g - width]
                out[at + uint64(7)] += length[h - width]
