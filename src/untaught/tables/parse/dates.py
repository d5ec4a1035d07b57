"""Dates in their spellings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Vector
from untaught.core.errors import InputError
from untaught.tables.parse.distinct import factorise
from untaught.tables.parse.words import NO_VALUE, PADDING, unread_remark

# Each month's first letters in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTH_STARTS = (
    *("jan|jän|ene|gen", "feb|f[eé]v", "mar|mär|maa|mrt|mrz", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|ao[uû]|ago", "sep|set", "o[ck]t|ott|out", "nov", "d[eé][cz]|dic"),
)
NAME = rf"(?<m>(?:{'|'.join(MONTH_STARTS)})[a-zçéû]{{0,7}})\.?"
DAY = r"(?<d>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?"
YEAR = r"(?<y>[0-9]{4}|[0-9]{2})"
TIME = (
    r"(?:(?:[t:]|,? (?:at |- )?)(?<hour>[0-9]{1,2})[:.h](?<minute>[0-5][0-9])"
    r"(?:[:.](?<second>[0-6][0-9](?:[.,][0-9]+)?))? ?(?:(?<half>[ap])\.? ?m\.?)? ?(?:z|utc|gmt|uhr)?"
    r"(?:(?<east>[-+])(?<zone>[0-9]{1,2}):?(?<zone_minute>[0-9]{2})?)?(?: ?(?:utc|(?<named_zone>[a-z]{2,3}t)))?)?$"
)
WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
EITHER_ORDER = rf"(?<d>[0-9]{{1,2}})[-/](?<m>[0-9]{{1,2}})[-/]{YEAR}"
FORMS = (
    r"(?<y>[0-9]{4})[-/.年] ?(?<m>[0-9]{1,2})[-/.月] ?(?<d>[0-9]{1,2})[.日]?",
    EITHER_ORDER,
    r"(?<d>[0-9]{1,2})\. ?(?<m>[0-9]{1,2})\. ?(?<y>[0-9]{4})",  # with points, the day comes first everywhere
    r"(?<d>[0-9]{2})\.(?<m>[0-9]{2})\.(?<y>[0-9]{2})",
    rf"{DAY}(?:[-/ ]| de | of )?{NAME}(?:[-/ ]|, | de )?{YEAR}",
    rf"{NAME}[-/ ]{DAY}(?:[-/ ]|, ?){YEAR}",
    rf"{NAME}(?:[-/ ]|, )(?<y>[0-9]{{4}})",
    rf"(?<y>[0-9]{{4}})[-/ ]{NAME}(?:[-/ ]{DAY})?",
    r"(?<y>(?:1[89]|2[01])[0-9]{2})[-/m](?<m>[0-9]{2})",
    r"(?<m>[0-9]{1,2})/(?<y>(?:1[89]|2[01])[0-9]{2})",
    r"(?<y>[0-9]{4})[- ]?q(?<quarter>[1-4])",
    r"q(?<quarter>[1-4])[- ](?<y>[0-9]{4})",
    r"(?<y>(?:19|2[01])[0-9]{2})(?<m>[0-9]{2})(?<d>[0-9]{2})",
)
RESPELLINGS = {  # into one of the forms
    r"^([0-9]{8}|[0-9]{14})\.0$": "$1",
    r"^([0-9]{8})t?([0-9]{2})([0-9]{2})([0-9]{2})(z?)$": "$1 $2:$3:$4$5",
    r"^([a-z]{3} [a-z]{3} [0-9]{1,2})( [0-9]{2}:.*)( [0-9]{4})$": "$1$3$2",  # as C's ctime and Unix's date
}
ROUGHLY_A_DATE = re.compile(
    r"(?i)\d[-/.年] ?\d+[-/.月] ?\d|\d{4}[-/ ]?[\dq]|(?:[^\W\d]{3}|q\d|\d)[-/., ]*\d{4}|\d[-/ ]?[a-z]{3}[-/ ]?\d\d"
)
ORDER_NAMES = {"dmy": "day", "mdy": "month"}

MICROSECONDS = 1_000_000
SECONDS_A_DAY = 86_400
EXCEL_DAYS_TO_1970 = 25_569
CLOCK_DIGITS = 1_00_00_00  # 20210304143000 is a day and a time
SERIAL_DAYS = (367, 100_000)
UNIX_SECONDS = (1e8, 5e9)
NO_TIME, FIRST_MOMENT, END_OF_TIME = (np.datetime64(moment, "us") for moment in ("NaT", "0001", "10000"))


@dataclass(frozen=True)
class Stamps:
    """A column's cells as moments, by either order of day and month; NaT where that order makes no date."""

    cells: pl.Series
    day_first: Array
    month_first: Array
    is_stray: Array
    remarks: tuple[str, ...] = ()

    @property
    def n_read(self) -> int:
        """The number of cells that are a date."""
        return int(np.count_nonzero(~np.isnat(self.day_first) | ~np.isnat(self.month_first)))

    @property
    def is_unsure(self) -> Array:
        """A mask of the cells that are a different date by each order."""
        return (self.day_first != self.month_first) & ~np.isnat(self.day_first) & ~np.isnat(self.month_first)

    @property
    def orders(self) -> set[str]:
        """The orders that some cell proves, by having a day above 12."""
        no_dmy = np.isnat(self.day_first)
        no_mdy = np.isnat(self.month_first)
        return {order for order, proof in (("dmy", no_mdy & ~no_dmy), ("mdy", no_dmy & ~no_mdy)) if proof.any()}


