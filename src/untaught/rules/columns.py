"""An ordinary table as baskets: a row holds one item for each column, such as "plan = Pro" or "age > 45"."""

import math
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Vector
from untaught.core.errors import InputError
from untaught.core.wording import with_unit
from untaught.rules.baskets import Baskets, from_codes
from untaught.tables.table import Column

ROLES = ("number", "category", "date")
MOST_SINGLE_VALUES = 5


def from_columns(columns: Sequence[Column], rows: Indices | None = None) -> tuple[Baskets, Indices]:
    """The baskets of all rows or of `rows`, and the column of each item. A missing cell gives no item."""
    if not columns:
        raise InputError("No column holds numbers, categories or dates, so there are no items to make rules from.")
    codes = np.empty((len(columns), len(columns[0].values) if rows is None else len(rows)), np.int32)
    labels: list[str] = []
    column_of: list[int] = []
    for place, column in enumerate(columns):
        own, names = _items(column, column.values if rows is None else column.values.gather(rows))
        codes[place] = np.where(own < 0, -1, own + len(labels))
        labels += names
        column_of += [place] * len(names)
    held = codes.T >= 0
    return from_codes(held.sum(axis=1), codes.T[held], labels), np.array(column_of, np.int64)


def coded(values: pl.Series) -> tuple[Array, list]:
    """The place of each value among the sorted distinct ones, or -1 for a missing one; and those values."""
    levels = values.drop_nulls().unique().sort()
    places = values.cast(pl.Enum(levels)).to_physical() if values.dtype == pl.String else values.rank("dense") - 1
    return places.cast(pl.Int32).fill_null(-1).to_numpy(), levels.to_list()


def _items(column: Column, cells: pl.Series) -> tuple[Array, list[str]]:
    spec = column.spec
    if spec.role == "category":
        codes, levels = coded(cells)
        return codes, [f"{spec.name} = {level}" for level in levels]
    if spec.role == "date":
        values, show = cells.dt.date().cast(pl.Float64).to_numpy(), _day
    else:
        values, show = cells.to_numpy(), partial(_amount, spec.unit)
    stands_in = np.zeros(len(values), bool) if spec.stand_in is None else values == spec.stand_in
    measured = ~np.isnan(values) & ~stands_in
    codes = np.full(len(values), -1)
    codes[measured], names = _bins(values[measured], spec.name, show)
    if spec.stand_in is not None:
        codes[stands_in] = len(names)
        names.append(f"{spec.name} = {_amount('', spec.stand_in)}")
    return codes, names


def _bins(values: Vector, name: str, show: Callable[[float], str]) -> tuple[Array, list[str]]:
    """Low, middle and high thirds. Equal values stay together, and a few distinct values have a bin each."""
    distinct = np.unique(values)
    if len(distinct) <= MOST_SINGLE_VALUES:
        return np.searchsorted(distinct, values), [f"{name} = {show(value)}" for value in distinct]
    low, high = np.quantile(values, [1 / 3, 2 / 3], method="lower")
    if low == high:
        return 1 + (values > low) - (values < low), [f"{name} {sign} {show(low)}" for sign in "<=>"]
    # The cuts are rounded before they are used, so that a name says exactly which rows it counts.
    low, high = (_rounded(cut, high - low) for cut in (low, min(high, distinct[-2])))
    lowest = f"{name} {'=' if low == distinct[0] else '<='} {show(low)}"
    names = [lowest, f"{show(low)} < {name} <= {show(high)}", f"{name} > {show(high)}"]
    return np.searchsorted([low, high], values), names


def _rounded(cut: float, spread: float) -> float:
    return round(float(cut), max(1 - math.floor(math.log10(spread)), 0))


def _amount(unit: str, value: float) -> str:
    return with_unit(f"{float(value):z{',' if abs(value) >= 10_000 else ''}}".removesuffix(".0"), unit)


def _day(days: float) -> str:
    return (date(1970, 1, 1) + timedelta(days)).isoformat()
