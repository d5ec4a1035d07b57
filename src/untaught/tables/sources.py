"""From any source to records: the one place that knows which reader suits which source."""

import re
from collections.abc import Collection
from dataclasses import replace
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

from untaught.core.errors import InputError
from untaught.tables.delimited import split_text
from untaught.tables.files import FORMATS, decode, read_bytes
from untaught.tables.frames import from_frame, is_json, read_json, read_parquet
from untaught.tables.grid import Grid, Records
from untaught.tables.layout import take_records
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.transpose import transposed
from untaught.tables.workbook import read_sheet

MARKUP = re.compile(r"(?i)\s*<(?:!doctype|html|table|\?xml)\b")


def source_name(source: Any) -> str:
    """A file's name without its folder; empty for a frame."""
    return Path(fsdecode(source)).name if isinstance(source, str | PathLike) else ""


def open_source(source: Any, options: ReadOptions = NO_OPTIONS) -> Grid | Records:
    """A grid for CSV and Excel, in which the header is yet to be found, and records for everything else."""
    if isinstance(source, Grid | Records):
        return source
    if not isinstance(source, str | PathLike):
        return from_frame(source)
    path = Path(fsdecode(source))
    content, kind = read_bytes(path)
    if kind == "parquet":
        return read_parquet(content, path.name)
    if kind == "workbook":
        return read_sheet(content, path.name, options.sheet)
    text, notes = decode(content, path.name, options.encoding)
    del content
    if MARKUP.match(text):
        raise InputError(f'"{path.name}" is a web page or XML, not a table. {FORMATS}')
    opened = read_json(text, path.name) if is_json(text) else split_text(text, options.separator)
    return replace(opened, notes=(*notes, *opened.notes))


def read_records(source: Any, options: ReadOptions = NO_OPTIONS, expected: Collection[str] = ()) -> Records:
    """A source's data rows under their names, with no types yet. `expected` are names that help to find the header."""
    if options.transpose and hasattr(source, "iloc") and source.index.dtype.kind == "O":
        source = source.reset_index()  # pandas keeps the names of genes there
    opened = open_source(source, options)
    if options.transpose:
        records = (
            take_records(opened, options.header, expected, one_header=True) if isinstance(opened, Grid) else opened
        )
        return transposed(records, expected)
    return take_records(opened, options.header, expected) if isinstance(opened, Grid) else opened
