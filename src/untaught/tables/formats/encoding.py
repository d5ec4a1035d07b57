"""From bytes to text."""

import codecs
import io
import re
import string
from collections.abc import Iterable, Iterator
from statistics import mode
from typing import IO

from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Assumption, Example
from untaught.tables import limits
from untaught.tables.formats.files import FORMATS
from untaught.tables.parse.words import quoted

SEARCHED_BYTES = 2**26  # a fraction of a second, even in a packed file
PLAIN_BYTES = string.printable.encode()
MARKUP = re.compile(r"(?i)\s*<(?:!doctype|html|table|\?xml)\b")
ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f][^\s,;|\"]{0,20}")


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, tuple[Assumption, ...]]:
    """The text, with "\\n" for every line end, and what was assumed about its encoding.

    >>> decode("name\\r\\nZoë\\r\\n".encode("utf-16"), "people.csv")[0]
    'name\\nZoë\\n'
    """
    encoding, notes = (encoding, ()) if encoding else guess_encoding(io.BytesIO(content), name)
    text = as_text(content, name, encoding)
    if not text or text.isspace():
        raise InputError(f'"{name}" is empty.')
    return text, notes


def guess_encoding(stream: IO[bytes], name: str) -> tuple[str, tuple[Assumption, ...]]:
    """The likeliest encoding, and unless that is Unicode, an assumption that shows a word in it."""
    sample = _sample(stream)
    if not sample.translate(None, PLAIN_BYTES):
        return "utf-8", ()
    import chardet  # only now, as it takes as long as reading a small table

    found = chardet.detect(sample, max_bytes=len(sample) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if found is None:
        raise OptionError(
            '"{name}" is a binary file, not a table. {formats} If it is text, pass {encoding}.',
            name=name,
            formats=FORMATS,
        )
    if found == "ascii" or found.lower().startswith("utf"):
        return found.replace("ascii", "utf-8"), ()
    text = sample.decode(found, "replace")
    word = mode(ACCENTED_WORD.findall(text) or [text])  # the commonest is the least likely to be one person's
    template = "The text was read as {guess}{word}; if that looks wrong, pass {encoding}."
    return found, (Assumption(template, guess=found, word=Example(", which gives {word}", word=quoted(word))),)


def _sample(stream: IO[bytes]) -> bytes:
    """The top of a file or, as plain ASCII says nothing of an encoding, the place where other bytes begin."""
    top = block = stream.read(limits.TOP_BYTES)
    while block and block.isascii() and stream.tell() < SEARCHED_BYTES:
        block = stream.read(limits.TOP_BYTES)
    return top if block.isascii() else block + stream.read(limits.TOP_BYTES)


def as_text(content: bytes, name: str, encoding: str, lines_above: int = 0) -> str:
    """Decode strictly, with "\\n" for every line end."""
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise OptionError(
            'There is no encoding "{given}". Try {encoding:utf-8} or {encoding:cp1252}.', given=encoding
        ) from None
    except UnicodeError as error:
        lines_above += content.count(b"\n", 0, getattr(error, "start", 0))
        raise _not_text(name, encoding, lines_above + 1) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def keeps_ascii(encoding: str) -> bool:
    """Whether line ends, quotes and separators are the bytes that they are in ASCII, and no other letter has them."""
    as_text(b"\0\0\0\0", "", encoding)  # refuses an unknown one
    name = codecs.lookup(encoding).name
    return b'\n",;'.decode(name, "replace") == '\n",;' and not name.startswith(("iso2022", "utf-7", "hz"))


def in_utf8(chunks: Iterable[bytes], encoding: str, name: str, is_all: bool = True) -> Iterator[bytes]:
    """A stream in UTF-8. Unless it `is_all` of the file, it may end inside a letter."""
    decoder = codecs.getincrementaldecoder(encoding)()
    n_lines = 0
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            n_lines += text.count("\n")
            yield text.encode()
        decoder.decode(b"", final=is_all)
    except UnicodeDecodeError as error:
        raise _not_text(name, encoding, n_lines + error.object.count(b"\n", 0, error.start) + 1) from None


def require_no_markup(text: str, name: str) -> None:
    """Refuse a page that was saved in a table's place."""
    if MARKUP.match(text):
        raise InputError(f'"{name}" is a web page or XML, not a table. {FORMATS}')


def _not_text(name: str, encoding: str, line: int) -> InputError:
    template = 'Line {line:,} of "{name}" is not {tried} text. Name its encoding, as in {encoding:cp1252}.'
    return OptionError(template, line=line, name=name, tried=encoding)
