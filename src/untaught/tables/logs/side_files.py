"""A file that comes beside a log, such as one of people. The options for reading a file speak only of the log."""

import re
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

from untaught.core.errors import InputError
from untaught.core.messages import Assumption, Message, joined
from untaught.tables.databases.address import address_of

FILE_OPTION = re.compile(r"\{(encoding|separator|header|transpose|source|table|query)\b")  # in a message's template
CLAUSE = re.compile(r"(?=; )|(?<=\.)(?= [A-Z{])")


def with_sheet(given: Any) -> tuple[Any, str | None]:
    """The source, and the sheet that a path such as shop.xlsx#Customers names."""
    if isinstance(given, str | PathLike) and not (address_of(given) or Path(given).exists()):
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
        (said,) = error.args
        kept = _without_file_options(said)
        advice = f"Save it as CSV in UTF-8, with one row of names and then {wanted}." if kept != said else ""
        raise type(error)(joined((Message("In {file}:", file=option), kept, advice))) from error


def side_notes(option: str, notes: Iterable[str]) -> tuple[str, ...]:
    """The guesses made about the file, without advice that would change how the log is read."""
    return tuple(
        (Assumption if isinstance(note, Assumption) else Message)(
            "In {file}: {note}", file=option, note=_without_file_options(note)
        )
        for note in notes
    )


def _without_file_options(message: Any) -> Any:
    """Less the clauses that name an option which speaks of the log."""
    if not isinstance(message, Message):
        return message
    facts = {name: _without_file_options(fact) for name, fact in message.facts.items()}
    clauses = CLAUSE.split(message.template)
    kept = [clause for clause in clauses if not (found := FILE_OPTION.search(clause)) or found[1] in facts]
    template = "".join(kept)
    if kept and len(kept) < len(clauses) and not template.endswith("."):
        template += "."
    return type(message)(template, **{"sheet": "FILE#SHEET"} | facts)
