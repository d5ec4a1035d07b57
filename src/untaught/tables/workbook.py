"""From an Excel or OpenDocument workbook to a grid of strings."""

from __future__ import annotations

import io
import re
import zipfile
from typing import TYPE_CHECKING

import polars as pl

from untaught.core.errors import InputError, unknown_name
from untaught.tables.files import DAMAGED, FORMATS, ZIP
from untaught.tables.grid import Grid
from untaught.tables.limits import require_size

if TYPE_CHECKING:
    from fastexcel import ExcelReader

DECLARED_CORNER = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
SMALL_SHEET = 10_000_000


def read_sheet(content: bytes, name: str, sheet: str | int | None = None) -> Grid:
    """The cells of one sheet: the one asked for, or else the first visible one of at least half the largest's size."""
    import fastexcel

    try:
        if content.startswith(ZIP):
            _require_compact_sheets(content)
        book = fastexcel.read_excel(content)
        chosen = _largest_sheet(book) if sheet is None else _named_sheet(book.sheet_names, sheet)
        cells, stored_fractions = _cells(book, chosen)
    except InputError:
        raise
    except (fastexcel.FastExcelError, *DAMAGED) as error:
        raise InputError(f'"{name}" is damaged, has a password or is not a workbook. {FORMATS}') from error
    if cells.is_empty():
        raise InputError(f'Sheet "{chosen}" of "{name}" is empty.')
    notes = ()
    if sheet is None and len(book.sheet_names) > 1:
        notes = (f'Sheet "{chosen}" was read, of {len(book.sheet_names)}; --sheet picks another.',)
    return Grid(cells, notes, stored_fractions=stored_fractions)


def _require_compact_sheets(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in its far corner could exhaust the memory."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and part.endswith(".xml"):
            with archive.open(part) as stream:
                n_rows, n_columns = _extent(DECLARED_CORNER, stream.read(4096))
            # The declared corner also counts cells that only have a format.
            if n_rows * n_columns > SMALL_SHEET:
                require_size(*_extent(FILLED_CELL, archive.read(part)))


def _extent(reference: re.Pattern[bytes], xml: bytes) -> tuple[int, int]:
    n_rows, last = 0, b""
    for found in reference.finditer(xml):
        n_rows, last = max(n_rows, int(found[2])), max(last, found[1].rjust(3))
    return n_rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last.strip())))


def _named_sheet(names: list[str], sheet: str | int) -> str:
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise unknown_name("sheet", str(sheet), names)


def _largest_sheet(book: ExcelReader) -> str:
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    sizes = {}
    for name in book.sheet_names:
        sheet = book.load_sheet(name, header_row=None, dtypes="string")
        sizes[name] = sheet.width * sheet.height if sheet.visible == "visible" else 0
    return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))


def _cells(book: ExcelReader, name: str) -> tuple[pl.DataFrame, frozenset[str]]:
    texts, numbers, truths = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
        for kind in ("string", "float", "boolean")
    )
    if texts.is_empty():
        return texts, frozenset()
    # One long column is far quicker than many short ones.
    long = pl.DataFrame(
        {
            key: pl.concat(frame.get_columns())
            for key, frame in {"text": texts, "number": numbers, "truth": truths}.items()
        }
    )
    text, number = pl.col("text"), pl.col("number")
    is_stored = pl.col("truth").is_not_null()  # text has no truth value
    # As strings, numbers come rounded to nine decimals, and times of day come with Excel's day zero.
    exact = pl.when(is_stored & (text.cast(pl.Float64, strict=False) != number)).then(number.cast(pl.String))
    plain = text.str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00")
    cells, is_fraction = long.select(exact.otherwise(plain).alias("cell"), is_stored & (number != number.floor()))
    has_fraction = is_fraction.fill_null(False).to_numpy().reshape(texts.width, -1)
    columns = {f"column_{at + 1}": cells.slice(at * texts.height, texts.height) for at in range(texts.width)}
    return pl.DataFrame(columns), frozenset(key for at, key in enumerate(columns) if has_fraction[at].any())