@dataclass(frozen=True)
class Dates:
    """A column's dates, and how they were read."""

    values: pl.Series
    order: str
    remarks: tuple[str, ...]


def may_be_dates(sample: list[str]) -> bool:
    """A quick look at a few cells, which spares most columns the full one."""
    return sum(len(cell) < 50 and bool(ROUGHLY_A_DATE.search(cell)) for cell in sample) > len(sample) / 2


def numbers_are_dates(ordered: Vector, is_named_so: bool) -> bool:
    """Whether sorted numbers may be dates: 20210304 by its form, and Excel's days or Unix time under a date's name."""
    if ordered[0] >= 1900_01_01 * CLOCK_DIGITS:
        ordered, clocks = np.divmod(ordered, CLOCK_DIGITS)
        is_clock = (clocks < 24_00_00) & (clocks % 1_00_00 < 60_00) & (clocks % 100 < 60)
        return bool(is_clock.all() and ordered[-1] <= 2100_12_31) and numbers_are_dates(ordered, is_named_so)
    least = ordered[0]
    middle = ordered[len(ordered) // 2]
    most = ordered[-1]
    if least >= 1900_01_01 and most <= 2100_12_31 and (is_named_so or len(ordered) >= 10):
        months = ordered // 100 % 100
        days = ordered % 100
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31) & (days == np.floor(days))).all())
    is_unix = any(UNIX_SECONDS[0] * scale <= least and most < UNIX_SECONDS[1] * scale for scale in (1, 1000))
    return is_named_so and (is_unix or (least >= SERIAL_DAYS[0] and middle >= 20_000 and most < SERIAL_DAYS[1]))


def scan_dates(cells: pl.Series) -> Stamps:
    """Read a column of any type as moments. Those with a time zone become UTC."""
    if cells.dtype in (pl.Date, pl.Datetime):
        naive = (
            cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            if getattr(cells.dtype, "time_zone", None)
            else cells
        )
        moments = naive.cast(pl.Datetime("us"), strict=False).to_numpy()
        is_stray = (moments < FIRST_MOMENT) | (moments >= END_OF_TIME)  # most likely stored in the wrong unit
        if is_stray.any():
            cells = naive.cast(pl.Int64).cast(pl.String)
            moments = np.where(is_stray, NO_TIME, moments)
        return Stamps(cells, moments, moments, is_stray)
    cells = cells.cast(pl.String)
    distinct, codes = factorise(cells)
    text = distinct.fill_null("").str.strip_chars(PADDING).str.to_lowercase()
    text = text.str.replace_all(r"\s\s+|[\s&&[^ ]]", " ")
    for pattern, respelled in RESPELLINGS.items():
        text = text.str.replace(pattern, respelled)
    day_first, month_first = np.full((2, len(text)), NO_TIME)
    is_blank = text.is_in(list(NO_VALUE)).to_numpy()
    left = np.flatnonzero(~is_blank)
    remarks = []
    for form in FORMS:
        pattern = WEEKDAY + form + TIME
        places = left[text.gather(left).str.contains(pattern).to_numpy()] if len(left) else left
        if len(places):
            parts = text.gather(places).str.extract_groups(pattern).struct.unnest()
            day_first[places] = _moments(parts, remarks)
            swapped = form == EITHER_ORDER
            month_first[places] = _moments(parts.rename({"d": "m", "m": "d"}), []) if swapped else day_first[places]
            left = np.setdiff1d(left, places, assume_unique=True)
    if len(left):
        numbers = text.gather(left).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
        day_first[left] = month_first[left] = _counted_moments(numbers, remarks)
    is_stray = ~is_blank & np.isnat(day_first) & np.isnat(month_first)
    return Stamps(cells, day_first[codes], month_first[codes], is_stray[codes], tuple(dict.fromkeys(remarks)))


def table_order(columns: Iterable[Stamps]) -> str:
    """The order of day and month in a table's columns, if they all agree."""
    orders = {order for stamps in columns for order in stamps.orders}
    return orders.pop() if len(orders) == 1 else ""


