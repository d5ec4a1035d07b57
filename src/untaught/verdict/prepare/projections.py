"""Views of the table in a few dimensions, in which densities can be measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from untaught.cluster.latent_classes import LatentClasses
from untaught.core.arrays import Array, Matrix, Vector, product
from untaught.features.origin import Origin
from untaught.reduce.pca import pca
from untaught.verdict.prepare.dither import ColumnMap, coordinates, smooth

MOST_DIMENSIONS = 10
WIDE_DIMENSIONS = 15, 24
ROWS_A_DIMENSION = 20
MARKED_DROP = 1.3


@dataclass(frozen=True)
class Projection:
    """From a table's rows to a view."""

    maps: tuple[ColumnMap | LatentClasses, ...]
    mean: Vector
    axes: Matrix

    SHAPES = "mean:d axes:dk"

    def transform(self, rows: Array) -> Matrix:
        """Where each row lies, with its ties at their middles."""
        placed = coordinates(self.maps, rows)
        placed -= self.mean
        return product(placed, self.axes)


@dataclass(frozen=True)
class View:
    """The sample's rows, with their ties spread.

    `columns` are the same before they were turned, and `levels` any categories and few-level columns among those.
    """

    projection: Projection
    rows: Matrix
    columns: Matrix
    levels: Matrix | None = None


def make_views(rows: Array, origins: Sequence[Origin] | None) -> list[View]:
    """The measured columns alone, and then all columns: each whole or, if there are many, along its main axes."""
    smoothed = smooth(rows, origins)
    views = []
    if not smoothed.maps:
        return [View(Projection((), np.empty(0), np.empty((0, 1))), *np.zeros((2, len(rows), 1)))]
    for n_used in sorted({smoothed.n_measured, len(smoothed.maps)} - {0}):
        table = np.hstack(smoothed.blocks[:n_used]) if n_used > 1 else smoothed.blocks[0]
        mean = table.mean(axis=0)
        levels = smoothed.blocks[smoothed.n_measured : n_used]
        centred = table - mean
        for axes in _choices_of_axes(centred):
            projection = Projection(smoothed.maps[:n_used], mean, np.ascontiguousarray(axes))
            views.append(View(projection, centred @ axes, table, np.hstack(levels) if levels else None))
    return views


def _choices_of_axes(table: Matrix) -> list[Matrix]:
    """Widest first: a wide view, if the rows can fill one; the usual; and the axes before a marked drop in variance."""
    n_rows, n_columns = table.shape
    found = pca(table, min(WIDE_DIMENSIONS[1], n_columns, n_rows))
    rank = max(int(np.count_nonzero(found.variances > 1e-10 * found.variances[0])), 1)
    fillable = min(max(n_rows // ROWS_A_DIMENSION, 3), rank)
    sizes = [fillable] if fillable >= WIDE_DIMENSIONS[0] else []
    sizes.append(usual := min(fillable, MOST_DIMENSIONS))
    if n_columns > 3 and usual > 2:
        drops = found.variances[: usual - 1] / found.variances[1:usual]
        drops = np.r_[drops[:2].max(), drops[2:]]  # a view has at least two axes
        if drops.max() > MARKED_DROP:
            sizes.append(2 + int(drops.argmax()))
    return [np.eye(size) if size == n_columns else found.components[:size].T for size in sizes]
