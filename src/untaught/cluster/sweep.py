"""k-means for several k at once: the elbow curve and the silhouettes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.kmeans import KMeansFit, checked_points, fit_from
from untaught.cluster.lloyd.starts import merged_starts
from untaught.core.arrays import Vector, as_matrix
from untaught.core.errors import require_count
from untaught.core.seeds import Seed, generator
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
    """Fit k-means to dense rows for 1 and each of `ks`, in time that is linear in the rows.

    The fits share one sample and one seeding, and the silhouettes share one pass over the pairs. Above
    `SILHOUETTE_ROWS` rows, that pass is over a stratified sample, and `sampled` is True.

    Parameters
    ----------
    rows : array-like of shape (n_samples, n_features)
        The rows.
    ks : iterable of int
        The numbers of clusters to try.
    metric : {"euclidean", "cosine", "manhattan"}, default="euclidean"
        The distance.
    seed : int, RandomState, Generator or None, default=0
        Seeds the starts and the sample.

    Returns
    -------
    Sweep
        For each of its `ks`, one of `inertias`, `silhouettes` and `fits`.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught.cluster.sweep import sweep
    >>> found = sweep([[0], [1], [10], [11], [20], [21]], range(2, 5))
    >>> found.ks, found.inertias, found.ks[np.nanargmax(found.silhouettes)]
    ((1, 2, 3, 4), array([401.5, 101.5,   1.5,   1. ]), 3)
    """
    rows = as_matrix(rows, check_finite=False)
    rng = generator(seed)
    ks = tuple(sorted({1, *(require_count("The number of clusters", k) for k in ks)}))
    points = checked_points(rows, ks[-1], metric)
    fits = tuple(fit_from(points, start) for start in merged_starts(points, ks[::-1], rng))[::-1]
    silhouettes = np.full(len(ks), np.nan)
    if split := [at for at, fit in enumerate(fits) if fit.n_found > 1]:
        silhouettes[split] = mean_silhouettes(rows, [fits[at].labels for at in split], metric, SILHOUETTE_ROWS, rng)
    return Sweep(ks, np.array([fit.inertia for fit in fits]), silhouettes, fits, len(rows) > SILHOUETTE_ROWS)
