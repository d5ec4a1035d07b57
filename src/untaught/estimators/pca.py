"""PCA as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from untaught.core.arrays import Array, Matrix, Vector, as_matrix
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_choice
from untaught.core.pool import threads
from untaught.estimators.base import Estimator, KeepsPrecisionMixin
from untaught.reduce.pca import pca

_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")
_FAINTEST = 1e-28  # a variance below this share of the first is rounding


class PCA(KeepsPrecisionMixin, Estimator):
    """Turn the rows so that the first axes hold the most variance, and keep those.

    Parameters
    ----------
    n_components : int, float, "auto" or None
        A count, a share of the variance to exceed, or None for all. "auto" keeps those that stand above what shuffled
        columns give, and at least one.
    whiten : bool
        Scale each coordinate to variance 1. A component without variance gives 0.
    svd_solver : "auto", "full", "covariance_eigh", "arpack" or "randomized"
        "auto" and "randomized" iterate for a few components of a table that is both long and wide. The others ask
        for the exact answer, which the table's shape decides how to find.
    random_state : int, NumPy generator or None
        Starts the iteration.
    n_jobs : int or None
        Threads; every core by default. The result does not depend on it.
    copy : bool
        The rows are never written to, whichever is given.
    tol, iterated_power, n_oversamples, power_iteration_normalizer : only their defaults

    Attributes
    ----------
    components_, explained_variance_, explained_variance_ratio_, singular_values_, mean_, noise_variance_,
    n_components_, n_samples_

    Examples
    --------
    >>> model = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> model.components_, model.inverse_transform([[10]])
    (array([[0.6, 0.8]]), array([[ 9., 12.]]))
    """

    _takes_sparse = True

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
        self._refuse_unless(tol=0.0, iterated_power="auto", n_oversamples=10, power_iteration_normalizer="auto")
        require_choice("svd_solver", self.svd_solver, _SOLVERS)
        rows = self._rows(X, fitting=True, check_finite=False)
        exact = self.svd_solver not in ("auto", "randomized")
        with threads(self.n_jobs):
            self._fitted = found = pca(rows, self.n_components, exact=exact, seed=self.random_state)
        self.n_samples_, self.n_components_ = rows.shape[0], len(found.variances)
        self._n_features_out = self.n_components_
        self.mean_, self.components_ = found.mean.astype(rows.dtype), found.components.astype(rows.dtype)
        self.explained_variance_, self.explained_variance_ratio_ = found.variances, found.variance_shares
        self.singular_values_ = np.sqrt(found.variances * (self.n_samples_ - 1))
        share, n_left = found.variance_shares.sum(), min(rows.shape) - self.n_components_
        self.noise_variance_ = max(found.variances.sum() * (1 / share - 1), 0) / n_left if n_left and share else 0.0
        return self

    def _spreads(self) -> Array:
        variances = self._fitted.variances
        return np.sqrt(np.where(variances > _FAINTEST * variances[0], variances, 0))

    def transform(self, X: Any) -> Matrix:
        """The rows' coordinates along the components."""
        rows = self._rows(X, fitting=False, check_finite=False)
        with threads(self.n_jobs):
            places = self._fitted.transform(rows, rows.dtype)
        if self.whiten:
            places /= np.where(self._spreads() > 0, self._spreads(), np.inf)
        return places

    def inverse_transform(self, X: Any) -> Matrix:
        """The rows that have these coordinates."""
        check_is_fitted(self)
        places = as_matrix(X)
        if places.shape[1] != self.n_components_:
            raise InputError(
                f"The data has {places.shape[1]:,} columns, but there are {self.n_components_:,} components."
            )
        axes = self._fitted.components * (self._spreads()[:, None] if self.whiten else 1)
        with serial_blas():
            rows = places @ axes.astype(places.dtype)
        rows += self._fitted.mean
        return rows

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
        gaps = as_matrix(self._rows(X, fitting=False)) - self._fitted.mean
        variances, noise = self._positive_variances()
        with serial_blas():
            places = gaps @ self._fitted.components.T
            gaps -= places @ self._fitted.components
        n_columns = gaps.shape[1]
        volume = np.log(variances).sum() + (n_columns - len(variances)) * np.log(noise) + n_columns * np.log(2 * np.pi)
        return -((places**2 / variances).sum(axis=1) + np.einsum("ij,ij->i", gaps, gaps) / noise + volume) / 2

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def _positive_variances(self) -> tuple[Array, float]:
        """The model's variances, raised where need be so that it has a density."""
        check_is_fitted(self)
        variances = self._fitted.variances
        floor = max(variances[0] * _FAINTEST, 1e-300)
        complete = self.n_components_ == len(self.mean_)
        return variances.clip(floor), max(variances[0] if complete else self.noise_variance_, floor)

    def _model_matrix(self, along: Array, elsewhere: float) -> Matrix:
        axes = self._fitted.components
        with serial_blas():
            return (axes.T * (along - elsewhere)) @ axes + elsewhere * np.eye(axes.shape[1])
