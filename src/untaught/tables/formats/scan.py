"""The files of one table: how large they are, and their pieces."""

import codecs
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike, fsdecode
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import polars as pl

from untaught.core.errors import InputError
from untaught.core.wording import counted, listed
from untaught.tables import limits
from untaught.tables.formats.chunks import (
    Batch,
    ColumnParser,
    Opened,
    ParquetPiece,
    Parser,
    Piece,
    Reader,
    Spelling,
    TextPiece,
    in_file,
    scan_parquet,
)
from untaught.tables.formats.delimited import split_text
from untaught.tables.formats.files import (
    as_text,
    detect_encoding,
    guess_notes,
    kind_of,
    not_text,
    reading,
    require_no_markup,
    require_unpackable,
    unpacked_stream,
    unpacking,
)
from untaught.tables.formats.folder import table_files
from untaught.tables.formats.frames import from_frame, is_json, reading_parquet
from untaught.tables.formats.row_boundaries import row_start, whole_rows
from untaught.tables.grid import Records
from untaught.tables.layout.records import Oddities, data_cells, find_layout, kept_columns, name_cells
from untaught.tables.options import FOR_FILES, ReadOptions

TOP_BYTES = 2**20
# packed, and unpacked
MEASURED_BYTES = 2**20
MOST_MEASURED_BYTES = 2**28
PIECES_UNPACKED_WHOLE = 4  # a packed file of no more pieces than this is left to whoever reads it

# Given a file's first text: its first rows and parser if it is no table of columns, and otherwise None.
OtherForm = Callable[[str], tuple[Records, Parser] | None]


@dataclass(frozen=True)
class Bulk:
    """About how large a table is, unpacked."""

    n_bytes: float = 0
    n_rows: float = 0
    n_cells: float = 0

    def __add__(self, other: "Bulk") -> "Bulk":
        return Bulk(self.n_bytes + other.n_bytes, self.n_rows + other.n_rows, self.n_cells + other.n_cells)

    @property
    def n_pieces(self) -> int:
        """Into how many to cut it."""
        return max(round(max(self.n_bytes / limits.PIECE_BYTES, self.n_cells / limits.PIECE_CELLS)), 1)

    @property
    def n_sampled(self) -> int:
        """How many rows its sample has."""
        fitting = self.n_rows * min(limits.SAMPLE_CELLS / self.n_cells, limits.LARGE_BYTES / self.n_bytes)
        return min(max(round(fitting / 1000) * 1000, limits.LEAST_SAMPLE_ROWS), limits.SAMPLE_ROWS)

    @property
    def is_large(self) -> bool:
        """Whether to read it in pieces."""
        is_over = self.n_bytes > limits.LARGE_BYTES or self.n_cells > limits.LARGE_CELLS
        return (is_over or self.n_rows > limits.LARGE_ROWS) and self.n_rows > self.n_sampled


