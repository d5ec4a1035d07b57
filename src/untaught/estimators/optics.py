"""OPTICS as a scikit-learn class."""

import warnings
from typing import Any, Self

import numpy as np

from untaught.cluster.optics import optics
from untaught.core.arrays import is_sparse
from untaught.core.pool import threads
from untaught.estimators.base import require_search_options
from untaught.estimators.measured import MeasuredClusterer
from untaught.neighbors.links import UNLINKED


class OPTICS(MeasuredClusterer):
    """Order the rows so that dense groups are valleys in the plot of `reachability_[ordering_]`, and label those.

    Parameters
    ----------
    min_samples : int or float, default=5
        How many rows, itself included, measure a row's density: a number, or a share.
    max_eps : float, default=np.inf
        The longest step between rows.
    metric : str or callable, default="minkowski"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    p : float, default=2
        The power of "minkowski".
    metric_params : dict or None, default=None
        The distance's own parameters, such as Gower's `weights` or Mahalanobis's `VI`.
    cluster_method : {"xi", "dbscan"}, default="xi"
        Label the innermost steep-sided valleys, or cut the plot at `eps`.
    eps : float or None, default=None
        Where "dbscan" cuts; None is `max_eps`.
    xi : float, default=0.05
        The share by which reachability must change in one step to be steep.
    predecessor_correction : bool, default=True
        Whether to drop rows from a valley's end that were reached from outside it.
    min_cluster_size : int, float or None, default=None
        The fewest rows in a valley: a number, or a share. None is `min_samples`.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Changes nothing: the search is exact, and chooses its own route.
    leaf_size : int, default=30
        Changes nothing, like `algorithm`.
    memory : str, joblib.Memory or None, default=None
        Changes nothing: no fit is cached.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's group, or -1 for noise.
    ordering_ : ndarray of shape (n_samples,)
        The rows in the order visited, from row 0.
    reachability_, core_distances_, predecessor_ : ndarray of shape (n_samples,)
        By row; infinity and -1 where there is none.
    cluster_hierarchy_ : ndarray of shape (n_valleys, 2)
        With "xi", the first and last place in `ordering_` of every valley, inner ones first.

    Examples
    --------
    >>> from untaught import OPTICS
    >>> model = OPTICS(min_samples=2).fit([[0], [20], [1], [21], [2], [22]])
    >>> model.labels_, model.reachability_[model.ordering_]
    (array([0, 1, 0, 1, 0, 1], dtype=int32), array([inf,  1.,  1., 18.,  1.,  1.]))
    """

    _takes_sparse = True

    def __init__(
        self,
        *,
        min_samples: float = 5,
        max_eps: float = np.inf,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        cluster_method: str = "xi",
        eps: float | None = None,
        xi: float = 0.05,
        predecessor_correction: bool = True,
        min_cluster_size: float | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        memory: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_samples = min_samples
        self.max_eps = max_eps
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.cluster_method = cluster_method
        self.eps = eps
        self.xi = xi
        self.predecessor_correction = predecessor_correction
        self.min_cluster_size = min_cluster_size
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.memory = memory
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Order the rows of `X` and find their groups; `y` is not used."""
        require_search_options(self.algorithm, self.leaf_size)
        is_graph = self.metric == "precomputed" and is_sparse(X)
        with threads(self.n_jobs):
            fit = optics(
                self._space(X),
                self.min_samples,
                max_eps=min(self.max_eps, UNLINKED / 2) if is_graph else self.max_eps,
                extraction=self.cluster_method,
                eps=self.eps,
                xi=self.xi,
                min_cluster_size=self.min_cluster_size,
                predecessor_correction=self.predecessor_correction,
            )
        if np.isinf(fit.ordering.reachability).all():
            warnings.warn("No row has min_samples rows within max_eps, so all are noise.", stacklevel=2)
        self.labels_ = fit.labels
        self._model = fit.model
        self.ordering_ = fit.ordering.order
        self.reachability_ = fit.ordering.reachability
        self.core_distances_ = fit.ordering.core_distances
        self.predecessor_ = fit.ordering.predecessors
        if self.cluster_method == "xi":
            self.cluster_hierarchy_ = fit.valleys
        return self
