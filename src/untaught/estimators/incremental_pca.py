"""`PCA` under the name and the parameters of scikit-learn's `IncrementalPCA`."""

from untaught.core.arrays import Vector
from untaught.estimators.pca import PCA


class IncrementalPCA(PCA):
    """`PCA`, for code that was written for batches. The result is exact, however the rows are cut.

    Parameters
    ----------
    n_components : int, float or None, default=None
        A count, a share of the variance to exceed, or None for all.
    whiten : bool, default=False
        Scale each coordinate to variance 1. A component without variance gives 0.
    copy : bool, default=True
        Changes nothing: the rows are never written to.
    batch_size : int or None, default=None
        Changes nothing: `fit` works through the rows in pieces of its own.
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
    n_samples_seen_ : int
        The same as `n_samples_`.
    var_ : ndarray of shape (n_features,)
        Each column's variance.

    Examples
    --------
    >>> from untaught import IncrementalPCA
    >>> model = IncrementalPCA(1).partial_fit([[0, 0], [3, 4]]).partial_fit([[6, 8]])
    >>> model.components_, model.n_samples_seen_
    (array([[0.6, 0.8]]), 3)
    """

    svd_solver = "full"
    random_state = 0
    tol = 0.0
    iterated_power = "auto"
    n_oversamples = 10
    power_iteration_normalizer = "auto"

    def __init__(
        self,
        n_components: float | None = None,
        *,
        whiten: bool = False,
        copy: bool = True,
        batch_size: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.copy = copy
        self.batch_size = batch_size
        self.n_jobs = n_jobs

    @property
    def n_samples_seen_(self) -> int:
        return self.n_samples_

    @property
    def var_(self) -> Vector:
        return self._column_variances
