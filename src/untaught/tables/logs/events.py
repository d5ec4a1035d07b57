"""A log of events, of which only the named columns are read: who, when, and what or how much."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.core.errors import InputError
from untaught.core.messages import joined
from untaught.core.pool import run_blocks
from untaught.core.wording import counted
from untaught.tables.formats.clean_text import clean_records
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.grid import Records
from untaught.tables.hints import column_named
from untaught.tables.logs.timestamps import by_local_clock, read_moments
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.columns import ColumnParser, Parsed
from untaught.tables.parse.ids import Ids, read_ids
from untaught.tables.parse.numerals import parsed_if_plain, plain_type, to_numerals
from untaught.tables.parse.words import quoted
from untaught.tables.table import Column, ColumnSpec, Table

FEW_UNREAD = 0.02


@dataclass(frozen=True)
class Log:
    """A log that has been read. Its columns go by the names that were asked for.

    Attributes:
        table: Every line's cells, and how each column was read. The columns of IDs and those not named are "ignored".
        ids: The columns of IDs.
        values: The dates and the numbers, with null for a missing one.
        spelled: Each name that was asked for, as the file spells it.
        n_repeated: The lines that are the same as an earlier one in every column, if they were counted.
    """

    table: Table
    ids: Mapping[str, Ids]
    values: Mapping[str, Column]
    spelled: Mapping[str, str]
    n_repeated: int = 0


def read_log(
    source: object,
    options: ReadOptions = NO_OPTIONS,
    *,
    ids: Sequence[str],
    date: str | None = None,
    numbers: Sequence[str] = (),
    earlier: Sequence[ColumnSpec] = (),
    count_repeats: bool = False,
) -> Log:
    """Read the named columns of a file or a frame. `earlier` is how an earlier log's columns were read.

    >>> frame = pl.DataFrame({"Who": ["007", None], "day": [19970101, 19970203], "paid": ["$5", "$1,200.50"]})
    >>> log = read_log(frame, ids=["who"], date="day", numbers=["paid"])
    >>> log.ids["who"].n_blank, str(log.values["day"].values[1]), log.values["paid"].values.to_list()
    (1, '1997-02-03 00:00:00', [5.0, 1200.5])
    """
    asked = [*ids, *([] if date is None else [date]), *numbers]
    source = by_local_clock(source)
    records = clean_records(source, options, asked) or read_records(source, options, asked)
    cells = records.cells
    spelled = spellings(asked, cells.columns)
    before = {spec.name: spec for spec in earlier}

    def read_values() -> dict[str, Column]:
        values = read_numbers_of(records, {name: spelled[name] for name in numbers}, options, before)
        if date is not None:
            values[date] = read_moments(cells[spelled[date]], options, before.get(date), records)
        return values

    # Polars lets go of the GIL, and keeps most of these steps to one core.
    jobs: list[Callable[[], Any]] = [
        read_values,
        lambda: {name: read_ids(cells[spelled[name]]) for name in ids},
        lambda: _count_repeats(cells) if count_repeats else 0,
    ]
    values, found, n_repeated = run_blocks(lambda at, _: jobs[at](), len(jobs))
    columns = {own.name: Column(ColumnSpec(own.name, "ignored", "Not needed here."), own) for own in cells}
    for name, own in found.items():
        if not len(own.names):
            raise InputError(f'Column "{spelled[name]}" is blank in every row. Name the column that holds the IDs.')
        blank = f" Blank in {own.n_blank:,} of the rows." if own.n_blank else ""
        note = joined((f"{counted(len(own.names), 'different ID')}.{blank}", *own.remarks))
        columns[spelled[name]] = Column(ColumnSpec(spelled[name], "ignored", note), cells[spelled[name]])
    columns |= {column.spec.name: column for column in values.values()}
    return Log(
        Table(cells, tuple(columns.values()), records.notes, source_name(source)), found, values, spelled, n_repeated
    )


def spellings(asked: list[str], present: list[str]) -> dict[str, str]:
    """Each name that was asked for, as it is spelled among those `present`."""
    spelled: dict[str, str] = {}
    for name in asked:
        found = column_named(name, present)
        if found in spelled.values():
            raise InputError(f'Column "{found}" is named for two jobs. Give each a column of its own.')
        spelled[name] = found
    return spelled


def read_numbers_of(
    records: Records, spelled: Mapping[str, str], options: ReadOptions, earlier: Mapping[str, ColumnSpec] | None = None
) -> dict[str, Column]:
    """The `spelled` columns as numbers, under the names that were asked for. Here -1 or 999 never stands for none."""
    cells = [records.cells[own] for own in spelled.values()]
    plain = [parsed_if_plain(own, plain_type(own)) if own.dtype == pl.String else own for own in cells]
    if all(own.dtype != pl.String for own in plain):
        pointed = {own.name for own, was in zip(plain, cells, strict=True) if own.dtype == pl.Float64 != was.dtype}
        records = replace(records, stored_fractions=records.stored_fractions | pointed)
        cells = plain
    numerals = to_numerals(cells)
    parser = ColumnParser(records, options, list(numerals.values()))
    return {
        name: _number_column(own, parser.parse(numerals[own], (earlier or {}).get(name)))
        for name, own in spelled.items()
    }


def _count_repeats(cells: pl.DataFrame) -> int:
    hashes = np.sort(cells.hash_rows().to_numpy())
    return int(np.count_nonzero(hashes[1:] == hashes[:-1]))


def _number_column(name: str, parsed: Parsed) -> Column:
    if parsed.n_unread > min(max(1, FEW_UNREAD * len(parsed.values)), parsed.n_read):
        kind = f"amounts in {parsed.spec.unit}" if parsed.spec.unit else "numbers"
        raise InputError(
            f'Column "{name}" should hold {kind}, but has {counted(parsed.n_unread, "cell")} like '
            f"{quoted(parsed.first_unread)}. Correct them, or name another column."
        )
    spec = replace(parsed.spec, name=name, note=joined(("Numbers.", *parsed.remarks)))
    return Column(spec, parsed.values.alias(name))
