"""Rows among or below the data that are not data: totals, footnotes and a second table."""

import re
from itertools import islice

import numpy as np
import polars as pl

from untaught.core.arrays import Indices, Vector
from untaught.tables.grid import TOP_ROWS
from untaught.tables.layout.header import EXAMINED_COLUMNS, Top, n_filled
from untaught.tables.parse.numerals import scan_numerals
from untaught.tables.parse.words import tidy

LAST_ROWS = 20
SUMMED_COLUMNS = 6
CHANCE_ROWS = 8  # among so few, a row is the sum of the others by chance
ROUNDING = 0.003  # totals are often of figures that were rounded later
TOTAL = r"(?:grand |sub[ -]?|overall )?totals?|sum|summe|gesamt|insgesamt|totaal|totale|total général|итого|合计|合計"
SUMMARY = re.compile(rf"(?i)\W*(?:{TOTAL}|average|mean|median)(?: \(.*\))?\W*")
STATISTIC = re.compile(r"(?i)\W*(?:min(?:imum)?|max(?:imum)?|count|avg|std?\.? ?(?:dev)?|mittelwert|anzahl)\W*")
NAMES_A_TOTAL = rf"(?i)^\W*(?:{TOTAL}|all)\b|\b(?:sub)?total\W*$"
FOOTNOTE = re.compile(r"(?i)[*#©]|```|(?:sources?|notes?|generated|exported|printed)\b|\(?\d+ rows\b")


def _tidy_row(cells: pl.DataFrame, at: int) -> list[str]:
    return [tidy(cell) if cell else "" for cell in cells[int(at), :EXAMINED_COLUMNS].row(0)]


def count_second_table(cells: pl.DataFrame, rows: Indices, top: Top) -> int:
    """How many of the last `rows` are a smaller table, under a blank row and a header of its own."""
    after_gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    for place in after_gaps[(after_gaps > len(rows) / 2) & (after_gaps < len(rows) - 1)][-LAST_ROWS:].tolist():
        row = _tidy_row(cells, rows[place])
        words, values = top.words_and_values(row)
        if words and not values and len(set(row) - {""}) == n_filled(row) > 1:
            return len(rows) - place
    return 0


def is_detail(cell: str) -> bool:
    """Whether a row's first cell says that the rest is about the file."""
    return cell.endswith(":") or FOOTNOTE.match(cell) is not None


def count_footnotes(cells: pl.DataFrame, rows: Indices, top: Top) -> int:
    """How many of the last `rows` are notes: lone cells, the first of which is set off or reads as a note.

    A detail of the export, such as "Printed,2021-03-04", is one too if it is set off.
    """
    found = 0
    for count in range(1, min(LAST_ROWS, len(rows) - 1) + 1):
        row = _tidy_row(cells, rows[-count])
        has_gap = rows[-count] - rows[-count - 1] > 1 and rows[1] - rows[0] == 1
        if n_filled(row) == 2 and is_detail(next(filter(None, row))):
            found = count if has_gap else found
            continue
        if n_filled(row) != 1 or (top.usual_fill < 2 and row != ["```"]):
            break
        cell = max(row)
        if (has_gap and " " in cell) or FOOTNOTE.match(cell) or (top.words_and_values(row)[0] and " " in cell):
            found = count
    return found


def find_totals(cells: pl.DataFrame, rows: Indices, top: Top, *, starts: bool, ends: bool) -> Indices:
    """Those of `rows` that sum up others: at the end, a label is enough, and elsewhere the sums must be right.

    `starts` and `ends` say whether the file does so with these rows.
    """
    if not top.value_columns or len(rows) < 3:
        return rows[:0]
    end = _first_closing_row(cells, rows, top, starts) if ends else len(rows)
    while ends and end > 2 and len(rows) - end < LAST_ROWS and _is_summary(cells, rows[:end], top, starts):
        end -= 1
    return np.concatenate([_subtotals(cells, rows[:end], top, starts), rows[end:]])


