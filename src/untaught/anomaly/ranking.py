"""Four views of the whole row, which order the rows from ordinary to strange.

They keep each column's skew: far out in a long tail is no proof of anything, but it is where anomalies tend to be.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from untaught.anomaly.isolation_forest import Forest, grow_forest
from untaught.anomaly.relations import Ellipse, fit_ellipse
from untaught.anomaly.sampled_knn import FARTHEST, Spacing, fit_spacing
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.disclosure import near_groups, shared_quantiles
from untaught.core.stored import stored_as

# The forest and the two distances overlap; the ellipse alone sees how columns move together.
# The last two, which only rows known to be good allow, are the distances to the nearest of them.
_WEIGHTS = np.array([1, 1, 1, 1.5, 9, 9])
KEPT_SHARE = 0.9


class Effort(NamedTuple):
    """How many trees, and how many runs of anchors for the broad distances and for the local one."""

    n_trees: int
    n_runs: int
    n_local_runs: int


@dataclass(frozen=True)
class ColumnScalers:
    """Two ways to make columns comparable. Each takes the scaled numbers, and the indicators of categories."""

    lows: Array
    spans: Array
    medians: Array
    deviations: Array
    weights: Vector  # for the numbers, and then the indicators

    def ranged(self, numbers: Matrix, indicators: Matrix) -> Matrix:
        """From 0 to 1, which favours columns of a few levels. Two levels of a category lie half of that apart."""
        scaled = numbers - self.lows
        scaled /= self.spans
        return self._joined(scaled.clip(-FARTHEST, FARTHEST, out=scaled), indicators / np.sqrt(8))

    def tamed(self, numbers: Matrix, indicators: Matrix) -> Matrix:
        """About the median, with long tails drawn in, so that one wild value does not flatten its column."""
        scaled = numbers - self.medians
        scaled /= self.deviations
        scaled = scaled.clip(-1e15, 1e15, out=scaled).astype(np.float32)
        asinh = np.sqrt(scaled * scaled + 1)  # in these steps, several times quicker than np.arcsinh
        asinh += np.abs(scaled)
        np.log(asinh, out=asinh)
        return self._joined(np.copysign(asinh, scaled, out=asinh), indicators / np.sqrt(2))

    def _joined(self, numbers: Matrix, indicators: Matrix) -> Matrix:
        if len(self.weights) == 0:
            return np.zeros((len(numbers), 1))
        joined = np.empty((len(self.weights), len(numbers))).T
        n_numbers = numbers.shape[1]
        np.multiply(numbers, self.weights[:n_numbers], out=joined[:, :n_numbers])
        np.multiply(indicators, self.weights[n_numbers:], out=joined[:, n_numbers:])
        return joined


@dataclass(frozen=True)
class BroadViews:
    """An isolation forest, the distance to random rows by each scaling, and the distance from the centre."""

    scalers: ColumnScalers = field(metadata=stored_as("rulers"))
    forest: Forest
    ranged: Spacing
    tamed: Spacing
    ellipse: Ellipse

    def figures(self, numbers: Matrix, indicators: Matrix) -> Matrix:
        """A row for each view."""
        ranged = self.scalers.ranged(numbers, indicators)
        return self.figures_of(numbers, ranged, self.scalers.tamed(numbers, indicators))

    def figures_of(self, numbers: Matrix, ranged: Matrix, tamed: Matrix) -> Matrix:
        """`figures`, for rows that the scalers have been applied to."""
        distances = self.ranged.gaps(ranged).by_size.mean(axis=1), self.tamed.gaps(tamed).by_size.mean(axis=1)
        return np.array([self.forest.score(ranged), *distances, self.ellipse.distances(numbers)])

    def is_sound(self) -> bool:
        return len(self.forest.fills) == max(len(self.scalers.weights), 1)


def fit_broad_views(
    numbers: Matrix, indicators: Matrix, grains: Vector, weights: Vector, effort: Effort, random: np.random.Generator
) -> BroadViews:
    """Fit on a sample with no missing cell; then again without its strangest rows, which would vouch for their like."""
    lows, medians, highs = shared_quantiles(numbers, (0, 0.5, 1))
    deviations = np.abs(numbers - medians).clip(max=50).mean(axis=0)
    spans = (highs - lows).clip(min=1)
    scalers = ColumnScalers(lows, spans, medians, np.where(deviations, deviations, 1), weights / weights.max(initial=1))
    ranged = np.ascontiguousarray(scalers.ranged(numbers, indicators))
    tamed = np.ascontiguousarray(scalers.tamed(numbers, indicators))
    ellipse = fit_ellipse(numbers, grains)

    def fit_on(groups: Indices, n_trees: int, n_runs: int) -> BroadViews:
        spacings = fit_spacing(ranged, groups, n_runs, random), fit_spacing(tamed, groups, n_runs, random)
        forest = grow_forest(ranged[groups].mean(axis=1), n_trees=n_trees, seed=random)
        return BroadViews(scalers, forest, *spacings, ellipse)

    # The first fit is not kept, so each row can be a group of its own.
    figures = fit_on(np.arange(len(numbers))[:, None], 50, 1).figures_of(numbers, ranged, tamed)
    strangeness = fit_blend(figures).strangeness(figures)
    kept = np.flatnonzero(strangeness <= np.quantile(strangeness, KEPT_SHARE, method="higher"))
    return fit_on(kept[near_groups(ranged[kept], random)], effort.n_trees, effort.n_runs)


@dataclass(frozen=True)
class ScoreBlend:
    """By view: a high figure, above which figures are logged, and then their mean and spread."""

    highs: Matrix
    means: Matrix
    spreads: Matrix

    def strangeness(self, figures: Matrix) -> Vector:
        """In standard deviations from the average row."""
        standard = (np.log(1 + figures / self.highs) - self.means) / self.spreads
        weights = _WEIGHTS[: len(figures), None]
        return (standard * (weights / weights.sum())).sum(axis=0)


def fit_blend(figures: Matrix) -> ScoreBlend:
    """Fit on the figures of the training rows."""
    sample = figures[:, :: -(-figures.shape[1] // 50_000)]
    highs = np.quantile(sample, 0.9, axis=1, keepdims=True)
    highs = np.where(highs > 0, highs, 1.0)
    logged = np.log(1 + sample / highs)
    return ScoreBlend(highs, logged.mean(axis=1, keepdims=True), logged.std(axis=1, keepdims=True).clip(min=1e-3))
