"""Placing rows in the groups that were found."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.cluster.gaussians import Block, Mixture
from untaught.core.arrays import Array, Labels, Matrix, Vector, as_matrix, require_width
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.pool import run_rows
from untaught.core.stored import is_within
from untaught.verdict.prepare.projections import Projection

BLOCK_CELLS = 2**19
# confidence halves this many nats below the density at that share of the rows
FRINGE_SHARE = 0.01
BEYOND_FRINGE = 4.0


def _without_small_pieces(mixture: Mixture, groups: Array, n_rows: int) -> tuple[Mixture, Array]:
    """The mean of very few rows gives them away. A group of nothing but such pieces keeps one, at its own mean."""
    kept = (mixture.weights * n_rows).round() >= FEWEST_SHARING
    if kept.all():
        return mixture, groups
    weights = mixture.weights.copy()
    means = mixture.means.copy()
    for group in np.setdiff1d(groups, groups[kept]):
        pieces = np.flatnonzero(groups == group)
        largest = pieces[weights[pieces].argmax()]
        means[largest] = np.average(means[pieces], axis=0, weights=weights[pieces])
        weights[largest] = weights[pieces].sum()
        kept[largest] = True
    covariances = mixture.covariances if mixture.covariance == "tied" else mixture.covariances[kept]
    return Mixture.of(mixture.covariance, weights[kept], means[kept], covariances), groups[kept]


@dataclass(frozen=True)
class PieceModel:
    """Gaussian pieces, each of which belongs to a group. Enough of them follow any shape, and no row is kept."""

    n_columns: int
    projection: Projection
    mixture: Mixture
    groups: Labels
    fringe: float

    @classmethod
    def of(cls, n_columns: int, projection: Projection, mixture: Mixture, groups: Array, view: Matrix) -> "PieceModel":
        """The model for pieces that were fitted to the rows of `view`."""
        mixture, groups = _without_small_pieces(mixture, groups, len(view))
        fringe = float(np.quantile(mixture.log_density(view), FRINGE_SHARE)) - BEYOND_FRINGE
        return cls(n_columns, projection, mixture, groups.astype(np.int32), fringe)

    def predict(self, rows: Any) -> Labels:
        """Each row's likeliest group."""
        return self.place(rows)[0]

    def confidence(self, rows: Any) -> Vector:
        """The probability of that group, from 0 to 1. It falls for a row between groups, or far from all of them."""
        return self.place(rows)[1]

    def place(self, data: Any) -> tuple[Labels, Vector]:
        """`predict` and `confidence`, in one pass."""
        rows = as_matrix(data)
        require_width(rows, self.n_columns)
        if not self.groups.any():
            return np.zeros(len(rows), np.int32), np.ones(len(rows))
        order = np.argsort(self.groups, kind="stable")
        names, starts = np.unique(self.groups[order], return_index=True)

        def work(start: int, stop: int, _: int) -> Matrix:
            scores = Block(self.projection.transform(rows[start:stop])).under(self.mixture)
            inside = (1 + np.tanh((scores.log_density - self.fringe) / 2)) / 2
            if len(names) == len(order):  # each piece is a group
                likeliest = scores.likeliest.astype(np.int64)
                labels, share = self.groups[likeliest], np.square(scores.roots[likeliest, np.arange(stop - start)])
            else:
                shares = np.add.reduceat(np.square(scores.roots[order, : stop - start]), starts)
                labels, share = names[shares.argmax(axis=0)], shares.max(axis=0)
            return np.array([labels, np.minimum(share * inside, 1)])

        block_rows = max(BLOCK_CELLS // max(len(self.groups), len(self.projection.mean), 32), 256)
        with serial_blas():
            labels, confidence = np.hstack(run_rows(work, len(rows), block_rows, "Placing rows"))
        return labels.astype(np.int32), confidence

    def renamed(self, names: Array) -> "PieceModel":
        """The same pieces, with group g called `names[g]`. One group needs none, so it keeps no piece's mean."""
        groups = names[self.groups].astype(np.int32)
        if groups.any():
            return replace(self, groups=groups)
        blank = Mixture.of("spherical", np.ones(1), np.zeros_like(self.mixture.means[:1]), np.ones(1))
        return replace(self, mixture=blank, groups=groups[:1])

    def only(self, wanted: Array) -> "PieceModel":
        """Without the pieces of the groups that are not `wanted`."""
        whole = self.mixture
        kept = wanted[self.groups]
        mixture = Mixture.of(whole.covariance, whole.weights[kept], whole.means[kept], whole.covariances[kept])
        return replace(self, mixture=mixture, groups=self.groups[kept])

    def is_sound(self) -> bool:
        k, d = self.mixture.means.shape
        fits = self.projection.axes.shape[1] == d and len(self.groups) == k and is_within(self.groups, k)
        return fits or not self.groups.any()  # one group needs no pieces
