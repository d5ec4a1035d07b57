"""From a column's numerals to its numbers: one decimal mark and one unit for all of its cells."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import LARGEST, Array, Vector
from untaught.core.errors import InputError
from untaught.core.wording import counted, listed
from untaught.tables.grid import Records
from untaught.tables.parse.numerals import (
    CLOCK_UNITS,
    COMMA,
    LATE_MINUS,
    POINT,
    ROUGH,
    STRAY,
    UNSURE_COMMA,
    UNSURE_POINT,
    Numerals,
    scan_numerals,
)
from untaught.tables.parse.units import factor, is_unit, unit_key
from untaught.tables.parse.words import quoted, unread_remark
from untaught.tables.table import ColumnSpec

UNSURE = UNSURE_POINT | UNSURE_COMMA
FEW_STRAYS = 0.1


@dataclass(frozen=True)
class DecimalClues:
    """What is known of the decimal mark from outside a column: the option, the other columns and the kind of file.

    With `is_batch`, the cells are a part of a column whose spelling is settled, so they have no say in it.
    """

    asked: str | None
    in_table: str
    records: Records
    is_batch: bool = False

    @classmethod
    def of(cls, records: Records, columns: Collection[Numerals], asked: str | None) -> "DecimalClues":
        """The clues in a table's columns of numbers. Columns that disagree give none."""
        marks = (set(map(_own_mark, columns)) - {""}) or (set(map(_implied_mark, columns)) - {""})
        return cls(asked, marks.pop() if len(marks) == 1 else "", records)

    @property
    def for_unmarked(self) -> str:
        """The comma, if it is the file's decimal mark: a column without marks may have 1.234 in rows not yet seen."""
        return "," if (self.asked or (self.records.separator != "," and self.in_table)) == "," else ""


@dataclass(frozen=True)
class Numbers:
    """A column's numbers, with NaN for a missing one, and how they were read."""

    values: Vector
    decimal: str = ""
    unit: str = ""
    unread: Array | None = None  # a mask of the cells that are neither numbers nor missing
    remarks: tuple[str, ...] = ()

    @property
    def n_unread(self) -> int:
        """How many cells are neither numbers nor missing."""
        return 0 if self.unread is None else int(self.unread.sum())


def to_numerals(columns: list[pl.Series]) -> dict[str, Numerals]:
    """The numerals of each column, by name, whatever its type."""
    found = {}
    spelled = []
    for cells in columns:
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Duration):
            exact = cells.dt.total_seconds(fractional=True) if cells.dtype == pl.Duration else cells
            values = exact.cast(pl.Float64).to_numpy()
            if (is_infinite := np.abs(values) > LARGEST).any():
                values = np.where(is_infinite, np.nan, values)
            found[cells.name] = Numerals(cells, values, np.zeros(len(values), dtype=np.uint8))
        else:
            spelled.append(cells.cast(pl.String))
    return found | {numerals.cells.name: numerals for numerals in scan_numerals(spelled)}


def are_numbers(numerals: Numerals) -> bool:
    """Whether a column is one of numbers, with at most a few stray words."""
    if not numerals.seen & (STRAY | ROUGH | LATE_MINUS):
        return True
    values = numerals.values[~np.isnan(numerals.values)]
    n_strays = numerals.count(STRAY)
    if len(values) <= n_strays or 2 * numerals.count(ROUGH) >= len(values):
        return False
    is_whole = bool((values == np.floor(values)).all())
    if is_whole and numerals.count(LATE_MINUS) == len(values):
        return False  # bands such as 50-, 55-
    if not n_strays:
        return True
    strays = numerals.cells.filter(numerals.flags & STRAY > 0).unique()
    share = n_strays / (n_strays + len(values))
    if is_whole and len(strays) > 3 and strays.str.contains(r"^[A-Z]*[0-9]+[A-Z]*$").sum() > len(strays) / 2:
        return False  # codes, some of which have letters
    if is_whole and len(np.unique(values)) <= 12:
        return share <= FEW_STRAYS / 2 or (n_strays == 1 and len(values) >= 4)  # or else a level, as K is among grades
    return share <= FEW_STRAYS or len(strays) <= 3


