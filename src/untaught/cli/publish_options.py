"""The options that put groups to work, for every command that finds groups."""

from pathlib import Path
from typing import Annotated

from typer import Option

from untaught.core.errors import InputError

Like = Annotated[Path | None, Option(metavar="MODEL", description="Keep the numbers and names of this earlier model.")]
NameOption = Annotated[
    list[str] | None,
    Option("--name", metavar="N=NAME", description='Name a group, or a segment as "segment N=NAME". Repeatable.'),
]
LabelsOption = Annotated[
    str | None, Option(metavar="COL", description="A column in which a few rows have a class. Every row then gets one.")
]
Sql = Annotated[bool, Option("--sql", description="Also write the rules as a CASE expression, to segments.sql.")]


def names_of(given: list[str] | None) -> dict[str, str]:
    """A name may hold an equals sign too."""
    if wrong := [text for text in given or () if "=" not in text]:
        raise InputError(f'A name is given as N=NAME, such as 0=Regulars; got "{wrong[0]}".')
    return dict(text.split("=", 1) for text in given or ())
