"""From a text's or a picture's long vector to a few coordinates."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.features.origin import Origin
from untaught.reduce.pca import pca

MOST_AXES = 48
MOST_FITTED_ROWS = 20_000


@dataclass(frozen=True)
class Axes:
    """The main axes of unit vectors. Each is stretched, and with `on_sphere` the result has unit length again."""

    mean: Vector
    directions: Matrix
    stretch: Vector
    on_sphere: bool

    SHAPES = "mean:d directions:kd stretch:k"

    def project(self, vectors: Matrix) -> Matrix:
        """The places along the axes. A vector of zeros has no direction, and gets NaN."""
        units = unit_length(vectors)
        with serial_blas():
            places = (units - self.mean) @ self.directions.T * self.stretch
        places[~units.any(axis=1)] = np.nan
        return unit_length(places) if self.on_sphere else places


@dataclass(frozen=True)
class Compaction:
    """Coordinates along the main axes, which together have a variance of 1."""

    axes: Axes
    centre: Vector
    height: float

    def origins(self, source: str, weight: float, *, by_chance: bool = False) -> tuple[Origin, ...]:
        numbers = range(1, len(self.centre) + 1)
        return tuple(Origin(source, "axis", f"{source} axis {number}", weight, by_chance) for number in numbers)

    def apply(self, vectors: Matrix, places: Indices) -> Matrix:
        """One row for each origin, from each row's place among `vectors`. A blank, at -1, favours no group: it is 0."""
        rows = np.nan_to_num((self.axes.project(vectors) - self.centre) * self.height)
        return np.pad(rows, ((0, 1), (0, 0)))[places].T


def fit_compaction(
    vectors: Matrix, *, most_axes: int = MOST_AXES, whitening: float = 0.0, on_sphere: bool = False
) -> Compaction | None:
    """Fit on the vectors of distinct items; None if they do not vary. A `whitening` of 1 makes the axes equal."""
    sample = vectors[:: -(-len(vectors) // MOST_FITTED_ROWS) or 1]
    units = unit_length(sample[sample.any(axis=1)])
    if len(units) < 2:
        return None
    # With as many axes as rows, every row would be as far from every other.
    found = pca(units, min(most_axes, round(1.5 * len(units) ** 0.5), *units.shape))
    if not (varied := found.variances > 1e-9).any():
        return None
    axes = Axes(found.mean, found.components[varied], found.variances[varied] ** (-whitening / 2), on_sphere)
    places = axes.project(units)
    return Compaction(axes, places.mean(axis=0), float(places.var(axis=0).sum() ** -0.5))


def unit_length(vectors: Matrix) -> Matrix:
    """In float64. Zeros stay zeros."""
    wide = vectors.astype(np.float64)
    return wide / np.maximum(np.linalg.norm(wide, axis=1, keepdims=True), 1e-12)
