"""From a grid to records: the column names are taken, and whatever is not data is left out."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Message
from untaught.core.wording import counted
from untaught.tables.grid import TOP_ROWS, Grid, Records
from untaught.tables.hints import distinct_names
from untaught.tables.layout.balances import find_balances
from untaught.tables.layout.footer import count_footnotes, count_second_table, find_totals
from untaught.tables.layout.header import Top, find_header, is_second_header, n_filled
from untaught.tables.parse.words import PADDING, tidy

MOST_HEADER_ROWS = 3  # names, questions and codes, as surveys are exported


@dataclass(frozen=True)
class Layout:
    """What a table's top says of all its rows.

    Attributes:
        names: By position, and empty where the header has none. So are `units`.
        first: The first row under the header.
        heading: The header's cells, which may come again among the data; empty if there is none.
        n_named: The most cells that a row may fill; 0 for any number.
    """

    top: Top
    names: list[str]
    units: list[str]
    first: int
    heading: list[str]
    n_named: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Oddities:
    """The rows under the header that were no data, or too short. Places count from 1, and 0 is nowhere."""

    n_blank: int = 0
    n_repeats: int = 0
    second_table: int = 0
    n_footnotes: int = 0
    n_totals: int = 0
    first_total: int = 0
    n_balances: int = 0
    n_short: int = 0
    first_short: int = 0

    def followed_by(self, later: "Oddities", rows_above: int) -> "Oddities":
        """These, and those of a later piece that has `rows_above` before it."""

        def place(name: str) -> int:
            return getattr(self, name) or (getattr(later, name) and rows_above + getattr(later, name))

        return Oddities(
            **{
                name: own + getattr(later, name) if name[:2] == "n_" else place(name)
                for name, own in vars(self).items()
            }
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each kind."""
        total = f"{'row' if self.n_totals == 1 else 'the first is row'} {self.first_total:,}"
        short = f"had too few cells (first row {self.first_short:,}); the rest are missing"
        notes = (
            (self.n_blank, f"Left out {counted(self.n_blank, 'blank row')}."),
            (self.n_repeats, f"Left out {counted(self.n_repeats, 'repeat')} of the header."),
            (self.second_table, f"Left out what looks like a second table, from row {self.second_table:,} on."),
            (self.n_footnotes, f"Left out {counted(self.n_footnotes, 'row')} of notes below the table."),
            (self.n_totals, f"Left out {counted(self.n_totals, 'row')} of totals ({total})."),
            (self.n_balances, f"Left out {counted(self.n_balances, 'row')} of opening or closing balances."),
            (self.n_short, f"{counted(self.n_short, 'row')} {short}."),
        )
        return tuple(note for applies, note in notes if applies)


def take_records(
    grid: Grid, header: int | None = None, expected: Collection[str] = (), *, one_header: bool = False
) -> Records:
    """The data rows of a grid, under their names.

    `header` is the row of names, counted from 1, or 0 for none. `expected` are names that help to find that row.
    With `one_header`, words under it are data: in a table to be transposed, they are a category.

    >>> from untaught.tables.formats.delimited import split_text
    >>> take_records(split_text("Sales\\n\\nshop,sold\\nNorth,4\\nSouth,5\\nTotal,9\\n")).cells.to_dicts()
    [{'shop': 'North', 'sold': '4'}, {'shop': 'South', 'sold': '5'}]
    """
    layout = find_layout(grid, header, expected, one_header=one_header)
    cells, oddities = data_cells(grid, layout)
    if not cells.height:
        raise OptionError("The table has column names but no rows. If its one row is data, pass {header:0}.")
    return name_cells(grid, replace(layout, notes=(*layout.notes, *oddities.notes)), cells, kept_columns(layout, cells))


