"""What single cells say: nothing, a value or a word."""

import re
import unicodedata

import polars as pl

from untaught.core.messages import Example
from untaught.core.wording import clipped, printable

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
REGIONS = ("eu", "emea", "apac", "apj", "latam", "mena", "anz", "europe", "asia", "asia pacific", "latin america")
ANSWER = "^(?:[a-z]|yes|no|maybe|true|false|male|female|low|med|mid|medium|high|pass|fail|pos|neg|on|off|good|bad)$"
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


def such_as(cells: str, end: str = ",") -> Example:
    """A clause that gives quoted cells as an example."""
    return Example(", such as {cells}{end}", cells=cells, end=end)


def names_among(labels: pl.Series) -> set[str]:
    """The spellings of "missing" that name something among these different labels: Namibia, North America, sodium.

    >>> [names_among(pl.Series(labels)) for labels in (["EU", "APAC", "NA"], ["Cl", "K", "Na"], ["M", "F", "NA"])]
    [{'NA'}, {'Na'}, set()]
    """
    found = set(labels.filter(labels.is_in(["NA", "Na", "-", "+"])))
    names = {"-"} if found >= {"-", "+"} else set()
    if found.isdisjoint(("NA", "Na")):
        return names
    words = labels.drop_nulls().str.to_lowercase()
    others = labels.drop_nulls().filter(~words.is_in(list(MISSING)))
    if words.is_in(REGIONS).any():
        return names | found & {"NA"}
    # R writes NA for a blank, so beside grades and answers it is one.
    if len(others) < 2 or others.str.to_lowercase().str.contains(ANSWER).all():
        return names
    codes = {"NA": "^[A-Z]{1,5}$", "Na": "^[A-Z][a-z]?$"}
    return names | {name for name in found & codes.keys() if others.str.contains(codes[name]).sum() > len(others) / 2}
