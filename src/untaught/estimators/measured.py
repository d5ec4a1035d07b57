"""What the scikit-learn classes that take any distance share."""

from typing import Any

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.metrics import pairwise_distances
from sklearn.utils.validation import check_is_fitted, validate_data

from untaught.core.arrays import Labels, as_matrix, is_sparse
from untaught.core.errors import InputError
from untaught.core.pool import threads
from untaught.estimators.base import Estimator
from untaught.neighbors.graph import dense, require_room_to_compare
from untaught.neighbors.links import Links, too_few_links
from untaught.neighbors.metric import metric_name, needs_scipy
from untaught.neighbors.space import Space, make_space

_SPARSE_METRICS = ("euclidean", "manhattan", "cosine")


class MeasuredEstimator(Estimator):
    """An estimator with a `metric`, and perhaps `p` and `metric_params`. With Gower, it takes mixed frames.

    Sparse rows become the smaller of two dense matrices: their cells, or their distances to the training rows.
    Sparse distances stay sparse.
    """

    metric: Any
    n_jobs: int | None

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
        if is_sparse(rows) and self.metric == "precomputed":
            return self._links(rows, fitting=True)
        is_wide = is_sparse(rows) and rows.shape[1] > rows.shape[0] and not params and not callable(self.metric)
        if is_wide and not needs_scipy(self.metric, p) and (name := metric_name(self.metric, p)) in _SPARSE_METRICS:
            self._sparse_rows = rows
            self._sparse_metric = name
            return make_space(self._measurable(rows), "precomputed")
        return make_space(self._measurable(rows), self.metric, p=p, params=params)

    def _new_rows(self, X: Any) -> Any:
        """Rows to place, as the fitted model's `predict` takes them."""
        check_is_fitted(self)
        if self._gower is None:
            return self._measurable(self._rows(X, fitting=False, check_finite=self.metric != "gower"))
        validate_data(self, X, reset=False, skip_check_array=True)
        return self._gower.transform_frame(X)

    def _n_links_needed(self, n_rows: int) -> int:
        """How many neighbours a sparse graph must give each row."""
        return 0

    def _links(self, graph: Any, *, fitting: bool) -> Links:
        if fitting and graph.shape[0] != graph.shape[1]:
            raise InputError(f"Precomputed distances must be a square matrix; got shape {graph.shape}.")
        links = Links.of(graph, are_mutual=fitting)
        n_links = links.counts - fitting  # a training row has a link to itself
        if n_links.min() < (n_needed := self._n_links_needed(graph.shape[1])):
            raise too_few_links(int(n_links.argmin()), int(n_links.min()), n_needed)
        return links

    def _measurable(self, rows: Any) -> Any:
        kept = self._sparse_rows
        if kept is None and not is_sparse(rows):
            return rows
        if self.metric == "precomputed":
            return self._links(rows, fitting=False)
        if kept is None:
            return dense(rows)
        require_room_to_compare(rows.shape[0] * kept.shape[0])
        kept, rows = (kept.astype(float),) * 2 if rows is kept else (kept.astype(float), rows.astype(float))
        distances = pairwise_distances(rows, kept, self._sparse_metric)
        distances[np.ix_(abs(rows).sum(axis=1) == 0, abs(kept).sum(axis=1) == 0)] = 0  # under cosine too
        return as_matrix(distances)


class MeasuredClusterer(ClusterMixin, MeasuredEstimator):
    """A clusterer whose fit leaves a `_model` that places new rows."""

    _model: Any

    def predict(self, X: Any) -> Labels:
        """The group of each new row: that of its nearest medoid or training row, or -1 for noise."""
        with threads(self.n_jobs):
            rows = self._new_rows(X)
            return self._model.predict(rows)