def find_layout(grid: Grid, header: int | None, expected: Collection[str], *, one_header: bool = False) -> Layout:
    """Where the data starts, and what its columns are called."""
    top = Top.of(grid)
    if not top.body:
        raise InputError(f"The table is empty: its first {counted(len(top.rows), 'row')} hold nothing.")
    if header is not None and header > grid.cells.height:
        raise OptionError(
            "{header} is {given}, but the table has only {rows}.", given=header, rows=counted(grid.cells.height, "row")
        )
    start, has_names = find_header(top, expected) if header is None else (max(header - 1, 0), header > 0)
    notes = list(grid.notes)
    if n_titles := sum(map(any, top.rows[:start])):
        notes.append(
            Message(
                "Skipped {rows} above the table; {header} names the row of column names.", rows=counted(n_titles, "row")
            )
        )
    if has_names:
        names, units, first = _names(grid, top, start, notes, one_header)
        if header is None and not expected and top.words_and_values(top.rows[start])[1]:
            notes.append(
                Message(
                    "The numbers in row {row} were taken as column names; if they are data, pass {header:0}.",
                    row=start + 1,
                )
            )
    else:
        names = [""] * grid.cells.width
        units = [""] * grid.cells.width
        first = start
        if header is None:
            notes.append(
                Message(
                    "The first row looks like data, so the columns are numbered; if it names them, pass {header:1}."
                )
            )
    heading = [(cell or "").strip(PADDING) for cell in grid.cells.row(start)] if has_names else []
    n_named = 0
    if has_names and start < len(grid.lengths):
        n_named = max(grid.lengths[start], *(position for position, name in enumerate(names, 1) if name), 0)
    return Layout(top, names, units, first, heading, n_named, tuple(notes))


def data_cells(grid: Grid, layout: Layout, *, starts: bool = True, ends: bool = True) -> tuple[pl.DataFrame, Oddities]:
    """The rows that are data. For a piece of a file, `starts` and `ends` say whether the file does so here."""
    rows, oddities = _data_rows(grid, layout, starts, ends)
    if not len(rows):
        return grid.cells.clear(), oddities
    is_unbroken = rows[-1] - rows[0] + 1 == len(rows)
    cells = grid.cells.slice(int(rows[0]), len(rows)) if is_unbroken else grid.cells[rows]
    if layout.n_named:
        _require_named_cells(grid, cells, rows, layout.n_named)
        if layout.names[-1] and len(short := np.intersect1d(grid.short_rows, rows, assume_unique=True)):
            oddities = replace(oddities, n_short=len(short), first_short=int(short[0]) + 1)
    return cells, oddities


def kept_columns(layout: Layout, cells: pl.DataFrame) -> list[int]:
    """The places of the columns that have a name or a cell."""
    kept = [at for at, column in enumerate(cells) if layout.names[at] or not is_empty(column)]
    return kept if layout.heading else list(range(kept[-1] + 1))  # places are all that tells these columns apart


def name_cells(grid: Grid, layout: Layout, cells: pl.DataFrame, kept: list[int]) -> Records:
    """The `kept` columns under their final names."""
    columns = cells.get_columns()
    has_names = bool(layout.heading)
    final, renamed = distinct_names([layout.names[at] for at in kept])
    return Records(
        pl.DataFrame([columns[at].alias(name) for at, name in zip(kept, final, strict=True)]),
        (*layout.notes, *(renamed if has_names else ())),
        has_names,
        {name: layout.units[at] for at, name in zip(kept, final, strict=True) if layout.units[at]},
        grid.separator,
        frozenset(name for at, name in zip(kept, final, strict=True) if columns[at].name in grid.stored_fractions),
    )


def _row(grid: Grid, at: int) -> list[str]:
    return [tidy(cell) if cell else "" for cell in grid.cells.row(at)]


