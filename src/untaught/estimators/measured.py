"""What the scikit-learn classes that take any distance share."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from untaught.estimators.base import Estimator
from untaught.neighbors.space import Space, make_space


class MeasuredEstimator(Estimator):
    """An estimator with a `metric` parameter, and perhaps `p` and `metric_params`."""

    metric: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags

    def _space(self, X: Any) -> Space:
        """The training rows under this estimator's metric."""
        rows = self._rows(X, fitting=True, check_finite=False)
        return make_space(rows, self.metric, p=getattr(self, "p", None), params=getattr(self, "metric_params", None))

    def _new_rows(self, X: Any) -> Any:
        """Rows to place, as the fitted model's `predict` takes them."""
        check_is_fitted(self)
        return self._rows(X, fitting=False, check_finite=self.metric != "gower")
