"""HDBSCAN as a scikit-learn class."""

from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array
from sklearn.utils.validation import check_is_fitted

from untaught.cluster.hdbscan import centroids, hdbscan, medoid_rows
from untaught.core.arrays import Array, Labels, as_matrix, is_sparse
from untaught.core.errors import InputError, require_choice
from untaught.core.pool import threads
from untaught.estimators.base import require_search_options
from untaught.estimators.measured import MeasuredClusterer

# scikit-learn's labels for the rows that cannot be measured
INFINITE = -2
MISSING = -3
_TAKEN_WHOLE = ("gower", "precomputed")  # under these, no row is set aside
_MERGE = np.dtype([("left_node", np.intp), ("right_node", np.intp), ("value", float), ("cluster_size", np.intp)])


class HDBSCAN(MeasuredClusterer):
    """Find dense groups of any shape, each at a density of its own. Row order does not change them.

    Parameters
    ----------
    min_cluster_size : int, default=5
        The fewest rows in a group.
    min_samples : int or None, default=None
        How many rows, itself included, measure a row's density; None is `min_cluster_size`. More gives more noise.
    cluster_selection_epsilon : float, default=0.0
        Groups that part at less than this distance stay together.
    max_cluster_size : int or None, default=None
        The most rows in a group that "eom" may select.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    metric_params : dict or None, default=None
        The distance's own parameters, such as Gower's `weights` or Mahalanobis's `VI`.
    alpha : float, default=1.0
        Only 1.0 is supported.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Changes nothing: the search is exact, and chooses its own route.
    leaf_size : int, default=40
        Changes nothing, like `algorithm`.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.
    cluster_selection_method : {"eom", "leaf"}, default="eom"
        Select the most stable groups, or the finest.
    allow_single_cluster : bool, default=False
        Whether the whole table may be the one group.
    store_centers : {"centroid", "medoid", "both"} or None, default=None
        Which of `centroids_` and `medoids_` to compute. Medoids take quadratic time.
    copy : bool, default=True
        Changes nothing: the rows are never written to.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's group; -1 for noise, -2 for a row with infinity, and -3 for one with NaN.
    probabilities_ : ndarray of shape (n_samples,)
        How firmly each row belongs, from 1 at its group's heart to 0 for noise.
    outlier_scores_ : ndarray of shape (n_samples,)
        GLOSH, from 0 towards 1 for a row that is far sparser than the nearest dense spot.
    centroids_, medoids_ : ndarray of shape (n_clusters, n_features)
        Each group's mean and most central row, weighted by `probabilities_`.

    Examples
    --------
    >>> from untaught import HDBSCAN
    >>> model = HDBSCAN(min_cluster_size=3).fit([[0], [1], [2], [20], [21], [22], [90]])
    >>> model.labels_, model.predict([[3], [500]])
    (array([ 0,  0,  0,  1,  1,  1, -1], dtype=int32), array([ 0, -1], dtype=int32))
    """

    _takes_sparse = True

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool = True,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.metric != "precomputed"
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the groups of `X`; `y` is not used."""
        require_search_options(self.algorithm, self.leaf_size)
        if self.alpha != 1:
            raise InputError(f"HDBSCAN supports only alpha=1.0; got {self.alpha!r}.")
        if self.store_centers is not None:
            require_choice("store_centers", self.store_centers, ("centroid", "medoid", "both"))
            if self.metric == "precomputed" or is_sparse(X):
                raise InputError("store_centers needs dense rows, not sparse ones or precomputed distances.")
        with threads(self.n_jobs):
            self._flaws = None
            if self.metric not in _TAKEN_WHOLE:
                rows, self._flaws = self._rows_and_flaws(X, fitting=True)
                X = rows if self._flaws is None else rows[self._flaws == 0]
                if X.shape[0] == 0:
                    raise InputError("Every row has NaN or infinity. TableEncoder fills missing cells.")
                space = self._space_of(X)
            else:
                space = self._space(self._linked(X))
                X = self._new_rows(X) if self.store_centers else X
            fit = self._fit = hdbscan(
                space,
                self.min_cluster_size,
                self.min_samples,
                selection=self.cluster_selection_method,
                epsilon=self.cluster_selection_epsilon,
                max_cluster_size=self.max_cluster_size,
                allow_single_cluster=self.allow_single_cluster,
            )
            if self.store_centers in ("centroid", "both"):
                self.centroids_ = centroids(X, fit)
            if self.store_centers in ("medoid", "both"):
                self.medoids_ = X[medoid_rows(space, fit)]
        self.labels_ = _for_all_rows(fit.labels, self._flaws, INFINITE, MISSING)
        self.probabilities_ = _for_all_rows(fit.strengths, self._flaws, 0, np.nan)
        self.outlier_scores_ = _for_all_rows(fit.outlier_scores, self._flaws, 1, np.nan)
        self._model = fit.model
        return self

    def predict(self, X: Any) -> Labels:
        """The group of each new row, or below 0 as in `labels_`. The training rows get `labels_` back."""
        if self.metric in _TAKEN_WHOLE:
            return super().predict(self._linked(X))
        rows, flaws = self._rows_and_flaws(X, fitting=False)
        with threads(self.n_jobs):
            labels = self._model.predict(self._measurable(rows))
        return labels if flaws is None else np.where(flaws, flaws, labels)

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> Labels:
        """Without refitting, the groups of core rows that DBSCAN finds at an `eps` just under `cut_distance`."""
        check_is_fitted(self)
        return _for_all_rows(self._fit.cut(cut_distance, min_cluster_size), self._flaws, INFINITE, MISSING)

    @property
    def _single_linkage_tree_(self) -> Array:
        """scikit-learn has no public way to the dendrogram, so its users read this."""
        return np.rec.fromarrays(self._fit.linkage.T, dtype=_MERGE).view(np.ndarray)

    def _rows_and_flaws(self, X: Any, *, fitting: bool) -> tuple[Any, Labels | None]:
        """The rows with 0 for what is not finite; and for each `MISSING`, `INFINITE` or 0, unless all are finite."""
        rows: Any = coo_array(X, copy=True) if is_sparse(X) else self._rows(X, fitting=fitting, check_finite=False)
        cells = rows.data if is_sparse(X) else rows
        flaws = None
        if not np.isfinite(cells).all():
            flaws = np.zeros(rows.shape[0], np.int32)
            for flaw, test in (INFINITE, np.isinf), (MISSING, np.isnan):
                flaws[rows.row[test(cells)] if is_sparse(X) else test(cells).any(axis=1)] = flaw
            cells = np.where(np.isfinite(cells), cells, 0)
        if not is_sparse(X):
            return cells, flaws
        rows.data = cells
        return self._rows(rows, fitting=fitting), flaws

    def _linked(self, X: Any) -> Any:
        """Among precomputed distances, infinity is a pair with no link."""
        if self.metric != "precomputed" or is_sparse(X):
            return X
        distances = as_matrix(X, check_finite=False)
        if distances.max() != np.inf:
            return X
        pairs = np.nonzero(distances < np.inf)
        return coo_array((distances[pairs], pairs), shape=distances.shape)

    def _n_links_needed(self, n_rows: int) -> int:
        return min(self.min_samples or self.min_cluster_size, n_rows) - 1


def _for_all_rows(values: Array, flaws: Labels | None, infinite: float, missing: float) -> Array:
    """The finite rows' `values`, with the other rows put back."""
    if flaws is None:
        return values
    full = np.where(flaws == MISSING, missing, infinite).astype(values.dtype)
    full[flaws == 0] = values
    return full
