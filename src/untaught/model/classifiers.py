"""Classes that do not follow the groups, learnt from the labelled rows themselves.

The rules are ours as a saved model holds arrays alone, and neither `explore` nor `apply` imports scikit-learn.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import make_space

MOST_NEIGHBOURS = 7


@dataclass(frozen=True)
class LinearRule:
    """A score for each class, which is linear in the encoded row."""

    slopes: Matrix
    offsets: Vector
    n_rows_held: int = 0  # those of the classes so small that their slopes give them away

    SHAPES = "slopes:DK offsets:K"

    def predict(self, rows: Matrix) -> Labels:
        """The class with the highest score."""
        with serial_blas():
            return (rows @ self.slopes + self.offsets).argmax(axis=1).astype(np.int32)


@dataclass(frozen=True)
class NeighbourRule:
    """The nearest labelled rows vote, and a nearer one has more say."""

    index: NeighbourIndex
    labels: Labels
    k: int

    def predict(self, rows: Matrix) -> Labels:
        """The class with the most votes."""
        nearest = self.index.nearest(rows, self.k)
        classes = self.labels[nearest.indices]
        weights = 1 / (nearest.distances + 1e-9)
        support = np.column_stack([(weights * (classes == each[:, None])).sum(axis=1) for each in classes.T])
        return classes[np.arange(len(rows)), support.argmax(axis=1)]

    def is_sound(self) -> bool:
        return 0 < self.k <= min(len(self.labels), 100) and len(self.labels) == len(self.index.anchors)


@dataclass(frozen=True)
class Classifier:
    """A rule, and the names of its classes. It has no say in the real groups that held no labelled row."""

    names: tuple[str, ...]
    rule: LinearRule | NeighbourRule
    unlabelled: Labels

    def guess(self, rows: Matrix) -> pl.Series:
        """The rule's class for each row."""
        return pl.Series(self.names).gather(self.rule.predict(rows))

    def abstains(self, groups: Labels) -> Array:
        """Which rows lie in those groups."""
        return np.isin(groups, self.unlabelled)


def fit_discriminant(rows: Matrix, classes: Labels) -> LinearRule:
    """Fisher's discriminant. Its covariance is drawn towards a sphere, and the more so with few rows."""
    sizes = np.bincount(classes)
    with serial_blas():
        means = np.eye(len(sizes))[classes].T @ rows / np.maximum(sizes, 1)[:, None]
        _, lengths, axes = np.linalg.svd(rows - means[classes], full_matrices=False)
        ridge = float(rows.var(axis=0).sum()) or 1.0
        centre = rows.mean(axis=0)
        gaps = (means - centre).T
        slopes = gaps - axes.T @ (axes @ gaps * (lengths**2 / (lengths**2 + ridge))[:, None])
        slopes *= (len(rows) + min(rows.shape)) / ridge
        offsets = np.log(np.maximum(sizes, 1)) - centre @ slopes - (gaps * slopes).sum(axis=0) / 2
    return LinearRule(slopes, np.where(sizes > 0, offsets, -1e300), int(sizes[sizes < FEWEST_SHARING].sum()))


def fit_neighbours(rows: Matrix, classes: Labels) -> NeighbourRule:
    """More of them vote where each class has more rows."""
    k = int(np.clip(np.sqrt(len(rows) / (classes.max() + 1)) / 1.5, 1, MOST_NEIGHBOURS))
    return NeighbourRule(NeighbourIndex(make_space(rows).keep()), classes, k)
