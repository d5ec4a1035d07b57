"""Categories and text: one spelling for each level, and null for each way of saying "missing"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import cast

import polars as pl

from untaught.core.errors import LimitError
from untaught.core.messages import Message
from untaught.core.wording import counted
from untaught.tables.limits import MAX_LEVELS
from untaught.tables.parse.evidence import Evidence, Reckoning
from untaught.tables.parse.saved import with_rare_levels
from untaught.tables.parse.words import MISSING, PADDING, names_among, quoted, such_as, tidy
from untaught.tables.table import ColumnSpec

WHOLE_NUMBER = re.compile(r"-?[0-9]+[.,](?!000$)0+|-?[0-9](\.[0-9]+)?[eE]\+[01]?[0-9]")
# Excel saves TRUE and FALSE in its own language.
TRUTHS = dict.fromkeys(("true", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), "1")
TRUTHS |= dict.fromkeys(("false", "no", "n", "falsch", "faux", "falso", "onwaar"), "0")


TICKS_A_DAY = {"day": 1, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
MOST_DAYS = 250_000 * 365  # from 1970; Polars' calendar ends in the year 262,142
MANY_SPELLINGS = 10_000
PLAIN_CODE = r"^[A-Za-z0-9_/:@-]+$"  # is tidy, is no spelling of a whole number, and has its lower case as its key
FILLED = "filled"  # the one trait of a text


@dataclass(frozen=True)
class Spellings:
    """A category's cells as strings, and how often each comes."""

    cells: pl.Series
    counts: Counter[str]

    @classmethod
    def of(cls, cells: pl.Series) -> "Spellings":
        """For cells of any type."""
        strings = as_strings(cells)
        spellings, counts = strings.drop_nulls().alias("spelling").value_counts()
        _require_few(cells.name, len(spellings))
        return cls(strings, _counter(spellings, counts))

    @property
    def evidence(self) -> Evidence:
        """Each spelling is a trait."""
        return Evidence(len(self.cells), Counter(self.counts))


@dataclass(frozen=True)
class Texts:
    """Free text, with null for a missing one."""

    cells: pl.Series

    @classmethod
    def of(cls, cells: pl.Series) -> "Texts":
        """For cells of any type."""
        return cls(read_text(cells))

    @property
    def evidence(self) -> Evidence:
        """Text has no spelling to settle, so its cells are only counted."""
        return Evidence(len(self.cells), Counter({FILLED: self.cells.count()}))


def as_strings(cells: pl.Series) -> pl.Series:
    """Cells of any type as strings."""
    if cells.dtype.is_nested():
        numbers = cells.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("null"))
        return ("[" + numbers.list.join(", ") + "]").alias(cells.name)
    if has_endless_dates(cells):
        is_endless = _are_endless(cells)
        signs = (cells.to_physical() > 0).replace_strict({True: "infinity", False: "-infinity"}, default=None)
        return signs.zip_with(is_endless, cells.set(is_endless, None).cast(pl.String))
    if cells.dtype.is_float():
        cells = cells.set(~cells.is_finite().fill_null(True), None)
    return cells.dt.to_string("polars") if cells.dtype == pl.Duration else cells.cast(pl.String)


def has_endless_dates(cells: pl.Series) -> bool:
    """Whether some lie beyond any calendar, as DuckDB's infinity does. Polars panics when it is to spell those."""
    return cells.dtype in (pl.Date, pl.Datetime) and _are_endless(cells).any()


def _are_endless(cells: pl.Series) -> pl.Series:
    days = cells.to_physical() // TICKS_A_DAY[getattr(cells.dtype, "time_unit", "day")]
    return (days.cast(pl.Int64).abs() > MOST_DAYS).fill_null(False)


def read_text(cells: pl.Series) -> pl.Series:
    """Free text, with null for a missing one."""
    text = as_strings(cells).str.strip_chars(PADDING)
    is_missing = text.str.head(12).str.to_lowercase().is_in(list(MISSING))
    return text.set(is_missing.fill_null(False), None)


def read_labels(cells: pl.Series) -> tuple[pl.Series, tuple[str, ...]]:
    """Labels that are no column of a table, such as the items of baskets, and remarks on them.

    >>> read_labels(pl.Series(["Male", "MALE ", "Male", "n/a", "2.0"]))[0].to_list()
    ['Male', 'Male', 'Male', None, '2']
    """
    spellings = Spellings.of(cells)
    levels, _, remarks = choose_levels(spellings.counts)
    return replaced(spellings.cells, levels), remarks


def settle(name: str, seen: Evidence, earlier: ColumnSpec | None) -> tuple[ColumnSpec, Reckoning]:
    """Spellings that differ only in case, spaces or a final point take the commonest one, or the `earlier` file's."""
    spellings = cast("Counter[str]", seen.counts)
    _require_few(name, len(spellings))
    if earlier:
        spec = with_rare_levels(earlier, spellings)
        return spec, Reckoning((), seen.total(filter(level_finder(spec.levels), spellings)))
    codes, n_coded, others = _codes_apart(spellings)
    _, counts, remarks = choose_levels(others, beside=codes)
    levels = tuple(sorted([*codes, *counts]))
    return ColumnSpec(name, "category", "", levels=levels), Reckoning(remarks, n_coded + counts.total())


