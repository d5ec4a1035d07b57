"""The scikit-learn class for k-medoids."""

from typing import Any, Self

from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from untaught.cluster.medoids import kmedoids
from untaught.core.arrays import Indices, Matrix, as_matrix, as_weights
from untaught.core.pool import threads
from untaught.core.seeds import Seed
from untaught.estimators.base import WeightedClusterMixin, warn_of_few_rows
from untaught.estimators.measured import MeasuredClusterer


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, WeightedClusterMixin, MeasuredClusterer):
    """The rows to which all rows are nearest, found by FasterPAM. Each cluster's centre is one of its own rows.

    Parameters
    ----------
    n_clusters : int, default=8
        With fewer distinct rows than this, each is a medoid, and there is a warning.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    metric_params : dict or None, default=None
        The distance's own parameters, such as Gower's `weights` or Mahalanobis's `VI`.
    init : "random" or array of int, default="random"
        The row numbers of the medoids to start from.
    n_init : int, default=1
        The number of random starts, of which the best is kept.
    max_iter : int, default=100
        The most passes over the rows from each start.
    sample_size : "auto", int or None, default="auto"
        With more than twice this many distinct rows, swaps run on a sample of this size, and each medoid is then
        refined on its whole cluster. "auto" is 10,000, or 1,000 for a function or one of SciPy's distances; None never
        samples.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the starts and the sample.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each training row's group.
    medoid_indices_ : ndarray of shape (n_clusters,)
        The medoids' row numbers.
    cluster_centers_ : ndarray of shape (n_clusters, n_features) or None
        The medoids' rows; None for precomputed distances.
    inertia_ : float
        The sum of each row's distance, not squared, to its medoid.
    n_iter_ : int
        The passes over the rows.

    Examples
    --------
    >>> from untaught import KMedoids
    >>> model = KMedoids(2, metric="manhattan", random_state=0).fit([[0], [1], [3], [20], [22], [23]])
    >>> model.cluster_centers_.ravel().tolist(), model.inertia_
    ([1.0, 22.0], 6.0)
    >>> model.predict([[5], [15]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: Any = "random",
        n_init: int = 1,
        max_iter: int = 100,
        sample_size: int | str | None = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.sample_size = sample_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the medoids among the rows of `X`."""
        with threads(self.n_jobs):
            fit = kmedoids(
                self._space(X),
                self.n_clusters,
                weights=sample_weight,
                init=self.init,
                n_init=self.n_init,
                max_iter=self.max_iter,
                sample_size=self.sample_size,
                seed=self.random_state,
            )
        self.labels_ = fit.labels
        self.medoid_indices_ = fit.medoids
        self._model = fit.model
        self.inertia_ = fit.inertia
        self.n_iter_ = fit.n_iter
        self._n_features_out = len(fit.medoids)
        self.cluster_centers_ = None if self.metric == "precomputed" else self._given_rows(X, fit.medoids)
        warn_of_few_rows(len(fit.medoids), self.n_clusters)
        return self

    def transform(self, X: Any) -> Matrix:
        """The distance from each row to each medoid."""
        with threads(self.n_jobs):
            rows = self._new_rows(X)
            return self._model.distances(rows)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the sum of the rows' distances to their nearest medoids."""
        with threads(self.n_jobs):
            rows = self._new_rows(X)
            distances = self._model.nearest(rows)[1]
        weights = as_weights(sample_weight, len(distances))
        return -float((distances if weights is None else distances * weights).sum())

    def _given_rows(self, X: Any, rows: Indices) -> Any:
        if self._gower is None:
            return as_matrix(X, check_finite=False)[rows]
        return (X.iloc[rows] if hasattr(X, "iloc") else X[rows]).to_numpy()
