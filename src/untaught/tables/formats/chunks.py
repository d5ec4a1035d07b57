"""A piece of a file, which any thread or machine can read on its own."""

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from untaught.core.errors import InputError
from untaught.core.messages import Message
from untaught.tables.formats.columnar import read_columnar
from untaught.tables.formats.delimited import split_text
from untaught.tables.formats.encoding import as_text
from untaught.tables.formats.files import read_bytes, reading
from untaught.tables.formats.plain_lines import as_lines, count_byte, is_plain, with_numbers
from untaught.tables.formats.row_boundaries import seek_row
from untaught.tables.grid import Grid
from untaught.tables.layout.records import Layout, Oddities, data_cells, is_empty


@dataclass(frozen=True)
class Opened:
    """A file as it was when it was opened. `tags` are the columns that its folders give, as in year=2024/."""

    path: Path
    name: str
    size: int
    changed: float
    tags: Mapping[str, str | None] = field(default_factory=dict)

    def require_unchanged(self) -> None:
        """A large file is read several times, and its rows must be the same each time."""
        with reading(self.path):
            now = self.path.stat()
        if (now.st_size, now.st_mtime) != (self.size, self.changed):
            raise InputError(f'"{self.name}" changed while it was being read. Run again once it is complete.')


class Parser(Protocol):
    """Turns a piece's text into rows, as the top of its file says."""

    def __call__(self, text: str, lines_above: int, *, starts: bool, ends: bool) -> tuple[pl.DataFrame, Oddities]:
        """`starts` and `ends` say whether the file does so here."""


@dataclass(frozen=True)
class TableParser:
    """For a table. `columns` are the final names of those that are kept, by place."""

    separator: str
    layout: Layout
    columns: Mapping[int, str]

    def __call__(self, text: str, lines_above: int, *, starts: bool, ends: bool) -> tuple[pl.DataFrame, Oddities]:
        grid = _widened(split_text(text, self.separator, lines_above), len(self.layout.names))
        cells, oddities = data_cells(grid, self.layout, starts=starts, ends=ends)
        for at, column in enumerate(cells):
            if at not in self.columns and not is_empty(column):
                row = int(grid.cells.to_series(at).str.strip_chars().fill_null("").ne("").arg_max() or 0)
                raise InputError(
                    f"{grid.where(row)} fills column {at + 1:,}, which has no name and is empty at the top. "
                    "Name the column, or put quotes around cells that hold the separator."
                )
        return pl.DataFrame([cells.to_series(at).alias(final) for at, final in self.columns.items()]), oddities


@dataclass(frozen=True)
class Spelling:
    """What the top of a text file says of all its pieces."""

    encoding: str
    separator: str
    parse: Parser


@dataclass(frozen=True)
class Batch:
    """A piece's data rows, how many lines it had, and whether they were plain enough for a short cut."""

    cells: pl.DataFrame
    n_lines: int
    oddities: Oddities = field(default_factory=Oddities)
    is_plain: bool = False
    n_left_out: int = 0  # by the reader's filter


@dataclass(frozen=True)
class TextPiece:
    """The rows of a text file from about byte `start` to about byte `stop`.

    A packed file cannot be entered midway, so its pieces bring their `content`, unless there is only one.
    """

    origin: Opened
    spelling: Spelling
    starts: bool
    ends: bool
    start: int = 0
    stop: int = 0
    content: bytes | None = None

    def read(self, lines_above: int = 0) -> Batch:
        """`lines_above` are for the numbers in messages."""
        name = self.origin.name
        spelling = self.spelling
        content = self._bytes()
        text = as_text(content, name, spelling.encoding, lines_above)
        with in_file(name):
            cells, oddities = spelling.parse(text or "\n", lines_above, starts=self.starts, ends=self.ends)
        if b"\r" in content:
            content = text.encode()
        may_be_plain = (
            not (self.starts or self.ends) and oddities == Oddities() and isinstance(spelling.parse, TableParser)
        )
        is_utf8 = spelling.encoding.startswith("utf-8") or text.isascii()
        return Batch(
            cells,
            count_byte(content, "\n"),
            oddities,
            may_be_plain and is_utf8 and is_plain(content, spelling.separator, cells),
        )

    def plain_bytes(self) -> bytes:
        """The content of a piece that was found plain."""
        content = self._bytes()
        return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content

    def _bytes(self) -> bytes:
        if self.content is not None:
            return self.content
        origin = self.origin
        origin.require_unchanged()
        if self.starts and self.ends:
            return read_bytes(origin.path)[0]
        with reading(origin.path), origin.path.open("rb") as file:
            separator = self.spelling.separator.encode()
            start, stop = (seek_row(file, place, origin.size, separator) for place in (self.start, self.stop))
            file.seek(start)
            return file.read(max(stop - start, 0))


