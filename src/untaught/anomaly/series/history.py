"""The latest readings of each series, which a saved model keeps so that the next file can go on from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from untaught.anomaly.episodes import DAY, Signals, duration, gathered
from untaught.anomaly.keys import hashed_keys, order_by, seconds_of
from untaught.anomaly.series.judge import FEWEST_READINGS, Series
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.wording import clipped, listed
from untaught.features.coders import measurements
from untaught.tables.table import Table

MOST_KEPT = 10_000  # readings of one series: five weeks of one every five minutes
LEAST_EVEN = 0.5  # the share of gaps that are one step. Random times have 0.1, and working days 0.8
MOST_REPEATED = 0.1
STALE_SHARE = 0.1  # after a silence of this share of its length, a history no longer says what level to expect


@dataclass(frozen=True)
class Readings:
    """Rows in the order of their keys and times. A key is a salted hash, or 1 where there is only one series."""

    keys: Array
    seconds: Vector
    values: Matrix

    SHAPES = "keys:n seconds:n values:nc"

    def __getitem__(self, rows: Array | slice) -> "Readings":
        return Readings(self.keys[rows], self.seconds[rows], self.values[rows])

    def by_key(self) -> dict[int, slice]:
        """The rows of each."""
        starts = np.flatnonzero(np.diff(self.keys, prepend=~self.keys[:1]))
        stops = np.append(starts[1:], len(self.keys))
        return dict(zip(self.keys[starts].tolist(), map(slice, starts, stops), strict=False))


@dataclass(frozen=True)
class SeriesHistory:
    """Each of `columns` is a series for each `key`. Those that are `timed` have a trend, a season or a memory."""

    key: str | None
    time: str
    columns: tuple[str, ...]
    step: float
    salt: str
    readings: Readings
    timed: tuple[str, ...] = ()

    @property
    def n_rows_held(self) -> int:
        """Keys are hashed, but times and readings are as they were."""
        return len(self.readings.keys)

    @property
    def sentence(self) -> str:
        """How the table was read."""
        each = f" for each {clipped(self.key)}" if self.key else ""
        names = listed([clipped(name) for name in self.columns], 3)
        step = "a month" if 28 * DAY <= self.step <= 31 * DAY else duration(self.step)
        return f"Read as a series of {names}{each}, with {step} between readings."

    def is_sound(self) -> bool:
        return self.step > 0 and self.readings.values.shape[1] == len(self.columns)

    def judge(self, table: Table) -> Signals:
        """Later rows go on from their series' history. The others are a series of their own, as at the fit."""
        return gathered(table.n_rows, [(rows, series.judge()) for rows, series in self.series(table)])

    def series(self, table: Table) -> Iterator[tuple[Indices, Series]]:
        """Each that can be judged, and its rows of `table`, with -1 for those of the history."""
        new, rows = _readings(table, self.key, self.time, self.columns, self.salt)
        histories = self.readings.by_key()
        for key, own in new.by_key().items():
            old = self.readings[histories.get(key, slice(0))]
            cut = own.start + new.seconds[own].searchsorted(old.seconds.max(initial=-np.inf), "right")
            for earlier, part in ((old[:0], slice(own.start, cut)), (old, slice(cut, own.stop))):
                if part.start == part.stop:
                    continue
                both = self._extended(earlier, new[part])
                places = np.append(np.full(len(both.keys) - len(rows[part]), -1), rows[part])
                for name, values in zip(self.columns, both.values.T, strict=True):
                    if (series := Series(name, both.seconds, values, self.step)).can_be_judged:
                        yield places, series

    def continued(self, table: Table) -> "SeriesHistory":
        """With the later rows of `table`."""
        new, _ = _readings(table, self.key, self.time, self.columns, self.salt)
        histories = self.readings.by_key()
        kept = {key: self.readings[own] for key, own in histories.items()}
        for key, own in new.by_key().items():
            old = kept.get(key, new[:0])
            later = new[own][new.seconds[own] > old.seconds.max(initial=-np.inf)]
            if len(later.keys):
                kept[key] = self._extended(old, later)[-MOST_KEPT:]
        return replace(self, readings=_stacked([new[:0], *(kept[key] for key in sorted(kept))]))

    def _extended(self, old: Readings, new: Readings) -> Readings:
        """A stale history is moved up to the new rows, in time and in level: it still has the season and the noise."""
        silence = new.seconds[0] - old.seconds[-1] if len(old.keys) else 0
        if silence <= max(STALE_SHARE * len(old.keys), 14) * self.step or silence < 4 * DAY:
            return _stacked([old, new])
        series = [Series("", old.seconds, values, self.step) for values in old.values.T]
        periods = [each.fit.period for each in series if each.can_be_judged]
        if not periods or len(new.keys) >= max(6 * max(periods), 4 * FEWEST_READINGS):
            return new
        cycle = max(periods) * self.step
        # The last cycles make room for the new rows, which so meet the history in phase and with no gap.
        seconds = old.seconds + np.ceil(silence / cycle) * cycle
        is_kept = seconds < new.seconds[0] - self.step / 2
        values = np.column_stack(
            [_rescaled(old.values[is_kept, at], own, max(periods)) for at, own in enumerate(new.values.T)]
        )
        return _stacked([Readings(old.keys[is_kept], seconds[is_kept], values), new])


