"""A list of numbers in each cell: stored as one, or as JSON, Python, NumPy, PyTorch or PostgreSQL prints it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.arrays import LARGEST, Array
from untaught.tables.parse.evidence import Evidence, Reckoning
from untaught.tables.parse.labels import read_text
from untaught.tables.table import ColumnSpec

WRAPPING = r"\b[A-Za-z_][\w.]*\(|\b(?:dtype|device)=[\w.':]+"
BLANK = 0  # a cell's length, if it has no number
STRAY = -1  # and if it has anything else; lengths are the traits in the evidence


@dataclass(frozen=True)
class NumberLists:
    """Each cell's list of numbers, and its length."""

    cells: pl.Series
    lists: pl.Series
    lengths: Array

    @classmethod
    def of(cls, cells: pl.Series) -> "NumberLists":
        """For cells of any type.

        >>> NumberLists.of(pl.Series(["[1. 2e-1]", "array([3, nan], dtype=float32)", "[1 ... 9]", None])).lengths
        array([ 2,  2, -1,  0])
        """
        if isinstance(cells.dtype, pl.Array):
            return cls(cells, cells, cells.dtype.size * cells.is_not_null().to_numpy())
        if cells.dtype == pl.List:
            return cls(cells, cells, cells.list.len().fill_null(BLANK).cast(pl.Int64).to_numpy())
        text = read_text(cells)
        if text.str.contains("(", literal=True).any():
            text = text.str.replace_all(WRAPPING, "")
        spaced = text.str.replace_many(["null", "None", "NULL", "NA"], ["nan"] * 4)
        lists = spaced.str.extract_all(r"[^\s,;|\[\](){}\"']+").cast(pl.List(pl.Float64), strict=False)
        lengths = lists.list.len().fill_null(BLANK).cast(pl.Int64).to_numpy()
        n_numbers = lists.list.drop_nulls().list.len().fill_null(BLANK).to_numpy()
        return cls(cells, lists, np.where(n_numbers < lengths, STRAY, lengths))

    @cached_property
    def evidence(self) -> Evidence:
        """How many cells have each length."""
        found = Evidence(len(self.lengths))
        lengths, rows, counts = np.unique(self.lengths, return_index=True, return_counts=True)
        for length, row, count in zip(lengths.tolist(), rows.tolist(), counts.tolist(), strict=True):
            if length != BLANK:
                cell = self.cells[row]
                found.counts[length] = count
                found.firsts[length] = row, str(cell.to_list() if isinstance(cell, pl.Series) else cell)
        return found


def settle(name: str, seen: Evidence, earlier: ColumnSpec | None) -> tuple[ColumnSpec, Reckoning]:
    """The vectors have the `earlier` file's length, or else the commonest. Any other cell cannot be read."""
    lengths = [length for length in seen.counts if isinstance(length, int) and length != STRAY]
    usual = max(sorted(lengths), key=seen.counts.__getitem__, default=0)
    spec = earlier or replace(ColumnSpec(name, "vector", ""), n_dimensions=usual)
    unread = tuple(length for length in seen.counts if length != spec.n_dimensions)
    return spec, Reckoning((), seen.counts[spec.n_dimensions], unread)


def convert(scanned: NumberLists, spec: ColumnSpec) -> pl.Series:
    """One block of floats. A number that is missing or infinite is NaN."""
    fits = scanned.lengths == spec.n_dimensions
    lists = scanned.lists if fits.all() else scanned.lists.filter(fits)
    flat = lists.explode().to_numpy() if len(lists) else np.empty(0)
    block = flat.astype(np.float32 if flat.dtype == np.float32 else np.float64, copy=False)
    if (is_infinite := np.abs(block) > np.float64(LARGEST)).any():
        block = np.where(is_infinite, np.nan, block)
    vectors = pl.Series(block.reshape(len(lists), spec.n_dimensions))
    return vectors if fits.all() else vectors.gather(pl.Series(fits.cumsum() - 1).set(pl.Series(~fits), None))
