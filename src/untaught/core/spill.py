"""Parts on disk, in a file without a name: nothing is left of it however the process ends."""

import mmap
import os
import pickle
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from platformdirs import user_cache_path

from untaught.core.errors import InputError

_ALIGNMENT = 64


@contextmanager
def spill_file(folder: Path | None = None) -> Generator[Callable[[Any], Callable[[], Any]]]:
    """A function that writes a part, and returns its loader. A loaded part's arrays are read-only maps of the file.

    The folder is by default TMPDIR, or else the user's cache: the usual temporary folder is often held in memory.
    """
    folder = folder or Path(os.getenv("TMPDIR") or user_cache_path("untaught"))
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        file = TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115  (the caller's own errors must pass unexplained)
    with file:
        yield partial(_write, file, folder)


def _write(file: IO[bytes], folder: Path, part: Any) -> Callable[[], Any]:
    arrays: list[pickle.PickleBuffer] = []
    pieces = [memoryview(pickle.dumps(part, 5, buffer_callback=arrays.append)), *(array.raw() for array in arrays)]
    start = _rounded_up(file.tell(), mmap.ALLOCATIONGRANULARITY)
    end = 0
    spans = []
    with _explained(folder):
        for piece in pieces:
            first = _rounded_up(end, _ALIGNMENT) if piece else end
            spans.append(slice(first, end := first + len(piece)))
            file.seek(start + first)
            while piece:
                piece = piece[file.write(piece) :]
    return partial(_read, file, start, spans)


def _read(file: IO[bytes], start: int, spans: list[slice]) -> Any:
    mapped = memoryview(mmap.mmap(file.fileno(), spans[-1].stop, access=mmap.ACCESS_READ, offset=start))
    return pickle.loads(mapped[spans[0]], buffers=[mapped[span] for span in spans[1:]])


def _rounded_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


@contextmanager
def _explained(folder: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The rows do not fit in memory, and cannot be kept in {folder}: {error.strerror}. "
            "Set TMPDIR to a folder with room."
        ) from error
