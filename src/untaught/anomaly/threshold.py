"""Where ordinary scores end: a threshold read from the tail of the scores, and not from a fixed share of the rows."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.sorted_columns import SortedColumns

_SHARES = np.array([0.5, 0.8, 0.97])  # an exponential tail is drawn through the last two of these quantiles
_THINNING = -np.diff(np.log(1 - _SHARES))  # nats from one to the next
BELL_GROWTH = 0.9  # steps shrink along a Gaussian's tail, at least by this much
GAP_RATIO = 6.0
GAPS_COMPARED = 20
UNSURE_ROWS = 20  # a step measured on this many rows is doubled
CLEAR_FACTOR = 4.5  # even a lognormal tail seldom gives a local outlier factor this high
CLEAR_SCORE = 0.86  # of a forest: under two cuts isolate the row, which Gaussian tables of 50 to 2,000 rows never show
JOINING_STEPS = 3.3  # with fewer, a tail that steepens stops joining, and is flagged whole
PILE_SHARE = 0.03
_MOST_ROUNDS = 30


@dataclass(frozen=True)
class TailRule:
    """How far past the 97th percentile ordinary scores may go, in steps over which the tail thins by a factor e.

    Attributes:
        doubtful: No score is flagged short of this many steps.
        certain: Every score past this many is. Between the two, those above a clear gap are.
        doubtful_share: Where there is no gap, up to this share of the rows is flagged from the doubtful ones.
        least_step: For scores so tied that their tail cannot be measured.
        ordinary_share: The rows that are taken to be ordinary at first. The rest join them, as far as the tail of
            those already in makes likely, so a heap of anomalies does not raise its own threshold.
        curved: Lengthen the steps where they are already growing from the median on, as in a Pareto tail.
        floor_slack: How far a clear gap may bring the threshold under its floor, as a share of the way to that
            percentile.
    """

    doubtful: float
    certain: float
    doubtful_share: float = 0.0
    least_step: float = 0.0
    ordinary_share: float = 0.85
    curved: bool = False
    floor_slack: float = 0.0

    def threshold(self, scores: Vector, floor: float) -> float:
        """The highest ordinary score, and at least `floor`."""
        return self.threshold_of_sorted(np.sort(scores), floor)

    def threshold_of_sorted(self, ordered: Vector, floor: float) -> float:
        """`threshold`, for scores in rising order."""
        if self.least_step:
            floor = max(floor, _highest_pile(ordered))
        n_ordinary = int(np.ceil(self.ordinary_share * len(ordered)))
        for _ in range(_MOST_ROUNDS):
            start, step, growth = self._tail(ordered[:n_ordinary])
            n_steps = self.certain * np.sqrt(growth) if self.curved else max(self.doubtful, JOINING_STEPS)
            n_below = int(np.searchsorted(ordered, max(start + n_steps * step, floor), side="right"))
            if self.curved:  # its reach is long, and must not leap over a clear gap into a heap of anomalies
                leaps = np.flatnonzero(np.diff(ordered[n_ordinary - 1 : n_below]) > GAP_RATIO * step)
                n_below = n_ordinary + int(leaps[0]) if len(leaps) and step else n_below
            if n_below <= n_ordinary:
                break
            n_ordinary = n_below
        step *= growth if self.curved else 1
        low = max(start + self.doubtful * step, floor - self.floor_slack * (floor - start))
        high = max(start + self.certain * step, floor)
        if self.doubtful_share:
            high = min(high, float(ordered[-1 - int(self.doubtful_share * len(ordered))]))
        return low if high <= low else _gap_between(ordered, low, high, step)

    def _tail(self, ordered: Vector) -> tuple[float, float, float]:
        """The 97th percentile, the step there, and how much longer steps further out are likely to be."""
        quantiles = ordered[(_SHARES * (len(ordered) - 1)).round().astype(int)]
        early, step = (quantiles[1:] - quantiles[:-1]) / _THINNING
        growth = min(max(step / early / BELL_GROWTH, 1.0), 1.5) ** 2 if early > 0 else 1.0
        if self.least_step:
            # Among counts, scores come in a few jumps, and the next jump is no news.
            upper = ordered[len(ordered) // 2 :]
            jumps = upper - ordered[(ordered.searchsorted(upper) - 1).clip(min=0)]
            step = max(step, 1.5 * jumps.mean(), self.least_step)
        return float(quantiles[-1]), float(step) * (1 + UNSURE_ROWS / len(ordered)), float(growth)


def tail_ends(columns: SortedColumns, floors: Vector, n_steps: float, ordinary_share: float) -> Vector:
    """For many columns at once, the threshold of a `TailRule` that is as doubtful as it is certain at `n_steps`."""
    n_ordinary = np.ceil(ordinary_share * columns.counts).astype(np.int64)
    for _ in range(_MOST_ROUNDS):
        before, start = columns.at((_SHARES[1:, None] * (n_ordinary - 1)).round().astype(np.int64))
        steps = (start - before) / _THINNING[1] * (1 + UNSURE_ROWS / n_ordinary.clip(min=1))
        ends = np.maximum(start + n_steps * steps, floors)
        n_below = columns.n_below(ends, or_equal=True)
        if (n_below <= n_ordinary).all():
            break
        n_ordinary = np.maximum(n_ordinary, n_below)
    return ends


def _are_few(scores: Vector) -> bool:
    """Whether the scores take so few values, as those of small counts do, that their tail says little."""
    some = scores[:: -(-len(scores) // 2000)]
    return len(np.unique(some)) < len(some) / 8


def _highest_pile(ordered: Vector) -> float:
    """The highest score that many rows share exactly, which makes it an ordinary one."""
    size = max(int(PILE_SHARE * len(ordered)), 10)
    return float(ordered[size:][ordered[size:] == ordered[:-size]].max(initial=-np.inf))


def _gap_between(ordered: Vector, low: float, high: float, step: float) -> float:
    """A threshold in the clearest gap from `low` to `high`, or `high` where no gap stands out.

    In an exponential tail, the gap below the k-th highest score, times k, has the same mean for every k.
    """
    upper = ordered[len(ordered) // 2 :]
    # Only the gaps above `low`, and the few below them that they are set against, play a part.
    first = int(upper.searchsorted(low, side="right"))
    for _ in range(GAPS_COMPARED + 1):
        first = int(upper.searchsorted(upper[max(first - 1, 0)]))
    descending = np.unique(upper[first:])[::-1]
    spacings = -np.diff(descending) * np.arange(1, len(descending))
    places = np.flatnonzero((descending[:-1] > low) & (descending[1:] < high))
    sums = np.cumsum(np.append(spacings, np.full(GAPS_COMPARED, spacings.max(initial=0))))
    usual = np.maximum((sums[places + GAPS_COMPARED] - sums[places]) / GAPS_COMPARED, step)
    is_wide = descending[places] - descending[places + 1] > step / 2
    clear = places[is_wide & (spacings[places] > GAP_RATIO * usual)]
    if len(clear) == 0:
        return high
    place = clear[spacings[clear].argmax()]
    return float(np.clip(descending[place : place + 2].mean(), low, high))


def share_threshold(scores: Vector, share: float) -> float:
    """The threshold above which `share` of the rows lie. Rows that tie with the last are above it too.

    Where those would be more than twice as many as were asked for, the tie is an ordinary score, and stays below.
    """
    threshold = float(np.quantile(scores, 1 - share))
    n_wanted = int(np.ceil((len(scores) - 1) * share - 1e-9))
    is_cut_by_a_tie = np.count_nonzero(scores > threshold) < n_wanted
    if is_cut_by_a_tie and np.count_nonzero(scores >= threshold) <= 2 * n_wanted:
        return count_threshold(scores, n_wanted)
    return threshold


def count_threshold(scores: Vector, count: int) -> float:
    """The threshold above which the `count` highest rows lie, with any that tie with them, unless all rows do."""
    ordered = np.sort(scores)
    last = ordered[-min(count, len(ordered))]
    lower = ordered[ordered < last]
    if len(lower) == 0:
        return float(last - (count >= len(ordered)))
    return float((last + lower[-1]) / 2)


def forest_threshold(scores: Vector) -> float:
    """For an isolation forest, which gives 0.5 to a row that is as hard to isolate as any."""
    doubtful, certain = (3.2, 9.0) if _are_few(scores) else (2.2, 4.5)
    rule = TailRule(doubtful, certain, doubtful_share=0.003, least_step=0.01)
    return min(rule.threshold(scores, floor=0.55), CLEAR_SCORE)


def local_factor_threshold(factors: Vector, n_columns: int) -> float:
    """For local outlier factors, which are ratios of distances: along a line, the square of those in a plane."""
    rule = TailRule(doubtful=2.5, certain=24.0, doubtful_share=0.003, least_step=0.04, curved=True, floor_slack=0.3)
    floor = np.log(3.0 if _are_few(factors) else 1.5)
    power = 2 if n_columns == 1 else 1
    return min(float(np.exp(rule.threshold(np.log(factors) / power, floor))), CLEAR_FACTOR) ** power
