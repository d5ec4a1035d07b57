"""Reading a file or a frame into a typed table, and reading new rows as an earlier table was read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from untaught.core.errors import InputError, unknown_name
from untaught.core.wording import listed
from untaught.tables.formats.folder import is_folder, read_folder, reread_folder
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.grid import Records
from untaught.tables.hints import match_names
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.dates import read_dates, scan_dates, table_order
from untaught.tables.parse.labels import read_text, reread_labels
from untaught.tables.parse.numbers import DecimalClues, read_numbers, to_numerals
from untaught.tables.roles.infer import USED, number_series, type_columns
from untaught.tables.table import Column, ColumnSpec, Table

NUMBERED_NAME = re.compile(r"x\d+|column_\d+")
LEAST_UNREAD = 5  # fewer may all be a training file's stray words


def read_table(source: Any, options: ReadOptions = NO_OPTIONS) -> Table:
    """Read a table, and give each column a role and a note that says why.

    Args:
        source: The path of a CSV, Excel, Parquet or JSON Lines file, which may be compressed; a pandas or Polars
            frame; a 2-D array; or a folder of text files or of pictures.
        options: What the user says about the file and its columns.

    Raises:
        InputError: The source is missing, empty or no table, or can be read in two ways. The message says which.

    >>> frame = pl.DataFrame({"id": [1, 2, 3], "price": ["$1,200.50", "n/a", "$80"], "plan": ["Pro", "pro ", "Free"]})
    >>> table = read_table(frame)
    >>> [spec.role for spec in table.specs]
    ['ignored', 'number', 'category']
    >>> table.column("price").values.to_list()
    [1200.5, None, 80.0]
    """
    if is_folder(source):
        return read_folder(source, options)
    records = read_records(source, options)
    columns = type_columns(records, _wishes(options, records.cells.columns), options)
    return Table(records.cells, columns, records.notes, source_name(source))


def reread(source: Any, specs: Sequence[ColumnSpec], options: ReadOptions = NO_OPTIONS) -> Table:
    """Read new rows as the table with these `specs` was read.

    The result's `columns` are the used ones of `specs`, in their order and under their names; its `cells` keep
    every column. Columns match by name, or by position where one side has no names. No role is judged again,
    but each spec has the decimal mark and the order of dates that the new rows turned out to have.

    >>> specs = read_table(pl.DataFrame({"plan": ["Pro", "Pro", "Free"], "seats": [5, 9, 2]})).specs
    >>> new = reread(pl.DataFrame({"Seats": ["7"], "plan": ["PRO"], "extra": [0]}), specs)
    >>> [column.values.to_list() for column in new.columns]
    [['Pro'], [7.0]]
    """
    used = [spec for spec in specs if spec.role != "ignored"]
    if is_folder(source):
        return reread_folder(source, used, options)
    if any(spec.role == "image" for spec in used):
        raise InputError("This was fitted on pictures. Name a folder that holds the new ones.")
    records = read_records(source, options, [spec.name for spec in used])
    cells = matched_cells(records, specs, used)
    numerals = to_numerals([cells[spec.name] for spec in used if spec.role == "number"])
    stamps = {spec.name: scan_dates(cells[spec.name]) for spec in used if spec.role == "date"}
    clues = DecimalClues.of(records, numerals.values(), options.decimal)
    order = table_order(stamps.values())

    columns = []
    notes = list(records.notes)
    for spec in used:
        own = cells[spec.name]
        remarks = ()
        n_unread = 0
        if spec.role == "number":
            numbers = read_numbers(numerals[own.name], clues, spec)
            values = number_series(spec.name, numbers.values)
            remarks = numbers.remarks
            n_unread = numbers.n_unread
            spec = replace(spec, decimal=numbers.decimal or spec.decimal)
        elif spec.role == "date":
            dates = read_dates(stamps[spec.name], options.dates, order, spec.date_order)
            values = dates.values
            remarks = dates.remarks
            n_unread = int(stamps[spec.name].is_stray.sum())
            spec = replace(spec, date_order=dates.order or spec.date_order)
        else:
            values = reread_labels(own, spec.levels) if spec.role == "category" else read_text(own)
        if n_unread >= LEAST_UNREAD and not values.count():
            kind = f"{spec.role}s in {spec.unit}" if spec.unit else f"{spec.role}s"
            raise InputError(
                f'Column "{own.name}" held {kind} before, and has none now. Check that it is the same column.'
            )
        notes += [f'Column "{own.name}": {remark}' for remark in remarks if remark not in spec.note]
        columns.append(Column(spec, values.alias(spec.name)))
    return Table(records.cells, tuple(columns), tuple(notes), source_name(source))


def _wishes(options: ReadOptions, names: list[str]) -> dict[str, str]:
    """For each column that the options speak of, a role or `USED`."""
    wishes = dict.fromkeys(names, "ignored") if options.use else {}
    for asked in (dict.fromkeys(options.use, USED), options.roles, dict.fromkeys(options.ignore, "ignored")):
        found = match_names(asked, names)
        for name, wish in asked.items():
            if name not in found:
                raise unknown_name("column", name, names)
            wishes[found[name]] = wish
    return wishes


def matched_cells(records: Records, specs: Sequence[ColumnSpec], used: list[ColumnSpec]) -> dict[str, pl.Series]:
    """The new cells of each used column, by its earlier name."""
    cells = {column.name: column for column in records.cells}
    found = match_names((spec.name for spec in specs), list(cells))
    had_names = not all(NUMBERED_NAME.fullmatch(spec.name) for spec in specs)
    if not records.has_names or not (had_names or found):
        if len(cells) != len(specs):
            raise InputError(
                f"The table has {len(cells):,} columns, and the earlier one had {len(specs):,}. "
                "Without names to go by, columns match by position."
            )
        found = {spec.name: name for spec, name in zip(specs, cells, strict=True)}
    if missing := [f'"{spec.name}"' for spec in used if spec.name not in found]:
        raise InputError(f"The table lacks {listed(missing)}, which the earlier one used. Add or rename the columns.")
    return {spec.name: cells[found[spec.name]] for spec in used}
