"""The files of one table, and their pieces."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
from urllib.parse import unquote

import polars as pl

from untaught.core.errors import InputError
from untaught.core.messages import Assumption
from untaught.core.wording import counted, listed
from untaught.tables import limits
from untaught.tables.formats.chunks import (
    Batch,
    ColumnarPiece,
    HeldPiece,
    Opened,
    Parser,
    Piece,
    Reader,
    Spelling,
    TableParser,
    TextPiece,
    in_file,
)
from untaught.tables.formats.columnar import read_columnar
from untaught.tables.formats.contents import open_file
from untaught.tables.formats.delimited import split_text
from untaught.tables.formats.encoding import as_text, guess_encoding, in_utf8, keeps_ascii, require_no_markup
from untaught.tables.formats.files import kind_of, open_unpacked, reading
from untaught.tables.formats.glance import Bulk, glance
from untaught.tables.formats.listing import (
    JSON_NAME,
    PART_NAME,
    files_in,
    may_be_part,
    naming,
    readable,
    require_no_log,
    table_files,
)
from untaught.tables.formats.row_boundaries import row_start, whole_rows
from untaught.tables.grid import Grid, Records
from untaught.tables.layout.records import Oddities, data_cells, find_layout, kept_columns, name_cells, take_records
from untaught.tables.options import FOR_FILES, ReadOptions

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
TOP_RECORDS = 1000
PIECES_UNPACKED_WHOLE = 4  # a packed file of no more pieces than this is left to whoever reads it

# Given a file's first text: its first rows and parser if it is no table of columns, and otherwise None.
OtherForm = Callable[[str], tuple[Records, Parser] | None]


@dataclass(frozen=True)
class File:
    """A file whose top has been read. `top` holds its first rows, or all if it `is_held`. Text has a `spelling`."""

    origin: Opened
    bulk: Bulk
    top: Records
    spelling: Spelling | None = None
    is_packed: bool = False
    is_held: bool = False

    @property
    def must_be_unpacked(self) -> bool:
        """Whether its pieces can be had only by reading it from the start."""
        is_long_stream = self.is_packed and self.bulk.n_pieces > PIECES_UNPACKED_WHOLE
        return self.spelling is not None and (is_long_stream or not keeps_ascii(self.spelling.encoding))

    def pieces(self) -> Iterator[Piece]:
        """In order."""
        origin = self.origin
        spelling = self.spelling
        n_pieces = 1 if self.is_packed else self.bulk.n_pieces
        if self.is_held:
            yield HeldPiece(origin, self.top.cells)
        elif spelling is None:
            ends = [int(self.bulk.n_rows) * at // n_pieces for at in range(n_pieces + 1)]
            yield from (ColumnarPiece(origin, start, stop) for start, stop in pairwise(ends) if stop > start)
        elif self.must_be_unpacked:
            yield from self._unpacked_pieces(spelling)
        else:
            for start, stop in pairwise(origin.size * at // n_pieces for at in range(n_pieces + 1)):
                yield TextPiece(origin, spelling, start == 0, stop == origin.size, start, stop)

    def _unpacked_pieces(self, spelling: Spelling) -> Iterator[Piece]:
        origin = self.origin
        size = int(self.bulk.n_bytes / self.bulk.n_pieces)
        with open_unpacked(origin.path, origin.name) as (stream, _):
            chunks = iter(lambda: stream.read(size), b"")
            if not keeps_ascii(spelling.encoding):
                chunks = in_utf8(chunks, spelling.encoding, origin.name)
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

    def records(self, cells: pl.DataFrame, tracker: "Tracker") -> Records:
        """Rows of the table, with what reading all of it has shown."""
        if not cells.height:
            raise InputError("The table has column names but no rows.")
        notes = (*self.notes, *tracker.oddities.notes)
        return replace(self.files[0].top, cells=cells, notes=tuple(dict.fromkeys(notes)))

    def whole(self) -> Records:
        """All rows, in memory."""
        limits.require_size(int(self.bulk.n_rows), len(self.reader.schema))
        tracker = Tracker()
        frames = []
        for piece in self.pieces():
            batch = self.reader(piece, 0 if piece.starts else tracker.n_lines)
            tracker.add(batch, piece.starts)
            frames.append(batch.cells)
        return self.records(pl.concat(frames, rechunk=True), tracker)


@dataclass
class Tracker:
    """The lines of the present file so far, and the odd rows of all files."""

    n_lines: int = 0
    oddities: Oddities = Oddities()  # noqa: RUF009 (frozen)

    def add(self, batch: Batch, starts_file: bool) -> None:
        """Count the next piece."""
        above = 0 if starts_file else self.n_lines
        self.n_lines = above + batch.n_lines
        self.oddities = self.oddities.followed_by(batch.oddities, above)


@runtime_checkable
class Scannable(Protocol):
    """Rows that are no file, but can be read in pieces as one is."""

    bulk: Bulk

    def scan(self) -> FileScan:
        """Its pieces."""


def bulk_of(source: Any, options: ReadOptions) -> Bulk | None:
    """The size of a CSV, Parquet or Arrow file, or a folder of them, at a glance. None for what is read only whole."""
    if isinstance(source, Scannable) and not options.transpose:
        return source.bulk
    if options.transpose or not isinstance(source, str | PathLike):
        return None
    top = Path(fsdecode(source)).absolute()
    bulks = [glance(_opened(path, top))[0] for path in ([top] if top.is_file() else table_files(top))]
    return sum(filter(None, bulks), Bulk()) if any(bulks) else None


def scan_files(
    source: Any, options: ReadOptions, expected: Collection[str] = (), other_form: OtherForm | None = None
) -> FileScan:
    """Read the top of each file. Each of a folder's files is a part of the table, or is named in a note."""
    if isinstance(source, Scannable):
        return source.scan()
    top = Path(fsdecode(source)).absolute()
    paths = [top] if top.is_file() else files_in(top)
    sure = [top] if top.is_file() else table_files(top)
    require_no_log(top, paths)
    found: dict[Path, File] = {}
    for path in sure:
        first = next(iter(found.values()), None)
        if file := _open(_opened(path, top), options, expected, other_form, first):
            _require_same_columns(first or file, file)
            found[path] = file
    if not found:
        raise InputError(f'"{top.name}" has no rows.')
    first = next(iter(found.values()))
    stems = set(map(_stem, sure))  # sales.xlsx beside sales.csv has the same rows
    for path in paths:
        if path not in found and _stem(path) not in stems and may_be_part(path, top):
            with suppress(InputError):
                if file := _open(_opened(path, top), options, expected, other_form, first):
                    _require_same_columns(first, file)
                    found[path] = file
                    stems.add(_stem(path))
    files = [found[path] for path in paths if path in found]
    if not any(file.is_held for file in files):
        has_text = any(file.spelling for file in files)
        options.refuse(("sheet",) if has_text else FOR_FILES, "a text file" if has_text else "a Parquet or Arrow file")
    notes = [note for file in files for note in file.top.notes]
    if top.is_dir():
        notes.insert(0, f"Read {counted(len(files), 'file')} as one table, in the order of their names.")
        others = [path.relative_to(top).as_posix() for path in paths if path not in found]
        unread = naming("Left out {}, as a copy or as no rows under the same columns", others)
        notes += [Assumption("{sentence}", sentence=sentence) for sentence in unread]
    tags = {name: pl.String() for name in files[0].origin.tags if name not in files[0].top.cells.columns}
    return FileScan(tuple(files), Reader(_common_types(files) | tags), _without_repeats(notes))


