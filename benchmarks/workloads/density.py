"""DBSCAN, HDBSCAN, OPTICS and nearest neighbours, on grouped and on structureless rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.workload import Contender, Quality, Workload

Shape = Callable[[int, int], np.ndarray]

# The methods are exact, so any difference here comes from ties, or from a peer's rounding or shortcuts.
GROUPED = Quality("share of rows in a group", lambda _, labels: np.mean(labels >= 0), True, tolerance=0.05)
MEAN_DISTANCE = Quality("mean distance", lambda _, distances: distances.mean(dtype=float))


def groups(n_rows: int, n_columns: int) -> np.ndarray:
    """Twenty unit Gaussians, and 5% of uniform noise."""
    rng = np.random.default_rng(0)
    rows = rng.uniform(-50, 50, (20, n_columns))[rng.integers(20, size=n_rows)] + rng.normal(size=(n_rows, n_columns))
    rows[::20] = rng.uniform(-55, 55, rows[::20].shape)
    return rows


def cloud(n_rows: int, n_columns: int) -> np.ndarray:
    """One Gaussian."""
    return np.random.default_rng(0).normal(size=(n_rows, n_columns))


def fit(module: str, name: str, **parameters: Any) -> Contender:
    return lambda rows: getattr(import_module(module), name)(**parameters).fit(rows).labels_


def in_float32(contender: Contender) -> Contender:
    return lambda rows: contender(rows.astype(np.float32))


def in_threads(contender: Contender) -> Contender:
    """joblib's worker processes would outlive the measurement, and hold it up."""

    def threaded(rows: np.ndarray) -> Any:
        with import_module("joblib").parallel_config("threading"):
            return contender(rows)

    return threaded


def row(name: str, shape: Shape, n_rows: int, n_columns: int, *rest: Any) -> Workload:
    data, warm_up = partial(shape, n_rows, n_columns), partial(shape, 1000, n_columns)
    return Workload(f"{name}, {shape.__name__}, {n_rows:,} x {n_columns}", data, *rest, warm_up=warm_up)


def dbscan(shape: Shape, n_rows: int, n_columns: int, eps: float, target: float) -> Workload:
    if n_columns <= 20:  # the most that the dbscan package takes
        peers = {"dbscan": lambda rows: import_module("dbscan").DBSCAN(rows, eps=eps, min_samples=10)[0]}
    else:
        peers = {"scikit-learn-intelex": in_float32(fit("sklearnex.cluster", "DBSCAN", eps=eps, min_samples=10))}
    ours = fit("untaught", "DBSCAN", eps=eps, min_samples=10)
    # A small sample has no core rows, and would leave kernels to compile.
    return replace(row("DBSCAN", shape, n_rows, n_columns, ours, peers, GROUPED, target), warm_up=None)


def hdbscan(shape: Shape, n_rows: int, n_columns: int) -> Workload:
    # These peers do not count a row among its own min_samples.
    peers = {name: fit(name, "HDBSCAN", min_cluster_size=50, min_samples=9) for name in ("fast_hdbscan", "hdbscan")}
    peers["hdbscan"] = in_threads(peers["hdbscan"])
    ours = fit("untaught", "HDBSCAN", min_cluster_size=50, min_samples=10)
    return row("HDBSCAN", shape, n_rows, n_columns, ours, peers, GROUPED, 4)


def optics(shape: Shape, n_rows: int) -> Workload:
    peers = {"scikit-learn": fit("sklearn.cluster", "OPTICS", min_samples=10)}
    return row("OPTICS", shape, n_rows, 2, fit("untaught", "OPTICS", min_samples=10), peers, GROUPED, 30)


def our_neighbours(rows: np.ndarray) -> np.ndarray:
    from untaught.neighbors.nearest import nearest_neighbours
    from untaught.neighbors.space import make_space

    return nearest_neighbours(make_space(rows), 20).distances


def intelex_neighbours(rows: np.ndarray) -> np.ndarray:
    return import_module("sklearnex.neighbors").NearestNeighbors(n_neighbors=20).fit(rows).kneighbors()[0]


def neighbours(shape: Shape, n_rows: int, n_columns: int) -> Workload:
    peers = {"scikit-learn-intelex": in_float32(intelex_neighbours)}
    return row("20 neighbours", shape, n_rows, n_columns, our_neighbours, peers, MEAN_DISTANCE)


WORKLOADS = [
    dbscan(groups, 500_000, 2, 0.1, 3),
    dbscan(cloud, 500_000, 2, 0.01, 3),
    dbscan(groups, 200_000, 5, 1.0, 3),
    dbscan(cloud, 200_000, 5, 0.4, 3),
    dbscan(groups, 30_000, 32, 6.0, 3),
    dbscan(cloud, 30_000, 32, 5.0, 2),
    *(hdbscan(shape, *size) for size in ((200_000, 2), (30_000, 10)) for shape in (groups, cloud)),
    *(optics(shape, 10_000) for shape in (groups, cloud)),
    *(replace(optics(shape, 200_000), peers={}, target=None) for shape in (groups, cloud)),
    *(neighbours(cloud, *size) for size in ((200_000, 3), (50_000, 16), (20_000, 64))),
]
