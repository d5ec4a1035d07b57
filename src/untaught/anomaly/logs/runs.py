"""Evidence about runs of a key's rows, in nats: the log of how much better abuse explains them than habit does.

Habit is whatever the log's other rows do in the same setting, so no unit and no pace is assumed. Abuse leans to one
end of that.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from untaught.anomaly.logs.log import Log, codes_of, totals
from untaught.core.arrays import Array, Indices, Vector

BINS_A_NAT = 4
MOST_NATS = 16  # from the middle, for a logged figure
PRIOR_ROWS = 50  # a setting's habit is blended with the whole log's, as if that came from this many rows
QUICK = np.log(0.1)  # a pace
BREAK = -1000.0  # the evidence for a run going on from one key to the next


@dataclass(frozen=True)
class Suspicion:
    """A test's evidence for each row, the run that each row is in, and the words for the rows of a run."""

    nats: Vector
    runs: Indices
    describe: Callable[[Indices], str]


@dataclass(frozen=True)
class Ranks:
    """By setting and bin, the share of rows up to it; and each row's place in that table."""

    shares: Array
    places: Indices

    @classmethod
    def of(cls, values: Vector, settings: Indices | int = 0) -> "Ranks":
        """For logged `values`, with NaN for none."""
        n_bins = 2 * MOST_NATS * BINS_A_NAT + 1
        bins = ((np.nan_to_num(values).clip(-MOST_NATS, MOST_NATS) + MOST_NATS) * BINS_A_NAT).astype(np.int64)
        places = settings * n_bins + bins
        counts = np.bincount(places, ~np.isnan(values), (np.max(settings) + 1) * n_bins).reshape(-1, n_bins)
        counts += PRIOR_ROWS * counts.sum(axis=0) / max(counts.sum(), 1) + 1e-6
        return cls(counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True), np.where(np.isnan(values), -1, places))

    def surprise(self) -> Vector:
        """Minus the log of the share of rows that are as low."""
        return np.append(-np.log(self.shares), 0)[self.places]

    def leaning(self, *lowest: float, anywhere: float = 0.0) -> Vector:
        """Evidence that a row is drawn from about one of these `lowest` shares, or in some cases from `anywhere`."""
        leaning = np.mean([np.expm1(-self.shares / share) / np.expm1(-1 / share) for share in lowest], axis=0)
        ratios = np.diff(leaning, prepend=0) / np.diff(self.shares, prepend=0)
        return np.append(np.log(anywhere + (1 - anywhere) * ratios + 1e-9), 0)[self.places]


def pace_ranks(log: Log) -> Ranks:
    """Among keys that are as busy, and after a gap as quick: where errands come in runs, a run is no news."""
    marks = np.sort([QUICK, np.quantile(log.paces, 0.1)])
    earlier = np.append(2, marks.searchsorted(log.paces[:-1]))
    busyness = np.log2(log.usual_gaps / log.usual_gaps.min()).astype(np.int64)
    return Ranks.of(np.where(log.firsts, np.nan, log.paces), 3 * busyness + earlier)


def novelty(log: Log, share: float) -> Vector:
    """Evidence that this `share` of a run's counterparties are new, against the key's curiosity or a traveller's."""
    if not log.columns.counterparty:
        return np.zeros(len(log))
    n_rows = totals(log.keys)
    peers = np.log2(n_rows).astype(np.int64)
    own = (totals(log.keys, log.is_new) + 10 * totals(peers, log.is_new) / totals(peers)) / (n_rows + 10)
    is_away = log.from_home > 100
    follows = np.append(False, log.is_new[:-1]) & ~log.firsts
    settings = codes_of((own * 10).astype(np.int64) * 4 + 2 * is_away + follows)
    usual = ((totals(settings, log.is_new) + 10 * own) / (totals(settings) + 10)).clip(0.01, share)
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
