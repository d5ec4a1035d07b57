"""The days that count: `as_of` and `window`, as people write them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Integral

import polars as pl

from untaught.core.errors import OptionError
from untaught.core.messages import Message
from untaught.core.wording import counted
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.parse.columns import ColumnParser
from untaught.tables.parse.stamps import READ, scan_dates

DAYS_IN = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
WINDOW = re.compile(r"([0-9]{1,6}) ?(d|days?|w|weeks?|m|months?|y|years?)?")
EPOCH = date(1970, 1, 1)
LONGEST = 3_000_000  # days: beyond any calendar, and within 32 bits
UNLIKE_LENGTHS = 1.5


@dataclass(frozen=True)
class Period:
    """The log runs from `first` to `last`, and the figures are those of the `window` days up to `as_of`."""

    first: int
    last: int
    as_of: int
    window: int | None

    @property
    def since(self) -> int:
        return self.first if self.window is None else max(self.first, self.as_of - self.window + 1)

    @property
    def n_days(self) -> int:
        return max(min(self.as_of, self.last) - self.since + 1, 1)

    def cautions(self, fitted: "Period") -> tuple[str, ...]:
        """Figures over another length of time than a model's land in other segments, though no customer changed."""
        if max(self.n_days, fitted.n_days) < UNLIKE_LENGTHS * min(self.n_days, fitted.n_days):
            return ()
        return (
            f"These figures cover {counted(self.n_days, 'day')}, and the model's covered {fitted.n_days:,}. They grow "
            "with the time covered, so the segments do not compare. "
            + Message("Fit with a {window} that both logs fill."),
        )


def window_days(window: str | int | timedelta | None) -> int | None:
    """
    >>> [window_days(window) for window in ("90d", "12 weeks", "6m", "1y", 30)]
    [90, 84, 183, 365, 30]
    """
    if window is None:
        return None
    given = window.days if isinstance(window, timedelta) else window
    found = WINDOW.fullmatch(str(given).strip().lower()) if isinstance(given, str | Integral) else None
    if not found or not int(found[1]):
        raise OptionError('{window} takes a length of time such as 90d, 12w, 6m or 1y; got "{given}".', given=window)
    return min(round(int(found[1]) * DAYS_IN[(found[2] or "d")[0]]), LONGEST)


def as_of_day(as_of: str | int | date | None, order: str | None) -> int | None:
    """The day, counted from 1970. `order` is that of day and month in the log."""
    if as_of is None:
        return None
    if isinstance(as_of, date):
        return as_of.toordinal() - EPOCH.toordinal()
    text = str(as_of).strip()
    stamps = scan_dates(pl.Series("as of", [text]))
    # A year alone would pass for a serial date, and a month alone for its first day.
    if READ not in stamps.evidence or not (len(re.findall(r"[^\W_]+", text)) >= 3 or re.fullmatch(r"[0-9]{8,}", text)):
        raise OptionError('{as_of} takes a day such as 2021-03-04; got "{given}".', given=as_of)
    parser = ColumnParser(Records(stamps.cells.to_frame()), ReadOptions(dates=order))
    return int(parser.parse(stamps).values.dt.epoch("d")[0])
