"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from untaught.core.errors import InputError, LimitError
from untaught.tables.limits import MAX_UNPACKED_BYTES, require_bytes

FileKind = Literal["parquet", "workbook", "text"]

ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1"
OPENERS = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
UNPACKED_AT_ONCE = 2**26
DETECTED_BYTES = 50_000_000
MARKUP = re.compile(r"(?i)\s*<(?:!doctype|html|table|\?xml)\b")
FORMATS = "Save the table as CSV, Excel, Parquet or JSON Lines."


def read_bytes(path: Path) -> tuple[bytes, FileKind]:
    """A file's content, unpacked, and its kind. The content decides, never the extension."""
    if path.is_dir():
        raise InputError(f'"{path}" is a folder. Name a file in it.')
    with reading(path):
        require_bytes(path.stat().st_size, path.name)
        content = path.read_bytes()
    with unpacking(path.name):
        content = _unpacked(content, path.name)
        if content.startswith(ZIP):
            require_unpackable(sum(part.file_size for part in _zip(content).infolist()), path.name)
    return content, kind_of(content)


def kind_of(content: bytes) -> FileKind:
    """The kind of file that starts with these unpacked bytes."""
    if content.startswith((ZIP, OLD_EXCEL)):
        return "workbook"
    return "parquet" if content.startswith(PARQUET) and b"\0" in content else "text"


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
def unpacking(name: str) -> Generator[None]:
    """Say in plain words that a packed file is damaged."""
    try:
        yield
    except InputError:
        raise
    except DAMAGED as error:
        raise InputError(f'"{name}" cannot be unpacked ({error}). Copy or save it again.') from error


def unpacked_stream(file: IO[bytes], name: str) -> Any:
    """The bytes inside a packed file, as a stream. Any other file, a workbook too, comes back as it is."""
    start = file.read(8)
    file.seek(0)
    if opener := next((opener for magic, opener in OPENERS.items() if start.startswith(magic)), None):
        return opener(file, "rb")
    if start.startswith(ZIP) and (only := _only_file(archive := zipfile.ZipFile(file), name)):
        return archive.open(only)
    file.seek(0)
    return file


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The text, with "\\n" for every line end, and a note where the encoding was a guess.

    >>> decode("name\\r\\nZoë\\r\\n".encode("utf-16"), "people.csv")[0]
    'name\\nZoë\\n'
    """
    chosen = encoding or detect_encoding(content, name)
    text = as_text(content, name, chosen)
    if not text or text.isspace():
        raise InputError(f'"{name}" is empty.')
    return text, () if encoding else guess_notes(chosen)


def as_text(content: bytes, name: str, encoding: str, lines_above: int = 0) -> str:
    """Decode strictly, with "\\n" for every line end."""
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try --encoding utf-8 or --encoding cp1252.') from None
    except UnicodeError as error:
        raise not_text(name, encoding, lines_above + content.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def require_no_markup(text: str, name: str) -> None:
    """Refuse a page that was saved in a table's place."""
    if MARKUP.match(text):
        raise InputError(f'"{name}" is a web page or XML, not a table. {FORMATS}')


def not_text(name: str, encoding: str, line: int) -> InputError:
    """The error for bytes that the encoding has no letter for."""
    return InputError(f'Line {line:,} of "{name}" is not {encoding} text. Name its encoding, as in --encoding cp1252.')


def guess_notes(encoding: str) -> tuple[str, ...]:
    """A note on an encoding that was detected, unless its bytes leave no doubt."""
    if encoding.lower().startswith("utf"):
        return ()
    return (f"The text was read as {encoding}; if letters look wrong, pass --encoding.",)


def detect_encoding(content: bytes, name: str) -> str:
    """The encoding that the bytes are most likely in. ASCII is read as UTF-8."""
    import chardet

    # A table repeats a few words, which pass too easily for the code pages of DOS and mainframes, or for UTF-7.
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(content, max_bytes=DETECTED_BYTES, encoding_era=eras)["encoding"]
    if found is None:
        raise InputError(f'"{name}" is a binary file, not a table. {FORMATS} If it is text, pass --encoding.')
    return "utf-8" if found == "ascii" else found


def _zip(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


def _unpacked(content: bytes, name: str) -> bytes:
    packed = io.BytesIO(content)
    with unpacked_stream(packed, name) as stream:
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
