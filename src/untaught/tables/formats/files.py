"""From a path to its unpacked bytes."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from untaught.core.errors import InputError, LimitError
from untaught.tables.limits import MAX_UNPACKED_BYTES, require_bytes

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FileKind = Literal["columnar", "labelled", "array", "workbook", "text"]

ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1"
ARROW = b"ARROW1"
ARROW_STREAM = b"\xff\xff\xff\xff"
ARRAY = b"\x93NUMPY"
LABELLED = {
    "sav": rb"\$FL[23]@",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",  # before Stata 13: the release and the byte order
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xpt": rb"HEADER RECORD\*{7}LIB",
}
OPENERS = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY|\x17rE)": bz2.open,  # the digit is the level
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,  # pzstd starts with a frame to skip
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
UNPACKED_AT_ONCE = 2**26
FORMATS = "Save the table as CSV, Excel, Parquet or JSON Lines."


def read_bytes(path: Path) -> tuple[bytes, FileKind]:
    """A file's content, unpacked, and its kind. The content decides, never the extension."""
    if path.is_dir():
        raise InputError(f'"{path}" is a folder. Name a file in it.')
    with reading(path):
        require_bytes(path.stat().st_size, path.name)
        content = path.read_bytes()
    with _unpacking(path.name):
        content = _unpacked(content, path.name)
        if content.startswith(ZIP):
            require_unpackable(sum(part.file_size for part in _zip(content).infolist()), path.name)
    return content, kind_of(content)


def kind_of(content: bytes) -> FileKind:
    """The kind of file that starts with these unpacked bytes."""
    if content.startswith((ZIP, OLD_EXCEL)):
        return "workbook"
    if content.startswith(ARRAY):
        return "array"
    if labelled_format(content):
        return "labelled"
    return "columnar" if content.startswith((PARQUET, ARROW, ARROW_STREAM)) and b"\0" in content else "text"


def labelled_format(content: bytes) -> str:
    """The usual suffix of an SPSS, Stata or SAS file that starts with these bytes; empty for any other."""
    return next((suffix for suffix, start in LABELLED.items() if re.match(start, content)), "")


@contextmanager
def reading(path: Path) -> Generator[None]:
    """Say in plain words why a file cannot be read."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f'There is no file "{path}". Check the name and the folder.') from None
    except OSError as error:
        raise InputError(f'"{path}" cannot be read: {error.strerror}.') from error


@contextmanager
def _unpacking(name: str) -> Generator[None]:
    """Say in plain words that a packed file is damaged."""
    try:
        yield
    except InputError:
        raise
    except DAMAGED as error:
        raise InputError(f'"{name}" cannot be unpacked ({error}). Copy or save it again.') from error


@contextmanager
def open_unpacked(path: Path, name: str) -> Generator[tuple[Any, IO[bytes]]]:
    """The unpacked bytes as a stream, and the file itself: one and the same unless it is packed."""
    with reading(path), path.open("rb") as file, _unpacking(name):
        yield _unpacked_stream(file, name), file


def _unpacked_stream(file: IO[bytes], name: str) -> Any:
    """The bytes inside a packed file, as a stream. Any other file, a workbook too, comes back as it is."""
    start = file.read(8)
    file.seek(0)
    if opener := next((opener for magic, opener in OPENERS.items() if re.match(magic, start)), None):
        return opener(file, "rb")
    if start.startswith(ZIP) and (only := _only_file(archive := zipfile.ZipFile(file), name)):
        return archive.open(only)
    file.seek(0)
    return file


def _zip(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


def _unpacked(content: bytes, name: str) -> bytes:
    packed = io.BytesIO(content)
    with _unpacked_stream(packed, name) as stream:
        return content if stream is packed else _read_within_limit(stream, name)


def _only_file(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo | None:
    """None for a workbook."""
    if WORKBOOK_PARTS.intersection(archive.namelist()):
        return None
    files = [part for part in archive.infolist() if not part.is_dir() and not part.filename.startswith("__MACOSX")]
    if len(files) != 1:
        raise InputError(f'"{name}" is an archive of {len(files):,} files, not one table. {FORMATS}')
    return files[0]


def _read_within_limit(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(UNPACKED_AT_ONCE)
    if len(content) < UNPACKED_AT_ONCE:
        return content
    # Seeking unpacks without keeping anything, so a file that is too large never takes the memory.
    require_unpackable(stream.seek(MAX_UNPACKED_BYTES + 1), name)
    stream.seek(0)
    return stream.read()


def require_unpackable(n_bytes: float, name: str) -> None:
    """Refuse a packed file that holds this much."""
    if n_bytes > MAX_UNPACKED_BYTES:
        raise LimitError(
            f'"{name}" unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. '
            "Save it as Parquet or as plain CSV."
        )
    require_bytes(n_bytes, name)