def _first_closing_row(cells: pl.DataFrame, rows: Indices, top: Top, starts: bool) -> int:
    """The place of a labelled total with only statistics and partial rows under it, such as tax; or else the end."""
    found = len(rows)
    for at in range(len(rows) - 1, max(len(rows) - LAST_ROWS, 1), -1):
        row = _tidy_row(cells, rows[at])
        label = next(filter(None, row), "")
        if SUMMARY.fullmatch(label):
            if not _is_summary(cells, rows[: at + 1], top, starts):
                break
            found = at
        elif n_filled(row) >= top.usual_fill and not STATISTIC.fullmatch(label):
            break
    return found


def _is_summary(cells: pl.DataFrame, rows: Indices, top: Top, starts: bool) -> bool:
    """Whether the last of `rows` is a summary."""
    row = _tidy_row(cells, rows[-1])
    words = [
        at
        for at, cell in enumerate(row)
        if cell.strip("-") and (at not in top.value_columns or SUMMARY.fullmatch(cell))
    ]
    label = cells.to_series(words[0]) if words and SUMMARY.fullmatch(row[words[0]]) else None
    if label is not None and (label == label[int(rows[-1])]).sum() > 1:
        return False
    # A company may be called Total, but its row then has other words too.
    if label is not None and all(SUMMARY.fullmatch(row[at]) for at in words):
        return True
    if (label is None and len(rows) <= CHANCE_ROWS) or not _may_be_sums(cells, rows, top):
        return False
    n_right = _count_sums(cells, rows, np.array([len(rows) - 1]), top, starts)
    stands_out = label is not None or n_filled(row) < top.usual_fill
    return n_right >= (1 if stands_out else max(2, min(len(top.value_columns), SUMMED_COLUMNS) / 2))


def _may_be_sums(cells: pl.DataFrame, rows: Indices, top: Top) -> bool:
    """A quick look that spares a long table the full one: a sum is many times its usual part, and tops all."""
    if len(rows) <= TOP_ROWS:
        return True
    spread = rows[np.arange(TOP_ROWS) * (len(rows) - 1) // TOP_ROWS]
    columns = np.abs(np.nan_to_num(_summed(cells, np.append(spread, rows[-1]), top)))
    return any(column[-1] / 10 > (column[:-1] / TOP_ROWS).sum() and column[-1] == column.max() for column in columns)


def _subtotals(cells: pl.DataFrame, rows: Indices, top: Top, starts: bool) -> Indices:
    is_labelled = np.zeros(cells.height, dtype=bool)
    for position in range(min(cells.width, 2)):
        if position == 0 or position not in top.value_columns:
            is_labelled |= cells.to_series(position).str.contains(NAMES_A_TOTAL).fill_null(False).to_numpy()
    labelled = np.flatnonzero(is_labelled[rows])
    are_sums = 0 < len(labelled) < len(rows) / 2 and _count_sums(cells, rows, labelled, top, starts)
    return rows[labelled] if are_sums else rows[:0]


def _summed(cells: pl.DataFrame, rows: Indices, top: Top) -> list[Vector]:
    """The numbers in `rows` of the first few columns of values."""
    columns = [cells.to_series(position).gather(rows) for position in islice(top.value_columns, SUMMED_COLUMNS)]
    return [numerals.values for numerals in scan_numerals(columns)]


def _count_sums(cells: pl.DataFrame, rows: Indices, places: Indices, top: Top, starts: bool) -> int:
    """In how many columns each of `rows[places]` is the sum of the rows since the last one, or of all."""
    return sum(_adds_up(values, places, starts) for values in _summed(cells, rows, top))


def _adds_up(values: Vector, places: Indices, starts: bool) -> bool:
    parts = np.nan_to_num(values)
    parts[places] = 0
    with np.errstate(over="ignore", invalid="ignore"):
        running = np.cumsum(parts)
        claimed = values[places]
        since_last = np.diff(running[places], prepend=0)
        is_right = np.isclose(claimed, since_last, ROUNDING, 0) | np.isclose(claimed, running[-1], ROUNDING, 0)
        if not starts:
            # The first sum began in an earlier piece. The others speak for it or, if alone, it must outweigh many rows.
            least = max(abs(since_last[0]), np.abs(parts[:TOP_ROWS]).sum())
            is_vast = len(parts) > TOP_ROWS and abs(claimed[0]) >= (1 - ROUNDING) * least
            is_right[0] |= len(places) > 1 or is_vast
    return bool(is_right.all() and claimed.any() and np.count_nonzero(parts) > 1)
