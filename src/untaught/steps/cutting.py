"""The one way to cut rows into segments. `explore`, `rfm` and `segment-models` differ in what they cut, and how far."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.cluster.kmeans import Centroids, kmeans
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.order import rank_labels

MOST_FITTED_ROWS = 20_000


@dataclass(frozen=True)
class Cut:
    """Segments from the largest, with none that is empty. `inertia` is that of the fit."""

    centroids: Centroids
    labels: Labels
    inertia: float

    @cached_property
    def sizes(self) -> Indices:
        """The rows in each segment."""
        return np.bincount(self.labels)


def fitted_rows(members: Indices, rng: np.random.Generator) -> Indices:
    """Enough of these rows to place the centres."""
    return members if len(members) <= MOST_FITTED_ROWS else rng.choice(members, MOST_FITTED_ROWS, replace=False)


def cut_segments(
    sample: Matrix, k: int, *, seed: int, init: Any = "auto", n_init: int = 1, weights: Vector | None = None
) -> Cut:
    """Up to `k` segments, by k-means."""
    fit = kmeans(sample, min(k, len(sample)), weights=weights, init=init, n_init=n_init, seed=seed)
    ranks = rank_labels(fit.labels)
    return Cut(_in_order(fit.model, ranks), ranks[fit.labels], fit.inertia)


def settled_on(rows: Matrix, centroids: Centroids, fewest_rows: float = 0) -> Centroids:
    """The segments by their size in `rows`. The smallest goes to its neighbours while it is under `fewest_rows`."""
    while True:
        labels = centroids.predict(rows)
        sizes = np.bincount(labels, minlength=len(centroids.centres))
        if sizes.min() >= fewest_rows or len(sizes) == 1:
            return _in_order(centroids, rank_labels(labels))
        centroids = Centroids(np.delete(centroids.centres, sizes.argmin(), axis=0))


def _in_order(centroids: Centroids, ranks: Labels) -> Centroids:
    found = np.flatnonzero(ranks >= 0)
    return Centroids(centroids.centres[found[ranks[found].argsort()]])
