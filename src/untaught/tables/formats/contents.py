"""A whole file's rows, by the reader that its content calls for."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from untaught.tables.formats.columnar import read_columnar
from untaught.tables.formats.encoding import decode, require_no_markup
from untaught.tables.formats.files import read_bytes
from untaught.tables.formats.frames import read_array
from untaught.tables.formats.json_text import is_json, read_json
from untaught.tables.formats.labelled import read_labelled
from untaught.tables.formats.workbook import read_sheet
from untaught.tables.grid import Grid, Records
from untaught.tables.options import FOR_FILES, ReadOptions

Split = TypeVar("Split")


def open_file(
    split: Callable[[str, str | None], Split],
    path: Path,
    options: ReadOptions,
    expected: Collection[str],
    *,
    is_alone: bool = True,
) -> Split | Grid | Records:
    """Delimited text is whatever `split` makes of it and the separator: a dataclass with `notes`.

    Unless the file `is_alone`, an option that means nothing for it may be meant for the others in its folder.
    """
    refuse = options.refuse if is_alone else lambda *_: None
    content, kind = read_bytes(path)
    if kind == "columnar":
        refuse(FOR_FILES, "a Parquet or Arrow file")
        return read_columnar(content, path.name)
    if kind == "labelled":
        refuse(FOR_FILES, "an SPSS, Stata or SAS file")
        return read_labelled(content, path, options.roles)
    if kind == "array":
        refuse(FOR_FILES, "a NumPy file")
        return read_array(content, path.name)
    if kind == "workbook":
        refuse(("encoding", "separator"), "a workbook")
        return read_sheet(content, path.name, options, expected)
    refuse(("sheet",), "a text file")
    text, notes = decode(content, path.name, options.encoding)
    del content
    require_no_markup(text, path.name)
    if is_json(text):
        refuse(("separator", "header"), "JSON")
    opened: Any = read_json(text, path.name) if is_json(text) else split(text, options.separator)
    return replace(opened, notes=(*notes, *opened.notes))
