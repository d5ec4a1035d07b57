"""Views of the table in a few dimensions, in which densities can be measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector
from untaught.features.origin import Origin
from untaught.reduce.pca import pca
from untaught.verdict.smooth import ColumnMap, smooth

MOST_DIMENSIONS = 10
ROWS_A_DIMENSION = 20


@dataclass(frozen=True)
class Projection:
    """From a table's rows to a view."""

    maps: tuple[ColumnMap, ...]
    mean: Vector
    axes: Matrix

    def transform(self, rows: Array) -> Matrix:
        """Where each row lies, with its ties at their middles."""
        smoothed = np.concatenate([np.empty((0, len(rows))), *(each.apply(rows).T for each in self.maps)])
        return (smoothed.T - self.mean) @ self.axes


@dataclass(frozen=True)
class View:
    """The sample's rows, with their ties spread. `measured` views hold no categories or few-level columns."""

    projection: Projection
    rows: Matrix
    measured: bool


def make_views(rows: Array, origins: Sequence[Origin] | None) -> list[View]:
    """The measured columns alone, and then all columns: each whole or, if there are many, along its main axes."""
    smoothed, views = smooth(rows, origins), []
    if not smoothed.maps:
        return [View(Projection((), np.empty(0), np.empty((0, 1))), np.zeros((len(rows), 1)), True)]
    for n_used in sorted({smoothed.n_measured, len(smoothed.maps)} - {0}):
        table = np.hstack(smoothed.blocks[:n_used])
        mean = table.mean(axis=0)
        for axes in _choices_of_axes(table - mean):
            projection = Projection(smoothed.maps[:n_used], mean, np.ascontiguousarray(axes))
            views.append(View(projection, (table - mean) @ axes, n_used == smoothed.n_measured))
    return views


def _choices_of_axes(table: Matrix) -> list[Matrix]:
    """As many main axes as the rows can fill; and fewer, up to where their variance drops most."""
    n_rows, n_columns = table.shape
    most = min(MOST_DIMENSIONS, max(n_rows // ROWS_A_DIMENSION, 3), n_columns, n_rows)
    found = pca(table, min(most + 1, n_columns, n_rows))
    rank = max(int(np.count_nonzero(found.variances > 1e-10 * found.variances[0])), 1)
    most, axes = min(most, rank), found.components.T
    whole = np.eye(n_columns) if most == n_columns else axes[:, :most]
    if most <= 2 or n_columns <= 3:
        return [whole]
    drops = found.variances[1 : most - 1] / found.variances[2:most]
    return [whole, axes[:, : 2 + drops.argmax()]]
