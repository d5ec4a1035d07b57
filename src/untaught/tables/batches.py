"""Typing a batch of rows as a sample of them was typed, and what only all batches together can tell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from untaught.core.arrays import Array
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.parse.dates import read_dates, scan_dates
from untaught.tables.parse.labels import read_text, reread_labels
from untaught.tables.parse.numbers import DecimalClues, read_numbers, to_numerals
from untaught.tables.parse.words import missing_remark, unread_remark
from untaught.tables.read import matched_cells
from untaught.tables.roles.infer import number_series
from untaught.tables.table import Column, ColumnSpec, Table

COUNTED_REMARK = re.compile(
    r' [\d,]+ cells? that cannot be read, such as ".*", taken as missing\.| Missing in [\d,]+ of the rows\.'
)


@dataclass(frozen=True)
class MissingCounts:
    """By column, how many cells are missing, and how many of those could not be read, with the first one's row."""

    n_rows: int = 0
    n_missing: Counter[str] = field(default_factory=Counter)
    n_unread: Counter[str] = field(default_factory=Counter)
    first_unread: Mapping[str, tuple[int, str]] = field(default_factory=dict)

    def __add__(self, later: "MissingCounts") -> "MissingCounts":
        firsts = {name: (self.n_rows + row, cell) for name, (row, cell) in later.first_unread.items()}
        return MissingCounts(
            self.n_rows + later.n_rows,
            self.n_missing + later.n_missing,
            self.n_unread + later.n_unread,
            {**firsts, **self.first_unread},
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """A sample may hold none of a column's unread cells, so each such column is named."""
        return tuple(
            f'Column "{name}": {unread_remark(self.n_unread[name], cell)} The first is in row {row + 1:,}.'
            for name, (row, cell) in sorted(self.first_unread.items(), key=lambda found: (found[1][0], found[0]))
        )

    def noted(self, spec: ColumnSpec) -> ColumnSpec:
        """A sample's spec, with the counts of all rows in its note."""
        if spec.role == "ignored":
            return spec
        remarks = [COUNTED_REMARK.sub("", spec.note)]
        if spec.name in self.first_unread:
            remarks.append(unread_remark(self.n_unread[spec.name], self.first_unread[spec.name][1]))
        if self.n_missing[spec.name]:
            remarks.append(missing_remark(self.n_missing[spec.name]))
        return replace(spec, note=" ".join(remarks))


def read_batch(records: Records, specs: Sequence[ColumnSpec], options: ReadOptions) -> tuple[Table, MissingCounts]:
    """The used columns of `specs`, which have settled every question: a row's values never depend on its batch."""
    used = [spec for spec in specs if spec.role != "ignored"]
    cells = matched_cells(records, specs, used)
    clues = DecimalClues(options.decimal, "", records, is_batch=True)
    columns = []
    n_unread = Counter()
    first_unread = {}
    for spec in used:
        own = cells[spec.name]
        values, unread = _values(own, spec, clues, options) if len(own) else (_no_values(spec), None)
        columns.append(Column(spec, values.alias(spec.name)))
        if unread is not None and unread.any():
            n_unread[spec.name] = int(unread.sum())
            first = int(unread.argmax())
            first_unread[spec.name] = first, str(own[first])
    n_missing = Counter({column.spec.name: column.values.null_count() for column in columns})
    return Table(records.cells, tuple(columns)), MissingCounts(records.cells.height, n_missing, n_unread, first_unread)


def is_plain_number(spec: ColumnSpec) -> bool:
    """Whether a cell of this column that a program can parse means just that number."""
    return spec.role == "number" and spec.decimal != ","


def _values(
    cells: pl.Series, spec: ColumnSpec, clues: DecimalClues, options: ReadOptions
) -> tuple[pl.Series, Array | None]:
    if spec.role == "number":
        if cells.dtype == pl.String and is_plain_number(spec):
            # Numbers as a program writes them need none of the clues in their spelling.
            plain = cells.cast(pl.Float64, strict=False)
            cells = plain if plain.null_count() == cells.null_count() else cells
        numbers = read_numbers(to_numerals([cells])[cells.name], clues, spec)
        return number_series(spec.name, numbers.values), numbers.unread
    if spec.role == "date":
        stamps = scan_dates(cells)
        return read_dates(stamps, options.dates, "", spec.date_order).values, stamps.is_stray
    return reread_labels(cells, spec.levels) if spec.role == "category" else read_text(cells), None


def _no_values(spec: ColumnSpec) -> pl.Series:
    return pl.Series(dtype={"number": pl.Float64, "date": pl.Datetime("us")}.get(spec.role, pl.String))
