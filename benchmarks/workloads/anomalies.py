"""The three anomaly detectors. Each contender fits, then scores the same rows, with its default threshold."""

from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.workload import Quality, Workload

PLANTED_EVERY = 100


def planted(n_rows: int, n_columns: int) -> np.ndarray:
    """Gaussian rows, of which every hundredth is three times as spread out."""
    rows = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    rows[::PLANTED_EVERY] *= 3
    return rows


def _roc_auc(rows: np.ndarray, normality: np.ndarray) -> float:
    ordinary = np.sort(np.delete(normality, slice(None, None, PLANTED_EVERY)))
    return float(1 - ordinary.searchsorted(normality[::PLANTED_EVERY]).mean() / len(ordinary))


def _fit_and_score(module: str, name: str, rows: np.ndarray, **options: Any) -> np.ndarray:
    return getattr(import_module(module), name)(n_jobs=-1, **options).fit(rows).score_samples(rows)


def _scikit_learn_forest(rows: np.ndarray) -> np.ndarray:
    from joblib import parallel_backend

    with parallel_backend("threading", n_jobs=-1):  # its n_jobs does not reach the scoring
        return _fit_and_score("sklearn.ensemble", "IsolationForest", rows, random_state=0)


@cache
def _fitted(module: str, n_columns: int, **options: Any) -> Any:
    return import_module(module).IsolationForest(n_jobs=-1, **options).fit(planted(10_000, n_columns)[::-1])


def _score(module: str, rows: np.ndarray, **options: Any) -> np.ndarray:
    return _fitted(module, rows.shape[1], **options).score_samples(rows)


def _factors(module: str, rows: np.ndarray) -> np.ndarray:
    return import_module(module).LocalOutlierFactor(n_jobs=-1).fit(rows).negative_outlier_factor_


def _workload(name: str, shape: tuple[int, int], ours: Any, peers: dict[str, Any], target: float) -> Workload:
    quality = Quality("ROC-AUC", _roc_auc, higher_is_better=True, tolerance=0.02)
    return Workload(name, partial(planted, *shape), ours, peers, quality, target, partial(planted, 1000, shape[1]))


_forest = partial(_fit_and_score, "untaught", "IsolationForest", random_state=0)
_auto = partial(_fit_and_score, "untaught", "AutoAnomaly", random_state=0)
_SCIKIT_LEARN = {"scikit-learn's forest": _scikit_learn_forest}
_CONIFEREST = {"coniferest": partial(_fit_and_score, "coniferest.isoforest", "IsolationForest", random_seed=0)}
_INTELEX = {"scikit-learn-intelex": partial(_factors, "sklearnex.neighbors")}
_SCORING = partial(_score, "untaught", random_state=0)
_CONIFEREST_SCORING = {"coniferest": partial(_score, "coniferest.isoforest", random_seed=0)}

WORKLOADS = [
    _workload("Isolation forest, 500k x 10", (500_000, 10), _forest, _CONIFEREST | _SCIKIT_LEARN, 3),
    _workload("Isolation forest, 1,000 x 10", (1000, 10), _forest, _SCIKIT_LEARN, 1),
    _workload("Isolation forest, scoring 1M new rows x 10", (10**6, 10), _SCORING, _CONIFEREST_SCORING, 4),
    _workload("Isolation forest, scoring 200k new rows x 100", (200_000, 100), _SCORING, _CONIFEREST_SCORING, 4),
    _workload("Local outlier factor, 200k x 3", (200_000, 3), partial(_factors, "untaught"), _INTELEX, 3),
    _workload("Local outlier factor, 50k x 16", (50_000, 16), partial(_factors, "untaught"), _INTELEX, 2),
    _workload("Local outlier factor, 20k x 64", (20_000, 64), partial(_factors, "untaught"), _INTELEX, 1.5),
    _workload("AutoAnomaly, 250k x 10", (250_000, 10), _auto, _SCIKIT_LEARN, 1),
    _workload("AutoAnomaly, 1M x 10", (10**6, 10), _auto, _SCIKIT_LEARN, 3),
]
