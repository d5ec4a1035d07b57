"""Column names: making them distinct, finding one as a user typed it, and what a name hints at."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from untaught.core.errors import unknown_name
from untaught.core.wording import listed

Hint = Literal["id", "serial", "postcode", "code", "person", "party", "measure", "date", "text", ""]


def word_set(text: str) -> frozenset[str]:
    """A vocabulary, written with spaces between its words."""
    return frozenset(text.split())


ID = word_set("id ids uuid guid uid pk rowid rowname rownames identifier key ssn iban isbn barcode")
SERIAL = word_set(
    "no nr num number nummer numero index idx row unnamed serial seq ref reference obs record case phone fax"
)
POSTCODE = word_set("zip zipcode postcode postal postalcode plz pincode fips code cod codigo sku naics")
CODE = word_set(
    "type kind class category cat group segment cluster label status state region channel zone district county "
    "country city province territory store shop branch site department dept division team brand sex gender race "
    "ethnicity religion color colour species variety occupation industry sector marital method mode treatment "
    "condition batch block plot origin platform diet arm trt"
)
PERSON = word_set("name names firstname lastname surname fullname forename username email mail address street url")
PARTY = word_set("customer client user account member patient subject person employee student order invoice ticket")
MEASURE = word_set(
    "n count counts total sum mean avg average median min max amount amt price cost fee income salary wage pay "
    "revenue sales spend spent spending profit balance value budget population pop age year years yr month months "
    "week weeks day days hour hours minute minutes second seconds ms duration tenure time height weight mass length "
    "width depth size area volume distance speed temp temperature pressure score rating rate ratio percent pct "
    "quantity qty units points visits purchases orders views clicks children kids rooms bytes usd eur gbp kg km cm mm "
    "gross net capacity elevation altitude mileage calories steps downloads followers likes votes"
)
DATE = word_set(
    "date datetime timestamp datum fecha dob birthday birthdate created updated modified joined signup hired "
    "opened closed ordered shipped registered expiry expires seen since until born"
)
TIME = word_set("year yr quarter month week day hour date time period wave visit occasion session trial age")
TEXT = word_set(
    "text comment comments review description feedback message note notes remarks summary title sentence "
    "query queries search keyword keywords phrase"
)

BIRTH = ("birth", "dob", "born", "bday", "dateofbirth", "geb", "naissance", "nacimiento", "nasc")

REMEMBERED_NAMES = 2**17  # more than a table may have; each is asked about many times
WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
BY_LAST_WORD: tuple[tuple[frozenset[str], Hint], ...] = (
    (ID, "id"),
    (POSTCODE, "postcode"),
    (PERSON, "person"),
    (TEXT, "text"),
)


@lru_cache(REMEMBERED_NAMES)
def hint(name: str) -> Hint:
    """What a column's name suggests that it holds. A hint never decides alone: the cells must agree.

    >>> [hint(name) for name in ("customerID", "Order No", "number_of_rooms", "sales_region", "signup_date")]
    ['id', 'serial', 'measure', 'code', 'date']
    """
    words = words_of(name)
    if not words:
        return "serial" if name == "#" else ""
    first = words[0]
    last = words[-1]
    for vocabulary, found in BY_LAST_WORD:
        if last in vocabulary:
            return found
    if last.endswith("id") and last[:-2] in PARTY | CODE:
        return "id"
    if last in DATE or last.endswith("date") or first in ("date", "datum", "fecha") or last in ("at", "on"):
        return "date"
    if last in CODE and first not in ("n", "num", "number", "total", "count") and "per" not in words:
        return "code"
    if not MEASURE.isdisjoint(words) or (first in ("num", "number", "no") and len(words) > 1):
        return "measure"
    if first in ID or (last in SERIAL and not ID.isdisjoint(words)):
        return "id"
    if last in SERIAL:
        return "serial"
    return "party" if last in PARTY else ""


def words_of(name: str) -> list[str]:
    """
    >>> words_of("unitPrice_2")
    ['unit', 'price']
    """
    return list(_split(name))


@lru_cache(REMEMBERED_NAMES)
def _split(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, WORD.findall(name)))


@lru_cache(REMEMBERED_NAMES)
def names_time(name: str) -> bool:
    """Whether a name says when a row was taken.

    >>> [names_time(name) for name in ("Year", "Days", "fiscal_year", "visit_no", "pay_per_day")]
    [True, True, True, True, False]
    """
    words = [word for word in words_of(name) if word not in SERIAL]
    return bool(words) and "per" not in words and words[-1].removesuffix("s") in TIME


def names_birth(name: str) -> bool:
    """
    >>> [names_birth(name) for name in ("DOB", "date_of_birth", "Geburtsdatum", "due")]
    [True, True, True, False]
    """
    return any(word.startswith(BIRTH) for word in words_of(name))


def names_party(name: str) -> bool:
    """Whether a name says whose row it is.

    >>> [names_party(name) for name in ("Subject", "CustomerID", "userid", "patient_no", "customer_age")]
    [True, True, True, True, False]
    """
    words = [word.removesuffix("id") for word in words_of(name) if word not in ID | SERIAL]
    return len(words) == 1 and words[0] in PARTY


def distinct_names(given: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """A name of its own for each column, and notes on those that had none.

    >>> distinct_names(["", "score", "score"])[0]
    ['column_1', 'score', 'score_2']
    """
    # Polars takes these two forms for patterns, not names.
    given = [f"{name}_" if name == "*" or (name.startswith("^") and name.endswith("$")) else name for name in given]
    taken = set(given)
    copies = {}
    names = []
    changed = []
    for position, name in enumerate(given, 1):
        if not name or name in copies:
            stem = new = name or f"column_{position}"
            while new in taken:
                copies[stem] = copies.get(stem, 1) + 1
                new = f"{stem}_{copies[stem]}"
            taken.add(new)
            changed.append(f'"{new}"')
            names.append(new)
        else:
            copies[name] = 1
            names.append(name)
    return names, (f"Columns with no name, or a repeated one, are called {listed(changed)}.",) if changed else ()


def name_key(name: str) -> str:
    """What is left of a name without its case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


def column_named(name: str, present: Sequence[str]) -> str:
    """How the column that a user names is spelled among those `present`. Every option finds its column so.

    >>> column_named("total_spend", ["Age", "Total Spend"])
    'Total Spend'
    """
    if not (found := match_names([name], present)):
        raise unknown_name("column", name, present)
    return found[name]


def match_names(wanted: Iterable[str], present: Sequence[str]) -> dict[str, str]:
    """For each wanted name that is present, how it is spelled there: exactly, or else the only one that is alike."""
    wanted = list(wanted)
    exact = set(present)
    found = {name: name for name in wanted if name in exact}
    if len(found) < len(wanted):
        alike: dict[str, list[str]] = {}
        for name in present:
            if name not in found:
                alike.setdefault(name_key(name), []).append(name)
        for name in wanted:
            if name not in found and len(alike.get(name_key(name), ())) == 1:
                found[name] = alike.pop(name_key(name))[0]
    return found
