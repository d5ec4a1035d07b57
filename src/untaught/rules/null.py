"""What chance would put in a basket, given the basket's size and how popular each item is.

Large baskets make everything occur together, so plain independence is no fair null. This is the distribution of most
entropy that keeps both margins (Rasch's model): a basket's odds of holding an item are a number for the basket times a
number for the item. It stands in for shuffling the baskets, with no random numbers and at the cost of one pass.
"""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices, Vector
from untaught.core.pool import run_rows
from untaught.kernels.baskets import EFFORT
from untaught.kernels.holders import Chances, expect_consequents
from untaught.rules.baskets import Baskets

SIZE_STEP = 1.05  # sizes up to 20 have a class each, and larger ones share it with those within 5%
GRID_POINTS = 160
GRID_MARGIN = 6.0
MOST_ROUNDS = 60
TOLERANCE = 1e-3


@dataclass(frozen=True)
class SizeNull:
    """The fitted model, and bitmaps in which each class of baskets has whole words of its own."""

    chances: Chances
    bitmaps: Array

    def expected(self, antecedents: Array, consequents: Array, *, lacking_last: bool = False) -> Vector:
        """How many of the baskets that hold each antecedent (or all of it but its last item) hold the consequent."""
        order = np.lexsort(antecedents.T[::-1])
        left = antecedents[order].astype(np.int32)
        right = consequents[order].astype(np.int32)
        sums = np.zeros(len(order))

        def expect(start: int, stop: int, _: int) -> None:
            part = slice(start, stop)
            holders = np.empty_like(self.bitmaps[0])
            expect_consequents(
                self.bitmaps, self.chances, left[part], right[part], int(lacking_last), holders, sums[part]
            )

        run_rows(expect, len(order), EFFORT // (self.bitmaps.shape[1] * left.shape[1] + 3000) + 1, "Testing rules")
        expected = np.empty_like(sums)
        expected[order] = sums
        return expected


def fit_null(baskets: Baskets, codes: Indices) -> SizeNull:
    """The null for rules among the items of `codes`, which are known by their places in it."""
    keys = np.floor(np.log(np.maximum(baskets.sizes, 0.5)) / np.log(SIZE_STEP))
    _, size_class, n_in_class = np.unique(keys, return_inverse=True, return_counts=True)
    sizes = np.bincount(size_class, baskets.sizes) / n_in_class
    counts, n_with_count = np.unique(baskets.counts[baskets.counts > 0], return_counts=True)
    of_size, of_count = _fit_log_odds(sizes[sizes > 0], n_in_class[sizes > 0], counts, n_with_count)

    grid = np.linspace(of_size.min() - GRID_MARGIN, of_size.max() + GRID_MARGIN, GRID_POINTS)
    chances = _chance(of_count[:, None] + grid)
    words = np.concatenate(([0], np.cumsum((n_in_class + 63) // 64)))
    places = np.empty(len(baskets), np.int64)
    padding = 64 * words[:-1] - (np.cumsum(n_in_class) - n_in_class)
    places[np.argsort(size_class, kind="stable")] = np.arange(len(baskets)) + np.repeat(padding, n_in_class)
    fullness = (n_with_count[:, None] * chances).sum(axis=0)
    of_item = chances[np.searchsorted(counts, baskets.counts[codes])]
    return SizeNull(Chances(sizes, words, fullness, of_item), baskets.bitmaps(codes, places))


def _fit_log_odds(sizes: Vector, n_of_size: Array, counts: Array, n_with_count: Array) -> tuple[Vector, Vector]:
    """Log odds for each size and each count, at which both margins are as observed."""
    of_size = np.log(sizes)
    of_count = np.log(counts / (counts * n_with_count).sum())
    for _ in range(MOST_ROUNDS):
        _newton_step(of_size, of_count, n_with_count, sizes)
        if _newton_step(of_count, of_size, n_of_size, counts) < TOLERANCE:
            break
    return of_size, of_count


def _newton_step(own: Vector, other: Vector, repeats: Array, totals: Array) -> float:
    """Move `own` toward the odds that give `totals`. Returns the largest miss before the step, in standard errors."""
    chances = _chance(own[:, None] + other)
    miss = totals - (chances * repeats).sum(axis=1)
    variance = (chances * (1 - chances) * repeats).sum(axis=1)
    own += np.clip(miss / np.maximum(variance, 1e-12), -1, 1)
    return float(np.abs(miss / np.sqrt(variance + 1)).max())


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