@dataclass(frozen=True)
class ColumnarPiece:
    """Rows `start` to `stop` of a Parquet or Arrow file."""

    origin: Opened
    start: int
    stop: int

    @property
    def starts(self) -> bool:
        """Whether the file starts here."""
        return self.start == 0

    def read(self, lines_above: int = 0) -> Batch:
        """The argument is that of a text's piece: these files have no lines."""
        self.origin.require_unchanged()
        cells = read_columnar(self.origin.path, self.origin.name, self.start, self.stop).cells
        return Batch(cells, cells.height)


@dataclass(frozen=True)
class HeldPiece:
    """All rows of a file that can only be read whole, such as a workbook."""

    origin: Opened
    cells: pl.DataFrame
    starts: bool = True

    def read(self, lines_above: int = 0) -> Batch:
        """The argument is that of a text's piece."""
        return Batch(self.cells, self.cells.height)


Piece = TextPiece | ColumnarPiece | HeldPiece


@dataclass(frozen=True)
class Reader:
    """Reads the pieces of one table, each with the same columns in the same order and types. `keep` picks rows."""

    schema: Mapping[str, pl.DataType]
    keep: Callable[[pl.DataFrame], pl.Series] | None = None

    def __call__(self, piece: Piece, lines_above: int = 0) -> Batch:
        batch = piece.read(lines_above)
        tags = piece.origin.tags
        own = {column.name: column for column in batch.cells}
        columns = (
            own[name] if name in own else pl.repeat(tags.get(name), batch.cells.height, eager=True).alias(name)
            for name in self.schema
        )
        cells = pl.DataFrame([column.cast(self.schema[column.name]) for column in columns])
        if self.keep:
            kept = cells.filter(self.keep(cells))
            return replace(batch, cells=kept, is_plain=False, n_left_out=cells.height - kept.height)
        return replace(batch, cells=cells, is_plain=batch.is_plain and cells.columns == batch.cells.columns)

    def with_numbers(self, numbers: Mapping[str, Any], marked: tuple[Any, bool]) -> pl.DataFrame:
        """The cells of a piece, marked as plain or not. The columns `numbers` may come parsed."""
        piece, was_plain = marked
        cells = (
            with_numbers(piece.plain_bytes(), piece.spelling.separator, [*self.schema], numbers) if was_plain else None
        )
        return self(piece).cells if cells is None else cells

    def for_csv(self, marked: tuple[Any, bool]) -> pl.DataFrame:
        """The cells of a piece, marked as plain or not; or else the lines of CSV that they would make."""
        piece, was_plain = marked
        lines = as_lines(piece.plain_bytes(), piece.spelling.separator) if was_plain else None
        return self(piece).cells if lines is None else lines


@contextmanager
def in_file(name: str) -> Generator[None]:
    """Name the file in which a line is at fault: a folder has many."""
    try:
        yield
    except InputError as error:
        raise type(error)(Message('In "{name}": {cause}', name=name, cause=error.args[0])) from None


def _widened(grid: Grid, width: int) -> Grid:
    """A piece is as wide as its longest row, which may differ from the top's."""
    cells = grid.cells
    if cells.width == width:
        return grid
    blanks = [pl.lit(None, pl.String).alias(f"column_{at + 1}") for at in range(cells.width, width)]
    short_rows = np.arange(cells.height if blanks else 0)
    return replace(grid, cells=cells.with_columns(blanks), short_rows=short_rows)
