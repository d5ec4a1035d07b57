"""One column of one series: its expected band, and its episodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import SupportsFloat

import numpy as np
import polars as pl

from untaught.anomaly.episodes import DAY, Incident, Signals, duration
from untaught.anomaly.series import departures
from untaught.anomaly.series.departures import runs_of
from untaught.anomaly.series.expected import CALENDAR, FEWEST_CYCLES, Expected, expected
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.days import spelled
from untaught.core.wording import clipped, counted, number

FEWEST_READINGS = 24
# What happens on this many separate occasions is no news, unless it is now so many times as far out.
ROUTINE = {8: 1.5, 13: 2.6}
LONGEST_GAP = 64  # steps; a longer one is shortened by whole cycles, so that memory follows the rows and not the time
JOINED = 3  # flagged steps that are at most so far apart are one episode


@dataclass(frozen=True)
class Series:
    """Readings in the order of time, with NaN for a blank. They are taken every `step` seconds, with some left out."""

    name: str
    seconds: Vector
    readings: Vector
    step: float

    @cached_property
    def known(self) -> Indices:
        """The rows that are not blank."""
        return np.flatnonzero(~np.isnan(self.readings))

    @cached_property
    def steps(self) -> Indices:
        """By row, the steps since the one before."""
        return np.diff(self.seconds / self.step, prepend=self.seconds[0] / self.step).round().astype(np.int64)

    @cached_property
    def slots(self) -> Indices:
        """Each row's place on an even grid. Rows of one time share it."""
        cycles = (round(seconds / self.step) for seconds in CALENDAR)
        cycle = max([1, *(cycle for cycle in cycles if cycle <= len(self.seconds) / FEWEST_CYCLES)])
        shortened = np.where(self.steps > LONGEST_GAP, (self.steps - 1) % cycle + 1, self.steps)
        is_sparse = shortened.sum() > 4 * len(shortened)
        return (shortened.clip(max=2) if is_sparse else shortened).cumsum()

    @cached_property
    def values(self) -> Vector:
        """On the grid, with straight lines across the gaps."""
        return np.interp(np.arange(self.slots[-1] + 1), self.slots[self.known], self.readings[self.known])

    @cached_property
    def is_seen(self) -> Array:
        """Which places of the grid have a reading."""
        return np.bincount(self.slots[self.known], minlength=self.slots[-1] + 1) > 0

    @cached_property
    def fit(self) -> Expected:
        """On the grid."""
        return expected(self.values, self.step)

    @cached_property
    def grain(self) -> float:
        """The least difference between readings, such as 1 for counts."""
        distinct = np.unique(self.readings[self.known])
        least = 1e-9 * max(np.abs(distinct).max(), 1e-290)
        return max(float(np.diff(distinct).min()), least) if len(distinct) > 2 else least

    @property
    def can_be_judged(self) -> bool:
        """Whether there are readings enough."""
        return len(self.known) >= FEWEST_READINGS and int(self.is_seen.sum()) >= FEWEST_READINGS

    @property
    def follows_time(self) -> bool:
        """Whether a reading's time says much about it, so that it must not be held against those of other times."""
        ranks = pl.Series(self.readings[self.known]).rank().to_numpy() - (len(self.known) + 1) / 2
        lingers = ranks[1:] @ ranks[:-1] > max(0.2, 3 / np.sqrt(len(ranks))) * (ranks @ ranks)
        return bool(lingers or self.fit.period > 1)

    @cached_property
    def band(self) -> Matrix:
        """For each row: the lowest ordinary reading, the expected one, and the highest."""
        offsets = departures.reach(self.fit.residuals, self.is_seen, departures.least_reach(self.fit, self.grain))[
            :, None
        ]
        middle = self.fit.values[self.slots]
        band = middle * np.exp(offsets) if self.fit.is_logged else middle + offsets
        return band.clip(min=0) if self.values.min() >= 0 else band

    @cached_property
    def evidence(self) -> Vector:
        """For each row, by its worst test."""
        return np.max(list(self._by_kind.values()), axis=0)

    def judge(self) -> Signals:
        """Flagged rows that lie close together are one episode."""
        by_kind = self._by_kind
        worst = self.evidence
        episodes = []
        for rows in runs_of(worst > 1, JOINED):
            rows = rows[worst[rows] > 1]
            kind = next(kind for kind, own in by_kind.items() if own[rows].max() > 1)
            peak = int(rows[by_kind[kind][rows].argmax()])
            if kind in ("spike", "stretch"):
                kind = "spike" if len(rows) < min(departures.STRETCHES) else "stretch"
            episodes.append(Incident(kind, rows, float(worst[rows].max()), self._described(kind, rows, peak)))
        return Signals(worst, tuple(episodes), lambda row: self._described("spike", np.array([row]), row))

    @cached_property
    def _by_kind(self) -> dict[str, Vector]:
        """By kind, the most telling first."""
        is_known = ~np.isnan(self.readings)
        frozen = np.zeros(len(is_known))
        frozen[self.known] = departures.frozen(self.readings[self.known])
        is_live = self.is_seen.copy()
        if np.mean(frozen > 1) < 0.5:
            is_live[self.slots[frozen > 1]] = False
        courses = departures.courses(self.values, self.fit, is_live, self.grain)
        shifts, spikes, stretches = courses[:, self.slots] * is_known / _routine(courses.max(axis=0))
        return {"missing": self._missing(), "frozen": frozen, "shift": shifts, "spike": spikes, "stretch": stretches}

    def _missing(self) -> Vector:
        """On the blank rows of a gap or, where it has none, on the row after it."""
        places = self.steps.cumsum()
        n_missed = np.diff(places[self.known], append=places[-1] + 1).clip(min=1) - 1
        before = self.known.searchsorted(np.arange(len(places))) - 1  # among the readings
        is_blank = np.isnan(self.readings)
        marks = (is_blank | ~np.roll(is_blank, 1)) & (before >= 0)
        evidence = departures.missing(n_missed)[before] * marks
        return evidence * (evidence > 1)

    def _described(self, kind: str, rows: Indices, peak: int) -> str:
        name = clipped(self.name)
        start = self._when(rows[0])
        if kind == "missing":
            at = self.known.searchsorted(peak)
            last = self.known[at - 1]
            end = self.seconds[self.known[at]] - self.step if at < len(self.known) else self.seconds[-1]
            return f"no {name} for {duration(end - self.seconds[last])}, after {self._when(last)}"
        low, middle, high = self.band[:, peak]
        spread = (high - low) / (2 * departures.DEVIATIONS)

        def said(value: SupportsFloat) -> str:
            return number(float(value), min(spread, abs(float(value))) or None)

        reading = said(self.readings[peak])
        if kind == "frozen":
            n_steps = int((self.readings[rows] == self.readings[peak]).sum())
            return f"{name} stays at {reading} for {counted(n_steps, 'reading')} from {start}"
        if kind == "shift":
            width = max(self.fit.period, 8)
            before, after = (
                said(np.nanmedian(side)) for side in (self.readings[:peak][-width:], self.readings[peak:][:width])
            )
            return f"{name} moves from about {before} to about {after} at {self._when(peak)}, and stays there"
        if len(rows) == 1:
            return f"{name} {reading} at {start}, where about {said(middle)} was expected"
        means = f"{said(np.nanmean(self.readings[rows]))}, where about {said(self.band[1, rows].mean())} was expected"
        return f"for {counted(len(rows), 'reading')} from {start}, {name} averages {means}"

    def _when(self, row: int) -> str:
        return spelled(self.seconds[row] / DAY, np.inf if self.step >= DAY else 0).replace("T", " ")


def _routine(evidence: Vector) -> float:
    """What to divide evidence by, where the series is that far out time and again."""
    width = max(len(evidence) // 50, 1)
    peaks = np.maximum.reduceat(evidence, np.arange(0, len(evidence), width))
    peaks = np.sort(peaks[(peaks >= np.roll(peaks, 1)) | (peaks >= np.roll(peaks, -1))])
    peaks = np.append(np.zeros(max(ROUTINE)), peaks)
    return max(1.0, min(times * float(peaks[-n_occasions]) for n_occasions, times in ROUTINE.items()))
