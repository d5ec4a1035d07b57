"""`PCA` under the name and the parameters of scikit-learn's `IncrementalPCA`."""

from untaught.core.arrays import Vector
from untaught.estimators.pca import PCA


class IncrementalPCA(PCA):
    """`PCA`, for code that was written for batches. The result is exact, however the rows are cut.

    Parameters
    ----------
    n_components, whiten, copy, n_jobs
        As for `PCA`.
    batch_size : int or None
        It changes nothing: `fit` works through the rows in pieces of its own.

    Attributes
    ----------
    n_samples_seen_, var_
        The number of rows so far, and each column's variance; beside the attributes of `PCA`.

    Examples
    --------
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
