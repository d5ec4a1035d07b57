"""What the pieces of a mixture have in common: each covariance is drawn towards a typical one.

It is drawn by as much as the data asks for. That one rule spans equal and free covariances, and keeps small pieces in
many columns sound.
"""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector
from untaught.kernels.wishart import invert, weigh

FLOOR = 1e-8  # on variances, in a view whose columns span about 1
PULLS = 4.0 ** np.arange(6)  # the weights, in rows, that the typical covariance may have beside a piece's own


@dataclass(frozen=True)
class Prior:
    """An inverse Wishart prior on covariances, and a Gaussian one on means."""

    typical: Matrix
    strength: float
    spread: float  # the log-determinant of the covariance of all rows

    def covariances(self, sizes: Array, scatters: Array) -> Array:
        return (scatters + self.strength * self.typical) / (sizes + self.strength)[:, None, None]

    def evidence(self, sizes: Array, scatters: Array) -> Array:
        """For each piece, the log-probability of its rows with its parameters integrated out, up to a constant."""
        scale = self.strength * self.typical
        evidence = _inverted(scale + scatters)[1]
        volume = _inverted(scale[None])[1][0]
        weigh(sizes, len(scale), self.strength, (self.spread - self.strength * volume) / 2, evidence)
        return evidence


def spread_of(rows: Matrix) -> float:
    """The `spread` of a prior for these rows."""
    return float(np.linalg.slogdet(np.cov(rows.T) + FLOOR * np.eye(rows.shape[1]))[1])


def fit_prior(sizes: Array, scatters: Array, spread: float) -> Prior:
    """The prior under which the pieces are likeliest."""
    n_columns = scatters.shape[1]
    freedoms = np.maximum(sizes - 1, 0)
    typical = scatters.sum(axis=0) / max(sizes.sum() - len(sizes), 1) + FLOOR * np.eye(n_columns)
    best = Prior(typical, np.inf, spread)
    most = -np.inf
    for strength in (n_columns + PULLS[::-1]).tolist():
        precisions = _inverted(Prior(typical, strength, spread).covariances(freedoms, scatters))[0]
        typical = _inverted(precisions.sum(axis=0, keepdims=True) / len(sizes))[0][0]
        prior = Prior(typical, strength, spread)
        if (evidence := prior.evidence(sizes, scatters).sum()) < most - 2:
            break
        if evidence > most:
            best = prior
            most = evidence
    return best


def _inverted(matrices: Array) -> tuple[Array, Vector]:
    """The inverses and the log-determinants of `matrices`, which are used up."""
    matrices = np.ascontiguousarray(matrices)
    log_determinants = np.empty(len(matrices))
    invert(matrices, log_determinants)
    return matrices, log_determinants
