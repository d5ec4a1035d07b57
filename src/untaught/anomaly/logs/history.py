"""The latest rows of each key, which a saved model keeps so that the next file can go on from them."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.anomaly.episodes import Signals, gathered
from untaught.anomaly.keys import hashed_keys, seconds_of
from untaught.anomaly.logs.columns import LogColumns
from untaught.anomaly.logs.judge import judge_log
from untaught.anomaly.logs.log import Events, Log
from untaught.core.arrays import Array, Indices, Vector
from untaught.features.coders import measurements
from untaught.tables.table import Table

MOST_KEPT = 300  # rows of one key
FEWEST_ROWS = 30  # fewer show no habits


@dataclass(frozen=True)
class LogHistory:
    """Rows up to `until`, in seconds, are of the period that it has seen. `n_rows` were in the fitted log."""

    columns: LogColumns
    salt: str
    n_rows: int
    events: Events
    until: float

    @property
    def n_rows_held(self) -> int:
        """Keys and labels are hashed, but times, amounts and coordinates are as they were."""
        return len(self.events)

    @property
    def sentence(self) -> str:
        """How the table was read."""
        return self.columns.sentence

    def judge(self, table: Table) -> Signals:
        """Later rows go on from the history. The others are a log of their own, as they were at the fit."""
        events, rows = _events(table, self.columns, self.salt)
        is_later = events.seconds > self.until
        logs = [(events[~is_later], rows[~is_later])]
        if is_later.any():
            logs.append((self.events + events[is_later], np.append(np.full(len(self.events), -1), rows[is_later])))
        found = []
        for own, own_rows in logs:
            if len(own) >= FEWEST_ROWS:
                order = own.order()
                found.append((own_rows[order], judge_log(Log(own[order], self.columns), self.n_rows)))
        return gathered(table.n_rows, found)

    def continued(self, table: Table) -> "LogHistory":
        """With the later rows of `table`."""
        events, _ = _events(table, self.columns, self.salt)
        events = self.events + events[events.seconds > self.until]
        return self._keeping(events[events.order()])

    def _keeping(self, events: Events) -> "LogHistory":
        """`events` are in their order."""
        is_recent = np.ones(len(events), bool)
        is_recent[:-MOST_KEPT] = events.keys[:-MOST_KEPT] != events.keys[MOST_KEPT:]
        return replace(self, events=events[is_recent], until=float(events.seconds.max(initial=self.until)))


def fit_log(table: Table, columns: LogColumns, salt: str) -> tuple[LogHistory, Signals]:
    """The history of `table`, and what its rows show."""
    events, rows = _events(table, columns, salt)
    order = events.order()
    events = events[order]
    history = LogHistory(columns, salt, len(events), events, float(events.seconds.min(initial=0)))
    found = [(rows[order], judge_log(Log(events, columns), len(events)))] if len(events) >= FEWEST_ROWS else []
    return history._keeping(events), gathered(table.n_rows, found)


def _events(table: Table, columns: LogColumns, salt: str) -> tuple[Events, Indices]:
    """Those rows that have a key and a time, and their numbers."""

    def labels(name: str | None) -> Array:
        return hashed_keys(table, name, salt) if name else np.zeros(table.n_rows, np.uint64)

    def numbers(name: str | None) -> Vector:
        return measurements(table.column(name)) if name else np.full(table.n_rows, np.nan)

    latitude, longitude = columns.place if len(columns.place) == 2 else (None, None)
    events = Events(
        labels(columns.key),
        seconds_of(table, columns.time),
        numbers(columns.amount),
        labels(columns.counterparty),
        labels(columns.kind),
        labels(columns.place[0] if len(columns.place) == 1 else None),
        np.where((numbers(latitude) == 0) & (numbers(longitude) == 0), np.nan, numbers(latitude)),  # 0, 0 is "unknown"
        numbers(longitude),
    )
    rows = np.flatnonzero((events.keys != 0) & ~np.isnan(events.seconds))
    return events if len(rows) == len(events) else events[rows], rows
