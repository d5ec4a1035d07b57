"""Uploaded files, each in a folder of its own inside one that only this user can read."""

import re
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from secrets import token_hex

from untaught.core.errors import LimitError
from untaught.core.wording import printable

MOST_BYTES = 100_000_000
MOST_BYTES_IN_ALL = 2_000_000_000
TOO_LARGE = f"The playground takes files of up to {MOST_BYTES // 10**6} MB. Give a larger one to untaught explore."
FULL = f"The playground holds {MOST_BYTES_IN_ALL // 10**9} GB of files. Download your results, and start it again."
MOST_NAME_BYTES = 120


async def store(folder: Path, name: str, chunks: AsyncIterator[bytes]) -> Path:
    """Keep a file for as long as `folder` is there. One that fails part way leaves nothing."""
    if sum(held.stat().st_size for held in folder.glob("*/*")) >= MOST_BYTES_IN_ALL:
        raise LimitError(FULL)
    path = folder / token_hex(16) / safe_name(name)
    path.parent.mkdir(parents=True)
    try:
        with path.open("wb") as file:
            async for chunk in chunks:
                file.write(chunk)
    except BaseException:
        discard(path)
        raise
    return path


def discard(path: Path) -> None:
    """Delete a file that `store` kept."""
    shutil.rmtree(path.parent)


def safe_name(name: str) -> str:
    """The last part of a name, fit for any file system and for a command line.

    >>> safe_name("../../a<b>.csv"), safe_name("--help"), safe_name(".."), safe_name("nul.csv"), safe_name("Zoë 1.csv")
    ('a_b_.csv', 'help', 'table', '_nul.csv', 'Zoë 1.csv')
    """
    name = re.sub(r'[<>:"|?*\n]', "_", printable(re.split(r"[/\\]", name)[-1]))
    name = name.encode(errors="ignore")[-MOST_NAME_BYTES:].decode(errors="ignore").lstrip("-. ").rstrip(". ")
    return re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", "_", name) or "table"