def read_numbers(numerals: Numerals, clues: DecimalClues, earlier: ColumnSpec | None = None) -> Numbers:
    """Settle the decimal mark and the unit. `earlier` is how an earlier file's column was read."""
    values = numerals.values
    remarks = []
    decimal = "." if numerals.cells.name in clues.records.stored_fractions else _own_mark(numerals)
    if clues.is_batch and earlier:
        decimal = earlier.decimal or decimal
    if numerals.seen & UNSURE and not decimal:
        decimal = _settle_mark(numerals, clues, earlier.decimal if earlier else "")
        cell = numerals.example(UNSURE)
        meaning = "decimals" if decimal in cell else "thousands"
        remarks.append(f"In {quoted(cell)} the mark was taken to set off {meaning}; --decimal says otherwise.")
    elif decimal == ",":
        remarks.append("The decimal mark is a comma.")
    remarks += _remark_on_both_marks(numerals, decimal, clues.asked)
    if decimal == "," and numerals.seen & UNSURE:
        values = values.copy()
        points, commas = (numerals.flags & bit > 0 for bit in (UNSURE_POINT, UNSURE_COMMA))
        values[points] = np.rint(values[points] * 1000)
        values[commas] = values[commas] / 1000
    if numerals.multiples is not None and (numerals.multiples != 1).any():
        values = _scaled(values, numerals.multiples)
        remarks.append("k, M and bn were read as thousands, millions and billions.")
    if n_rough := numerals.count(ROUGH):
        remarks.append(f"{counted(n_rough, 'rough value')}, such as {quoted(numerals.example(ROUGH))}, taken as exact.")

    unread = numerals.flags & STRAY > 0 if numerals.seen & STRAY else None
    unit = earlier.unit if earlier else clues.records.units.get(numerals.cells.name, "")
    is_bare = numerals.unit_codes is None and numerals.cells.name not in clues.records.units
    if is_bare and earlier and unit == "%" and not (earlier.is_fraction or clues.is_batch):
        _require_percents(numerals)
    if numerals.unit_codes is not None:
        unit, factors = _one_unit(numerals, numerals.unit_codes, unit, earlier, remarks)
        values = _scaled(values, factors)
        unread = np.isnan(factors) if unread is None else unread | np.isnan(factors)
    if unread is not None and unread.any():
        remarks.append(unread_remark(int(unread.sum()), numerals.cells[int(unread.argmax())]))
    return Numbers(values, decimal or clues.for_unmarked, unit, unread, tuple(remarks))


def _scaled(values: Vector, factors: Vector) -> Vector:
    with np.errstate(over="ignore"):
        scaled = values * factors
    return np.where(np.abs(scaled) > LARGEST, np.nan, scaled)


def _own_mark(numerals: Numerals) -> str:
    """The decimal mark that a column's own cells prove, if any."""
    if numerals.seen & POINT and numerals.seen & COMMA:
        return "." if numerals.count(POINT) >= numerals.count(COMMA) else ","
    return "." if numerals.seen & POINT else "," if numerals.seen & COMMA else ""


def _remark_on_both_marks(numerals: Numerals, decimal: str, asked: str | None) -> list[str]:
    """Where some cells have the other decimal mark, 2,865 may be one of them. Only a rare slip leaves no doubt."""
    other, unsure = (POINT, UNSURE_POINT) if decimal == "," else (COMMA, UNSURE_COMMA)
    if not decimal or not (n_other := numerals.count(other)):
        return []
    example = quoted(numerals.example(other))
    remark = f"The other decimal mark is in {counted(n_other, 'cell')}, such as {example}."
    if not (n_unsure := numerals.count(unsure)):
        return [remark]
    doubtful = quoted(numerals.example(unsure))
    if n_other > FEW_STRAYS * n_unsure and asked != decimal:
        raise InputError(
            f'Column "{numerals.cells.name}" has both decimal marks, as in {example}, so in {doubtful} the mark could '
            f'set off decimals or thousands. Write all cells one way, or pass --decimal "{decimal}" for thousands.'
        )
    return [remark, f"In {doubtful} the mark was taken to set off thousands."]


def _suggests_thousands(numerals: Numerals) -> bool:
    """Amounts such as 640 and 950 are on one scale with 1.234 only if that is 1234."""
    unmarked = np.abs(numerals.values[numerals.flags & UNSURE == 0])
    return len(np.unique(unmarked[unmarked >= 100])) > 1 and not (unmarked >= 1000).any()


def _implied_mark(numerals: Numerals) -> str:
    """The decimal mark where a mark surely sets off thousands: decimals would not have three digits every time."""
    if numerals.count(UNSURE) < 10 or not _suggests_thousands(numerals):
        return ""
    return {UNSURE_POINT: ",", UNSURE_COMMA: "."}.get(numerals.seen & UNSURE, "")


