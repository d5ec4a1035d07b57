"""Explicit, portable SIMD: a Numba type for LLVM's generic vector of 16 floats, and operations on it.

LLVM lowers a float32 vector to one AVX-512, two AVX2 or four NEON registers. Vectors take `+ - * /` with a vector of
the same precision or with a scalar. The operations emit IR and are not jitted functions, so they compile at no cost.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from untaught.kernels import emit
from untaught.kernels.emit import INT32, INT64, LANES, Builder, Value
from untaught.kernels.jit import Kernel


class VectorType(types.Type):
    """Sixteen lanes of one float type, held in registers."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, emit.vector_of(manager.lookup(numba_type.dtype).get_value_type()))


SINGLE = VectorType(types.float32)
DOUBLE = VectorType(types.float64)


def _vector_among(argument_types: Any) -> VectorType | None:
    """The one vector type of an operation, whose other arguments must be scalars."""
    others = {kind for kind in argument_types if not isinstance(kind, types.Integer | types.Float)}
    return only if len(others) == 1 and isinstance(only := others.pop(), VectorType) else None


def _on_vectors(body: Callable[..., Value]) -> Callable[..., Value]:
    """Code generation that spreads scalar arguments over the lanes, then calls `body(builder, *vectors)`."""

    def generate(context: Any, builder: Builder, signature: Any, arguments: Any) -> Value:
        vector: Any = _vector_among(signature.args)
        spread = [
            value if kind == vector else emit.splat(builder, context.cast(builder, value, kind, vector.dtype))
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return body(builder, *spread)

    return generate


def _intrinsic(arity: int, typer: Callable[..., Any]) -> Kernel:
    """Numba reads an intrinsic's arity from its Python signature."""
    signatures = (
        lambda _, a: typer(a),
        lambda _, a, b: typer(a, b),
        lambda _, a, b, c: typer(a, b, c),
        lambda _, a, b, c, d: typer(a, b, c, d),
    )
    return intrinsic(signatures[arity - 1])


def operation(arity: int, body: Callable[..., Value], result: Callable[[Any], Any] = lambda vector: vector) -> Kernel:
    """An operation on vectors of either precision. `result` maps the vector type to the type returned."""

    def typer(*argument_types: Any) -> Any:
        vector = _vector_among(argument_types)
        return vector and (result(vector)(*argument_types), _on_vectors(body))

    return _intrinsic(arity, typer)


def fixed(signature: Any, body: Callable[..., Value]) -> Kernel:
    """An operation with one signature, to which Numba casts scalar arguments."""
    return _intrinsic(len(signature.args), lambda *_: (signature, lambda _c, builder, _s, given: body(builder, *given)))


def _define_operator(operators: tuple[Any, Any], instruction: str) -> None:
    generate = _on_vectors(lambda builder, x, y: getattr(builder, instruction)(x, y))
    for symbol in operators:
        type_callable(symbol)(lambda _: lambda x, y: _vector_among((x, y)))
        for operands in ((VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)):
            lower_builtin(symbol, *operands)(generate)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv, operator.itruediv), "fdiv")


def _smaller(builder: Builder, x: Value, y: Value) -> Value:
    return emit.where(builder, "<", x, y, x, y)


def _larger(builder: Builder, x: Value, y: Value) -> Value:
    return emit.where(builder, ">", x, y, x, y)


def _across_lanes(combine: Callable[..., Value]) -> Kernel:
    def body(builder: Builder, vector: Value) -> Value:
        for distance in (8, 4, 2, 1):
            swapped = emit.shuffle(builder, vector, vector, [lane ^ distance for lane in range(LANES)])
            vector = combine(builder, vector, swapped)
        return builder.extract_element(vector, INT32(0))

    return operation(1, body, lambda vector: vector.dtype)


def _bits(comparison: str) -> Kernel:
    def body(builder: Builder, x: Value, y: Value) -> Value:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(comparison, x, y), ir.IntType(LANES)), INT64)

    return operation(2, body, lambda _: types.int64)