def _rescaled(old: Vector, new: Vector, period: int) -> Vector:
    """`old`, so that its last whole cycles have the level of `new` at the same phases, and its swing too."""
    start = max(len(old) - -(-len(new) // period) * period, 0)
    pairs = np.array([old[start:][: len(new)], new[: len(old) - start]])
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    if pairs.shape[1] == 0:
        return old
    middles = np.median(pairs, axis=1)
    swings = np.ptp(np.quantile(pairs, [0.2, 0.8], axis=1), axis=0)
    growth = middles[1] / middles[0] if (middles > 0).all() else 1
    if pairs.shape[1] >= 12 and swings[0]:
        growth = np.clip(swings[1] / swings[0], min(growth, 1), max(growth, 1))
    return middles[1] + (old - middles[0]) * growth


def even_step(table: Table, key: str | None, time: str) -> float | None:
    """The seconds from one of a key's rows to the next, if most are that far apart: the table is then a series."""
    readings, _ = _readings(table, key, time, (), "")
    gaps = np.diff(readings.seconds)[readings.keys[1:] == readings.keys[:-1]]
    if (
        len(gaps) + 1 < FEWEST_READINGS * 0.9 * len(readings.by_key())
        or len(gaps) < 2
        or np.mean(gaps == 0) > MOST_REPEATED
    ):
        return None
    step = float(np.median(gaps))
    is_even = np.abs(gaps - step) <= 0.12 * step  # months differ by a tenth
    return step if step and is_even.mean() >= LEAST_EVEN else None


def fit_series(
    table: Table, key: str | None, time: str, columns: tuple[str, ...], step: float, salt: str
) -> tuple[SeriesHistory, list[tuple[Indices, Series]]]:
    """The history of `table`, and its series."""
    empty = Readings(np.empty(0, np.uint64), np.empty(0), np.empty((0, len(columns))))
    history = SeriesHistory(key, time, columns, step, salt, empty)
    series = list(history.series(table))
    votes = dict.fromkeys(columns, 0)
    # A column alone has no relations to lose, and only its series knows which of its peaks are routine.
    for _, own in series if len(columns) > 1 else ():
        votes[own.name] += 3 if own.follows_time else -1  # a quarter of the keys are enough
    timed = tuple(name for name in columns if votes[name] > 0 or len(columns) == 1)
    return replace(history.continued(table), timed=timed), series


def _readings(table: Table, key: str | None, time: str, columns: Sequence[str], salt: str) -> tuple[Readings, Indices]:
    """Those rows that have a key and a time, and their numbers. Rows of one time go by their values."""
    keys = hashed_keys(table, key, salt) if key else np.ones(table.n_rows, np.uint64)
    seconds = seconds_of(table, time)
    values = np.array([measurements(table.column(name)) for name in columns]).reshape(-1, table.n_rows)
    rows = order_by(keys, seconds, *values[:2])
    rows = rows[(keys[rows] != 0) & ~np.isnan(seconds[rows])]
    return Readings(keys[rows], seconds[rows], values.T[rows]), rows


def _stacked(parts: Sequence[Readings]) -> Readings:
    keys = np.concatenate([part.keys for part in parts])
    seconds = np.concatenate([part.seconds for part in parts])
    return Readings(keys, seconds, np.concatenate([part.values for part in parts]))
