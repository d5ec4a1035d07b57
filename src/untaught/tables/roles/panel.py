"""How a table's rows hang together: whose each one is, and when it was taken."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from untaught.core.arrays import Indices
from untaught.core.messages import Message
from untaught.tables.hints import hint, name_key, names_party, names_time
from untaught.tables.roles.rules import IF_MEASURES
from untaught.tables.table import Column

FEWEST_SUBJECTS = 8  # fewer are the levels of a category
FEWEST_IDS = 30  # fewer names, or numbers under any name with "id" in it, may as well stand for classes
LEAST_FILLED = 0.5  # the share of the pairs of a subject and a time that have a row
MOST_TRIED = 12


@dataclass(frozen=True)
class Design:
    """The column that names each row's `subject`, and by row a number for that subject and the rank of its time."""

    subject: str = ""
    subjects: Indices | None = None
    times: Indices | None = None
    is_given: bool = False  # the user named the subjects, so they count however few they are

    @property
    def units(self) -> Indices | None:
        """The `subjects` as what a test of chance must count, unless they are so few as to be a category's levels."""
        are_many = self.subjects is not None and self.subjects.max() + 1 >= FEWEST_SUBJECTS
        return self.subjects if are_many or self.is_given else None

    def with_subjects(self, values: pl.Series) -> "Design":
        """The same times, and the subjects that the user named."""
        return Design(values.name, _subjects(values), self.times, is_given=True)


NO_DESIGN = Design()


def find_design(columns: Sequence[Column]) -> Design:
    """A column names subjects if each has one row at each time, or else if its name says so and its values repeat.

    >>> from untaught.tables.read import read_table
    >>> frame = pl.DataFrame({"firm": list("aaabbb"), "year": [1, 2, 3] * 2, "sales": [5, 6, 8, 3, 2, 4]})
    >>> find_design(read_table(frame).columns).subject
    'firm'
    """
    clocks = [column.values for column in columns if _is_clock(column)][:MOST_TRIED]
    suspects = [column for column in columns if _may_name_subjects(column)]
    counts = {column.spec.name: _n_values(column) for column in suspects}
    suspects = [column.values for column in suspects if 1 < counts[column.spec.name] <= len(column.values) / 1.5]
    suspects = sorted(suspects, key=lambda values: -counts[values.name])[:MOST_TRIED]
    # A year and a month may be a time only together.
    for values, times in product(suspects, [*([clock] for clock in clocks), *[clocks] * (len(clocks) > 1)]):
        if _are_crossed(values, times, counts[values.name]):
            return Design(values.name, _subjects(values), _ranks(times))
    dates = [clock for clock in clocks if clock.dtype == pl.Datetime or clock.n_unique() == len(clock)]
    times = _ranks(dates[:1]) if dates else None
    for values in suspects:
        is_party = names_party(values.name)
        is_numbered = is_party and any(map(str.isdigit, str(values.max())))
        is_many = counts[values.name] >= (FEWEST_SUBJECTS if is_numbered else FEWEST_IDS)
        if is_many and (is_party or hint(values.name) == "id") and not _are_amounts(values):
            return Design(values.name, _subjects(values), times)
    return Design(times=times)


def numbered_subjects(columns: Sequence[Column], kept: Collection[str]) -> dict[str, str]:
    """A note for the column of numbers, if there is one, that only says whose row it is. None of `kept` is."""
    numbers = {column.spec.name for column in columns if column.spec.role == "number"} - set(kept)
    if not any(column.spec.name in numbers and _may_name_subjects(column) for column in columns):
        return {}
    design = find_design(columns)
    if design.subject not in numbers or design.subjects is None or design.subjects.max() + 1 < FEWEST_SUBJECTS:
        return {}
    note = "Numbers that say whose row it is, as in repeated measures. " + IF_MEASURES
    return {design.subject: note}


def days_of_months(columns: Sequence[Column], kept: Collection[str]) -> dict[str, str]:
    """A note for a column "day" that only completes a "month". Each month's end would pass for a gap."""
    named = {name_key(column.spec.name): column for column in columns if column.spec.role in ("number", "cyclic")}
    day = named.get("day") or named.get("dayofmonth")
    if "month" not in named or not day or day.spec.role != "number" or day.spec.name in kept:
        return {}
    days = day.values.drop_nulls().to_numpy()
    note = Message("The day of the month, which seldom says what a row is like. To use it, pass {roles:COL=number}.")
    return {day.spec.name: note} if np.isin(days, np.arange(1, 32)).all() and days.max() > 7 else {}


def is_plain(column: Column) -> bool:
    """Whether cells are numbers or labels, used or not."""
    dtype = column.values.dtype
    is_comparable = dtype.is_numeric() or dtype.is_temporal() or dtype in (pl.String, pl.Categorical, pl.Enum)
    return is_comparable and column.spec.written_as in ("number", "category", "ignored")


def _is_clock(column: Column) -> bool:
    spec = column.spec
    return spec.role == "date" or (is_plain(column) and names_time(spec.name))


def _may_name_subjects(column: Column) -> bool:
    spec = column.spec
    values = column.values
    if spec.role == "number" and len(values) and column.numbers[0] % 1:
        return False
    if _is_clock(column) or not is_plain(column):
        return False
    if spec.written_as != "number":
        return True
    if hint(spec.name) in ("measure", "date") or values.has_nulls() or len(values) < 2 * FEWEST_SUBJECTS:
        return False
    first = column.numbers[:1000]
    is_whole = bool((first == np.floor(first)).all() and first.min() >= 0)
    # Subjects are numbered in turn. Counts and ratings that are crossed with a time are not in any order.
    return is_whole and (names_party(spec.name) or bool(np.mean(np.isin(np.diff(first), (0, 1))) > 0.8))


def _are_amounts(values: pl.Series) -> bool:
    """Whether numbers under a name such as "spend_per_customer" measure something. Codes come in runs, or are long."""
    if values.dtype != pl.Float64:
        return False
    numbers = values.drop_nulls().to_numpy()
    counts = np.unique(numbers, return_counts=True)[1]
    return bool(np.count_nonzero(np.diff(numbers)) > 1.2 * len(counts) and counts.std() > 0.3 * counts.mean())


def _n_values(column: Column) -> int:
    return len(column.spec.levels) or column.values.n_unique()


def _are_crossed(values: pl.Series, times: list[pl.Series], n_subjects: int) -> bool:
    frame = pl.DataFrame([values, *times])
    if values.has_nulls() or len(first := frame.head(500)) * 0.98 > first.n_unique():
        return False
    n_times = frame.drop(values.name).n_unique()
    is_filled = n_times > 1 and max(LEAST_FILLED * n_subjects, 1.6) * n_times < len(frame)
    return is_filled and frame.n_unique() >= 0.98 * len(frame)


def _subjects(values: pl.Series) -> Indices:
    """A row with no subject is its own."""
    codes = values.to_physical().rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
    codes[codes < 0] = codes.max() + 1 + np.arange(values.null_count())
    return codes


def _ranks(times: list[pl.Series]) -> Indices | None:
    """None for labels such as "May", whose order is only that of the rows."""
    if not all(values.dtype.is_numeric() or values.dtype.is_temporal() for values in times):
        return None
    keys = [values.to_physical().fill_null(0).to_numpy() for values in times]
    return np.argsort(np.lexsort(sorted(keys, key=np.max)))  # a year is larger than a month, and counts first
