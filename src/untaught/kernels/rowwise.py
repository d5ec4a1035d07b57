"""Operations on one row of the caller's own array, in float64, whatever its precision and with no copy of it.

Each takes `(rows, row, factor, others, other, ...)` and works on the gap `rows[row] * factor - others[other]`.
Nothing is read past the end of the row, but `others` must have `padded_width` columns, with zeros in the extra ones.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from untaught.core.arrays import Matrix, Vector
from untaught.kernels import emit
from untaught.kernels.emit import INT32, INT64, Builder, Value
from untaught.kernels.jit import Kernel, step
from untaught.kernels.simd import prefetch
from untaught.kernels.tile import fold_absolute, fold_product

CHUNK = 8  # columns at a time

_DOUBLES = emit.vector_of(ir.DoubleType(), CHUNK)
_ROUNDER = emit.vector_of(ir.FloatType(), CHUNK)([1.5 * 2**23] * CHUNK)  # leaves the integer in the lowest bits


def padded_width(n_columns: int) -> int:
    """`n_columns`, rounded up to whole chunks."""
    return -(-n_columns // CHUNK) * CHUNK


@step
def of_row(values: Vector, row: int) -> float:
    """A row's factor or weight. An array of a single value serves every row."""
    return values[np.uint64(min(row, len(values) - 1))]


