"""k-means as a scikit-learn estimator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from untaught.cluster.batches import Stream, add_batch
from untaught.cluster.kmeans import MAX_ITER, TOL, Centring, Centroids, kmeans
from untaught.core.arrays import Labels, Matrix, as_matrix, as_weights, has_no_rows, is_dask, refuse_dask
from untaught.core.errors import InputError, require_choice, require_count
from untaught.core.pool import threads
from untaught.estimators.base import KeepsPrecisionMixin, WeightedClusterMixin, fitted_or_edited, tell, warn_of_few_rows
from untaught.estimators.in_parts import PartsEstimator, lies_in_parts
from untaught.stream.kmeans import kmeans_in_parts


class KMeans(KeepsPrecisionMixin, WeightedClusterMixin, PartsEstimator):
    """Split rows into `n_clusters` groups, each around a centre, by Lloyd's algorithm.

    It takes Dask arrays and frames too. Then `labels_`, `predict` and `transform` are lazy Dask arrays.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of groups.
    init : {"auto", "k-means++", "random"}, array or callable, default="auto"
        The start: a way to seed, the centres, or a function `(X, n_clusters, random_state)`. "auto" seeds over twice
        too many centres, lets them settle, and merges them down.
    n_init : int or "auto", default="auto"
        The best of this many starts is kept. "auto" is 10 for "random" or a function, and otherwise 1.
    max_iter : int, default=300
        The most iterations from each start.
    tol : float, default=0.0001
        Stop when an iteration lowers the loss by less than this share of it. From any start but "auto", the centres
        must also have moved as little as scikit-learn asks. With 0, run until no row moves.
    verbose : int, default=0
        Above 0, print the loss at each step, once the fit ends.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the starts.
    copy_x : bool, default=True
        Changes nothing: the rows are never written to.
    algorithm : {"lloyd", "elkan"}, default="lloyd"
        Changes nothing: both name the same result.
    metric : {"euclidean", "cosine", "manhattan"}, default="euclidean"
        Centres are then means, unit directions or medians.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The centres.
    labels_ : ndarray of shape (n_samples,)
        Each training row's group.
    inertia_ : float
        The weighted sum of squared distances to the centres; for cosine and manhattan, of the distances.
    inertia_history_ : ndarray of shape (n_iter_ + 1,)
        That loss at the start and after each iteration.
    n_iter_, n_steps_ : int
        The iterations, and the batches so far, of which `fit` is one.

    Examples
    --------
    >>> from untaught import KMeans
    >>> model = KMeans(2, random_state=0).fit([[0, 0], [0, 2], [9, 0], [9, 2]])
    >>> model.inertia_, model.cluster_centers_[model.predict([[8, 8]])]
    (4.0, array([[9., 1.]]))
    """

    _takes_sparse = True
    _deferred = "labels_", "inertia_", "inertia_history_"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "auto",
        n_init: int | str = "auto",
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        metric: str = "euclidean",
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the clusters. With fewer distinct rows than `n_clusters`, it warns and leaves some empty."""
        require_choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        if is_dask(X) or (lies_in_parts(X) and self.metric != "manhattan"):
            rows = self._example(X, fitting=True)
            with self._kept(X, sample_weight) as parts:
                fit = self._best_fit(X, partial(kmeans_in_parts, parts))
            labels = self._by_part(X, fit.model.predict, rows)
        else:
            rows = self._rows(X, fitting=True, check_finite=False)
            with threads(self.n_jobs):
                fit = self._best_fit(rows, partial(kmeans, rows, weights=sample_weight))
            labels = fit.labels
        tell(self.verbose, (f"After step {step}, the inertia is {loss:.8g}." for step, loss in enumerate(fit.history)))
        warn_of_few_rows(fit.n_found, self.n_clusters)
        self._stream = Stream(fit.model, fit.masses, fit.inertia, fit.model.frame)
        self._batches = None
        self.cluster_centers_ = fit.model.centres.astype(rows.dtype)
        self.labels_ = labels
        self.n_iter_ = fit.n_iter
        self.n_steps_ = 1
        self.inertia_ = fit.inertia
        self.inertia_history_ = fit.history
        self._n_features_out = len(self.cluster_centers_)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Matrix:  # ty: ignore[incompatible-method-override]
        """Fit, and return the distance from each of the same rows to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Take in one more batch: each centre is the running mean of its rows. The first batch is fitted as by `fit`.

        Afterwards `labels_` and `inertia_` are those of the batch.
        """
        if self.metric == "manhattan":
            raise InputError("Medians cannot be added up from batches, so partial_fit does not take that metric.")
        if has_no_rows(X):
            return self
        if not hasattr(self, "_stream"):
            refuse_dask(X)
            return self.fit(X, sample_weight=sample_weight)
        rows = self._rows(X, fitting=False, check_finite=False)
        stream = replace(self._stream, model=self._model())
        if (len(stream.masses), stream.model.metric) != (self.n_clusters, self.metric):
            raise InputError("n_clusters and metric cannot change between batches. Call fit to start again.")
        weights = as_weights(sample_weight, rows.shape[0])
        with threads(self.n_jobs):
            self._stream, first_loss = add_batch(stream, rows, weights, self.random_state)
        self.cluster_centers_ = self._stream.model.centres.astype(self.cluster_centers_.dtype)
        self.n_iter_ = 1
        self.n_steps_ += 1
        self._defer((rows.copy(), None if weights is None else weights.copy(), first_loss))
        return self

    def _settle(self, batches: Any) -> None:
        rows, weights, first_loss = batches
        model = self._stream.model
        self.labels_ = model.predict(rows)
        self.inertia_ = model.loss(rows, weights)
        self.inertia_history_ = np.array([first_loss, self.inertia_])

    def _best_fit(self, rows: Any, method: Callable[..., Any]) -> Any:
        def run(init: Any, n_init: int) -> Centring:
            limits = {"n_init": n_init, "max_iter": self.max_iter, "tol": self.tol}
            return method(self.n_clusters, metric=self.metric, init=init, seed=self.random_state, **limits)

        haphazard = callable(self.init) or (isinstance(self.init, str) and self.init == "random")
        n_init = (10 if haphazard else 1) if self.n_init == "auto" else require_count("n_init", self.n_init)
        if not callable(self.init):
            return run(self.init, n_init)
        seed = self.random_state
        state = seed if isinstance(seed, np.random.Generator) else check_random_state(seed)
        fits = (run(self.init(rows, self.n_clusters, random_state=state), 1) for _ in range(n_init))
        return min(fits, key=lambda fit: fit.inertia)

    def _model(self) -> Centroids:
        """The fit's float64 centres, unless the caller has put others in `cluster_centers_`."""
        fitted = self._stream.model
        centres = fitted_or_edited(fitted.centres, self.cluster_centers_)
        return fitted if centres is fitted.centres else Centroids(as_matrix(centres), fitted.metric)

    def predict(self, X: Any) -> Labels:
        """Each row's nearest centre; of several, the first."""
        check_is_fitted(self)
        return self._answers(X, self._model().predict)

    def transform(self, X: Any) -> Matrix:
        """The distance from each row to each centre."""
        check_is_fitted(self)
        return self._answers(X, self._model().distances)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the loss of these rows, each at its nearest centre."""
        check_is_fitted(self)
        return -self._sum(X, self._model().loss, sample_weight)
