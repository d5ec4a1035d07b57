"""From a column's numerals to its numbers: one decimal mark and one unit for all of its cells."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.core.arrays import LARGEST
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Example, Message
from untaught.core.wording import counted, listed
from untaught.tables.grid import Records
from untaught.tables.parse.evidence import Evidence, Reckoning
from untaught.tables.parse.numerals import (
    BARE,
    COMMA,
    FRACTION,
    HUNDREDS,
    LATE_MINUS,
    MULTIPLE,
    POINT,
    ROUGH,
    STRAY,
    UNSURE,
    UNSURE_COMMA,
    UNSURE_POINT,
    Numerals,
)
from untaught.tables.parse.units import LETTERS, MULTIPLES, factor, is_unit, unit_key
from untaught.tables.parse.words import quoted, such_as
from untaught.tables.table import CLOCK_UNITS, ColumnSpec

FEW_STRAYS = 0.1
CUSTOMARY_MARKS = {",": ".", ";": ","}  # by the separator, as spreadsheets save files


@dataclass(frozen=True)
class DecimalClues:
    """What is known of the decimal mark from outside a column: the option, the other columns and the kind of file."""

    asked: str | None
    in_table: str
    records: Records

    @property
    def for_unmarked(self) -> str:
        """The comma, if it is the file's decimal mark: a column without marks may have 1.234 in a later file."""
        return "," if (self.asked or (self.records.separator != "," and self.in_table)) == "," else ""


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


def is_open(seen: Evidence) -> bool:
    """Whether a column's numbers depend on a decimal mark that its own cells do not prove."""
    return bool(seen.total((UNSURE_POINT, UNSURE_COMMA))) and not _own_mark(seen)


def table_mark(columns: Collection[Evidence]) -> str:
    """The decimal mark of a table's columns of numbers, if they all agree."""
    marks = (set(map(_own_mark, columns)) - {""}) or (set(map(_implied_mark, columns)) - {""})
    return marks.pop() if len(marks) == 1 else ""


def settle(name: str, seen: Evidence, clues: DecimalClues, earlier: ColumnSpec | None) -> tuple[ColumnSpec, Reckoning]:
    """The decimal mark and the unit. What is as it was in the `earlier` file gets no remark."""
    spec = earlier or ColumnSpec(name, "number", "", separator=clues.records.separator)
    remarks = []
    decimal = "." if name in clues.records.stored_fractions else _own_mark(seen)
    if not decimal and seen.total((UNSURE_POINT, UNSURE_COMMA)):
        decimal = _settle_mark(name, seen, clues, spec)
        remarks.append(_mark_remark(seen.example(UNSURE_POINT, UNSURE_COMMA), decimal, "; {decimal} says otherwise"))
    elif decimal == "," != spec.decimal:
        remarks.append("The decimal mark is a comma.")
    remarks += _remark_on_both_marks(name, seen, decimal, clues.asked)
    spec = replace(spec, decimal=decimal or clues.for_unmarked or spec.decimal)

    # Beside 5k and 10k, 800m is a race.
    if MULTIPLE in seen and not spec.has_multiples and min(seen.of("m"), default=0) < 100:
        spec = replace(spec, has_multiples=True)
        remarks.append("k, M, B and the like were read as thousands, millions and billions.")
    if ROUGH in seen:
        rough = counted(seen.counts[ROUGH], "rough value")
        remarks.append(rough + such_as(quoted(seen.example(ROUGH))) + " taken as exact.")

    units = [trait for trait in seen.counts if isinstance(trait, str)]
    units.sort(key=lambda unit: (-seen.counts[unit], seen.firsts[unit]))
    spec = _settle_unit(name, seen, units, spec, clues.records.units.get(name, ""), earlier is None, remarks)
    unread = [unit for unit in units if np.isnan(_factor(unit, spec))]
    return spec, Reckoning(tuple(remarks), seen.total(units) - seen.total(unread), (STRAY, *unread))


