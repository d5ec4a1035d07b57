"""The base of the estimators that also take rows in parts: Dask arrays and frames, and large memory maps."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from untaught.core.arrays import Array, as_matrix, as_weights, is_dask
from untaught.core.pool import threads
from untaught.estimators.base import Estimator
from untaught.stream.parts import array_parts, dask_module
from untaught.stream.rows import Weighted, summaries
from untaught.stream.visiting import Parts

LARGE_MAP = 2**25  # bytes; a smaller one is an array like any other, as joblib hands them to parallel searches


def lies_in_parts(X: Any) -> bool:
    """Whether `X` is a Dask collection or a large memory map."""
    return is_dask(X) or (isinstance(X, np.memmap) and X.ndim == 2 and X.nbytes > LARGE_MAP)


def example_row(X: Any) -> Array:
    """One row with the width and the type that the array gate gives to the parts of `X`."""
    columns = np.asarray(_no_rows(X))
    return as_matrix(np.ones((1, columns.shape[1]), columns.dtype))


class PartsEstimator(Estimator):
    """An estimator that never holds all of such rows at once."""

    n_jobs: int | None
    _batches: Any = None
    _deferred: tuple[str, ...] = ()  # attributes that, after `partial_fit`, are worked out only when asked for

    def __getattr__(self, name: str) -> Any:
        if name in self._deferred:
            self._catch_up()
        return super().__getattribute__(name)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no rows: none that wait in a batch, and none behind lazy labels, which are left out."""
        self._catch_up()
        return {
            name: value for name, value in super().__getstate__().items() if name != "labels_" or not is_dask(value)
        }

    def _defer(self, batches: Any) -> None:
        """Keep `batches` until a deferred attribute is asked for."""
        self._batches = batches
        for name in self._deferred:
            vars(self).pop(name, None)

    def _catch_up(self) -> None:
        if self._batches is not None:
            with threads(self.n_jobs):
                self._settle(self._batches)
            self._batches = None

    def _settle(self, batches: Any) -> None:
        """Set the deferred attributes."""
        raise NotImplementedError

    def _example(self, X: Any, *, fitting: bool) -> Array:
        """`_rows` for the columns alone. Returns their `example_row`."""
        if not fitting:
            check_is_fitted(self)
        validate_data(self, _no_rows(X), reset=fitting, skip_check_array=True)
        return example_row(X)

    @contextmanager
    def _kept(self, X: Any, weights: Any = None) -> Generator[Parts[Any]]:
        """The parts, for the many passes of a fit."""
        parts = _parts(X, weights)
        with threads(self.n_jobs):
            if is_dask(X):
                with parts.kept() as kept:
                    yield kept
            else:
                yield parts

    def _answers(self, X: Any, answer: Callable[[Any], Array]) -> Any:
        """`answer(rows)`, which has a row for each of them. For Dask input it is a lazy Dask array."""
        if lies_in_parts(X):
            return self._by_part(X, answer, self._example(X, fitting=False))
        rows = self._rows(X, fitting=False, check_finite=False)
        with threads(self.n_jobs):
            return answer(rows)

    def _by_part(self, X: Any, answer: Callable[[Any], Array], example: Array) -> Any:
        with threads(self.n_jobs):
            like = answer(example)
            if is_dask(X):
                return dask_module().lazily(X, lambda part: answer(as_matrix(part, check_finite=False)), like)
            parts = array_parts(X)
            answers = np.empty((len(X), *like.shape[1:]), like.dtype)
            for first, own in zip(
                parts.firsts, summaries(parts, X.shape[1], lambda rows, _: answer(rows)), strict=True
            ):
                answers[first : first + len(own)] = own
            return answers

    def _sum(self, X: Any, total: Callable[[Any, Any], Any], weights: Any = None) -> Any:
        """`total(rows, weights)`, added up over the parts if there are any."""
        with threads(self.n_jobs):
            if not lies_in_parts(X):
                return total(self._rows(X, fitting=False, check_finite=False), weights)
            n_columns = self._example(X, fitting=False).shape[1]
            return sum(summaries(_parts(X, weights), n_columns, total))

    def _mean(self, X: Any, answer: Callable[[Any], Array]) -> tuple[float, int]:
        """The mean of `answer` over the rows, and their number."""
        total, n_rows = np.zeros(2) + self._sum(X, lambda rows, _: np.array([answer(rows).sum(), rows.shape[0]]))
        return float(total / n_rows), int(n_rows)


def _no_rows(X: Any) -> Any:
    return dask_module().no_rows(X) if is_dask(X) else X[:0]


def _parts(X: Any, weights: Any) -> Parts[Any]:
    if is_dask(X):
        return dask_module().matrix_parts(X, weights)
    return array_parts(X if weights is None else Weighted(X, as_weights(weights, len(X))))
