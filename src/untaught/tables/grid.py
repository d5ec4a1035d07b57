"""The two forms that a table takes before its columns have types."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from untaught.core.arrays import Indices

TOP_ROWS = 200  # titles, the header and enough data to tell them apart


@dataclass(frozen=True)
class Grid:
    """Every row of a CSV file or a sheet as strings, with titles, header and blank rows still in place.

    Attributes:
        cells: Row 0 is the file's row 1. Short rows are filled with nulls.
        notes: The guesses made so far.
        separator: What stood between the cells; empty for a sheet.
        lengths: How many cells each of the top rows had before it was filled; empty for a sheet.
        short_rows: The rows that were filled.
        stored_fractions: The columns where a workbook stored fractions as numbers, so "." is their decimal mark.
        lines_above: For a piece of a file, the lines before it; None for a whole file.
    """

    cells: pl.DataFrame
    notes: tuple[str, ...] = ()
    separator: str = ""
    lengths: tuple[int, ...] = ()
    short_rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    stored_fractions: frozenset[str] = frozenset()
    lines_above: int | None = None

    def where(self, row: int) -> str:
        """A row's place, for a message: a spreadsheet's row or, in a file too large for one, the line."""
        if self.lines_above is None:
            return f"Row {row + 1:,}"
        inside = sum(int(cells.str.count_matches("\n", literal=True).sum()) for cells in self.cells[:row])
        return f"Line {self.lines_above + inside + row + 1:,}"


@dataclass(frozen=True)
class Records:
    """The data rows alone, under their final column names. The other attributes are as in `Grid`.

    Attributes:
        has_names: Whether the source named its columns.
        units: What a row of units said, by column.
    """

    cells: pl.DataFrame
    notes: tuple[str, ...] = ()
    has_names: bool = True
    units: Mapping[str, str] = field(default_factory=dict)
    separator: str = ""
    stored_fractions: frozenset[str] = frozenset()