def convert(numerals: Numerals, spec: ColumnSpec) -> pl.Series:
    """The numbers, by the decimal mark and in the unit of `spec`."""
    values = numerals.values
    if spec.decimal == "," and numerals.seen & UNSURE:
        values = np.where(numerals.flags & UNSURE_POINT, np.rint(values * 1000), values)
        values = np.where(numerals.flags & UNSURE_COMMA, values / 1000, values)
    if spec.no_answer_codes:
        values = np.where(np.isin(values, spec.no_answer_codes), np.nan, values)
    factors = [] if numerals.multiples is None else [numerals.multiples]
    if numerals.unit_codes is not None:
        codes, places = np.unique(numerals.unit_codes, return_inverse=True)
        factors.append(np.array([_factor(numerals.units[code], spec) for code in codes])[places])
    for each in factors:
        with np.errstate(over="ignore"):
            values = values * each
        values[np.abs(values) > LARGEST] = np.nan
    return pl.Series(spec.name, values, nan_to_null=bool(np.isnan(values).any()))


def _factor(unit: str, spec: ColumnSpec) -> float:
    """What turns a number with `unit` beside it into the column's; NaN where nothing does."""
    if unit in LETTERS and spec.has_multiples and not factor(unit, spec.unit) > 0:
        return MULTIPLES[unit.lower()]
    if spec.unit:
        return factor(unit, spec.unit)
    if unit in CLOCK_UNITS or (unit in LETTERS and not is_unit(unit)):
        return np.nan
    return 0.01 if unit == "%" and spec.is_fraction else 1.0


def _own_mark(seen: Evidence) -> str:
    """The decimal mark that a column's own cells prove, if any."""
    if POINT not in seen and COMMA not in seen:
        return ""
    return "." if seen.counts[POINT] >= seen.counts[COMMA] else ","


def _mark_remark(cell: str, decimal: str, advice: str = "") -> Message:
    return Message(
        "In {cell} the mark was taken to set off {meaning}" + advice + ".",
        cell=Example("{cell}", cell=quoted(cell), instead="some cells"),
        meaning="decimals" if decimal in cell else "thousands",
    )


def _remark_on_both_marks(name: str, seen: Evidence, decimal: str, asked: str | None) -> list[str]:
    """Where some cells have the other decimal mark, 2,865 may be one of them. Only a rare slip leaves no doubt."""
    other = POINT if decimal == "," else COMMA
    unsure = UNSURE_POINT if decimal == "," else UNSURE_COMMA
    if not decimal or other not in seen:
        return []
    example = quoted(seen.example(other))
    remark = f"The other decimal mark is in {counted(seen.counts[other], 'cell')}" + such_as(example, "") + "."
    if unsure not in seen:
        return [remark]
    if seen.counts[other] > FEW_STRAYS * seen.counts[unsure] and asked != decimal:
        raise OptionError(
            'Column "{name}" has both decimal marks, as in {example}, so in {doubtful} the mark could set off decimals '
            "or thousands. Write all cells one way, or pass {decimal:{mark}} for thousands.",
            name=name,
            example=example,
            doubtful=quoted(seen.example(unsure)),
            mark=decimal,
        )
    return [remark, _mark_remark(seen.example(unsure), decimal)]


def _suggests_thousands(seen: Evidence) -> bool:
    """Amounts such as 640 and 950 are on one scale with 1.234 only if that is 1234."""
    return len(seen.of(HUNDREDS)) > 1 and max(seen.of(HUNDREDS)) < 1000


def _implied_mark(seen: Evidence) -> str:
    """The decimal mark where a mark surely sets off thousands: decimals would not have three digits every time."""
    if seen.total((UNSURE_POINT, UNSURE_COMMA)) < 10 or not _suggests_thousands(seen):
        return ""
    return "," if UNSURE_COMMA not in seen else "." if UNSURE_POINT not in seen else ""


