"""How good predictions are. Each score is 1 for perfect ones.

AUC is ours as importing scikit-learn for it takes about as long as all the rest of `rfm` or `segment-models` on a small
table.
"""

from typing import Literal

import numpy as np

from untaught.core.arrays import Array, Matrix
from untaught.supervised.target import Target

ScoreName = Literal["AUC", "accuracy", "R²"]


def area_under_curve(is_positive: Array, scores: Array) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half. Both kinds must occur.

    >>> area_under_curve(np.array([False, True, False, True]), np.array([1, 2, 2, 3]))
    0.875
    """
    negatives = np.sort(scores[~is_positive])
    positives = np.sort(scores[is_positive])
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / (2 * len(negatives) * len(positives)))


def score(measure: ScoreName, target: Target, predicted: Matrix, variance: float) -> float:
    """NaN where it is not defined. With many classes, AUC is the mean of each against the rest.

    R² is against the `variance` of the whole target, so that a fold's own does not add to its noise.
    """
    if measure == "R²":
        return float(1 - np.mean((target.values - predicted[:, 0]) ** 2) / variance)
    if measure == "accuracy":
        return float(np.mean(predicted.argmax(axis=1) == target.values))
    present = np.flatnonzero(np.bincount(target.values))
    if len(present) < 2:
        return np.nan
    judged = present[1:] if target.n_classes == 2 else present
    return float(np.mean([area_under_curve(target.values == each, predicted[:, each]) for each in judged]))
