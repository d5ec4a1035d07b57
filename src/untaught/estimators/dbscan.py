"""DBSCAN as a scikit-learn class."""

from typing import Any, Self

from untaught.cluster.dbscan import dbscan
from untaught.core.arrays import as_rows, is_sparse
from untaught.core.pool import threads
from untaught.estimators.base import WeightedClusterMixin, require_search_options
from untaught.estimators.measured import MeasuredClusterer


class DBSCAN(WeightedClusterMixin, MeasuredClusterer):
    """Find dense groups of any shape, and leave the sparse rows out as noise. Exact, and in linear memory.

    Parameters
    ----------
    eps : float, default=0.5
        Rows at most this far apart are neighbours.
    min_samples : int, default=5
        A row with this many neighbours (or this much weight), itself included, is a core row. Neighbouring core rows
        share a group, and any other row joins its nearest neighbouring core row.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    metric_params : dict or None, default=None
        The distance's own parameters, such as Gower's `weights` or Mahalanobis's `VI`.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Changes nothing: the search is exact, and chooses its own route.
    leaf_size : int, default=30
        Changes nothing, like `algorithm`.
    p : float or None, default=None
        The power of "minkowski"; None is 2.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's group, or -1 for noise.
    core_sample_indices_, components_ : ndarray
        The numbers of the core rows, and the rows themselves.

    Examples
    --------
    >>> from untaught import DBSCAN
    >>> model = DBSCAN(eps=1.5, min_samples=2).fit([[0, 0], [0, 1], [5, 5], [9, 0], [9, 1]])
    >>> model.labels_, model.predict([[9, 2], [9, 4]])
    (array([ 0,  0, -1,  1,  1], dtype=int32), array([ 1, -1], dtype=int32))
    """

    _takes_sparse = True

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the groups of `X`. A row counts as `sample_weight` rows; `y` is not used."""
        require_search_options(self.algorithm, self.leaf_size)
        with threads(self.n_jobs):
            fit = dbscan(self._space(X), self.eps, self.min_samples, sample_weight)
        self.labels_ = fit.labels
        self.core_sample_indices_ = fit.core_rows
        self._model = fit.model
        self.components_ = (as_rows(X) if is_sparse(X) else self._new_rows(X))[fit.core_rows]
        return self
