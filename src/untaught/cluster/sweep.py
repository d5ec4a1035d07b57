"""k-means for several k at once: the elbow curve and the silhouettes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.kmeans import KMeansFit, kmeans
from untaught.core.arrays import Vector, as_matrix
from untaught.core.seeds import Seed
from untaught.metrics.silhouette import mean_silhouettes

SILHOUETTE_ROWS = 10_000  # above this, the silhouettes are those of a stratified sample of about this size


@dataclass(frozen=True)
class Sweep:
    """One entry for each of `ks`, which rise from 1. A fit with a single cluster has a silhouette of NaN."""

    ks: tuple[int, ...]
    inertias: Vector
    silhouettes: Vector
    fits: tuple[KMeansFit, ...]
    sampled: bool

    def fit(self, k: int) -> KMeansFit:
        """The fit with `k` clusters."""
        return self.fits[self.ks.index(k)]


def sweep(rows: Any, ks: Iterable[int], *, metric: str = "euclidean", seed: Seed = 0) -> Sweep:
    """Fit k-means for 1 and each of `ks`."""
    rows, ks = as_matrix(rows), tuple(sorted({1, *map(int, ks)}))
    fits = tuple(kmeans(rows, k, metric=metric, seed=seed) for k in ks)
    silhouettes = np.full(len(ks), np.nan)
    if split := [at for at, fit in enumerate(fits) if fit.n_found > 1]:
        silhouettes[split] = mean_silhouettes(rows, [fits[at].labels for at in split], metric, SILHOUETTE_ROWS, seed)
    return Sweep(ks, np.array([fit.inertia for fit in fits]), silhouettes, fits, len(rows) > SILHOUETTE_ROWS)
