"""Building the k-d tree.

It is a complete binary tree: the root is node 1, node `i` has children `2i` and `2i + 1`, and leaf `j` is node
`len(cuts) + j`. Leaf `j` holds positions `64j` to `64j + 63`, so every leaf but the last is one full panel of the tile.
"""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step
from untaught.kernels.tile import STRIP

EUCLIDEAN, MANHATTAN, CHEBYSHEV = range(3)
NORMS = {"euclidean": EUCLIDEAN, "manhattan": MANHATTAN, "chebyshev": CHEBYSHEV}

_SAMPLE = 32  # rows that choose a node's axis


class Nodes(NamedTuple):
    """The tree as kernels see it. Lengths are "reduced": scaled by a power of two and, if euclidean, squared."""

    norm: int
    rows: Array  # [position, column], float64
    centre: Array  # [column]
    panels: Array  # [leaf, column * 64 + lane], float32, less the centre
    codes: Array  # the panels' directions as int16, two columns to a cell; with no columns where they would not pay
    sizes: Array  # [position]: the lengths that go with the codes
    members: Array  # [leaf]: a bit for each lane that a search may find
    boxes: Array  # [node, column, 2]: the members' lowest and highest value
    axes: Array  # [node]
    cuts: Array  # [node]: rows below it went left, and rows above it went right


@step
def select(keys: Array, payload: Array, start: int, stop: int, nth: int) -> float:
    """Reorder `start:stop`, for `start < nth < stop`, and return a value that parts `keys[:nth]` from `keys[nth:]`."""
    while True:
        quarter = (stop - start) >> 2
        a = keys[start + quarter]
        b = keys[(start + stop) >> 1]
        c = keys[stop - 1 - quarter]
        pivot = max(min(a, b), min(max(a, b), c))
        for take_equal in range(2):  # the second pass is for a pivot that is the smallest key
            middle = np.uint64(start)
            for at in range(np.uint64(start), np.uint64(stop)):
                key = keys[at]
                item = payload[at]
                keys[at] = keys[middle]
                payload[at] = payload[middle]
                keys[middle] = key
                payload[middle] = item
                middle += np.uint64(key <= pivot if take_equal else key < pivot)
            cut = int(np.int64(middle))
            if cut == nth or (take_equal and cut > nth):
                return pivot
            if cut > start:
                start, stop = (start, cut) if nth < cut else (cut, stop)
                break


@step
def _widest_axis(points: Array, scale: float, order: Array, start: int, stop: int) -> int:
    """The column with the most variance in a sample."""
    stride = (stop - start) // _SAMPLE
    axis = 0
    most = 0.0
    for column in range(points.shape[1]):
        origin = points[order[start], column]
        total = 0.0
        squares = 0.0
        for at in range(_SAMPLE):
            value = (points[np.uint64(order[np.uint64(start + at * stride)]), column] - origin) * scale
            total = total + value
            squares = squares + value * value
        spread = squares - total * total / _SAMPLE
        if spread > most:
            axis = column
            most = spread
    return axis


@kernel
def split(
    points: Array, scale: float, order: Array, keys: Array, axes: Array, cuts: Array, top: int, size: int, depth: int
) -> None:
    """Split node `top`, which has room for `size` rows, and those below it for `depth` levels in all."""
    for level in range(depth):
        for node in range(top << level, (top + 1) << level):
            start = node * (size >> level) - len(cuts) * STRIP
            middle = start + (size >> level + 1)
            stop = min(start + (size >> level), len(order))
            if middle < stop:
                axis = axes[node] = _widest_axis(points, scale, order, start, stop)
                for at in range(np.uint64(start), np.uint64(stop)):
                    keys[at] = points[np.uint64(order[at]), np.uint64(axis)]
                cuts[node] = select(keys, order, start, stop, middle) * scale


@kernel
def fill_leaves(tree: Nodes, points: Array, scale: float, order: Array, first: int, last: int) -> None:
    """Copy the rows of leaves `first:last` into place."""
    rows = tree.rows
    panels = tree.panels
    centre = tree.centre
    for position in range(np.uint64(first * STRIP), np.uint64(min(last * STRIP, len(order)))):
        leaf = position >> np.uint64(6)
        lane = position & np.uint64(STRIP - 1)
        row = np.uint64(order[position])
        for column in range(np.uint64(len(centre))):
            value = rows[position, column] = points[row, column] * scale
            panels[leaf, column * np.uint64(STRIP) + lane] = value - centre[column]


@kernel
def fit_boxes(tree: Nodes, first: int, last: int) -> None:
    """Shrink-wrap nodes `first:last`, the last first. An empty node is infinitely far from everything."""
    rows = tree.rows
    boxes = tree.boxes
    n_inner = len(tree.cuts)
    for node in range(last - 1, first - 1, -1):
        for column in range(rows.shape[1]):
            low = np.inf
            high = -np.inf
            if node < n_inner:
                low = min(boxes[2 * node, column, 0], boxes[2 * node + 1, column, 0])
                high = max(boxes[2 * node, column, 1], boxes[2 * node + 1, column, 1])
            else:
                members = tree.members[node - n_inner]
                for lane in range(STRIP):
                    if members >> lane & 1:
                        value = rows[np.uint64((node - n_inner) * STRIP + lane), column]
                        low = min(low, value)
                        high = max(high, value)
            boxes[node, column, 0] = low
            boxes[node, column, 1] = high


@kernel
def find_homes(tree: Nodes, queries: Array, homes: Array) -> None:
    """The leaf into whose cell each query falls."""
    axes = tree.axes
    cuts = tree.cuts
    for query in range(len(queries)):
        node = 1
        while node < len(cuts):
            node = 2 * node + (queries[query, axes[node]] > cuts[node])
        homes[query] = node - len(cuts)
