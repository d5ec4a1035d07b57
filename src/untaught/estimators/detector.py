"""What the three anomaly detectors share: scikit-learn's outlier methods, on scores where higher is stranger."""

from abc import abstractmethod
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import numpy as np
from sklearn.base import OutlierMixin

from untaught.anomaly.threshold import share_threshold
from untaught.core.arrays import Array, Vector, is_sparse
from untaught.core.errors import InputError, require_number
from untaught.core.pool import run_rows
from untaught.estimators.base import Estimator

_BLOCK_BYTES = 2**22


class OutlierEstimator(OutlierMixin, Estimator):
    """Subclasses call `_settle` at the end of `fit`, and give `score_samples`."""

    contamination: Any

    @abstractmethod
    def score_samples(self, X: Any) -> Vector:
        """The opposite of each row's anomaly score: lower is stranger, as in scikit-learn."""

    def decision_function(self, X: Any) -> Vector:
        """`score_samples` less `offset_`: negative for a row to flag."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Array:
        """-1 for a row to flag, and 1 for the others."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> Array:
        """Fit, and give -1 for each of the same rows that is flagged, and 1 for the others."""
        fitted: Any = self
        return np.where(-fitted.fit(X, **options).anomaly_scores_ < self.offset_, -1, 1)

    def _rows_with_gaps(self, X: Any, *, fitting: bool) -> Any:
        """Like `_rows`, but NaN is a missing cell."""
        rows = self._rows(X, fitting=fitting, check_finite=False)
        if not is_sparse(rows) and np.isinf([np.fmin.reduce(rows, None), np.fmax.reduce(rows, None)]).any():
            row, column = np.argwhere(np.isinf(rows))[0]
            raise InputError(
                f"The data contains infinity at row {row}, column {column}. Replace it, with NaN if unknown."
            )
        return rows

    def _require_contamination(self) -> None:
        if self.contamination != "auto" and not require_number("contamination", self.contamination, 0, 0.5):
            raise InputError('contamination must be "auto", or a share above 0 and at most 0.5; got 0.')

    def _settle(self, scores: Vector, calibrated: Callable[[Vector], float], counted: Any = slice(None)) -> None:
        """Keep the training rows' scores, and set the threshold from the `counted` ones."""
        self.anomaly_scores_ = scores
        own = scores[counted]
        self.offset_ = -(calibrated(own) if self.contamination == "auto" else share_threshold(own, self.contamination))


class TrainingScores:
    """The training rows' scores under a hash of those rows, so that `fit(X).predict(X)` scores them only once."""

    def __init__(self, parts: tuple[Any, ...], scores: Vector) -> None:
        self._scores = scores.copy()
        self._digests = _digests(parts)

    def of(self, parts: tuple[Any, ...], score: Callable[[], Vector]) -> Vector:
        """`score()`, which is already known if `parts` are the arrays that held the training rows."""
        is_known = self._digests and parts[0].shape[0] == len(self._scores) and _digests(parts) == self._digests
        return self._scores if is_known else score()


def _digests(parts: tuple[Any, ...]) -> list[bytes]:
    if any(map(is_sparse, parts)):
        return []

    def work(start: int, stop: int, _: int) -> bytes:
        return b"".join(part.dtype.str.encode() + sha256(part[start:stop].ravel().data).digest() for part in parts)

    return run_rows(work, len(parts[0]), _BLOCK_BYTES // (1 + sum(part[0].nbytes for part in parts)) + 1)
