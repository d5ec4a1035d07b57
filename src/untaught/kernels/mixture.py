"""The two halves of a Gaussian mixture's EM step, on one block of rows, in float64.

A block is laid out as `packets[packet, column, lane]`, sixteen rows to a packet. Between the halves go `roots`, the
square roots of the weighted responsibilities: a row's gap from a mean, times its root, squares to what it adds.
"""

from itertools import product
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from untaught.core.arrays import Array
from untaught.kernels import emit
from untaught.kernels.emit import INT32, INT64, LANES, Builder
from untaught.kernels.jit import Kernel, kernel, step
from untaught.kernels.logarithms import exp, log
from untaught.kernels.simd import (
    bits_less,
    count_bits,
    fma,
    load,
    lowest_bit,
    maximum,
    minimum,
    splat64,
    sqrt,
    store,
    sum_lanes,
    where_less,
)

SIDE = 3  # moments are summed in squares of this side, whose totals stay in registers
_CHUNK_ROWS = 256
CHUNK_STRIDE = _CHUNK_ROWS + 2 * LANES + 8  # room to overrun, and no two columns in the same cache sets
NEGLIGIBLE_ROOT = 1e-6  # a responsibility of 1e-12
_FEW_LANES = 4  # up to here, copying rows one by one beats copying their whole packet
_FARTHEST = 1e300


@step
def _whitened_square(gaps: Array, factor: Array) -> Any:
    """|factor @ gaps|**2 for a lower triangular factor, two of its rows at a time."""
    n_columns = len(factor)
    first = load(gaps, 0) * (factor[0, 0] * (n_columns & 1))
    total = first * first
    for row in range(n_columns & 1, n_columns, 2):
        upper = splat64(0.0)
        lower = load(gaps, (row + 1) * LANES) * factor[row + 1, row + 1]
        for column in range(row + 1):
            gap = load(gaps, column * LANES)
            upper = fma(gap, factor[row, column], upper)
            lower = fma(gap, factor[row + 1, column], lower)
        total = fma(upper, upper, fma(lower, lower, total))
    return total


@kernel
def expect(
    packets: Array, weights: Array, means: Array, factors: Array, offsets: Array, gaps: Array, roots: Array, rows: Array
) -> float:
    """Fill `roots[component, row]`, and `rows` with each row's log-density and its likeliest component.

    `factors` whiten the gaps: a lower triangle each, or one row of inverse deviations. Returns the weighted sum of
    the log-densities.
    """
    (n_components, n_columns) = means.shape
    stride = roots.shape[1]
    for component in range(n_components):
        for packet in range(len(packets)):
            start = packet * n_columns * LANES
            square = splat64(0.0)
            if factors.shape[1] == 1:
                for column in range(n_columns):
                    gap = load(packets, start + column * LANES) - means[component, column]
                    gap *= factors[component, 0, column]
                    square = fma(gap, gap, square)
            else:
                for column in range(n_columns):
                    store(gaps, column * LANES, load(packets, start + column * LANES) - means[component, column])
                square = _whitened_square(gaps, factors[component])
            store(roots, component * stride + packet * LANES, fma(minimum(square, _FARTHEST), -0.5, offsets[component]))

    likelihood = splat64(0.0)
    for first in range(0, len(packets) * LANES, LANES):
        top = splat64(-np.inf)
        likeliest = splat64(0.0)
        total = splat64(0.0)
        for component in range(n_components):
            score = load(roots, component * stride + first)
            likeliest = where_less(top, score, component, likeliest)
            top = maximum(top, score)
        for at in range(first, n_components * stride, stride):
            root = exp((load(roots, at) - top) * 0.5)
            store(roots, at, root)
            total = fma(root, root, total)
        weight = load(weights, first)
        density = top + log(total)
        scale = sqrt(weight / total)
        for at in range(first, n_components * stride, stride):
            store(roots, at, load(roots, at) * scale)
        store(rows, first, density)
        store(rows, rows.shape[1] + first, likeliest)
        likelihood = fma(weight, density, likelihood)
    return sum_lanes(likelihood)


