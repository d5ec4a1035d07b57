"""PCA, through its public class."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.workload import Quality, Workload
from benchmarks.workloads.media import Table, captured, word_counts


def decaying(n_rows: int, n_columns: int, n_components: int, dtype: Any = np.float32) -> Table:
    """Fifty directions of falling variance, in noise, away from the origin."""
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((50, n_columns), dtype) / np.arange(1, 51, dtype=dtype)[:, None]
    rows = rng.standard_normal((n_rows, 50), dtype) @ directions
    return rows + rng.standard_normal(rows.shape, dtype) / 4 + 3, n_components


def _fit(module: str, table: Table, **options: Any) -> np.ndarray:
    return import_module(module).PCA(table[1], random_state=0, **options).fit(table[0]).components_


_VARIANCE = Quality("variance", captured, higher_is_better=True, tolerance=1e-3)
_DEFAULT = {"scikit-learn": partial(_fit, "sklearn.decomposition")}
_TALL = _DEFAULT | {"scikit-learn-intelex": partial(_fit, "sklearnex.decomposition")}
_WIDE = _DEFAULT | {"scikit-learn's ARPACK": partial(_fit, "sklearn.decomposition", svd_solver="arpack")}


def _against(name: str, data: Any, peers: Any, target: float | None = None, small: Any = None) -> Workload:
    return Workload(f"PCA, {name}", data, partial(_fit, "untaught"), peers, _VARIANCE, target, small)


WORKLOADS = [
    _against("5k x 5k to 20", partial(decaying, 5000, 5000, 20), _WIDE, 2, partial(decaying, 600, 600, 2)),
    _against(
        "sparse 20k x 50k to 100",
        partial(word_counts, 20_000, 50_000, 100),
        _DEFAULT,
        2,
        partial(word_counts, 2000, 5000, 50),
    ),
    _against("200k x 100 to 10", partial(decaying, 200_000, 100, 10), _TALL, 1),
    _against("200k x 100 to 10, float64", partial(decaying, 200_000, 100, 10, np.float64), _TALL, 1),
    _against("900 x 784 to 2, float64", partial(decaying, 900, 784, 2, np.float64), _WIDE),
    _against("189 x 500 to 2, float64", partial(decaying, 189, 500, 2, np.float64), _WIDE),
]
