"""How many segments each group gets: one more at a time, where that removes the most spread."""

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import Matrix
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import OptionError
from untaught.core.wording import counted
from untaught.steps.cutting import Cut, cut_segments
from untaught.steps.stability import FIXED_SEED

FEWEST = 3
MOST = 8
USABLE_SHARE = 0.03  # of the rows: a smaller piece is not worth cutting off
MOST_REFITS = 5  # each sets some far rows aside; past that, the cut is given up


class Refiner:
    """One group's present cut, and the next finer one."""

    def __init__(self, sample: Matrix, rows_each: float, fewest_rows: float, *, is_asked: bool) -> None:
        self._sample = sample
        self._rows_each = rows_each
        self._fewest_rows = fewest_rows
        self._smallest = 1 if is_asked else FEWEST_SHARING
        self.cut: Centroids | None = None
        self.inertia = float(sample.var(axis=0).sum()) * len(sample) * rows_each
        self._next = self._fit(2)

    @property
    def merit(self) -> tuple[bool, float]:
        """Whether the next cut's pieces are all usable, and the spread that it removes."""
        if self._next is None:
            return False, -np.inf
        usable = self._next.sizes.min() * self._rows_each >= self._fewest_rows
        return bool(usable), self.inertia - self._next.inertia * self._rows_each

    def advance(self) -> None:
        if finer := self._next:
            self.cut = finer.centroids
            self.inertia = finer.inertia * self._rows_each
            self._next = self._fit(len(finer.sizes) + 1)

    def _fit(self, k: int) -> Cut | None:
        """A centre of very few rows would give them away, so they are set aside, and later join their nearest."""
        sample = self._sample
        for _ in range(MOST_REFITS):
            if k * self._smallest > len(sample) or len((cut := cut_segments(sample, k, seed=FIXED_SEED)).sizes) < k:
                break
            is_large = cut.sizes >= self._smallest
            if is_large.all():
                self._sample = sample
                return cut
            sample = sample[is_large[cut.labels]]
        return None


def choose_cuts(samples: list[Matrix], sizes: list[int], asked: int | None) -> tuple[Centroids | None, ...]:
    """Add one segment at a time where it removes the most spread, then stop at the elbow of that curve."""
    fewest_rows = max(USABLE_SHARE * sum(sizes), 2)
    refiners = [
        Refiner(sample, size / len(sample), fewest_rows, is_asked=bool(asked))
        for sample, size in zip(samples, sizes, strict=True)
    ]
    plans = []
    spreads = []
    for total in range(len(sizes), (asked or MOST + 2) + 1):
        plans.append(tuple(refiner.cut for refiner in refiners))
        spreads.append(sum(refiner.inertia for refiner in refiners))
        best = max(refiners, key=lambda refiner: refiner.merit)
        usable, gain = best.merit
        if total == asked or gain == -np.inf or not (usable or asked or total < FEWEST):
            break
        best.advance()
    totals = len(sizes) + np.arange(len(plans))
    if asked and totals[-1] < asked:
        raise OptionError(
            "There are only {rows}, too few for {segments:{asked}}.",
            rows=counted(totals[-1], "distinct row"),
            asked=asked,
        )
    allowed = (totals >= max(FEWEST, len(sizes) + 1)) & (totals <= MOST)
    if asked or not allowed.any():
        return plans[-1]
    below_chord = np.linspace(spreads[0], spreads[-1], len(spreads)) - spreads
    return plans[int(np.where(allowed, below_chord, -np.inf).argmax())]
