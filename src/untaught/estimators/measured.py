"""What the scikit-learn classes that take any distance share."""

from typing import Any

from sklearn.utils.validation import check_is_fitted, validate_data

from untaught.estimators.base import Estimator
from untaught.neighbors.space import Space, make_space


class MeasuredEstimator(Estimator):
    """An estimator with a `metric`, and perhaps `p` and `metric_params`. With Gower, it takes mixed frames."""

    metric: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags

    def _space(self, X: Any) -> Space:
        """The training rows under this estimator's metric."""
        params, self._gower = getattr(self, "metric_params", None), None
        if self.metric == "gower" and hasattr(X, "columns"):
            from untaught.features.gower import fit_gower_to_frame  # only frames need Polars

            validate_data(self, X, skip_check_array=True)
            self._gower, rows = fit_gower_to_frame(X, params or {})
            return make_space(rows, self._gower.metric)
        rows = self._rows(X, fitting=True, check_finite=False)
        return make_space(rows, self.metric, p=getattr(self, "p", None), params=params)

    def _new_rows(self, X: Any) -> Any:
        """Rows to place, as the fitted model's `predict` takes them."""
        check_is_fitted(self)
        if self._gower is None:
            return self._rows(X, fitting=False, check_finite=self.metric != "gower")
        validate_data(self, X, reset=False, skip_check_array=True)
        return self._gower.transform_frame(X)
