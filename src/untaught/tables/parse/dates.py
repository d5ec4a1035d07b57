"""From a column's stamps to its dates: one order of day, month and year, and one century, for all of its cells."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from untaught.core.errors import OptionError
from untaught.core.messages import Message, joined
from untaught.tables.hints import names_birth
from untaught.tables.parse.evidence import Evidence, Reckoning
from untaught.tables.parse.stamps import (
    CONVERTED,
    DASHED,
    MONTHS,
    ORDERS,
    READ,
    REMARKS,
    SLASHED,
    STRAY,
    UNSURE,
    UNSURE_YEAR,
    Stamps,
)
from untaught.tables.table import USUAL_LAST_YEAR, ColumnSpec

FIRST_PARTS = {"dmy": "day", "mdy": "month", "ymd": "year"}
NEAR_YEARS = 10  # two years as close as this are more likely neighbours than ninety years apart
LONGEST_TERM = 30  # years, as of a mortgage
FEWEST_CONVERTED = 5  # of each spelling: by chance, five dates fall before the 13th and five after it once in 1,000


def is_open(seen: Evidence) -> bool:
    """Whether a column's dates depend on an order that its own cells do not prove."""
    return bool(seen.total((UNSURE, UNSURE_YEAR))) and not table_order([seen])


def table_order(columns: Iterable[Evidence]) -> str:
    """The order in a table's columns of dates, if all that prove one agree."""
    orders = {own[0] for own in map(_possible_orders, columns) if len(own) == 1}
    return orders.pop() if len(orders) == 1 else ""


