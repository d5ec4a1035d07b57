"""Short cuts for a piece of text that the first pass found plain: UTF-8 with no quotes, and a full row on each line.

Each gives what the full reading gives, or None where it cannot be sure to.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

LINES = "\x1flines"  # the name of a column that holds whole lines of CSV, in the place of their cells
_COUNTED_BYTES = 2**18  # at a time, so that the comparison stays in the cache
_HARMLESS_CELL = r"[+-][0-9]+\.?[0-9]*(?:[eE][+-]?[0-9]+)?|[^=+\-@\t,\n][^,\n]*|"
_HARMLESS_LINE = rf"^(?:(?:{_HARMLESS_CELL}),)*(?:{_HARMLESS_CELL})$"


def count_byte(content: bytes, byte: str) -> int:
    """Several times as fast as `bytes.count`."""
    cells = np.frombuffer(content, np.uint8)
    pieces = (cells[start : start + _COUNTED_BYTES] for start in range(0, len(cells), _COUNTED_BYTES))
    return sum(int(np.count_nonzero(piece == ord(byte))) for piece in pieces)


def is_plain(content: bytes, separator: str, cells: pl.DataFrame) -> bool:
    """Whether UTF-8 `content` is these cells, with separators and line ends and nothing else."""
    if b'"' in content or separator in (" ", "::") or content.startswith(b"\xef\xbb\xbf"):
        return False
    expected = cells.height, cells.height * (cells.width - 1)
    return (count_byte(content, "\n"), count_byte(content, separator)) == expected


def with_numbers(
    content: bytes, separator: str, names: Sequence[str], numbers: Mapping[str, Any]
) -> pl.DataFrame | None:
    """The cells, with those of the columns `numbers` parsed on the way, each as its type."""
    schema = {name: numbers.get(name, pl.String) for name in names}
    try:
        return pl.read_csv(content, has_header=False, separator=separator, schema=schema, quote_char=None)
    except pl.exceptions.PolarsError:
        return None


def as_lines(content: bytes, separator: str) -> pl.DataFrame | None:
    """The lines, if they can go into a CSV of ours as they are: with commas, and nothing like a formula."""
    if separator != "," or b"\x1f" in content:
        return None
    lines = pl.read_csv(content, has_header=False, separator="\x1f", schema={LINES: pl.String}, quote_char=None)
    return lines if lines.select(pl.col(LINES).str.contains(_HARMLESS_LINE).all()).item() else None
