"""Reading a file or a frame into a typed table, and reading new rows as an earlier table was read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from untaught.core.errors import InputError, unknown_name
from untaught.core.messages import joined
from untaught.core.wording import listed
from untaught.tables.formats.folder import is_folder, read_folder, reread_folder
from untaught.tables.formats.labelled import earlier_roles
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.grid import Records
from untaught.tables.hints import match_names
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.columns import ColumnParser, Scan, scan
from untaught.tables.parse.evidence import LEAST_UNREAD
from untaught.tables.parse.numerals import Numerals
from untaught.tables.parse.twins import Twin, find_twins
from untaught.tables.roles.assumed import assumptions
from untaught.tables.roles.infer import type_columns
from untaught.tables.table import Column, ColumnSpec, Table
from untaught.tables.wishes import USED, Wish

NUMBERED_NAME = re.compile(r"x\d+|column_\d+")


def read_table(source: Any, options: ReadOptions = NO_OPTIONS) -> Table:
    """Read a table, and give each column a role and a note that says why.

    A source that is missing, empty or no table, or can be read in two ways, raises an `InputError` that says which.

    Parameters
    ----------
    source : path, DataFrame or 2-D array
        A CSV, Excel, Parquet, Arrow, JSON Lines, SPSS, Stata or SAS file, which may be compressed; a pandas, Polars or
        Arrow table; records as dicts; an array; or a folder of text files or of pictures.
    options : ReadOptions, default=ReadOptions()
        What is known about the file and its columns.

    Returns
    -------
    Table
        Its `specs` hold each column's role and note, and `column(name)` its values.

    Examples
    --------
    >>> import polars as pl
    >>> from untaught.tables.read import read_table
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
    wishes = _wishes(options.among(records.cells.columns), records.cells.columns)
    columns = type_columns(records, wishes, options)
    return Table(records.cells, columns, (*records.notes, *assumptions(columns, wishes)), source_name(source))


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
    as_before = replace(options, roles=earlier_roles(used), ignore=())
    records = read_records(source, as_before, [spec.name for spec in used])
    scans = scan_used(records, specs)
    twins = _twins(records, used, scans)
    parser = ColumnParser(records, options, [scanned for scanned in scans if scanned.cells.name not in twins])
    columns: dict[str, Column] = {}
    notes = list(records.notes)
    for spec, scanned in zip(used, scans, strict=True):
        name = scanned.cells.name
        if twin := twins.get(name):
            columns[name] = Column(columns[twin.first].spec.but(name=spec.name), twin.values.alias(spec.name))
            continue
        parsed = parser.parse(scanned, spec)
        if parsed.n_unread >= LEAST_UNREAD and not parsed.n_read:
            kind = f"{spec.written_as}s in {spec.unit}" if spec.unit else f"{spec.written_as}s"
            kind += f" of {spec.n_dimensions:,} numbers" if spec.n_dimensions else ""
            raise InputError(f'Column "{name}" held {kind} before, and has none now. Check that it is the same column.')
        notes += [joined((f'Column "{name}":', remark)) for remark in parsed.remarks]
        columns[name] = Column(parsed.spec, parsed.values)
    return Table(records.cells, tuple(columns.values()), tuple(notes), source_name(source))


def scan_used(records: Records, specs: Sequence[ColumnSpec]) -> list[Scan]:
    """The cells of each used column of `specs`, scanned for its role."""
    used = [spec for spec in specs if spec.role != "ignored"]
    cells = _matched_cells(records, specs, used)
    return scan([(cells[spec.name], spec) for spec in used])


def _twins(records: Records, specs: Sequence[ColumnSpec], scans: Sequence[Scan]) -> dict[str, Twin]:
    """Among the columns that had the same spec before, and whose values it leaves as they are."""
    alike = defaultdict(list)
    for spec, scanned in zip(specs, scans, strict=True):
        if isinstance(scanned, Numerals) and not (spec.no_answer_codes or spec.rare_stand_in or spec.unit):
            alike[spec.but(name="")].append(scanned)
    return {name: twin for own in alike.values() for name, twin in find_twins(records, own).items()}


def _wishes(options: ReadOptions, names: list[str]) -> dict[str, Wish]:
    """For each column that the options speak of."""
    wishes = dict.fromkeys(names, Wish("ignored")) if options.use else {}
    roles = {name: Wish.of(name, role) for name, role in options.roles.items()}
    for asked in (dict.fromkeys(options.use, Wish(USED)), roles, dict.fromkeys(options.ignore, Wish("ignored"))):
        found = match_names(asked, names)
        for name, wish in asked.items():
            if name not in found:
                raise unknown_name("column", name, names)
            wishes[found[name]] = wish
    return wishes


def _in_earlier_shape(records: Records, specs: Sequence[ColumnSpec]) -> pl.DataFrame:
    """An array in memory is columns, and in a file it is one vector. Either may follow the other."""
    cells = records.cells
    if records.has_names or cells.width == len(specs):
        return cells
    if len(specs) == 1 and specs[0].role == "vector" and all(dtype.is_numeric() for dtype in cells.dtypes):
        return pl.Series(specs[0].name, cells.to_numpy()).to_frame()
    return pl.DataFrame(cells.to_series().to_numpy()) if cells.dtypes == [pl.Array] else cells


def _matched_cells(records: Records, specs: Sequence[ColumnSpec], used: list[ColumnSpec]) -> dict[str, pl.Series]:
    """The new cells of each used column, by its earlier name."""
    cells = {column.name: column for column in _in_earlier_shape(records, specs)}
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
