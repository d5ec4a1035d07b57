"""Every test on one log, and their episodes, with no row in two."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from untaught.anomaly.episodes import DAY, Incident, Signals, merged
from untaught.anomaly.logs.burst import burst
from untaught.anomaly.logs.dormant import dormant
from untaught.anomaly.logs.duplicate import duplicate
from untaught.anomaly.logs.log import Log
from untaught.anomaly.logs.one_off import one_off
from untaught.anomaly.logs.runs import Suspicion
from untaught.anomaly.logs.split import split
from untaught.anomaly.logs.stranger import stranger
from untaught.anomaly.logs.travel import travel
from untaught.anomaly.logs.visits import Visits, visits_of
from untaught.core.arrays import Vector
from untaught.core.pool import run_blocks


class LogTest(NamedTuple):
    """A test, the column that it `needs`, and what a near miss is called.

    Rows hang together in more ways than a test allows for, so its evidence is divided by `caution`. Those were set on
    simulated logs, for fewer than one false episode in 10,000 rows: see benchmarks/time_study.py.
    """

    run: Callable[[Log], Suspicion]
    needs: str
    caution: float
    words: str


# The most telling first.
TESTS = {
    "impossible travel": LogTest(travel, "place", 1.0, "an impossible journey"),
    "split": LogTest(split, "amount", 1.1, "part of a split purchase"),
    "duplicate": LogTest(duplicate, "amount", 1.05, "a duplicate"),
    "dormant": LogTest(dormant, "time", 1.1, "a waking after a long silence"),
    "stranger": LogTest(stranger, "time", 1.2, "part of a stranger's run"),
    "burst": LogTest(burst, "time", 1.3, "part of a burst"),
    "no returns": LogTest(one_off, "counterparty", 1.0, "a visit where nobody returns"),
}
FEWEST_ROWS = 5000  # in a short log, habits are too roughly known for less
ROUTINE_SHARE = 0.004  # what happens on so many occasions, for each row of the log, is its way of life
FEWEST_ROUTINE = 40
ABOVE_ROUTINE = 4.0  # nats


def judge_log(log: Log, n_rows: int) -> Signals:
    """A run is an episode where its evidence is more than chance would give once in `n_rows`."""
    tests = [(kind, test) for kind, test in TESTS.items() if getattr(log.columns, test.needs)]
    visits = visits_of(log)
    suspicions = run_blocks(lambda at, _: _suspicion(tests[at][1], log, visits, max(n_rows, len(log))), len(tests))
    evidence = np.zeros(len(log))
    worst = np.zeros(len(log), np.int8)
    found = []
    for at, ((kind, _), suspicion) in enumerate(zip(tests, suspicions, strict=True)):
        own = suspicion.nats
        worst[own > evidence] = at
        evidence = np.fmax(evidence, own)
        found += _episodes(kind, suspicion, own)
    episodes = list(merged(found, len(log)))
    if log.columns.amount:
        episodes = [replace(each, total=round(float(np.nansum(log.events.amounts[each.rows])), 8)) for each in episodes]
    return Signals(evidence, tuple(episodes), lambda row: f"may be {tests[worst[row]][1].words}, but within chance")


def _suspicion(test: LogTest, log: Log, visits: Visits | None, n_rows: float) -> Suspicion:
    """The evidence, as a multiple of what an episode takes."""
    # The rows of one day need not be one purchase, so there only the tests of pace take them together.
    if visits and (log.resolution < DAY or test.needs == "time"):
        return visits.by_line(_suspicion(test, visits.log, None, n_rows * len(visits.log) / len(log)))
    found = test.run(log)
    by_chance = np.log(max(n_rows, FEWEST_ROWS))
    return replace(found, nats=found.nats / max(test.caution * by_chance, _routine(found) + ABOVE_ROUTINE))


def _routine(suspicion: Suspicion) -> float:
    peaks = np.zeros(suspicion.runs.max() + 1)
    np.maximum.at(peaks, suspicion.runs, suspicion.nats)
    peaks = peaks[peaks != 0]  # most are, and ties slow the selection
    n_routine = max(int(ROUTINE_SHARE * len(suspicion.runs)), FEWEST_ROUTINE)
    return float(np.partition(peaks, -n_routine)[-n_routine]) if len(peaks) >= n_routine else 0.0


def _episodes(kind: str, suspicion: Suspicion, evidence: Vector) -> Iterator[Incident]:
    flagged = np.flatnonzero(evidence > 1)
    flagged = flagged[np.argsort(suspicion.runs[flagged], kind="stable")]
    for rows in np.split(flagged, np.flatnonzero(np.diff(suspicion.runs[flagged])) + 1) if len(flagged) else ():
        yield Incident(kind, rows, float(evidence[rows].max()), suspicion.describe(rows))
