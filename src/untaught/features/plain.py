"""Cells as they are, for the distances that scaling would spoil."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector
from untaught.features.coders import measurements
from untaught.features.gower import GowerCoding
from untaught.tables.parse.labels import TRUTHS
from untaught.tables.table import Column, Table

_MARKS = TRUTHS | {"1": "1", "t": "1", "x": "1", "0": "0", "f": "0"}
_MISSING_CODE = -1e30


@dataclass(frozen=True)
class PlainNumbers:
    """Numbers in their own units, each column times its factor. A missing cell takes its column's fill."""

    names: tuple[str, ...]
    factors: Vector
    fills: Vector

    SHAPES = "names:N factors:C fills:C"

    def transform(self, table: Table) -> Matrix:
        cells = np.column_stack([measurements(table.column(name)) for name in self.names])
        return np.where(np.isnan(cells), self.fills, cells) * self.factors


@dataclass(frozen=True)
class Codes:
    """Each cell as a number that is equal only where the cells are: what the Hamming distance compares."""

    coding: GowerCoding

    def transform(self, table: Table) -> Matrix:
        return np.nan_to_num(self.coding.transform(table), nan=_MISSING_CODE)


@dataclass(frozen=True)
class Marks:
    """What each row has: a number that is not zero, a yes, or a level. The Jaccard distance compares those sets."""

    names: tuple[str, ...]
    levels: tuple[str | None, ...]  # None for a number

    SHAPES = "names:C levels:C"

    def transform(self, table: Table) -> Matrix:
        pairs = zip(map(table.column, self.names), self.levels, strict=True)
        return np.column_stack([_marks(column, level) for column, level in pairs]).astype(np.float64)


def _marks(column: Column, level: str | None) -> Array:
    if level is None:
        return np.nan_to_num(column.values.to_numpy()) != 0
    marks = column.values.list.contains(level) if column.spec.role == "set" else column.values == level
    return marks.fill_null(False).to_numpy()


def fit_marks(columns: list[Column]) -> Marks:
    """One mark for a number or a yes-or-no column, and one a level for any other labels."""
    marks: list[tuple[str, str | None]] = []
    for column in columns:
        levels = sorted(column.label_counts()) if column.spec.has_labels else [None]
        if column.spec.role == "category" and all(str(level).casefold() in _MARKS for level in levels):
            levels = [level for level in levels if _MARKS[str(level).casefold()] == "1"]
        marks += [(column.spec.name, level) for level in levels]
    return Marks(tuple(name for name, _ in marks), tuple(level for _, level in marks))
