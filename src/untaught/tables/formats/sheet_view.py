"""A sheet as its user sees it: merged cells are filled, and hidden columns are left out."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.arrays import Array
from untaught.core.messages import Message
from untaught.core.wording import counted, listed
from untaught.tables.formats.sheet_marks import Marks
from untaught.tables.grid import Grid
from untaught.tables.hints import name_key
from untaught.tables.layout.records import find_layout
from untaught.tables.options import ReadOptions

NAMING_ROWS = 30


def as_seen(grid: Grid, marks: Marks, margin: int, options: ReadOptions, expected: Collection[str]) -> Grid:
    """`margin` is the number of blank columns at the sheet's left, which the grid lacks."""
    if marks == Marks():
        return grid
    is_filled = np.column_stack([column.is_not_null().to_numpy() for column in grid.cells])
    if not is_filled.any():
        return grid
    first = find_layout(grid, options.header, expected).first
    merged = [(rows, columns) for rows, columns in marks.merged if rows.start >= first and columns.start >= margin]
    grid = _with_merged_filled(grid, merged, margin, is_filled)
    is_hidden = _covered(marks.hidden_rows, grid.cells.height) & is_filled.any(axis=1)
    if n_hidden := int(is_hidden[first:].sum()):
        grid = replace(grid, notes=(*grid.notes, f"Read {counted(n_hidden, 'hidden row')} along with the others."))
    is_hidden = _covered(marks.hidden_columns, margin + grid.cells.width)[margin:]
    named = {*expected, *options.use, *options.roles, *options.ignore}
    return _without_hidden(grid, is_hidden & is_filled.any(axis=0), margin, named, max(first, NAMING_ROWS))


def names_in(cells: pl.DataFrame) -> set[str]:
    """Every cell, as a key to match a column's name by."""
    return {name_key(cell) for row in cells.rows() for cell in row if cell}


def _covered(spans: Sequence[range], size: int) -> Array:
    is_covered = np.zeros(size, dtype=bool)
    for span in spans:
        is_covered[span.start : span.stop] = True
    return is_covered


def _with_merged_filled(grid: Grid, merged: Sequence[tuple[range, range]], margin: int, is_filled: Array) -> Grid:
    """A row with nothing else in it stays as it is: it is a footnote, a heading, or the lower half of a tall row."""
    if not merged:
        return grid
    height, width = is_filled.shape
    origins = np.arange(is_filled.size).reshape(width, height).T  # places in the columns, laid end to end
    n_filled = is_filled.sum(axis=1)
    for rows, columns in merged:
        block = np.s_[rows.start : rows.stop, columns.start - margin : columns.stop - margin]
        if origins[block].size:
            has_more = n_filled[block[0]] > is_filled[block].sum(axis=1)
            origins[block][has_more] = origins[block][0, 0]
    long = pl.concat(grid.cells.get_columns())
    cells = pl.DataFrame({name: long.gather(origins[:, at]) for at, name in enumerate(grid.cells.columns)})
    n_gained = int((is_filled.T.ravel()[origins] & ~is_filled).sum())
    notes = [f"Filled {counted(n_gained, 'cell')} with the value that is merged over them."] if n_gained else []
    return replace(grid, cells=cells, notes=(*grid.notes, *notes))


def _without_hidden(grid: Grid, is_hidden: Array, margin: int, named: Collection[str], n_rows: int) -> Grid:
    """A hidden column stays if its top has a name that the user gave, and that no other column has."""
    top = grid.cells.head(n_rows)
    sought = set(map(name_key, named)) - names_in(top[:, (~is_hidden).tolist()])
    unwanted = [at for at in np.flatnonzero(is_hidden).tolist() if not sought & names_in(top[:, [at]])]
    if not unwanted:
        return grid
    note = Message(
        "Left out {count} ({letters}); {use} takes one by its name.",
        count=counted(len(unwanted), "hidden column"),
        letters=listed([_letters(margin + at + 1) for at in unwanted]),
    )
    cells = grid.cells.drop(grid.cells.columns[at] for at in unwanted)
    return replace(grid, cells=cells, notes=(*grid.notes, note))


def _letters(number: int) -> str:
    higher, last = divmod(number - 1, 26)
    return (_letters(higher) if higher else "") + chr(65 + last)
