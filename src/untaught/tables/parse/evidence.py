"""What the cells of a column show of how it is spelled. It adds up over parts, so pieces read as a whole file does."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array
from untaught.tables.grid import Records

LEAST_UNREAD = 5  # cells that show a column to have changed its kind; fewer may all be a training file's stray words


@dataclass
class Evidence:
    """By trait, such as a decimal comma, a unit or a label's spelling: the cells that have it.

    Attributes:
        n_rows: The number of all cells.
        counts: How many cells have each trait.
        firsts: The row and the text of the first one.
        values: Some values of theirs, such as the least and the largest.

    >>> parts = [Evidence(2), Evidence(2)]
    >>> parts[1].count("comma", np.array([False, True]), pl.Series(["7", "1,5"]))
    >>> sum(parts, Evidence()).firsts
    {'comma': (3, '1,5')}
    """

    n_rows: int = 0
    counts: Counter[Hashable] = field(default_factory=Counter)
    firsts: dict[Hashable, tuple[int, str]] = field(default_factory=dict)
    values: dict[Hashable, frozenset[Any]] = field(default_factory=dict)

    def __add__(self, later: "Evidence") -> "Evidence":
        firsts = {trait: (self.n_rows + row, cell) for trait, (row, cell) in later.firsts.items()}
        values = {trait: own | self.of(trait) for trait, own in later.values.items()}
        return Evidence(
            self.n_rows + later.n_rows, self.counts + later.counts, firsts | self.firsts, self.values | values
        )

    def __contains__(self, trait: Hashable) -> bool:
        return trait in self.counts

    def count(self, trait: Hashable, mask: Array, cells: pl.Series) -> None:
        """Record the `cells` that have a trait."""
        if n_cells := int(np.count_nonzero(mask)):
            row = int(mask.argmax())
            self.counts[trait] = n_cells
            self.firsts[trait] = row, str(cells[row])

    def bound(self, trait: Hashable, numbers: Array) -> None:
        """Record the least and the largest of some numbers."""
        if len(numbers):
            self.values[trait] = frozenset((float(numbers.min()), float(numbers.max())))

    def of(self, trait: Hashable) -> frozenset[Any]:
        """The values recorded for a trait."""
        return self.values.get(trait, frozenset())

    def total(self, traits: Iterable[Hashable]) -> int:
        """How many cells have one of `traits`, which exclude each other."""
        return sum(self.counts[trait] for trait in traits)

    def first(self, *traits: Hashable) -> tuple[int, str]:
        """The row and the text of the first cell with any of `traits`."""
        return min(self.firsts[trait] for trait in traits if trait in self.firsts)

    def example(self, *traits: Hashable) -> str:
        """The first cell with any of `traits`."""
        return self.first(*traits)[1]


@dataclass(frozen=True)
class SampledRecords(Records):
    """Some rows of a large table, with the `evidence` of all its rows, by column and kind of scan."""

    evidence: Mapping[tuple[str, type], Evidence] = field(default_factory=dict)


@dataclass(frozen=True)
class Reckoning:
    """What came of reading a column's cells.

    Attributes:
        remarks: The guesses that were made.
        n_read: How many cells have a value.
        unread: The traits of the cells that have none and are not blank either.
    """

    remarks: tuple[str, ...]
    n_read: int
    unread: tuple[Hashable, ...] = ()
