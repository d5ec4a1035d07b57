"""The rules as a CASE expression, for a database that holds the file's cells as they are, or as clean values.

Each way to read a column is tried in SQLite on the file's own cells, and used only if it gives the values that we read.
"""

import math
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import polars as pl

from untaught.core.wording import clipped, listed
from untaught.describe.rules.conditions import Choice, Clause, Condition, Span, magnitudes
from untaught.tables.parse.labels import as_strings, level_finder
from untaught.tables.parse.sets import BRACKETED, split_labels
from untaught.tables.plain import LabelSpec
from untaught.tables.table import Column, Table

MOST_TRIED_CELLS = 50_000
MOST_SPELLINGS = 30  # of a blank, and of the signs beside numbers
_TRUTHS = {"true": "1", "false": "0"}


def case_expression(rules: Mapping[int, Sequence[Clause]], table: Table, remark: str) -> tuple[str, list[str]]:
    """The text, and what a reader must know before using it. A row that no rule fits gets NULL.

    The columns of `table` are plain ones.
    """
    names = dict.fromkeys(each.spec.name for clauses in rules.values() for clause in clauses for each in clause)
    columns = {name: _sql_column(table.column(name), table.cells) for name in names}
    cautions = []
    if unclean := [f'"{clipped(name)}"' for name, cells in columns.items() if not cells.is_readable]:
        cautions.append(
            f"SQL cannot read {listed(unclean)} as the file spells it: the database must hold plain numbers "
            "(in the rules' units) and dates such as 2021-03-04 there."
        )
    lines = [*(f"-- {line}" for line in (remark, *cautions)), "CASE"]
    for number, clauses in rules.items():
        for clause in clauses:
            tests = "\n   AND ".join(columns[each.spec.name].test(each) for each in clause)
            lines.append(f"  WHEN {tests}\n    THEN {number}")
    return "\n".join([*lines, "END", ""]), cautions


def _quoted(text: str, mark: str = "'") -> str:
    if "\0" in text:  # which would end the statement
        return f"({' || CHAR(0) || '.join(map(_quoted, text.split(chr(0))))})"
    return mark + text.replace(mark, 2 * mark) + mark


def _sql_column(column: Column, cells: pl.DataFrame) -> "_SqlColumn | _SqlLabel":
    spec = column.spec
    return (
        _SqlLabel(column, spec, cells[spec.source])
        if isinstance(spec, LabelSpec)
        else _SqlColumn(column, cells[spec.name])
    )


