"""The SQL that tests one column, for each kind of column.

A cast to TEXT is valid whatever type the database gave the column, so labels and spellings of a blank are compared so.
"""

import math
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import polars as pl

from untaught.describe.rules.conditions import Choice, Condition, Span
from untaught.tables.parse.labels import as_strings, level_finder
from untaught.tables.parse.sets import BRACKETED, split_labels
from untaught.tables.plain import LabelSpec
from untaught.tables.table import Column

MOST_TRIED_CELLS = 50_000
MOST_SPELLINGS = 30  # of a blank, and of the signs beside numbers
# What an importer may store as a boolean, and how each database spells that.
TRUTHS = (
    ({"true", "t", "yes", "y", "1"}, {"true", "1", "1.0"}),
    ({"false", "f", "no", "n", "0"}, {"false", "0", "0.0"}),
)
NOT_FINITE = ("NaN", "nan", "Infinity", "-Infinity", "inf", "-inf", "Inf", "-Inf")
EXACT_UP_TO = 2**53
SINGLE_STEP = 2**-23  # between single-precision numbers, relative to their size
SECONDS_AN_HOUR = 3600


def quoted(text: str, mark: str = "'") -> str:
    """A string or, between double quotes, a name."""
    return mark + text.replace(mark, 2 * mark) + mark


def as_text(name: str) -> str:
    """The column of this name."""
    return f"""CAST({quoted(name, '"')} AS TEXT)"""


def _listing(texts: Iterable[str]) -> str:
    """PostgreSQL holds no NUL, and the others would end the statement there."""
    return ", ".join(quoted(text) for text in sorted(set(texts)) if "\0" not in text)


class SqlColumn:
    """A column, with each distinct cell and the value that was read from it.

    Attributes
    ----------
    unit : str
        What the rules take a value to be, in words.
    is_plain : bool
        Whether the cells, imported as text, would have their values too.
    unreadable : list of str
        Tests for a cell that is still spelled as those that are not plain.
    """

    def __init__(self, column: Column, cells: pl.Series) -> None:
        self.name = cells.name
        self.unit = ""
        self.is_plain = True
        self.unreadable: list[str] = []
        self._column = column
        self._cells = cells
        self._quoted = quoted(self.name, '"')
        self._text = as_text(self.name)
        self._is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
        spelled = as_strings(cells).fill_null("") if self._is_text else as_strings(cells)  # importers may keep it so
        pairs = pl.DataFrame({"cell": spelled, "value": column.values.alias("value")})
        self._pairs = pairs.drop_nulls("cell").unique("cell").sort("cell")
        self._known = self._pairs.drop_nulls("value")
        self._blanks = self._pairs.filter(pl.col("value").is_null())["cell"].to_list()
        self.holds_its_name = self.name in self._known["cell"]
        self._value = self._reading()

    def test(self, condition: Any) -> str:
        """SQL that is true where the condition holds."""
        span: Span = condition
        value = self._value
        if span.low >= span.high:
            return f"{value} IS NULL"
        bounds = [(sign, bound) for sign, bound in ((">=", span.low), ("<", span.high)) if math.isfinite(bound)]
        inside = " AND ".join(f"{value} {sign} {self._literal(span, bound)}" for sign, bound in bounds)
        return f"({inside} OR {value} IS NULL)" if span.blank else inside or f"{value} IS NOT NULL"

    def _reading(self) -> str:
        return self._text

    def _literal(self, span: Span, bound: float) -> str:
        return span.literal(bound)

    def _unless_blank(self, value: str, blanks: Sequence[str]) -> str:
        listing = _listing(blank.strip(" ") for blank in blanks[:MOST_SPELLINGS])
        return f"CASE WHEN TRIM({self._text}) NOT IN ({listing}) THEN {value} END" if listing else value

    def _number(self) -> str:
        codes = pl.Series(self._blanks, dtype=pl.String).cast(pl.Float64, strict=False)
        words = [blank for blank, is_code in zip(self._blanks, codes.is_finite(), strict=True) if not is_code]
        if self._cells.dtype.is_float() and not self._cells.is_finite().all():
            words += NOT_FINITE
        # By way of its digits, a single-precision 0.7 is not below 0.7.
        stored = self._text if self._cells.dtype == pl.Float32 else self._quoted
        value = self._unless_blank(f"CAST({stored} AS DOUBLE PRECISION)", words)
        for code in codes.filter(codes.is_finite()).unique().sort()[:MOST_SPELLINGS]:
            value = f"NULLIF({value}, {code!r})"
        return value

    def _refuse_signs(self, allowed: str) -> None:
        """The cells are not plain. Any character that is not `allowed` shows that one has been left as it was."""
        self.is_plain = False
        signs = {sign for text in self._known["cell"].str.replace_all(f"[{allowed}]", "").unique() for sign in text}
        bare = cell = self._unless_blank(self._text, self._blanks)
        for sign in sorted(signs)[:MOST_SPELLINGS]:
            bare = f"REPLACE({bare}, {quoted(sign)}, '')"
        self.unreadable += [f"{bare} <> {cell}"] * bool(signs)

    def _refuse_unless_like(self, pattern: str) -> None:
        self.is_plain = False
        self.unreadable.append(f"{self._unless_blank(self._text, self._blanks)} NOT LIKE '{pattern}'")


