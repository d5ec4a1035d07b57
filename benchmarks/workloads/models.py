"""Hierarchies, Gaussian mixtures and k-medoids, each on clustered and on structureless rows."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.workload import Quality, Workload

K = 10
COMPONENTS = 8
EM_STEPS = 10
GAPS = {"groups": 3.0, "one cloud": 0.0}


def rows(n_rows: int, n_columns: int, k: int, gap: float) -> np.ndarray:
    """Unit-variance groups whose centres have a deviation of `gap` on every axis."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(k, n_columns)) * gap
    return rng.normal(size=(n_rows, n_columns)) + centres[rng.integers(k, size=n_rows)]


def _our_tree(linkage: str, data: np.ndarray) -> Any:
    return import_module("untaught").AgglomerativeClustering(K, linkage=linkage).fit(data)


def _our_heights(linkage: str, data: np.ndarray) -> np.ndarray:
    return _our_tree(linkage, data).distances_


def _fastcluster(linkage: str, data: np.ndarray) -> np.ndarray:
    import fastcluster

    return (fastcluster.linkage_vector if linkage in ("ward", "single") else fastcluster.linkage)(data, linkage)[:, 2]


def _genieclust(gini_threshold: float, data: np.ndarray) -> Any:
    import genieclust

    return genieclust.Genie(K, gini_threshold=gini_threshold).fit(data)


def _mixture(library: str, data: np.ndarray, same_start: bool = False) -> Any:
    options: dict[str, Any] = {"random_state": 0}
    if same_start:
        precisions = np.tile(np.eye(data.shape[1]), (COMPONENTS, 1, 1))
        options = {"weights_init": np.full(COMPONENTS, 1 / COMPONENTS), "means_init": data[:COMPONENTS]}
        options |= {"precisions_init": precisions, "init_params": "random_from_data", "max_iter": EM_STEPS, "tol": 0}
    with warnings.catch_warnings(action="ignore"):
        return import_module(library).GaussianMixture(COMPONENTS, **options).fit(data)


def _our_medoids(data: np.ndarray) -> np.ndarray:
    return import_module("untaught").KMedoids(K, random_state=0).fit(data).medoid_indices_


def _faster_pam(n_threads: int, data: np.ndarray) -> np.ndarray:
    import kmedoids
    from sklearn.metrics import pairwise_distances

    distances = pairwise_distances(data.astype(np.float32)).T  # the precision and the layout that suit it best
    return kmedoids.fasterpam(distances, K, random_state=0, n_cpu=n_threads).medoids


def _within_squares(data: np.ndarray, model: Any) -> float:
    return sum(data[model.labels_ == label].var(axis=0).sum() * np.mean(model.labels_ == label) for label in range(K))


def _to_medoids(data: np.ndarray, medoids: np.ndarray) -> float:
    return float(np.linalg.norm(data[:, None] - data[medoids], axis=2).min(axis=1).mean())


HEIGHTS = Quality("mean height", lambda _, heights: float(np.mean(heights)), tolerance=1e-6)
SURPRISE = Quality("-log-likelihood", lambda data, model: -model.score(data), tolerance=1e-3)


def _both_kinds(
    name: str, shape: tuple[int, int, int], ours: Callable, peers: dict, quality: Quality, target: float | None
) -> Iterator[Workload]:
    for kind, gap in GAPS.items():
        title = f"{name}, {shape[0] // 1000}k x {shape[1]}, {kind}"
        warm_up = partial(rows, min(shape[0] // 10, 10_000), *shape[1:], gap)
        yield Workload(title, partial(rows, *shape, gap), ours, peers, quality, target, warm_up)


def _workloads() -> Iterator[Workload]:
    for linkage, target in {"ward": 2, "average": 3, "complete": None, "single": 2}.items():
        peers = {"fastcluster": partial(_fastcluster, linkage)}
        if linkage == "single":
            peers["genieclust"] = lambda data: _genieclust(1.0, data).distances_
        yield from _both_kinds(linkage.title(), (15_000, 10, K), partial(_our_heights, linkage), peers, HEIGHTS, target)
    genies = partial(_our_tree, "genie"), {"genieclust": partial(_genieclust, 0.3)}
    yield from _both_kinds("Genie", (15_000, 10, K), *genies, Quality("variance within", _within_squares), None)

    for shape, target in {(200_000, 8, COMPONENTS): 20, (20_000, 64, COMPONENTS): 3}.items():
        for name, same_start in {"Mixture": False, f"Mixture, {EM_STEPS} steps from one start": True}.items():
            ours, peer = (partial(_mixture, each, same_start=same_start) for each in ("untaught", "sklearn.mixture"))
            yield from _both_kinds(name, shape, ours, {"scikit-learn": peer}, SURPRISE, target)

    peers = {"kmedoids": partial(_faster_pam, -1), "kmedoids on one thread": partial(_faster_pam, 1)}
    yield from _both_kinds("k-medoids", (5000, 10, K), _our_medoids, peers, Quality("mean distance", _to_medoids), 2)


WORKLOADS = list(_workloads())
