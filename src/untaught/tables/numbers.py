"""From a column's numerals to its numbers: one decimal mark and one unit for all of its cells."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Vector
from untaught.core.errors import InputError
from untaught.tables.numerals import (
    CLOCK_UNIT,
    COMMA,
    POINT,
    ROUGH,
    SHORT_CLOCK_UNIT,
    STRAY,
    UNSURE_COMMA,
    UNSURE_POINT,
    Numerals,
    scan_numerals,
)
from untaught.tables.units import factor, unit_key
from untaught.tables.words import counted, quoted

UNSURE = UNSURE_POINT | UNSURE_COMMA
MARK_NAMES = {".": "point", ",": "comma"}
FEW_STRAYS = 0.1


@dataclass(frozen=True)
class DecimalClues:
    """What is known of the decimal mark from outside a column: the option, the other columns and the separator."""

    asked: str | None
    in_table: str
    separator: str


@dataclass(frozen=True)
class Numbers:
    """A column's numbers, with NaN for a missing one, and how they were read."""

    values: Vector
    decimal: str = ""
    unit: str = ""
    n_unread: int = 0
    remarks: tuple[str, ...] = ()


def to_numerals(columns: list[pl.Series]) -> dict[str, Numerals]:
    """The numerals of each column, by name, whatever its type."""
    found, spelled = {}, []
    for cells in columns:
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Duration):
            exact = cells.dt.total_seconds(fractional=True) if cells.dtype == pl.Duration else cells
            values = exact.cast(pl.Float64).to_numpy()
            if (is_infinite := np.isinf(values)).any():
                values = np.where(is_infinite, np.nan, values)
            found[cells.name] = Numerals(cells, values, np.zeros(len(values), dtype=np.uint8))
        else:
            spelled.append(cells.cast(pl.String))
    return found | {numerals.cells.name: numerals for numerals in scan_numerals(spelled)}


def own_mark(numerals: Numerals) -> str:
    """The decimal mark that a column's own cells show, if any."""
    if numerals.seen & POINT and numerals.seen & COMMA:
        return "." if numerals.count(POINT) >= numerals.count(COMMA) else ","
    return "." if numerals.seen & POINT else "," if numerals.seen & COMMA else ""


def table_mark(columns: Iterable[Numerals]) -> str:
    """The decimal mark of a table's columns, if they all agree."""
    marks = set(map(own_mark, columns)) - {""}
    return marks.pop() if len(marks) == 1 else ""


def are_numbers(numerals: Numerals) -> bool:
    """Whether a column is one of numbers, with at most a few stray words."""
    if not numerals.seen & (STRAY | ROUGH):
        return True
    values = numerals.values[~np.isnan(numerals.values)]
    n_strays = numerals.count(STRAY)
    if len(values) <= n_strays or 2 * numerals.count(ROUGH) >= len(values):
        return False
    if not n_strays:
        return True
    strays = numerals.cells.filter(numerals.flags & STRAY > 0).unique()
    is_whole, share = bool((values == np.floor(values)).all()), n_strays / (n_strays + len(values))
    if is_whole and len(strays) > 3 and strays.str.contains(r"^[A-Z]*[0-9]+[A-Z]*$").sum() > len(strays) / 2:
        return False  # codes, some of which have letters
    if is_whole and len(np.unique(values)) <= 12:
        return share <= FEW_STRAYS / 2 or (n_strays == 1 and len(values) >= 4)  # or else a level, as K is among grades
    return share <= FEW_STRAYS or len(strays) <= 3