class _Number(SqlColumn):
    def _reading(self) -> str:
        unit = self._column.spec.unit
        self.unit = f"a number in {unit}" if unit else ""
        value = self._number()
        if self._cells.dtype == pl.Duration:
            self.is_plain = False
            self.unreadable.append(f"{self._text} LIKE '%:%'")
        if not self._is_text:
            return value
        cells, values = self._known
        plain = cells.str.strip_chars(" ").cast(pl.Float64, strict=False)
        if not np.allclose(plain.to_numpy(), values.to_numpy(), rtol=1e-14, atol=0):
            self._refuse_signs(r"0-9.eE+\- ")
        if unit != "%" or not cells.str.contains("%").any():
            return value
        # The last term keeps 0.57 * 100, which is 56.99999999999999, from falling below 57.
        sizes = values.abs()
        if (sizes.is_between(1, 100, closed="right") | (sizes == 0)).all():
            self.unit = "in %: 45% is stored as 0.45 or as 45, and a value up to 1 is a fraction"
            return f"({value} * CASE WHEN ABS({value}) > 1 THEN 1 ELSE 100 END + 1e-9)"
        self.unit = "a fraction: 45% is stored as 0.45"
        self.unreadable += [f"ABS({value}) > 1"] * bool((sizes <= 100).all())
        return f"({value} * 100 + 1e-9)"

    def _literal(self, span: Span, bound: float) -> str:
        """A single-precision column holds 0.7 as 0.69999999, so a bound that cells lie on is set a hair lower."""
        values = self._known["value"]
        unit = 100 if self._column.spec.unit == "%" else 1
        is_rounded_down = abs(bound) < EXACT_UP_TO and float(np.float32(bound / unit)) < bound / unit
        lower = float(f"{bound - abs(bound) * SINGLE_STEP:.8g}")
        is_free = bound in values and not values.is_between(lower, bound, closed="left").any()
        return span.literal(lower if is_free and is_rounded_down else bound)


class _Date(SqlColumn):
    """A date or a timestamp, or in SQLite text such as 2021-03-04 08:30:00, which sorts as time does."""

    def _reading(self) -> str:
        cells, values = self._known
        self._zone = "+00" if getattr(self._cells.dtype, "time_zone", None) else ""
        self.unit = "a time in UTC" if self._zone else ""
        if self._cells.dtype.is_temporal():
            return self._quoted
        stamps = values.dt.to_string("%Y-%m-%d %H:%M:%S")
        starts = cells.str.replace("T", " ").str.head(19)
        agrees = pl.select(pl.lit(stamps).str.starts_with(pl.lit(starts))).to_series()
        if not (agrees & (starts.str.len_chars() >= len("2021-03-04"))).all():
            self._refuse_unless_like("____-__-__%")
            self.unit = "a date, or a time in UTC" if cells.str.contains(r":\d\d ?[+-]\d").any() else ""
        return self._unless_blank(f"REPLACE({self._text}, 'T', ' ')", self._blanks)

    def _literal(self, span: Span, bound: float) -> str:
        moment = str(np.datetime64(int(bound), "s")).replace("T", " ")
        return quoted(moment + self._zone if self._zone else span.literal(bound))


class _Clock(SqlColumn):
    """A time of day, as text such as 07:30:00."""

    def _reading(self) -> str:
        self.unit = "a time such as 07:30:00"
        if not self._known["cell"].str.contains(r"^\d\d:\d\d(:\d\d(\.\d+)?)?$").all():
            self._refuse_unless_like("__:__%")
            self._refuse_signs("0-9:.")
        return self._unless_blank(self._text, self._blanks)

    def _literal(self, span: Span, bound: float) -> str:
        hours, seconds = divmod(math.ceil(round(bound * SECONDS_AN_HOUR, 6)), SECONDS_AN_HOUR)
        return quoted(f"{min(hours, 99):02}:{seconds // 60:02}" + f":{seconds % 60:02}" * bool(seconds % 60))


