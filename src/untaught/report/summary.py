"""Findings as plain JSON values."""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np


def summarise(value: Any) -> Any:
    """Dataclasses become objects without the parts that do not apply, and numbers that JSON lacks become null."""
    if isinstance(value, str | int):
        return value
    if is_dataclass(value):
        held = {name: getattr(value, name) for name in _summarised_fields(type(value))}
        return {name: summarise(part) for name, part in held.items() if part is not None}
    if isinstance(value, np.ndarray | np.generic):
        return summarise(value.tolist())
    if isinstance(value, dict):
        return {str(key): summarise(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [summarise(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@cache
def _summarised_fields(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.metadata.get("summary", True)]
