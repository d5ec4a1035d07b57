"""Being later is never unusual: a model sees a row of a later period as one from the end of its own."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import shared_at
from untaught.features.coders import measurements
from untaught.tables.table import Column, Table

# In days. A wrong year puts a date at least this far from the other dates of a file of half a year or so.
LEAST_STRAY = 120
NEVER_ON_TIME = 50 * 365  # days after the fit, so that a wrong century shows even in a file of one row
HORIZON_STEPS = 128  # in a period. The horizon is a whole number of them, so it tells no one row's date


@dataclass(frozen=True)
class Calendar:
    """By column of dates, in days since 1970: the start and end of its period, and a horizon just past all its rows."""

    columns: tuple[str, ...] = ()
    starts: tuple[float, ...] = ()
    ends: tuple[float, ...] = ()
    horizons: tuple[float, ...] = ()

    SHAPES = "columns:c starts:c ends:c horizons:c"

    def moved_back(self, table: Table) -> Table:
        """`table`, with no date past its horizon but strays.

        All dates of a row move alike, which keeps the time from an order to its delivery. None leaves its period.
        """
        if not self.columns:
            return table
        days: Matrix = np.array([measurements(table.column(name)) for name in self.columns])
        shifts = np.zeros(table.n_rows)
        for own, start, end, horizon in zip(days, self.starts, self.ends, self.horizons, strict=True):
            is_later = (own > horizon) & (own < end + NEVER_ON_TIME)
            if is_later.any():
                is_later &= ~(are_strays(own, end - start) & (own > np.nanmedian(own)))
                shifts = np.maximum(shifts, np.where(is_later, np.ceil(own - end), 0))
        if not shifts.any():
            return table
        room = np.nan_to_num(np.ceil(days - np.array(self.starts)[:, None])).clip(min=0)
        moves = dict(zip(self.columns, np.minimum(shifts, room), strict=True))
        return replace(table, columns=tuple(_moved(column, moves) for column in table.columns))


NO_DATES = Calendar()


def fit_calendar(table: Table, used: Collection[str]) -> Calendar:
    """For the dates among the `used` columns."""
    found = []
    for column in table.columns:
        if column.spec.role == "date" and column.spec.name in used and column.values.count():
            days = measurements(column)
            ordered = np.sort(days[~(np.isnan(days) | are_strays(days))])
            start, end = shared_at(ordered, [0, -1]).tolist()
            step = (end - start) / HORIZON_STEPS or 1.0
            found.append((column.spec.name, start, end, float((ordered[-1] // step + 2) * step)))
    return Calendar(*zip(*found, strict=True))


def are_strays(days: Vector, least_margin: float = 0.0) -> Array:
    """Which dates lie further from the middle nine in ten than those span, as one with a mistyped year does."""
    known = days[~np.isnan(days)]
    if len(known) == 0:
        return np.zeros(len(days), bool)
    low = np.quantile(known, 0.05, method="higher")
    high = np.quantile(known, 0.95, method="lower")
    margin = max(high - low, least_margin, LEAST_STRAY)
    return (days < low - margin) | (days > high + margin)


def _moved(column: Column, moves: dict[str, Vector]) -> Column:
    if (days := moves.get(column.spec.name)) is None:
        return column
    return Column(column.spec, column.values - pl.Series(days.astype("m8[D]").astype("m8[us]")))
