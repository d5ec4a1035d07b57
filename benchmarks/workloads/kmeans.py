"""k-means, the sweep over k and the silhouette. Every contender is called through its public class."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.workload import Cases, Quality, Workload, public_data

Table = tuple[np.ndarray, int]  # the rows, and how many clusters
Partition = tuple[np.ndarray, np.ndarray]  # centres and labels

LIBRARIES = {"scikit-learn": "sklearn", "scikit-learn-intelex": "sklearnex"}
SHAPES = {
    "1M x 8, k=16": (10**6, 8, 16),
    "200k x 64, k=100": (200_000, 64, 100),
    "50k x 384, k=256": (50_000, 384, 256),
}
SAME_START_ITERATIONS = 20


def groups(n_rows: int, n_columns: int, k: int, dtype: Any = np.float32, reach: float = 4) -> Table:
    """Overlapping unit-variance groups, whose centres lie about `reach` from the origin."""
    rng = np.random.default_rng(0)
    centres = (rng.normal(size=(k, n_columns)) * reach / np.sqrt(n_columns)).astype(dtype)
    return rng.standard_normal((n_rows, n_columns), dtype) + centres[rng.integers(k, size=n_rows)], k


def heavy_tails() -> Cases:
    """Lognormal and Student t columns, with five rows a hundred times too large."""
    rng, tables = np.random.default_rng(0), []
    for shape in ((5000, 4), (5000, 30), (100_000, 10)):
        for rows in (rng.lognormal(0, 1.5, shape), rng.standard_t(2, shape)):
            rows[:5] *= 100
            tables += [(rows, 8), (rows, 30)]
    return Cases(tables)


def real_tables() -> Cases:
    paths = sorted((public_data() / "anomalies").glob("*.npz"))
    return Cases((np.load(path)["X"].astype(float), k) for path in paths for k in (8, 30))


def _public(library: str, module: str, name: str) -> Any:
    if library == "untaught":
        return getattr(import_module("untaught.metrics" if module == "metrics" else "untaught"), name)
    return getattr(import_module(f"{library}.{module}"), name)


def _fit(library: str, table: Table, same_start: bool = False, **options: Any) -> Partition:
    rows, k = table
    if same_start:
        options = {"init": rows[:k], "n_init": 1, "max_iter": SAME_START_ITERATIONS, "tol": 0}
    model = _public(library, "cluster", "KMeans")(k, random_state=0, **options).fit(rows)
    return model.cluster_centers_, model.labels_


def _faiss(table: Table, same_start: bool = False) -> Partition:
    import faiss

    rows, k = table
    options = {"niter": SAME_START_ITERATIONS, "max_points_per_centroid": len(rows)} if same_start else {}
    model = faiss.Kmeans(rows.shape[1], k, **options)
    model.train(rows, init_centroids=rows[:k] if same_start else None)
    return model.centroids, model.assign(rows)[1]


def _superkmeans(table: Table) -> Partition:
    from superkmeans import SuperKMeans

    rows, k = table
    model = SuperKMeans(k, rows.shape[1])
    centres = model.train(rows)
    return centres, model.assign(rows, centres)


def _inertia(table: Table, partition: Partition) -> float:
    (rows, _), (centres, labels) = table, partition
    return float(np.square(rows - centres[labels]).sum(dtype=float))


def _predict(library: str, table: Table) -> Partition:
    rows, k = table
    model = _public(library, "cluster", "KMeans")(k, init=rows[:k], n_init=1, max_iter=1).fit(rows[: 2 * k])
    return model.cluster_centers_, model.predict(rows)


def _silhouette(library: str, table: Table) -> float:
    rows, _ = table
    return _public(library, "metrics", "silhouette_score")(rows, np.digitize(rows[:, 0], np.arange(-2, 3)))


def _our_sweep(table: Table) -> float:
    from untaught.cluster.sweep import sweep

    return sweep(table[0], range(2, 11)).inertias[1:].sum()


def _separate_fits(library: str, table: Table) -> float:
    models = [_public(library, "cluster", "KMeans")(k, random_state=0).fit(table[0]) for k in range(2, 11)]
    for model in models:
        _public("sklearn", "metrics", "silhouette_score")(table[0], model.labels_, sample_size=10_000, random_state=0)
    return sum(model.inertia_ for model in models)


INERTIA = Quality("inertia", _inertia)
SMALL = partial(groups, 12_000, 64, 100)


def _against(name: str, data: Any, job: Any, quality: Quality, target: float | None = None, **others: Any) -> Workload:
    """`job(library, data)` in untaught, against scikit-learn with and without Intel's extension, and `others`."""
    peers = {peer: partial(job, library) for peer, library in LIBRARIES.items()} | others
    warm_up = partial(SMALL, np.float64) if "float64" in name else SMALL
    return Workload(name, data, partial(job, "untaught"), peers, quality, target, warm_up)


