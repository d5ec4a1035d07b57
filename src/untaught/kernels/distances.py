"""Blocks of float64 distances: one kernel for each way of adding up the columns, all on the tile."""

import math
from typing import Any

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels import emit
from untaught.kernels.emit import LANES, Builder, Value
from untaught.kernels.jit import Kernel, step, variant
from untaught.kernels.simd import absolute, fma, load, maximum, minimum, operation, splat64, sqrt, store, where_less
from untaught.kernels.tile import STRIP, fold_absolute, fold_square, make_tile, pack

PICKED = 48  # rows measured against a panel at a time: their distances stay in the first cache


def _fold_largest(builder: Builder, x: Value, y: Value, total: Value) -> Value:
    gap = emit.lanewise(builder, "fabs", builder.fsub(x, y))
    return emit.where(builder, ">", gap, total, gap, total)


def _fold_unequal(builder: Builder, x: Value, y: Value, total: Value) -> Value:
    return builder.fadd(total, emit.where(builder, "!=", x, y, x.type([1.0] * x.type.count), x.type(None)))


def _make_total(name: str, fold: Any) -> Kernel:
    """The tile of `fold`, with a path for a single row, on which the tile would do the work of six."""
    tile = make_tile(fold)
    add = operation(3, fold)

    @variant(name, step)
    def total(panel: Array, rows: Array, pick: Array, out: Array) -> None:
        if len(pick) > 1:
            tile(panel, rows, pick, len(pick), rows.shape[1], out)
            return
        for lane in range(0, STRIP, 2 * LANES):
            low = high = splat64(0.0)
            for column in range(rows.shape[1]):
                cell = rows[np.uint64(pick[0]), column]
                at = column * STRIP + lane
                low = add(load(panel, at), cell, low)
                high = add(load(panel, at + LANES), cell, high)
            store(out, lane, low)
            store(out, lane + LANES, high)

    return total


chebyshev_tile = make_tile(_fold_largest)
_sum_squares = _make_total("squares", fold_square)
_sum_gaps = _make_total("gaps", fold_absolute)
_largest_gap = _make_total("largest", _fold_largest)
_count_unequal = _make_total("unequal", _fold_unequal)


# A measure fills out[j, lane] with the distance from rows[pick[j]] to the panel's lane. Only Gower reads `columns`.


@step
def _euclidean(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    _sum_squares(panel, rows, pick, out)
    for at in range(0, len(pick) * STRIP, LANES):
        store(out, at, sqrt(load(out, at)))


@step
def _half_square(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    _sum_squares(panel, rows, pick, out)
    for at in range(0, len(pick) * STRIP, LANES):
        store(out, at, load(out, at) * 0.5)


@step
def _arc(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    _euclidean(panel, rows, pick, columns, out)
    for at in range(len(pick) * STRIP):
        out[at] = 2 * math.asin(min(out[at] / 2, 1.0))


@step
def _manhattan(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    _sum_gaps(panel, rows, pick, out)


@step
def _chebyshev(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    _largest_gap(panel, rows, pick, out)


@step
def _hamming(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    _count_unequal(panel, rows, pick, out)
    for at in range(0, len(pick) * STRIP, LANES):
        store(out, at, load(out, at) / rows.shape[1])


@step
def _jaccard(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    """Rows are zeros and ones, and then their sum."""
    last = rows.shape[1] - 1
    _sum_gaps(panel, rows, pick, out)
    for j in range(len(pick)):
        size = rows[pick[j], last]
        for lane in range(0, STRIP, LANES):
            sizes = load(panel, last * STRIP + lane)
            unshared = load(out, j * STRIP + lane) - absolute(sizes - size)
            store(out, j * STRIP + lane, unshared / maximum((sizes + size + unshared) * 0.5, 1.0))


@step
def _gower(panel: Array, rows: Array, pick: Array, columns: Array, out: Array) -> None:
    """`columns` holds the inverse ranges, then the weights. A row ends in 1, or in 0 if it is all missing."""
    last = rows.shape[1] - 1
    for j in range(len(pick)):
        for lane in range(0, STRIP, LANES):
            total = shared = splat64(0.0)
            for column in range(last):
                gap = absolute(load(panel, column * STRIP + lane) - rows[pick[j], column]) * columns[0, column]
                weight = where_less(-1.0, gap, columns[1, column], 0.0)  # a missing cell compares false
                total = fma(weight, minimum(gap, 1.0), total)
                shared = shared + weight
            nothing_shared = maximum(load(panel, last * STRIP + lane), rows[pick[j], last])
            store(out, j * STRIP + lane, where_less(0.0, shared, total / shared, nothing_shared))


MEASURES: dict[str, Kernel] = {
    "euclidean": _euclidean,
    "half_square": _half_square,
    "arc": _arc,
    "manhattan": _manhattan,
    "chebyshev": _chebyshev,
    "hamming": _hamming,
    "jaccard": _jaccard,
    "gower": _gower,
}


def _make_fill(name: str, measure: Any) -> Kernel:
    @variant(name)
    def fill(
        rows: Array, pick: Array, others: Array, index: Array, columns: Array, panel: Array, tile: Array, out: Array
    ) -> None:
        """out[i, j] = the distance from rows[pick[i]] to others[index[j]]. `index` is padded to whole strips."""
        n_picked, n_others = out.shape
        for first in range(0, n_others, STRIP):
            pack(others, index, first, others.shape[1], panel)
            for top in range(0, n_picked, PICKED):
                some = pick[top : top + PICKED]
                measure(panel, rows, some, columns, tile)
                for j in range(len(some)):
                    if first + STRIP <= n_others:
                        for lane in range(0, STRIP, LANES):
                            store(out, (top + j) * n_others + first + lane, load(tile, j * STRIP + lane))
                    else:
                        for lane in range(n_others - first):
                            out[top + j, first + lane] = tile[j * STRIP + lane]

    return fill


def _make_fill_row(name: str, measure: Any) -> Kernel:
    @variant(name)
    def fill_row(rows: Array, pick: Array, panels: Array, columns: Array, out: Array) -> None:
        """The distances from the one row picked to others that are already packed."""
        for strip in range(len(panels)):
            measure(panels[strip], rows, pick[:1], columns, out[strip * STRIP :])

    return fill_row


FILL_ROW = {name: _make_fill_row(name, measure) for name, measure in MEASURES.items()}
FILL = {name: _make_fill(name, measure) for name, measure in MEASURES.items()}
