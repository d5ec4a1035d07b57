"""The encoder's statistics over all rows: each batch gives a few numbers a column, and those add up.

A sample settles each column's shape: whether it is logged, and where the fence for wild values stands.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from untaught.core.arrays import Vector
from untaught.features.coders import CategoryCoder, Coder, NumberCoder, flag_height, measurements, stand_ins
from untaught.features.levels import level_counts, levels_of
from untaught.features.numbers import Scaling, fences_of
from untaught.tables.table import Table


@dataclass(frozen=True)
class Moments:
    """Of some numbers: how many or their weight, their mean, and the sum of their squared distances from it."""

    count: float = 0
    mean: float = 0.0
    scatter: float = 0.0

    @classmethod
    def of(cls, values: Vector, weights: Vector | None = None) -> "Moments":
        """NaN is left out."""
        if weights is not None:
            weights = np.where(np.isnan(values), 0, weights)
            values = np.nan_to_num(values)
            mean = float(weights @ values / (weights.sum() or 1))
            return cls(float(weights.sum()), mean, float(weights @ np.square(values - mean)))
        values = values[~np.isnan(values)]
        return (
            cls(len(values), mean := float(values.mean()), float(np.square(values - mean).sum()))
            if len(values)
            else cls()
        )

    def __add__(self, other: "Moments") -> "Moments":
        if not other.count:
            return self
        share = other.count / (self.count + other.count)
        gap = other.mean - self.mean
        scatter = self.scatter + other.scatter + gap * gap * self.count * share
        return Moments(self.count + other.count, self.mean + gap * share, scatter)

    @property
    def variance(self) -> float:
        """0 where there are no numbers."""
        return self.scatter / (self.count or 1)


@dataclass(frozen=True)
class Census:
    """By column: the moments of numbers as the sample scales them, the stand-in values, and the levels' counts."""

    n_rows: int = 0
    moments: Mapping[str, Moments] = field(default_factory=dict)
    n_stand_ins: Counter[str] = field(default_factory=Counter)
    levels: Mapping[str, Counter[str]] = field(default_factory=dict)

    def __add__(self, other: "Census") -> "Census":
        return Census(
            self.n_rows + other.n_rows,
            {name: self.moments.get(name, Moments()) + own for name, own in other.moments.items()},
            self.n_stand_ins + other.n_stand_ins,
            {name: self.levels.get(name, Counter()) + own for name, own in other.levels.items()},
        )

    def refit(self, coders: Sequence[Coder], *, pool_rare: bool) -> tuple[Coder, ...]:
        """The sample's coders, with the centres, spreads and shares of all rows."""
        shared = [each.source for each in coders if isinstance(each, NumberCoder) and each.scaling.shared]
        shared_variance = sum(self.moments[name].variance for name in shared) / max(len(shared), 1)

        def refitted(coder: Coder) -> Coder:
            if isinstance(coder, CategoryCoder):
                counts = pl.DataFrame(list(self.levels[coder.source].items()), ["level", "count"], orient="row")
                return replace(coder, levels=levels_of(counts, pool_rare=pool_rare))
            if not isinstance(coder, NumberCoder):
                return coder
            old = coder.scaling
            moments = self.moments[coder.source]
            spread = old.spread * (shared_variance if old.shared else moments.variance) ** 0.5
            scaling = replace(old, centre=old.centre + old.spread * moments.mean, spread=spread or old.spread)
            height = coder.flag_height and flag_height(self.n_stand_ins[coder.source] / self.n_rows)
            return replace(coder, scaling=scaling, flag_height=height)

        return tuple(map(refitted, coders))


@dataclass(frozen=True)
class CensusForm:
    """What to count in each batch: by column, a number's scaling and fences; and the categories."""

    numbers: Mapping[str, tuple[Scaling, float, float]]
    categories: tuple[str, ...]
    row_weight: str | None = None  # levels are counted without it, as a count of rows says which are too rare to keep

    @classmethod
    def of(cls, coders: Sequence[Coder], sample: Table, row_weight: str | None = None) -> "CensusForm":
        """For the coders that were fitted on `sample`."""
        numbers = {
            coder.source: (coder.scaling, *fences_of(measurements(sample.column(coder.source)), coder.scaling))
            for coder in coders
            if isinstance(coder, NumberCoder)
        }
        return cls(numbers, tuple(coder.source for coder in coders if isinstance(coder, CategoryCoder)), row_weight)

    def __call__(self, batch: Table) -> Census:
        weights = None if self.row_weight is None else batch.column(self.row_weight).values.to_numpy()
        moments = {}
        n_stand_ins = Counter()
        for name, (scaling, low, high) in self.numbers.items():
            column = batch.column(name)
            moments[name] = Moments.of(
                (scaling.shaped(measurements(column)).clip(low, high) - scaling.centre) / scaling.spread, weights
            )
            if column.spec.stand_in is not None:
                n_stand_ins[name] = int(stand_ins(column).sum())
        levels = {name: Counter(dict(level_counts(batch.column(name).values).rows())) for name in self.categories}
        return Census(batch.n_rows, moments, n_stand_ins, levels)
