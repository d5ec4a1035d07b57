"""From any source to records: the one place that knows which reader suits which source."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

from untaught.core.urls import is_url
from untaught.tables.formats.contents import Split, open_file
from untaught.tables.formats.delimited import split_text
from untaught.tables.formats.fetched import Fetched, fetched
from untaught.tables.formats.frames import from_frame
from untaught.tables.formats.listing import table_files
from untaught.tables.formats.scan import scan_files
from untaught.tables.grid import Grid, Records
from untaught.tables.layout.records import take_records
from untaught.tables.layout.transpose import transposed
from untaught.tables.options import FOR_FILES, NO_OPTIONS, ReadOptions
from untaught.tables.row_filter import filtered


@dataclass(frozen=True)
class ReadFile(PathLike[str]):
    """A file with its records, for a caller that runs commands on it again and again, and reads it one way."""

    path: Path
    records: Records

    def __fspath__(self) -> str:
        return str(self.path)


def source_name(source: Any) -> str:
    """A file's name without its folder, or a database's table; empty for a frame."""
    if isinstance(source, Fetched):
        return source.name
    if is_url(source):
        return ""
    return Path(fsdecode(source)).absolute().name if isinstance(source, str | PathLike) else ""


def open_source(source: Any, options: ReadOptions = NO_OPTIONS, expected: Collection[str] = ()) -> Grid | Records:
    """A grid for CSV and Excel, in which the header is yet to be found, and records for everything else."""
    return open_with(split_text, source, options, expected)


def open_with(
    split: Callable[[str, str | None], Split], source: Any, options: ReadOptions, expected: Collection[str]
) -> Split | Grid | Records:
    """The same, but delimited text is whatever `split` makes of it and the separator: a dataclass with `notes`."""
    if isinstance(source, Grid | Records):
        return source
    if isinstance(source := fetched(source, options), Fetched):
        return source.records()
    if not isinstance(source, str | PathLike):
        options.refuse(FOR_FILES, "a table in memory")
        return from_frame(source)
    path = Path(fsdecode(source))
    if table_files(path):
        return scan_files(path, options, expected).whole()
    return open_file(split, path, options, expected)


def read_records(source: Any, options: ReadOptions = NO_OPTIONS, expected: Collection[str] = ()) -> Records:
    """A source's data rows under their names, with no types yet. `expected` are names that help to find the header.

    Only those that meet `options.where` are given. A source that is records already has been through that.
    """
    if isinstance(source, ReadFile) and not expected:
        return filtered(source.records, options)
    records = _all_records(source, options, expected)
    return records if isinstance(source, Records) else filtered(records, options)


def _all_records(source: Any, options: ReadOptions, expected: Collection[str]) -> Records:
    if options.transpose and hasattr(source, "columns") and hasattr(source, "iloc") and source.index.dtype.kind == "O":
        source = source.reset_index()  # pandas keeps the names of genes there
    opened = open_source(source, options, expected)
    if options.transpose:
        records = (
            take_records(opened, options.header, expected, one_header=True) if isinstance(opened, Grid) else opened
        )
        return transposed(records, expected)
    return take_records(opened, options.header, expected) if isinstance(opened, Grid) else opened