def _against_scikit_learn(name: str, data: Any, job: Any, quality: Quality, target: float | None = None) -> Workload:
    warm_up = partial(groups, 300, 4, 3, np.float64)
    return Workload(
        name, data, partial(job, "untaught"), {"scikit-learn": partial(job, "sklearn")}, quality, target, warm_up
    )


_same_start = partial(_fit, same_start=True)
_SILHOUETTE = Quality("silhouette", lambda _, score: score, higher_is_better=True)

WORKLOADS = [
    *(
        _against(
            f"Default fit, {name}", partial(groups, *shape), _fit, INERTIA, 4, faiss=_faiss, SuperKMeans=_superkmeans
        )
        for name, shape in SHAPES.items()
    ),
    *(
        _against(
            f"Default fit, clearer groups, {name}",
            partial(groups, *shape, reach=9),
            _fit,
            INERTIA,
            4,
            faiss=_faiss,
            SuperKMeans=_superkmeans,
        )
        for name, shape in list(SHAPES.items())[2:]
    ),
    *(
        _against(
            f"Same start, {name}",
            partial(groups, *shape),
            _same_start,
            INERTIA,
            2 if shape[1] <= 64 else 1.3,
            faiss=partial(_faiss, same_start=True),
        )
        for name, shape in SHAPES.items()
    ),
    _against(
        "Same start, 200k x 20, k=30, float64", partial(groups, 200_000, 20, 30, np.float64), _same_start, INERTIA, 2
    ),
    _against(
        "k-means++ start, 100k x 32, k=50", partial(groups, 100_000, 32, 50), partial(_fit, init="k-means++"), INERTIA
    ),
    _against_scikit_learn("Real tables, k=8 and 30 (median of 44)", real_tables, _fit, INERTIA, 2),
    _against_scikit_learn("Heavy tails, k=8 and 30 (median of 12)", heavy_tails, _fit, INERTIA),
    _against_scikit_learn("Tiny, 300 x 4, k=3", partial(groups, 300, 4, 3, np.float64), _fit, INERTIA, 1),
    _against("Predict, 1M x 32, k=50", partial(groups, 10**6, 32, 50), _predict, INERTIA),
    Workload(
        "Sweep of k=2 to 10 with silhouettes, 100k x 20",
        partial(groups, 100_000, 20, 6),
        _our_sweep,
        {peer: partial(_separate_fits, library) for peer, library in LIBRARIES.items()},
        Quality("summed inertia", lambda _, total: total),
        warm_up=partial(groups, 500, 20, 6),
    ),
    _against_scikit_learn("Silhouette, 30k x 16", partial(groups, 30_000, 16, 8), _silhouette, _SILHOUETTE, 15),
    _against_scikit_learn(
        "Silhouette, 30k x 16, float64", partial(groups, 30_000, 16, 8, np.float64), _silhouette, _SILHOUETTE, 15
    ),
]
