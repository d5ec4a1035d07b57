"""A typed table: the cells as they were read, and each column's role and values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from untaught.core.errors import unknown_name

if TYPE_CHECKING:
    import polars as pl

    from untaught.core.arrays import Array

Role = Literal["number", "category", "date", "text", "image", "ignored"]
USUAL_LAST_YEAR = 2049  # as in SQL Server and in X.509


@dataclass(frozen=True)
class ColumnSpec:
    """How a column was read. A model saves what `parse.saved.saved_spec` leaves of it.

    Attributes:
        name: The column's name in the table.
        role: What the column is used as.
        note: Why, in a sentence or two, with each guess that was made.
        stand_in: A number that stands for "none" or "unknown", such as -1 or 999. The values keep it.
        unit: "kg", "%" or "$", where the cells or a row of units said so.
        decimal: The decimal mark, which settles a cell such as 1.234 in a later file.
        is_fraction: Whether no number was beyond 1, so that a later file's "45%" is this one's 0.45.
        date_order: "dmy", "mdy" or "ymd", which settles a cell such as 03/04/2021 in a later file.
        levels: A category's spellings, sorted, so that a later file's "MALE" is this one's "Male".
        separator: What stood between the file's cells. A later file with another may have another decimal mark.
        has_multiples: Whether cells such as 12k were there, so that the letter of 2B is a multiple too.
        last_year: The end of the hundred years that two-digit years fall in; 0 while there were none.
        rare_stand_in: The hash of a stand-in that few rows have, in the place of `stand_in`.
    """

    name: str
    role: Role
    note: str
    stand_in: float | None = None
    unit: str = ""
    decimal: str = ""
    is_fraction: bool = False
    date_order: str = ""
    levels: tuple[str, ...] = ()
    separator: str = ""
    has_multiples: bool = False
    last_year: int = USUAL_LAST_YEAR
    rare_stand_in: str = ""


@dataclass(frozen=True)
class Column:
    """A column's values, one a row, with null for a missing one.

    A number is Float64 and always finite, a date is Datetime in microseconds with no time zone, and a category or
    a text is String. An image is Binary: a small picture file.
    An ignored column's values are its cells.
    """

    spec: ColumnSpec
    values: pl.Series


@dataclass(frozen=True)
class Table:
    """A table that has been read.

    Attributes:
        cells: Every data row, in order, as read: strings from CSV and Excel, native types from other sources.
        columns: The typed columns.
        notes: The guesses made about the whole file, such as a title that was skipped.
        name: The file's name without its folder; empty for a frame.
    """

    cells: pl.DataFrame
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    name: str = ""

    @property
    def n_rows(self) -> int:
        """The number of data rows."""
        return self.cells.height

    @property
    def specs(self) -> tuple[ColumnSpec, ...]:
        """How each column was read: what `reread` takes."""
        return tuple(column.spec for column in self.columns)

    def column(self, name: str) -> Column:
        """The column called `name`. An unknown name raises an `InputError` that lists the nearest ones."""
        if name not in self._by_name:
            raise unknown_name("column", name, self._by_name)
        return self._by_name[name]

    def take(self, rows: Array) -> Table:
        """These rows, in this order, with each column read as it was."""
        columns = tuple(Column(column.spec, column.values.gather(rows)) for column in self.columns)
        return replace(self, cells=self.cells[rows], columns=columns)

    __getitem__ = take

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.spec.name: column for column in self.columns}
