"""A folder of text files or of pictures as a table: a row for each file."""

import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from untaught.core.errors import InputError, LimitError, unknown_name
from untaught.core.extras import require_extra
from untaught.core.limits import require_memory
from untaught.core.pool import run_blocks
from untaught.core.wording import clipped, counted, listed
from untaught.tables.formats.files import decode
from untaught.tables.formats.pictures import MOST_PIXELS, read_picture
from untaught.tables.limits import require_bytes
from untaught.tables.options import ReadOptions
from untaught.tables.table import Column, ColumnSpec, Table

SUFFIXES = {
    "text": {"", ".txt", ".text", ".md", ".markdown", ".rst", ".html", ".htm", ".xml"},
    "image": {
        *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".ppm", ".pgm"),
        ".heic",  # which Pillow cannot read, but must not go unmentioned
    },
}
SPECS = {
    "text": ColumnSpec("text", "text", "What the file says."),
    "image": ColumnSpec("picture", "image", "What the file shows."),
}
FILE = ColumnSpec("file", "ignored", "The file's name. rows.csv has it, and --show file puts it in the report.")
TABLE_NAME = re.compile(r"(?i)\.(?:(?:csv|tsv|tab)(?:\.(?:gz|bz2|xz|zip))?|parquet|pq)$")
RESULTS = re.compile(
    r"report\.html|summary\.json|model\.untaught|(?:rows|rules|loadings|recommendations)\.(?:csv|parquet)"
)
MOST_TEXT_BYTES = 20_000_000
BYTES_A_PICTURE = 120_000
MOST_LISTED = 50


def is_folder(source: Any) -> bool:
    """Whether `source` names a folder of texts or pictures, rather than a table or a folder of a table's parts."""
    return _is_directory(source) and not table_files(source)


def table_files(source: Any) -> list[Path]:
    """A folder's CSV and Parquet files, with part-2 before part-10; none if it holds more texts or pictures."""
    if not _is_directory(source):
        return []
    # Writers of parts mark their own files with an underscore: _SUCCESS, _metadata, _temporary/.
    paths = [
        path for path in _files(Path(source)) if not any(part[0] == "_" for part in path.relative_to(source).parts)
    ]
    tables = [path for path in paths if TABLE_NAME.search(path.name) and path.is_file()]
    if any(sum(path.suffix.lower() in known for path in paths) > len(tables) for known in SUFFIXES.values()):
        return []
    return sorted(tables, key=lambda path: (re.sub(r"\d+", lambda digits: digits[0].zfill(30), path.as_posix()), path))


