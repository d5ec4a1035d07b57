"""A result as one Excel workbook: its profile, its table and its unusual rows. No cell is a formula or a link."""

from __future__ import annotations

import math
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from untaught.core.sheet_size import require_room
from untaught.store.csv_file import as_written
from untaught.store.rows_file import our_column
from untaught.stream.many_rows import ManyRows
from untaught.tables.parse.labels import as_strings, has_endless_dates

if TYPE_CHECKING:
    from untaught.findings.profile import ProfileLine, ProfileTable
    from untaught.findings.whole import Findings

MOST_DIGITS = 15  # Excel rounds a longer number
SHADES = {0: {}, 1: {"bg_color": "#f8d9b4"}, -1: {"bg_color": "#c9dff2"}}
TEXT = {"num_format": "@"}  # so that a cell stays text when it is edited, too
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?$"
_MAY_BE_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"


def write_workbook(findings: Findings, name: str, table: pl.DataFrame | ManyRows, path: Path) -> None:
    """`name` is the table's, and becomes its sheet's."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if isinstance(table, ManyRows):
        require_room(table.parts.n_rows, 0)
        table = table.collect()
    require_room(table.height, table.width)
    book = Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True})
    numeric = _read_as_numbers(findings)
    try:
        with book:
            if findings.profile:
                _write_profile(_Sheet(book, "Profile"), findings, findings.profile)
            _write_table(_Sheet(book, name.title()), table, numeric)
            if findings.n_flagged is not None:
                _write_table(_Sheet(book, "Unusual rows"), _unusual(table), numeric)
    except FileCreateError as error:  # how XlsxWriter passes on a full disk
        raise error.args[0] from error


class _Sheet:
    """A worksheet whose cells are written by their type, and never by how they look."""

    def __init__(self, book: Any, name: str) -> None:
        self._book = book
        self.cells = book.add_worksheet(name)
        self._styles: dict[tuple[Any, ...], Any] = {}

    def style(self, **properties: Any) -> Any:
        if (key := tuple(properties.items())) not in self._styles:
            self._styles[key] = self._book.add_format(properties)
        return self._styles[key]

    def write(self, row: int, column: int, value: Any, style: Any = None) -> None:
        if isinstance(value, str):
            require_room(0, 0, len(value))
            self.cells.write_string(row, column, value, style)
        elif isinstance(value, float) and math.isinf(value):
            self.cells.write_string(row, column, str(value))
        elif value is not None and value == value:
            self.cells.write(row, column, value, style)


def _write_profile(sheet: _Sheet, findings: Findings, profile: ProfileTable) -> None:
    slices = findings.slices
    heading = sheet.style(bold=True, bottom=1, text_wrap=True, valign="top", **TEXT)
    titles = ["column", "level", "measure", "total", *(f"{profile.noun} {each.id}: {each.name}" for each in slices)]
    n_rows = sum(each.size for each in slices) + (findings.n_noise or 0)
    sizes = [
        ("count", "#,##0", [n_rows, *(each.size for each in slices)]),
        ("share", "0.0%", [1, *(each.share for each in slices)]),
    ]
    sheet.cells.set_column(0, 1, 24)
    sheet.cells.set_column(3, len(titles) - 1, 20)
    sheet.cells.freeze_panes(1, 3)
    for at, title in enumerate(titles):
        sheet.write(0, at, title, heading)
    for row, (measure, form, values) in enumerate(sizes, 1):
        for at, value in enumerate(["(rows)", None, measure, *values]):
            sheet.write(row, at, value, sheet.style(num_format=form))
    for row, line in enumerate(profile.lines, 1 + len(sizes)):
        for at, text in enumerate((line.column, line.level, line.measure)):
            sheet.write(row, at, text, sheet.style(**TEXT))
        values = (line.total, *line.values) if line.is_quantity else line.texts
        for at, (value, mark) in enumerate(zip(values, (0, *line.marks), strict=True), 3):
            sheet.write(row, at, value, sheet.style(num_format=_form(line), align="right", **SHADES[mark]))
    sheet.write(len(profile.lines) + len(sizes) + 2, 0, f"Orange is higher, and blue lower. {profile.note}")


def _form(line: ProfileLine) -> str:
    if line.measure == "share":
        return "0.0%"
    return "#,##0" if abs(line.total) >= 3000 else "0.00" if abs(line.total) >= 0.1 else "General"  # a year is no 2,008


def _write_table(sheet: _Sheet, table: pl.DataFrame, numeric: Collection[str]) -> None:
    sheet.cells.freeze_panes(1, 0)
    sheet.cells.autofilter(0, 0, table.height, table.width - 1)
    for at, name in enumerate(table.columns):
        sheet.cells.set_column(at, at, min(max(len(name) + 4, 12), 40))
        sheet.write(0, at, name, sheet.style(bold=True, bottom=1, **TEXT))
    columns = [_for_excel(column) for column in table]
    forms = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
    styles = [sheet.style(num_format=forms.get(column.dtype.base_type(), "General")) for column in columns]
    text = sheet.style(**TEXT)
    numbers = [_numbers(column) if column.name in numeric else column.clear(len(column)) for column in columns]
    for row, (cells, figures) in enumerate(zip(_rows(columns), _rows(numbers), strict=True), 1):
        for at, (cell, figure) in enumerate(zip(cells, figures, strict=True)):
            cell = cell if figure is None else figure
            sheet.write(row, at, cell, text if isinstance(cell, str) else styles[at])


def _rows(columns: list[pl.Series]) -> Any:
    return pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)]).iter_rows()


def _for_excel(column: pl.Series) -> pl.Series:
    """What Excel would change becomes text: long whole numbers, decimals, time zones and early dates."""
    kind = column.dtype
    if kind.is_integer() or kind.is_decimal():
        is_lossy = (column.cast(pl.String).str.count_matches("[0-9]") > MOST_DIGITS).any()
    elif kind in (pl.Date, pl.Datetime):
        is_lossy = has_endless_dates(column) or getattr(kind, "time_zone", None)
        is_lossy = is_lossy or not column.dt.year().is_between(1901, 9999).all()
    else:
        return column.cast(pl.String).cast(pl.Float64) if kind == pl.Float32 else as_written(column)
    return as_strings(column) if is_lossy else column


def _numbers(column: pl.Series) -> pl.Series:
    """Where a cell of a column of numbers can mean only one number, that one. Beside 1.250 or 1,5, none can."""
    if column.dtype != pl.String:
        return column
    has_point = column.str.contains(".", literal=True)
    if has_point.any() and (
        column.str.contains(",", literal=True).any() or column.filter(has_point).str.contains(_MAY_BE_THOUSANDS).all()
    ):
        return column.clear(len(column))
    return column.cast(pl.Float64, strict=False).set(~column.str.contains(_PLAIN_NUMBER).fill_null(False), None)


def _read_as_numbers(findings: Findings) -> set[str]:
    """A file's cells are texts. IDs and codes stay so, and only these columns do not."""
    lines = findings.profile.lines if findings.profile else ()
    used = {name for name, reading in findings.columns.items() if reading.role in ("number", "ordered", "cyclic")}
    return used | {line.column for line in lines if line.measure == "mean"}


def _unusual(rows: pl.DataFrame) -> pl.DataFrame:
    """The flagged rows from the strangest, each after its number."""
    flagged = our_column(rows, "flagged").arg_true()
    order = flagged.gather(our_column(rows, "anomaly_score").gather(flagged).arg_sort(descending=True))
    name = "row"
    while name in rows.columns:
        name = f"untaught_{name}"
    return rows[order].insert_column(0, (order + 1).alias(name))
