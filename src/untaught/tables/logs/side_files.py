"""A file that comes beside a log, such as --people. The options for reading a file speak of the log, and not of it."""

import re
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

from untaught.core.errors import InputError
from untaught.core.messages import Assumption, Message, in_python, worded

FILE_OPTIONS = ("encoding", "separator", "header", "transpose")
FILE_OPTION = r"(?:\0|--source\b)"


def with_sheet(given: Any) -> tuple[Any, str | None]:
    """The source, and the sheet that a path such as shop.xlsx#Customers names."""
    if isinstance(given, str | PathLike) and not Path(given).exists():
        path, _, sheet = fsdecode(given).rpartition("#")
        if Path(path).is_file():
            return path, sheet
    return given, None


@contextmanager
def in_side_file(option: str, wanted: str) -> Generator[None]:
    """Say which file is at fault, and give a way out that works for it. `wanted` is what its rows should hold."""
    try:
        yield
    except InputError as error:
        cause, *advice = re.split(r"(?<=\.) (?=[A-Z])", error.worded(_marked))
        if re.search(FILE_OPTION, " ".join(advice)):
            advice = [f"Save it as CSV in UTF-8, with one row of names and then {wanted}."]
        raise type(error)(" ".join([f"In {option}: {cause}", *advice])) from error


def side_notes(option: str, notes: Iterable[str]) -> tuple[str, ...]:
    """The guesses made about the file, without advice that would change how the log is read."""
    return tuple(
        (Assumption if isinstance(note, Assumption) else Message)(
            "In {file}: {note}", file=option, note=re.sub(rf"; [^;]*{FILE_OPTION}.*", ".", worded(note, _marked))
        )
        for note in notes
    )


def _marked(option: str, value: str) -> str:
    """An option that speaks of the log becomes a mark, by which its clause is found."""
    if option == "sheet":
        return "FILE#SHEET"
    return "\0" if option in FILE_OPTIONS else in_python(option, value)
