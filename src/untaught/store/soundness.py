"""Whether what a model file holds is what its classes take: the annotated types, and what `core.stored` describes."""

from functools import cache
from types import NoneType, UnionType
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
    for field, hint in _hints(type(value)).items():
        if not _fits(getattr(value, field), hint):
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
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _fits(value: Any, hint: Any) -> bool:
    if hint in _ARRAYS:
        return isinstance(value, np.ndarray) and _ARRAYS[hint](value)
    origin = get_origin(hint)
    parts = get_args(hint)
    if origin in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is Literal:
        return isinstance(value, str) and value in parts
    if origin is tuple:
        if not isinstance(value, tuple):
            return False
        parts = parts[:1] * len(value) if parts[-1] is ... else parts
        return len(parts) == len(value) and all(map(_fits, value, parts))
    if hint is float:
        return isinstance(value, float) or _fits(value, int)
    if hint is int:
        return type(value) is int and abs(value) < 2**63
    if hint in (bool, str, NoneType):
        return type(value) is hint
    if getattr(hint, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(hint) if not name.startswith("_"))
    return hint is Any or (origin is None and type(value) is hint)
