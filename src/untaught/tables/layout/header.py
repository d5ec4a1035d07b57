"""Telling titles, the header and a row of units from the data, in the top rows of a grid."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high

from untaught.tables.grid import TOP_ROWS, Grid
from untaught.tables.hints import name_key
from untaught.tables.parse.units import is_unit
from untaught.tables.parse.words import NO_VALUE, looks_like_value, tidy

EXAMINED_COLUMNS = 100
BODY_ROWS = 30
LETTERS = re.compile(r"(?![eE][-+]?\d)[^\W\d]")
MEASUREMENT = re.compile(r"-\d+|-?\d+[.,]\d+")
YEAR = re.compile(r"(1[89]|2[01])\d\d")
DAY = re.compile(r"\d+[-/.]\d+[-/.]\d+|\d{4}-\d\d")


@dataclass(frozen=True)
class Top:
    """The top rows of a grid as tidy strings, and what the lower ones, which are surely data, look like."""

    rows: list[list[str]]
    lengths: tuple[int, ...]

    @classmethod
    def of(cls, grid: Grid) -> "Top":
        corner = grid.cells[:TOP_ROWS, :EXAMINED_COLUMNS]
        return cls([[tidy(cell[:200]) if cell else "" for cell in row] for row in corner.rows()], grid.lengths)

    @cached_property
    def body(self) -> list[list[str]]:
        filled = [row for row in self.rows if any(row)]
        lower = filled[len(filled) // 2 :]
        widest = max(map(n_filled, lower), default=0)
        return [row for row in lower if n_filled(row) > 1 or widest < 3][:BODY_ROWS]

    @cached_property
    def usual_fill(self) -> int:
        return median_high(map(n_filled, self.body))

    @cached_property
    def value_columns(self) -> dict[int, bool]:
        """The columns of numbers or dates, each with whether its cells have letters too."""
        found = {}
        for position, column in enumerate(zip(*self.body, strict=True)):
            cells = [cell for cell in column if cell.lower() not in NO_VALUE]
            if sum(map(looks_like_value, cells)) > len(cells) / 2:
                found[position] = any(LETTERS.search(cell) for cell in cells)
        return found

    def words_and_values(self, row: list[str]) -> tuple[int, int]:
        """How many words and how many values a row has in the columns of values."""
        is_value = [
            looks_like_value(row[position]) and (lettered or not LETTERS.search(row[position]))
            for position, lettered in self.value_columns.items()
            if row[position].lower() not in NO_VALUE
        ]
        return is_value.count(False), is_value.count(True)

    def is_wide(self, row: list[str]) -> bool:
        return n_filled(row) > self.usual_fill / 2 or (n_filled(row) > 1 and n_filled(row) >= self.usual_fill / 2)

    def is_names(self, row: list[str]) -> bool:
        """Whether a row is full, with a different word over each column of values."""
        different = {row[position] for position in self.value_columns}
        is_full = n_filled(row) >= max(2, self.usual_fill) and not self.is_units(row)
        return is_full and self.words_and_values(row)[0] == len(different) == len(self.value_columns)

    def is_units(self, row: list[str]) -> bool:
        """Whether a row holds units and dashes, and no data."""
        cells = [cell for cell in row if cell]
        units = [cell for cell in cells if is_unit(cell) or not cell.strip("-:–")]
        return bool(cells) and len(units) > len(cells) / 2 and not self.words_and_values(row)[1]


def n_filled(row: list[str]) -> int:
    """The number of cells that are not blank."""
    return len(row) - row.count("")


def find_header(top: Top, expected: Collection[str] = ()) -> tuple[int, bool]:
    """The table's first row, and whether it holds the column names. `expected` are names that it may hold."""
    if (known := _row_with_names(top, expected)) is not None:
        return known, True
    if not top.value_columns:
        return _header_of_words(top)
    first_data = next((at for at in range(len(top.rows)) if _starts_data(top, at)), len(top.rows))
    details = [at for at in range(first_data) if top.words_and_values(top.rows[at])[1]]
    wordy = [at for at in range(first_data) if top.is_wide(top.rows[at]) and top.words_and_values(top.rows[at])[0]]
    # pandas leaves its index unnamed, and that may be the only column of numbers.
    blank = [
        at
        for at in range(first_data)
        if top.is_wide(top.rows[at]) and not any(top.rows[at][position] for position in top.value_columns)
    ]
    above = [at for at in wordy if at > max(details, default=-1)] or wordy or blank
    fullest = max(above, key=lambda at: _merit(top, at), default=None)
    if first_data < len(top.rows) and _names_are_values(top, first_data):
        n_unnamed = 0 if wordy else 1
        if fullest is None or n_filled(top.rows[first_data]) > n_filled(top.rows[fullest]) + n_unnamed:
            return first_data, True
    if fullest is not None:
        return fullest, True
    # A header that leaves most columns unnamed, or names them with words such as "NA", is still no title.
    first_wide = next(at for at, row in enumerate(top.rows) if top.is_wide(row))
    row = top.rows[first_wide]
    if not top.words_and_values(row)[1] and any(cell.lower() not in NO_VALUE for cell in row):
        return first_wide, True
    if first_wide and any(top.rows[first_wide - 1]) and not _is_aside(top, first_wide - 1):
        is_as_long = not top.lengths or top.lengths[first_wide - 1] == top.lengths[first_wide]
        return first_wide - is_as_long, is_as_long
    return first_wide, False


