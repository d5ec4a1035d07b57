"""What single cells say: nothing, a value or a word."""

import re
import unicodedata

from untaught.core.wording import clipped, counted, printable

# Missing in any column.
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "..", "...", "?", "\\n", "(blank)", "(null)", "<null>"}
    | {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "k.a.", "#na"}
    | {"#n/a", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
)
# Missing among numbers and dates, but an answer like any other in a category.
NO_VALUE = MISSING | {
    *("none", "nil", "missing", "unknown", "undefined", "not available", "not applicable", "no data", "tbd"),
    *("n.d.", "n/d", "nd", "*", "**", ":", "inf", "-inf", "infinity", "-infinity", "0000-00-00", "0000-00-00 00:00:00"),
}
PADDING = " \t\n\0\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"

VALUE = re.compile(
    r"(?:\W{0,4}|[A-Z]{1,3}\W{1,2}|[A-Z][a-z]{2,8}\.?[ -](?=.*\d\d))\d[^a-zA-Z]*(?:[a-zA-Z]{1,9}[^a-zA-Z]*){0,2}"
)


def tidy(cell: str) -> str:
    """The cell with single spaces between its words, and accents joined to their letters."""
    return " ".join(unicodedata.normalize("NFC", cell).strip(PADDING).split())


def looks_like_value(cell: str) -> bool:
    """Whether a tidy cell is, roughly, a number or a date.

    >>> [looks_like_value(cell) for cell in ("$1,200", "3 Jan 2021", "Jan 3, 2021", "Q1", "price")]
    [True, True, True, False, False]
    """
    return len(cell) <= 40 and VALUE.fullmatch(cell) is not None


def quoted(cell: str) -> str:
    """A cell as an example in a message: on one line, short, and in quotes."""
    return f'"{printable(clipped(cell[:200], 40))}"'


def unread_remark(n_cells: int, example: str) -> str:
    """What a column's note says of cells that are not of its type."""
    return f"{counted(n_cells, 'cell')} that cannot be read, such as {quoted(example)}, taken as missing."


def missing_remark(n_rows: int) -> str:
    """What a column's note says of its blanks."""
    return f"Missing in {n_rows:,} of the rows."
