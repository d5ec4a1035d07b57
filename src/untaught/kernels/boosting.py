"""One tree of a boosted ensemble, grown level by level on binned columns.

A row's gradient and curvature are the two halves of a complex number, so that one addition sums both. Node n has the
children 2n + 1 and 2n + 2.
"""

from typing import Any

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step

LEAF = -1
ABSENT = -2
PENALTY = 1.0


@step
def _tally(bins: Array, offsets: Array, pulls: Array, order: Array, start: int, stop: int, histogram: Array) -> None:
    for place in range(len(histogram)):
        histogram[place] = 0
    for at in range(start, stop):
        row = order[at]
        pull = pulls[row]
        for column in range(bins.shape[1]):
            histogram[offsets[np.uint32(column)] + bins[row, np.uint32(column)]] += pull


@step
def _best_split(histogram: Array, offsets: Array, total: complex, lightest: float) -> tuple[Any, Any, complex]:
    """The column, the last bin on the left, and the left side's sum."""
    best = total.real**2 / (total.imag + PENALTY) * (1 + 1e-9)
    found = (np.int64(LEAF), np.int64(0), 0j)
    for column in range(len(offsets) - 1):
        left = 0j
        first = np.int64(offsets[column])
        for place in range(first, np.int64(offsets[column + 1]) - 1):
            left += histogram[np.uint32(place)]
            right = total - left
            if left.imag >= lightest and right.imag >= lightest:
                left_weight = left.imag + PENALTY
                right_weight = right.imag + PENALTY
                gain = left.real**2 * right_weight + right.real**2 * left_weight
                if gain > best * left_weight * right_weight:
                    best = gain / (left_weight * right_weight)
                    found = (column, place - first, left)
    return found


@step
def _divide(bins: Array, column: int, cut: int, order: Array, spare: Array, start: int, stop: int) -> int:
    """Put the rows on the left first, both sides in their order, and return where the right side starts."""
    middle = start
    n_right = 0
    for at in range(start, stop):
        row = order[at]
        is_left = bins[row, column] <= cut
        order[middle] = spare[n_right] = row
        middle += is_left
        n_right += 1 - is_left
    for at in range(n_right):
        order[middle + at] = spare[at]
    return middle


@kernel
def add_tree(
    bins: Array,
    offsets: Array,
    pulls: Array,
    lightest: float,
    rate: float,
    scores: Array,
    order: Array,
    spare: Array,
    histograms: Array,
    nodes: Array,
    totals: Array,
) -> None:
    """Fit a tree to the first `len(pulls)` rows, and add it to the `scores` of all rows. The rest is scratch.

    A node is its column, its cut, and the range of `order` that holds its rows.
    """
    n_rows = len(pulls)
    n_inner = len(histograms)
    totals[0] = 0
    for row in range(n_rows):
        order[row] = row
        totals[0] += pulls[row]
    for node in range(len(nodes)):
        nodes[node, 0] = ABSENT
    nodes[0, 0] = LEAF
    nodes[0, 2] = 0
    nodes[0, 3] = n_rows
    _tally(bins, offsets, pulls, order, nodes[0, 2], nodes[0, 3], histograms[0])
    for node in range(len(nodes)):
        if nodes[node, 0] == ABSENT:
            continue
        start = nodes[node, 2]
        stop = nodes[node, 3]
        left = 2 * node + 1
        right = 2 * node + 2
        if node < n_inner:
            nodes[node, 0], nodes[node, 1], totals[left] = _best_split(
                histograms[node], offsets, totals[node], lightest
            )
        if nodes[node, 0] == LEAF:
            value = -rate * totals[node].real / (totals[node].imag + PENALTY)
            totals[node] = value
            for at in range(start, stop):
                scores[order[at]] += value
            continue
        totals[right] = totals[node] - totals[left]
        middle = _divide(bins, nodes[node, 0], nodes[node, 1], order, spare, start, stop)
        nodes[left, 0] = LEAF
        nodes[left, 2] = start
        nodes[left, 3] = middle
        nodes[right, 0] = LEAF
        nodes[right, 2] = middle
        nodes[right, 3] = stop
        if left < n_inner:
            small, large = (left, right) if middle - start <= stop - middle else (right, left)
            _tally(bins, offsets, pulls, order, nodes[small, 2], nodes[small, 3], histograms[small])
            for place in range(histograms.shape[1]):
                histograms[large, place] = histograms[node, place] - histograms[small, place]
    for row in range(n_rows, len(bins)):
        node = 0
        while nodes[node, 0] != LEAF:
            node = 2 * node + 1 + (bins[row, nodes[node, 0]] > nodes[node, 1])
        scores[row] += totals[node].real


@kernel
def find_bins(rows: Array, edges: Array, offsets: Array, bins: Array) -> None:
    """Each cell's bin: the number of its column's edges below it. A column's last edge is infinite."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            first = np.int64(offsets[column])
            place = first
            left = np.int64(offsets[column + 1]) - first
            while left > 1:
                half = left // 2
                place += half * (edges[place + half - 1] < rows[row, column])
                left -= half
            bins[row, column] = place - first