def is_second_header(top: Top, at: int) -> bool:
    """Whether the row under the header goes on describing the columns, with units or more names."""
    if at + 1 >= len(top.rows):
        return False
    row = top.rows[at]
    words, values = top.words_and_values(row)
    others = [cell for position, cell in enumerate(row) if cell and position not in top.value_columns]
    if top.is_units(row) and (words or not any(map(str.isalnum, "".join(row)))):
        return True
    # Words in every column of numbers could be one respondent's "refused", unless the words differ.
    different = len({row[position] for position in top.value_columns} - {""})
    return words > 0 and not values and (different >= 3 or (not others and words == different > 1))


def _row_with_names(top: Top, expected: Collection[str]) -> int | None:
    if not (keys := set(map(name_key, expected))):
        return None
    for at, row in enumerate(top.rows[:BODY_ROWS]):
        named = len(keys.intersection(name_key(cell) for cell in row if cell))
        if named >= min(len(keys), len(row)) and (top.is_wide(row) or named > 1):
            return at
    return None


def _is_aside(top: Top, at: int) -> bool:
    """Whether a row is a detail of the export, such as "Printed:,2021-03-04"."""
    first = next((cell for cell in top.rows[at] if cell), "")
    if first.startswith(("# ", "```")) or first.endswith(":"):
        return True
    for below, after in pairwise(top.rows[at : at + BODY_ROWS]):
        if n_filled(below) > 2:
            return False
        if not any(below) and any(after):
            words, values = top.words_and_values(after)
            return words > values and top.is_wide(after)
    return False


def _starts_data(top: Top, at: int) -> bool:
    words, values = top.words_and_values(top.rows[at])
    if not values or values < words or not top.is_wide(top.rows[at]) or _is_aside(top, at):
        return False
    # "From, 2021-01-01, 2021-02-01" is a detail too, if the names are still to come.
    above = top.rows[:at]
    may_be_detail = words or (n_filled(top.rows[at]) < top.usual_fill and not any(map(top.is_names, above)))
    return not (may_be_detail and any(top.is_names(row) and row not in above for row in top.rows[at : at + 10]))


def _merit(top: Top, at: int) -> tuple[bool, int, bool]:
    """The best header is the fullest row that is neither units nor an aside. Of equals, the first wins."""
    row = top.rows[at]
    is_set_off = at + 1 < len(top.rows) and not any(top.rows[at + 1])
    repeats_groups = len(set(row)) <= len(row) / 2
    is_plain = not (top.is_units(row) and at > 0 and any(top.rows[at - 1]) and top.is_wide(top.rows[at - 1]))
    n_named = sum(bool(cell) and any(column) for cell, *column in zip(row, *top.body, strict=True))
    return is_plain, n_named - repeats_groups, not (is_set_off or _is_aside(top, at))


def _names_are_values(top: Top, at: int) -> bool:
    """Whether a row that looks like data names the columns: by years, dates, wavelengths or 0, 1, 2."""
    row = top.rows[at]
    below = [other for other in top.rows[at + 1 :] if any(other)]
    cells = [row[position] for position in top.value_columns if row[position]]
    if top.words_and_values(row)[0]:
        # Beside a stray word, data has measurements; a header has names such as 2019.
        return not any(MEASUREMENT.fullmatch(cell) for cell in cells) or _is_heading(
            list(filter(looks_like_value, cells))
        )
    if not below or len(set(cells)) < len(cells):
        return False
    under = [[other[position] for position in top.value_columns if row[position]] for other in below[:BODY_ROWS]]
    if len(row) <= 3 and all(map(str.isdecimal, row + below[0] + below[-1])) and max(map(len, row)) == 1:
        return False  # 0,1 is as likely the first of many such pairs
    if _is_heading(cells) and sum(map(_is_heading, under)) <= len(under) / 10:
        return True
    # Above a column of a few repeated labels, a label that never comes again is its name.
    labels = [
        Counter(column) for position, column in enumerate(zip(*below, strict=True)) if position not in top.value_columns
    ]
    firsts = [cell for position, cell in enumerate(row) if position not in top.value_columns]
    unseen = [
        first not in counts for first, counts in zip(firsts, labels, strict=True) if len(counts) <= len(below) / 10
    ]
    return len(unseen) > 0 and all(unseen) and all(map(str.isdecimal, cells)) and len(top.rows) < TOP_ROWS


def _is_heading(cells: list[str]) -> bool:
    """Whether values run as the heads of columns do."""
    if all(YEAR.fullmatch(cell) or DAY.match(cell) for cell in cells):
        return True
    try:
        steps = [after - before for before, after in pairwise(float(cell.replace(",", ".")) for cell in cells)]
    except ValueError:
        return False
    if len(steps) >= 7:
        return min(steps) > 0 or max(steps) < 0
    return cells in (["0", "1"], ["0", "1", "2"], ["1", "2", "3"]) or (len(steps) >= 3 and min(steps) == max(steps))


def _header_of_words(top: Top) -> tuple[int, bool]:
    """With no numbers to go by, the first wide row is the header, unless its cells come again as data."""
    wide = [at for at, row in enumerate(top.rows) if top.is_wide(row)]
    at = next((at for at in wide if not _is_aside(top, at)), wide[0])
    row = top.rows[at]
    below = [other for other in top.rows[at + 1 :] if other != row]
    again = sum(bool(cell) and any(other[position] == cell for other in below) for position, cell in enumerate(row))
    return at, again <= n_filled(row) / 2
