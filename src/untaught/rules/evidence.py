"""The test behind every rule: a two-by-two table against an odds ratio that chance alone would give."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Vector


@dataclass(frozen=True)
class Contrast:
    """Among `n` baskets, `n_left` hold one thing, `n_right` another, and `n_both` both. One entry for each rule."""

    n_both: Array
    n_left: Array
    n_right: Array
    n: Array

    @classmethod
    def of(cls, *counts: Array | int) -> "Contrast":
        """From whole counts, in the order of the fields."""
        return cls(*np.broadcast_arrays(*(np.asarray(count, np.float64) for count in counts)))

    def odds_ratio(self, with_left: Vector, without_left: Vector) -> Vector:
        """The odds ratio if the right side were in this many baskets with the left side, and this many without.

        It is never below 1, so that a rule must beat plain independence too.
        """
        rates = with_left / self.n_left, without_left / np.maximum(self.n - self.n_left, 1)
        inside, outside = np.clip(rates, 1e-9, 1 - 1e-9)
        return np.clip(inside / (1 - inside) * (1 - outside) / outside, 1, 1e9)

    def expected(self, odds_ratio: Vector | float) -> Vector:
        """The count of both at which the table has this odds ratio, its margins being as they are."""
        product = odds_ratio * self.n_left * self.n_right
        middle = self.n + (odds_ratio - 1) * (self.n_left + self.n_right)
        return 2 * product / (middle + np.sqrt(np.maximum(middle**2 - 4 * (odds_ratio - 1) * product, 0)))

    def score(self, odds_ratio: Vector | float = 1.0) -> Vector:
        """How far the count of both is above chance, as a normal score; 0 if it is not above.

        This is the root of the likelihood ratio with a correction for continuity. Unlike the usual difference over its
        standard error, it follows Fisher's exact test far into the tail, where a large search needs it.
        """
        expected = self.expected(odds_ratio)
        excess = np.maximum(self.n_both - 0.5 - expected, 0)
        neither = self.n - self.n_left - self.n_right + expected
        cells = (
            (expected, excess),
            (neither, excess),
            (self.n_left - expected, -excess),
            (self.n_right - expected, -excess),
        )
        deviance = sum((cell + shift) * np.log1p(shift / np.maximum(cell, 1e-12)) for cell, shift in cells)
        return np.sqrt(2 * np.maximum(deviance, 0))