def _without_repeats(notes: Sequence[str]) -> tuple[str, ...]:
    """One word is enough to show an encoding, however many files are in it."""
    firsts = {}
    for note in notes:
        firsts.setdefault(note.facts.get("guess", note) if isinstance(note, Assumption) else note, note)
    return tuple(firsts.values())


def _stem(path: Path) -> Path:
    return path.with_name(PART_NAME.sub("", path.name) or path.name)


def _opened(path: Path, top: Path) -> Opened:
    inside = path.relative_to(top.parent if path == top else top)
    with reading(path):
        found = path.stat()
    pairs = (readable(folder).partition("=") for folder in inside.parts[:-1] if "=" in folder[1:])
    tags = {unquote(name): None if value == NULL_PARTITION else unquote(value) for name, _, value in pairs}
    return Opened(path, readable(inside.as_posix()), found.st_size, found.st_mtime, tags)


def _open(
    origin: Opened, options: ReadOptions, expected: Collection[str], other_form: OtherForm | None, first: File | None
) -> File | None:
    """None for a file with no rows."""
    bulk, content, is_packed = glance(origin)
    names = first.top.cells.columns if first and first.top.has_names else expected
    if bulk is None:
        with in_file(origin.name):
            opened = open_file(split_text, origin.path, options, expected, is_alone=False)
            top = take_records(opened, options.header, names) if isinstance(opened, Grid) else opened
        n_rows, width = top.cells.shape
        return File(origin, Bulk(top.cells.estimated_size(), n_rows, n_rows * width), top, is_held=True)
    if kind_of(content) == "columnar":
        return File(origin, bulk, read_columnar(origin.path, origin.name, stop=TOP_RECORDS)) if bulk.n_rows else None
    if not content.strip():
        return None
    encoding, guessed = (options.encoding, ()) if options.encoding else _guess_encoding(origin)
    text = _top_text(origin, content, encoding)
    with in_file(origin.name):
        other = other_form(text) if other_form else None
        top, parser = other or _read_top(text, len(content) < limits.TOP_BYTES, options, names, first)
    top = replace(top, notes=(*guessed, *top.notes))
    return File(origin, bulk, top, Spelling(encoding, top.separator, parser), is_packed)


