"""Columns that become several coordinates at once. Each block has a variance of 1 in all, as one number has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.stored import are_finite
from untaught.features.levels import RARE_SHARE
from untaught.features.numbers import FEWEST_IN_ONE_UNIT, TAIL
from untaught.features.origin import FARTHEST, Origin
from untaught.tables.plain import MOST_LABELS, places_of
from untaught.tables.table import Column

MOST_MEASURED_CELLS = 2**23  # of a column of vectors; more would not change its centre or its spread


@dataclass(frozen=True)
class CircleCoder:
    """A cyclic column as the cosine and the sine of its angle."""

    source: str
    weight: float
    radius: float

    treatment = "Placed round a circle."

    @classmethod
    def fit(cls, column: Column, weight: float) -> "CircleCoder":
        points = _on_unit_circle(column)
        known = points[:, ~np.isnan(points[0])]
        spread = float(np.sqrt(known.var(axis=1).sum())) if known.size else 0.0
        return cls(column.spec.name, weight, 1 / spread if spread > 1e-9 else 1.0)

    @property
    def origins(self) -> tuple[Origin, ...]:
        return tuple(Origin(self.source, "turn", f"{self.source} ({side})", self.weight) for side in ("cos", "sin"))

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return _on_unit_circle(column) * (self.radius * self.weight)


def _on_unit_circle(column: Column) -> Matrix:
    angles = places_of(column) * (2 * np.pi / column.spec.period)
    return np.array([np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class SetCoder:
    """A set, with a coordinate for each common label. A blank is a set with none."""

    source: str
    weight: float
    labels: tuple[str, ...]
    height: float
    n_left_out: int

    @classmethod
    def fit(cls, column: Column, weight: float, fewest_rows: int = FEWEST_SHARING) -> "SetCoder":
        """A label that all rows have, or all but a few, says as little as one that few have."""
        n_rows = len(column.values)
        counts = column.label_counts()
        least = max(fewest_rows, RARE_SHARE * max(counts.values(), default=0))
        labels = [label for label in column.spec.levels if least <= counts.get(label, 0) <= n_rows - fewest_rows]
        labels = labels[:MOST_LABELS]
        shares = np.array([counts[label] for label in labels]) / n_rows
        height = 1 / np.sqrt(max(shares @ (1 - shares), FARTHEST**-2))
        return cls(column.spec.name, weight, tuple(labels), float(height), len(counts) - len(labels))

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        return tuple(Origin(self.source, "number", f"{self.source} has {label}", self.weight) for label in self.labels)

    @property
    def treatment(self) -> str:
        return f"{self.n_left_out:,} of them are too rare or too common to count." if self.n_left_out else ""

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return label_marks(column, self.labels) * (self.height * self.weight)


def label_marks(column: Column, labels: tuple[str, ...]) -> Array:
    """A row for each of `labels`, true in the cells of a set that hold it."""
    pairs = column.values.to_frame("label").with_row_index("row").explode("label")
    pairs = pairs.with_columns(pl.col("label").cast(pl.Enum(labels), strict=False).to_physical()).drop_nulls()
    marks = np.zeros((len(labels), len(column.values)), bool)
    marks[pairs["label"].to_numpy(), pairs["row"].to_numpy()] = True
    return marks


@dataclass(frozen=True)
class VectorCoder:
    """A vector, moved and scaled as a whole, so its distances keep their proportions."""

    source: str
    weight: float
    centre: Vector
    spread: float

    treatment = "Scaled as a whole."
    SHAPES = "centre:D"

    @classmethod
    def fit(cls, column: Column, weight: float) -> "VectorCoder":
        """Wild rows are held to a fence while the spread is measured, so that they do not flatten the rest."""
        filled = column.values.drop_nulls()
        step = len(filled) * column.spec.n_dimensions // MOST_MEASURED_CELLS + 1
        vectors = vectors_of(Column(column.spec, filled.gather_every(step)))
        centre = np.nansum(vectors, axis=0) / np.maximum((~np.isnan(vectors)).sum(axis=0), 1)
        offsets = np.nan_to_num(vectors - centre)
        unit = float(np.abs(offsets).max(initial=0.0)) or 1.0  # squares of the numbers themselves might overflow
        lengths = np.linalg.norm(offsets / unit, axis=1)
        fence = 2 * np.quantile(lengths, 1 - TAIL, method="lower") if len(lengths) else 0.0
        spread = float(np.sqrt(np.mean(lengths.clip(max=fence or None) ** 2))) * unit if len(lengths) else 0.0
        return cls(column.spec.name, weight, centre, spread or 1.0)

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        """A few numbers may each have ties or a shape of their own. Many are seen only together."""
        kind = "number" if len(self.centre) < FEWEST_IN_ONE_UNIT else "coordinate"
        return tuple(Origin(self.source, kind, f"{self.source}[{at}]", self.weight) for at in range(len(self.centre)))

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return ((vectors_of(column) - self.centre) * (self.weight / self.spread)).T

    def is_sound(self) -> bool:
        return are_finite(self.centre) and 0 < self.spread < np.inf


def vectors_of(column: Column) -> Array:
    """A row for each cell, with NaN for a blank."""
    return column.values.to_numpy().astype(np.float64, copy=False).reshape(-1, column.spec.n_dimensions)


BlockCoder = CircleCoder | SetCoder | VectorCoder
