"""Rows as 16-bit directions and a length: half the memory of float32, and dot products past the speed of BLAS.

Two int16 cells travel as one float32 lane, so `pack` and the tile are reused on half as many columns. The IR is
generic; on x86 LLVM turns it into one multiply-and-add-pairs instruction. The error of a product has a strict bound.
"""

import math

import numpy as np
from llvmlite import ir

from untaught.core.arrays import Array, Matrix
from untaught.kernels import emit
from untaught.kernels.emit import INT32, LANES, Builder, Value
from untaught.kernels.jit import kernel, step
from untaught.kernels.rowwise import of_row, prefetch_row, squared_gap, write_gap
from untaught.kernels.simd import operation
from untaught.kernels.tile import make_tile

CODE_LENGTH = 32000.0  # of every direction, so that no cell overflows int16 and no product overflows int32
LONGEST = 1e17  # beyond this, a length cannot be squared in float32


def _fold_pairs(builder: Builder, x: Value, y: Value, total: Value) -> Value:
    lanes = total.type.count
    halves = emit.vector_of(ir.IntType(16), 2 * lanes)
    wide = emit.vector_of(INT32, 2 * lanes)
    products = builder.mul(*(builder.sext(builder.bitcast(pairs, halves), wide) for pairs in (x, y)))
    even, odd = (emit.shuffle(builder, products, products, list(range(first, 2 * lanes, 2))) for first in (0, 1))
    return builder.bitcast(builder.add(builder.bitcast(total, even.type), builder.add(even, odd)), total.type)


code_tile = make_tile(_fold_pairs)  # its results are int32 in float32's clothing: read them with `as_number`
as_number = operation(1, lambda builder, x: builder.sitofp(builder.bitcast(x, emit.vector_of(INT32)), x.type))


@step
def product_error(n_columns: int) -> float:
    """The most by which the product of two codes is off, as a share of the product of their lengths."""
    rounding = 0.51 * math.sqrt(n_columns) / CODE_LENGTH
    return rounding * (2 + rounding)


@step
def write_code(rows: Matrix, row: int, factor: float, origin: Matrix, length: float, codes: Array) -> None:
    """Write the direction of `rows[row] * factor`, which lies `length` from the origin, to `codes[row]`."""
    write_gap(rows, row, factor, origin, 0, CODE_LENGTH / max(length, 1e-100), codes, row)


@kernel
def encode(rows: Matrix, factors: Array, start: int, stop: int, origin: Matrix, codes: Array, lengths: Array) -> None:
    """A length that is too large becomes NaN, so that nothing is concluded from that row's code."""
    for first in range(start, stop, LANES):  # two loops, so that no row waits for the last one's root and division
        for row in range(first, min(first + LANES, stop)):
            prefetch_row(rows, row + LANES)
            length = math.sqrt(squared_gap(rows, row, of_row(factors, row), origin, 0))
            lengths[np.uint64(row)] = length if length < LONGEST else math.nan
        for row in range(first, min(first + LANES, stop)):
            write_code(rows, row, of_row(factors, row), origin, lengths[np.uint64(row)], codes)
