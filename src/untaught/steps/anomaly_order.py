"""Whether a table is a log, a series or neither, and what the order of its rows shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b

import numpy as np

from untaught.anomaly.episodes import Signals, gathered
from untaught.anomaly.logs.columns import LogColumns, find_columns
from untaught.anomaly.logs.history import fit_log
from untaught.anomaly.series.history import even_step, fit_series
from untaught.anomaly.series.judge import Series
from untaught.core.arrays import Indices
from untaught.core.errors import OptionError
from untaught.core.progress import stage
from untaught.dataset.dataset import Dataset
from untaught.steps.anomaly_part import History
from untaught.tables.hints import column_named, match_names, names_birth

NO_TIME = "none"
MOST_SERIES_COLUMNS = 200  # each is judged on its own, which takes a few milliseconds
LEAST_FILLED = 0.5  # a column with more blanks is no series


@dataclass(frozen=True)
class OrderOptions:
    """The columns that the user named."""

    within: str | None = None
    time: str | None = None
    amount: str | None = None
    counterparty: str | None = None
    place: Sequence[str] = ()


@dataclass(frozen=True)
class Order:
    """How a table is ordered. The columns `taken` are left to its tests, and the `timed` ones follow time.

    `follow` runs those tests, which the detector need not wait for, and gives the history and the signals.
    """

    follow: Callable[[], tuple[History, Signals]]
    log: LogColumns | None = None
    timed: tuple[str, ...] = ()
    series: Sequence[tuple[Indices, Series]] = ()

    @property
    def taken(self) -> set[str]:
        """Everyone travels and tries new shops now and then, which row by row would look odd."""
        return set(filter(None, (self.log.counterparty, *_coordinates(self.log.place)))) if self.log else set()


def find_order(dataset: Dataset, options: OrderOptions) -> Order | None:
    """A series has a row at each step of time, for each key if there is one. Other dated rows with a key are a log."""
    table = dataset.table
    names = table.names
    used = [table.column(coder.source) for coder in dataset.coders]
    amount, counterparty = (name and column_named(name, names) for name in (options.amount, options.counterparty))
    place = [column_named(name, names) for name in options.place]
    times = _times(dataset, options.time)
    is_log = bool(amount or counterparty or place)
    if is_log and not (options.within and times):
        raise OptionError("{amount}, {counterparty} and {place} are for a log, which needs {within} and a date.")
    if not times or dataset.share_at_hand < 1:
        return None
    # The salt comes from the times, so that the same table always gives the same model.
    salt = blake2b(str(table.column(times[0]).values.head(100).to_list()).encode(), digest_size=8).hexdigest()
    numbers = [each for each in used if each.spec.role == "number"]
    columns = tuple(each.spec.name for each in numbers if each.values.count() >= LEAST_FILLED * table.n_rows)
    for time in times if 0 < len(columns) <= MOST_SERIES_COLUMNS and not is_log else ():
        if step := even_step(table, options.within, time):
            with stage("Following each series"):
                history, series = fit_series(table, options.within, time, columns, step, salt)
            follow = partial(_follow_series, history, series, table.n_rows)
            return Order(follow, timed=history.timed, series=series) if series else None
    if not options.within:
        if options.time:
            raise OptionError(
                'The rows are no series of numbers at even steps of "{name}". If they are a log, pass {within} the '
                "column that says whose each row is.",
                name=times[0],
            )
        return None
    reading = dataset.request.reading
    left_out = set(match_names(reading.ignore, names).values()) | {each.spec.name for each in dataset.held_out.values()}
    left_out |= set(names) - set(match_names(reading.use, names).values()) if reading.use else set()
    left_out |= {name for name, weight in dataset.request.weights.items() if weight == 0}
    if unread := [name for name in (amount, *_coordinates(place)) if name in left_out]:
        raise OptionError('Column "{name}" is left out, so it cannot be part of the log.', name=unread[0])
    found = find_columns(table, options.within, times[0], left_out, amount, counterparty, place)
    return Order(partial(fit_log, table, found, salt), found)


def _follow_series(history: History, series: Sequence[tuple[Indices, Series]], n_rows: int) -> tuple[History, Signals]:
    return history, gathered(n_rows, [(rows, own.judge()) for rows, own in series])


def _coordinates(place: Sequence[str]) -> Sequence[str]:
    """The columns of a latitude and a longitude. A place that is a label has none."""
    return place if len(place) == 2 else ()


def _times(dataset: Dataset, asked: str | None) -> list[str]:
    """The columns that may say when a row happened, the one with the most different times first."""
    dates = [coder.source for coder in dataset.coders if dataset.table.column(coder.source).spec.role == "date"]
    if asked == NO_TIME:
        return []
    if asked is None:
        dates = [name for name in dates if not names_birth(name)]
        return (
            sorted(dates, key=lambda name: -np.log(dataset.table.column(name).values.n_unique()).round())
            if dates[1:]
            else dates
        )
    name = column_named(asked, dataset.table.names)
    if name not in dates:
        raise OptionError(
            'Column "{name}" is not used as dates. If it holds them, pass {roles:{name}=date}.', name=name
        )
    return [name]
