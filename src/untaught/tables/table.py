"""A typed table: the cells as they were read, and each column's role and values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from untaught.core.errors import unknown_name

if TYPE_CHECKING:
    import polars as pl

    from untaught.core.arrays import Array

Role = Literal["number", "category", "ordered", "cyclic", "set", "vector", "date", "text", "image", "ignored"]
LONG_CLOCK, SHORT_CLOCK = CLOCK_UNITS = "h:mm:ss", "h:mm"  # apart, since 59:30 beside 1:02:10 is no hour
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
        levels: The labels' spellings, so that a later file's "MALE" is this one's "Male". A category's are sorted, a
            scale's go from low to high, and a set's from the commonest to the rarest.
        separator: What stood between the file's cells. A later file with another may have another decimal mark.
        has_multiples: Whether cells such as 12k were there, so that the letter of 2B is a multiple too.
        last_year: The end of the hundred years that two-digit years fall in; 0 while there were none.
        rare_stand_in: The hash of a stand-in that few rows have, in the place of `stand_in`.
        no_answer_codes: Numbers that are read as blanks: whole families, such as 97 to 99, and not those that came.
        places: Where each of `levels` lies on a scale or round a circle.
        period: After how much a cyclic column's places or numbers come round again.
        delimiter: What stands between the labels of a set.
        n_dimensions: The length of a vector.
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
    no_answer_codes: tuple[float, ...] = ()
    places: tuple[float, ...] = ()
    period: float = 0.0
    delimiter: str = ""
    n_dimensions: int = 0

    @property
    def has_scale(self) -> bool:
        """Whether cells have places on a line or a circle, beyond what they are `written_as`."""
        return self.role in ("ordered", "cyclic")

    @property
    def written_as(self) -> Role:
        """The role whose values this one has: a scale is one of labels or one of numbers."""
        return self.role if not self.has_scale else "category" if self.places else "number"

    @property
    def has_labels(self) -> bool:
        """Whether cells hold one or more of `levels`."""
        return self.written_as in ("category", "set")

    @property
    def is_clock(self) -> bool:
        """Whether cells such as 07:30 were read as hours."""
        return self.unit in CLOCK_UNITS

    def but(self, **changes: str) -> ColumnSpec:
        """As `replace`, in a fifth of its time, for what is done to each of thousands of columns."""
        other = object.__new__(ColumnSpec)
        vars(other).update(vars(self), **changes)
        return other

    def is_sound(self) -> bool:
        has_size = {"ordered": self.places, "cyclic": self.period > 0, "vector": self.n_dimensions > 0}
        return len(self.places) in (0, len(self.levels)) and bool(has_size.get(self.role, True))


@dataclass(frozen=True)
class Column:
    """A column's values, one a row, with null for a missing one.

    A number is Float64 and always finite, a date is Datetime in microseconds with no time zone, and a category or
    a text is String. An image is Binary: a small picture file. An ordered or a cyclic column has the values of
    what it is `written_as`. A set is a sorted List of String, and a vector is an Array of floats.
    An ignored column's values are its cells.
    """

    spec: ColumnSpec
    values: pl.Series

    @cached_property
    def numbers(self) -> Array:
        """The values of a column of numbers, with NaN for a missing one."""
        return self.values.to_numpy()

    @cached_property
    def tally(self) -> pl.DataFrame:
        """Each `label`, and the `count` of the rows that have it."""
        labels = self.values.explode() if self.values.dtype.is_nested() else self.values
        return labels.drop_nulls().alias("label").value_counts()

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """What later steps work out from the values and would need again, each under a key of its own."""
        return {}

    def label_counts(self, fewest: int = 1) -> dict[str, int]:
        """How many rows have each label, of those that at least `fewest` have."""
        is_kept = self.tally["count"] >= fewest
        labels, counts = (each.filter(is_kept).to_list() for each in self.tally)
        return dict(zip(labels, counts, strict=True))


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

    @cached_property
    def specs(self) -> tuple[ColumnSpec, ...]:
        """How each column was read: what `reread` takes."""
        return tuple(column.spec for column in self.columns)

    @property
    def names(self) -> list[str]:
        """Those of the columns."""
        return [spec.name for spec in self.specs]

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
