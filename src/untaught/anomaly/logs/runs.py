"""Evidence about runs of a key's rows, in nats: the log of how much better abuse explains them than habit does.

Habit is whatever the log's other rows do in the same setting, so no unit and no pace is assumed. Abuse leans to one
end of that.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from untaught.anomaly.logs.log import Log
from untaught.core.arrays import Indices, Vector

BREAK = -1000.0  # the evidence for a run going on from one key to the next


@dataclass(frozen=True)
class Suspicion:
    """A test's evidence for each row, the run that each row is in, and the words for the rows of a run."""

    nats: Vector
    runs: Indices
    describe: Callable[[Indices], str]


def novelty(log: Log, share: float) -> Vector:
    """Evidence that this `share` of a run's counterparties are new, against the key's curiosity or a traveller's."""
    if not log.columns.counterparty:
        return np.zeros(len(log))
    usual = log.curiosity.clip(0.01, share)
    # Several rows at one new counterparty are one discovery.
    is_again = np.append(False, log.pairs[1:] == log.pairs[:-1])
    nats = np.where(log.is_new, np.log(share / usual) * ~is_again, np.log((1 - share) / (1 - usual)))
    return nats * (log.events.counterparties != 0)


def best_runs(log: Log, starts: Vector | float, links: Vector, own: Vector | float = 0.0) -> Vector:
    """For each row, the most evidence of any run that holds it: a maximum subarray, by running sums.

    A run has the `own` evidence of its rows, that for its first row as one of `starts`, and the others' `links`.
    """
    links = np.where(log.firsts, BREAK, links)
    sums = np.cumsum(own + links)
    return np.maximum.accumulate(starts + own - sums) + np.maximum.accumulate(sums[::-1])[::-1]


def peak_runs(log: Log, nats: Vector, describe: Callable[[Indices], str]) -> Suspicion:
    """From `best_runs`. A row beside a strong run has nearly its evidence, but is no part of it."""
    rises = np.where(log.firsts, np.inf, np.diff(nats, prepend=0))
    opens = np.abs(rises) > 1e-4
    steps = rises[opens]
    is_peak = (steps > 0) & np.append((steps[1:] < 0) | np.isinf(steps[1:]), True)
    runs = opens.cumsum() - 1
    return Suspicion(np.where(is_peak[runs], nats, 0), runs, describe)
