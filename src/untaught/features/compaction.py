"""From a text's or a picture's long vector to a few coordinates, in which distance is the angle between two."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.features.numbers import Scaling, fit_scaling
from untaught.features.origin import Origin
from untaught.reduce.pca import pca

MOST_AXES = 24
MOST_FITTED_ROWS = 20_000
LEAST_FAMILIAR = 0.01


@dataclass(frozen=True)
class Compaction:
    """Unit length, the main axes, and unit length again. Together the coordinates have a variance of 1.

    That forgets how much of a vector lay off the axes, which is the very mark of a stray. So for finding anomalies,
    `unfamiliar` scales it into one more coordinate, with half of the say.
    """

    mean: Vector
    axes: Matrix
    stretch: Vector
    centre: Vector
    height: float
    unfamiliar: Scaling | None

    def origins(self, source: str) -> tuple[Origin, ...]:
        axes = tuple(Origin(source, "axis", f"{source} axis {at + 1}") for at in range(len(self.axes)))
        return (*axes, Origin(source, "number", f"{source} unfamiliar")) if self.unfamiliar else axes

    def apply(self, vectors: Matrix) -> Matrix:
        """A row for each vector. One of zeros or NaN has no direction, and gets NaN."""
        directions, strangeness = _project(vectors, self.mean, self.axes, self.stretch)
        rows = (directions - self.centre) * self.height
        return np.c_[rows, self.unfamiliar.apply(strangeness)] / np.sqrt(2) if self.unfamiliar else rows


def fit_compaction(vectors: Matrix, *, whitening: float = 0.0, for_anomalies: bool) -> Compaction | None:
    """Fit on the vectors of distinct items; None if they do not vary. A `whitening` of 1 makes the axes equal."""
    sample = vectors[:: -(-len(vectors) // MOST_FITTED_ROWS) or 1]
    units = unit_length(sample[sample.any(axis=1)])
    if len(units) < 2:
        return None
    # With as many axes as rows, every row would be as far from every other.
    found = pca(units, min(MOST_AXES, round(1.5 * len(units) ** 0.5), *units.shape))
    if not (varied := found.variances > 1e-9).any():
        return None
    axes, stretch = found.components[varied], found.variances[varied] ** (-whitening / 2)
    directions, strangeness = _project(sample, found.mean, axes, stretch)
    height = float(np.nanvar(directions, axis=0).sum() ** -0.5)
    unfamiliar = fit_scaling(strangeness, may_log=False) if for_anomalies else None
    return Compaction(found.mean, axes, stretch, np.nanmean(directions, axis=0), height, unfamiliar)


def unit_length(vectors: Matrix) -> Matrix:
    """In float64. Zeros stay zeros."""
    wide = vectors.astype(np.float64)
    return wide / np.maximum(np.linalg.norm(wide, axis=1, keepdims=True), 1e-12)


def _project(vectors: Matrix, mean: Vector, axes: Matrix, stretch: Vector) -> tuple[Matrix, Vector]:
    """Directions along the axes, and how little of each vector they hold. One shorter than 1 has lost some already."""
    units = unit_length(vectors)
    with serial_blas():
        along = (units - mean) @ axes.T
    off_axes = ((units - mean) ** 2).sum(axis=1) - (along**2).sum(axis=1)
    familiar = np.einsum("ij,ij->i", vectors, vectors) * (1 - off_axes).clip(0)
    directions = unit_length(along * stretch)
    directions[~units.any(axis=1)] = np.nan
    return directions, -np.log(familiar + LEAST_FAMILIAR).round(5)