def _codes_apart(spellings: Mapping[str, int]) -> tuple[list[str], int, Mapping[str, int]]:
    """Of very many spellings, such as IDs: those that are levels as they stand, sorted; their cells; and the others."""
    if len(spellings) < MANY_SPELLINGS:
        return [], 0, spellings
    names = pl.Series(list(spellings))
    counts = pl.Series(list(spellings.values()))
    keys = names.str.to_lowercase()
    is_plain = names.str.contains(PLAIN_CODE)
    taken = [*MISSING, *TRUTHS, *(_key(_label(spelling)) for spelling in names.filter(~is_plain))]
    is_code = is_plain & keys.is_unique() & ~keys.is_in(taken)
    others = _counter(names.filter(~is_code), counts.filter(~is_code))
    return names.filter(is_code).sort().to_list(), int(counts.filter(is_code).sum()), others


def _counter(spellings: pl.Series, counts: pl.Series) -> Counter[str]:
    found: Counter[str] = Counter()
    dict.update(found, zip(spellings.to_list(), counts.to_list(), strict=True))  # Counter's own would count the pairs
    return found


def settle_text(name: str, seen: Evidence, earlier: ColumnSpec | None) -> tuple[ColumnSpec, Reckoning]:
    """There is nothing to settle."""
    return earlier or ColumnSpec(name, "text", ""), Reckoning((), seen.counts[FILLED])


def convert(spellings: Spellings, levels: Sequence[str]) -> pl.Series:
    """The labels, each spelled as its level is. An unseen label stays as it is."""
    others = spellings.counts.keys() - levels
    return replaced(spellings.cells, dict(zip(others, map(level_finder(levels), others), strict=True)))


def choose_levels(
    spellings: Mapping[str, int], beside: Sequence[str] = ()
) -> tuple[dict[str, str | None], Counter[str], tuple[str, ...]]:
    """From how often each spelling comes: its level or None, each level's count, and a remark on what was merged.

    `beside` are further levels of the column, which none of these can mean.
    """
    labels = {spelling: _label(spelling) for spelling in spellings}
    present = _present(set(labels.values()), beside)
    keys = {label: _key(label) for label in present}
    if not beside and set(keys.values()) <= TRUTHS.keys():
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
    if spellings.get("NA") and levels["NA"] is None:
        remarks += (na_remark(spellings["NA"]),)
    return levels, counts, remarks


def merged_remark(n_spellings: int, example: str, usual: str) -> Message:
    """What a column's note says of spellings that were taken for others."""
    pair = such_as(f"{quoted(example)} with {quoted(usual)}", "")
    return Message("{spellings} merged{pair}.", spellings=counted(n_spellings, "other spelling"), pair=pair)


def na_remark(n_cells: int) -> str:
    """NA may have been a name."""
    return f"NA was taken for a blank, in {counted(n_cells, 'cell')}."


def level_finder(levels: Sequence[str]) -> Callable[[str], str | None]:
    """From a spelling to the one of `levels` that it means, to a new label, or to None if it is missing."""
    known = cache(lambda: set(levels))

    @cache
    def keys() -> tuple[dict[str, str], dict[str, str]]:
        by_key = {_key(level): level for level in levels}
        # Spreadsheets drop leading zeros, and programs spell true in their own ways.
        loose = Counter(map(_loose_key, by_key))
        return by_key, {_loose_key(key): level for key, level in by_key.items() if loose[_loose_key(key)] == 1}

    def level(spelling: str) -> str | None:
        if spelling in known():
            return spelling
        if (label := _label(spelling)) in known():
            return label
        if label.lower() in MISSING:
            return None
        by_key, by_loose_key = keys()
        return by_key.get(key := _key(label)) or by_loose_key.get(_loose_key(key), label)

    return level


def _require_few(name: str, n_labels: int) -> None:
    if n_labels > MAX_LEVELS:
        raise LimitError(
            Message(
                'Column "{name}" has {n_labels:,} different labels; the limit for a category is {most:,}. '
                "Leave it out with {ignore}.",
                name=name,
                n_labels=n_labels,
                most=MAX_LEVELS,
            )
        )


def replaced(strings: pl.Series, levels: dict[str, str | None]) -> pl.Series:
    """Each spelling as its level."""
    changes = {spelling: level for spelling, level in levels.items() if spelling != level}
    return strings.replace(changes) if changes else strings


def _label(spelling: str) -> str:
    label = tidy(spelling)
    if WHOLE_NUMBER.fullmatch(label) and (number := Decimal(label.replace(",", "."))) == int(number):
        return str(int(number))
    return label


def _present(labels: Collection[str], beside: Sequence[str]) -> set[str]:
    """The labels that are not missing."""
    present = {label for label in labels if label.lower() not in MISSING}
    return present if len(present) == len(labels) else present | names_among(pl.Series([*labels, *beside]))


def _key(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _loose_key(key: str) -> str:
    return key.lstrip("0") or "0" if key.isdecimal() else TRUTHS.get(key, key)
