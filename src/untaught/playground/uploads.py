"""Uploaded tables, each in a folder of its own inside one that only this user can read."""

import re
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from secrets import token_hex

from untaught.core.errors import InputError
from untaught.core.wording import printable

MOST_BYTES = 100_000_000
MOST_KEPT = 4
TOO_LARGE = f"The playground takes files of up to {MOST_BYTES // 10**6} MB. Give a larger one to untaught explore."
MOST_NAME_BYTES = 120


class Uploads:
    """The latest few. A table is known by a random id, and never by a path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths: dict[str, Path] = {}

    async def add(self, name: str, chunks: AsyncIterator[bytes]) -> str:
        """Store a file, and return its id. One that fails part way leaves nothing."""
        path = self._folder / (table := token_hex(16)) / safe_name(name)
        path.parent.mkdir()
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        self._paths[table] = path
        for old in list(self._paths)[:-MOST_KEPT]:
            shutil.rmtree(self._paths.pop(old).parent, ignore_errors=True)
        return table

    def path(self, table: str) -> Path:
        """Where a table is."""
        if table not in self._paths:
            raise InputError("The playground no longer holds that file. Choose it again.")
        return self._paths[table]


def safe_name(name: str) -> str:
    """The last part of a name, fit for any file system and for a command line.

    >>> safe_name("../../a<b>.csv"), safe_name("--help"), safe_name(".."), safe_name("nul.csv"), safe_name("Zoë 1.csv")
    ('a_b_.csv', 'help', 'table', '_nul.csv', 'Zoë 1.csv')
    """
    name = re.sub(r'[<>:"|?*\n]', "_", printable(re.split(r"[/\\]", name)[-1]))
    name = name.encode(errors="ignore")[-MOST_NAME_BYTES:].decode(errors="ignore").lstrip("-. ").rstrip(". ")
    return re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", "_", name) or "table"
