"""Numbers as people write them, cell by cell. What depends on the other cells is left to `numbers`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.arrays import LARGEST, Array, Vector
from untaught.tables.grid import TOP_ROWS
from untaught.tables.parse.distinct import factorise
from untaught.tables.parse.evidence import Evidence
from untaught.tables.parse.units import CURRENCY, KNOWN, LETTERS, MULTIPLES, unit_key
from untaught.tables.parse.words import NO_VALUE, PADDING
from untaught.tables.table import LONG_CLOCK, SHORT_CLOCK

# What a cell's spelling shows, one bit each.
POINT = 1  # the decimal mark is a point: 1.5, 1,234,567
COMMA = 2  # it is a comma: 1,5, 1.234.567
UNSURE_POINT = 4  # 1.234
UNSURE_COMMA = 8  # 1,234
LEADING_ZERO = 16  # 007
ROUGH = 32  # <5, 3+, about 12
STRAY = 64  # neither a number nor missing
LATE_MINUS = 128  # 12-
UNSURE = UNSURE_POINT | UNSURE_COMMA
# The traits in the evidence are these bits, each unit as it was spelled, and:
MULTIPLE = 256  # 12k
HUNDREDS = 512  # a number from 100 up that has no mark
FRACTION = 1024  # some number lies between 0 and 1
BARE = ""  # the unit of a number that has none

STACKED_CELLS = 500_000
THREE_AFTER_MARK = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"
DECIMAL_POINT = r"\.(?:[0-9]{1,2}|[0-9]{4,})$|^-?0\."
LOOKALIKES = dict(zip("０１２３４５６７８９．，％＋－−–’\xa0\u2009\u202f", "0123456789.,%+---'   ", strict=True))
MULTIPLE_WORDS = "thousand|[mb]illion|trillion|[mbt]n|[mb]ln|trn|tsd|mio|mrd"
LETTER_WORDS = {"k": "thousand", "mm|mil|m": "mn", "bil|b": "bn", "t": "tn"}
LONGEST_SPELLED = 200  # bytes: a longer cell is a text, which the patterns would be slow to read
SPELLED = (
    r"^(?<rough>(?:[<>]=?|[≤≥~≈]|(?i:about|approx\.?|ca\.)) ?)?(?<open>\()?(?<sign>[-+])? ?"
    rf"(?<currency>{CURRENCY})? ?(?<inner>[-(])?(?<digits>[0-9](?:[0-9.,' ]*[0-9])?|[.,][0-9]+)"
    rf"(?<exponent>[eE][-+]?[0-9]+)?(?<plus>\+)?(?:(?<multiple>[kKM]| ?(?i:{MULTIPLE_WORDS}))\b\.?)?(?<late_plus>\+)?"
    r"(?<gap> +)?(?<unit>[\p{L}\p{Sc}%‰°℃][\p{L}/²³%.]*[23]?)?(?<close>\))?(?<minus>-)?$"
)
# The ways of accounts and price lists, each with what it is in the form above.
RESPELLINGS = (
    (r"  +", " "),
    (r"^'([-+])", "$1"),  # guarded against being taken for a formula
    (r"^(\p{Sc}) ?-$|^- ?(\p{Sc})$", "${1}${2}0"),
    (r"([0-9][.,])--?", "${1}00"),
    (r"([.,][0-9]{2})\+", "$1"),
    (r"([0-9])([-)])( ?[%\p{Sc}])$", "$1$3$2"),
    (r"([0-9][.,][0-9]+)B$", "${1}bn"),
    # Beside a currency, a letter is a multiple.
    *((rf"((?:{CURRENCY})[-0-9.,' (]*[0-9]) ?(?i:{short})\b", f"${{1}}{word}") for short, word in LETTER_WORDS.items()),
    *((rf"([0-9]) ?(?i:{short})( ?(?:{CURRENCY}))$", f"${{1}}{word} $2") for short, word in LETTER_WORDS.items()),
)
CLOCK = r"(?i)^(?<hours>-?[0-9]{1,6}):(?<minutes>[0-5][0-9])(?::(?<seconds>[0-5][0-9](?:\.[0-9]+)?))? ?(?<half>[ap]m)?$"
CAPITALS = frozenset("GHMS")  # 5G is no weight


@dataclass(frozen=True)
class Numerals:
    """A column's cells as numbers.

    Attributes:
        cells: The column.
        values: Each cell's number if the decimal mark is a point, or NaN.
        flags: Each cell's bits.
        seen: The bits that any cell has.
        unit_codes: Each cell's place in `units`, where 0 is no unit; None if no cell has one.
        units: The units, as they were spelled.
        multiples: Each cell's factor, such as 1000 for "12k"; None if no cell has one.
    """

    cells: pl.Series
    values: Vector
    flags: Array
    seen: int = 0
    unit_codes: Array | None = None
    units: tuple[str, ...] = ("",)
    multiples: Vector | None = None

    def count(self, bits: int) -> int:
        """How many cells have any of `bits`."""
        return int(np.count_nonzero(self.flags & bits)) if self.seen & bits else 0

    @cached_property
    def evidence(self) -> Evidence:
        """What these cells show of the column's decimal mark and unit."""
        found = Evidence(len(self.values))
        for bit in POINT, COMMA, UNSURE_POINT, UNSURE_COMMA, ROUGH, STRAY:
            if self.seen & bit:
                found.count(bit, self.flags & bit > 0, self.cells)
        if self.multiples is not None:
            found.count(MULTIPLE, self.multiples != 1, self.cells)
        sizes = np.abs(self.values if self.multiples is None else self.values * self.multiples)
        if not self.seen & (POINT | COMMA):
            found.bound(HUNDREDS, sizes[(sizes >= 100) & (self.flags & UNSURE == 0)])
        rows = (sizes >= 0).nonzero()[0]
        by_unit = [rows]
        if (codes := self.unit_codes) is not None:
            rows = rows[codes[rows].argsort(kind="stable")]
            by_unit = np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1)
        for own in filter(len, by_unit):
            row = int(own[0])
            unit = BARE if codes is None else self.units[codes[row]]
            found.counts[unit] = len(own)
            found.firsts[unit] = row, str(self.cells[row]) if unit else ""
            found.bound(unit, sizes[own])
        if ((sizes > 0) & (sizes < 1)).any():
            found.counts[FRACTION] = 1
        return found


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


