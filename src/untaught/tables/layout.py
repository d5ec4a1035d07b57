"""From a grid to records: the column names are taken, and whatever is not data is left out."""

from collections import Counter
from collections.abc import Collection
from itertools import accumulate

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices
from untaught.core.errors import InputError
from untaught.core.wording import counted
from untaught.tables.footer import count_footnotes, count_second_table, find_totals
from untaught.tables.grid import Grid, Records
from untaught.tables.header import Top, find_header, is_second_header, n_filled
from untaught.tables.names import distinct_names
from untaught.tables.words import PADDING, tidy


def take_records(
    grid: Grid, header: int | None = None, expected: Collection[str] = (), *, one_header: bool = False
) -> Records:
    """The data rows of a grid, under their names.

    `header` is the row of names, counted from 1, or 0 for none. `expected` are names that help to find that row.
    With `one_header`, words under it are data: in a table to be transposed, they are a category.

    >>> from untaught.tables.delimited import split_text
    >>> take_records(split_text("Sales\\n\\nshop,sold\\nNorth,4\\nSouth,5\\nTotal,9\\n")).cells.to_dicts()
    [{'shop': 'North', 'sold': '4'}, {'shop': 'South', 'sold': '5'}]
    """
    top = Top.of(grid)
    if not top.body:
        raise InputError(f"The table is empty: its first {counted(len(top.rows), 'row')} hold nothing.")
    if header is not None and header > grid.cells.height:
        raise InputError(f"--header is {header}, but the table has only {counted(grid.cells.height, 'row')}.")
    start, has_names = find_header(top, expected) if header is None else (max(header - 1, 0), header > 0)
    notes = list(grid.notes)
    if n_titles := sum(map(any, top.rows[:start])):
        notes.append(f"Skipped {counted(n_titles, 'row')} above the table; --header names the row of column names.")
    if has_names:
        names, units, first = _names(grid, top, start, notes, one_header)
        if header is None and not expected and top.words_and_values(top.rows[start])[1]:
            notes.append(
                f"The numbers in row {start + 1} were taken as column names; if they are data, pass --header 0."
            )
    else:
        names, units, first = [""] * grid.cells.width, [""] * grid.cells.width, start
        if header is None:
            notes.append(
                "The first row looks like data, so the columns are numbered; if it names them, pass --header 1."
            )

    rows = _data_rows(grid, top, first, start if has_names else None, notes)
    if not len(rows):
        raise InputError("The table has column names but no rows. If its one row is data, pass --header 0.")
    is_unbroken = rows[-1] - rows[0] + 1 == len(rows)
    cells = grid.cells.slice(int(rows[0]), len(rows)) if is_unbroken else grid.cells[rows]
    if has_names and start < len(grid.lengths):
        last_named = max((position for position, name in enumerate(names, 1) if name), default=0)
        _require_named_cells(cells, rows, max(grid.lengths[start], last_named))
        if last_named == cells.width and len(short := np.intersect1d(grid.short_rows, rows, assume_unique=True)):
            notes.append(
                f"{counted(len(short), 'row')} had too few cells (first row {short[0] + 1:,}); the rest are missing."
            )

    columns = cells.get_columns()
    kept = [at for at, column in enumerate(columns) if names[at] or not _is_empty(column)]
    if not has_names:
        kept = list(range(kept[-1] + 1))  # places are all that tells these columns apart
    final, renamed = distinct_names([names[at] for at in kept])
    return Records(
        pl.DataFrame([columns[at].alias(name) for at, name in zip(kept, final, strict=True)]),
        (*notes, *(renamed if has_names else ())),
        has_names,
        {name: units[at] for at, name in zip(kept, final, strict=True) if units[at]},
        grid.separator,
        frozenset(name for at, name in zip(kept, final, strict=True) if columns[at].name in grid.stored_fractions),
    )


def _row(grid: Grid, at: int) -> list[str]:
    return [tidy(cell) if cell else "" for cell in grid.cells.row(at)]


