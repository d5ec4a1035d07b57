"""A piece of a CSV or Parquet file, which any thread or machine can read on its own."""

from collections.abc import Collection, Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from untaught.core.errors import InputError
from untaught.tables.formats.delimited import split_text
from untaught.tables.formats.files import as_text, detect_encoding, read_bytes, reading
from untaught.tables.formats.frames import from_frame, reading_parquet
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
    tags: Mapping[str, str] = field(default_factory=dict)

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
class ColumnParser:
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
    """What the top of a text file says of all its pieces. `encoding` is empty where the top is ASCII."""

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

    def read(self, fallback: str = "", lines_above: int = 0) -> Batch:
        """`fallback` is the encoding of whatever is not UTF-8 in a file whose top is ASCII."""
        name = self.origin.name
        spelling = self.spelling
        content = self._bytes()
        encoding = spelling.encoding or (fallback if fallback and not _is_utf8(content) else "utf-8")
        text = as_text(content, name, encoding, lines_above)
        with in_file(name):
            cells, oddities = spelling.parse(text or "\n", lines_above, starts=self.starts, ends=self.ends)
        if b"\r" in content:
            content = text.encode()
        may_be_plain = (
            not (self.starts or self.ends) and oddities == Oddities() and isinstance(spelling.parse, ColumnParser)
        )
        is_utf8 = encoding.startswith("utf-8") or text.isascii()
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

    def guess_encoding(self) -> str:
        """What this piece seems to be in, if the file's top left that open and it is not UTF-8."""
        content = b"" if self.spelling.encoding else self._bytes()
        return "" if _is_utf8(content) else detect_encoding(content, self.origin.name)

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
class ParquetPiece:
    """Rows `start` to `stop` of a Parquet file."""

    origin: Opened
    start: int
    stop: int

    @property
    def starts(self) -> bool:
        """Whether the file starts here."""
        return self.start == 0

    def read(self, fallback: str = "", lines_above: int = 0) -> Batch:
        """The arguments are those of a text's piece: Parquet has neither encodings nor lines."""
        self.origin.require_unchanged()
        with reading_parquet(self.origin.name):
            cells = scan_parquet(self.origin.path).slice(self.start, self.stop - self.start).collect()
        return Batch(from_frame(cells).cells, cells.height)

    def guess_encoding(self) -> str:
        """Parquet is always in UTF-8."""
        return ""


Piece = TextPiece | ParquetPiece


@dataclass(frozen=True)
class Reader:
    """Reads the pieces of one table, each with the same columns in the same order and types."""

    schema: Mapping[str, pl.DataType]
    fallback: str = ""

    def __call__(self, piece: Piece, lines_above: int = 0) -> Batch:
        batch = piece.read(self.fallback, lines_above)
        tags = piece.origin.tags
        own = {column.name: column for column in batch.cells}
        columns = (
            own[name] if name in own else pl.repeat(tags[name], batch.cells.height, eager=True).alias(name)
            for name in self.schema
        )
        cells = pl.DataFrame([column.cast(self.schema[column.name]) for column in columns])
        return replace(batch, cells=cells, is_plain=batch.is_plain and cells.columns == batch.cells.columns)

    def with_numbers(self, numbers: Collection[str], marked: tuple[Any, bool]) -> pl.DataFrame:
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

    def mended(self, piece: Piece, lines_above: int) -> "Reader":
        """A reader for which a piece that failed does not; or else its error, with the right line."""
        reader = replace(self, fallback=self.fallback or piece.guess_encoding())
        reader(piece, lines_above)
        return reader


@contextmanager
def in_file(name: str) -> Generator[None]:
    """Name the file in which a line is at fault: a folder has many."""
    try:
        yield
    except InputError as error:
        raise type(error)(f'In "{name}": {error}') from None


def scan_parquet(path: Path) -> pl.LazyFrame:
    """One file, whatever its name and its folders' names look like."""
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _is_utf8(content: bytes) -> bool:
    return content.isascii() or len(content.decode(errors="ignore").encode()) == len(content)


def _widened(grid: Grid, width: int) -> Grid:
    """A piece is as wide as its longest row, which may differ from the top's."""
    cells = grid.cells
    if cells.width == width:
        return grid
    blanks = [pl.lit(None, pl.String).alias(f"column_{at + 1}") for at in range(cells.width, width)]
    short_rows = np.arange(cells.height if blanks else 0)
    return replace(grid, cells=cells.with_columns(blanks), short_rows=short_rows)
