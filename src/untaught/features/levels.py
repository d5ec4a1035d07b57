"""Categories: one coordinate a level, scaled so that the whole column weighs as much as one number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.features.origin import FARTHEST

RARE_SHARE = 0.01
MOST_POOLED_LEVELS = 50
MOST_LEVELS = 1000
MISSING = "(missing)"
OTHER = "(other)"


@dataclass(frozen=True)
class Levels:
    """A category's levels, most common first. `OTHER`, where it is last, stands for the pooled ones."""

    names: tuple[str, ...]
    shares: Vector
    n_pooled: int

    SHAPES = "names:K shares:K"

    @property
    def coded_names(self) -> tuple[str, ...]:
        """The levels that have a coordinate. Two levels need only one, and one level needs none."""
        return self.names[1:] if len(self.names) <= 2 else self.names

    def codes(self, values: pl.Series) -> Indices:
        """Each value's place in `names`. One never seen is `OTHER` or, with no such level, one past the end."""
        filled = values.fill_null(MISSING) if values.has_nulls() else values
        places = filled.cast(pl.Enum(self.names), strict=False).to_physical()
        if places.has_nulls():
            places = places.cast(pl.Int64).fill_null(len(self.names) - bool(self.n_pooled))
        return places.to_numpy().astype(np.int64)

    def shared_by(self, fewest_share: float) -> "Levels":
        """With the rarer levels pooled. If the pool is as rare, they have no coordinate and count as unseen.

        A coordinate that few rows have gives their other cells away, through its covariances.
        """
        if self.shares[0] < fewest_share:
            return Levels((OTHER,), np.ones(1), max(self.n_pooled - 1, 0) + len(self.names))
        n_named = len(self.names) - bool(self.n_pooled)
        n_kept = int(np.count_nonzero(self.shares[:n_named] >= fewest_share))
        if self.shares[n_kept:].sum() >= fewest_share:
            return _pooled(self.names[:n_kept], self.shares, self.n_pooled + n_named - n_kept)
        if n_kept == len(self.names):
            return self
        return Levels(self.names[:n_kept], self.shares[:n_kept] / self.shares[:n_kept].sum(), 0)

    def coordinates(self) -> Matrix:
        """A row for each code. The last is the average of all rows, so that an unseen level favours no group."""
        corners = np.vstack([np.eye(len(self.names)), self.shares]) * indicator_height(self.shares)
        return corners[:, 1:] * np.sqrt(2) if len(self.names) <= 2 else corners


def indicator_height(shares: Vector) -> float:
    """The height of one-hot columns whose variances add up to 1, but that never set two rows over FARTHEST apart."""
    return float(1 / np.sqrt(max(1 - shares @ shares, 2 / FARTHEST**2)))


def level_counts(values: pl.Series) -> pl.DataFrame:
    """Each `level` with its `count`. Being missing is a level."""
    return values.fill_null(MISSING).rename("level").value_counts()


def fit_levels(values: pl.Series, *, pool_rare: bool) -> Levels:
    """The levels of these values."""
    return levels_of(level_counts(values), pool_rare=pool_rare)


def levels_of(counts: pl.DataFrame, *, pool_rare: bool) -> Levels:
    """From each `level`'s `count`. Rare is under 1% of the rows and a quarter of an even share."""
    counts = counts.sort("count", "level", descending=[True, False])
    shares = counts["count"].to_numpy() / counts["count"].sum()
    common = np.count_nonzero(shares >= min(RARE_SHARE, 0.25 / len(shares)))
    kept = int(min(common, MOST_POOLED_LEVELS) if pool_rare else min(len(shares), MOST_LEVELS))
    names = counts["level"].head(kept).to_list()
    if len(shares) - kept <= 1:
        return Levels(tuple(counts["level"]), shares, 0)
    return _pooled(names, shares, len(shares) - kept)


def _pooled(names: Sequence[str], shares: Vector, n_pooled: int) -> Levels:
    kept = len(names)
    other = OTHER
    while other in names:
        other += "*"
    return Levels((*names, other), np.append(shares[:kept], shares[kept:].sum()), n_pooled)