def _add_square(_: Any, chunk: Any, top: Any, left: Any, length: Any, out: Any) -> Any:
    """out[top + i, left + j] += chunk[top + i, :length] @ chunk[left + j, :length], for i and j below SIDE."""
    lanes = 4
    cells = list(product(range(SIDE), repeat=2))

    def generate(context: Any, builder: Builder, signature: Any, given: Any) -> None:
        source = emit.data(context, builder, signature.args[0], given[0])
        target = context.make_array(signature.args[4])(context, builder, given[4])
        kind = emit.vector_of(source.type.pointee, lanes)
        totals = {cell: cgutils.alloca_once(builder, kind) for cell in cells}
        for total in totals.values():
            builder.store(kind(None), total)
        tops, lefts = ([builder.add(first, INT64(i)) for i in range(SIDE)] for first in given[1:3])
        starts = [builder.gep(source, [builder.mul(row, INT64(CHUNK_STRIDE))]) for row in tops + lefts]
        with cgutils.for_range_slice(builder, INT64(0), given[3], INT64(lanes)) as (at, _):
            loaded = [emit.load(builder, start, at, lanes) for start in starts]
            for (i, j), total in totals.items():
                builder.store(
                    emit.lanewise(builder, "fmuladd", loaded[i], loaded[SIDE + j], builder.load(total)), total
                )
        width = builder.extract_value(target.shape, 1)
        for (i, j), total in totals.items():
            vector = builder.load(total)
            for swap in ([2, 3, 0, 1], [1, 0, 3, 2]):
                vector = builder.fadd(vector, emit.shuffle(builder, vector, vector, swap))
            cell = builder.gep(target.data, [builder.add(builder.mul(tops[i], width), lefts[j])])
            builder.store(builder.fadd(builder.load(cell), builder.extract_element(vector, INT32(0))), cell)

    return types.void(chunk, types.int64, types.int64, types.int64, out), generate


add_square: Kernel = intrinsic(_add_square)


@step
def _add_chunk(chunk: Array, length: int, out: Array) -> None:
    for row in range(len(chunk)):
        store(chunk, row * CHUNK_STRIDE + length, splat64(0.0))
    if out.shape[1] >= SIDE:
        for top in range(0, len(chunk), SIDE):
            for left in range(0, top + 1, SIDE):
                add_square(chunk, top, left, length, out)
        return
    for row in range(len(chunk)):
        first = second = splat64(0.0)
        for at in range(0, length, LANES):
            gap = load(chunk, row * CHUNK_STRIDE + at)
            first = fma(gap, load(chunk, at), first)
            second = fma(gap, gap, second)
        out[row, 0] += sum_lanes(first)
        out[row, 1] += sum_lanes(second)


@kernel
def add_moments(packets: Array, roots: Array, means: Array, chunk: Array, moments: Array) -> None:
    """Add to each `moments[component]` the lower triangle of the responsibility-weighted sum of [1, gap]' [1, gap].

    If it has only two columns, they get that matrix's first column and its diagonal. Gaps are from `means`, so that
    nothing cancels. A component visits only the rows for which it is responsible.
    """
    n_components, n_columns = means.shape
    for component in range(n_components):
        length = 0
        for packet in range(len(packets)):
            root = load(roots, component * roots.shape[1] + packet * LANES)
            lanes = bits_less(NEGLIGIBLE_ROOT, root)
            if count_bits(lanes) > _FEW_LANES:
                store(chunk, length, root)
                for column in range(n_columns):
                    gap = load(packets, (packet * n_columns + column) * LANES) - means[component, column]
                    store(chunk, (column + 1) * CHUNK_STRIDE + length, gap * root)
                length = length + LANES
                lanes = 0
            while lanes:
                lane = np.uint64(lowest_bit(lanes))
                chunk[0, length] = scale = roots[component, np.uint64(packet * LANES) + lane]
                for column in range(n_columns):
                    chunk[column + 1, length] = (packets[packet, column, lane] - means[component, column]) * scale
                length = length + 1
                lanes = lanes & (lanes - 1)
            if length >= _CHUNK_ROWS or (length and packet == len(packets) - 1):
                _add_chunk(chunk, length, moments[component])
                length = 0
