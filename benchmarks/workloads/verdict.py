"""AutoCluster, against the usual way to choose a number of groups: k-means for k = 2 to 10, by the best silhouette."""

from functools import partial

import numpy as np

from benchmarks.workload import Quality, Workload

Table = tuple[np.ndarray, np.ndarray]  # the rows, and their true groups

SILHOUETTE_SAMPLE = 10_000  # the exact score on a million rows would take hours


def groups(n_rows: int, n_columns: int, k: int) -> Table:
    """Unit-variance groups, whose centres lie about 8 from the origin."""
    rng = np.random.default_rng(0)
    centres, truth = rng.normal(size=(k, n_columns)) * 8 / np.sqrt(n_columns), rng.integers(k, size=n_rows)
    return rng.normal(centres[truth]), truth


def _auto_cluster(table: Table) -> np.ndarray:
    from untaught import AutoCluster

    return AutoCluster().fit(table[0]).labels_


def _best_silhouette(table: Table) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    rows, sample = table[0], SILHOUETTE_SAMPLE if len(table[0]) > SILHOUETTE_SAMPLE else None
    tried = [KMeans(k, random_state=0).fit_predict(rows) for k in range(2, 11)]
    return max(tried, key=lambda labels: silhouette_score(rows, labels, sample_size=sample, random_state=0))


def _agreement(table: Table, labels: np.ndarray) -> float:
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(table[1], labels)


WORKLOADS = [
    Workload(
        f"AutoCluster {name}",
        partial(groups, *shape),
        _auto_cluster,
        {"scikit-learn's k-means and silhouette": _best_silhouette},
        Quality("ARI", _agreement, higher_is_better=True),
        target,
        partial(groups, 500, *shape[1:]),
    )
    for name, shape, target in (("10k x 10", (10_000, 10, 5), 5), ("1M x 10", (10**6, 10, 5), None))
]
