"""What a workbook says of a sheet besides its values, and our reader of values does not: what is hidden or merged."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.etree import ElementTree

import polars as pl

from untaught.tables.formats.files import ZIP

SCANNED_AT_ONCE = 2**20  # stays in the cache, which larger chunks do not
MARKED_TAG = r"""<(?:\w+:)?(?:(?:col|mergeCell)\s|row\s[^>]*?\bhidden=["'][1t])[^>]*>"""
ATTRIBUTE = re.compile(r"""([\w-]+)=["']([^"']*)""")
OPEN_DOCUMENT_TAG = r"<table:(?:table|table-row|table-column|(?:covered-)?table-cell)(?:[\s/][^>]*)?>"
# The numbers of records in [MS-XLSB] 2.3, and the bits that hide a row (2.4.770) and a column (2.4.323).
ROW_RECORD = 0
FILLED_CELL_RECORDS = range(2, 12)
COLUMN_RECORD = 60
SHEET_RECORD = 156
MERGE_RECORD = 176
HIDDEN_ROW = 0x1000
HIDDEN_COLUMN = 0x1


@dataclass(frozen=True)
class Marks:
    """Rows and columns count from 0. Each of `merged` has its rows and its columns."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[tuple[range, range]] = field(default_factory=list)


def read_marks(content: bytes, name: str, place: int) -> Marks:
    """Those of the sheet of this `name`, which is at `place`, from 0."""
    if not content.startswith(ZIP):
        return _old_excel_marks(content, name)
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "content.xml" in archive.namelist():
        return _open_document_marks(open_document_tags(archive.read("content.xml")).filter(sheet=place + 1))
    part = _sheet_part(archive, place)
    with archive.open(part) as stream:
        return _binary_marks(stream.read()) if part.endswith(".bin") else _xml_marks(stream)


def column_number(letters: str) -> int:
    """From 1 for A."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def found_tags(xml: IO[bytes], pattern: str) -> Iterator[pl.Series]:
    """The tags that match, some at a time. An XML parser would take longer than reading the values does."""
    rest = b""
    while chunk := xml.read(SCANNED_AT_ONCE):
        whole, end, rest = (rest[-SCANNED_AT_ONCE:] + chunk).rpartition(b">")
        yield pl.Series([(whole + end).decode("latin-1")]).str.extract_all(pattern)[0]


def open_document_tags(xml: bytes) -> pl.DataFrame:
    """Each `tag` with its `kind`, its `sheet` from 1, the `times` that it repeats and its last `row` and `column`."""
    tag = pl.col("tag")
    kind = pl.col("kind")
    times = pl.col("times")
    tags = pl.Series([xml.decode("latin-1")]).str.extract_all(OPEN_DOCUMENT_TAG)[0].alias("tag").to_frame()
    tags = tags.with_columns(
        kind=tag.str.extract("^<[^ >]*-(row|column|cell)").fill_null("sheet"),
        times=tag.str.extract('-repeated="([0-9]{1,12})').cast(pl.Int64).fill_null(1),
    )
    tags = tags.with_columns(sheet=(kind == "sheet").cum_sum(), line=kind.is_in(["sheet", "row"]).cum_sum())
    return tags.with_columns(
        row=(times * (kind == "row")).cum_sum().over("sheet"),
        column=(times * kind.is_in(["cell", "column"])).cum_sum().over("line"),
    )


def binary_extent(sheet: IO[bytes]) -> tuple[int, int]:
    """How many rows and columns the filled cells of an .xlsb sheet reach, whatever corner it declares."""
    row = n_rows = n_columns = 0
    for number, body in _binary_records(sheet.read()):
        if number == ROW_RECORD:
            row = int.from_bytes(body[:4], "little")
        elif number in FILLED_CELL_RECORDS:
            n_rows = max(n_rows, row + 1)
            n_columns = max(n_columns, int.from_bytes(body[:4], "little") + 1)
    return n_rows, n_columns


def _sheet_part(archive: zipfile.ZipFile, place: int) -> str:
    """The parts' own numbers say nothing of the order of the sheets."""
    parts = {name.lower(): name for name in archive.namelist()}
    book = "workbook.xml" if "xl/workbook.xml" in parts else "workbook.bin"
    content = archive.read(parts[f"xl/{book}"])
    if book == "workbook.xml":
        sheets = ElementTree.fromstring(content).iterfind("{*}sheets/{*}sheet")
        links = [link for sheet in sheets for key, link in sheet.attrib.items() if key.endswith("}id")]
    else:
        bodies = (body for number, body in _binary_records(content) if number == SHEET_RECORD)
        links = [body[12:][: 2 * int.from_bytes(body[8:12], "little")].decode("utf-16-le") for body in bodies]
    relations = ElementTree.fromstring(archive.read(parts[f"xl/_rels/{book}.rels"]))
    target = {each.get("Id"): each.get("Target", "") for each in relations}[links[place]]
    return parts["xl/" + target.lower().removeprefix("/").removeprefix("xl/")]


def _xml_marks(xml: IO[bytes]) -> Marks:
    marks = Marks()
    for tag in (tag for tags in found_tags(xml, MARKED_TAG) for tag in tags):
        said = dict(ATTRIBUTE.findall(tag))
        if corners := re.findall(r"([A-Z]+)\$?([0-9]+)", said.get("ref", "")):
            rows = range(int(corners[0][1]) - 1, int(corners[-1][1]))
            marks.merged.append((rows, range(column_number(corners[0][0]) - 1, column_number(corners[-1][0]))))
        elif "r" in said:
            marks.hidden_rows.append(range(int(said["r"]) - 1, int(said["r"])))
        elif "min" in said and (said.get("hidden") in ("1", "true") or float(said.get("width", 1)) == 0):
            marks.hidden_columns.append(range(int(said["min"]) - 1, int(said["max"])))
    return marks


def _binary_marks(content: bytes) -> Marks:
    marks = Marks()
    for number, body in _binary_records(content):
        if number == ROW_RECORD:
            row, _, _, flags = struct.unpack_from("<2I2H", body)
            if flags & HIDDEN_ROW:
                marks.hidden_rows.append(range(row, row + 1))
        elif number == COLUMN_RECORD:
            left, right, width, _, flags = struct.unpack_from("<4IH", body)
            if flags & HIDDEN_COLUMN or not width:
                marks.hidden_columns.append(range(left, right + 1))
        elif number == MERGE_RECORD:
            top, bottom, left, right = struct.unpack_from("<4I", body)
            marks.merged.append((range(top, bottom + 1), range(left, right + 1)))
    return marks


def _binary_records(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record's number and body. The number and the body's size come first, seven bits to a byte."""
    at = 0
    while at < len(content):
        number, at = _seven_bit_number(content, at)
        size, at = _seven_bit_number(content, at)
        yield number, content[at : at + size]
        at += size


def _seven_bit_number(content: bytes, at: int) -> tuple[int, int]:
    if content[at] < 128:
        return content[at], at + 1
    higher, end = _seven_bit_number(content, at + 1)
    return content[at] - 128 + 128 * higher, end


def _open_document_marks(tags: pl.DataFrame) -> Marks:
    marks = Marks()
    marked = tags.filter(pl.col("tag").str.contains('-spanned="|:visibility="(?:collapse|filter)'))
    for tag, kind, times, row, column in marked.select("tag", "kind", "times", "row", "column").iter_rows():
        if kind == "row":
            marks.hidden_rows.append(range(row - times, row))
        elif kind == "column":
            marks.hidden_columns.append(range(column - times, column))
        else:
            said = dict(ATTRIBUTE.findall(tag))
            rows = range(row - 1, row - 1 + int(said.get("number-rows-spanned", 1)))
            marks.merged.append((rows, range(column - 1, column - 1 + int(said.get("number-columns-spanned", 1)))))
    return marks


def old_excel_book(content: bytes) -> Any:
    """An .xls file as xlrd opens it, with no sheet read yet."""
    import xlrd

    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "ignore_workbook_corruption": True}
    return xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), **options)


def _old_excel_marks(content: bytes, name: str) -> Marks:
    """By name, as xlrd does not count sheets of charts."""
    sheet = old_excel_book(content).sheet_by_name(name)
    return Marks(
        [range(at, at + 1) for at, row in sheet.rowinfo_map.items() if row.hidden],
        [range(at, at + 1) for at, column in sheet.colinfo_map.items() if column.hidden or not column.width],
        [(range(top, bottom), range(left, right)) for top, bottom, left, right in sheet.merged_cells],
    )
