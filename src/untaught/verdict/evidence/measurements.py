"""Everything that is measured in one view, before anything is decided."""

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.core.arrays import Array, Indices, Labels, Matrix
from untaught.core.pool import unlocked_property
from untaught.verdict.evidence.components import Pieces, cut_into_cells, fit_pieces, pieces_of
from untaught.verdict.evidence.dip_test import LOW, Dips
from untaught.verdict.evidence.graph_components import communities
from untaught.verdict.evidence.knn_graph import Graph, neighbour_graph
from untaught.verdict.evidence.saddle_test import Passes, find_passes
from untaught.verdict.evidence.unimodal_null import unimodal_score
from untaught.verdict.prepare.projections import MOST_DIMENSIONS

CHAIN = range(2, 13)
FEWEST_IN_PIECE = 5.5
FEWEST_FOR_UNIMODAL = 20


class Measurements:
    """The passes in the neighbour graph, and the Gaussian pieces with the dips between them, each on demand."""

    def __init__(self, rows: Matrix) -> None:
        self.rows = rows
        self._gains: dict[bytes, float] = {}  # a region is judged once for proof, and again to count its groups

    @unlocked_property
    def graph(self) -> Graph:
        return neighbour_graph(self.rows)

    @unlocked_property
    def passes(self) -> list[Passes]:
        return find_passes(self.graph)

    @unlocked_property
    def cells(self) -> Labels:
        return cut_into_cells(self.rows)

    @unlocked_property
    def pieces(self) -> Pieces:
        if self.rows.shape[1] > MOST_DIMENSIONS:
            return pieces_of(self.rows, communities(self.graph))
        return fit_pieces(self.rows, self.cells)

    @unlocked_property
    def mixture(self) -> Mixture:
        """The pieces, without the strays."""
        whole = self.pieces.mixture
        kept = self.pieces.sizes >= min(FEWEST_IN_PIECE, self.pieces.sizes.max())
        return Mixture.of("full", whole.weights[kept], whole.means[kept], whole.covariances[kept])

    @unlocked_property
    def dips(self) -> Dips:
        return Dips(self.rows, self.mixture)

    @property
    def own_shape(self) -> float:
        """The share of a piece's covariance that is its own, and not the typical one."""
        return float(np.mean(self.pieces.sizes / (self.pieces.sizes + self.pieces.prior.strength)))

    @property
    def alike(self) -> bool:
        """Whether the pieces have one shape. Populations often do; the tiles of a single odd shape seldom."""
        return self.own_shape < 0.5

    @property
    def could_be_one_band(self) -> bool:
        """Whether one mode along an arc beats a chain of pieces. Chance gaps come easily in such a band."""
        n_pieces = len(self.dips.sizes)
        chain = n_pieces in CHAIN and self._may_curve(n_pieces) and self.rows.shape[1] <= 3
        return chain and self.gain_over_unimodal(np.ones(len(self.rows), bool)) < 0

    def gain_over_unimodal(self, inside: Array) -> float:
        """By how many nats, after BIC's penalty, the pieces describe the rows `inside` better than one mode does."""
        if (key := inside.tobytes()) not in self._gains:
            self._gains[key] = self._gain(inside)
        return self._gains[key]

    def _gain(self, inside: Array) -> float:
        n_rows = np.count_nonzero(inside)
        n_columns = self.rows.shape[1]
        if n_rows < FEWEST_FOR_UNIMODAL:
            return -np.inf
        piece_of, log_density = self._scores
        sizes = self.pieces.sizes
        held = np.bincount(piece_of[inside], minlength=len(sizes)) > sizes / 2
        if (n_pieces := int(np.count_nonzero(held))) < 2:
            return -np.inf
        n_free = (n_pieces - 1) * (1 + n_columns + self.own_shape * n_columns * (n_columns + 1) / 2)
        log_likelihood = log_density[inside].sum() + n_rows * np.log(len(inside) / n_rows)
        rival = unimodal_score(self.rows[inside], self.pieces.mixture.means[held], may_curve=self._may_curve(n_pieces))
        return float(log_likelihood - n_free * np.log(n_rows) / 2 - rival)

    def _may_curve(self, n_pieces: int) -> bool:
        """Any three pieces lie on a circle, so they suggest an arc only where they are turned, each its own way."""
        return n_pieces > 3 or not self.alike

    def elongation(self, pieces: Indices) -> float:
        """How much longer than wide `pieces` are, where their average is round. It is high along a winding strand."""
        covariances = self.mixture.covariances[pieces]
        weights = self.mixture.weights[pieces]
        whiten = np.linalg.inv(np.linalg.cholesky(np.tensordot(weights, covariances, 1)))
        variances = np.maximum(np.linalg.eigvalsh(whiten @ covariances @ whiten.T), 1e-300)
        ratios = variances[:, -1] / variances[:, 0 if self.rows.shape[1] <= 3 else -2]
        return float(np.exp(np.average(np.log(ratios), weights=weights) / 2))

    def cross(self, pieces: Indices) -> bool:
        """Whether two `pieces` of like height cross in their middles, or more meet in one place. No curve does."""
        means = self.mixture.means[pieces]
        precisions = self.mixture.precisions[pieces]
        gaps = means - np.linalg.solve(precisions.sum(axis=0), np.einsum("kij,kj->i", precisions, means))
        farthest = np.sqrt(np.einsum("ki,kij,kj->k", gaps, precisions, gaps).max())
        return bool(farthest < (1 if len(pieces) == 2 else 2.5) and np.ptp(self.dips.heights[pieces]) < 2 * LOW)

    @unlocked_property
    def _scores(self) -> tuple[Array, Array]:
        return self.pieces.mixture.predict(self.rows), self.pieces.mixture.log_density(self.rows)
