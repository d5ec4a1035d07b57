"""Cutting customers into segments by k-means, with none too small to work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import Labels, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING, shared_quantiles
from untaught.core.seeds import generator
from untaught.metrics.clusters import members_of
from untaught.steps.cutting import cut_segments, fitted_rows, settled_on
from untaught.tables.table import Table

USUAL_SEGMENTS = 5
LEAST_SHARE = 0.02
TAILS = (0.01, 0.05)  # tried in turn: the share at each end of a figure that is pulled in
STARTS = 2


@dataclass(frozen=True)
class CustomerPart:
    """The nearest centre, for figures held between `low` and `high`."""

    low: Vector
    high: Vector
    centroids: Centroids
    noun = "segment"

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return {"segment": self.labels(rows)}

    def labels(self, rows: Matrix) -> Labels:
        return self.centroids.predict(rows.clip(self.low, self.high))


def slice_customers(rows: Matrix, asked: int | None, seed: int, earlier: Labels | None) -> tuple[CustomerPart, Labels]:
    """Up to `asked` segments, numbered by size, each with `LEAST_SHARE` of the rows or more.

    A continuum has many cuts that are about as good, so a refit sets out from the `earlier` model's labels.
    """
    k = min(asked or min(USUAL_SEGMENTS, max(len(rows) // FEWEST_SHARING, 1)), len(rows))
    sample = rows[fitted_rows(np.arange(len(rows)), generator(seed))]
    starts = [(tail, False) for tail in TAILS]
    homes = [] if earlier is None else [members for members in members_of(earlier) if len(members)]
    if len(homes) == k:
        starts.insert(0, (TAILS[0], True))
    fewest_rows = max(LEAST_SHARE * len(rows), 1 if asked else FEWEST_SHARING)
    fits = []
    for tail, is_warm in starts:
        low, high = shared_quantiles(sample, [tail, 1 - tail])
        init = [rows[members].clip(low, high).mean(axis=0) for members in homes] if is_warm else "auto"
        cut = cut_segments(sample.clip(low, high), k, init=init, n_init=STARTS, seed=seed)
        fits.append(CustomerPart(low, high, settled_on(rows.clip(low, high), cut.centroids, fewest_rows)))
        if len(fits[-1].centroids.centres) == k:
            break
    part = max(fits, key=lambda fit: len(fit.centroids.centres))
    return part, part.labels(rows)
