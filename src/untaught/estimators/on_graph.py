"""What the scikit-learn classes that search for neighbours share."""

from typing import Any

from untaught.core.limits import require_memory
from untaught.estimators.measured import MeasuredEstimator
from untaught.neighbors.graph import metric_for
from untaught.neighbors.links import Links
from untaught.neighbors.metric import Metric

_READ_SPECIALLY = ("gower", "precomputed")


class GraphEstimator(MeasuredEstimator):
    """An estimator whose rows go to the search as they are: float32 stays float32, and sparse stays sparse."""

    _takes_sparse = True

    def _training_rows(self, X: Any) -> tuple[Any, Metric]:
        if self.metric in _READ_SPECIALLY:
            space = self._space(X)
            rows = space if isinstance(space, Links) else space.points
            return _dense(rows) if self.metric == "precomputed" else self._new_rows(X), space.metric
        rows = self._rows(X, fitting=True)
        return rows, metric_for(rows, self.metric, getattr(self, "p", None), getattr(self, "metric_params", None))

    def _query_rows(self, X: Any) -> Any:
        return _dense(self._new_rows(X)) if self.metric in _READ_SPECIALLY else self._rows(X, fitting=False)


def _dense(rows: Any) -> Any:
    if not isinstance(rows, Links):
        return rows
    require_memory(8 * len(rows) * rows.metric.n_columns, "This sparse graph", "Pass the rows and a metric.")
    return rows.block()