def plain_type(cells: pl.Series) -> type[pl.Float64 | pl.Int64]:
    """What a program's numbers can be parsed as, hiding no doubt: floats only if an early cell proves the point."""
    return pl.Float64 if cells.head(TOP_ROWS).str.contains(DECIMAL_POINT).any() else pl.Int64


def parsed_if_plain(cells: pl.Series, dtype: type[pl.Float64 | pl.Int64]) -> pl.Series:
    """Strings as numbers of their `plain_type` if they all are, which spares them the scan."""
    parsed = cells.cast(dtype, strict=False) if cells.dtype == pl.String else cells
    return parsed if parsed.null_count() == cells.null_count() else cells


def scan_numerals(columns: Sequence[pl.Series]) -> Iterator[Numerals]:
    """Read each of some string columns of one length as numbers.

    >>> next(scan_numerals([pl.Series(["1e3", "(2.50)", "$1,234.5", "7,5 kg", "n/a"])])).values.tolist()
    [1000.0, -2.5, 1234.5, 7.5, nan]
    """
    n_rows = len(columns[0]) if columns else 1
    # A call to Polars costs as much as a thousand cells, so short columns are stacked into one.
    step = max(1, STACKED_CELLS // max(n_rows, 1))
    for start in range(0, len(columns), step):
        batch = columns[start : start + step]
        stack = _scan(pl.concat(batch, rechunk=True))
        for position, cells in enumerate(batch):
            own = slice(position * n_rows, (position + 1) * n_rows)
            flags = stack.flags[own]
            has_units = stack.unit_codes is not None and stack.unit_codes[own].any()
            yield Numerals(
                cells,
                stack.values[own],
                flags,
                int(np.bitwise_or.reduce(flags)),
                stack.unit_codes[own] if has_units and stack.unit_codes is not None else None,
                stack.units,
                None if stack.multiples is None else stack.multiples[own],
            )


def _scan(cells: pl.Series) -> Numerals:
    """Three passes, each slower than the last and on what the last one left."""
    values, flags, left = _plain(cells)
    if len(left):
        padded = cells.gather(left).str.strip_chars(PADDING)
        values[left], flags[left], still = _plain(padded.str.replace(",", ".", literal=True))
        with_comma = left[padded.str.contains(",", literal=True).to_numpy()]
        unsure = with_comma[flags[with_comma] & UNSURE_POINT > 0]
        values[unsure] = np.rint(values[unsure] * 1000)
        flags[with_comma] = (flags[with_comma] & (POINT | UNSURE_POINT)) << 1
        left = left[still]
        rest = padded.gather(still)
        may_be_number = rest.str.contains(r"[0-9０-９]|\p{Sc}").to_numpy()
        is_missing = rest.str.to_lowercase().is_in(list(NO_VALUE)).to_numpy()
        flags[left] = np.where(is_missing, 0, STRAY)
        left = left[may_be_number & ~is_missing]
    unit_codes = None
    units = ("",)
    multiples = None
    if len(left):
        distinct, codes = factorise(cells.gather(left))
        spelled = _spelled(distinct)
        values[left], flags[left] = (spelled[key].to_numpy()[codes] for key in ("value", "flags"))
        names, unit_of = factorise(pl.concat([pl.Series([""]), spelled["unit"]]))
        if len(names) > 1:
            unit_codes = np.zeros(len(cells), dtype=np.int32)
            units = tuple(names)
            unit_codes[left] = unit_of[1:][codes]
        if (spelled["multiple"] != 1).any():
            multiples = np.ones(len(cells))
            multiples[left] = spelled["multiple"].to_numpy()[codes]
    values[np.abs(values) > LARGEST] = np.nan
    return Numerals(cells, values, flags, 0, unit_codes, units, multiples)


def _plain(cells: pl.Series) -> tuple[Vector, Array, Array]:
    """Values and flags of the cells that a program would write, and the places of the others."""
    cell = pl.col("cell")
    number = cell.cast(pl.Float64, strict=False)
    parsed = cells.to_frame("cell").select(
        number=number,
        point=cell.str.contains(".", literal=True).fill_null(False),
        unsure=cell.str.contains(THREE_AFTER_MARK).fill_null(False),
        zero=cell.str.starts_with("0").fill_null(False),
    )
    values = parsed["number"].to_numpy(writable=True)
    point, unsure, zero = (parsed[key].to_numpy().view(np.uint8) for key in ("point", "unsure", "zero"))
    flags = (point & ~unsure) * POINT | unsure * UNSURE_POINT | (zero & ~point & (values >= 1)) * LEADING_ZERO
    if parsed["number"].null_count() == cells.null_count():
        return values, flags, np.empty(0, dtype=np.int64)
    return values, flags, np.flatnonzero((parsed["number"].is_null() & cells.is_not_null()).to_numpy())


def _grouped(mark: str, decimal: str) -> str:
    """The pattern of digits grouped in threes, or in twos as in India."""
    groups = "|".join(rf"[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+" for between in (mark, " ", "'"))
    return rf"^(?:[0-9]*|{groups}|[1-9][0-9]?(?:,[0-9]{{2}})+{mark}[0-9]{{3}})(?:{decimal}[0-9]+)?$"


def _spelled(distinct: pl.Series) -> pl.DataFrame:
    """Value, flags, unit and multiple of cells with signs, units and thousands marks."""
    cell = distinct.str.strip_chars(PADDING)
    cell = cell.set(cell.str.len_bytes() > LONGEST_SPELLED, "text")
    cell = cell.str.replace_many(LOOKALIKES).str.strip_chars(PADDING)
    for form, plain in RESPELLINGS:
        cell = cell.str.replace_all(form, plain)
    parts = pl.concat(
        [cell.str.extract_groups(form).struct.unnest() for form in (SPELLED, CLOCK)],
        how="horizontal",
    )
    digits = pl.col("digits")
    unit = pl.col("unit")

    def has(name: str) -> pl.Expr:
        return pl.col(name).is_not_null()

    # Without a space before it, only a well-known unit counts: "12B" and "3rd" are labels.
    known = [name for name in parts["unit"].drop_nulls().unique() if unit_key(name) in KNOWN and name not in CAPITALS]
    known += LETTERS
    opens = has("open") | pl.col("inner").eq_missing("(")
    is_sound = (opens == has("close")) & (~has("unit") | has("gap") | unit.is_in(known))
    by_point = digits.str.contains(_grouped(",", r"\."))
    by_comma = digits.str.contains(_grouped(r"\.", ","))
    without_groups = (
        pl.when(by_point)
        .then(digits.str.replace_all("[, ']", ""))
        .when(by_comma)
        .then(digits.str.replace_all("[. ']", "").str.replace(",", ".", literal=True))
    )
    size = (without_groups + pl.col("exponent").fill_null("")).cast(pl.Float64, strict=False)
    is_negative = opens | has("minus") | pl.col("sign").eq_missing("-") | pl.col("inner").eq_missing("-")
    number = pl.when(is_sound).then(pl.when(is_negative).then(-size).otherwise(size))
    mark = (
        pl.when(by_point != by_comma)
        .then(pl.when(by_point).then(POINT).otherwise(COMMA))
        .when(digits.str.contains(".", literal=True))
        .then(UNSURE_POINT)
        .when(digits.str.contains(",", literal=True))
        .then(UNSURE_COMMA)
        .otherwise(0)
    )
    hours, minutes, seconds = (pl.col(name).cast(pl.Float64) for name in ("hours", "minutes", "seconds"))
    afternoon = 12 * (pl.col("half").str.to_lowercase() == "pm")
    sign = 1 - 2 * pl.col("hours").str.starts_with("-").cast(pl.Int8)
    hours = pl.when(has("seconds") | (hours.abs() < 1000)).then(hours)  # 2021:03 is a month
    hours = pl.when(has("half")).then(hours % 12 + afternoon).otherwise(hours)
    clock = hours + sign * minutes / 60 + sign * seconds.fill_null(0) / 3600

    is_number = has("number")
    return parts.with_columns(number=number).select(
        value=pl.coalesce("number", clock),
        flags=pl.when(is_number)
        .then(mark + ROUGH * (has("rough") | has("plus") | has("late_plus")) + LATE_MINUS * has("minus"))
        .when(has("hours"))
        .then(0)
        .otherwise(STRAY),
        unit=pl.when(is_number)
        .then(pl.concat_str("currency", "unit", separator=" ", ignore_nulls=True))
        .when(has("hours"))
        .then(pl.when(has("seconds")).then(pl.lit(LONG_CLOCK)).otherwise(pl.lit(SHORT_CLOCK)))
        .otherwise(pl.lit("")),
        multiple=pl.col("multiple").str.strip_chars().str.to_lowercase().replace_strict(MULTIPLES, default=1.0),
    )
