"""Baskets of one customer are not independent: someone who reorders their favourites is one witness, not many.

A rule stands on either of two kinds of evidence. Between customers, its score is deflated by the design effect (Rao and
Scott, 1981). Within them, its items must meet more often than each customer's own rates would have them, as in Mantel
and Haenszel's test (1959).
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy.sparse import csr_array

from untaught.core.arrays import Array, Indices, Vector
from untaught.rules.baskets import Baskets

CELLS_A_BLOCK = 2_000_000


@dataclass(frozen=True)
class Habits:
    """Baskets, and the number of each one's customer."""

    baskets: Baskets
    owners: Indices

    @cached_property
    def _holders(self) -> csr_array:
        """Items by baskets."""
        baskets = self.baskets
        cells = np.ones(len(baskets.items)), baskets.items.astype(np.int64), baskets.offsets
        return csr_array(cells, shape=(len(baskets), len(baskets.labels))).T.tocsr()

    @cached_property
    def _owned(self) -> csr_array:
        """Baskets by customers."""
        return csr_array((np.ones(len(self.owners)), self.owners, np.arange(len(self.owners) + 1)))

    @cached_property
    def _held(self) -> csr_array:
        """Items by customers."""
        return self._by_customer(self._holders)

    @cached_property
    def is_a_name(self) -> Array:
        """For each item, whether it is in all of one customer's baskets and in no other."""
        held = self._held
        return (np.diff(held.indptr) == 1) & (self.baskets.counts == (held > 0) @ np.bincount(self.owners))

    def _by_customer(self, by_basket: csr_array) -> csr_array:
        """Sorted, as cells are then looked up by bisection."""
        sums = by_basket.tocsr() @ self._owned
        sums.sort_indices()
        return sums

    def scores(self, rules: Array, scores: Vector, bar: float) -> Vector:
        """The normal `scores` of rules, given the customers. Each row of `rules` has the items, the consequent last."""
        found = np.empty(len(rules))
        work = np.cumsum(self.baskets.counts[rules].sum(axis=1)) // CELLS_A_BLOCK
        for block in np.split(np.arange(len(rules)), np.flatnonzero(np.diff(work)) + 1):
            found[block] = scores[block] / np.sqrt(self._design_effects(rules[block]))
            if len(weak := block[found[block] < bar]):
                # A third item may be no more than a favourite of those who buy a true pair, so each is tested.
                within = [self._within(np.roll(rules[weak], turn, axis=1)) for turn in range(rules.shape[1])]
                found[weak] = np.clip(np.min(within, axis=0), found[weak], scores[weak])
        return found

    def _sides(self, rules: Array) -> tuple[csr_array, csr_array]:
        """Rules by baskets: those with the antecedent, and those with the consequent."""
        *antecedent, right = (self._holders[items] for items in rules.T)
        return reduce(csr_array.multiply, antecedent), right

    def _design_effects(self, rules: Array) -> Vector:
        """The variance of the two sides' covariance with customers as the units, over that with baskets."""
        left, right = self._sides(rules)
        boths, lefts = left.multiply(right) @ self._owned, left @ self._owned
        rights = self._held[rules[:, -1]]
        sizes = np.bincount(self.owners)
        n_baskets = len(self.owners)
        both, a, b = (counts.sum(axis=1) / n_baskets for counts in (boths, lefts, rights))
        # A basket's term is (left - a) * (right - b). A customer's terms add up to this, plus a * b for each basket.
        sums = boths - lefts.multiply(b[:, None]) - rights.multiply(a[:, None])
        by_customer = sums.multiply(sums).sum(axis=1) + 2 * a * b * (sums @ sizes) + (a * b) ** 2 * (sizes @ sizes)
        mean_square = both * (1 - 2 * a) * (1 - 2 * b) + a * (1 - 2 * a) * b**2 + b * (1 - 2 * b) * a**2 + (a * b) ** 2
        return np.maximum(by_customer / np.maximum(n_baskets * mean_square, 1e-12), 1)

    def _within(self, rules: Array) -> Vector:
        """The score of the excess over each customer's own rates, which rise with the room in a basket."""
        left, right = self._sides(rules)
        sizes = self.baskets.sizes.astype(float)
        lefts = self._by_customer(left)
        rights = self._held[rules[:, -1]]
        places, customers = lefts.multiply(rights).nonzero()
        n_left = lefts[places, customers]
        n_right = rights[places, customers]
        n = np.bincount(self.owners)[customers]
        taken = (rules.shape[1] - 1) * n_left
        room = self._by_customer(left.multiply(sizes))[places, customers] - taken
        all_room = np.bincount(self.owners, sizes)[customers] - taken
        expected = np.minimum(n_right * np.maximum(room / all_room, n_left / n), np.minimum(n_left, n_right))
        variances = n_left * n_right * (n - n_left) * (n - n_right) / (n**2 * np.maximum(n - 1, 1))
        variance = np.maximum(np.bincount(places, variances, len(rules)), 1e-12)
        excess = left.multiply(right).sum(axis=1) - 0.5 - np.bincount(places, expected, len(rules))
        # Bennett's bound, as the normal tail is too thin for a few small counts
        ratio = np.maximum(excess, 0) / variance
        return np.sqrt(2 * variance * np.maximum((1 + ratio) * np.log1p(ratio) - ratio, 0))
