"""The dates of a log: by the clock of the place where each event happened, and all of them readable."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from untaught.core.errors import InputError
from untaught.tables.parse.dates import MICROSECONDS, UNIX_SECONDS, read_dates, scan_dates, table_order
from untaught.tables.parse.numbers import FEW_STRAYS
from untaught.tables.parse.words import quoted
from untaught.tables.table import Column, ColumnSpec

ZONE = r"(?i)([:.h][0-9]{2}(?:[.,][0-9]+)?[apm.\s]*)(?:utc|gmt)?[-+][0-9]{1,2}(?::?[0-9]{2})?(?: [a-z]{3,4})?\s*$"
ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:([T ])[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z)?)?")
UNIX_UNITS = {1: "seconds", 10**3: "milliseconds", 10**6: "microseconds", 10**9: "nanoseconds"}


def read_moments(
    cells: pl.Series, order: str | None = None, earlier: str = "", beside: Iterable[pl.Series] = ()
) -> Column:
    """A column of dates. A time keeps its own zone, since a late purchase belongs to the day on its receipt.

    `order` is "dmy" or "mdy" if the user said so, and `earlier` is the order in an earlier log. The columns
    `beside` this one may show it too.

    >>> str(read_moments(pl.Series(["2021-03-04T23:30:00-08:00"])).values[0])
    '2021-03-04 23:30:00'
    """
    if (column := _plain_moments(cells)) is not None:
        return column
    local = cells.dt.replace_time_zone(None) if cells.dtype == pl.Datetime else cells
    if local.dtype in (pl.String, pl.Categorical):
        local = local.cast(pl.String).str.replace(ZONE, "$1")
    stamps = scan_dates(local)
    n_strays = int(stamps.is_stray.sum())
    if not stamps.n_read or n_strays > max(1, FEW_STRAYS * stamps.n_read):
        held = f"cells like {quoted(stamps.cells[int(stamps.is_stray.argmax())])}" if n_strays else "only blanks"
        raise InputError(
            f'Column "{cells.name}" should hold dates, but has {held}. Write them as 2021-03-04, 20210304 or Unix time.'
        )
    is_open = stamps.is_unsure.any() and not stamps.orders
    dates = read_dates(stamps, order, table_order(map(scan_dates, beside)) if is_open else "", earlier)
    note = " ".join(("Dates.", *dates.remarks))
    return Column(ColumnSpec(cells.name, "date", note, date_order=dates.order), dates.values)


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
    return Column(ColumnSpec(cells.name, "date", note), values) if values.null_count() == cells.null_count() else None
