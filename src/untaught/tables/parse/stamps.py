"""Dates as people write them, cell by cell. What depends on the other cells is left to `dates`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Vector
from untaught.tables.parse.distinct import factorise
from untaught.tables.parse.evidence import Evidence
from untaught.tables.parse.words import NO_VALUE, PADDING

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
POINTED = r"(?<d>[0-9]{1,2})\. ?(?<m>[0-9]{1,2})\. ?(?<y>[0-9]{4})"
SHORT_POINTED = r"(?<d>[0-9]{2})\.(?<m>[0-9]{2})\.(?<y>[0-9]{2})"
# Beside so little else, only a month's own name will do: "Marketing 23" is no date.
ENDINGS = "t|uary?|ruary?|ch|z|il|e|i|y|ust|tember|ober|ember"
SHORT_MONTH = rf"(?<m>(?:{'|'.join(MONTH_STARTS)})(?:{ENDINGS})?)\.?(?:[-/ ]| ?['’])(?<y>[0-9]{{2}})"
YEAR_FIRST = r"(?<y>[0-9]{4})[-/.年] ?(?<m>[0-9]{1,2})[-/.月] ?(?<d>[0-9]{1,2})[.日]?"
FORMS = (
    YEAR_FIRST,
    EITHER_ORDER,
    POINTED,
    SHORT_POINTED,
    rf"{DAY}(?:[-/ ]| de | of )?{NAME}(?:[-/ ]|, | de )?{YEAR}",
    rf"{NAME}[-/ ]{DAY}(?:[-/ ]|, ?){YEAR}",
    rf"{NAME}(?:[-/ ]|, )(?<y>[0-9]{{4}})",
    SHORT_MONTH,
    rf"(?<y>[0-9]{{4}})[-/ ]{NAME}(?:[-/ ]{DAY})?",
    r"(?<y>(?:1[89]|2[01])[0-9]{2})[-/m](?<m>[0-9]{2})",
    r"(?<m>[0-9]{1,2})/(?<y>(?:1[89]|2[01])[0-9]{2})",
    r"(?<y>[0-9]{4})[- ]?q(?<quarter>[1-4])",
    r"q(?<quarter>[1-4])[- ](?<y>[0-9]{4})",
    r"(?<y>(?:19|2[01])[0-9]{2})(?<m>[0-9]{2})(?<d>[0-9]{2})",
)
# As programs write times; and for each format of the seconds, their pattern.
LOGGED = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}"
LOGGED_SECONDS = {
    "": "",
    ":%S": ":[0-5][0-9]",
    ":%S.%3f": r":[0-5][0-9]\.[0-9]{3}",
    ":%S.%6f": r":[0-5][0-9]\.[0-9]{6}",
}
RESPELLINGS = {  # into one of the forms
    r"^([0-9]{8}|[0-9]{14})\.0$": "$1",
    r"^([0-9]{8})t?([0-9]{2})([0-9]{2})([0-9]{2})(z?)$": "$1 $2:$3:$4$5",
    r"^([a-z]{3} [a-z]{3} [0-9]{1,2})( [0-9]{2}:.*)( [0-9]{4})$": "$1$3$2",  # as C's ctime and Unix's date
}
ROUGHLY_A_DATE = re.compile(
    r"(?i)\d[-/.年] ?\d+[-/.月] ?\d|\d{4}[-/ ]?[\dq]|(?:[^\W\d]{3}|q\d|\d)[-/., ]*\d{4}|\d[-/ ]?[a-z]{3}[-/ ]?\d\d"
    r"|^[^\W\d]{3,9}\.?[-/ '’]+\d\d$"
)
ORDERS = ("dmy", "mdy", "ymd")
# The traits in the evidence are these, and for a cell of three numbers the tuple of the orders that make it a date.
READ = "read"
STRAY = "stray"
DASHED = "dashed"  # 23-08-19, as ISO would begin with the year
SLASHED = "slashed"  # any cell of three numbers that has no points
UNSURE = "unsure"  # the day and the month can change places, and differ
UNSURE_YEAR = "unsure year"  # so can the day and the year
CONVERTED = "converted"  # the year comes first, as in a workbook's date cell, and the day could be a month
REMARKS = "remarks"
MONTHS = "months"  # Mar-23, with a number for each different cell

MICROSECONDS = 1_000_000
SECONDS_A_DAY = 86_400
EXCEL_DAYS_TO_1970 = 25_569
CLOCK_DIGITS = 1_00_00_00  # 20210304143000 is a day and a time
SERIAL_DAYS = (367, 100_000)
UNIX_SECONDS = (1e8, 5e9)
RECENT_SECONDS = (9e8, 2.2e9)  # from 1998 to 2039
NO_TIME, FIRST_MOMENT, END_OF_TIME = (np.datetime64(moment, "us") for moment in ("NaT", "0001", "10000"))


@dataclass(frozen=True)
class Stamps:
    """A column's different cells as moments.

    Attributes:
        cells: The column.
        moments: By order, each different cell's moment, or NaT. A two-digit year is taken as from 2000 on.
        short_years: By order, each different cell's year if it has two digits, or -1.
        traits: Masks of the different cells.
        codes: Each row's place among the different cells; None where each row is its own.
        remarks: What was done to some cells.
    """

    cells: pl.Series
    moments: Mapping[str, Array]
    short_years: Mapping[str, Array] = field(default_factory=dict)
    traits: Mapping[object, Array] = field(default_factory=dict)
    codes: Array | None = None
    remarks: tuple[str, ...] = ()

    def by_row(self, by_cell: Array) -> Array:
        """From a value for each different cell."""
        return by_cell if self.codes is None else by_cell[self.codes]

    @cached_property
    def evidence(self) -> Evidence:
        """What these cells show of the order of day, month and year, and of the century."""
        found = Evidence(len(self.cells))
        for trait, mask in self.traits.items():
            if mask.any():
                found.count(trait, self.by_row(mask), self.cells)
        found.values[REMARKS] = frozenset(self.remarks)
        for order, years in self.short_years.items():
            found.values[order] = frozenset(np.unique(years[years >= 0]).tolist())
        if MONTHS in found:
            found.values[MONTHS] = frozenset(
                self.moments["dmy"][self.traits[MONTHS]].astype("M8[M]").view(int).tolist()
            )
        return found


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


def are_recent_moments(ordered: Vector) -> bool:
    """Whether sorted numbers called "time", which may be durations, are Unix time or Excel's days with a clock."""
    ends = ordered[[0, -1]]
    has_clock = (ordered.round(3) != ordered).any()  # few minutes are a round fraction of a day
    readings = [ends, ends / 1000, *[(ends - EXCEL_DAYS_TO_1970) * SECONDS_A_DAY] * bool(has_clock)]
    return any(RECENT_SECONDS[0] <= first and last < RECENT_SECONDS[1] for first, last in readings)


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
        return Stamps(cells, dict.fromkeys(ORDERS, moments), traits={READ: ~np.isnat(moments), STRAY: is_stray})
    cells = cells.cast(pl.String)
    if (logged := _as_logged(cells)) is not None:
        return replace(scan_dates(logged), cells=cells)
    distinct, codes = factorise(cells)
    text = distinct.fill_null("").str.strip_chars(PADDING).str.to_lowercase()
    text = text.str.replace_all(r"\s\s+|[\s&&[^ ]]", " ")
    for pattern, respelled in RESPELLINGS.items():
        text = text.str.replace(pattern, respelled)
    moments = {order: np.full(len(text), NO_TIME) for order in ORDERS}
    short_years = {order: np.full(len(text), -1, np.int8) for order in ORDERS}
    in_form = {form: np.zeros(len(text), bool) for form in FORMS}
    is_blank = text.is_in(list(NO_VALUE)).to_numpy()
    left = np.flatnonzero(~is_blank)
    remarks = []
    for form in FORMS:
        pattern = WEEKDAY + form + TIME
        places = left[text.gather(left).str.contains(pattern).to_numpy()] if len(left) else left
        if len(places):
            parts = text.gather(places).str.extract_groups(pattern).struct.unnest()
            if form in (EITHER_ORDER, POINTED, SHORT_POINTED):
                found = [_moments(each, remarks) for each in _in_each_order(parts)]
            else:
                found = [_moments(parts, remarks)] * len(ORDERS)
            for order, (own, years) in zip(ORDERS, found, strict=True):
                moments[order][places] = own
                short_years[order][places] = years
            in_form[form][places] = True
            left = np.setdiff1d(left, places, assume_unique=True)
    if len(left):
        numbers = text.gather(left).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
        counted = _counted_moments(numbers, remarks)
        for own in moments.values():
            own[left] = counted
    traits = _traits(moments, in_form[EITHER_ORDER] | in_form[POINTED] | in_form[SHORT_POINTED])
    traits[STRAY] = ~is_blank & ~traits[READ]
    traits[SLASHED] = in_form[EITHER_ORDER] & traits[READ]
    traits[DASHED] = text.str.contains("^[0-9]{2}-[0-9]{2}-").to_numpy() & traits[UNSURE_YEAR]
    traits[MONTHS] = in_form[SHORT_MONTH]
    days = moments["dmy"].astype("M8[D]") - moments["dmy"].astype("M8[M]")
    traits[CONVERTED] = in_form[YEAR_FIRST] & (days < np.timedelta64(12, "D"))
    return Stamps(cells, moments, short_years, traits, codes, tuple(dict.fromkeys(remarks)))


