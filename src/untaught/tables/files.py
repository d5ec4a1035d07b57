"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import IO, Literal

from untaught.core.errors import InputError, LimitError
from untaught.tables.limits import MAX_UNPACKED_BYTES, require_bytes

Kind = Literal["parquet", "workbook", "text"]

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
OPENERS = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
UNPACKED_AT_ONCE = 2**26
DETECTED_BYTES = 50_000_000
FORMATS = "Save the table as CSV, Excel, Parquet or JSON Lines."


def read_bytes(path: Path) -> tuple[bytes, Kind]:
    """A file's content, unpacked, and its kind. The content decides, never the extension."""
    try:
        if path.is_dir():
            raise InputError(f'"{path}" is a folder. Name a file in it.')
        require_bytes(path.stat().st_size, path.name)
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f'There is no file "{path}". Check the name and the folder.') from None
    except OSError as error:
        raise InputError(f'"{path}" cannot be read: {error.strerror}.') from error
    try:
        content = _unpacked(content, path.name)
        if content.startswith(ZIP):
            _require_unpackable(sum(part.file_size for part in _zip(content).infolist()), path.name)
    except InputError:
        raise
    except DAMAGED as error:
        raise InputError(f'"{path.name}" cannot be unpacked ({error}). Copy or save it again.') from error
    if content.startswith((ZIP, OLD_EXCEL)):
        return content, "workbook"
    return content, "parquet" if content.startswith(PARQUET) and b"\0" in content else "text"


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The text, with "\\n" for every line end, and a note where the encoding was a guess.

    >>> decode("name\\r\\nZoë\\r\\n".encode("utf-16"), "people.csv")[0]
    'name\\nZoë\\n'
    """
    chosen = encoding or _detect(content, name)
    try:
        text = content.decode(chosen).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'There is no encoding "{chosen}". Try --encoding utf-8 or --encoding cp1252.') from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f'Line {line:,} of "{name}" is not {chosen} text. Name its encoding, as in --encoding cp1252.'
        ) from None
    if not text or text.isspace():
        raise InputError(f'"{name}" is empty.')
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    sure = encoding or chosen.lower().startswith("utf")
    return text, () if sure else (f"The text was read as {chosen}; if letters look wrong, pass --encoding.",)


def _detect(content: bytes, name: str) -> str:
    import chardet

    # These two are written in plain ASCII, so ordinary cells can pass for them.
    found = chardet.detect(content, max_bytes=DETECTED_BYTES, exclude_encodings=("utf-7", "hz"))["encoding"]
    if found is None:
        raise InputError(f'"{name}" is a binary file, not a table. {FORMATS} If it is text, pass --encoding.')
    return "utf-8" if found == "ascii" else found


def _zip(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


def _unpacked(content: bytes, name: str) -> bytes:
    for magic, opener in OPENERS.items():
        if content.startswith(magic):
            with opener(io.BytesIO(content), "rb") as stream:
                return _read_within_limit(stream, name)
    if not content.startswith(ZIP):
        return content
    archive = _zip(content)
    if WORKBOOK_PARTS.intersection(archive.namelist()):
        return content
    files = [part for part in archive.infolist() if not part.is_dir() and not part.filename.startswith("__MACOSX")]
    if len(files) != 1:
        raise InputError(f'"{name}" is an archive of {len(files):,} files, not one table. {FORMATS}')
    _require_unpackable(files[0].file_size, name)
    return archive.read(files[0])


def _read_within_limit(stream: IO[bytes] | io.BufferedIOBase, name: str) -> bytes:
    content = stream.read(UNPACKED_AT_ONCE)
    if len(content) < UNPACKED_AT_ONCE:
        return content
    # Seeking unpacks without keeping anything, so a file that is too large never takes the memory.
    _require_unpackable(stream.seek(MAX_UNPACKED_BYTES + 1), name)
    stream.seek(0)
    return stream.read()


def _require_unpackable(n_bytes: int, name: str) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise LimitError(
            f'"{name}" unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. '
            "Save it as Parquet or as plain CSV."
        )
    require_bytes(n_bytes, name)
