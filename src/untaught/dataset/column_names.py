"""The columns that options name, as the table spells them. Past this point, names are compared exactly."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from untaught.core.errors import InputError
from untaught.dataset.options import Request
from untaught.tables.hints import column_named
from untaught.tables.options import ReadOptions


def resolved(request: Request, columns: Sequence[str]) -> Request:
    """The request with its weights, and the columns that it names, under the names of `columns`."""
    shown = tuple(dict.fromkeys(_each_named(request.show, columns)))
    row_weight = None if request.row_weight is None else column_named(request.row_weight, columns)
    request = replace(request, reading=request.reading.among(columns))
    return replace(request, weights=resolved_weights(request.weights, columns), show=shown, row_weight=row_weight)


def resolved_weights(weights: Mapping[str, float], columns: Sequence[str]) -> dict[str, float]:
    """The weights by the names of `columns`."""
    found: dict[str, float] = {}
    for name, weight in zip(_each_named(weights, columns), weights.values(), strict=True):
        if name in found and found[name] != weight:
            raise InputError(f'Column "{name}" has two weights. Give it one.')
        found[name] = weight
    return found


def resolved_reading(reading: ReadOptions, columns: Sequence[str], kept: Collection[str] = ()) -> ReadOptions:
    """The options under the names of `columns`. The columns `kept` are read, whichever are used or ignored."""
    kept = _each_named(kept, columns)
    reading = reading.among(columns)
    return replace(
        reading,
        use=reading.use and _each_named((*reading.use, *kept), columns),
        ignore=tuple(name for name in _each_named(reading.ignore, columns) if name not in kept),
        roles=dict(zip(_each_named(reading.roles, columns), reading.roles.values(), strict=True)),
    )


def _each_named(names: Collection[str], columns: Sequence[str]) -> tuple[str, ...]:
    exact = set(columns)  # a long list of a wide table's columns is not searched once for each
    return tuple(name if name in exact else column_named(name, columns) for name in names)
