"""How many rows are worth a look: more are odd in several columns at once than chance would make so.

Real anomalies often overlap the other rows, and pass no strict test. They still show as an excess: rows that are
easier to isolate than nearly any row would be if each column were shuffled on its own.
"""

from statistics import NormalDist
from typing import Any

import numpy as np

from untaught.anomaly.isolation_forest import grow_forest
from untaught.anomaly.threshold import count_threshold
from untaught.core.arrays import Matrix, Vector, is_sparse
from untaught.core.blas import serial_blas

SAMPLE_ROWS = 4096
SAMPLE_CELLS = 2**20
FEWEST_ROWS = 50  # fewer have no tail to measure
WILD = 20  # median deviations
SHUFFLED_SHARE = 0.01  # of the shuffled rows, those that may be stranger
MOST_SHARE = 0.15
N_TREES = 50
MOST_COLUMNS = 40  # for the kurtosis
KURTOSIS_Z = 2.5


def doubtful_threshold(rows: Any, scores: Vector, strict: float, random: np.random.Generator) -> float:
    """The score above which `rows` are worth a look, given that those above `strict` are flagged."""
    unflagged = np.flatnonzero(scores <= strict)
    if len(unflagged) == 0 or rows.shape[1] == 0:
        return strict
    size = min(len(unflagged), SAMPLE_ROWS, max(SAMPLE_CELLS // rows.shape[1], 512))
    sample = rows[np.sort(random.choice(unflagged, size, replace=False))]
    share = _doubtful_share(np.asarray(sample.toarray() if is_sparse(sample) else sample, np.float64), random)
    return min(threshold_for(scores[unflagged], share), strict) if share else strict


def _doubtful_share(sample: Matrix, random: np.random.Generator) -> float:
    """0 for a table whose columns go together as a Gaussian's do, whatever their own shapes."""
    if len(sample) < FEWEST_ROWS:
        return _wild_share(np.nan_to_num(sample))
    if abs(_kurtosis_z(sample, random)) < KURTOSIS_Z:
        return 0.0
    shuffled = random.permuted(sample, axis=0)
    own, by_chance = (grow_forest(each, n_trees=N_TREES, seed=random).score(each) for each in (sample, shuffled))
    return min(float(np.mean(own > np.quantile(by_chance, 1 - SHUFFLED_SHARE))), MOST_SHARE)


def threshold_for(scores: Vector, share: float) -> float:
    """The score above which about this `share` of the rows lie, in a gap; infinity for none."""
    count = round(share * len(scores))
    if count == 0:
        return np.inf
    threshold = count_threshold(scores, count)
    is_large_tie = np.count_nonzero(scores > threshold) > 2 * count
    return float(np.sort(scores)[-count]) if is_large_tie else threshold


def _wild_share(rows: Matrix) -> float:
    deviations = np.abs(rows - np.median(rows, axis=0))
    usual = np.median(deviations, axis=0)
    return min(float(((deviations > WILD * usual) & (usual > 0)).any(axis=1).mean()), 0.25) if len(rows) > 3 else 0.0


def _kurtosis_z(rows: Matrix, random: np.random.Generator) -> float:
    """Mardia's (1970) kurtosis of the columns' normal scores, in standard errors above a Gaussian's."""
    n_rows = len(rows)
    columns = rows.T[random.permutation(rows.shape[1])[: min(MOST_COLUMNS, n_rows // 10)]]
    quantiles = list(map(NormalDist().inv_cdf, ((np.arange(n_rows) + 0.5) / n_rows).tolist()))
    scores = np.empty(columns.shape)
    for own, values in zip(scores, columns, strict=True):
        order = random.permutation(n_rows)  # breaks ties
        own[order[values[order].argsort(kind="stable")]] = quantiles
    with serial_blas():
        axes, sizes, _ = np.linalg.svd(scores.T, full_matrices=False)
    n_columns = int((sizes > 1e-6 * sizes[0]).sum())  # a copy of a column is none
    leverages = (axes[:, :n_columns] ** 2).sum(axis=1)
    usual = n_columns * (n_columns + 2)
    excess = np.mean((n_rows * leverages) ** 2) - usual * (n_rows - 1) / (n_rows + 1)
    return float(excess / np.sqrt(8 * usual / n_rows))