def _settle_mark(name: str, seen: Evidence, clues: DecimalClues, earlier: ColumnSpec) -> str:
    """The decimal mark of a column whose only marks stand before three digits."""
    if clues.asked:
        return clues.asked
    separator = clues.records.separator
    # A file with another separator comes from another program or country, which may have another mark too.
    customary = CUSTOMARY_MARKS.get(separator) or (UNSURE_POINT in seen and _suggests_thousands(seen) and ",")
    is_at_odds = separator != earlier.separator and earlier.decimal and customary not in (False, earlier.decimal)
    known = {clues.in_table, "" if is_at_odds else earlier.decimal} - {""}
    # Between commas, a cell such as "1,2" is as likely a list as a number, so it proves too little.
    if len(known) == 1 and not (separator == "," and known == {","} and earlier.decimal != ","):
        return known.pop()
    if not known and not is_at_odds:
        if UNSURE_COMMA not in seen and separator != ";" and not _suggests_thousands(seen):
            return "."
        if UNSURE_POINT not in seen and separator in (",", ""):
            return "."
    raise OptionError(
        'Column "{name}" has {cell}, where the mark could set off decimals or thousands. '
        "Pass {decimal:.} or {decimal:,}, whichever is the decimal mark.",
        name=name,
        cell=quoted(seen.example(UNSURE_POINT, UNSURE_COMMA)),
    )


def _settle_unit(
    name: str, seen: Evidence, units: list[str], spec: ColumnSpec, stated: str, is_new: bool, remarks: list[str]
) -> ColumnSpec:
    """From the `units` of the cells, the commonest first, and the one that a row of units `stated`."""
    named = [unit for unit in units if unit and not (unit in LETTERS and (spec.has_multiples or not is_unit(unit)))]
    known = [unit for unit in named if is_unit(unit)]
    is_mostly_bare = seen.counts[BARE] > seen.total(named)
    is_fraction = BARE in seen and max(seen.of(BARE)) <= 1
    if named:
        _require_signs(name, named, BARE in seen)
    if is_new:
        unit = stated
        # A row of units may say "euros" or "net", where the cells know better.
        if named and not any(factor(each, stated) > 0 for each in named):
            choices = known if is_mostly_bare else named
            unit = choices[0] if choices and not (is_mostly_bare and is_fraction and "%" in named) else ""
        if unit:
            is_fraction = all(max(seen.of(each)) <= 1 for each in units)
        if unit or is_fraction:
            spec = replace(spec, unit=unit, is_fraction=is_fraction)
    elif spec.unit == "%" and not (named or stated or spec.is_fraction) and is_fraction and FRACTION in seen:
        # A workbook stores the 45% that it shows as 0.45.
        raise InputError(
            f'Column "{name}" held percents before, and holds only fractions now. Write 0.45 as 45% or as 0.45%.'
        )
    elif not spec.unit and len(set(map(unit_key, known))) > 1:
        raise InputError(f'Column "{name}" mixes {listed(known)}. Write it in the unit that it had before.')
    if named and (remark := _unit_remark(named, spec, is_new)):
        remarks.append(remark)
    return spec


def _unit_remark(named: list[str], spec: ColumnSpec, is_new: bool) -> str:
    if not spec.unit:
        if spec.is_fraction and "%" in named:
            return "Percents were read as fractions, like the other cells."
        words = [unit for unit in named if unit not in CLOCK_UNITS]
        return "What stands beside some numbers" + such_as(quoted(words[0])) + " was left out." if words else ""
    if converted := sorted({unit_key(unit) for unit in named if factor(unit, spec.unit) > 0} - {unit_key(spec.unit)}):
        return f"Converted from {listed(converted)} to {spec.unit}."
    if not is_new:
        return ""
    return "Times were read as hours, so 8:30 is 8.5." if spec.unit in CLOCK_UNITS else f"The unit is {spec.unit}."


def _require_signs(name: str, units: list[str], has_bare: bool) -> None:
    """A credit is a plus on a bank statement and a minus on an invoice, so the letters give no sign."""
    marks = {unit.rpartition(" ")[2] for unit in units}
    sides = {mark for mark in marks if mark.upper() in ("CR", "DR")}
    if marks == {"S", "H"} or (sides and len(set(map(str.upper, marks))) + has_bare > 1):
        raise OptionError(
            'Column "{name}" tells debits from credits by {marks}, and either may be the negative one. '
            "Write those amounts with a minus, or leave the column out with {ignore}.",
            name=name,
            marks=listed(sorted(sides or marks)),
        )
