"""The clustering methods behind `--method`, each choosing for itself what the user left open."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.sweep import Sweep, sweep
from untaught.core.arrays import Labels, Matrix
from untaught.findings.groups import Method
from untaught.findings.pictures import Diagram, Elbow


@dataclass(frozen=True)
class Clustering:
    """What any method gives."""

    labels: Labels
    model: Any
    method: Method
    elbow: Elbow | None = None
    diagram: Diagram | None = None


def by_kmeans(rows: Matrix, k: int | None, seed: int) -> Clustering:
    tried: Sweep = sweep(rows, {*range(2, min(10, len(rows) - 1) + 1), k or 2}, seed=seed)
    k = k or tried.ks[int(np.nanargmax(tried.silhouettes))]
    fit = tried.fit(k)
    elbow = Elbow(tried.ks, tried.inertias / tried.inertias[0], tried.silhouettes, "Silhouette", k, "")
    return Clustering(fit.labels, fit.model, Method("kmeans", "k-means", {"k": k}), elbow)