def _guess_encoding(origin: Opened) -> tuple[str, tuple[str, ...]]:
    with open_unpacked(origin.path, origin.name) as (stream, _):
        return guess_encoding(stream, origin.name)


def _top_text(origin: Opened, content: bytes, encoding: str) -> str:
    """The first whole rows."""
    is_all = len(content) < limits.TOP_BYTES
    if not keeps_ascii(encoding):
        content = b"".join(in_utf8([content], encoding, origin.name, is_all))
        encoding = "utf-8"
    text = as_text(content if is_all else _to_last_row(content), origin.name, encoding)
    require_no_markup(text, origin.name)
    return text


def _read_top(
    text: str, is_all: bool, options: ReadOptions, expected: Collection[str], first: File | None
) -> tuple[Records, Parser]:
    """A later file without a header takes the first one's names."""
    grid = split_text(text, options.separator, 0)
    layout = find_layout(grid, options.header, expected)
    cells, _ = data_cells(grid, layout, ends=is_all)
    kept = kept_columns(layout, cells)
    top = name_cells(grid, layout, cells.head(TOP_RECORDS).rechunk(), kept)
    if first and first.top.has_names and not top.has_names and top.cells.width == first.top.cells.width:
        names = dict(zip(top.cells.columns, first.top.cells.columns, strict=True))
        top = replace(first.top, cells=top.cells.rename(names), separator=top.separator)
    return top, TableParser(grid.separator, layout, dict(zip(kept, top.cells.columns, strict=True)))


def _to_last_row(content: bytes) -> bytes:
    """The top, up to a row's end in its last half. The separator is not known yet, so the commonest stands in."""
    separator = max((b",", b";", b"\t", b"|"), key=content.count)
    return content[: row_start(content, len(content) // 2, separator)]


def _require_same_columns(first: File, file: File) -> None:
    """Their order may differ. JSON leaves out what is blank, so its files need only share half of their keys."""
    wanted, held = ([*each.top.cells.columns, *each.origin.tags] for each in (first, file))
    lacks, adds = (
        [f'"{name}"' for name in own if name not in other] for own, other in ((wanted, held), (held, wanted))
    )
    are_objects = all(JSON_NAME.search(each.origin.name) for each in (first, file))
    if (lacks or adds) and not (are_objects and 2 * len(lacks) <= len(wanted) and len(adds) <= len(wanted)):
        how = " and ".join([*([f"lacks {listed(lacks)}"] if lacks else []), *([f"has {listed(adds)}"] if adds else [])])
        raise InputError(
            f'The files of a folder must have the same columns, but unlike "{first.origin.name}", '
            f'"{file.origin.name}" {how}. Move it out of the folder, or name one file.'
        )


def _common_types(files: Sequence[File]) -> dict[str, pl.DataType]:
    """Where files disagree on a column: the wider kind of number, or else text, which is then read as a CSV's is."""
    types = {}
    names = dict.fromkeys(name for file in files for name in file.top.cells.columns)
    for name in names:
        found = {file.top.cells.get_column(name).dtype for file in files if name in file.top.cells.columns} - {
            pl.Null()
        }
        if not found and any(other.startswith(f"{name}.") for other in names):
            continue  # an object that one file has only as null
        if len(found) > 1 and all(each.is_numeric() for each in found):
            found = {pl.Int64() if all(each.is_integer() and each != pl.UInt64 for each in found) else pl.Float64()}
        types[name] = found.pop() if len(found) == 1 else pl.String()
    return types
