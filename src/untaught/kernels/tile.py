"""The distance tile: 64 rows against any others, with the running sums held in registers.

Lanes are rows. `pack` transposes 64 rows into a panel, a tile fills `out[other, lane]`, and whatever follows (the
nearest, a sum, a threshold) is then a vertical operation with no shuffles. Both work in float32 and in float64.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core import cgutils, config, types
from numba.extending import intrinsic

from untaught.kernels import emit
from untaught.kernels.emit import INT64, LANES, Builder, Value
from untaught.kernels.jit import Kernel

STRIP = 64  # rows in a panel
TILE_ROWS = 6  # other rows in flight; with the panel's vectors they fill the registers and spill none
PACK_COLUMNS = 8  # columns transposed at a time

_FEATURES = vars(config)["CPU_FEATURES"]
_HAS_WIDE_REGISTERS = "+avx512f" in (binding.get_host_cpu_features().flatten() if _FEATURES is None else _FEATURES)


def _transposed(builder: Builder, halves: list[Value]) -> list[Value]:
    """Sixteen rows of eight columns, as eight columns of sixteen rows."""
    rows = range(PACK_COLUMNS)
    vectors = [emit.shuffle(builder, halves[row], halves[row + PACK_COLUMNS], list(range(LANES))) for row in rows]
    for gap in (1, 2, 4):
        low = [LANES + lane - gap if lane & gap else lane for lane in range(LANES)]
        high = [LANES + lane if lane & gap else lane + gap for lane in range(LANES)]
        for row in (row for row in rows if not row & gap):
            pair = vectors[row], vectors[row + gap]
            vectors[row] = emit.shuffle(builder, *pair, low)
            vectors[row + gap] = emit.shuffle(builder, *pair, high)
    return vectors


def _pack(_: Any, rows: Any, index: Any, first: Any, n_columns: Any, panel: Any) -> Any:
    """panel[column, lane] = rows[index[first + lane], column], for 64 lanes.

    Reads and writes up to 7 columns too many: take `rows` from `buffers.padded` and `panel` from `buffers.panel`.
    """

    def generate(context: Any, builder: Builder, signature: Any, given: Any) -> None:
        source, order, target = (emit.data(context, builder, signature.args[at], given[at]) for at in (0, 1, 4))
        with cgutils.for_range_slice(builder, INT64(0), INT64(STRIP), INT64(LANES)) as (lane, _):
            places = [builder.add(builder.add(given[2], lane), INT64(row)) for row in range(LANES)]
            starts = [_row_start(builder, source, order, place, given[3]) for place in places]
            with cgutils.for_range_slice(builder, INT64(0), given[3], INT64(PACK_COLUMNS)) as (column, _):
                corner = builder.add(builder.mul(column, INT64(STRIP)), lane)
                halves = [emit.load(builder, start, column, PACK_COLUMNS) for start in starts]
                for offset, vector in enumerate(_transposed(builder, halves)):
                    emit.store(builder, vector, target, builder.add(corner, INT64(offset * STRIP)))

    return (types.void(rows, index, types.int64, types.int64, panel), generate) if rows.dtype == panel.dtype else None


def _row_start(builder: Builder, rows: Value, index: Value, place: Value, n_columns: Value) -> Value:
    row = builder.load(builder.gep(index, [place]))
    return builder.gep(rows, [builder.mul(row if row.type == INT64 else builder.sext(row, INT64), n_columns)])


def make_tile(fold: Callable[[Builder, Value, Value, Value], Value], strip: int = STRIP) -> Kernel:
    """A tile that folds `total = fold(builder, panel_column, other_cell, total)` over the columns, from zero.

    Called as `tile(panel, others, pick, n_picked, n_columns, out)`, it fills `out[j, lane]` from `others[pick[j]]`
    for `j < n_picked`. It writes up to 5 rows too many: take `out` from `buffers.panel`. The panel and `out` have
    `strip` lanes.
    """

    def tile(_: Any, panel: Any, others: Any, pick: Any, n_picked: Any, n_columns: Any, out: Any) -> Any:
        width = min((4 if _HAS_WIDE_REGISTERS else 1) * LANES * 32 // panel.dtype.bitwidth, strip)
        lanes = min(width, LANES)
        offsets = range(0, width, lanes)

        def generate(context: Any, builder: Builder, signature: Any, given: Any) -> None:
            packed, rest, order, target = (
                emit.data(context, builder, signature.args[at], given[at]) for at in (0, 1, 2, 5)
            )
            kind = emit.vector_of(packed.type.pointee, lanes)
            totals = {(row, at): cgutils.alloca_once(builder, kind) for row in range(TILE_ROWS) for at in offsets}
            last = builder.sub(given[3], INT64(1))
            with (
                cgutils.for_range_slice(builder, INT64(0), INT64(strip), INT64(width)) as (lane, _),
                cgutils.for_range_slice(builder, INT64(0), given[3], INT64(TILE_ROWS)) as (other, _),
            ):
                places = [builder.add(other, INT64(row)) for row in range(TILE_ROWS)]
                places = [emit.call(builder, "llvm.smin.i64", INT64, place, last) for place in places]
                starts = [_row_start(builder, rest, order, place, given[4]) for place in places]
                for total in totals.values():
                    builder.store(kind(None), total)
                with cgutils.for_range(builder, given[4]) as column:
                    corner = builder.add(builder.mul(column.index, INT64(strip)), lane)
                    x = {at: emit.load(builder, packed, builder.add(corner, INT64(at)), lanes) for at in offsets}
                    y = [emit.splat(builder, builder.load(builder.gep(row, [column.index])), lanes) for row in starts]
                    for (row, at), total in totals.items():
                        builder.store(fold(builder, x[at], y[row], builder.load(total)), total)
                corner = builder.add(builder.mul(other, INT64(strip)), lane)
                for (row, at), total in totals.items():
                    emit.store(builder, builder.load(total), target, builder.add(corner, INT64(row * strip + at)))

        agree = panel.dtype == others.dtype == out.dtype
        return (types.void(panel, others, pick, types.int64, types.int64, out), generate) if agree else None

    return intrinsic(tile)


def fold_product(builder: Builder, x: Value, y: Value, total: Value) -> Value:
    """total + x * y"""
    return emit.lanewise(builder, "fmuladd", x, y, total)


def fold_square(builder: Builder, x: Value, y: Value, total: Value) -> Value:
    """total + (x - y) ** 2"""
    gap = builder.fsub(x, y)
    return fold_product(builder, gap, gap, total)


def fold_absolute(builder: Builder, x: Value, y: Value, total: Value) -> Value:
    """total + |x - y|"""
    return builder.fadd(total, emit.lanewise(builder, "fabs", builder.fsub(x, y)))


pack: Kernel = intrinsic(_pack)
squared_tile = make_tile(fold_square)  # from differences: nothing cancels, and equal rows give exactly 0
manhattan_tile = make_tile(fold_absolute)
