"""TruncatedSVD as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from untaught.core.arrays import Matrix, as_matrix, is_sparse
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_choice
from untaught.core.pool import threads
from untaught.estimators.base import Estimator, KeepsPrecisionMixin, require_solver_options
from untaught.reduce.centred import Centred
from untaught.reduce.svd import Singular, truncated_svd


class TruncatedSVD(KeepsPrecisionMixin, Estimator):
    """Keep the directions through the origin that hold the most of the rows. On word counts, this is LSA.

    Parameters
    ----------
    n_components : int, default=2
        At most the number of rows, and of columns.
    algorithm : {"randomized", "arpack"}, default="randomized"
        "arpack" asks for the exact answer, which the table's shape decides how to find.
    n_iter : int, default=5
        For sparse rows, the rounds of iteration. Dense ones are solved exactly, or iterated until they converge.
    n_oversamples : int, default=10
        For sparse rows, the least number of directions carried beyond those kept.
    power_iteration_normalizer : {"auto", "QR", "LU", "none"}, default="auto"
        Changes nothing: the directions are always kept orthonormal.
    random_state : int, RandomState, Generator or None, default=None
        Starts the iteration.
    tol : float, default=0.0
        Changes nothing: "arpack" is always exact.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The directions, a row each.
    explained_variance_, explained_variance_ratio_, singular_values_ : ndarray of shape (n_components,)
        The variance along each, its share of the whole, and the singular value.

    Examples
    --------
    >>> from scipy.sparse import csr_array
    >>> from untaught import TruncatedSVD
    >>> TruncatedSVD(1).fit_transform(csr_array([[3.0, 4.0], [6.0, 8.0]])).round(6)
    array([[ 5.],
           [10.]])
    """

    _takes_sparse = True

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        tol: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, **_: Any) -> Matrix:
        """Find the components, and return the rows' coordinates along them."""
        require_solver_options(self.tol, self.power_iteration_normalizer)
        require_choice("algorithm", self.algorithm, ("randomized", "arpack"))
        rows = self._rows(X, fitting=True, check_finite=False)
        with threads(self.n_jobs):
            found = truncated_svd(
                rows,
                self.n_components,
                exact=self.algorithm == "arpack",
                rounds=self.n_iter,
                spare=self.n_oversamples,
                seed=self.random_state,
            )
            places = found.transform(rows)
            total = _total_variance(rows)
        self.components_ = found.directions
        self.singular_values_ = found.values
        self._n_features_out = len(found.values)
        self.explained_variance_ = places.var(axis=0, dtype=np.float64)
        self.explained_variance_ratio_ = self.explained_variance_ / (total or np.inf)
        return places

    def transform(self, X: Any) -> Matrix:
        """The rows' coordinates along the components."""
        rows = self._rows(X, fitting=False, check_finite=False)
        with threads(self.n_jobs):
            return Singular(self.singular_values_, np.asarray(self.components_)).transform(rows)

    def inverse_transform(self, X: Any) -> Matrix:
        """The dense rows that have these coordinates."""
        check_is_fitted(self)
        places = as_matrix(X)
        n_components = len(self.components_)
        if places.shape[1] != n_components:
            raise InputError(f"The data has {places.shape[1]:,} columns, but there are {n_components:,} components.")
        with serial_blas():
            return places @ self.components_


def _total_variance(rows: Any) -> float:
    n_rows, n_columns = rows.shape
    if not is_sparse(rows):
        table = Centred(rows)
        return table.squares / table.scale / table.scale / n_rows
    means = np.bincount(rows.indices, rows.data, n_columns) / n_rows
    n_zeros = n_rows - np.bincount(rows.indices, minlength=n_columns)
    gaps = rows.data - means[rows.indices]
    return float(np.einsum("i,i->", gaps, gaps) + (n_zeros * means**2).sum()) / n_rows
