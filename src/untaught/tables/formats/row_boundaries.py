"""Where a CSV file can be cut: between two rows, and never inside a quoted cell."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from untaught.tables.limits import MAX_CELL_BYTES

LINE_END = re.compile(rb"\n|\r(?=[^\n])")
QUOTE_BACKWARDS = re.compile(rb'"(?<!"")(?:"")*+(?!["\\])')  # an odd run of quotes, unless a backslash escapes it
LOOKED_AHEAD = 2**16


def row_start(content: bytes, at: int, separator: bytes) -> int | None:
    """The start of the first row after `at`; None if `content` ends before it.

    `content` must begin at a row, or a cell's greatest length before `at`.

    >>> row_start(b'1,"two\\nlines"\\n2,x\\n', 0, b",")
    14
    """
    first = None
    while end := LINE_END.search(content, at):
        first = first or end.end()
        if not _is_quoted(content, end.start(), separator):
            return end.end()
        at = content.find(b'"', end.end())
        if (len(content) if at < 0 else at) - first > MAX_CELL_BYTES:
            return first  # no cell is that long: the piece before it reports the quote
        if at < 0:
            break
    return None


def _is_quoted(content: bytes, at: int, separator: bytes) -> bool:
    """Whether `at` is inside a quoted cell, judged from the quotes just before it.

    A quote in the middle or at the end of a cell leaves us outside, whether it closes one or is a plain letter. One
    that follows a separator turns inside to outside and back. So there is no need to read from the top of the file.
    """
    start = max(at - MAX_CELL_BYTES, 0)
    backwards = content[start : content.rfind(b'"', start, at) + 1][::-1]
    is_inside = False
    for quote in QUOTE_BACKWARDS.finditer(backwards):
        before = backwards[quote.end() : quote.end() + 9]
        if (before if separator == b" " else before.lstrip(b" "))[:1] not in (separator[:1], b"\n", b"\r", b""):
            break
        is_inside = not is_inside
    return is_inside


def seek_row(file: IO[bytes], place: int, size: int, separator: bytes) -> int:
    """The first row's start after byte `place` of a file of `size` bytes. Whoever asks gets the same answer."""
    if place in (0, size):
        return place
    start = max(place - MAX_CELL_BYTES, 0)
    ahead = LOOKED_AHEAD
    file.seek(start)
    content = file.read(place - start)
    while more := file.read(ahead):
        content += more
        ahead *= 2
        if (found := row_start(content, place - start, separator)) is not None:
            return start + found
    return size


def whole_rows(chunks: Iterable[bytes], size: int, separator: bytes) -> Iterator[tuple[bytes, bool]]:
    """A stream in pieces of about `size` bytes, each with whether it is the last. The last is never a mere stub."""
    held = b""
    for chunk in chunks:
        held += chunk
        while (cut := row_start(held, size, separator)) is not None and len(held) - cut >= size / 2:
            yield held[:cut], False
            held = held[cut:]
    yield held, True
