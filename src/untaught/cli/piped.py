"""Standard input and other pipes as files, since a table is read more than once."""

import shutil
import sys
from collections.abc import Generator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from untaught.core.errors import InputError

STANDARD_INPUT = Path("-")


def piped_names(values: dict[str, Any]) -> list[str]:
    """The options whose file is `-`, or a pipe such as the shell makes of <(command)."""
    paths = {name: value for name, value in values.items() if isinstance(value, Path)}
    return [name for name, path in paths.items() if path == STANDARD_INPUT or path.is_fifo()]


@contextmanager
def pipes_as_files(values: dict[str, Any]) -> Generator[dict[str, Any]]:
    """The values with a private temporary copy in the place of each pipe."""
    names = piped_names(values)
    if sum(values[name] == STANDARD_INPUT for name in names) > 1:
        raise InputError("Only one file can come from standard input. Name the other.")
    with TemporaryDirectory(prefix="untaught-") if names else nullcontext("") as folder:
        yield values | {name: _copied(values[name], Path(folder, name)) for name in names}


def _copied(pipe: Path, folder: Path) -> Path:
    is_standard = pipe == STANDARD_INPUT
    if is_standard and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError('"-" stands for standard input, but nothing is piped in. Name a file, or pipe one in.')
    copy = folder / ("stdin" if is_standard else pipe.name)
    try:
        folder.mkdir()
        with nullcontext(sys.stdin.buffer) if is_standard else pipe.open("rb") as source, copy.open("wb") as file:
            shutil.copyfileobj(source, file)
    except OSError as error:
        raise InputError(f'"{pipe}" cannot be copied to {folder.parent.parent}: {error.strerror}.') from error
    return copy