def read_dates(stamps: Stamps, asked: str | None, in_table: str, earlier: str = "") -> Dates:
    """Settle the order of day and month: by the option, the column, the other columns or an earlier file."""
    proved = stamps.orders
    remarks = list(stamps.remarks)
    is_unsure = stamps.is_unsure
    order = next(iter(proved)) if len(proved) == 1 else ""
    if is_unsure.any():
        known = (proved or {in_table}).union([earlier]) - {""}
        # One column of a file may differ from the others, so its own proof outranks the option.
        order = (order or asked) if asked else known.pop() if len(known) == 1 else ""
        if not order:
            cell = stamps.cells[int(is_unsure.argmax())].strip()
            cause = (
                "dates in both orders"
                if len(proved) > 1
                else "an order that differs from before"
                if known
                else "no day above 12"
            )
            raise InputError(
                f'Column "{stamps.cells.name}" has {cell} and {cause}, so day and month are ambiguous. '
                "Pass --dates dmy or --dates mdy."
            )
    if order:
        remarks.append(f"The {ORDER_NAMES[order]} comes first.")
    first, second = (stamps.month_first, stamps.day_first) if order == "mdy" else (stamps.day_first, stamps.month_first)
    if n_strays := int(stamps.is_stray.sum()):
        remarks.append(unread_remark(n_strays, stamps.cells[int(stamps.is_stray.argmax())]))
    return Dates(pl.Series(stamps.cells.name, np.where(np.isnat(first), second, first)), order, tuple(remarks))


def _moments(parts: pl.DataFrame, remarks: list[str]) -> Array:
    def number(name: str, default: float = 0) -> Vector:
        if name not in parts.columns or parts[name].null_count() == parts.height:
            return np.full(parts.height, float(default))
        digits = parts[name].str.replace(",", ".", literal=True) if name == "second" else parts[name]
        return digits.cast(pl.Float64, strict=False).fill_null(default).to_numpy(writable=True)

    year = number("y")
    day = number("d", 1)
    if (is_short := (parts["y"].str.len_bytes() == 2).to_numpy()).any():
        year[is_short] += np.where(year[is_short] < 50, 2000, 1900)
        remarks.append("Two-digit years were put between 1950 and 2049.")
    month = 3 * number("quarter") - 2 if "quarter" in parts.columns else number("m")
    if "m" in parts.columns and not month.any():
        for place, start in enumerate(MONTH_STARTS, 1):
            month[parts["m"].str.contains(f"^(?:{start})").to_numpy()] = place
    hour = number("hour")
    if (half := parts["half"]).count():
        hour = np.where(half.is_null().to_numpy(), hour, hour % 12 + 12 * half.eq_missing("p").to_numpy())
    ahead = np.where(parts["east"].eq_missing("-").to_numpy(), -1, 1) * (number("zone") * 60 + number("zone_minute"))
    if ahead.any():
        remarks.append("Times were converted to UTC.")
    if (parts["named_zone"].is_not_null() & parts["east"].is_null()).any():
        remarks.append("The names of time zones were left out.")
    seconds = (day - 1) * SECONDS_A_DAY + (hour * 60 + number("minute") - ahead) * 60 + number("second")

    start = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("M8[M]")
    n_days = ((start + np.timedelta64(1, "M")).astype("M8[D]") - start.astype("M8[D]")).astype(np.int64)
    is_real = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= n_days) & (hour <= 24)
    return np.where(is_real, start.astype("M8[us]") + np.rint(seconds * MICROSECONDS).astype("m8[us]"), NO_TIME)


def _counted_moments(numbers: Vector, remarks: list[str]) -> Array:
    """Moments from counts of days or seconds, whose ranges do not overlap."""
    seconds = np.full(len(numbers), np.nan)
    if (is_serial := (numbers >= SERIAL_DAYS[0]) & (numbers < SERIAL_DAYS[1])).any():
        seconds[is_serial] = np.rint((numbers[is_serial] - EXCEL_DAYS_TO_1970) * SECONDS_A_DAY)
        remarks.append("Numbers were read as Excel's serial dates.")
    for scale, unit in ((1, "seconds"), (1000, "milliseconds")):
        if (is_unix := (numbers >= UNIX_SECONDS[0] * scale) & (numbers < UNIX_SECONDS[1] * scale)).any():
            seconds[is_unix] = numbers[is_unix] / scale
            remarks.append(f"Numbers were read as {unit} since 1970.")
    whole = np.rint(np.nan_to_num(seconds) * MICROSECONDS).astype(np.int64)
    return np.where(np.isnan(seconds), NO_TIME, whole.astype("M8[us]"))
