"""Isolation trees, stored as complete binary trees and walked without branches.

The root is node 1, and the children of node `i` are `2 i` and `2 i + 1`. An early leaf has an infinite cut and hands
its rows to its left child, so every row takes the same number of steps and nothing is left to mispredict.
"""

from typing import Any

import numpy as np
from numba import uint64

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.kernels.jit import kernel, step

PACKET = 8  # rows that walk together
_SIGN_PLACE = np.uint64(63)
_SIGN = np.uint64(2**63)
_ALL_BITS = np.uint64(2**64 - 1)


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


def sort_keys(bits: Any) -> Any:
    """The bits of floats other than -0.0, as unsigned integers in the floats' order: those compare in half the time."""
    return bits ^ ((bits >> _SIGN_PLACE) * _ALL_BITS | _SIGN)


_sort_key = step(sort_keys)


@step
def _descend(node: int, lane: int, packet: Array, offsets: Array, cuts: Array) -> int:
    return node + node + uint64(packet[uint64(lane) + offsets[node]] > cuts[node])


@kernel
def sum_paths(
    rows: Matrix, fills: Vector, offsets: Array, cuts: Array, lengths: Matrix, depth: int, tile: Array, out: Vector
) -> None:
    """Add each row's path length in every tree to `out`, which has room for a whole number of packets.

    Each row of the tile is a packet: eight rows, a column after a column, into which `offsets` point. They walk a tree
    together, so that their loads overlap. Unsigned indices spare every load Numba's check for a negative one.
    The tile and the `cuts` hold `sort_keys`.
    """
    width = uint64(cuts.shape[1])
    one = uint64(1)
    tile_rows = PACKET * len(tile)
    for first in range(0, len(rows), tile_rows):
        count = len(rows) - first if len(rows) - first < tile_rows else tile_rows
        for row in range(count):
            cells = rows[first + row]
            packet = tile[row // PACKET]
            for column in range(uint64(len(cells))):
                value = cells[column]
                filled = np.float64((value if value == value else fills[column]) + 0.0)
                packet[column * uint64(PACKET) + uint64(row % PACKET)] = _sort_key(filled.view(np.uint64))
        for tree in range(len(cuts)):
            offset = offsets[tree]
            cut = cuts[tree]
            length = lengths[tree]
            for row in range(0, count, PACKET):
                a = b = c = d = e = f = g = h = one
                packet = tile[uint64(row) // uint64(PACKET)]
                at = uint64(first + row)
                for _ in range(depth):
                    a = _descend(a, 0, packet, offset, cut)
                    b = _descend(b, 1, packet, offset, cut)
                    c = _descend(c, 2, packet, offset, cut)
                    d = _descend(d, 3, packet, offset, cut)
                    e = _descend(e, 4, packet, offset, cut)
                    f = _descend(f, 5, packet, offset, cut)
                    g = _descend(g, 6, packet, offset, cut)
                    h = _descend(h, 7, packet, offset, cut)
                out[at] += length[a - width]
                out[at + one] += length[b - width]
                out[at + uint64(2)] += length[c - width]
                out[at + uint64(3)] += length[d - width]
                out[at + uint64(4)] += length[e - width]
                out[at + uint64(5)] += length[f - width]
                out[at + uint64(6)] += length[g - width]
                out[at + uint64(7)] += length[h - width]
