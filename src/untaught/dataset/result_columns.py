"""The columns that we add to a table's rows, and the parts of a model that make them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, runtime_checkable

import polars as pl

from untaught.core.arrays import Array, Labels, Matrix
from untaught.tables.table import Table


class Part(Protocol):
    """A frozen dataclass that adds columns to rows.csv."""

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """Its columns for `table`, whose matrix is `rows`, given the columns of the parts before it."""


@runtime_checkable
class LabellingPart(Protocol):
    """A part that makes the column `noun`. Its `ranks` number its own labels by size."""

    noun: str
    ranks: Labels


def placed_by(parts: Iterable[Part], table: Table, rows: Matrix, until: set[str] | None = None) -> dict[str, Any]:
    """The parts' own columns: all of them, or only `until` those are there and no edit is left."""
    placed: dict[str, Any] = {}
    for part in parts if until is None else needed_for(parts, until, placed):
        placed |= part.place(table, rows, placed)
    return placed


def needed_for(parts: Iterable[Part], nouns: set[str], placed: Mapping[str, Any]) -> Iterator[Part]:
    """The parts that make or edit these columns, while the caller adds theirs to `placed`."""
    return (part for part in parts if not nouns <= placed.keys() or isinstance(part, LabellingPart))


def with_answers(cells: pl.DataFrame, answers: Mapping[str, Array | pl.Series]) -> pl.DataFrame:
    """`cells`, and our columns after them. On a clash ours takes a prefix."""
    taken = {name.casefold() for name in cells.columns}
    added = []
    for name, values in answers.items():
        while name in taken:
            name = f"untaught_{name}"
        added.append(pl.Series(name, values))
    return cells.hstack(added)
