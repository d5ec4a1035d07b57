"""Rows as their proportions, or as their shape over a run of periods. A row's own level then has no say."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix, Vector
from untaught.core.errors import OptionError
from untaught.features.coders import measurements
from untaught.features.proportions import SHAPE_UNIT
from untaught.tables.table import Column, Table

# A row that only jitters is divided by this many times its jitter, so that it stays flat and is not blown up.
JITTERS = 2.0
FEWEST_FOR_JITTER = 7  # over fewer periods, a real turn cannot be told from noise


@dataclass(frozen=True)
class PerRow:
    """A `share` is a cell's percentage of its row's total. A `shape` is the row less its mean, over its spread."""

    kind: Literal["share", "shape"]
    columns: tuple[str, ...]

    def apply(self, table: Table) -> Table:
        """The table with new values in `columns`. Its cells stay as they were read. A blank stays one."""
        cells = np.array([measurements(table.column(name)) for name in self.columns])
        values = self._shares(cells) if self.kind == "share" else _shapes(cells)
        unit = "%" if self.kind == "share" else SHAPE_UNIT
        changed = {
            name: Column(
                replace(table.column(name).spec, unit=unit, stand_in=None), pl.Series(name, own, nan_to_null=True)
            )
            for name, own in zip(self.columns, values, strict=True)
        }
        return replace(table, columns=tuple(changed.get(column.spec.name, column) for column in table.columns))

    def _shares(self, cells: Matrix) -> Matrix:
        """A row whose total is 0 has none."""
        if (is_negative := (cells < 0).any(axis=1)).any():
            raise OptionError(
                'Column "{name}" has negative numbers, which are no share of a total. '
                "Leave it out with {ignore}, or fit with {per_row:shape} or {per_row:none}.",
                name=self.columns[is_negative.argmax()],
            )
        totals = np.nansum(cells, axis=0)
        return 100 * cells / np.where(totals > 0, totals, np.nan)

    def is_sound(self) -> bool:
        return len(self.columns) > 1


def _shapes(cells: Matrix) -> Matrix:
    offsets = cells - np.nan_to_num(np.fmin.reduce(cells))  # exactly 0 in a row that never changes
    offsets -= _mean(offsets)
    spreads = np.sqrt(_mean(offsets**2))
    if len(cells) >= FEWEST_FOR_JITTER:
        spreads = np.maximum(spreads, JITTERS * jitters_of(offsets))
    return offsets / np.where(spreads > 0, spreads, 1)


def jitters_of(cells: Matrix) -> Vector:
    """Each row's noise, where `cells` has a row for each period."""
    # The second differences of Gaussian noise average sqrt(12 / pi) of its deviation, and one spike adds little.
    return _mean(np.abs(np.diff(cells, n=2, axis=0))) / np.sqrt(12 / np.pi)


def _mean(cells: Matrix) -> Matrix:
    """Of each row of the table, without its blanks; 0 if it has nothing else."""
    return np.nansum(cells, axis=0) / np.maximum(np.count_nonzero(~np.isnan(cells), axis=0), 1)
