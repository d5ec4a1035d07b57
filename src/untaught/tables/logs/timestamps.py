"""The dates of a log: by the clock of the place where each event happened, and all of them readable."""

import re
from dataclasses import replace
from typing import Any

import polars as pl

from untaught.core.errors import InputError
from untaught.core.messages import joined
from untaught.tables.grid import Records
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.columns import ColumnParser
from untaught.tables.parse.dates import lacks_years
from untaught.tables.parse.numbers import FEW_STRAYS
from untaught.tables.parse.stamps import MICROSECONDS, MONTHS, READ, STRAY, UNIX_SECONDS, scan_dates
from untaught.tables.parse.words import quoted
from untaught.tables.table import Column, ColumnSpec

ZONE = r"(?i)([:.h][0-9]{2}(?:[.,][0-9]+)?[apm.\s]*)(?:utc|gmt)?[-+][0-9]{1,2}(?::?[0-9]{2})?(?: [a-z]{3,4})?\s*$"
ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:([T ])[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z)?)?")
UNIX_UNITS = {1: "seconds", 10**3: "milliseconds", 10**6: "microseconds", 10**9: "nanoseconds"}


def read_moments(
    cells: pl.Series,
    options: ReadOptions = NO_OPTIONS,
    earlier: ColumnSpec | None = None,
    beside: Records | None = None,
) -> Column:
    """A column of dates. A time keeps its own zone, since a late purchase belongs to the day on its receipt.

    `earlier` is how an earlier log's dates were read. The columns `beside` this one may show their order too.

    >>> str(read_moments(pl.Series(["2021-03-04T23:30:00-08:00"])).values[0])
    '2021-03-04 23:30:00'
    """
    if (column := _plain_moments(cells)) is not None:
        return column
    local = cells.dt.replace_time_zone(None) if cells.dtype == pl.Datetime else cells
    if local.dtype in (pl.String, pl.Categorical):
        local = local.cast(pl.String).str.replace(ZONE, "$1")
    stamps = scan_dates(local)
    seen = stamps.evidence
    if lacks_years(seen) or READ not in seen or seen.counts[STRAY] > max(1, FEW_STRAYS * seen.counts[READ]):
        held = f"cells like {quoted(seen.example(STRAY, MONTHS))}" if seen.total((STRAY, MONTHS)) else "only blanks"
        raise InputError(
            f'Column "{cells.name}" should hold dates, but has {held}. Write them as 2021-03-04, 20210304 or Unix time.'
        )
    parsed = ColumnParser(beside or Records(cells.to_frame()), options).parse(stamps, earlier)
    spec = replace(parsed.spec, name=cells.name, note=joined(("Dates.", *parsed.remarks)))
    return Column(spec, parsed.values.alias(cells.name))


def by_local_clock(source: Any) -> Any:
    """A pandas frame without its time zones, which reading it would turn into UTC. Any other source stays as it is."""
    if not (hasattr(source, "iloc") and source.ndim == 2):
        return source
    local = source.copy(deep=False)
    for at, dtype in enumerate(source.dtypes):
        if getattr(dtype, "tz", None):
            local.isetitem(at, source.iloc[:, at].dt.tz_localize(None))
    return local


def _plain_moments(cells: pl.Series) -> Column | None:
    """The quick way, where every cell is Unix time in one unit, or in the same ISO form as the first."""
    first = str(cells.drop_nulls().first())
    if cells.dtype == pl.String and (form := ISO.fullmatch(first)):
        clock = f"{form[1]}%H:%M:%S{'%.f' if form[2] else ''}{form[3] or ''}" if form[1] else ""
        values = cells.str.to_datetime(f"%Y-%m-%d{clock}", time_unit="us", strict=False)
        note = "Dates."
        if (values.dt.year() < 1000).any():  # %Y takes 03 for a year too
            return None
    elif first.isdecimal() and len(first) > len("20210304"):
        counts = cells.cast(pl.Int64, strict=False)
        ends = counts.to_frame("at").select(low=pl.min("at"), high=pl.max("at")).row(0)
        fitting = (
            n for n in UNIX_UNITS if all(end and UNIX_SECONDS[0] * n <= end < UNIX_SECONDS[1] * n for end in ends)
        )
        if not (a_second := next(fitting, 0)):
            return None
        values = (counts * max(MICROSECONDS // a_second, 1) // max(a_second // MICROSECONDS, 1)).cast(pl.Datetime("us"))
        note = f"Dates. Numbers were read as {UNIX_UNITS[a_second]} since 1970."
    else:
        return None
    spec = ColumnSpec(cells.name, "date", note, last_year=0)
    return Column(spec, values) if values.null_count() == cells.null_count() else None
