"""Categories and text: one spelling for each level, and null for each way of saying "missing"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import polars as pl

from untaught.core.disclosure import revealed
from untaught.core.errors import LimitError
from untaught.core.wording import counted
from untaught.tables.limits import MAX_LEVELS
from untaught.tables.parse.words import MISSING, PADDING, quoted, tidy

WHOLE_NUMBER = re.compile(r"-?[0-9]+[.,](?!000$)0+|-?[0-9](\.[0-9]+)?[eE]\+[01]?[0-9]")
# Excel saves TRUE and FALSE in its own language.
TRUTHS = dict.fromkeys(("true", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), "1")
TRUTHS |= dict.fromkeys(("false", "no", "n", "falsch", "faux", "falso", "onwaar"), "0")


@dataclass(frozen=True)
class ParsedLabels:
    """A column's labels, the number of rows that have each, and how they were read."""

    values: pl.Series
    counts: Counter[str]
    remarks: tuple[str, ...] = ()


def as_strings(cells: pl.Series) -> pl.Series:
    """Cells of any type as strings."""
    if cells.dtype.is_float():
        cells = cells.set(~cells.is_finite().fill_null(True), None)
    return cells.dt.to_string("polars") if cells.dtype == pl.Duration else cells.cast(pl.String)


def read_text(cells: pl.Series) -> pl.Series:
    """Free text, with null for a missing one."""
    text = as_strings(cells).str.strip_chars(PADDING)
    is_missing = text.str.head(12).str.to_lowercase().is_in(list(MISSING))
    return text.set(is_missing.fill_null(False), None)


def read_labels(cells: pl.Series) -> ParsedLabels:
    """A category. Spellings that differ only in case, spaces or a final point take the commonest one.

    >>> read_labels(pl.Series(["Male", "MALE ", "Male", "n/a", "2.0"])).values.to_list()
    ['Male', 'Male', 'Male', None, '2']
    """
    strings = as_strings(cells)
    levels, counts, remarks = choose_levels(_count(strings))
    return ParsedLabels(_replaced(strings, levels), counts, remarks)


def choose_levels(spellings: Mapping[str, int]) -> tuple[dict[str, str | None], Counter[str], tuple[str, ...]]:
    """From how often each spelling comes: its level or None, each level's count, and a remark on what was merged."""
    labels = {spelling: _label(spelling) for spelling in spellings}
    present = _present(set(labels.values()))
    keys = {label: _key(label) for label in present}
    if set(keys.values()) <= TRUTHS.keys():
        keys = {label: TRUTHS[key] for label, key in keys.items()}
    totals: Counter[str] = Counter()
    for spelling, label in labels.items():
        if label in present:
            totals[label] += spellings[spelling]
    chosen: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for label in sorted(totals, key=lambda label: (-totals[label], label.isupper(), label)):
        counts[chosen.setdefault(keys[label], label)] += totals[label]
    levels = {spelling: chosen[keys[label]] if label in present else None for spelling, label in labels.items()}
    remarks = ()
    if merged := sorted(present - counts.keys()):
        remarks = (merged_remark(len(merged), merged[0], chosen[keys[merged[0]]]),)
    return levels, counts, remarks


def merged_remark(n_spellings: int, example: str, usual: str) -> str:
    """What a column's note says of spellings that were taken for others."""
    return f"{counted(n_spellings, 'other spelling')} merged, such as {quoted(example)} with {quoted(usual)}."


def reread_labels(cells: pl.Series, levels: Sequence[str]) -> pl.Series:
    """A category in the spellings of an earlier file. An unseen label stays as it is."""
    strings = as_strings(cells)
    spellings = _count(strings)
    levels = revealed(levels, (form for spelling in spellings for form in _forms(_label(spelling))))
    known = set(levels)
    by_key = {_key(level): level for level in levels}
    # Spreadsheets drop leading zeros, and programs spell true in their own ways.
    loose = Counter(map(_loose_key, by_key))
    by_loose_key = {_loose_key(key): level for key, level in by_key.items() if loose[_loose_key(key)] == 1}

    def level(spelling: str) -> str | None:
        if (label := _label(spelling)) in known:
            return label
        if label.lower() in MISSING:
            return None
        return by_key.get(key := _key(label)) or by_loose_key.get(_loose_key(key), label)

    return _replaced(strings, {spelling: level(spelling) for spelling in spellings})


def _forms(label: str) -> tuple[str, ...]:
    """How an earlier file may have spelt it. A model has only the hash of a rare level, so each must be tried."""
    return label, label.lower(), label.upper(), label.title(), label.capitalize()


def _count(strings: pl.Series) -> dict[str, int]:
    spellings, counts = strings.alias("spelling").value_counts()
    if len(spellings) > MAX_LEVELS:
        raise LimitError(
            f'Column "{strings.name}" has {len(spellings):,} different labels; the limit for a category is '
            f"{MAX_LEVELS:,}. Leave it out with --ignore."
        )
    return {key: count for key, count in zip(spellings.to_list(), counts.to_list(), strict=True) if key is not None}


def _replaced(strings: pl.Series, levels: dict[str, str | None]) -> pl.Series:
    changes = {spelling: level for spelling, level in levels.items() if spelling != level}
    return strings.replace(changes) if changes else strings


def _label(spelling: str) -> str:
    label = tidy(spelling)
    if WHOLE_NUMBER.fullmatch(label) and (number := Decimal(label.replace(",", "."))) == int(number):
        return str(int(number))
    return label


def _present(labels: Collection[str]) -> set[str]:
    """The labels that are not missing. Among codes of two capitals NA is one more, as "-" is beside "+"."""
    present = {label for label in labels if label.lower() not in MISSING}
    if "NA" in labels and len(present) > 1 and all(re.fullmatch("[A-Z]{2}", label) for label in present):
        present.add("NA")
    if "-" in labels and "+" in labels:
        present.add("-")
    return present


def _key(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _loose_key(key: str) -> str:
    return key.lstrip("0") or "0" if key.isdecimal() else TRUTHS.get(key, key)
