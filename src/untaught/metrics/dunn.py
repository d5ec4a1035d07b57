"""Dunn's index (1974): exact, in linear memory and quadratic time."""

from typing import Any

import numpy as np

from untaught.core.arrays import NOISE
from untaught.core.pool import run_rows
from untaught.metrics.clusters import two_or_more
from untaught.neighbors.space import make_space


def dunn_score(X: Any, labels: Any, *, metric: Any = "euclidean") -> float:
    """The smallest distance between two clusters, over the largest inside one. Higher is better; noise is left out.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.

    Returns
    -------
    float
        0 or more. One row can decide it.

    Examples
    --------
    >>> from untaught.metrics import dunn_score
    >>> dunn_score([[0], [2], [10], [14]], [0, 0, 1, 1])
    2.0
    """
    space = make_space(X, metric)
    codes = two_or_more(labels, len(space), "Dunn's index")
    kept = np.flatnonzero(codes != NOISE)

    def work(start: int, stop: int, _: int) -> tuple[float, float]:
        block = space.block(kept[start:stop], kept[start:])
        together = codes[kept[start:stop], None] == codes[kept[start:]]
        return np.where(together, np.inf, block).min(), (block * together).max()

    gaps, widths = zip(*run_rows(work, len(kept), space.block_rows(len(kept)), "Measuring Dunn's index"), strict=True)
    return float(min(gaps) / max(widths)) if max(widths) else np.inf if min(gaps) else 0.0