@dataclass(frozen=True)
class File:
    """A file whose top has been read. `top` holds its first rows, and a Parquet file has no `spelling`."""

    origin: Opened
    bulk: Bulk
    top: Records
    spelling: Spelling | None = None
    is_packed: bool = False

    @property
    def must_be_unpacked(self) -> bool:
        """Whether its pieces can be had only by reading it from the start."""
        is_long_stream = self.is_packed and self.bulk.n_pieces > PIECES_UNPACKED_WHOLE
        return self.spelling is not None and (is_long_stream or not _keeps_ascii(self.spelling.encoding))

    def pieces(self) -> Iterator[Piece]:
        """In order."""
        origin = self.origin
        spelling = self.spelling
        n_pieces = 1 if self.is_packed else self.bulk.n_pieces
        if spelling is None:
            ends = [int(self.bulk.n_rows) * at // n_pieces for at in range(n_pieces + 1)]
            yield from (ParquetPiece(origin, start, stop) for start, stop in pairwise(ends) if stop > start)
        elif self.must_be_unpacked:
            yield from self._unpacked_pieces(spelling)
        else:
            for start, stop in pairwise(origin.size * at // n_pieces for at in range(n_pieces + 1)):
                yield TextPiece(origin, spelling, start == 0, stop == origin.size, start, stop)

    def _unpacked_pieces(self, spelling: Spelling) -> Iterator[Piece]:
        origin = self.origin
        size = int(self.bulk.n_bytes / self.bulk.n_pieces)
        with reading(origin.path), origin.path.open("rb") as file, unpacking(origin.name):
            stream = unpacked_stream(file, origin.name)
            chunks = iter(lambda: stream.read(size), b"")
            if not _keeps_ascii(spelling.encoding):
                chunks = _in_utf8(chunks, spelling.encoding, origin.name)
                spelling = replace(spelling, encoding="utf-8")
            for at, (content, ends) in enumerate(whole_rows(chunks, size, spelling.separator.encode())):
                yield TextPiece(origin, spelling, at == 0, ends, content=content)


@dataclass(frozen=True)
class FileScan:
    """The files of one table, which have the same columns."""

    files: tuple[File, ...]
    reader: Reader
    notes: tuple[str, ...]

    @property
    def bulk(self) -> Bulk:
        """Of all files."""
        return sum((file.bulk for file in self.files), Bulk())

    def pieces(self) -> Iterator[Piece]:
        """In order."""
        return (piece for file in self.files for piece in file.pieces())

    def records(self, cells: pl.DataFrame, reader: Reader, tracker: "Tracker") -> Records:
        """Rows of the table, with what reading all of it has shown."""
        if not cells.height:
            raise InputError("The table has column names but no rows.")
        notes = (*self.notes, *(guess_notes(reader.fallback) if reader.fallback else ()), *tracker.oddities.notes)
        return replace(self.files[0].top, cells=cells, notes=tuple(dict.fromkeys(notes)))

    def whole(self) -> Records:
        """All rows, in memory."""
        limits.require_size(int(self.bulk.n_rows), len(self.reader.schema))
        reader = self.reader
        tracker = Tracker()
        frames = []
        for piece in self.pieces():
            lines_above = 0 if piece.starts else tracker.n_lines
            try:
                batch = reader(piece, lines_above)
            except InputError:
                batch = (reader := reader.mended(piece, lines_above))(piece)
            tracker.add(batch, piece.starts)
            frames.append(batch.cells)
        return self.records(pl.concat(frames, rechunk=True), reader, tracker)


@dataclass
class Tracker:
    """The lines of the present file so far, and the odd rows of all files."""

    n_lines: int = 0
    oddities: Oddities = Oddities()  # noqa: RUF009 (frozen)

    def add(self, batch: Batch, starts_file: bool) -> None:
        """Count the next piece."""
        above = 0 if starts_file else self.n_lines
        self.n_lines, self.oddities = above + batch.n_lines, self.oddities.followed_by(batch.oddities, above)


def bulk_of(source: Any, options: ReadOptions) -> Bulk | None:
    """The size of a CSV or Parquet file, or of a folder of them, from a glance. None for what is read only whole."""
    if options.transpose or not (origins := _origins(source)):
        return None
    bulks = [_glance(origin)[0] for origin in origins]
    return None if None in bulks else sum(filter(None, bulks), Bulk())


def scan_files(
    source: Any, options: ReadOptions, expected: Collection[str] = (), other_form: OtherForm | None = None
) -> FileScan:
    """Read the top of each file, and refuse files whose columns differ."""
    files: list[File] = []
    for origin in _origins(source):
        bulk, content, is_packed = _glance(origin)
        if bulk is None:
            raise InputError(f'"{origin.name}" is neither CSV nor Parquet, so it cannot be a part of a table.')
        names = files[0].top.cells.columns if files and files[0].top.has_names else expected
        if bulk.n_rows and kind_of(content) == "parquet":
            with reading_parquet(origin.name):
                files.append(File(origin, bulk, from_frame(scan_parquet(origin.path).head(1000).collect())))
        elif content.strip() and kind_of(content) == "text":
            text, encoding = _top_text(origin, content, options)
            with in_file(origin.name):
                top, parser = (other_form(text) if other_form else None) or _read_top(
                    text, len(content) < TOP_BYTES, options, names, files[0] if files else None
                )
            guessed = () if options.encoding or not encoding else guess_notes(encoding)
            top = replace(top, notes=(*guessed, *top.notes))
            files.append(File(origin, bulk, top, Spelling(encoding, top.separator, parser), is_packed))
    if not files:
        raise InputError(f'"{Path(source).absolute().name}" has no rows.')
    has_text = any(file.spelling for file in files)
    options.refuse(("sheet",) if has_text else FOR_FILES, "a text file" if has_text else "a Parquet file")
    tags = {name: pl.String() for name in files[0].origin.tags if name not in files[0].top.cells.columns}
    for file in files[1:]:
        _require_same_columns(files[0], file)
    notes = [note for file in files for note in file.top.notes]
    if Path(source).is_dir():
        notes.insert(0, f"Read {counted(len(files), 'file')} as one table, in the order of their names.")
    return FileScan(tuple(files), Reader(_common_types(files) | tags), tuple(dict.fromkeys(notes)))


def _origins(source: Any) -> list[Opened]:
    if not isinstance(source, str | PathLike):
        return []
    top = Path(fsdecode(source)).absolute()
    origins = []
    with reading(top):
        for path in [top] if top.is_file() else table_files(top):
            inside = path.relative_to(top.parent if path == top else top)
            found = path.stat()
            pairs = (folder.partition("=") for folder in inside.parts[:-1] if "=" in folder[1:])
            tags = {unquote(name): unquote(value) for name, _, value in pairs}
            origins.append(Opened(path, inside.as_posix(), found.st_size, found.st_mtime, tags))
    return origins


def _glance(origin: Opened) -> tuple[Bulk | None, bytes, bool]:
    """A file's size, its first bytes, and whether it is packed."""
    with reading(origin.path), origin.path.open("rb") as file, unpacking(origin.name):
        stream = unpacked_stream(file, origin.name)
        content = stream.read(TOP_BYTES)
        is_packed = stream is not file
        while content.count(b"\n") + content.count(b"\r") < 400 and len(content) < 64 * TOP_BYTES:
            if not (more := stream.read(len(content))):
                break
            content += more
        times = (_unpacked_size(stream, file, origin.size) if is_packed else origin.size) / max(len(content), 1)
    if times * len(content) > max(limits.MAX_PACKING * origin.size, limits.MAX_UNPACKED_BYTES):
        require_unpackable(times * len(content), origin.name)
    kind = kind_of(content)
    if kind == "parquet" and not is_packed:
        with reading_parquet(origin.name):
            scan = scan_parquet(origin.path)
            n_rows = scan.select(pl.len()).collect().item()
            width = len(scan.collect_schema())
        return Bulk(origin.size, n_rows, n_rows * width), content, False
    if kind != "text" or is_json(content[:1000].decode(errors="ignore").replace("\0", "").lstrip("\ufeff")):
        return None, content, is_packed
    n_lines = max(content.count(b"\n"), content.count(b"\r"), 1)
    n_marks = max(content.count(mark) for mark in (b",", b";", b"\t", b"|")) or content.count(b" ")
    return Bulk(times * max(len(content), 1), times * n_lines, times * (n_lines + n_marks)), content, is_packed


def _unpacked_size(stream: IO[bytes], file: IO[bytes], size: int) -> float:
    """From the start of the file. Unpacking reads ahead, so it takes more than the top to tell."""
    while file.tell() < MEASURED_BYTES or file.tell() == size:
        if not stream.read(MEASURED_BYTES):
            return stream.tell()
        if stream.tell() > MOST_MEASURED_BYTES:
            break
    return stream.tell() * size / file.tell()


def _top_text(origin: Opened, content: bytes, options: ReadOptions) -> tuple[str, str]:
    """The first whole rows, and the encoding."""
    is_all = len(content) < TOP_BYTES
    encoding = options.encoding or ("" if content.isascii() and b"\0" not in content else _detect(content, origin.name))
    if _keeps_ascii(encoding):
        text = as_text(content if is_all else _to_last_row(content), origin.name, encoding or "utf-8")
    else:
        content = b"".join(_in_utf8([content], encoding, origin.name, is_all))
        text = as_text(content if is_all else _to_last_row(content), origin.name, "utf-8")
    require_no_markup(text, origin.name)
    return text, encoding


def _read_top(
    text: str, is_all: bool, options: ReadOptions, expected: Collection[str], first: File | None
) -> tuple[Records, Parser]:
    """A later file without a header takes the first one's names."""
    grid = split_text(text, options.separator, 0)
    layout = find_layout(grid, options.header, expected)
    cells, _ = data_cells(grid, layout, ends=is_all)
    kept = kept_columns(layout, cells)
    top = name_cells(grid, layout, cells.head(1000).rechunk(), kept)
    if first and first.top.has_names and not top.has_names and top.cells.width == first.top.cells.width:
        names = dict(zip(top.cells.columns, first.top.cells.columns, strict=True))
        top = replace(first.top, cells=top.cells.rename(names), separator=top.separator)
    return top, ColumnParser(grid.separator, layout, dict(zip(kept, top.cells.columns, strict=True)))


def _detect(content: bytes, name: str) -> str:
    """A letter that the end of the top cuts in two must not count against its encoding."""
    return detect_encoding(content if b"\0" in content else content[: content.rfind(b"\n") + 1] or content, name)


def _to_last_row(content: bytes) -> bytes:
    """The top, up to a row's end in its last half. The separator is not known yet, so the commonest stands in."""
    separator = max((b",", b";", b"\t", b"|"), key=content.count)
    return content[: row_start(content, len(content) // 2, separator)]


def _keeps_ascii(encoding: str) -> bool:
    """Whether line ends, quotes and separators are the bytes that they are in ASCII, and no other letter has them."""
    as_text(b"\0\0\0\0", "", encoding or "utf-8")  # refuses an unknown one
    name = codecs.lookup(encoding or "utf-8").name
    return b'\n",;'.decode(name, "replace") == '\n",;' and not name.startswith(("iso2022", "utf-7", "hz"))


def _in_utf8(chunks: Any, encoding: str, name: str, is_all: bool = True) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    n_lines = 0
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            n_lines += text.count("\n")
            yield text.encode()
        decoder.decode(b"", final=is_all)
    except UnicodeDecodeError as error:
        raise not_text(name, encoding, n_lines + error.object.count(b"\n", 0, error.start) + 1) from None


def _require_same_columns(first: File, file: File) -> None:
    """Their order may differ."""
    wanted, held = ([*each.top.cells.columns, *each.origin.tags] for each in (first, file))
    lacks, adds = (
        [f'"{name}"' for name in own if name not in other] for own, other in ((wanted, held), (held, wanted))
    )
    if lacks or adds:
        how = " and ".join([*([f"lacks {listed(lacks)}"] if lacks else []), *([f"has {listed(adds)}"] if adds else [])])
        raise InputError(
            f'The files of a folder must have the same columns, but unlike "{first.origin.name}", '
            f'"{file.origin.name}" {how}. Move it out of the folder, or name one file.'
        )


def _common_types(files: Sequence[File]) -> dict[str, pl.DataType]:
    """Where files disagree on a column: the wider kind of number, or else text, which is then read as a CSV's is."""
    types = {}
    for name in files[0].top.cells.columns:
        found = {file.top.cells.get_column(name).dtype for file in files if name in file.top.cells.columns} - {
            pl.Null()
        }
        if len(found) > 1 and all(each.is_numeric() for each in found):
            found = {pl.Int64() if all(each.is_integer() and each != pl.UInt64 for each in found) else pl.Float64()}
        types[name] = found.pop() if len(found) == 1 else pl.String()
    return types