def lacks_years(seen: Evidence) -> bool:
    """Whether cells such as Mar-23 are days of no year. Months come again in each year, and their years lie close."""
    months = seen.of(MONTHS)
    numbers = {(1970 + month // 12) % 100 for month in months}
    if seen.counts[MONTHS] <= seen.counts[READ] / 2:
        return False
    if (n_names := len({month % 12 for month in months})) < 2:
        return True  # or no dates at all, as in "Set 12"
    if min(numbers) == 0 or max(numbers) > 31:
        return False
    are_in_turn = max(months) - min(months) < 2 * len(months)
    are_crossed = len(months) >= 0.6 * n_names * len(numbers)
    return _are_days(numbers) or not (are_in_turn or are_crossed)


def settle(
    name: str, seen: Evidence, asked: str | None, in_table: str, earlier: ColumnSpec | None
) -> tuple[ColumnSpec, Reckoning]:
    """The order, by the column, the option, the other columns or an earlier file; and the century."""
    _refuse_half_converted(name, seen)
    spec = earlier or ColumnSpec(name, "date", "", last_year=0)
    remarks = sorted(seen.of(REMARKS))
    order = _settle_order(name, seen, asked, in_table, spec.date_order)
    if not spec.last_year and (years := seen.of(order or "dmy")):
        spec = replace(spec, last_year=_last_year(years, names_birth(name)))
        remarks.append(f"Two-digit years were put between {spec.last_year - 99} and {spec.last_year}.")
    if order and order != spec.date_order:
        spec = replace(spec, date_order=order)
        remarks.append(f"The {FIRST_PARTS[order]} comes first.")
    unread = [orders for orders in _kinds(seen) if not set(orders) & set(_tried(spec.date_order))]
    return spec, Reckoning(tuple(remarks), seen.counts[READ] - seen.total(unread), (STRAY, *unread))


def convert(stamps: Stamps, spec: ColumnSpec) -> pl.Series:
    """The dates, in the order and the century of `spec`."""
    first, *others = _tried(spec.date_order)
    moments = stamps.moments[first]
    if not stamps.short_years:
        return pl.Series(moments)
    years = stamps.short_years[first]
    for order in others:
        years = np.where(np.isnat(moments), stamps.short_years[order], years)
        moments = np.where(np.isnat(moments), stamps.moments[order], moments)
    values = pl.Series(moments)
    if (is_short := years >= 0).any():
        centuries = ((spec.last_year or USUAL_LAST_YEAR) - 2000 - years.astype(np.int64)) // 100
        values = values.dt.offset_by(pl.Series(100 * centuries * is_short).cast(pl.String) + "y")
    return values.gather(stamps.by_row(np.arange(len(values))))


def _refuse_half_converted(name: str, seen: Evidence) -> None:
    """A spreadsheet that expects the other order swaps the days up to 12, and leaves the rest as text."""
    n_converted = seen.counts[CONVERTED]
    n_left = seen.total(_kinds(seen))
    if (
        min(n_converted, n_left) >= FEWEST_CONVERTED
        and n_converted + n_left == seen.counts[READ]
        and UNSURE not in seen
    ):
        raise OptionError(
            'Column "{name}" has dates such as {converted} up to the 12th, and text such as {left} after it. '
            "A spreadsheet has probably swapped day and month in the first kind. Export them again as text, or pass "
            "{ignore:{name}}.",
            name=name,
            converted=seen.example(CONVERTED).strip(),
            left=seen.example(*_kinds(seen)).strip(),
        )


def _tried(order: str) -> tuple[str, ...]:
    """A cell with a day above 12 is the same date whatever the order of the others."""
    return {"mdy": ("mdy", "dmy"), "ymd": ORDERS[::-1]}.get(order, ("dmy", "mdy"))


def _kinds(seen: Evidence) -> list[tuple[str, ...]]:
    """For the cells of three numbers, the orders in which some are dates."""
    return [trait for trait in seen.counts if isinstance(trait, tuple)]


def _are_days(numbers: Collection[int]) -> bool:
    """Days run through a month. Years from 2005 or before to 2029 or later are rare."""
    return len(numbers) >= 10 and 1 <= min(numbers) <= 5 and 29 <= max(numbers) <= 31


def _fitting_orders(seen: Evidence) -> list[str]:
    """The orders that make a date of every cell that any does. One slip, such as 30/02/21, does not move the year."""
    kinds = _kinds(seen)
    n_year_first = seen.counts["ymd",]
    if n_year_first and n_year_first < 0.02 * seen.total(kinds) and not _are_days(seen.of("dmy")):
        kinds.remove(("ymd",))
    return [order for order in ORDERS if all(order in orders for orders in kinds)]


def _possible_orders(seen: Evidence) -> list[str]:
    """The orders that fit, less those that take the number which behaves as days do for the year."""
    orders = _fitting_orders(seen)
    if "ymd" not in orders or len(orders) == 1 or not _kinds(seen):
        return orders
    firsts = seen.of("ymd")
    lasts = seen.of("dmy") | seen.of("mdy")
    if _are_days(lasts) != _are_days(firsts):
        return ["ymd"] if _are_days(lasts) else orders[:-1]
    # With slashes and points the year comes last by custom, unless a recent year first would bring the dates closer.
    is_closer = max(firsts) - min(firsts) < max(lasts) - min(lasts) and max(firsts) > 12
    return orders if UNSURE_YEAR in seen and (DASHED in seen or is_closer) else orders[:-1]


def _settle_order(name: str, seen: Evidence, asked: str | None, in_table: str, earlier: str) -> str:
    """Empty where the order makes no difference and nothing proves it."""
    if not _kinds(seen):
        return ""
    fitting = _fitting_orders(seen)
    # One column of a file may differ from the others, so a cell that proves the order outranks the option.
    if asked and (asked in fitting or not fitting):
        return asked
    orders = _possible_orders(seen)
    if earlier in fitting and "ymd" in fitting and not _are_days(seen.of(earlier)):
        orders = fitting
    is_unsure = UNSURE in seen or ("ymd" in orders and len(orders) > 1 and UNSURE_YEAR in seen)
    if len(orders) == 1 and (asked or earlier in ("", *orders) or not is_unsure):
        return orders[0]
    if not is_unsure:
        return ""
    known = {in_table, earlier} & set(orders)
    if len(orders) > 1 and len(known) == 1:
        return known.pop()
    if orders == ["dmy", "mdy"] and not known and SLASHED not in seen:
        return "dmy"  # with points, as nearly everywhere
    if "ymd" in orders:
        doubt = "so the year may come first or last"
        cause = "years of two digits"
    else:
        doubt = "so day and month are ambiguous"
        is_changed = len(orders) == 1 or known
        cause = "an order that differs from before" if is_changed else "no day above 12"
        cause = cause if orders else "dates in both orders"
    choices = orders if len(orders) > 1 else ["dmy", "mdy"]
    raise OptionError(
        'Column "{name}" has {cell} and {cause}, {doubt}. Pass {choices}.',
        name=name,
        cell=seen.example(UNSURE, UNSURE_YEAR).strip(),
        cause=cause,
        doubt=doubt,
        choices=joined((Message("{dates:{order}}", order=order) for order in choices), " or "),
    )


def _last_year(years: Collection[int], are_births: bool) -> int:
    """The end of the hundred years that two-digit `years` fall in. Nobody is born in the future.

    Where the usual end would part years that lie close together, it moves to the middle of their widest gap.

    >>> _last_year({21, 22, 65}, False), _last_year({*range(30, 100), *range(6)}, False)
    (2049, 2017)
    """
    this_year = date.today().year
    usual = this_year if are_births else USUAL_LAST_YEAR
    placed = sorted(usual - (usual - year) % 100 for year in years)
    gap_at_end = placed[0] + 100 - placed[-1]
    gaps = np.diff(placed)
    if gap_at_end > NEAR_YEARS or gaps.max() < 2 * max(gap_at_end, 2):
        return usual
    at = int(gaps.argmax())
    middle = placed[at] + int(gaps[at]) // 2
    is_a_term = not are_births and placed[at + 1] <= this_year and placed[at] + 100 <= this_year + LONGEST_TERM
    return middle + 100 if is_a_term else middle
