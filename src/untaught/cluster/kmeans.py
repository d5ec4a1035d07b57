"""k-means: Lloyd's algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Labels, Matrix, Vector, as_matrix, as_weights
from untaught.core.errors import InputError, require_choice, require_count
from untaught.core.seeds import Seed, generator


@dataclass(frozen=True)
class Centroids:
    """The centres of a fit, which is all that placing new rows needs."""

    centres: Matrix
    metric: str = "euclidean"

    def predict(self, rows: Any) -> Labels:
        """Each row's nearest centre; of several, the first."""
        return _squares(as_matrix(rows), self.centres).argmin(axis=0).astype(np.int32)


@dataclass(frozen=True)
class KMeansFit:
    """A k-means fit. `history` is the loss after each assignment, and ends at `inertia`."""

    labels: Labels
    model: Centroids
    inertia: float
    history: Vector
    n_iter: int

    @property
    def n_found(self) -> int:
        """The clusters that hold rows: fewer than k only where there are fewer distinct rows."""
        return int(np.count_nonzero(np.bincount(self.labels)))


def _squares(rows: Matrix, centres: Matrix) -> Matrix:
    return np.array([np.einsum("ij,ij->i", gap := rows - centre, gap) for centre in centres])


def kmeans(
    rows: Any,
    k: int,
    *,
    weights: Any = None,
    metric: str = "euclidean",
    init: Any = "auto",
    n_init: int = 1,
    max_iter: int = 300,
    tol: float = 1e-4,
    seed: Seed = 0,
) -> KMeansFit:
    """Move each of `k` centres to the mean of its rows until no row changes group."""
    rows, rng = as_matrix(rows), generator(seed)
    require_choice("metric", metric, ["euclidean"])
    if require_count("k", k) > len(rows):
        raise InputError(f"There are only {len(rows):,} rows for {k:,} clusters.")
    mass = np.ones(len(rows)) if weights is None else np.asarray(as_weights(weights, len(rows)))
    starts = [_seed(rows, mass, k, rng) if isinstance(init, str) else np.array(init, float) for _ in range(n_init)]
    return min((_lloyd(rows, mass, start, max_iter, tol) for start in starts), key=lambda fit: fit.inertia)


def _seed(rows: Matrix, mass: Vector, k: int, rng: np.random.Generator) -> Matrix:
    chosen, closest = [], np.full(len(rows), np.inf)
    for _ in range(k):
        odds = mass * closest if chosen and closest @ mass > 0 else mass
        trials = rng.choice(len(rows), 5, p=odds / odds.sum())
        after = np.minimum(_squares(rows, rows[trials].astype(float)), closest)
        best = (after @ mass).argmin()
        chosen.append(trials[best])
        closest = after[best]
    return rows[chosen].astype(float)


def _lloyd(rows: Matrix, mass: Vector, centres: Matrix, max_iter: int, tol: float) -> KMeansFit:
    history = []
    while True:
        squares = _squares(rows, centres)
        labels = squares.argmin(axis=0).astype(np.int32)
        history.append(float(squares.min(axis=0) @ mass))
        if len(history) > max_iter or (len(history) > 1 and history[-2] - history[-1] <= tol * history[-1]):
            return KMeansFit(labels, Centroids(centres), history[-1], np.array(history), len(history) - 1)
        for cluster in np.unique(labels[mass > 0]):
            members = labels == cluster
            centres[cluster] += np.average(rows[members] - centres[cluster], axis=0, weights=mass[members])
