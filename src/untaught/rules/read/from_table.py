"""An ordinary table as baskets: a row holds one item for each column, such as "plan = Pro" or "age > 45"."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Vector
from untaught.core.errors import InputError
from untaught.core.wording import with_unit
from untaught.rules.baskets import Baskets, from_codes
from untaught.tables.plain import LabelSpec, place_name
from untaught.tables.table import Column, ColumnSpec

MOST_SINGLE_VALUES = 5


@dataclass(frozen=True)
class Items:
    """One column's items: a category's `levels`, single `values`, or the thirds that `cuts` make.

    With one cut, a value is below it, at it or above it. A stand-in value is the last item.
    """

    names: list[str]
    levels: Sequence[str] = ()
    values: Sequence[float] = ()
    cuts: Sequence[float] = ()

    def codes(self, spec: ColumnSpec, cells: pl.Series) -> Array:
        """Each cell's place in `names`, or -1."""
        if spec.role == "category":
            return cells.cast(pl.Enum(self.levels), strict=False).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        values = _numbers(spec, cells)
        if not self.cuts:
            places = np.searchsorted(self.values, values)
            codes = np.where(np.append(self.values, np.nan)[places] == values, places, -1)
        else:
            codes = (values >= self.cuts[0] if len(self.cuts) == 1 else values > self.cuts[0]) * 1 + (
                values > self.cuts[-1]
            )
            codes[np.isnan(values)] = -1
        return codes if spec.stand_in is None else np.where(values == spec.stand_in, len(self.names) - 1, codes)


def from_columns(
    columns: Sequence[Column], rows: Indices | None = None, items: Sequence[Items] = ()
) -> tuple[Baskets, Indices]:
    """The baskets of all rows or of `rows`, and the plain column of each item. A missing cell gives no item.

    For a batch of a larger table, the `items` of each column are given.
    """
    if not columns:
        raise InputError("No column holds numbers, categories or dates, so there are no items to make rules from.")
    codes = np.empty((len(columns), len(columns[0].values) if rows is None else len(rows)), np.int32)
    labels: list[str] = []
    column_of: list[int] = []
    for place, column in enumerate(columns):
        cells = column.values if rows is None else column.values.gather(rows)
        own_items = items[place] if items else items_of(column.spec, cells)
        own = own_items.codes(column.spec, cells)
        codes[place] = np.where(own < 0, -1, own + len(labels))
        labels += own_items.names
        column_of += [place] * len(own_items.names)
    held = codes.T >= 0
    return from_codes(held.sum(axis=1), codes.T[held], labels), np.array(column_of, np.int64)


def coded(values: pl.Series) -> tuple[Array, list]:
    """The place of each value among the sorted distinct ones, or -1 for a missing one; and those values."""
    levels = values.drop_nulls().unique().sort()
    places = values.cast(pl.Enum(levels)).to_physical() if values.dtype == pl.String else values.rank("dense") - 1
    return places.cast(pl.Int32).fill_null(-1).to_numpy(), levels.to_list()


def items_of(spec: ColumnSpec, cells: pl.Series) -> Items:
    """The items for a column with these cells."""
    if spec.role == "category":
        levels = cells.drop_nulls().unique().sort().to_list()
        return Items(
            [spec.name if isinstance(spec, LabelSpec) else f"{spec.name} = {level}" for level in levels], levels
        )
    values = _numbers(spec, cells)
    measured = ~np.isnan(values) if spec.stand_in is None else ~np.isnan(values) & (values != spec.stand_in)
    show = partial(place_name, spec) if spec.is_clock and spec.period else partial(_amount, spec.unit)
    items = _bins(values[measured], spec.name, _day if spec.role == "date" else show)
    if spec.stand_in is not None:
        items.names.append(f"{spec.name} = {_amount('', spec.stand_in)}")
    return items


def _numbers(spec: ColumnSpec, cells: pl.Series) -> Vector:
    return (cells.dt.date().cast(pl.Float64) if spec.role == "date" else cells).to_numpy()


def _bins(values: Vector, name: str, show: Callable[[float], str]) -> Items:
    """Low, middle and high thirds. Equal values stay together, and a few distinct values have a bin each."""
    distinct = np.unique(values)
    if len(distinct) <= MOST_SINGLE_VALUES:
        return Items([f"{name} = {show(value)}" for value in distinct], values=distinct.tolist())
    low, high = np.quantile(values, [1 / 3, 2 / 3], method="lower")
    if low == high:
        return Items([f"{name} {sign} {show(low)}" for sign in "<=>"], cuts=[low])
    # The cuts are rounded before they are used, so that a name says exactly which rows it counts.
    low, high = (_rounded(cut, high - low) for cut in (low, min(high, distinct[-2])))
    lowest = f"{name} {'=' if low == distinct[0] else '<='} {show(low)}"
    return Items([lowest, f"{show(low)} < {name} <= {show(high)}", f"{name} > {show(high)}"], cuts=[low, high])


def _rounded(cut: float, spread: float) -> float:
    return round(float(cut), max(1 - math.floor(math.log10(spread)), 0))


def _amount(unit: str, value: float) -> str:
    return with_unit(f"{float(value):z{',' if abs(value) >= 10_000 else ''}}".removesuffix(".0"), unit)


def _day(days: float) -> str:
    return (date(1970, 1, 1) + timedelta(days)).isoformat()
