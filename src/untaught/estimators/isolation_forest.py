"""IsolationForest."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np

from untaught.anomaly.isolation_forest import Forest, grow_forest, weighted_rows
from untaught.anomaly.second_tier import doubtful_threshold
from untaught.anomaly.threshold import forest_threshold
from untaught.core.arrays import Vector, as_weights
from untaught.core.errors import InputError, require_count, require_number
from untaught.core.pool import threads
from untaught.core.seeds import Seed, generator
from untaught.estimators.base import tell
from untaught.estimators.detector import OutlierEstimator, TrainingScores


class IsolationForest(OutlierEstimator):
    """Find the rows that random cuts set apart in few steps.

    It is quick, and good at rows that are unusual in several columns. It misses one wrong cell among many, and a
    broken relation between columns; `AutoAnomaly` sees those too. A missing cell counts as its column's median.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    max_samples : "auto", int or float, default="auto"
        The rows that each tree is grown on: 256, a number, or a share.
    contamination : "auto" or float, default="auto"
        The share of rows to flag. "auto" flags those past the tail of the scores, and as many as are easier to
        isolate than the rows of a table with shuffled columns. Clean data has next to none flagged.
    max_features : int or float, default=1.0
        The columns that each tree may cut: a number, or a share.
    bootstrap : bool, default=False
        Draw each tree's rows with replacement.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the samples and the cuts.
    verbose : int, default=0
        Above 0, print a line about the forest.
    warm_start : bool, default=False
        Keep the trees of the last fit, and grow only the rest of `n_estimators`, on the new rows.

    Attributes
    ----------
    anomaly_scores_ : ndarray of shape (n_samples,)
        For each training row, from 0 to 1; higher is stranger.
    offset_ : float
        The value of `score_samples` below which a row is flagged.
    max_samples_ : int
        The rows that each tree was grown on.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught import IsolationForest
    >>> rows = np.random.default_rng(0).random((500, 3))
    >>> rows[7] = 3
    >>> np.flatnonzero(IsolationForest(random_state=0).fit_predict(rows) == -1)
    array([7])
    """

    _takes_sparse = _takes_nan = True

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_samples: str | float = "auto",
        contamination: str | float = "auto",
        max_features: float = 1.0,
        bootstrap: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: int = 0,
        warm_start: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.contamination = contamination
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.warm_start = warm_start

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Grow the trees, and score the same rows. Whole weights repeat rows; others set their chances."""
        self._require_contamination()
        earlier = getattr(self, "_forest", None) if self.warm_start else None
        rows = self._rows_with_gaps(X, fitting=earlier is None)
        n_rows, n_columns = rows.shape
        weights = as_weights(sample_weight, n_rows)
        counted = slice(None) if weights is None else weighted_rows(weights)
        n_rows = n_rows if isinstance(counted, slice) else len(counted)
        sample_size = min(256, n_rows) if self.max_samples == "auto" else _size("max_samples", self.max_samples, n_rows)
        if sample_size > n_rows:
            warnings.warn(f"max_samples is {sample_size:,}, but there are only {n_rows:,} rows.", stacklevel=2)
        if (columns_each := _size("max_features", self.max_features, n_columns)) > n_columns:
            raise InputError(f"max_features is {columns_each:,}, but there are only {n_columns:,} columns.")
        n_trees = require_count("n_estimators", self.n_estimators)
        grow = partial(
            grow_forest,
            rows,
            sample_size=sample_size,
            n_columns=columns_each,
            bootstrap=bool(self.bootstrap),
            weights=weights,
        )
        with threads(self.n_jobs):
            if earlier is None:
                self._forest = grow(n_trees=n_trees, seed=self.random_state)
            else:
                self._forest = _enlarged(earlier, grow, n_trees, self.random_state)
            scores = self._forest.score(rows)
            self._training = TrainingScores((rows,), scores)
        self.max_samples_ = self._forest.sample_size
        tell(self.verbose, [f"Grew {self.n_estimators:,} trees, each on {self.max_samples_:,} rows."])

        def calibrated(own: Vector) -> float:
            own_rows = rows if weights is None else rows[counted]
            with threads(self.n_jobs):
                return doubtful_threshold(own_rows, own, forest_threshold(own), generator(self.random_state))

        self._settle(scores, calibrated, counted)
        return self

    def score_samples(self, X: Any) -> Vector:
        """The opposite of each row's anomaly score: lower is stranger, as in scikit-learn."""
        rows = self._rows_with_gaps(X, fitting=False)
        with threads(self.n_jobs):
            return -self._training.of((rows,), lambda: self._forest.score(rows))


def _enlarged(earlier: Forest, grow: Callable[..., Forest], n_trees: int, seed: Seed) -> Forest:
    """The `earlier` trees, and new ones up to `n_trees`."""
    n_grown = len(earlier.cuts)
    if n_trees < n_grown:
        raise InputError(f"With warm_start, n_estimators cannot fall below the {n_grown:,} trees that are grown.")
    if n_trees == n_grown:
        warnings.warn("With warm_start, no tree is grown unless n_estimators is raised.", stacklevel=3)
        return earlier
    # The same seed would grow the same trees again.
    more = grow(n_trees=n_trees - n_grown, seed=np.random.default_rng([generator(seed).integers(2**63), n_grown]))
    if more.sample_size != earlier.sample_size:
        raise InputError(
            f"With warm_start, each tree needs as many rows as before, {earlier.sample_size:,}; "
            f"got {more.sample_size:,}. Set max_samples to a count that every batch has."
        )
    tables = "features", "cuts", "path_lengths"
    return replace(earlier, **{name: np.vstack([getattr(earlier, name), getattr(more, name)]) for name in tables})


def _size(name: str, value: Any, whole: int) -> int:
    if isinstance(value, Integral):
        return require_count(name, value)
    return max(int(require_number(name, value, np.finfo(float).eps, 1) * whole), 1)
