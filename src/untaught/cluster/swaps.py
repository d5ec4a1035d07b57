"""The search for medoids: swap one for another row until no swap lowers the sum of distances."""

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.limits import require_memory
from untaught.core.pool import run_rows
from untaught.core.progress import stage
from untaught.kernels import buffers
from untaught.kernels.distances import PICKED
from untaught.kernels.medoids import PRICE, make_swaps, price_given, rank_medoids
from untaught.kernels.tile import STRIP
from untaught.neighbors.space import Space

_LEAST_GAIN = 1e-12  # of the cost; less may be rounding
_FIRST_BATCH = 2 * STRIP
_LAST_BATCH = 16 * STRIP
_SHORTLIST_SHARE = 1 / 16


def swap_until_settled(
    space: Space, weights: Vector, medoids: Indices, max_iter: int, rng: np.random.Generator
) -> tuple[Indices, int]:
    """Better medoids, among the rows that weigh something, and the passes over all candidates that it took."""
    search = _Search(space, weights, medoids)
    candidates = rng.permutation(np.flatnonzero(weights))
    size = _FIRST_BATCH
    n_tried = 0
    n_quiet = 0
    with stage("Swapping medoids") as advance:
        while n_quiet < len(candidates) and n_tried < max_iter * len(candidates):
            size = min(size, len(candidates) - n_quiet)
            batch = candidates.take(np.arange(n_tried, n_tried + size), mode="wrap")
            n_tried += size
            n_quiet += size
            if search.improve(batch):
                n_quiet = 0
                search.settle(int(len(candidates) * _SHORTLIST_SHARE))
            advance(size)
            size = min(max(2 * size, _FIRST_BATCH), _LAST_BATCH)
    return search.medoids, -(-n_tried // len(candidates))


class _Search:
    """Candidates are priced in batches, on all threads; the promising ones are then tried one at a time."""

    def __init__(self, space: Space, weights: Vector, medoids: Indices) -> None:
        job = f"Finding {len(medoids):,} medoids among {len(space):,} rows"
        require_memory(8 * len(space) * len(medoids), job, "Ask for fewer clusters, or use k-means.")
        self.space = space
        self.weights = np.array(weights)
        self.medoids = np.array(medoids, np.int64)
        self.rows = np.arange(len(space))
        self.to_medoids = space.keep(self.medoids).matrix(space)
        self.owners = np.zeros((2, len(space)), np.int64)
        self.nearest = np.empty((2, len(space)))
        self.prices = np.full(len(space), np.inf)  # each candidate's best change of cost, when it was last priced
        rank_medoids(self.to_medoids, self.owners, self.nearest)

    def improve(self, candidates: Indices) -> int:
        """Make the swaps that help, and count them."""
        prices = np.concatenate(
            run_rows(lambda start, stop, _: self._price(candidates[start:stop]), len(candidates), STRIP)
        )
        self.prices[candidates] = prices
        least_gain = _LEAST_GAIN * float((self.nearest[0] * self.weights).sum())
        hopeful = candidates[np.argsort(prices, kind="stable")[: np.count_nonzero(prices < -least_gain)]]
        state = self.weights, self.medoids, self.to_medoids, self.owners, self.nearest, np.empty(len(self.medoids))
        n_swaps = 0
        size = min(self.space.block_rows(len(self.space)), 12)
        for first in range(0, len(hopeful), size):
            some = hopeful[first : first + size]
            n_made = make_swaps(some, self.space.block(some), least_gain, *state)
            n_swaps += n_made
            if n_swaps and not n_made:  # the swaps made have mostly spoilt the rest, which will come round again
                break
        return n_swaps

    def settle(self, n_candidates: int) -> None:
        """One swap often opens the way for others. Finding those among the near misses saves whole passes."""
        n_candidates = min(n_candidates, int(np.isfinite(self.prices).sum() * 2 * _SHORTLIST_SHARE)) // STRIP * STRIP
        while n_candidates and self.improve(np.argsort(self.prices, kind="stable")[:n_candidates]):
            pass

    def _price(self, candidates: Indices) -> Vector:
        lanes = candidates.take(np.arange(STRIP), mode="clip")
        changes = np.zeros((len(self.medoids) + 1, STRIP))
        space = self.space
        state = (self.weights, self.owners, self.nearest, changes)
        if space.metric.measure is None:
            for start in range(0, len(space), size := space.block_rows(16 * STRIP)):
                price_given(space.block(slice(start, start + size), lanes), start, *state)
        else:
            scratch = buffers.panel(space.points.shape[1], np.float64), buffers.panel(PICKED, np.float64)
            PRICE[space.metric.measure](space.points, self.rows, lanes, space.metric.columns, *scratch, *state)
        return (changes[:-1].min(axis=0) + changes[-1])[: len(candidates)]
