"""Many columns of numbers whose ties are too slight to pass for groups, scaled by their spans in one go."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector, as_slice
from untaught.core.pool import run_rows
from untaught.core.sorted_columns import BLOCK_CELLS, SortedColumns, by_columns
from untaught.features.numbers import Scalings, scaling_figures

FEWEST_COLUMNS = 100  # a main axis of so many mixes their steps into a continuum
MOST_TIED = 0.05  # of the rows, at one value
FEWEST_VALUES = 20
SPAN = np.array([[0.01], [0.99]])


@dataclass(frozen=True)
class FineNumbers:
    """Each of some `columns` of a matrix, scaled and then multiplied by its factor."""

    columns: Indices
    scalings: Scalings
    factors: Vector

    SHAPES = "columns:D factors:D"

    def apply(self, rows: Array) -> Matrix:
        placed = np.empty((len(rows), len(self.columns)))
        own = as_slice(self.columns)

        def work(start: int, stop: int, _: int) -> None:
            np.multiply(self.scalings.apply(rows[start:stop, own].T).T, self.factors, out=placed[start:stop])

        run_rows(work, len(rows), BLOCK_CELLS // len(self.columns) + 1)
        return placed

    def times(self, weights: Vector | float) -> "FineNumbers":
        return replace(self, factors=self.factors * weights)

    def is_sound(self) -> bool:
        return len(self.scalings.centres) == len(self.columns)


def find_fine_numbers(rows: Array, among: Indices, *, may_log: bool) -> FineNumbers | None:
    """Those `among` some columns that have no pile of one value; None if they are few."""
    if len(among) < FEWEST_COLUMNS or len(rows) < FEWEST_VALUES:
        return None
    most_tied = max(int(MOST_TIED * len(rows)), 2)

    def figures(columns: SortedColumns, _: slice) -> tuple[Array, ...]:
        has_pile = (columns.values[:, most_tied:] == columns.values[:, :-most_tied]).any(axis=1)
        ends = columns.at((SPAN * (len(rows) - 1)).round().astype(np.int64))
        return has_pile, *ends, *scaling_figures(columns, np.full(len(has_pile), may_log))

    found = by_columns(figures, rows.T[as_slice(among)])
    is_fine = found[0] == 0
    if np.count_nonzero(is_fine) < FEWEST_COLUMNS:
        return None
    scalings = Scalings.alone(*found[3:].compress(is_fine, axis=1))
    lows, highs = scalings.apply(found[1:3, is_fine].T).T
    return FineNumbers(among[is_fine], scalings, 1 / np.where(highs > lows, highs - lows, 1))
