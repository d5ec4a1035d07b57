"""From an Excel or OpenDocument workbook to a grid of strings."""

from __future__ import annotations

import io
import re
import struct
import zipfile
from collections.abc import Collection
from typing import IO, TYPE_CHECKING

import polars as pl

from untaught.core.errors import InputError, unknown_name
from untaught.tables.formats.files import DAMAGED, FORMATS, ZIP
from untaught.tables.grid import Grid
from untaught.tables.hints import name_key
from untaught.tables.limits import require_sheet

if TYPE_CHECKING:
    from fastexcel import ExcelReader

FILLED_CELL = r'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,6})([0-9]{1,10})"(?:[^>]*[^>/])?>'
BINARY_EXTENT = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)  # the record of an .xlsb sheet's first and last cell
OPEN_DOCUMENT_TAG = r"<table:(?:table|table-row|(?:covered-)?table-cell)(?:[\s/][^>]*)?>"
SCANNED_AT_ONCE = 2**24
NAMING_ROWS = 30
DAY_ZERO = "1899-12-31 "
FIRST_MONTH = "1900-01-"


def read_sheet(content: bytes, name: str, sheet: str | int | None = None, expected: Collection[str] = ()) -> Grid:
    """The cells of one sheet: the one asked for, or else the first visible one of at least half the largest's size.

    Where some sheets have all the `expected` names, the others do not count.
    """
    import fastexcel

    try:
        if content.startswith(ZIP):
            _require_compact_sheets(content)
        book = fastexcel.read_excel(content)
        chosen = _likeliest_sheet(book, expected) if sheet is None else _named_sheet(book.sheet_names, sheet)
        cells, stored_fractions = _cells(book, chosen)
    except InputError:
        raise
    except BaseException as error:
        # The reader's panics are of a class that cannot be imported.
        if not isinstance(error, (fastexcel.FastExcelError, *DAMAGED)) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f'"{name}" is damaged, has a password or is not a workbook. {FORMATS}') from error
    if cells.is_empty():
        raise InputError(f'Sheet "{chosen}" of "{name}" is empty.')
    notes = ()
    if sheet is None and len(book.sheet_names) > 1:
        notes = (f'Sheet "{chosen}" was read, of {len(book.sheet_names)}; --sheet picks another.',)
    return Grid(cells, notes, stored_fractions=stored_fractions)


def _require_compact_sheets(content: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(content))
    for part in archive.namelist():
        if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.(?:xml|bin)", part):
            with archive.open(part) as stream:
                require_sheet(*(_binary_extent if part.endswith(".bin") else _extent)(stream))
        elif part == "content.xml":
            for n_rows, n_columns in _open_document_extents(archive.read(part)):
                require_sheet(n_rows, n_columns)


def _extent(xml: IO[bytes]) -> tuple[int, int]:
    """By the cells: many writers declare no corner or a wrong one, and Excel's counts cells that only have a format."""
    n_rows = 0
    last = ""
    while chunk := xml.read(SCANNED_AT_ONCE):
        tags = pl.Series([chunk.decode("latin-1")]).str.extract_all(FILLED_CELL)[0]
        if len(tags):
            letters, rows = tags.str.extract_groups(FILLED_CELL).struct.unnest()
            n_rows = max(n_rows, rows.cast(pl.Int64).max())
            last = max(last, *(each.rjust(6) for each in letters.unique()))
    return n_rows, sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(last.strip())))


def _open_document_extents(xml: bytes) -> list[tuple[int, int]]:
    """One tag may stand for a million rows."""
    tag = pl.col("tag")
    is_row, is_cell = (tag.str.contains(f"^<[^ >]*-{kind}") for kind in ("row", "cell"))
    times = tag.str.extract('-repeated="([0-9]{1,12})').cast(pl.Int64).fill_null(1)
    tags = pl.Series("tag", [xml.decode("latin-1")]).str.extract_all(OPEN_DOCUMENT_TAG)[0].alias("tag").to_frame()
    tags = tags.with_columns(sheet=(~is_row & ~is_cell).cum_sum(), line=is_row.cum_sum())
    ends = tags.with_columns(
        row=(times * is_row).cum_sum().over("sheet"), column=(times * is_cell).cum_sum().over("line")
    )
    filled = ends.filter(is_cell & tag.str.contains("value-type"))
    return filled.group_by("sheet").agg(pl.max("row", "column")).drop("sheet").rows()


def _binary_extent(records: IO[bytes]) -> tuple[int, int]:
    found = BINARY_EXTENT.search(records.read(4096))
    _, last_row, _, last_column = struct.unpack("<4I", found[1] if found else bytes(16))
    return last_row + 1, last_column + 1


def _named_sheet(names: list[str], sheet: str | int) -> str:
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise unknown_name("sheet", str(sheet), names)


def _likeliest_sheet(book: ExcelReader, expected: Collection[str]) -> str:
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    sizes = {}
    named = {}
    wanted = set(map(name_key, expected))
    for name in book.sheet_names:
        sheet = book.load_sheet(name, header_row=None, dtypes="string", n_rows=NAMING_ROWS)
        sizes[name] = sheet.width * sheet.total_height if sheet.visible == "visible" else 0
        if (
            wanted
            and sizes[name]
            and wanted <= {name_key(cell) for row in sheet.to_polars().rows() for cell in row if cell}
        ):
            named[name] = sizes[name]
    sizes = named or sizes
    most = max(sizes.values())  # a workbook with no sheets is damaged
    return next(name for name, size in sizes.items() if 2 * size >= most)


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
    text = pl.col("text")
    number = pl.col("number")
    is_stored = pl.col("truth").is_not_null()  # text has no truth value
    # As strings, numbers come rounded to nine decimals, and times of day come with Excel's day zero.
    exact = pl.when(is_stored & (text.cast(pl.Float64, strict=False) != number)).then(number.cast(pl.String))
    plain = text.str.strip_prefix(DAY_ZERO).str.strip_suffix(" 00:00:00")
    if long["text"].str.starts_with(FIRST_MONTH).any():
        # Beside times, a moment in Excel's first month is a duration of a day or more.
        has_times = text.str.starts_with(DAY_ZERO).any().over(pl.int_range(pl.len()) // texts.height)
        days, hours = (text.str.slice(start, 2).cast(pl.Int32, strict=False) for start in (8, 11))
        duration = pl.concat_str(24 * days + hours, text.str.slice(13))
        plain = pl.when(has_times & text.str.starts_with(FIRST_MONTH)).then(duration).otherwise(plain)
    cells, is_fraction = long.select(exact.otherwise(plain).alias("cell"), is_stored & (number != number.floor()))
    has_fraction = is_fraction.fill_null(False).to_numpy().reshape(texts.width, -1)
    columns = {f"column_{at + 1}": cells.slice(at * texts.height, texts.height) for at in range(texts.width)}
    return pl.DataFrame(columns), frozenset(key for at, key in enumerate(columns) if has_fraction[at].any())