splat = fixed(SINGLE(types.float32), emit.splat)
splat64 = fixed(DOUBLE(types.float64), emit.splat)
widen = operation(1, lambda builder, x: builder.fpext(x, emit.vector_of(ir.DoubleType())), lambda _: DOUBLE)
narrow = operation(1, lambda builder, x: builder.fptrunc(x, emit.vector_of(ir.FloatType())), lambda _: SINGLE)
fma = operation(3, lambda builder, *xyz: emit.lanewise(builder, "fmuladd", *xyz))  # x * y + z
sqrt = operation(1, lambda builder, x: emit.lanewise(builder, "sqrt", x))
absolute = operation(1, lambda builder, x: emit.lanewise(builder, "fabs", x))
minimum = operation(2, _smaller)
maximum = operation(2, _larger)
where_less = operation(4, lambda builder, *vectors: emit.where(builder, "<", *vectors))  # (x, y, then, otherwise)
bits_less = _bits("<")  # one bit a lane, lane 0 lowest
bits_at_most = _bits("<=")
bits_equal = _bits("==")
# (x, y): the last lane of x, then all but the last of y
shift_in = operation(2, lambda builder, x, y: emit.shuffle(builder, x, y, list(range(LANES - 1, 2 * LANES - 1))))
sum_lanes = _across_lanes(lambda builder, x, y: builder.fadd(x, y))
min_lanes = _across_lanes(_smaller)
max_lanes = _across_lanes(_larger)
lowest_bit = fixed(types.int64(types.int64), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
count_bits = fixed(types.int64(types.int64), lambda builder, bits: builder.ctpop(bits))


def _holds_floats(array: Any) -> bool:
    return isinstance(array.dtype, types.Float) and array.layout == "C"


def _load(array: Any, _offset: Any) -> Any:
    def generate(context: Any, builder: Builder, _: Any, arguments: Any) -> Value:
        return emit.load(builder, emit.data(context, builder, array, arguments[0]), arguments[1])

    return (VectorType(array.dtype)(array, types.int64), generate) if _holds_floats(array) else None


def _store(array: Any, _offset: Any, _vector: Any) -> Any:
    def generate(context: Any, builder: Builder, _: Any, arguments: Any) -> None:
        emit.store(builder, arguments[2], emit.data(context, builder, array, arguments[0]), arguments[1])

    writable = _holds_floats(array) and array.mutable
    return (types.void(array, types.int64, VectorType(array.dtype)), generate) if writable else None


def _prefetch(array: Any, _offset: Any) -> Any:
    def generate(context: Any, builder: Builder, _: Any, arguments: Any) -> None:
        address = builder.gep(emit.data(context, builder, array, arguments[0]), [arguments[1]])
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        emit.call(builder, "llvm.prefetch.p0", ir.VoidType(), address, INT32(0), INT32(2), INT32(1))

    return types.void(array, types.int64), generate


# Offsets are flat, into a C-ordered array, and are never bounds-checked.
load = _intrinsic(2, _load)  # (array, offset)
store = _intrinsic(3, _store)  # (array, offset, vector)
prefetch = _intrinsic(2, _prefetch)  # (array, offset); harmless out of bounds


def _unequal_bits(first: Any, second: Any, _offset: Any) -> Any:
    def generate(context: Any, builder: Builder, signature: Any, given: Any) -> Value:
        x, y = (
            emit.load(builder, emit.data(context, builder, signature.args[at], given[at]), given[2]) for at in (0, 1)
        )
        return builder.zext(builder.bitcast(builder.icmp_signed("!=", x, y), ir.IntType(LANES)), INT64)

    return types.int64(first, second, types.int64), generate


unequal_bits = _intrinsic(3, _unequal_bits)  # (integers, integers, offset): a bit for each of 16 places that differ


def _gather_pairs(pairs: Any, index: Any, _offset: Any) -> Any:
    def generate(context: Any, builder: Builder, signature: Any, given: Any) -> Value:
        base, order = (emit.data(context, builder, signature.args[at], given[at]) for at in (0, 1))
        words = builder.bitcast(base, INT64.as_pointer())  # a pair is fetched as one word
        halves = []
        for half in (0, LANES // 2):
            fetched = emit.vector_of(INT64, LANES // 2)(None)
            for lane in range(LANES // 2):
                row = builder.load(builder.gep(order, [builder.add(given[2], INT64(half + lane))]))
                word = builder.load(builder.gep(words, [builder.zext(row, INT64)]), align=4)
                fetched = builder.insert_element(fetched, word, INT32(lane))
            halves.append(builder.bitcast(fetched, emit.vector_of(base.type.pointee)))
        columns = [emit.shuffle(builder, halves[0], halves[1], list(range(at, 2 * LANES, 2))) for at in (0, 1)]
        return context.make_tuple(builder, signature.return_type, columns)

    fits = pairs.dtype == types.float32 and pairs.layout == "C" and index.dtype == types.int32
    return (types.UniTuple(SINGLE, 2)(pairs, index, types.int64), generate) if fits else None


gather_pairs = _intrinsic(3, _gather_pairs)  # (pairs, index, offset): both columns of pairs[index[offset:][:16]]
