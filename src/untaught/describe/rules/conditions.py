"""What a rule is made of: conditions on single columns, in the columns' own units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from untaught.core.arrays import Array
from untaught.core.wording import clipped, with_unit
from untaught.tables.parse.stamps import SECONDS_A_DAY
from untaught.tables.plain import HAS, LabelSpec, place_name
from untaught.tables.table import Column, ColumnSpec


@dataclass(frozen=True)
class Span:
    """A number, or a date in seconds since 1970, is at least `low` and below `high`. If `blank`, a blank will do."""

    spec: ColumnSpec
    low: float = -math.inf
    high: float = math.inf
    blank: bool = False
    is_one_value: bool = False  # of a column of whole numbers, it holds `low` alone

    def __and__(self, other: "Span") -> "Span":
        return Span(self.spec, max(self.low, other.low), min(self.high, other.high), self.blank and other.blank)

    def holds(self, column: Column) -> Array:
        """For each row."""
        values = magnitudes(column)
        inside = (values >= self.low) & (values < self.high)
        return inside | np.isnan(values) if self.blank else inside

    def shortest(self, column: Column) -> "Span":
        """The same rows of `column`, as one number if that will do."""
        is_step = self.spec.role == "number" and self.high - self.low == 1 and self.low % 1 == 0
        return replace(self, is_one_value=is_step and (column.values % 1 == 0).all())

    def literal(self, bound: float) -> str:
        """A bound with all of its digits, as SQL takes it."""
        if self.spec.role == "date":
            moment = str(np.datetime64(int(bound), "s")).replace("T", " ")
            return moment.removesuffix(" 00:00:00") if bound % SECONDS_A_DAY == 0 else moment.removesuffix(":00")
        return format(Decimal(repr(bound)).normalize(), "zf") if 1e-9 < abs(bound) < 1e15 or not bound else repr(bound)

    def __str__(self) -> str:
        name = clipped(self.spec.name)
        low = self._printed(self.low)
        high = self._printed(self.high)
        if self.low >= self.high:
            return f"{name} is blank"
        if not (low or high):
            return f"{name} is not blank"
        text = f"{low} ≤ {name} < {high}" if low and high else f"{name} ≥ {low}" if low else f"{name} < {high}"
        text = f"{name} is {low}" if self.is_one_value else text
        return f"({text} or blank)" if self.blank else text

    def _printed(self, bound: float) -> str:
        if not math.isfinite(bound):
            return ""
        if self.spec.is_clock and self.spec.period:
            return place_name(self.spec, math.ceil(round(bound * 60, 6)) / 60)
        return with_unit(self.literal(bound), self.spec.unit)


@dataclass(frozen=True)
class Choice:
    """A category is one of `levels` or, if `negated`, none of them. None stands for a blank."""

    spec: ColumnSpec
    levels: frozenset[str | None]
    negated: bool = False

    def __and__(self, other: "Choice") -> "Choice":
        if self.negated and other.negated:
            return replace(self, levels=self.levels | other.levels)
        plain, rest = (other, self) if self.negated else (self, other)
        return replace(plain, levels=plain.levels - rest.levels if rest.negated else plain.levels & rest.levels)

    @property
    def named(self) -> list[str]:
        """The levels other than a blank, in order."""
        places = dict(zip(self.spec.levels, self.spec.places, strict=False))
        return sorted((level for level in self.levels if level is not None), key=lambda own: (places.get(own, 0), own))

    @property
    def has_label(self) -> bool:
        """For one label of a set, whether it must be there."""
        return (HAS in self.levels) != self.negated

    def holds(self, column: Column) -> Array:
        """For each row."""
        return column.values.is_in(self.named).fill_null(None in self.levels).to_numpy() != self.negated

    def shortest(self, column: Column) -> "Choice":
        """The same rows of `column`, by the levels that are left if those are no more."""
        every = frozenset([*self.spec.levels, *[None] * column.values.has_nulls()])
        rest = every - self.levels
        return Choice(self.spec, rest) if self.negated and 0 < len(rest) <= len(self.levels) else self

    def __str__(self) -> str:
        if isinstance(self.spec, LabelSpec):
            return f"{clipped(self.spec.source)} {'has' if self.has_label else 'lacks'} {clipped(self.spec.label, 40)}"
        words = [clipped(level, 40) for level in self.named] + ["blank"] * (None in self.levels)
        shown = words[0] if len(words) == 1 else f"{'one of ' * (not self.negated)}[{', '.join(words)}]"
        verb = "is" if not self.negated else "is not" if len(words) == 1 else "is none of"
        return f"{clipped(self.spec.name)} {verb} {shown}"


Condition = Span | Choice
Clause = tuple[Condition, ...]  # all of them hold


def magnitudes(column: Column) -> Array:
    """Numbers as they are, stand-ins too, and dates in seconds since 1970. A blank is NaN."""
    values = column.values.dt.epoch("s").cast(float) if column.spec.role == "date" else column.values
    return values.to_numpy()


def merged(conditions: Sequence[Condition]) -> Clause:
    """One condition a column."""
    by_column: dict[str, Condition] = {}
    for new in conditions:
        match by_column.get(new.spec.name), new:
            case Span() as old, Span() as span:
                by_column[new.spec.name] = old & span
            case Choice() as old, Choice() as choice:
                by_column[new.spec.name] = old & choice
            case _:
                by_column[new.spec.name] = new
    return tuple(by_column.values())


def in_words(clauses: Sequence[Clause]) -> str:
    """Any one of `clauses`. What they all ask is said once."""
    shared = [each for each in clauses[0] if all(each in clause for clause in clauses)]
    words = [str(each) for each in shared]
    if len(clauses) > 1:
        rests = [[str(each) for each in clause if each not in shared] for clause in clauses]
        either = " or ".join(f"({' and '.join(rest)})" if len(rest) > 1 else "".join(rest) for rest in rests)
        words.append(f"({either})" if shared else either)
    return " and ".join(words)


def roundest(low: float, high: float, *, is_date: bool) -> float:
    """The simplest bound that is above `low` and at most `high`; of several, the one nearest to the middle.

    >>> roundest(203.0, 212.0, is_date=False), roundest(0.31, 0.332, is_date=False), roundest(2.0, 3.0, is_date=False)
    (210.0, 0.32, 3.0)
    """
    middle = low / 2 + high / 2
    if is_date:
        tries = [float(to(middle / step) * step) for step in (SECONDS_A_DAY, 3600, 60, 1) for to in (round, math.ceil)]
    else:
        first = -math.ceil(math.log10(max(abs(low), abs(high))))
        tries = [round(value, digits) + 0.0 for digits in range(first, first + 16) for value in (middle, high)]
    return next((bound for bound in tries if low < bound <= high), high)
