"""What a model holds of the table that it was fitted on."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from untaught.anomaly.column_names import NumberName
from untaught.core.messages import Message
from untaught.features.coders import NumberCoder
from untaught.neighbors.space import Anchors
from untaught.tables.table import ColumnSpec

_PER_COLUMN = {ColumnSpec, NumberCoder, NumberName}  # these come in thousands, and have no room for a row


def held_rows_note(n_held: int, *, is_withheld: bool) -> Message:
    """What to tell the user of a model that needs rows."""
    if is_withheld:
        return Message("No model is saved: it would hold {n:,} of your rows, which {no_rows} rules out.", n=n_held)
    return Message("model.untaught: this file holds {n:,} of your rows: treat it as the data.", n=n_held)


def rows_in(value: Any) -> Iterator[int]:
    """The size of each set of training rows inside `value`: `Anchors`, and any class that states `n_rows_held`."""
    if isinstance(value, Anchors):
        yield len(value)
    elif isinstance(value, tuple):
        searched = {kind for kind in set(map(type, value)) if is_dataclass(kind)} - _PER_COLUMN
        for item in value:
            if type(item) in searched:
                yield from rows_in(item)
    elif is_dataclass(value):
        yield getattr(value, "n_rows_held", 0)
        for each in fields(value):
            yield from rows_in(getattr(value, each.name))