def _names(grid: Grid, top: Top, start: int, notes: list[str], one_header: bool) -> tuple[list[str], list[str], int]:
    """Each column's name and unit, and the first row after them."""
    names = _row(grid, start)
    units = [""] * grid.cells.width
    after = start + 1
    if names[0].startswith("# ") and not names[0].lower().startswith("# of "):
        names[0] = names[0][2:]
    if 0 < start < len(top.rows) and n_filled(top.rows[start - 1]) > 1:
        names = _joined(_row(grid, start - 1), names)
    while not one_header and after - start < MOST_HEADER_ROWS and is_second_header(top, after):
        second = _row(grid, after)
        if not top.is_units(top.rows[after]) and any(low and not name for name, low in zip(names, second, strict=True)):
            names = _joined(names, second)
            notes.append(f"Rows {start + 1} and {after + 1} were joined into column names.")
        else:
            if not top.is_units(top.rows[after - 1]) or after == start + 1:
                units = [unit if len(unit := cell.strip("()[]-:–")) <= 12 else "" for cell in second]
            notes.append(f"Row {after + 1} describes the columns or gives their units, so it is not data.")
        after += 1
    # R writes no name above its row names, so its header is one cell short.
    lengths = {length for length in grid.lengths[after:] if length}
    if start < len(grid.lengths) and lengths == {grid.lengths[start] + 1} == {len(names)}:
        row_names = grid.cells.to_series(0)[after:].drop_nulls()
        if row_names.n_unique() == len(row_names) and not is_empty(grid.cells.to_series(-1)):
            names = ["rownames", *names[:-1]]
            units = ["", *units[:-1]]
            notes.append("The header is one name short, so the first column was taken as row names.")
    return names, units, after


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names from two rows. The upper one, whose cells may span columns, fills gaps and tells repeats apart."""
    groups = accumulate(upper, lambda left, cell: cell or left)
    repeats = Counter(lower)
    return [
        f"{group} {name}".strip() if name and repeats[name] > 1 else name or above
        for above, group, name in zip(upper, groups, lower, strict=True)
    ]


def _is_blank(cells: pl.Series) -> Array:
    return (cells.str.strip_chars(PADDING).fill_null("") == "").to_numpy()


def is_empty(cells: pl.Series) -> bool:
    """Whether every cell is blank."""
    return not str(cells.first() or "").strip(PADDING) and bool(_is_blank(cells).all())


def _rows_like(cells: pl.DataFrame, rows: Indices, pattern: list[str]) -> Indices:
    """Those of `rows` whose cells are `pattern`. The first columns rule out nearly all, so few others are read."""
    if len(rows) > TOP_ROWS:
        # Stripping is slow, and only a cell that starts with a control, a space or no ASCII at all can be padded.
        first = cells.to_series(0)
        may_be = (first < "!") | (first > "~") | (first.str.starts_with(pattern[0]) if pattern[0] else False)
        rows = rows[may_be.fill_null(True).to_numpy()[rows]]
    for column, cell in zip(cells, pattern, strict=True):
        if not len(rows):
            break
        rows = rows[(column.gather(rows).str.strip_chars(PADDING).fill_null("") == cell).to_numpy()]
    return rows


def _data_rows(grid: Grid, layout: Layout, starts: bool, ends: bool) -> tuple[Indices, Oddities]:
    cells = grid.cells
    top = layout.top
    first = layout.first if starts else 0
    rows = np.arange(first, cells.height)
    rows = np.delete(rows, _rows_like(cells, rows, [""] * cells.width) - first)
    found = {}
    if len(rows):
        found["n_blank"] = int((rows[-1] + 1 if ends else cells.height) - (rows[0] if starts else 0)) - len(rows)
    if len(layout.heading) > 1:
        again = _rows_like(cells, rows, layout.heading + [""] * (cells.width - len(layout.heading)))
        if len(again):
            rows = np.setdiff1d(rows, again, assume_unique=True)
            found["n_repeats"] = len(again)
    if len(balances := find_balances(cells, rows, top, layout.heading)):
        found["n_balances"] = len(balances)
        rows = np.setdiff1d(rows, balances, assume_unique=True)
    if ends and (n_below := count_second_table(cells, rows, top)):
        found["second_table"] = int(rows[-n_below]) + 1
        rows = rows[:-n_below]
    if ends and (n_footnotes := count_footnotes(cells, rows, top)):
        rows = rows[:-n_footnotes]
        found["n_footnotes"] = n_footnotes
    if len(totals := find_totals(cells, rows, top, starts=starts, ends=ends)):
        rows = np.setdiff1d(rows, totals, assume_unique=True)
        found |= {"n_totals": len(totals), "first_total": int(totals[0]) + 1}
    return rows, Oddities(**found)


def _require_named_cells(grid: Grid, cells: pl.DataFrame, rows: Indices, n_named: int) -> None:
    """A row longer than the header has a separator inside a cell, which shifts every cell after it."""
    if n_named >= cells.width:
        return
    beyond = ~_is_blank(pl.concat(cells.get_columns()[n_named:])).reshape(-1, cells.height).all(axis=0)
    if beyond.any():
        raise OptionError(
            "{place} has more cells than the {n_named:,} in the header. Put quotes around cells that hold the "
            "separator, or pass {separator} or {header} (0 if there is none). If each line is a basket of items, "
            "run untaught rules.",
            place=grid.where(int(rows[beyond.argmax()])),
            n_named=n_named,
        )