def _line_cells(_: Any, rows: Any) -> Any:
    return types.int64(rows), lambda *_: INT64(512 // rows.dtype.bitwidth)


_cells_per_line: Kernel = intrinsic(_line_cells)  # a constant, which `itemsize` is not


@step
def prefetch_row(rows: Matrix, row: int) -> None:
    """Ask for every cache line of a row."""
    first = row * rows.shape[1]
    last = (row + 1) * rows.shape[1] - 1
    prefetch(rows, last)
    while first < last:
        prefetch(rows, first)
        first += _cells_per_line(rows)


def _row(context: Any, builder: Builder, kind: Any, array: Value, row: Value) -> tuple[Value, Value]:
    """The address and the length of one row of a C-ordered matrix."""
    matrix = context.make_array(kind)(context, builder, array)
    width = builder.extract_value(matrix.shape, 1)
    return builder.gep(matrix.data, [builder.mul(row, width)]), width


def _load_first(builder: Builder, base: Value, offset: Value, count: Value) -> Value:
    """A chunk of which only the first `count` cells are read; the rest are zero."""
    kind = emit.vector_of(base.type.pointee, CHUNK)
    lanes = emit.vector_of(INT32, CHUNK)(list(range(CHUNK)))
    mask = builder.icmp_signed("<", lanes, emit.splat(builder, builder.trunc(count, INT32), CHUNK))
    address = builder.bitcast(builder.gep(base, [offset]), kind.as_pointer())
    name = f"llvm.masked.load.v{CHUNK}{kind.element.intrinsic_name}.p0"
    return emit.call(builder, name, kind, address, INT32(4), mask, kind(None))


def _each_gap(context: Any, builder: Builder, signature: Any, given: Any, body: Callable[[Value, Value], None]) -> None:
    """Emit `body(column, gap)` for each chunk of the gap."""
    source, n_columns = _row(context, builder, signature.args[0], given[0], given[1])
    other, _ = _row(context, builder, signature.args[3], given[3], given[4])
    factor = emit.splat(builder, given[2], CHUNK)
    whole = builder.and_(n_columns, INT64(-CHUNK))

    def visit(column: Value, cells: Value) -> None:
        scaled = builder.fmul(builder.fpext(cells, _DOUBLES), factor)
        body(column, builder.fsub(scaled, emit.load(builder, other, column, CHUNK)))

    with cgutils.for_range_slice(builder, INT64(0), whole, INT64(CHUNK)) as (column, _):
        visit(column, emit.load(builder, source, column, CHUNK))
    with builder.if_then(builder.icmp_signed("<", whole, n_columns)):
        visit(whole, _load_first(builder, source, whole, builder.sub(n_columns, whole)))


def _sum_over_gap(context: Any, builder: Builder, signature: Any, given: Any, fold: Callable[..., Value]) -> Value:
    """The sum of the lanes of `total = fold(column, gap, total)`."""
    total = cgutils.alloca_once(builder, _DOUBLES)
    builder.store(_DOUBLES(None), total)
    _each_gap(context, builder, signature, given, lambda *at: builder.store(fold(*at, builder.load(total)), total))
    vector = builder.load(total)
    for distance in (4, 2, 1):
        vector = builder.fadd(vector, emit.shuffle(builder, vector, vector, [at ^ distance for at in range(CHUNK)]))
    return builder.extract_element(vector, INT32(0))


def _make_measure(fold: Callable[[Builder, Value, Value], Value]) -> Kernel:
    def measure(_: Any, rows: Any, row: Any, factor: Any, others: Any, other: Any) -> Any:
        def generate(context: Any, builder: Builder, signature: Any, given: Any) -> Value:
            return _sum_over_gap(context, builder, signature, given, lambda _, gap, total: fold(builder, gap, total))

        return types.float64(rows, types.int64, types.float64, others, types.int64), generate

    return intrinsic(measure)


squared_gap = _make_measure(lambda builder, gap, total: fold_product(builder, gap, gap, total))
absolute_gap = _make_measure(lambda builder, gap, total: fold_absolute(builder, gap, _DOUBLES(None), total))


def _add_gap(_: Any, rows: Any, row: Any, factor: Any, others: Any, other: Any, times: Any, out: Any) -> Any:
    """Add `times` the gap to `out[other]`, and return the squared gap."""

    def generate(context: Any, builder: Builder, signature: Any, given: Any) -> Value:
        target, _ = _row(context, builder, out, given[6], given[4])
        weight = emit.splat(builder, given[5], CHUNK)

        def fold(column: Value, gap: Value, total: Value) -> Value:
            added = fold_product(builder, gap, weight, emit.load(builder, target, column, CHUNK))
            emit.store(builder, added, target, column)
            return fold_product(builder, gap, gap, total)

        return _sum_over_gap(context, builder, signature, given, fold)

    return types.float64(rows, types.int64, types.float64, others, types.int64, types.float64, out), generate


def _rounded(builder: Builder, gap: Value) -> Value:
    """As int16, without the undefined result of converting a float that is out of range."""
    shifted = builder.fadd(builder.fptrunc(gap, emit.vector_of(ir.FloatType(), CHUNK)), _ROUNDER)
    return builder.trunc(builder.bitcast(shifted, emit.vector_of(INT32, CHUNK)), emit.vector_of(ir.IntType(16), CHUNK))


def _write_gap(_: Any, rows: Any, row: Any, factor: Any, others: Any, other: Any, times: Any, out: Any, at: Any) -> Any:
    """Write `times` the gap to `out[at]`, rounded to its type: float32 or int16. `out` has `padded_width` columns."""

    def generate(context: Any, builder: Builder, signature: Any, given: Any) -> None:
        target, _ = _row(context, builder, out, given[6], given[7])
        kind = emit.vector_of(target.type.pointee, CHUNK)
        stretch = emit.splat(builder, given[5], CHUNK)

        def write(column: Value, gap: Value) -> None:
            gap = builder.fmul(gap, stretch)
            cells = _rounded(builder, gap) if out.dtype == types.int16 else builder.fptrunc(gap, kind)
            emit.store(builder, cells, target, column)

        _each_gap(context, builder, signature, given, write)

    arguments = rows, types.int64, types.float64, others, types.int64, types.float64, out, types.int64
    return types.void(*arguments), generate


add_gap: Kernel = intrinsic(_add_gap)
write_gap: Kernel = intrinsic(_write_gap)
