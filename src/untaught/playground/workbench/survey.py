"""A first look at an upload: its sheets, its top rows, its columns' roles, and the questions that fit it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from untaught.core.errors import InputError
from untaught.core.wording import clipped
from untaught.findings.whole import ColumnReading
from untaught.playground.controls import on_the_page
from untaught.playground.watching import message_for
from untaught.rules.read.sources import read_baskets
from untaught.tables.databases.address import FILE_MARKS, file_dialect
from untaught.tables.formats.files import read_bytes
from untaught.tables.formats.sources import ReadFile, read_records
from untaught.tables.log_names import mentions
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table
from untaught.tables.roles.advice import MOST_ROWS, holds_links, log_columns
from untaught.tables.table import Table

N_TOP_ROWS = 5
MOST_COLUMNS_SHOWN = 200
FEWEST_TO_REDUCE = 3


@dataclass(frozen=True)
class Survey:
    """What could be learnt. With a `problem`, that may be only the sheets, or only those and the cells.

    Attributes:
        sheet: The one that was read, where there are several.
        fitting: The questions that suit the table, the best first.
        guesses: By question, a column for some of its options.
    """

    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    n_rows: int = 0
    columns: Mapping[str, ColumnReading] = field(default_factory=dict)
    top_rows: tuple[tuple[str, ...], ...] = ()
    fitting: tuple[str, ...] = ("explore",)
    guesses: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    problem: str = ""


def refuse_database(path: Path) -> None:
    """A database may hold views onto other files and onto the network, so none is opened. Packing does not hide one."""
    content, _ = read_bytes(path)
    if file_dialect(path) or any(re.match(mark, content) for mark in FILE_MARKS.values()):
        raise InputError(f'"{path.name}" is a database, and this page opens none. Export its table as CSV or Parquet.')


@lru_cache(maxsize=1)
def read_once(path: Path, **reading: Any) -> ReadFile:
    """The worker keeps the records of the latest table, as a change of a role or a weight leaves them as they are."""
    return ReadFile(path, read_records(path, ReadOptions(**reading)))


def survey(path: Path, reading: Mapping[str, Any]) -> Survey:
    """Read the table by the options in `reading`, and type its first rows."""
    found = Survey()
    may_be_baskets = True
    try:
        options = ReadOptions(**reading)
        found = replace(found, sheets=_sheets(path), sheet=reading.get("sheet"))
        may_be_baskets = not found.sheets  # ragged lines may be no table, but a sheet is one unless it is empty
        records = read_once(path, **reading).records
        cells = records.cells
        is_padded = 2 * cells.to_series(-1).null_count() > len(cells)
        may_be_baskets = cells.width > 1 and (is_padded or not records.has_names)
        chosen = (getattr(note, "facts", {}).get("chosen") for note in records.notes)
        top_rows = cells[:N_TOP_ROWS, :MOST_COLUMNS_SHOWN].rows()
        found = replace(
            found,
            sheet=found.sheet or next(filter(None, chosen), None),
            n_rows=len(cells),
            columns=dict.fromkeys(cells.columns, ColumnReading("", "", True)),
            top_rows=tuple(tuple("" if cell is None else clipped(str(cell)) for cell in row) for row in top_rows),
        )
        found = _with_roles(
            found, read_table(replace(records, cells=cells.head(MOST_ROWS)), options), records.has_names
        )
    except InputError as error:
        found = replace(found, problem=message_for(error))
    if may_be_baskets and found.fitting[0] == "explore" and _holds_baskets(path, reading):
        return replace(found, fitting=("rules",), problem="")
    return found


def _sheets(path: Path) -> tuple[str, ...]:
    content, kind = read_bytes(path)
    if kind != "workbook":
        return ()
    import fastexcel

    with suppress(fastexcel.FastExcelError):  # the table's reader says what is wrong
        return tuple(fastexcel.read_excel(content).sheet_names)
    return ()


def _with_roles(found: Survey, table: Table, has_names: bool) -> Survey:
    columns = {
        spec.name: ColumnReading(spec.role, on_the_page(spec.note), spec.role != "ignored") for spec in table.specs
    }
    guesses = log_columns(table)
    of_log = [name for name, picked in guesses.items() if all(picked.values())]
    n_used = sum(column.used for column in columns.values())
    if holds_links(table):
        fitting = ["communities"]
        if has_names:  # or else the lines may be nodes and their neighbours, which the command finds out
            guesses["communities"] = dict(zip(("source", "target"), columns, strict=False))
    elif of_log:
        fitting = [*of_log, "anomalies"]
    else:
        fitting = ["explore", "anomalies", "rules", *["reduce"] * (n_used >= FEWEST_TO_REDUCE)]
    if "rfm" in of_log:
        guesses["anomalies"] = {"within": guesses["rfm"]["customer"]}
        if mentions(guesses["rfm"]["customer"], "card"):  # a log of cards is kept to catch their abuse
            fitting = ["anomalies", *of_log]
    if "rules" not in of_log:  # an item with no basket would be taken for a list of items
        del guesses["rules"]
    return replace(found, columns=columns, fitting=tuple(fitting), guesses=guesses)


def _holds_baskets(path: Path, reading: Mapping[str, Any]) -> bool:
    with suppress(InputError):
        return read_baskets(path, options=ReadOptions(**reading)).form == "lines"
    return False
