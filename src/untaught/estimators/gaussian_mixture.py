"""The scikit-learn class for Gaussian mixtures."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from untaught.cluster.gaussians import COVARIANCES, DIAGONAL, Mixture
from untaught.cluster.kmeans import Centroids
from untaught.cluster.mixture import STARTS, gaussian_mixture
from untaught.core.arrays import Array, Labels, Matrix, Vector
from untaught.core.errors import InputError, require_choice, require_count
from untaught.core.pool import threads
from untaught.core.seeds import Seed
from untaught.estimators.base import tell
from untaught.estimators.in_parts import PartsEstimator, lies_in_parts
from untaught.stream.mixture import mixture_in_parts


class GaussianMixture(DensityMixin, PartsEstimator):
    """A mixture of Gaussians, fitted by expectation-maximisation in float64.

    It takes Dask arrays and frames too. Then `labels_` and every answer about rows are lazy Dask arrays.

    Parameters
    ----------
    n_components : int, default=1
        The number of Gaussians.
    covariance_type : {"full", "tied", "diag", "spherical"}, default="full"
        A matrix for each component, one matrix for all, a variance for each component and column, or one variance for
        each component.
    tol : float, default=0.001
        Stop when the mean log-likelihood changes by less than this.
    reg_covar : float or None, default=None
        Added to every variance. None adds a millionth of each column's squared spread, so units do not matter.
    max_iter : int, default=100
        The most steps from each start.
    n_init : int, default=1
        The number of starts. The likeliest fit is kept.
    init_params : {"kmeans", "k-means++", "random_from_data", "random"}, default="kmeans"
        The first partition: k-means on scaled columns, the rows nearest to seeds of either kind, or a random one.
    weights_init : array-like of shape (n_components,) or None, default=None
        The weights to start from.
    means_init : array-like of shape (n_components, n_features) or None, default=None
        The means to start from.
    precisions_init : array-like or None, default=None
        The inverse covariances to start from, shaped as `precisions_`.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the starts, and `sample`.
    warm_start : bool, default=False
        Go on from the last fit.
    verbose : int, default=0
        Above 0, print how the likelihood rose, once the fit ends.
    verbose_interval : int, default=10
        The steps from one printed line to the next.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    weights_, means_ : ndarray
        Each component's share of the rows, and its centre.
    covariances_, precisions_, precisions_cholesky_ : ndarray
        The covariances, their inverses, and those inverses' Cholesky factors. `covariance_type` sets the shape.
    converged_ : bool
        Whether the best start met `tol`.
    n_iter_ : int
        The steps that it took.
    lower_bound_ : float
        Its mean log-likelihood before the last step. `lower_bounds_` lists that for every step.
    labels_ : ndarray of shape (n_samples,)
        The likeliest component of each training row.

    Examples
    --------
    >>> from untaught import GaussianMixture
    >>> mixture = GaussianMixture(2, random_state=0).fit([[0.0], [1.0], [10.0], [11.0]])
    >>> sorted(mixture.means_.ravel().tolist())
    [0.5, 10.5]
    >>> mixture.predict_proba([[5.5]]).round(2)
    array([[0.5, 0.5]])
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        reg_covar: float | None = None,
        max_iter: int = 100,
        n_init: int = 1,
        init_params: str = "kmeans",
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Seed = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the mixture to the rows of `X`."""
        interval = require_count("verbose_interval", self.verbose_interval)
        require_choice("init_params", self.init_params, STARTS)
        resuming = self.warm_start and hasattr(self, "converged_")
        if lies_in_parts(X):
            example = self._example(X, fitting=not resuming)
            with self._kept(X) as parts:
                fit = mixture_in_parts(parts, self.n_components, **self._options(example.shape[1], resuming))
            labels = self._by_part(X, fit.model.predict, example)
        else:
            rows = self._rows(X, fitting=not resuming, check_finite=False)
            with threads(self.n_jobs):
                fit = gaussian_mixture(rows, self.n_components, **self._options(rows.shape[1], resuming))
            labels = fit.labels
        lower_bound = float(fit.history[-1]) if fit.n_iter else -np.inf
        self.converged_ = fit.converged or (resuming and abs(lower_bound - self.lower_bound_) < self.tol)
        self.n_iter_ = fit.n_iter
        self.lower_bound_ = lower_bound
        self.lower_bounds_ = fit.history.tolist()
        self.weights_ = fit.model.weights
        self.means_ = fit.model.means
        self.covariances_ = fit.model.covariances
        self.precisions_ = fit.model.precisions
        self.precisions_cholesky_ = fit.model.factors
        self.labels_ = labels
        shown = [step for step in range(1, fit.n_iter + 1) if step % interval == 0 or step == fit.n_iter]
        tell(
            self.verbose, (f"At step {step}, the mean log-likelihood is {fit.history[step - 1]:.8g}." for step in shown)
        )
        if not self.converged_ and self.max_iter > 0:
            message = f"The mixture did not converge in {self.max_iter} steps. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Labels:
        """Fit, and return each row's likeliest component."""
        return self.fit(X).labels_

    def predict(self, X: Any) -> Labels:
        """Each row's likeliest component."""
        return self._answers(X, self._mixture().predict)

    def predict_proba(self, X: Any) -> Matrix:
        """For each row, the probability that each component made it."""
        return self._answers(X, self._mixture().probabilities)

    def score_samples(self, X: Any) -> Vector:
        """Each row's log-likelihood."""
        return self._answers(X, self._mixture().log_density)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        return self._mean(X, self._mixture().log_density)[0]

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on `X`. Lower is better."""
        mixture = self._mixture()
        return mixture.bic(*self._mean(X, mixture.log_density))

    def aic(self, X: Any) -> float:
        """Akaike's information criterion on `X`. Lower is better."""
        mixture = self._mixture()
        return mixture.aic(*self._mean(X, mixture.log_density))

    def sample(self, n_samples: int = 1) -> tuple[Matrix, Labels]:
        """Random rows from the mixture, and the component of each."""
        return self._mixture().sample(n_samples, self.random_state)

    def _n_parameters(self) -> int:
        """scikit-learn has no public count, so its users call this for criteria of their own."""
        return self._mixture().n_parameters

    def _mixture(self) -> Mixture:
        # Made from the attributes on each call, since people set them by hand to restore a mixture.
        check_is_fitted(self)
        parts = self.weights_, self.means_, self.covariances_, self.precisions_cholesky_
        return Mixture(self.covariance_type, *map(np.asarray, parts))

    def _options(self, n_columns: int, resuming: bool) -> dict[str, Any]:
        given = {} if resuming else self._given_parts(n_columns)
        return {
            "covariance": self.covariance_type,
            "start": self._mixture() if resuming else self._start(given),
            "overrides": given,
            "n_init": self.n_init,
            "max_iter": self.max_iter,
            "tol": self.tol,
            "floor": self.reg_covar,
            "seed": self.random_state,
        }

    def _start(self, given: dict[str, Array]) -> Any:
        if len(given) == 3:
            return Mixture.of(self.covariance_type, **given)
        return Centroids(given["means"]) if "means" in given else self.init_params

    def _given_parts(self, n_columns: int) -> dict[str, Array]:
        require_choice("covariance_type", self.covariance_type, COVARIANCES)
        k = require_count("n_components", self.n_components)
        parts = {}
        if self.weights_init is not None:
            parts["weights"] = weights = _shaped("weights_init", self.weights_init, (k,))
            if weights.min() < 0 or not np.isclose(weights.sum(), 1):
                raise InputError("weights_init must not be negative, and must add up to 1.")
        if self.means_init is not None:
            parts["means"] = _shaped("means_init", self.means_init, (k, n_columns))
        if self.precisions_init is not None:
            square = n_columns, n_columns
            shape = {"full": (k, *square), "tied": square, "diag": (k, n_columns), "spherical": (k,)}
            precisions = _shaped("precisions_init", self.precisions_init, shape[self.covariance_type])
            parts["covariances"] = _inverse(precisions, self.covariance_type in DIAGONAL)
        return parts


def _shaped(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    array = np.array(value, np.float64)
    if array.shape != shape or not np.isfinite(array).all():
        raise InputError(f"{name} must be finite numbers of shape {shape}; got shape {array.shape}.")
    return array


def _inverse(precisions: Array, diagonal: bool) -> Array:
    diagonals = precisions if diagonal else precisions.diagonal(0, -2, -1)
    if diagonals.min() > 0:
        if diagonal:
            return 1 / precisions
        scales = np.sqrt(diagonals[..., None] * diagonals[..., None, :])  # so that the tests ignore units
        scaled = precisions / scales
        if np.allclose(scaled, scaled.mT, atol=1e-5) and np.linalg.eigvalsh(scaled).min() > 0:
            return np.linalg.inv(scaled) / scales
    raise InputError("precisions_init must be positive, or symmetric and positive-definite where they are matrices.")