def _settle_mark(numerals: Numerals, clues: DecimalClues, earlier: str) -> str:
    """The decimal mark of a column whose only marks stand before three digits."""
    if clues.asked:
        return clues.asked
    separator = clues.records.separator
    known = {clues.in_table, earlier} - {""}
    # Between commas, a cell such as "1,2" is as likely a list as a number, so it proves too little.
    if len(known) == 1 and not (separator == "," and known == {","} and not earlier):
        return known.pop()
    if not known and numerals.seen & UNSURE == UNSURE_POINT and separator != ";" and not _suggests_thousands(numerals):
        return "."
    if not known and numerals.seen & UNSURE == UNSURE_COMMA and separator in (",", ""):
        return "."
    raise InputError(
        f'Column "{numerals.cells.name}" has {quoted(numerals.example(UNSURE))}, where the mark could set off '
        'decimals or thousands. Pass --decimal "." or --decimal ",", whichever is the decimal mark.'
    )


def _require_percents(numerals: Numerals) -> None:
    """A workbook stores the 45% that it shows as 0.45."""
    sizes = np.abs(numerals.values[~np.isnan(numerals.values)])
    if sizes.max(initial=0) <= 1 and (sizes % 1).any():
        raise InputError(
            f'Column "{numerals.cells.name}" held percents before, and holds only fractions now. '
            "Write 0.45 as 45% or as 0.45%."
        )


def _require_signs(name: str, units: list[str], has_bare: bool) -> None:
    """A credit is a plus on a bank statement and a minus on an invoice, so the letters give no sign."""
    marks = {unit.rpartition(" ")[2] for unit in units}
    sides = {mark for mark in marks if mark.upper() in ("CR", "DR")}
    if marks == {"S", "H"} or (sides and len(set(map(str.upper, marks))) + has_bare > 1):
        raise InputError(
            f'Column "{name}" tells debits from credits by {listed(sorted(sides or marks))}, and either may be the '
            "negative one. Write those amounts with a minus, or leave the column out with --ignore."
        )


def _one_unit(
    numerals: Numerals, unit_codes: Array, unit: str, earlier: ColumnSpec | None, remarks: list[str]
) -> tuple[str, Vector]:
    """The column's unit, and each cell's factor to it: NaN for a cell in a unit that does not convert."""
    codes, places, counts = np.unique(unit_codes, return_inverse=True, return_counts=True)
    spellings = Counter({numerals.units[code]: int(count) for code, count in zip(codes, counts, strict=True)})
    named = [spelling for spelling, _ in spellings.most_common() if spelling]
    known = [spelling for spelling in named if is_unit(spelling)]
    if not earlier and not any(factor(spelling, unit) > 0 for spelling in named):
        unit = ""  # a row of units said "euros" or "net", and the cells know better
    bare = np.abs(numerals.values[(unit_codes == 0) & ~np.isnan(numerals.values)])
    is_mostly_bare = len(bare) > np.count_nonzero(unit_codes)
    _require_signs(numerals.cells.name, named, len(bare) > 0)

    is_fraction = earlier.is_fraction if earlier else is_mostly_bare and bare.max() <= 1
    if not unit and is_fraction and "%" in named:
        remarks.append("Percents were read as fractions, like the other cells.")
        return "", np.array([0.01 if spelling == "%" else 1.0 for spelling in spellings])[places]
    if not unit and earlier and len(set(map(unit_key, known))) > 1:
        raise InputError(
            f'Column "{numerals.cells.name}" mixes {listed(known)}. Write it in the unit that it had before.'
        )
    if not unit and (earlier or (is_mostly_bare and not known)):
        if words := [spelling for spelling in named if spelling not in CLOCK_UNITS]:
            remarks.append(f"What stands beside some numbers, such as {quoted(words[0])}, was left out.")
        return "", np.array([np.nan if spelling in CLOCK_UNITS else 1.0 for spelling in spellings])[places]

    unit = unit or (known if is_mostly_bare else named)[0]
    converted = sorted({unit_key(spelling) for spelling in named if factor(spelling, unit) > 0} - {unit_key(unit)})
    if unit in CLOCK_UNITS:
        remarks.append("Times were read as hours, so 8:30 is 8.5.")
    else:
        remarks.append(f"Converted from {listed(converted)} to {unit}." if converted else f"The unit is {unit}.")
    return unit, np.array([factor(spelling, unit) for spelling in spellings])[places]