def read_numbers(numerals: Numerals, clues: DecimalClues, earlier: str = "", unit: str = "") -> Numbers:
    """Settle the decimal mark and the unit. `earlier` and `unit` are those of an earlier file, or of a row of units."""
    values, remarks = numerals.values, []
    decimal = own_mark(numerals)
    if numerals.seen & UNSURE and not decimal:
        decimal = _settle_mark(numerals, clues, earlier)
        cell = numerals.example(UNSURE)
        meaning = "decimals" if decimal in cell else "thousands"
        remarks.append(f"In {quoted(cell)} the mark was taken to set off {meaning}; --decimal says otherwise.")
    elif decimal == ",":
        remarks.append("The decimal mark is a comma.")
    if decimal == "," and numerals.seen & UNSURE:
        values = values.copy()
        points, commas = (numerals.flags & bit > 0 for bit in (UNSURE_POINT, UNSURE_COMMA))
        values[points], values[commas] = np.rint(values[points] * 1000), values[commas] / 1000
    if numerals.multiples is not None and (numerals.multiples != 1).any():
        values = _scaled(values, numerals.multiples)
        remarks.append("k, M and bn were read as thousands, millions and billions.")
    if n_rough := numerals.count(ROUGH):
        remarks.append(f"{counted(n_rough, 'rough value')}, such as {quoted(numerals.example(ROUGH))}, taken as exact.")

    unread = numerals.flags & STRAY > 0 if numerals.seen & STRAY else None
    if numerals.unit_codes is not None:
        unit, factors = _one_unit(numerals, unit, remarks)
        values = _scaled(values, factors)
        unread = np.isnan(factors) if unread is None else unread | np.isnan(factors)
    n_unread = 0 if unread is None else int(unread.sum())
    if unread is not None and n_unread:
        example = quoted(numerals.cells[int(unread.argmax())])
        remarks.append(f"{counted(n_unread, 'cell')} that cannot be read, such as {example}, taken as missing.")
    return Numbers(values, decimal, unit, n_unread, tuple(remarks))


def _scaled(values: Vector, factors: Vector) -> Vector:
    with np.errstate(over="ignore"):
        scaled = values * factors
    return np.where(np.isinf(scaled), np.nan, scaled)


def _settle_mark(numerals: Numerals, clues: DecimalClues, earlier: str) -> str:
    """The decimal mark of a column whose only marks stand before three digits."""
    if clues.asked:
        return clues.asked
    if len(known := {clues.in_table, earlier} - {""}) == 1:
        return known.pop()
    if not known and (mark := _usual_mark(numerals, clues.separator)):
        return mark
    raise InputError(
        f'Column "{numerals.cells.name}" has {quoted(numerals.example(UNSURE))}, where the mark could set off '
        'decimals or thousands. Pass --decimal "." or --decimal ",", whichever is the decimal mark.'
    )


def _usual_mark(numerals: Numerals, separator: str) -> str:
    """The mark that convention implies, where it implies one."""
    unmarked = numerals.values[numerals.flags & UNSURE == 0]
    # Amounts such as 950 beside 1.234 are on one scale only if that is 1234.
    suggests_thousands = bool((np.abs(unmarked) >= 100).any()) and not (np.abs(unmarked) >= 1000).any()
    if numerals.seen & UNSURE == UNSURE_POINT:
        return "" if separator == ";" or suggests_thousands else "."
    if numerals.seen & UNSURE == UNSURE_COMMA:
        return "." if separator in (",", "") or (suggests_thousands and separator != ";") else ""
    return ""


def _one_unit(numerals: Numerals, unit: str, remarks: list[str]) -> tuple[str, Vector]:
    """The column's unit, and each cell's factor to it: NaN for a cell in a unit that does not convert."""
    assert numerals.unit_codes is not None
    codes, places, counts = np.unique(numerals.unit_codes, return_inverse=True, return_counts=True)
    spellings = Counter({numerals.units[code]: int(count) for code, count in zip(codes, counts, strict=True)})
    named = [spelling for spelling, _ in spellings.most_common() if spelling]
    unit = unit or named[0]
    factors = np.array([factor(spelling, unit) for spelling in spellings])
    converted = sorted({unit_key(spelling) for spelling in named if factor(spelling, unit) > 0} - {unit_key(unit)})
    if unit in (CLOCK_UNIT, SHORT_CLOCK_UNIT):
        remarks.append("Times were read as hours, so 8:30 is 8.5.")
    else:
        remarks.append(f"Converted from {', '.join(converted)} to {unit}." if converted else f"The unit is {unit}.")
    return unit, factors[places]
