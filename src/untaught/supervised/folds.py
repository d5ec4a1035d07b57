"""Cross-validation, and a test of a difference that allows for how much the folds' training rows overlap.

The folds are ours as `StratifiedGroupKFold` loops over the groups in Python, and most groups here are one row: with its
import, it makes `segment-models` take two to five times as long.
"""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Labels, Vector

N_FOLDS = 5


@dataclass(frozen=True)
class Interval:
    """A mean over folds, with its 95% interval."""

    value: float
    low: float
    high: float


def deal(classes: Array | None, units: Array, rng: np.random.Generator, n_folds: int = N_FOLDS) -> Labels:
    """Each row's fold, with each class spread evenly. Rows with the same one of `units` stay together."""
    _, firsts, unit_of = np.unique(units, return_index=True, return_inverse=True)
    order = rng.permutation(len(firsts))
    if classes is not None:
        order = order[np.argsort(classes[firsts[order]], kind="stable")]
    folds = np.empty(len(firsts), np.int32)
    folds[order] = np.arange(len(firsts)) % n_folds
    return folds[unit_of]


def corrected_interval(by_fold: Vector) -> Interval:
    """Nadeau and Bengio's: the variance of the mean gains a term, held-out rows over training rows, that repeats keep.

    >>> found = corrected_interval(np.array([1.0, 2, 3, 4, 5]))
    >>> found.value, round(found.high, 2)
    (3.0, 5.94)
    """
    from scipy.special import stdtrit  # `explore` deals folds, but needs no interval

    variance = by_fold.var(ddof=1) * (1 / len(by_fold) + 1 / (N_FOLDS - 1))
    mean = float(by_fold.mean())
    reach = float(stdtrit(len(by_fold) - 1, 0.975) * np.sqrt(variance))
    return Interval(mean, mean - reach, mean + reach)
