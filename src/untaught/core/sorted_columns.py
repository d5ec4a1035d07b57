"""Many columns of numbers, each in order, so that one call gives a quantile or a count for all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.pool import run_rows

BLOCK_CELLS = 2**18  # a few copies of these stay in the cache


@dataclass(frozen=True)
class SortedColumns:
    """A row of `values` for each column: its `counts` numbers in ascending order, and then NaN, at least once.

    Places and bounds have an axis for the columns last, and any others before it.

    >>> columns = SortedColumns.of(np.array([[3.0, 1, 2], [np.nan, 9, 8]]))
    >>> columns.at(columns.counts - 1), columns.n_below(np.array([2.5, 0]))
    (array([3., 9.]), array([2, 0]))
    """

    values: Array
    counts: Indices

    @classmethod
    def of(cls, columns: Matrix) -> "SortedColumns":
        """From a row for each column, with NaN where a cell is missing."""
        values = np.empty((len(columns), columns.shape[1] + 1))
        values[:, :-1] = columns
        values[:, -1] = np.nan
        values[:, :-1].sort(axis=1)
        counts = np.full(len(values), columns.shape[1])
        gappy = np.isnan(values[:, columns.shape[1] - 1])
        counts[gappy] = np.isnan(values[gappy]).argmax(axis=1)
        return cls(values, counts)

    @property
    def n_rows(self) -> int:
        """Those with a number, and those without."""
        return self.values.shape[1] - 1

    def at(self, places: Any) -> Array:
        """The values at these places; NaN at -1, and at a column's count."""
        return self.values.take(self._starts + places)

    def mirrored(self, which: Array) -> "SortedColumns":
        """With the opposites of the numbers, in the columns of a mask."""
        values = self.values.copy()
        values[which, :-1] = -self.values[which, -2::-1]
        gappy = which & (self.counts < self.n_rows)
        values[gappy] = np.sort(values[gappy], axis=1)
        return SortedColumns(values, self.counts)

    def n_below(self, bounds: Array, *, or_equal: bool = False) -> Indices:
        """How many values lie below each bound: a binary search in all columns at once."""
        compare = np.less_equal if or_equal else np.less
        starts = self._starts
        found = np.broadcast_to(starts, bounds.shape).copy()
        n_left = self.values.shape[1]
        while half := n_left // 2:
            found += half * compare(self.values.take(found + (half - 1)), bounds)
            n_left -= half
        return found - starts

    def n_different(self) -> Indices:
        """How many different numbers each column has."""
        return np.count_nonzero(self.values[:, 1:] > self.values[:, :-1], axis=1) + (self.counts > 0)

    def sums(self, terms: Matrix, starts: Indices, stops: Indices) -> Vector:
        """Of `terms`, which are shaped like `values`, over a range of places in each column, unless it is empty."""
        return np.add.reduceat(terms.ravel(), (self._starts + np.array([starts, stops])).T.ravel())[::2]

    def moments(self) -> tuple[Vector, Vector]:
        """Means and standard deviations, without squaring numbers that would overflow or vanish."""
        lowest = self.at(0)
        spans = self.at(self.counts - 1) - lowest
        shares = self.values - lowest[:, None]
        shares /= np.where(spans > 0, spans, 1)[:, None]
        whole = np.zeros_like(self.counts), self.counts
        means = self.sums(shares, *whole) / self.counts.clip(min=1)
        shares -= means[:, None]
        variances = self.sums(np.square(shares, out=shares), *whole) / self.counts.clip(min=1)
        return lowest + means * spans, np.sqrt(variances) * spans

    def medians(self) -> Vector:
        """NaN for a column with no number."""
        return (self.at((self.counts - 1) // 2) + self.at(self.counts // 2)) / 2

    @property
    def _starts(self) -> Indices:
        return np.arange(len(self.values)) * self.values.shape[1]


def sorted_median(ordered: Vector) -> float:
    """Of one column, which is in order and has no NaN."""
    return float(ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2)


def by_columns(figures: Callable[[SortedColumns, slice], Any], columns: Any) -> Matrix:
    """A row for each of the `figures` of all `columns`, which are found for one block of them at a time.

    `columns` is a matrix with a row for each, or a list of vectors of one length.
    """

    def work(start: int, stop: int, _: int) -> Matrix:
        own = slice(start, stop)
        return np.array(figures(SortedColumns.of(np.asarray(columns[own])), own), np.float64)

    if not len(columns):
        return np.array(figures(SortedColumns.of(np.empty((0, 1))), slice(0)), np.float64)
    return np.hstack(run_rows(work, len(columns), BLOCK_CELLS // (len(columns[0]) + 1) + 1))
