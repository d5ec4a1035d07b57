"""Screens: quick distances from 64 rows to every centre, each with a strict bound on its error.

A screen fills `out[centre, lane]` with a cost and `found` with what follows from it. The true distance is at least
`root(cost) * (1 - stretch) - found[SLACK]`, and that to the apparent nearest is at most `found[UPPER]`. A row or a
centre too large for float32 gives infinity or NaN, from which the caller concludes nothing.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.kernels.emit import LANES
from untaught.kernels.jit import Kernel, step, variant
from untaught.kernels.lloyd.codes import CODE_LENGTH, LONGEST, as_number, code_tile, product_error, write_code
from untaught.kernels.rowwise import absolute_gap, of_row, prefetch_row, squared_gap, write_gap
from untaught.kernels.simd import fma, load, maximum, minimum, splat, sqrt, store, where_less
from untaught.kernels.tile import STRIP, manhattan_tile, pack, squared_tile

NEAREST, UPPER, SECOND, SLACK = range(0, 4 * STRIP, STRIP)  # places in `found`
LARGEST_COST = 1e35  # a cost that overflowed is known only to be at least this
ROUNDING = 2.0**-23  # twice float32's
# keep a bound on its side as it is rounded
SHRINK = np.float32(1 - 2 * ROUNDING)
GROW = np.float32(1 + 2 * ROUNDING)
UNDERFLOW = 1e-17  # a distance of which float32 may lose the square

_CODE_ROUNDING = 1e-6  # of the float32 sum of the two squared lengths and the product
_CENTRES_AT_ONCE = 24


class ScaledRows(NamedTuple):
    """Dense rows, which stand for `rows * factors`. The codes and their lengths may be empty."""

    rows: Matrix
    factors: Vector
    origin: Matrix
    codes: Array
    lengths: Array


class ScreenScratch(NamedTuple):
    """One worker's memory. `counting` is 0, 1, 2 and so on."""

    counting: Indices
    staged: Array
    panel: Array
    out: Array
    found: Array


class Screen(NamedTuple):
    """The steps of one screen, and the exact measure that it stands in for."""

    name: str
    copy_centre: Kernel  # (centres, centre, origin, copies, halves, terms); halves is copies as int16
    search: Kernel  # (source, queue, first, copies, terms, scratch)
    exact: Kernel
    squared: bool  # whether a cost is the square of a distance


@step
def stretch(n_columns: int) -> float:
    """The most by which rounding changes a float32 distance, as a share of it."""
    return (n_columns + 8) * ROUNDING


@step
def _rank(cost: Any, centre: Any, best: Any, second: Any, nearest: Any) -> tuple[Any, Any, Any]:
    return minimum(cost, best), minimum(maximum(cost, best), second), where_less(cost, best, centre, nearest)


@step
def _copy_as_float(centres: Matrix, centre: int, origin: Matrix, copies: Array, _halves: Array, _terms: Array) -> None:
    """The padding spills into the next row, so copy in order."""
    write_gap(centres, centre, 1.0, origin, 0, 1.0, copies, centre)


def _make_fill(name: str, tile: Kernel) -> Kernel:
    @variant(name, step)
    def fill(source: ScaledRows, queue: Indices, first: int, copies: Array, scratch: ScreenScratch) -> None:
        """The last of the `copies` is the origin, so the last costs give the rows' lengths."""
        rows = source.rows
        factors = source.factors
        origin = source.origin
        staged = scratch.staged
        for lane in range(STRIP):
            row = queue[np.uint64(first + lane)]
            prefetch_row(rows, queue[np.uint64(first + STRIP + lane)])
            write_gap(rows, row, of_row(factors, row), origin, 0, 1.0, staged, lane)
        pack(staged, scratch.counting, 0, staged.shape[1], scratch.panel)
        tile(scratch.panel, copies, scratch.counting, len(copies), rows.shape[1], scratch.out)

    return fill


