"""LocalOutlierFactor."""

import warnings
from typing import Any, Self

from sklearn.utils.metaestimators import available_if

from untaught.anomaly.lof import local_factors
from untaught.anomaly.threshold import local_factor_threshold
from untaught.core.arrays import Array, Vector
from untaught.core.errors import InputError, require_count
from untaught.core.pool import threads
from untaught.estimators.base import require_search_options
from untaught.estimators.detector import OutlierEstimator
from untaught.estimators.measured import MeasuredEstimator
from untaught.neighbors.links import Links


def _for_new_rows(estimator: Any) -> bool:
    if not estimator.novelty:
        raise AttributeError("Scoring new rows needs novelty=True. For the training rows, use fit_predict.")
    return True


def _for_training_rows(estimator: Any) -> bool:
    if estimator.novelty:
        raise AttributeError("fit_predict needs novelty=False: with novelty=True, the model is for new rows.")
    return True


class LocalOutlierFactor(OutlierEstimator, MeasuredEstimator):
    """Find the rows that have more room around them than their neighbours do.

    It suits groups of unlike density. A clump of more than `n_neighbors` anomalies hides from it; `AutoAnomaly` sees
    those too. Equal rows count as one weighted row, so duplicates never blow up a score.

    Parameters
    ----------
    n_neighbors : int, default=20
        The size of a neighbourhood. Rows that tie with its last one are in it too.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Changes nothing: the search chooses its own route.
    leaf_size : int, default=30
        Changes nothing, like `algorithm`.
    metric : str or callable, default="minkowski"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    p : float, default=2
        The power of "minkowski".
    metric_params : dict or None, default=None
        The distance's own parameters, such as Gower's `weights` or Mahalanobis's `VI`.
    contamination : "auto" or float, default="auto"
        The share of rows to flag. "auto" reads the threshold from the tail of the scores, so clean data has next to
        none flagged.
    novelty : bool, default=False
        Score new rows with `predict`, `decision_function` and `score_samples`, in place of `fit_predict`.
    recall : float or None, default=None
        The share of the training rows' neighbours to find, as in `NearestNeighbors`: faster in a large, wide table.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    anomaly_scores_, negative_outlier_factor_ : ndarray of shape (n_samples,)
        The factor of each training row, about 1 among its like and higher for a stranger one; and its opposite.
    offset_ : float
        The negative factor below which a row is flagged.
    n_neighbors_, n_samples_fit_ : int
        The size of neighbourhood used, and the number of training rows.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught import LocalOutlierFactor
    >>> rows = np.random.default_rng(0).random((500, 2))
    >>> LocalOutlierFactor(novelty=True).fit(rows).predict([[0.5, 0.5], [1.5, 0.5]])
    array([ 1, -1])
    """

    _takes_sparse = True

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        contamination: str | float = "auto",
        novelty: bool = False,
        recall: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.contamination = contamination
        self.novelty = novelty
        self.recall = recall
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find each row's neighbours, and its factor."""
        self._require_contamination()
        require_search_options(self.algorithm, self.leaf_size)
        k = require_count("n_neighbors", self.n_neighbors)
        with threads(self.n_jobs):
            space = self._space(X)
            if len(space) < 2:
                raise InputError("A row needs another to be compared with; got 1 sample.")
            if k > len(space):
                warnings.warn(f"n_neighbors is {k:,}, but there are only {len(space):,} rows.", stacklevel=2)
            self.n_neighbors_ = min(k, len(space) - 1)
            self.n_samples_fit_ = len(space)
            distances = space if isinstance(space, Links) else space.points
            rows = distances if space.metric.name == "precomputed" else self._new_rows(X)
            found = local_factors(space, rows, self.n_neighbors_, self.recall)
        self._model = found.model
        self.negative_outlier_factor_ = -found.scores
        self.effective_metric_ = space.metric.name if self._sparse_rows is None else self._sparse_metric
        self.effective_metric_params_ = dict(self.metric_params or {})
        self._settle(found.scores, lambda factors: local_factor_threshold(factors, self.n_features_in_))
        return self

    def _n_links_needed(self, n_rows: int) -> int:
        return min(self.n_neighbors, n_rows - 1)

    @available_if(_for_training_rows)
    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> Array:
        """Fit, and give -1 for each of the same rows that is flagged, and 1 for the others."""
        return super().fit_predict(X, **options)

    @available_if(_for_new_rows)
    def score_samples(self, X: Any) -> Vector:
        """The opposite of each new row's factor: lower is stranger."""
        rows = self._new_rows(X)
        with threads(self.n_jobs):
            return -self._model.score(rows)

    @available_if(_for_new_rows)
    def decision_function(self, X: Any) -> Vector:
        """`score_samples` less `offset_`: negative for a row to flag."""
        return super().decision_function(X)

    @available_if(_for_new_rows)
    def predict(self, X: Any) -> Array:
        """-1 for a new row to flag, and 1 for the others."""
        return super().predict(X)