class _Category(SqlColumn):
    """Spellings are listed, as databases disagree on the case of accented letters and on what a space is."""

    def _reading(self) -> str:
        """Codes are compared as numbers, since 7 may be stored as 7.00. Only 0 and 1 may be stored as booleans."""
        codes = self._known.select(pl.col("cell").cast(pl.Float64, strict=False), "value").unique()
        sizes = codes["cell"].abs()
        is_coded = not sizes.has_nulls() and (sizes < EXACT_UP_TO).all() and codes["cell"].is_unique().all()
        self._codes = codes if is_coded and not codes["cell"].is_in([0.0, 1.0]).all() else None
        return self._text if self._codes is None else self._number()

    def test(self, condition: Condition) -> str:
        assert isinstance(condition, Choice)
        has_blank = None in condition.levels
        is_named = pl.col("value").is_in(condition.named)
        if self._codes is None:
            spellings = {*condition.named, *self._known.filter(is_named)["cell"]}
            listing = _listing([*spellings, *self._stored(spellings), *self._blanks * has_blank])
        else:
            listing = ", ".join(repr(code).removesuffix(".0") for code in self._codes.filter(is_named)["cell"].sort())
        tests = [f"{self._value} {'NOT IN' if condition.negated else 'IN'} ({listing})"] if listing else []
        if has_blank != condition.negated:
            return f"({' OR '.join([*tests, f'{self._value} IS NULL'])})"
        return tests[0] if tests else f"{self._value} IS NOT NULL" if condition.negated else "1 = 0"

    def _stored(self, spellings: set[str]) -> set[str]:
        """What a typed column makes of these: CHAR drops its padding, and BOOLEAN has words of its own."""
        stored = {spelling.rstrip(" ") for spelling in spellings}
        if self._known["value"].n_unique() <= len(TRUTHS):
            for words, spelled in TRUTHS:
                stored |= spelled if words & {spelling.lower() for spelling in spellings} else set()
        return stored - {*self._pairs["cell"]}


class _Label(SqlColumn):
    """One label of a set, sought between the marks that the cells put around labels."""

    def _reading(self) -> str:
        spec = self._column.spec
        assert isinstance(spec, LabelSpec)
        pairs = self._pairs.gather_every(len(self._pairs) // MOST_TRIED_CELLS + 1)
        level = level_finder([spec.label])
        labels = split_labels(pairs["cell"], spec.delimiter).explode().drop_nulls().unique()
        spellings = sorted({own.strip() for own in labels if level(own) == spec.label and "\0" not in own})
        is_list = pairs["cell"].str.contains(BRACKETED).any()
        marks = "[]{}\"'," if is_list else spec.delimiter
        tries = [[*marks] if is_list else [marks], [*marks, "(", ")"], [*marks, " ", "\n"]]
        has = pairs["value"].is_not_null().to_list()
        found = next((own for own in tries if _evaluated(_sought("cell", spellings, own), pairs["cell"]) == has), None)
        self.is_plain = found is not None
        return _sought(self._text, spellings, found or tries[0])

    def test(self, condition: Condition) -> str:
        return f"({self._value})" if isinstance(condition, Choice) and condition.has_label else f"NOT ({self._value})"


def _sought(cell: str, spellings: Sequence[str], marks: Sequence[str]) -> str:
    """Without LIKE, in which % and _ are patterns and case may not count."""
    text = f"COALESCE({cell}, '')"
    for mark in marks:
        if mark != ";" and not any(mark in spelling for spelling in spellings):
            text = f"REPLACE({text}, {quoted(mark)}, ';')"
    text = f"REPLACE(REPLACE(';' || {text} || ';', '; ', ';'), ' ;', ';')"
    return " OR ".join(f"REPLACE({text}, {quoted(f';{own};')}, '') <> {text}" for own in spellings) or "1 = 0"


def _evaluated(expression: str, cells: pl.Series) -> list[Any]:
    """What SQLite makes of each `cell`."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE cells (cell TEXT)")
        database.executemany("INSERT INTO cells VALUES (?)", zip(cells))
        return [value for (value,) in database.execute(f"SELECT {expression} FROM cells ORDER BY rowid")]


def sql_column(column: Column, cells: pl.DataFrame) -> SqlColumn:
    """For a plain column, and the table's cells."""
    spec = column.spec
    if isinstance(spec, LabelSpec):
        return _Label(column, cells[spec.source])
    kind = _Clock if spec.is_clock else {"number": _Number, "date": _Date, "category": _Category}[spec.role]
    return kind(column, cells[spec.name])
