"""From a text's or a picture's long vector to a few coordinates."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.features.numbers import Scaling, fit_scaling
from untaught.features.origin import Origin
from untaught.reduce.pca import pca

MOST_AXES = 48
MOST_FITTED_ROWS = 20_000
LEAST_FAMILIAR = 0.01


@dataclass(frozen=True)
class Axes:
    """The main axes of unit vectors. Each is stretched, and with `on_sphere` the result has unit length again."""

    mean: Vector
    directions: Matrix
    stretch: Vector
    on_sphere: bool

    def project(self, vectors: Matrix) -> tuple[Matrix, Vector]:
        """Places along the axes, and how little of each vector they hold. One shorter than 1 has lost some already."""
        units = unit_length(vectors)
        with serial_blas():
            along = (units - self.mean) @ self.directions.T
        off_axes = ((units - self.mean) ** 2).sum(axis=1) - (along**2).sum(axis=1)
        familiar = np.einsum("ij,ij->i", vectors, vectors) * (1 - off_axes).clip(0)
        places = unit_length(along * self.stretch) if self.on_sphere else along * self.stretch
        places[~units.any(axis=1)] = np.nan
        return places, -np.log(familiar + LEAST_FAMILIAR).round(5)


@dataclass(frozen=True)
class Compaction:
    """Coordinates along the main axes, which together have a variance of 1.

    They forget how much of a vector lay off the axes, which is the very mark of a stray. So for finding anomalies,
    `unfamiliar` scales that into one more coordinate, with half of the say.
    """

    axes: Axes
    centre: Vector
    height: float
    unfamiliar: Scaling | None

    def origins(self, source: str, weight: float, *, by_chance: bool = False) -> tuple[Origin, ...]:
        axes = (Origin(source, "axis", f"{source} axis {at + 1}", weight, by_chance) for at in range(len(self.centre)))
        return (*axes, Origin(source, "number", f"{source} unfamiliar", weight)) if self.unfamiliar else (*axes,)

    def apply(self, vectors: Matrix) -> Matrix:
        """A row for each vector. One of zeros has no direction, and gets NaN."""
        places, strangeness = self.axes.project(vectors)
        rows = (places - self.centre) * self.height
        return np.c_[rows, self.unfamiliar.apply(strangeness)] / np.sqrt(2) if self.unfamiliar else rows


def fit_compaction(
    vectors: Matrix, *, for_anomalies: bool, whitening: float = 0.0, on_sphere: bool = False
) -> Compaction | None:
    """Fit on the vectors of distinct items; None if they do not vary. A `whitening` of 1 makes the axes equal."""
    sample = vectors[:: -(-len(vectors) // MOST_FITTED_ROWS) or 1]
    units = unit_length(sample[sample.any(axis=1)])
    if len(units) < 2:
        return None
    # With as many axes as rows, every row would be as far from every other.
    found = pca(units, min(MOST_AXES, round(1.5 * len(units) ** 0.5), *units.shape))
    if not (varied := found.variances > 1e-9).any():
        return None
    axes = Axes(found.mean, found.components[varied], found.variances[varied] ** (-whitening / 2), on_sphere)
    places, strangeness = axes.project(sample)
    unfamiliar = fit_scaling(strangeness, may_log=False) if for_anomalies else None
    return Compaction(axes, np.nanmean(places, axis=0), float(np.nanvar(places, axis=0).sum() ** -0.5), unfamiliar)


def unit_length(vectors: Matrix) -> Matrix:
    """In float64. Zeros stay zeros."""
    wide = vectors.astype(np.float64)
    return wide / np.maximum(np.linalg.norm(wide, axis=1, keepdims=True), 1e-12)