def _names(grid: Grid, top: Top, start: int, notes: list[str], one_header: bool) -> tuple[list[str], list[str], int]:
    """Each column's name and unit, and the first row after them."""
    names, units, after = _row(grid, start), [""] * grid.cells.width, start + 1
    if names[0].startswith("# ") and not names[0].lower().startswith("# of "):
        names[0] = names[0][2:]
    if 0 < start < len(top.rows) and n_filled(top.rows[start - 1]) > 1:
        names = _joined(_row(grid, start - 1), names)
    if not one_header and is_second_header(top, after):
        second = _row(grid, after)
        if not top.is_units(top.rows[after]) and any(low and not name for name, low in zip(names, second, strict=True)):
            names = _joined(names, second)
            notes.append(f"Rows {start + 1} and {after + 1} were joined into column names.")
        else:
            units = [unit if len(unit := cell.strip("()[]-:–")) <= 12 else "" for cell in second]
            notes.append(f"Row {after + 1} describes the columns or gives their units, so it is not data.")
        after += 1
    # R writes no name above its row names, so its header is one cell short.
    lengths = {length for length in grid.lengths[after:] if length}
    if start < len(grid.lengths) and lengths == {grid.lengths[start] + 1} == {len(names)}:
        row_names = grid.cells.to_series(0)[after:].drop_nulls()
        if row_names.n_unique() == len(row_names) and not _is_empty(grid.cells.to_series(-1)):
            names, units = ["rownames", *names[:-1]], ["", *units[:-1]]
            notes.append("The header is one name short, so the first column was taken as row names.")
    return names, units, after


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names from two rows. The upper one, whose cells may span columns, fills gaps and tells repeats apart."""
    groups, repeats = accumulate(upper, lambda left, cell: cell or left), Counter(lower)
    return [
        f"{group} {name}".strip() if name and repeats[name] > 1 else name or above
        for above, group, name in zip(upper, groups, lower, strict=True)
    ]


def _is_blank(cells: pl.Series) -> Array:
    return (cells.str.strip_chars(PADDING).fill_null("") == "").to_numpy()


def _is_empty(cells: pl.Series) -> bool:
    return not (cells[0] or "").strip(PADDING) and bool(_is_blank(cells).all())


def _rows_like(cells: pl.DataFrame, rows: Indices, pattern: list[str]) -> Indices:
    """Those of `rows` whose cells are `pattern`. The first columns rule out nearly all, so few others are read."""
    for column, cell in zip(cells, pattern, strict=True):
        if not len(rows):
            break
        rows = rows[(column.gather(rows).str.strip_chars(PADDING).fill_null("") == cell).to_numpy()]
    return rows


def _data_rows(grid: Grid, top: Top, first: int, header: int | None, notes: list[str]) -> Indices:
    cells = grid.cells
    rows = np.arange(first, cells.height)
    rows = np.delete(rows, _rows_like(cells, rows, [""] * cells.width) - first)
    if len(rows) and (n_blank := int(rows[-1] - rows[0]) + 1 - len(rows)):
        notes.append(f"Left out {counted(n_blank, 'blank row')}.")
    if header is not None and cells.width > 1:
        again = _rows_like(cells, rows, [(cell or "").strip(PADDING) for cell in cells.row(header)])
        if len(again):
            rows = np.setdiff1d(rows, again, assume_unique=True)
            notes.append(f"Left out {counted(len(again), 'repeat')} of the header.")
    if n_below := count_second_table(cells, rows, top):
        notes.append(f"Left out what looks like a second table, from row {rows[-n_below] + 1:,} on.")
        rows = rows[:-n_below]
    if n_footnotes := count_footnotes(cells, rows, top):
        rows = rows[:-n_footnotes]
        notes.append(f"Left out {counted(n_footnotes, 'row')} of notes below the table.")
    if len(totals := find_totals(cells, rows, top)):
        rows = np.setdiff1d(rows, totals, assume_unique=True)
        where = f"row {totals[0] + 1:,}" if len(totals) == 1 else f"the first is row {totals[0] + 1:,}"
        notes.append(f"Left out {counted(len(totals), 'row')} of totals ({where}).")
    return rows


def _require_named_cells(cells: pl.DataFrame, rows: Indices, n_named: int) -> None:
    """A row longer than the header has a separator inside a cell, which shifts every cell after it."""
    if n_named >= cells.width:
        return
    beyond = ~_is_blank(pl.concat(cells.get_columns()[n_named:])).reshape(-1, cells.height).all(axis=0)
    if beyond.any():
        raise InputError(
            f"Row {rows[beyond.argmax()] + 1:,} has more cells than the {n_named:,} in the header. Put quotes around "
            "cells that hold the separator, or pass --separator or --header (0 if there is none). If each line is a "
            "basket of items, run untaught rules."
        )
