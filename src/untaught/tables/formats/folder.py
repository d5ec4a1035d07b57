"""A folder of text files or of pictures as a table: a row for each file."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from untaught.core.errors import InputError, LimitError, unknown_name
from untaught.core.extras import require_extra
from untaught.core.limits import require_memory
from untaught.core.messages import Assumption, Message, joined
from untaught.core.pool import run_blocks
from untaught.tables.formats.encoding import decode
from untaught.tables.formats.listing import SUFFIXES, files_in, is_directory, naming, readable, table_files
from untaught.tables.formats.pictures import MOST_PIXELS, read_picture
from untaught.tables.grid import Records
from untaught.tables.limits import require_bytes
from untaught.tables.options import ReadOptions
from untaught.tables.row_filter import filtered
from untaught.tables.table import Column, ColumnSpec, Table

SPECS = {
    "text": ColumnSpec("text", "text", "What the file says."),
    "image": ColumnSpec("picture", "image", "What the file shows."),
}
FILE = ColumnSpec(
    "file", "ignored", Message("The file's name. rows.csv has it, and {show:file} puts it in the report.")
)
MOST_TEXT_BYTES = 20_000_000
BYTES_A_PICTURE = 120_000


def is_folder(source: Any) -> bool:
    """Whether `source` names a folder of texts or pictures, rather than a table or a folder of a table's parts."""
    return is_directory(source) and not table_files(source)


def read_folder(source: Any, options: ReadOptions, role: str | None = None) -> Table:
    """The folder's texts or its pictures, whichever it has more of, by name and with those of the folders in it."""
    folder = Path(source)
    name = readable(folder.resolve().name)
    paths = sorted(files_in(folder))
    of_role = {
        role: [path for path in paths if path.suffix.lower() in known and not path.is_dir()]
        for role, known in SUFFIXES.items()
    }
    role = role or max(("image", "text"), key=lambda role: len(of_role[role]))
    if not (chosen := of_role[role]):
        raise InputError(
            f'The folder "{name}" holds no pictures or text files (.txt, .md), and no CSV, Excel or Parquet files.'
        )
    spec = SPECS[role]
    _require_kept(spec, options)
    unused = ("separator", "header", "sheet", "decimal", "dates", "transpose", *(["encoding"] * (role == "image")))
    options.refuse(unused, f"a folder of {'pictures' if role == 'image' else 'texts'}")
    others = sorted(set(paths) - set(chosen))
    by_name = {readable(path.relative_to(folder).as_posix()): path for path in chosen}
    kept = filtered(Records(pl.DataFrame({FILE.name: list(by_name)})), options)
    chosen = chosen if options.where is None else [by_name[name] for name in kept.cells[FILE.name]]
    guesses: dict[str, str] = {}
    contents, limit = _read_pictures(chosen) if role == "image" else _read_texts(chosen, options.encoding, guesses)
    outcomes = list(zip(chosen, contents, strict=True))
    notes = [
        *kept.notes,
        *guesses.values(),
        *naming("Skipped {}, as unreadable or empty", [path.name for path, got in outcomes if type(got) is InputError]),
        *naming(f"Refused {{}}, as over {limit}", [path.name for path, got in outcomes if type(got) is LimitError]),
        *naming("Left out {} of other kinds", [path.name for path in others]),
    ]
    if not (read := [(path, got) for path, got in outcomes if not isinstance(got, InputError)]):
        raise InputError(joined([f'No file in "{name}" could be read.', *notes]))
    files = pl.Series(FILE.name, [readable(path.relative_to(folder).as_posix()) for path, _ in read])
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


def _read_texts(paths: Sequence[Path], encoding: str | None, guesses: dict[str, str]) -> tuple[list[Any], str]:
    """`guesses` gets, for each encoding that was assumed, the note on the first file in it."""

    def read(path: Path) -> str:
        if path.stat().st_size > MOST_TEXT_BYTES:
            raise LimitError(path.name)
        text, notes = decode(path.read_bytes(), path.name, encoding)
        for note in notes:
            guesses.setdefault(
                note.facts["guess"], Assumption('In "{name}": {note}', name=readable(path.name), note=note)
            )
        return text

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
        kind = LimitError if isinstance(error, LimitError) else InputError
        return kind(path.name)  # a new one, as the traceback holds the file's bytes