def _is_directory(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and bool(os.fspath(source)) and Path(source).is_dir()


def read_folder(source: Any, options: ReadOptions, role: str | None = None) -> Table:
    """The folder's texts or its pictures, whichever it has more of, by name and with those of the folders in it."""
    folder = Path(source)
    name = _readable(folder.resolve().name)
    paths = sorted(_files(folder))
    of_role = {role: [path for path in paths if path.suffix.lower() in known] for role, known in SUFFIXES.items()}
    role = role or max(("image", "text"), key=lambda role: len(of_role[role]))
    if not (chosen := of_role[role]):
        raise InputError(
            f'The folder "{name}" holds no pictures or text files (.txt, .md, .html), and no CSV or Parquet files.'
        )
    spec = SPECS[role]
    _require_kept(spec, options)
    unused = ("separator", "header", "sheet", "decimal", "dates", "transpose", *(["encoding"] * (role == "image")))
    options.refuse(unused, f"a folder of {'pictures' if role == 'image' else 'texts'}")
    contents, limit = _read_pictures(chosen) if role == "image" else _read_texts(chosen, options.encoding)
    outcomes = list(zip(chosen, contents, strict=True))
    notes = [
        *_note("Skipped {}, as unreadable or empty", [path for path, got in outcomes if type(got) is InputError]),
        *_note(f"Refused {{}}, as over {limit}", [path for path, got in outcomes if type(got) is LimitError]),
    ]
    if n_others := len(paths) - len(chosen):
        notes.append(f"Left out {counted(n_others, 'file')} of other kinds.")
    if not (read := [(path, got) for path, got in outcomes if not isinstance(got, InputError)]):
        raise InputError(f'No file in "{name}" could be read. {" ".join(notes)}')
    files = pl.Series(FILE.name, [_readable(path.relative_to(folder).as_posix()) for path, _ in read])
    columns = Column(FILE, files), Column(spec, pl.Series(spec.name, [content for _, content in read]))
    return Table(files.to_frame(), columns, tuple(notes), name)


def reread_folder(source: Any, used: Sequence[ColumnSpec], options: ReadOptions) -> Table:
    """New files for an earlier table that used only text, or only pictures."""
    if {spec.role for spec in used} not in ({"text"}, {"image"}):
        raise InputError("This was fitted on a table with other columns, which a folder lacks. Name a table's file.")
    table = read_folder(source, options, used[0].role)
    contents = table.columns[-1].values
    # Text columns are read as one document, so the file can stand for all of them.
    columns = [Column(spec, contents.clear(len(contents)) if at else contents) for at, spec in enumerate(used)]
    return replace(table, columns=tuple(columns))


def _files(folder: Path) -> Iterator[Path]:
    """Hidden files are passed over, and so are the results of an earlier run."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__MACOSX"]
        shown = [
            name
            for name in names
            if not (name.startswith(".") or ("summary.json" in names and RESULTS.fullmatch(name)))
        ]
        yield from (Path(parent, name) for name in shown)


def _require_kept(spec: ColumnSpec, options: ReadOptions) -> None:
    roles = {FILE.name: FILE.role, spec.name: spec.role}
    for name, role in {
        **dict.fromkeys(options.use, spec.role),
        **dict.fromkeys(options.ignore, "ignored"),
        **options.roles,
    }.items():
        if name not in roles:
            raise unknown_name("column", name, roles)
        if role != roles[name]:
            raise InputError(f'In a folder, "{spec.name}" is the one column to use. Drop the option about "{name}".')


def _read_pictures(paths: Sequence[Path]) -> tuple[list[Any], str]:
    require_extra("images", "Reading pictures")
    require_memory(len(paths) * BYTES_A_PICTURE, f"Reading {len(paths):,} pictures", "Take a folder with fewer.")
    with warnings.catch_warnings(action="ignore"):  # Pillow's, about files that the notes cover
        contents = run_blocks(lambda at, _: _attempt(read_picture, paths[at]), len(paths), "Reading the pictures")
    return contents, f"{MOST_PIXELS // 10**6} megapixels"


def _read_texts(paths: Sequence[Path], encoding: str | None) -> tuple[list[Any], str]:
    def read(path: Path) -> str:
        if path.stat().st_size > MOST_TEXT_BYTES:
            raise LimitError(path.name)
        return decode(path.read_bytes(), path.name, encoding)[0]

    decode(b"text", "", encoding)  # an unknown encoding is the user's mistake, and no fault of each file
    sizes = [path.stat().st_size for path in paths if path.is_file()]
    require_bytes(sum(size for size in sizes if size <= MOST_TEXT_BYTES), "the folder")
    return [_attempt(read, path) for path in paths], f"{MOST_TEXT_BYTES // 10**6} MB"


def _attempt(read: Callable[[Path], Any], path: Path) -> Any:
    """The content, or the error that stands in its way."""
    try:
        return read(path) if path.is_file() else InputError(path.name)
    except OSError:
        return InputError(path.name)
    except InputError as error:
        return type(error)(path.name)  # a new one, as the traceback holds the file's bytes


def _note(what: str, paths: Sequence[Path]) -> list[str]:
    names = listed([clipped(_readable(path.name)) for path in paths], MOST_LISTED)
    return [f"{what.format(counted(len(paths), 'file'))}: {names}."] if paths else []


def _readable(name: str) -> str:
    """A file's name may be any bytes."""
    return os.fsencode(name).decode(errors="replace")
