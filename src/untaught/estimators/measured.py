"""What the scikit-learn classes that take any distance share."""

from typing import Any

from sklearn.metrics import pairwise_distances
from sklearn.utils.validation import check_is_fitted, validate_data

from untaught.core.arrays import Matrix, as_matrix, is_sparse
from untaught.core.limits import require_memory
from untaught.estimators.base import Estimator
from untaught.estimators.graph import graph_distances
from untaught.neighbors.metric import metric_name, needs_scipy
from untaught.neighbors.space import Space, make_space

_SPARSE_METRICS = ("euclidean", "manhattan", "cosine")


class MeasuredEstimator(Estimator):
    """An estimator with a `metric`, and perhaps `p` and `metric_params`. With Gower, it takes mixed frames.

    Sparse rows become the smaller of two dense matrices: their cells, or their distances to the training rows.
    """

    metric: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags

    def _space(self, X: Any) -> Space:
        """The training rows under this estimator's metric."""
        self._gower = self._sparse_rows = None
        if self.metric == "gower" and hasattr(X, "columns"):
            from untaught.features.gower import fit_gower_to_frame  # only frames need Polars

            validate_data(self, X, skip_check_array=True)
            self._gower, rows = fit_gower_to_frame(X, getattr(self, "metric_params", None) or {})
            return make_space(rows, self._gower.metric)
        return self._space_of(self._rows(X, fitting=True, check_finite=False))

    def _space_of(self, rows: Any) -> Space:
        """The same, for rows that have passed the array gate."""
        p = getattr(self, "p", None)
        params = getattr(self, "metric_params", None)
        self._gower = self._sparse_rows = None
        is_wide = is_sparse(rows) and rows.shape[1] > rows.shape[0] and not params and not callable(self.metric)
        if is_wide and not needs_scipy(self.metric, p) and (name := metric_name(self.metric, p)) in _SPARSE_METRICS:
            self._sparse_rows = rows
            self._sparse_metric = name
            return make_space(self._dense(rows), "precomputed")
        return make_space(self._dense(rows, fitting=True), self.metric, p=p, params=params)

    def _new_rows(self, X: Any) -> Any:
        """Rows to place, as the fitted model's `predict` takes them."""
        check_is_fitted(self)
        if self._gower is None:
            return self._dense(self._rows(X, fitting=False, check_finite=self.metric != "gower"))
        validate_data(self, X, reset=False, skip_check_array=True)
        return self._gower.transform_frame(X)

    def _n_links_needed(self, n_rows: int) -> int:
        """How many neighbours a sparse graph must give each row."""
        return 0

    def _dense(self, rows: Any, *, fitting: bool = False) -> Matrix:
        kept = self._sparse_rows
        if kept is None and not is_sparse(rows):
            return rows
        if self.metric == "precomputed":
            require_memory(17 * rows.shape[0] * rows.shape[1], "This sparse graph", "Pass the rows and a metric.")
            return graph_distances(rows, fitting=fitting, n_needed=self._n_links_needed(rows.shape[1]))
        n_cells = rows.shape[0] * (rows.shape[1] if kept is None else kept.shape[0])
        require_memory(24 * n_cells, "Comparing these sparse rows", "Make fewer columns first, with TruncatedSVD.")
        if kept is None:
            return as_matrix(rows.toarray())
        kept, rows = (kept.astype(float),) * 2 if rows is kept else (kept.astype(float), rows.astype(float))
        return as_matrix(pairwise_distances(rows, kept, self._sparse_metric))
