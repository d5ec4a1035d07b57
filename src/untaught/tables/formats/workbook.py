"""From an Excel or OpenDocument workbook to a grid of strings."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING

import polars as pl

from untaught.core.errors import InputError, unknown_name
from untaught.core.messages import Message
from untaught.tables.formats.files import FORMATS, ZIP
from untaught.tables.formats.sheet_marks import (
    binary_extent,
    column_number,
    found_tags,
    old_excel_book,
    open_document_tags,
    read_marks,
)
from untaught.tables.formats.sheet_view import NAMING_ROWS, as_seen, names_in
from untaught.tables.grid import Grid
from untaught.tables.hints import name_key
from untaught.tables.limits import require_sheet
from untaught.tables.options import ReadOptions

if TYPE_CHECKING:
    from fastexcel import ExcelReader, ExcelSheet

FILLED_CELL = r'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,6})([0-9]{1,10})"(?:[^>]*[^>/])?>'
DAY_ZERO = "1899-12-31 "
LATER_MOMENT = r"^(?:19[2-9]|2[0-9]{2})[0-9]-[0-9]{2}-"
EARLY_MOMENT = r"^(?:189|190|191)[0-9]-[0-9]{2}-[0-9]{2} "  # what a duration of up to twenty years comes as


def read_sheet(content: bytes, name: str, options: ReadOptions, expected: Collection[str] = ()) -> Grid:
    """The cells of one sheet: the one asked for, or else the first visible one of at least half the largest's size.

    Where some sheets have all the `expected` names, the others do not count.
    """
    import fastexcel

    sheet = options.sheet
    try:
        if content.startswith(ZIP):
            _require_compact_sheets(content)
        else:  # xlrd notices sectors that lead in a circle, which our reader of values follows until memory ends
            old_excel_book(content)
        book = fastexcel.read_excel(content)
        chosen = _likeliest_sheet(book, expected) if sheet is None else _named_sheet(book.sheet_names, sheet)
        grid, margin = _values(book, chosen)
        marks = read_marks(content, chosen, book.sheet_names.index(chosen))
    except InputError:
        raise
    except BaseException as error:
        # The readers fail in many ways on damaged bytes, and one's panics are of a class that cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f'"{name}" is damaged, has a password or is not a workbook. {FORMATS}') from error
    if not grid.cells.is_empty():
        grid = as_seen(grid, marks, margin, options, expected)
    if grid.cells.is_empty():
        raise InputError(f'Sheet "{chosen}" of "{name}" is empty, or all of its columns are hidden.')
    if sheet is None and len(book.sheet_names) > 1:
        template = 'Sheet "{chosen}" was read, of {n_sheets}; {sheet} picks another.'
        return replace(grid, notes=(Message(template, chosen=chosen, n_sheets=len(book.sheet_names)), *grid.notes))
    return grid


def _require_compact_sheets(content: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(content))
    for part in archive.namelist():
        if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.(?:xml|bin)", part):
            with archive.open(part) as stream:
                require_sheet(*(binary_extent if part.endswith(".bin") else _extent)(stream))
        elif part == "content.xml":
            for n_rows, n_columns in _open_document_extents(archive.read(part)):
                require_sheet(n_rows, n_columns)


def _extent(xml: IO[bytes]) -> tuple[int, int]:
    """By the cells: many writers declare no corner or a wrong one, and Excel's counts cells that only have a format."""
    n_rows = 0
    last = ""
    for tags in found_tags(xml, FILLED_CELL):
        if len(tags):
            letters, rows = tags.str.extract_groups(FILLED_CELL).struct.unnest()
            n_rows = max(n_rows, int(rows.cast(pl.Int64).to_numpy().max()))
            last = max(last, *(each.rjust(6) for each in letters.unique()))
    return n_rows, column_number(last.strip())


def _open_document_extents(xml: bytes) -> list[tuple[int, int]]:
    """One tag may stand for a million rows."""
    filled = open_document_tags(xml).filter(pl.col("tag").str.contains("value-type"), kind="cell")
    return filled.group_by("sheet").agg(pl.max("row", "column")).drop("sheet").rows()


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
        if wanted and sizes[name] and wanted <= names_in(sheet.to_polars()):
            named[name] = sizes[name]
    sizes = named or sizes
    most = max(sizes.values())  # a workbook with no sheets is damaged
    return next(name for name, size in sizes.items() if 2 * size >= most)


def _values(book: ExcelReader, name: str) -> tuple[Grid, int]:
    """The grid, and the number of blank columns at its left, which the reader leaves out."""
    load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
    sheet = load(dtypes="string")
    texts = sheet.to_polars()
    if texts.is_empty():
        return Grid(texts), 0
    numbers = load(dtypes="float").to_polars()
    truths = load(dtypes="boolean").to_polars()
    texts = _with_durations(texts, load)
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
    cells, is_fraction = long.select(exact.otherwise(plain).alias("cell"), is_stored & (number != number.floor()))
    has_fraction = is_fraction.fill_null(False).to_numpy().reshape(texts.width, -1)
    columns = {f"column_{at + 1}": cells.slice(at * texts.height, texts.height) for at in range(texts.width)}
    fractions = frozenset(key for at, key in enumerate(columns) if has_fraction[at].any())
    return Grid(pl.DataFrame(columns), stored_fractions=fractions), sheet.selected_columns[0].absolute_index


def _with_durations(texts: pl.DataFrame, load: Callable[..., ExcelSheet]) -> pl.DataFrame:
    """As a string, 30:00 hours is a moment in 1900, so such columns are written again as hours, minutes and seconds.

    They have a format such as [h]:mm, which the reader tells only of single rows, or they hold times of day too.
    """
    formats: dict[int, list[str]] = {}
    spans = pl.DataFrame()
    for at, column in enumerate(texts):
        is_time = column.str.starts_with(DAY_ZERO)
        is_early = column.str.contains(EARLY_MOMENT)
        if not len(rows := (is_early & ~is_time).arg_true()):
            continue
        if column.str.contains(LATER_MOMENT).any():
            continue
        if not is_time.any():
            if rows[0] not in formats:
                formats[rows[0]] = [each.dtype for each in load(skip_rows=rows[0], n_rows=1).selected_columns]
            if formats[rows[0]][at] != "duration":
                continue
        spans = load(dtypes="duration").to_polars() if spans.is_empty() else spans
        span = (spans.to_series(at).dt.total_milliseconds() / 1000).round().cast(pl.Int64)
        parts = (span.abs() // 3600, span.abs() // 60 % 60, span.abs() % 60)
        clock = pl.concat_str([part.cast(pl.String).str.zfill(2) for part in parts], separator=":")
        signed = pl.when(span < 0).then("-" + clock).otherwise(clock)
        texts = texts.with_columns(
            pl.when(is_early & span.is_not_null()).then(signed).otherwise(column).alias(column.name)
        )
    return texts
