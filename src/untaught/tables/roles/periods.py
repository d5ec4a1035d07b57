"""Columns that are a run of periods, as in a table with a column for each month."""

import re
from collections import defaultdict
from collections.abc import Sequence

FEWEST_PERIODS = 4

_MONTH = (
    "jan(uary|uar)?|feb(ruary|ruar)?|mar(ch)?|märz?|apr(il)?|ma[iy]|jun[ei]?|jul[iy]?|aug(ust)?|sep(t|tember)?"
    "|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?"
)
_WEEKDAY = "mon(day)?|tue(s|sday)?|wed(nesday)?|thu(r|rs|rsday)?|fri(day)?|sat(urday)?|sun(day)?"
_COUNTED = "year|yr|fy|quarter|qtr|month|week|wk|day|hour|hr|minute|period|time|wave|visit|[mwdht]"
_PERIOD = re.compile(
    rf"(?<![^\W\d_])(({_MONTH}|{_WEEKDAY})(?![^\W\d_])|({_COUNTED})[ _.-]?\d+|\d+ ?(h|hr|min|am|pm)(?![^\W\d_]))"
    r"|(?<!\d)((19|20)\d\d(?!\d)([ _-]?q\d)?|\d\d?:\d\d|\d\d?/\d\d?/\d\d)",
    re.IGNORECASE,
)


def run_of_periods(names: Sequence[str]) -> list[str]:
    """The longest run of `names` that differ only in a period, in their order; empty if there is none.

    >>> run_of_periods(["age", "sales_jan", "sales_feb", "sales_mar", "sales_apr", "cost_jan"])
    ['sales_jan', 'sales_feb', 'sales_mar', 'sales_apr']
    >>> run_of_periods(["Q1", "Q2", "Q3", "Q4", "Q5"])
    []
    """
    runs = defaultdict(list)
    for name in names:
        rest, n_periods = _PERIOD.subn("", name)
        if n_periods:
            runs[re.sub(r"[\d\W_]+", "", rest)].append(name)
    longest = max(runs.values(), key=len, default=[])
    # Among thousands of numbered genes, some have the numbers of years.
    return longest if len(longest) >= max(FEWEST_PERIODS, len(names) / 5) else []
