"""Small pieces of LLVM IR, shared by the vector operations and the tile. All of it is portable: no CPU is named."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

LANES = 16  # the same on every CPU, so that the order of sums is too

INT32 = ir.IntType(32)
INT64 = ir.IntType(64)
Builder = Any
Value = Any


def vector_of(element: Any, lanes: int = LANES) -> Any:
    """The IR type of `lanes` elements."""
    return ir.VectorType(element, lanes)


def call(builder: Builder, name: str, result: Any, *arguments: Value) -> Value:
    """Call the LLVM intrinsic `name`."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def lanewise(builder: Builder, name: str, *vectors: Value) -> Value:
    """Call a floating-point LLVM intrinsic, such as `sqrt`, `fabs` or `fmuladd`, on each lane."""
    kind = vectors[0].type
    return call(builder, f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}", kind, *vectors)


def shuffle(builder: Builder, first: Value, second: Value, picks: list[int]) -> Value:
    """The lanes `picks` of the two vectors laid end to end."""
    return builder.shuffle_vector(first, second, vector_of(INT32, len(picks))(picks))


def splat(builder: Builder, scalar: Value, lanes: int = LANES) -> Value:
    """`scalar` in every lane."""
    blank = vector_of(scalar.type, lanes)(ir.Undefined)
    return shuffle(builder, builder.insert_element(blank, scalar, INT32(0)), blank, [0] * lanes)


def where(builder: Builder, comparison: str, x: Value, y: Value, then: Value, otherwise: Value) -> Value:
    """`then` in the lanes where `x comparison y` holds, and `otherwise` in the rest."""
    return builder.select(builder.fcmp_ordered(comparison, x, y), then, otherwise)


def data(context: Any, builder: Builder, array_type: Any, array: Value) -> Value:
    """The address of an array's first element."""
    return context.make_array(array_type)(context, builder, array).data


def load(builder: Builder, base: Value, offset: Value, lanes: int = LANES) -> Value:
    """A vector from `base[offset:]`, at any alignment."""
    kind = vector_of(base.type.pointee, lanes)
    return builder.load(builder.bitcast(builder.gep(base, [offset]), kind.as_pointer()), align=4)


def store(builder: Builder, vector: Value, base: Value, offset: Value) -> None:
    """The reverse of `load`."""
    builder.store(vector, builder.bitcast(builder.gep(base, [offset]), vector.type.as_pointer()), align=4)
