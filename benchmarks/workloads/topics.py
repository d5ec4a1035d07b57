"""From vectors to topics: `find_topics` and the placing of every row, without the verdict or the report."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.workload import Quality, Workload

Planted = tuple[np.ndarray, np.ndarray]  # the vectors, and the topic of each
N_THEMES = 10
N_COLUMNS = 384
N_WORDINGS = 6  # of each topic


def embeddings(n_rows: int, n_topics: int) -> Planted:
    """Unit vectors like a sentence model's: wordings inside topics of unequal sizes, inside themes.

    The variance falls slowly from axis to axis. A topic's theme is its number modulo 10.
    """
    rng = np.random.default_rng(0)
    shares = rng.lognormal(0, 0.5, n_topics)
    topics = rng.choice(n_topics, n_rows, p=shares / shares.sum())
    wordings = topics * N_WORDINGS + rng.integers(N_WORDINGS, size=n_rows)
    vectors = np.zeros((n_rows, N_COLUMNS), np.float32)
    for labels, spread in ((topics % N_THEMES, 0.6), (topics, 0.7), (wordings, 0.35), (np.arange(n_rows), 1.0)):
        vectors += spread * rng.standard_normal((labels.max() + 1, N_COLUMNS), np.float32)[labels]
    vectors *= (5 + np.arange(N_COLUMNS, dtype=np.float32)) ** -0.7
    vectors = vectors @ np.linalg.qr(rng.standard_normal((N_COLUMNS, N_COLUMNS), np.float32))[0]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), topics


def _ours(planted: Planted) -> np.ndarray:
    centred = planted[0] - planted[0].mean(axis=0)
    return import_module("untaught.verdict.topics").find_topics(centred).predict(centred)


def _evoc(planted: Planted) -> np.ndarray:
    return import_module("evoc").EVoC().fit_predict(planted[0])


def _ari(planted: Planted, labels: np.ndarray) -> float:
    """On the rows that got a topic, which flatters a peer that leaves the hard ones out."""
    is_placed = labels >= 0
    return import_module("sklearn.metrics").adjusted_rand_score(planted[1][is_placed], labels[is_placed])


WORKLOADS = [
    Workload(
        "Topics, 50k x 384 in 300",
        partial(embeddings, 50_000, 300),
        _ours,
        {"EVoC": _evoc},
        Quality("ARI", _ari, higher_is_better=True),
        2,
        partial(embeddings, 5000, 30),
    )
]
