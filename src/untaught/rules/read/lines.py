"""Files with one basket a line."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Indices
from untaught.tables.formats.delimited import split_text
from untaught.tables.formats.sources import open_with
from untaught.tables.grid import Grid, Records
from untaught.tables.layout.footer import LAST_ROWS, SUMMARY, is_detail
from untaught.tables.layout.records import Oddities
from untaught.tables.options import ReadOptions
from untaught.tables.parse.words import looks_like_value, tidy

# A grid is as wide as its longest row, so one for a whole file of baskets would be nearly all blanks.
PIECE_CHARACTERS = 2**19
PADDED_CHARACTERS = 2**25  # a piece with one very long line is made shorter
ITEMS = "(items)"


@dataclass(frozen=True)
class Lines:
    """A file's rows, of which only the first have been split into cells."""

    top: Grid
    text: str = ""
    n_split: int = 0
    notes: tuple[str, ...] = ()

    def whole(self) -> Grid:
        """All rows as one grid, for a table."""
        if self.n_split >= len(self.text):
            return replace(self.top, lines_above=None, notes=self.notes)
        return replace(split_text(self.text, self.top.separator), notes=self.notes)

    def pieces(self) -> Iterator[pl.DataFrame]:
        """All rows, a grid's cells at a time."""
        yield self.top.cells
        start = self.n_split
        lines_above = (self.top.lines_above or 0) + self.text.count("\n", 0, start)
        while start < len(self.text):
            stop = _end_of_piece(self.text, start)
            if not self.text[start:stop].isspace():
                yield split_text(self.text[start:stop], self.top.separator, lines_above).cells
            lines_above += self.text.count("\n", start, stop)
            start = stop


@dataclass(frozen=True)
class LineParser:
    """For the pieces of a large file: a row for each line that holds any cell, with those in a list."""

    separator: str
    n_headings: int

    def __call__(self, text: str, lines_above: int, *, starts: bool, ends: bool) -> tuple[pl.DataFrame, Oddities]:
        pieces = first_lines(text, self.separator, lines_above).pieces()
        rows, cells, oddities = basket_cells(pieces, self.n_headings * starts, ends=ends)
        pairs = pl.DataFrame({"line": rows, ITEMS: cells})
        return pairs.group_by("line").agg(ITEMS).sort("line").select(ITEMS), oddities


def first_lines(text: str, separator: str | None, lines_above: int = 0) -> Lines:
    """Split the top of a text."""
    stop = _end_of_piece(text, 0)
    top = split_text(text[:stop], separator, lines_above)
    return Lines(top, text, stop, top.notes)


def open_lines(source: Any, options: ReadOptions, expected: Collection[str]) -> Lines | Records:
    """The rows of a text file or a sheet; records for sources whose columns have names."""
    opened = open_with(first_lines, source, options, expected)
    return Lines(opened, notes=opened.notes) if isinstance(opened, Grid) else opened


def basket_cells(pieces: Iterable[pl.DataFrame], n_headings: int, *, ends: bool) -> tuple[Indices, pl.Series, Oddities]:
    """As `filled_cells`, without the headings and, where the file `ends` here, the notes and totals below."""
    rows, cells = filled_cells(pieces)
    kept = rows >= n_headings
    n_footnotes = 0
    for row in np.unique(rows[kept & (rows > rows.max(initial=0) - LAST_ROWS)])[:0:-1] if ends else ():
        own = cells.filter(rows == row)
        if words := [word for word in map(tidy, own) if word]:
            is_total = SUMMARY.fullmatch(words[0]) and all(map(looks_like_value, words[1:]))
            is_note = is_detail(words[0]) and (":" in words[0] or all(map(looks_like_value, words[1:])))
            if not (is_total or is_note) or (cells == own[0]).sum() > 1:
                break
            kept = kept & (rows < row)
            n_footnotes = n_footnotes + 1
    return rows[kept], cells.filter(kept), Oddities(n_footnotes=n_footnotes)


def _end_of_piece(text: str, start: int) -> int:
    """The end of a line, and where quotes pair up nearby, of one that is outside them."""
    lines = text[start : start + PIECE_CHARACTERS].split("\n")
    size = PIECE_CHARACTERS // (1 + len(lines) * max(map(len, lines)) // PADDED_CHARACTERS)
    first = stop = text.find("\n", start + size) + 1 or len(text)
    n_quotes = text.count('"', start, stop)
    while n_quotes % 2 and stop < min(first + PIECE_CHARACTERS, len(text)):
        before = stop
        stop = text.find("\n", stop) + 1 or len(text)
        n_quotes += text.count('"', before, stop)
    return stop


def filled_cells(pieces: Iterable[pl.DataFrame]) -> tuple[Indices, pl.Series]:
    """Every cell that is there, and the number of its row."""
    rows = []
    cells = []
    n_rows = 0
    for piece in pieces:
        by_column = pl.concat(piece.get_columns())
        filled = by_column.is_not_null()
        rows.append(n_rows + np.flatnonzero(filled.to_numpy()) % piece.height)
        cells.append(by_column.filter(filled).alias("item"))
        n_rows += piece.height
    return np.concatenate(rows), pl.concat(cells)
