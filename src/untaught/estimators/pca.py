"""PCA as a scikit-learn estimator."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from untaught.core.arrays import Array, Matrix, Vector, as_matrix, has_no_rows
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_choice, require_count
from untaught.core.pool import threads
from untaught.estimators.base import KeepsPrecisionMixin, fitted_or_edited, require_solver_options
from untaught.estimators.in_parts import PartsEstimator, example_row, lies_in_parts
from untaught.reduce.centred import Centred
from untaught.reduce.pca import Components, components_of, how_many
from untaught.reduce.running import Batches, Scatter
from untaught.stream.pca import CentredParts

_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")
# scikit-learn's defaults, which our iteration matches or betters
_USUAL_ROUNDS = 7
_USUAL_OVERSAMPLES = 10
_FAINTEST = 1e-28  # a variance below this share of the first is rounding


class PCA(KeepsPrecisionMixin, PartsEstimator):
    """Turn the rows so that the first axes hold the most variance, and keep those.

    It takes Dask arrays and frames too. Then every answer about rows is a lazy Dask array.

    Parameters
    ----------
    n_components : int, float, "auto", "mle" or None, default=None
        A count, a share of the variance to exceed, or None for all. "auto" keeps those that stand above what shuffled
        columns give, and at least one; "mle" keeps the number that Minka's rule finds likeliest.
    copy : bool, default=True
        Changes nothing: the rows are never written to.
    whiten : bool, default=False
        Scale each coordinate to variance 1. A component without variance gives 0.
    svd_solver : {"auto", "full", "covariance_eigh", "arpack", "randomized"}, default="auto"
        "auto" and "randomized" iterate for a few components of a table that is both long and wide. The others ask for
        the exact answer, which the table's shape decides how to find.
    tol : float, default=0.0
        Changes nothing: "arpack" is always exact.
    iterated_power : int or "auto", default="auto"
        Above 7, it asks for the exact answer.
    n_oversamples : int, default=10
        Above 10, it asks for the exact answer.
    power_iteration_normalizer : {"auto", "QR", "LU", "none"}, default="auto"
        Changes nothing: the directions are always kept orthonormal.
    random_state : int, RandomState, Generator or None, default=None
        Starts the iteration.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The directions, a row each.
    explained_variance_, explained_variance_ratio_, singular_values_ : ndarray of shape (n_components,)
        The variance along each, its share of the whole, and the singular value.
    mean_ : ndarray of shape (n_features,)
        Each column's mean.
    noise_variance_ : float
        The mean variance along the directions that were not kept.
    n_components_, n_samples_ : int
        The components kept, and the rows seen.

    Examples
    --------
    >>> from untaught import PCA
    >>> model = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> model.components_, model.inverse_transform([[10]])
    (array([[0.6, 0.8]]), array([[ 9., 12.]]))
    """

    _takes_sparse = True
    _deferred = (
        *("components_", "mean_", "n_components_", "noise_variance_", "singular_values_"),
        *("explained_variance_", "explained_variance_ratio_", "_fitted", "_column_variances", "_n_features_out"),
    )

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components."""
        self._check_parameters()
        if lies_in_parts(X):
            self._dtype = self._example(X, fitting=True).dtype
            with self._kept(X) as parts:
                return self._fit(CentredParts(parts))
        rows = self._rows(X, fitting=True, check_finite=False)
        self._dtype = rows.dtype
        with threads(self.n_jobs):
            return self._fit(Centred(rows))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Take in one more batch, of any size. The result is exactly that of `fit` on all the rows so far.

        After a `fit` that never formed the columns' covariances (of fewer rows than columns, or by iteration), the
        earlier rows count only along the components that it kept.
        """
        self._check_parameters()
        if isinstance(self.n_components, str):
            raise InputError("partial_fit keeps no rows to shuffle, so n_components must be a count, a share or None.")
        if has_no_rows(X):
            return self
        is_first = not hasattr(self, "n_samples_")
        rows = self._rows(X, fitting=is_first)
        how_many(1 if self._keeps_none else self.n_components, rows.shape[1])
        so_far = self._batches or Batches(None if is_first else self._scatter or self._scatter_of_components())
        with threads(self.n_jobs):
            self._defer(so_far.with_batch(rows))
        self._dtype = rows.dtype if is_first else self._dtype
        self.n_samples_ = rows.shape[0] + (0 if is_first else self.n_samples_)
        return self

    def _settle(self, batches: Batches) -> None:
        self._scatter = scatter = batches.total()
        self._column_variances = scatter.products.diagonal() / scatter.n_rows
        self._keep(scatter.components(1 if self._keeps_none else self.n_components))

    def _check_parameters(self) -> None:
        require_solver_options(self.tol, self.power_iteration_normalizer)
        require_count("n_oversamples", self.n_oversamples)
        if self.iterated_power != "auto":
            require_count("iterated_power", self.iterated_power, 0)
        require_choice("svd_solver", self.svd_solver, _SOLVERS)

    def _fit(self, table: Centred) -> Self:
        n_rounds = 0 if self.iterated_power == "auto" else int(self.iterated_power)
        asks_for_more = n_rounds > _USUAL_ROUNDS or self.n_oversamples > _USUAL_OVERSAMPLES
        exact = asks_for_more or self.svd_solver not in ("auto", "randomized")
        found = components_of(table, 1 if self._keeps_none else self.n_components, exact=exact, seed=self.random_state)
        self.n_samples_ = table.shape[0]
        self._column_variances = table.column_variances
        self._scatter = Scatter.known_to(table)
        self._batches = None
        self._keep(found)
        return self

    @property
    def _keeps_none(self) -> bool:
        """The model with no component is the baseline of `score`. One is found all the same, for the whole variance."""
        return np.issubdtype(type(self.n_components), np.integer) and self.n_components == 0

    def _keep(self, found: Components) -> None:
        share = found.variance_shares.sum()
        left_over = max(found.variances.sum() * (1 / share - 1), 0) if share > 0 else 0.0
        if self._keeps_none:
            left_over += found.variances.sum()
            found = found.first(0)
        self._fitted = found
        self._n_features_out = self.n_components_ = len(found.variances)
        self.mean_ = found.mean.astype(self._dtype)
        self.components_ = found.components.astype(self._dtype)
        self.explained_variance_ = found.variances
        self.explained_variance_ratio_ = found.variance_shares
        self.singular_values_ = np.sqrt(found.variances * (self.n_samples_ - 1))
        n_left = min(self.n_samples_, len(found.mean)) - self.n_components_
        self.noise_variance_ = left_over / n_left if n_left > 0 else 0.0

    def _model(self) -> Components:
        """The fit in float64, unless the caller has changed `components_` or `mean_`, as in turning a sign."""
        fitted = self._fitted
        components = fitted_or_edited(fitted.components, self.components_)
        return replace(fitted, components=components, mean=fitted_or_edited(fitted.mean, self.mean_))

    def _scatter_of_components(self) -> Scatter:
        products = self._model_matrix(self._fitted.variances * (self.n_samples_ - 1), 0.0)
        return Scatter(self.n_samples_, self._fitted.mean, products)

    def _spreads(self) -> Array:
        variances = self._fitted.variances
        return np.sqrt(np.where(variances > _FAINTEST * variances.max(initial=0), variances, 0))

    def transform(self, X: Any) -> Matrix:
        """The rows' coordinates along the components."""
        check_is_fitted(self)
        found = self._model()
        divisors = np.where(self._spreads() > 0, self._spreads(), np.inf) if self.whiten else None

        def coordinates(rows: Any) -> Matrix:
            places = found.transform(rows, rows.dtype)
            return places if divisors is None else np.divide(places, divisors, out=places)

        return self._answers(X, coordinates)

    def inverse_transform(self, X: Any) -> Matrix:
        """The rows that have these coordinates."""
        check_is_fitted(self)
        found = self._model()
        axes = found.components * (self._spreads()[:, None] if self.whiten else 1)

        def rows_at(places: Matrix) -> Matrix:
            if as_matrix(places).shape[1] != len(axes):
                raise InputError(f"The data has {places.shape[1]:,} columns, but there are {len(axes):,} components.")
            with serial_blas():
                rows = places @ axes.astype(places.dtype)
            rows += found.mean
            return rows

        if lies_in_parts(X):
            return self._by_part(X, rows_at, example_row(X))
        return rows_at(as_matrix(X, check_finite=False))

    def get_covariance(self) -> Matrix:
        """The covariance of the probabilistic model: the components, and `noise_variance_` in every other direction."""
        check_is_fitted(self)
        return self._model_matrix(self._fitted.variances, self.noise_variance_)

    def get_precision(self) -> Matrix:
        """The inverse of `get_covariance`."""
        variances, noise = self._positive_variances()
        return self._model_matrix(1 / variances, 1 / noise)

    def score_samples(self, X: Any) -> Vector:
        """Each row's log-likelihood under the probabilistic model (Tipping and Bishop, 1999)."""
        return self._answers(X, self._log_density())

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return self._mean(X, self._log_density())[0]

    def _log_density(self) -> Callable[[Any], Vector]:
        variances, noise = self._positive_variances()
        found = self._model()
        n_columns = len(self.mean_)
        volume = np.log(variances).sum() + (n_columns - len(variances)) * np.log(noise) + n_columns * np.log(2 * np.pi)

        def log_density(rows: Any) -> Vector:
            gaps = as_matrix(rows) - found.mean
            with serial_blas():
                places = gaps @ found.components.T
                gaps -= places @ found.components
            return -((places**2 / variances).sum(axis=1) + np.einsum("ij,ij->i", gaps, gaps) / noise + volume) / 2

        return log_density

    def _positive_variances(self) -> tuple[Array, float]:
        """The model's variances, raised where need be so that it has a density."""
        check_is_fitted(self)
        variances = self._fitted.variances
        floor = max(variances.max(initial=0) * _FAINTEST, 1e-300)
        complete = self.n_components_ == len(self.mean_)
        return variances.clip(floor), max(variances[0] if complete else self.noise_variance_, floor)

    def _model_matrix(self, along: Array, elsewhere: float) -> Matrix:
        axes = self._model().components
        with serial_blas():
            return (axes.T * (along - elsewhere)) @ axes + elsewhere * np.eye(axes.shape[1])