class _SqlLabel:
    """One label of a set, sought between the marks that the file puts around labels."""

    def __init__(self, column: Column, spec: LabelSpec, cells: pl.Series) -> None:
        pairs = pl.DataFrame({"cell": as_strings(cells), "has": column.values.is_not_null()}).unique("cell")
        pairs = pairs.sort("cell", nulls_last=True).gather_every(len(pairs) // MOST_TRIED_CELLS + 1)
        level = level_finder([spec.label])
        spellings = split_labels(pairs["cell"], spec.delimiter).explode().drop_nulls().unique()
        self._spellings = sorted({own.strip() for own in spellings if level(own) == spec.label})
        is_list = pairs["cell"].str.contains(BRACKETED).any()
        marks = "[]{}\"'," if is_list else spec.delimiter
        tries = [[*marks] if is_list else [marks], [*marks, "(", ")"], [*marks, " ", "\n"]]
        fits = (own for own in tries if _evaluated(self._sought("cell", own), pairs) == pairs["has"].to_list())
        found = next(fits, None)
        self.is_readable = found is not None
        self._test = self._sought(_quoted(spec.source, '"'), found or tries[0])

    def test(self, condition: Condition) -> str:
        """SQL that is true where the condition holds."""
        return f"({self._test})" if isinstance(condition, Choice) and condition.has_label else f"NOT ({self._test})"

    def _sought(self, name: str, marks: Sequence[str]) -> str:
        """Without LIKE, in which % and _ are patterns and case may not count."""
        text = f"COALESCE({name}, '')"
        for mark in marks:
            if mark != ";" and not any(mark in spelling for spelling in self._spellings):
                text = f"REPLACE({text}, {_quoted(mark)}, ';')"
        text = f"REPLACE(REPLACE(';' || {text} || ';', '; ', ';'), ' ;', ';')"
        return (
            " OR ".join(f"REPLACE({text}, {_quoted(f';{own};')}, '') <> {text}" for own in self._spellings) or "1 = 0"
        )


def _evaluated(expression: str, rows: pl.DataFrame) -> list[Any]:
    """What SQLite makes of each `cell`."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE cells (cell TEXT)")
        database.executemany("INSERT INTO cells VALUES (?)", rows.select("cell").iter_rows())
        return [value for (value,) in database.execute(f"SELECT {expression} FROM cells ORDER BY rowid")]


class _SqlColumn:
    """One column: how the file spells each value, and the SQL that gets at the value."""

    def __init__(self, column: Column, cells: pl.Series) -> None:
        self._column = column
        self._name = _quoted(column.spec.name, '"')
        self._is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
        self._is_numeric = cells.dtype.is_numeric()
        spelled = as_strings(cells).fill_null("") if self._is_text else as_strings(cells)  # importers may keep it so
        pairs = pl.DataFrame({"cell": spelled, "value": column.values.alias("value")})
        self._pairs = pairs.drop_nulls("cell").unique("cell").sort("cell")
        self._blanks = self._pairs.filter(pl.col("value").is_null())["cell"].to_list()
        self.is_readable = True
        self._value = self._name
        if column.spec.role != "category":
            readings = list(self._readings(self._name))
            fits = (own for own, tried in zip(readings, self._readings("cell"), strict=True) if self._is_right(tried))
            found = next(fits, None)
            self.is_readable = found is not None
            self._value = found or readings[0]

    def test(self, condition: Condition) -> str:
        """SQL that is true where the condition holds."""
        return self._choice(condition) if isinstance(condition, Choice) else self._span(condition)

    def _span(self, span: Span) -> str:
        value = self._value
        if span.low >= span.high:
            return f"{value} IS NULL"
        literal = (lambda bound: _quoted(span.literal(bound))) if span.spec.role == "date" else span.literal
        bounds = (">=", span.low), ("<", span.high)
        inside = " AND ".join(f"{value} {sign} {literal(bound)}" for sign, bound in bounds if math.isfinite(bound))
        return f"({inside} OR {value} IS NULL)" if span.blank else inside or f"{value} IS NOT NULL"

    def _choice(self, choice: Choice) -> str:
        """Spellings are listed, as databases disagree on the case of accented letters and on what a space is."""
        spellings = {*choice.named, *self._pairs.filter(pl.col("value").is_in(choice.named))["cell"]}
        spellings |= {_TRUTHS[each.lower()] for each in spellings if each.lower() in _TRUTHS} - {*self._pairs["cell"]}
        has_blank = None in choice.levels
        listing = ", ".join(sorted(set(map(self._level, [*spellings, *self._blanks * has_blank]))))
        tests = [f"{self._name} {'NOT IN' if choice.negated else 'IN'} ({listing})"] if listing else []
        if has_blank != choice.negated:
            return f"({' OR '.join([*tests, f'{self._name} IS NULL'])})"
        return tests[0] if tests else f"{self._name} IS NOT NULL"

    def _level(self, spelling: str) -> str:
        return spelling if self._is_numeric else _quoted(spelling)

    def _readings(self, name: str) -> Iterator[str]:
        """The simplest first. Each leaves a clean value as it is, except for the removal of thousands points."""
        plain = name
        for blank in self._blanks[:MOST_SPELLINGS]:
            name = f"NULLIF({name}, {_quoted(blank)})"
        if self._column.spec.role == "date":
            yield from _date_readings(name)
        elif not self._is_text:
            for code in self._blanks[:MOST_SPELLINGS] if self._is_numeric else ():
                plain = f"NULLIF({plain}, {code})"
            yield plain
        elif self._column.spec.is_clock:
            yield from _clock_readings(name)
        else:
            yield f"CAST({name} AS DOUBLE PRECISION)"
            spelled = self._pairs.drop_nulls("value")["cell"].str.replace_all(r"[0-9.,+\-]", "").unique()
            for sign in sorted({sign for text in spelled for sign in text})[:MOST_SPELLINGS]:
                name = f"REPLACE({name}, {_quoted(sign)}, '')"
            for bare in "REPLACE({}, ',', '')", "REPLACE({}, ',', '.')", "REPLACE(REPLACE({}, '.', ''), ',', '.')":
                yield f"CAST({bare.format(name)} AS DOUBLE PRECISION)"

    def _is_right(self, reading: str) -> bool:
        if not self._is_text and self._column.spec.role == "number":
            return self._is_numeric
        blanks, known = (
            self._pairs.filter(test) for test in (pl.col("value").is_null(), pl.col("value").is_not_null())
        )
        # Odd spellings have odd lengths or signs, so one cell of each shape is tried beside an even sample.
        shapes = known.filter(pl.col("cell").str.replace_all("[0-9]", "0").is_first_distinct())
        tried = pl.concat([blanks, shapes, known.gather_every(len(known) // MOST_TRIED_CELLS + 1)])
        got = _evaluated(reading, tried)
        if self._column.spec.role == "number":
            wanted = magnitudes(Column(self._column.spec, tried["value"]))
            return bool(np.allclose(np.array(got, np.float64), wanted, rtol=1e-14, atol=0, equal_nan=True))
        stamps = tried["value"].dt.to_string("%Y-%m-%d %H:%M:%S").to_list()
        return all(_sorts_as(text, stamp) for text, stamp in zip(got, stamps, strict=True))


def _clock_readings(name: str) -> Iterator[str]:
    """Hours since midnight, from 7:30, 07:30:15 or 7:30 PM."""
    padded = f"(CASE WHEN {name} LIKE '_:%' THEN '0' || {name} ELSE {name} END)"
    hours, minutes, seconds = (f"CAST(SUBSTR({padded}, {at}, 2) AS DOUBLE PRECISION)" for at in (1, 4, 7))
    afternoon = (
        f"CASE WHEN UPPER({name}) LIKE '%PM' THEN 12 ELSE 0 END - CASE WHEN {name} LIKE '12:%' THEN 12 ELSE 0 END"
    )
    for whole in hours, f"{hours} + {afternoon}":
        yield f"({whole} + {minutes} / 60)"
        yield f"({whole} + {minutes} / 60 + {seconds} / 3600)"


def _date_readings(name: str) -> Iterator[str]:
    """Each gives text such as 2021-03-04 08:30:00, which sorts as time does."""
    yield name
    yield f"REPLACE({name}, 'T', ' ')"
    for shape, starts in (
        ("____-__-__%", (1, 6, 9)),
        ("__-__-____%", (7, 4, 1)),
        ("__-__-____%", (7, 1, 4)),
        ("________", (1, 5, 7)),
    ):
        year, month, day = (f"SUBSTR({name}, {at}, {size})" for at, size in zip(starts, (4, 2, 2), strict=True))
        for mark in "/.-" if "-" in shape else "-":
            yield (
                f"CASE WHEN {name} LIKE '{shape.replace('-', mark)}' "
                f"THEN {year} || '-' || {month} || '-' || {day} || SUBSTR({name}, 11) ELSE {name} END"
            )


def _sorts_as(text: str | None, stamp: str | None) -> bool:
    """Whether `text` is `stamp`, but for zeros at its end or a fraction of a second."""
    if text is None or stamp is None:
        return text == stamp
    return len(text) >= 10 and text[:19] == stamp[: len(text)] and not stamp[len(text) :].strip(" 0:")
