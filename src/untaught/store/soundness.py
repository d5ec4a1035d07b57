"""Whether what a model file holds is what its classes take: the annotated types, and what `core.stored` describes."""

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector

_ARRAYS = {
    Matrix: lambda array: array.ndim == 2 and array.dtype in (np.float32, np.float64),
    Vector: lambda array: array.ndim == 1 and array.dtype == np.float64,
    Labels: lambda array: array.ndim == 1 and array.dtype == np.int32,
    Indices: lambda array: array.dtype == np.int64,
    Array: lambda array: True,
    np.ndarray: lambda array: True,
}


def require_sound(value: Any) -> None:
    """Raise a `ValueError` unless the fields of this dataclass fit its class and each other. Its parts are sound."""
    name = type(value).__name__
    for field, hint, fits in _checks(type(value)):
        if not fits(getattr(value, field)):
            raise ValueError(f"{name}.{field} is not {hint}")
    sizes: dict[str, int] = {}
    for field, axes in (each.split(":") for each in getattr(value, "SHAPES", "").split()):
        if (held := getattr(value, field)) is not None:
            for axis, size in zip(axes, (len(held),) if isinstance(held, tuple) else held.shape, strict=True):
                if sizes.setdefault(axis, size) != size or size < axis.isupper():
                    raise ValueError(f"{name}.{field} has the wrong shape")
    if hasattr(value, "is_sound") and not value.is_sound():
        raise ValueError(f"{name} does not agree with itself")


@cache
def _checks(kind: type) -> list[tuple[str, Any, Callable[[Any], Any]]]:
    return [(field, hint, _check(hint)) for field, hint in get_type_hints(kind).items()]


def _check(hint: Any) -> Callable[[Any], Any]:
    """Whether a value is of the type `hint`."""
    if hint in _ARRAYS:
        return lambda value: isinstance(value, np.ndarray) and _ARRAYS[hint](value)
    origin = get_origin(hint)
    parts = get_args(hint)
    if origin is Literal:
        return lambda value: isinstance(value, str) and value in parts
    if origin is tuple and parts[-1] is ...:
        fits = _check(parts[0])
        return lambda value: isinstance(value, tuple) and all(map(fits, value))
    if origin is tuple:
        checks = list(map(_check, parts))
        return lambda value: (
            isinstance(value, tuple)
            and len(value) == len(checks)
            and all(fits(item) for fits, item in zip(checks, value, strict=True))
        )
    if origin in (Union, UnionType):
        choices = list(map(_check, parts))
        return lambda value: any(fits(value) for fits in choices)
    if hint is float:
        return lambda value: isinstance(value, float) or _is_int(value)
    if hint is int:
        return _is_int
    if getattr(hint, "_is_protocol", False):
        names = [name for name in vars(hint) if not name.startswith("_")]
        return lambda value: all(hasattr(value, name) for name in names)
    return lambda value: hint is Any or type(value) is hint


def _is_int(value: Any) -> bool:
    return type(value) is int and abs(value) < 2**63
