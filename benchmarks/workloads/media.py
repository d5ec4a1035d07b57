"""The truncated SVD, through its public class."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.workload import Quality, Workload

Table = tuple[Any, int]  # the rows, and how many components


def word_counts(n_rows: int, n_columns: int, k: int, dtype: type = np.float32, length: int = 100) -> Table:
    """TF-IDF of texts on 50 topics. Half of a text's words are its topic's, and all follow Zipf's law."""
    rng = np.random.default_rng(0)
    ranks = (n_columns ** rng.random((n_rows, length))).astype(int) - 1
    offsets = rng.integers(n_columns, size=50)[rng.integers(50, size=(n_rows, 1))]
    words = (ranks + offsets * (rng.random(ranks.shape) < 0.5)) % n_columns
    cells = np.arange(n_rows, dtype=np.int32).repeat(length), words.ravel().astype(np.int32)
    rows = sparse.csr_array((np.ones(words.size), cells), (n_rows, n_columns))
    rows.data = (1 + np.log(rows.data)) * np.log(np.e * n_rows / np.bincount(rows.indices)[rows.indices])
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows.astype(dtype), k


def dense(n_rows: int, n_columns: int, k: int) -> Table:
    """Columns whose variances fall slowly."""
    return np.random.default_rng(0).standard_normal((n_rows, n_columns), np.float32) / np.arange(
        1, n_columns + 1, dtype=np.float32
    ) ** 0.5, k


def _fit(module: str, table: Table, **options: Any) -> np.ndarray:
    return import_module(module).TruncatedSVD(table[1], random_state=0, **options).fit(table[0]).components_


def captured(table: Table, components: np.ndarray) -> float:
    return float((table[0] @ np.linalg.qr(components.T)[0]).var(axis=0, dtype=float).sum())


def _against(name: str, data: Any, small: Any, target: float | None = None) -> Workload:
    peers = {
        "scikit-learn": partial(_fit, "sklearn.decomposition"),
        "scikit-learn's ARPACK": partial(_fit, "sklearn.decomposition", algorithm="arpack"),
    }
    quality = Quality("variance", captured, higher_is_better=True)
    return Workload(f"TruncatedSVD, {name}", data, partial(_fit, "untaught"), peers, quality, target, small)


_SMALL = partial(word_counts, 500, 2000, 20)
_SMALL_FLOAT64 = partial(_SMALL, np.float64)
WORKLOADS = [
    _against("sparse 20k x 50k to 100", partial(word_counts, 20_000, 50_000, 100), _SMALL, 2),
    _against(
        "sparse 20k x 50k to 100, float64", partial(word_counts, 20_000, 50_000, 100, np.float64), _SMALL_FLOAT64, 2
    ),
    _against("sparse 100k x 5k to 20", partial(word_counts, 100_000, 5000, 20, length=20), _SMALL),
    _against("sparse 500 x 2k to 20, float64", _SMALL_FLOAT64, _SMALL_FLOAT64),
    _against("dense 20k x 1k to 20", partial(dense, 20_000, 1000, 20), partial(dense, 500, 50, 5)),
]
