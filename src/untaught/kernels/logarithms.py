"""The exponential and the logarithm of float64 vectors, to within a few units in the last place."""

import math
from collections.abc import Sequence

from untaught.kernels import emit
from untaught.kernels.emit import INT64, LANES, Builder, Value
from untaught.kernels.simd import DOUBLE, fixed

_WORDS = emit.vector_of(INT64)
_FRACTION_BITS = 52
_ROUNDER = 1.5 * 2**_FRACTION_BITS  # adding it leaves the nearest integer in the lowest bits
_LOWEST = -350.0  # below this the exponential is 0, so that even its square is never a slow, subnormal number
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD


def _constant(like: Value, value: float) -> Value:
    return like.type([value] * LANES)


def _polynomial(builder: Builder, x: Value, coefficients: Sequence[float]) -> Value:
    total = _constant(x, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = emit.lanewise(builder, "fmuladd", total, x, _constant(x, coefficient))
    return total


def _exp(builder: Builder, x: Value) -> Value:
    """2**n * exp(rest), with the rest within log(2) / 2 of zero."""
    shifted = emit.lanewise(builder, "fmuladd", x, _constant(x, 1 / math.log(2)), _constant(x, _ROUNDER))
    n = builder.fsub(shifted, _constant(x, _ROUNDER))
    rest = emit.lanewise(builder, "fmuladd", n, _constant(x, -math.log(2)), x)
    series = builder.bitcast(_polynomial(builder, rest, [1 / math.factorial(power) for power in range(12)]), _WORDS)
    exponent = builder.shl(builder.bitcast(shifted, _WORDS), _constant(series, _FRACTION_BITS))
    scaled = builder.bitcast(builder.add(series, exponent), x.type)
    return emit.where(builder, ">", x, _constant(x, _LOWEST), scaled, _constant(x, 0.0))


def _log(builder: Builder, x: Value) -> Value:
    """n * log(2) + 2 * atanh((m - 1) / (m + 1)), where x = 2**n * m and m is within a factor of sqrt(2) of 1."""
    bits = builder.bitcast(x, _WORDS)
    n = builder.lshr(builder.sub(bits, _constant(bits, _ROOT_HALF_BITS)), _constant(bits, _FRACTION_BITS))
    m = builder.bitcast(builder.sub(bits, builder.shl(n, _constant(bits, _FRACTION_BITS))), x.type)
    ratio = builder.fdiv(builder.fsub(m, _constant(x, 1.0)), builder.fadd(m, _constant(x, 1.0)))
    series = _polynomial(builder, builder.fmul(ratio, ratio), [2 / odd for odd in range(1, 20, 2)])
    whole = builder.sitofp(builder.trunc(n, emit.vector_of(emit.INT32)), x.type)
    return emit.lanewise(builder, "fmuladd", ratio, series, builder.fmul(whole, _constant(x, math.log(2))))


exp = fixed(DOUBLE(DOUBLE), _exp)  # for x <= 0
log = fixed(DOUBLE(DOUBLE), _log)  # for x >= 1