def _float_screen(name: str, fill: Kernel, exact: Kernel, squared: bool) -> Screen:
    @variant(name, step)
    def search(
        source: ScaledRows, queue: Indices, first: int, copies: Array, _terms: Array, scratch: ScreenScratch
    ) -> None:
        fill(source, queue, first, copies, scratch)
        out = scratch.out
        found = scratch.found
        k = len(copies) - 1
        for lane in range(0, STRIP, LANES):
            best = splat(math.inf)
            second = splat(LARGEST_COST)
            nearest = splat(0)
            number = splat(0)
            for centre in range(k):
                best, second, nearest = _rank(load(out, centre * STRIP + lane), number, best, second, nearest)
                number += 1
            length = load(out, k * STRIP + lane)
            slack = fma(sqrt(length) if squared else length, 2 * ROUNDING, UNDERFLOW)
            store(found, NEAREST + lane, nearest)
            store(found, UPPER + lane, fma(sqrt(best) if squared else best, 1 + stretch(copies.shape[1]), slack))
            store(found, SECOND + lane, second)
            store(found, SLACK + lane, slack)

    return Screen(name, _copy_as_float, search, exact, squared)


@step
def _copy_as_code(centres: Matrix, centre: int, origin: Matrix, _copies: Array, halves: Array, terms: Array) -> None:
    """With these terms, `terms[0] + row_length * (product * terms[1] + terms[2])` errs on the low side."""
    length = math.sqrt(squared_gap(centres, centre, 1.0, origin, 0))
    write_code(centres, centre, 1.0, origin, length, halves)
    usable = length < 10 * LONGEST
    terms[centre, 0] = length * length * (1 - _CODE_ROUNDING) if usable else LARGEST_COST
    terms[centre, 1] = -2 * length / CODE_LENGTH**2 if usable else 0.0
    terms[centre, 2] = -2 * length * product_error(centres.shape[1]) if usable else 0.0
    terms[centre, 3] = length if usable else math.inf


@step
def search_codes(
    source: ScaledRows, queue: Indices, first: int, copies: Array, terms: Array, scratch: ScreenScratch
) -> None:
    """The costs are lower bounds already, so the only slack is for underflow."""
    codes = source.codes
    out = scratch.out
    found = scratch.found
    k = len(copies) - 1
    depth = codes.shape[1]
    pack(codes, queue, first, depth, scratch.panel)
    fetched = 0
    for centre in range(0, k, _CENTRES_AT_ONCE):
        while fetched * k < STRIP * min(centre + _CENTRES_AT_ONCE, k):  # the next rows arrive during the arithmetic
            prefetch_row(codes, queue[first + STRIP + fetched])
            fetched += 1
        n_picked = min(_CENTRES_AT_ONCE, k - centre)
        code_tile(scratch.panel, copies, scratch.counting[centre:], n_picked, depth, out[centre * STRIP :])
    for lane in range(STRIP):
        found[SLACK + lane] = source.lengths[np.uint64(queue[np.uint64(first + lane)])]
    for lane in range(0, STRIP, LANES):
        length = load(found, SLACK + lane)
        own = length * length * (1 - _CODE_ROUNDING)
        best = splat(math.inf)
        second = splat(LARGEST_COST)
        nearest = splat(0)
        number = splat(0)
        for centre in range(k):
            product = as_number(load(out, centre * STRIP + lane))
            cost = fma(fma(product, terms[centre, 1], terms[centre, 2]), length, own + terms[centre, 0])
            store(out, centre * STRIP + lane, cost)
            best, second, nearest = _rank(cost, number, best, second, nearest)
            number += 1
        store(found, NEAREST + lane, nearest)
        store(found, UPPER + lane, best)
        store(found, SECOND + lane, second)
    for lane in range(STRIP):
        found[SLACK + STRIP + lane] = terms[np.uint64(np.int64(found[NEAREST + lane])), 3]
    for lane in range(0, STRIP, LANES):
        length = load(found, SLACK + lane)
        other = load(found, SLACK + STRIP + lane)
        error = length * other * (4 * product_error(2 * depth)) + (length * length + other * other) * 2 * _CODE_ROUNDING
        store(found, UPPER + lane, sqrt(load(found, UPPER + lane) + error) * (1 + ROUNDING) + UNDERFLOW)
        store(found, SLACK + lane, splat(UNDERFLOW))


FILLS = {"squared": _make_fill("squared", squared_tile), "absolute": _make_fill("absolute", manhattan_tile)}
SCREENS = {
    "squared": _float_screen("squared", FILLS["squared"], squared_gap, squared=True),
    "absolute": _float_screen("absolute", FILLS["absolute"], absolute_gap, squared=False),
    "codes": Screen("codes", _copy_as_code, search_codes, squared_gap, squared=True),
}