def _as_logged(cells: pl.Series) -> pl.Series | None:
    """The moments, if one program wrote them. A log's times all differ, and the forms take ten times as long."""
    for seconds, pattern in LOGGED_SECONDS.items():
        if all(some.str.contains(f"{LOGGED}{pattern}Z?$").all() for some in (cells.head(), cells)):
            spaced = cells.str.replace("T", " ", literal=True).str.strip_suffix("Z")
            logged = spaced.str.to_datetime(f"%Y-%m-%d %H:%M{seconds}", time_unit="us", strict=False, cache=False)
            return logged if logged.null_count() == cells.null_count() else None
    return None


def _in_each_order(parts: pl.DataFrame) -> list[pl.DataFrame]:
    """A year comes first only where all three numbers have two digits."""
    is_short = pl.all_horizontal(pl.col("d", "m", "y").str.len_bytes() == 2)
    year_first = parts.with_columns(y=pl.when(is_short).then("d").otherwise(pl.lit("0")), d="y")
    return [parts, parts.rename({"d": "m", "m": "d"}), year_first]


def _traits(moments: Mapping[str, Array], is_numbers: Array) -> dict[object, Array]:
    is_date = {order: ~np.isnat(own) for order, own in moments.items()}
    traits: dict[object, Array] = {READ: is_date["dmy"] | is_date["mdy"] | is_date["ymd"]}
    for size in 1, 2, 3:
        for orders in combinations(ORDERS, size):
            traits[orders] = is_numbers & np.all([is_date[order] == (order in orders) for order in ORDERS], axis=0)

    def differ(one: str, other: str) -> Array:
        return is_date[one] & is_date[other] & (moments[one] != moments[other])

    return traits | {UNSURE: differ("dmy", "mdy"), UNSURE_YEAR: differ("ymd", "dmy") | differ("ymd", "mdy")}


def _moments(parts: pl.DataFrame, remarks: list[str]) -> tuple[Array, Array]:
    """The moments, and the years that have two digits."""

    def number(name: str, default: float = 0) -> Vector:
        if name not in parts.columns or parts[name].null_count() == parts.height:
            return np.full(parts.height, float(default))
        digits = parts[name].str.replace(",", ".", literal=True) if name == "second" else parts[name]
        return digits.cast(pl.Float64, strict=False).fill_null(default).to_numpy(writable=True)

    year = number("y")
    day = number("d", 1)
    is_short = (parts["y"].str.len_bytes() == 2).to_numpy()
    year[is_short] += 2000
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
    moments = start.astype("M8[us]") + np.rint(seconds * MICROSECONDS).astype("m8[us]")
    return np.where(is_real, moments, NO_TIME), np.where(is_real & is_short, year - 2000, -1)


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
