"""The default start: seed too many centres, let them settle, and merge them down to k.

With centres to spare, no group goes without one. Merging then joins those that share a group, and gives up an
outlier's centre unless it lowers the loss more than any other would.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from untaught.cluster.lloyd.iterate import lloyd
from untaught.cluster.lloyd.points import Points, directions
from untaught.cluster.lloyd.sample import coreset
from untaught.cluster.lloyd.seeding import by_weight, spread_rows
from untaught.cluster.lloyd.summaries import Summary
from untaught.core.arrays import Matrix, Vector
from untaught.kernels.lloyd.merging import UNKNOWN, merge_cheapest

_SPARE_CENTRES = 8  # beyond twice k
_MOST_SEEDING_ROUNDS = 8
_SETTLING_ITERATIONS = 2
_SETTLING_ITERATIONS_OF_SAMPLE = 8
_SETTLING_TOL = 1e-3
_SAMPLE_ROWS_PER_CENTRE = 256
_LEAST_SAMPLE_ROWS = 16384
_MOST_SAMPLE_SHARE = 0.25
_SAMPLE_ITERATIONS = 100
_SAMPLE_TOL = 1e-4
_MERGE_WORK = 2**26  # multiplications between returns to Python


def merged_starts(points: Points, ks: Sequence[int], rng: np.random.Generator) -> list[Matrix]:
    """A start for each of the falling `ks`, all from one sample and one seeding."""
    if ks[0] == 1:
        return [points.take(by_weight(points, 1, rng))]
    size = max(_SAMPLE_ROWS_PER_CENTRE * ks[0], _LEAST_SAMPLE_ROWS)
    sample = coreset(points, ks[0], size, rng) if size <= _MOST_SAMPLE_SHARE * len(points) else points
    seeds = spread_rows(sample, 2 * ks[0] + _SPARE_CENTRES, min(ks[0] // 2 + 3, _MOST_SEEDING_ROUNDS), rng)
    iterations = _SETTLING_ITERATIONS if sample is points else _SETTLING_ITERATIONS_OF_SAMPLE
    starts = _merged(sample, lloyd(sample, seeds, iterations, _SETTLING_TOL).summary, ks)
    if sample is points:
        return list(starts)
    return [lloyd(sample, start, _SAMPLE_ITERATIONS, _SAMPLE_TOL).summary.middles() for start in starts]


def _merged(points: Points, clusters: Summary, ks: Sequence[int]) -> Iterator[Matrix]:
    merger = Merger(clusters.middles(), clusters.masses, points.metric)
    for k in ks:
        merger.merge_to(k)
        left = np.resize(merger.centres[merger.masses > 0], (k, points.width))
        yield directions(left) if points.metric == "cosine" else left


class Merger:
    """Weighted centres that merge, the cheapest pair first. The heavier keeps its place, and the other has mass 0."""

    def __init__(self, centres: Matrix, masses: Vector, metric: str) -> None:
        self.centres = centres.copy()
        self.masses = masses.copy()
        self._squared = metric != "manhattan"
        self._partners = np.full(len(centres), UNKNOWN)
        self._costs = np.zeros(len(centres))

    def merge_to(self, k: int) -> None:
        """Merge until at most `k` are left."""
        n_left = np.count_nonzero(self.masses)
        n_searches = _MERGE_WORK // self.centres.size + 1
        state = self.centres, self.masses, self._partners, self._costs
        while n_left > k:
            n_left = merge_cheapest(*state, n_left, k, self._squared, n_searches)

    def spread(self) -> float:
        """The centres' weighted squared distances to their mean. Merging adds to the loss what it takes from this."""
        gaps = self.centres - np.einsum("i,ij->j", self.masses / self.masses.sum(), self.centres)
        return float(np.einsum("i,ij,ij->", self.masses, gaps, gaps))
