"""SegmentedClassifier and SegmentedRegressor."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, MetaEstimatorMixin, RegressorMixin
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from untaught.core.arrays import Array, Labels, Matrix, Vector
from untaught.core.errors import InputError
from untaught.core.pool import threads
from untaught.core.seeds import Seed, generator
from untaught.estimators.base import Estimator
from untaught.estimators.learner import EstimatorLearner, role_predicted_by
from untaught.features.encoding import specs_for
from untaught.steps.segmented.cross_validate import finished
from untaught.steps.segmented.fitting import MIN_SIZE, Plan, fit_segmented
from untaught.steps.segmented.inputs import Encoded
from untaught.supervised.target import Target
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table, reread


class _Segmented(MetaEstimatorMixin, Estimator):
    _takes_nan = _takes_text = True

    def __init__(
        self,
        estimator: Any = None,
        n_segments: int | str = "auto",
        *,
        by: Sequence[str] = (),
        min_size: int = MIN_SIZE,
        weights: Mapping[str, float] | None = None,
        use: tuple[str, ...] = (),
        ignore: tuple[str, ...] = (),
        roles: Mapping[str, str] | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_segments = n_segments
        self.by = by
        self.min_size = min_size
        self.weights = weights
        self.use = use
        self.ignore = ignore
        self.roles = roles
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict_segment(self, X: Any) -> Labels:
        """Each row's segment."""
        rows = self._encoded(X).rows
        with threads(self.n_jobs):
            return self._fitted.cut.place(rows)

    def _fit(self, X: Any, target: Target, default: Any, classes: Array | None = None) -> Self:
        estimator = default if self.estimator is None else self.estimator
        if role_predicted_by(estimator) != role_predicted_by(default):
            raise InputError(f"{type(self).__name__} needs an estimator like {default!r}; got {estimator!r}.")
        X = self._table(X, fitting=True)
        check_consistent_length(X, target.values)
        roles = dict(self.roles or {})
        if not hasattr(X, "columns") and X.dtype.kind in "biuf":  # with no names to go by, no column is an ID
            names = (f"x{at}" for at in range(X.shape[1]))
            roles = {
                name: "number" for name in names if name in (self.use or [name]) and name not in self.ignore
            } | roles
        table = read_table(X, ReadOptions(use=self.use, ignore=self.ignore, roles=roles))
        seed = self.random_state if isinstance(self.random_state, int) else generator(self.random_state).integers(2**31)
        plan = Plan(
            EstimatorLearner(estimator, int(seed), classes),
            None if self.n_segments == "auto" else self.n_segments,  # ty: ignore[invalid-argument-type]
            (self.by,) if isinstance(self.by, str) else tuple(map(str, self.by)),
            self.min_size,
            self.weights or {},
            seed=int(seed),
        )
        with threads(self.n_jobs):
            [(fit, _, self.labels_)] = finished([fit_segmented(table, target, plan)], "Fitting")
        self._fitted = fit
        self._specs = specs_for(fit.inputs.encoding, table)
        self.global_estimator_ = fit.overall.estimator
        self.estimators_ = [(fit.overall if own is None else own).estimator for own in fit.own]
        self.falls_back_ = np.array([own is None for own in fit.own])
        self.n_segments_ = len(fit.own)
        self.segment_columns_ = list(fit.columns)
        self.input_names_ = fit.inputs.names
        return self

    def _predicted(self, X: Any) -> Matrix:
        encoded = self._encoded(X)
        with threads(self.n_jobs):
            return self._fitted.predict(encoded)

    def _encoded(self, X: Any) -> Encoded:
        check_is_fitted(self)
        table = reread(self._table(X, fitting=False), self._specs)
        return self._fitted.inputs.transform(table)

    def _vector(self, y: Any) -> Array:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        vector = column_or_1d(y, warn=True)
        assert_all_finite(vector, input_name="y")
        return vector


class SegmentedClassifier(ClassifierMixin, _Segmented):
    """Cluster the rows without the target, and fit a classifier to each segment.

    It takes an array, or a pandas or Polars frame with categories and missing cells. Each estimator gets the rows as a
    matrix of numbers. `untaught.segment_models` says whether this beats one classifier for all.

    Parameters
    ----------
    estimator : classifier or None, default=None
        Cloned for each segment. None is `LogisticRegression`.
    n_segments : int or "auto", default="auto"
        A number asks k-means for that many. "auto" makes several cuts, on all columns and on a few, and keeps the one
        in which linear models gain most on the training rows.
    by : sequence of str, default=()
        The columns that segments rest on. With "auto", a single category gives a segment for each level.
    min_size : int, default=50
        A smaller segment falls back on the classifier for all rows, as does one with next to no second class.
    weights : mapping or None, default=None
        By column name, a factor on its say in the segments. 0 leaves the column out altogether.
    use : sequence of str, default=()
        The only columns to use; empty for all.
    ignore : sequence of str, default=()
        Columns to leave out.
    roles : mapping or None, default=None
        By column name, where the guess is wrong: "number", "category", "ordered", "cyclic", "set", "vector", "date",
        "text" or "ignored". An order, a period or a delimiter may follow: "ordered:S,M,L", "cyclic:24", "set:/".
    random_state : int, RandomState, Generator or None, default=None
        Seeds the segments, and each clone that has no seed of its own.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each training row's segment.
    n_segments_ : int
        The number of segments.
    segment_columns_, input_names_ : list of str
        The columns that the segments rest on, and those of the matrix that each classifier gets.
    estimators_ : list
        Each segment's classifier.
    global_estimator_ : classifier
        The one for all rows.
    falls_back_ : ndarray of shape (n_segments_,)
        Which segments use that one.

    Examples
    --------
    >>> import numpy as np
    >>> import polars as pl
    >>> from untaught import SegmentedClassifier
    >>> price = np.random.default_rng(0).normal(size=400)
    >>> frame = pl.DataFrame({"price": price, "shop": ["luxury", "discount"] * 200})
    >>> bought = (price > 0) == (frame["shop"] == "luxury").to_numpy()
    >>> model = SegmentedClassifier(random_state=0).fit(frame, bought)
    >>> model.n_segments_, model.score(frame, bought) > 0.95
    (2, True)
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Find the segments, and fit their classifiers."""
        y = self._vector(y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        target = Target(codes, len(self.classes_), tuple(map(str, self.classes_)))
        return self._fit(X, target, LogisticRegression(max_iter=1000), self.classes_)

    def predict(self, X: Any) -> Array:
        """Each row's class, by its segment's classifier."""
        likeliest = self._predicted(X).argmax(axis=1)
        return self.classes_[likeliest]

    @available_if(lambda self: self.estimator is None or hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> Matrix:
        """A probability for each of `classes_`. It is 0 for a class that the row's segment never had."""
        return self._predicted(X)


class SegmentedRegressor(RegressorMixin, _Segmented):
    """Cluster the rows without the target, and fit a regressor to each segment.

    It takes the same tables as `SegmentedClassifier`.

    Parameters
    ----------
    estimator : regressor or None, default=None
        Cloned for each segment. None is `Ridge`.
    n_segments : int or "auto", default="auto"
        A number asks k-means for that many. "auto" makes several cuts, on all columns and on a few, and keeps the one
        in which linear models gain most on the training rows.
    by : sequence of str, default=()
        The columns that segments rest on. With "auto", a single category gives a segment for each level.
    min_size : int, default=50
        A smaller segment falls back on the regressor for all rows.
    weights : mapping or None, default=None
        By column name, a factor on its say in the segments. 0 leaves the column out altogether.
    use : sequence of str, default=()
        The only columns to use; empty for all.
    ignore : sequence of str, default=()
        Columns to leave out.
    roles : mapping or None, default=None
        By column name, where the guess is wrong: "number", "category", "ordered", "cyclic", "set", "vector", "date",
        "text" or "ignored". An order, a period or a delimiter may follow: "ordered:S,M,L", "cyclic:24", "set:/".
    random_state : int, RandomState, Generator or None, default=None
        Seeds the segments, and each clone that has no seed of its own.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each training row's segment.
    n_segments_ : int
        The number of segments.
    segment_columns_, input_names_ : list of str
        The columns that the segments rest on, and those of the matrix that each regressor gets.
    estimators_ : list
        Each segment's regressor.
    global_estimator_ : regressor
        The one for all rows.
    falls_back_ : ndarray of shape (n_segments_,)
        Which segments use that one.

    Examples
    --------
    >>> import numpy as np
    >>> from untaught import SegmentedRegressor
    >>> rng = np.random.default_rng(0)
    >>> side, x = rng.choice([-4, 4], 400) + rng.normal(size=400), rng.normal(size=400)
    >>> X, y = np.column_stack([side, x]), np.sign(side) * x
    >>> model = SegmentedRegressor(random_state=0).fit(X, y)
    >>> model.n_segments_, round(model.score(X, y), 2)
    (2, 1.0)
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Find the segments, and fit their regressors."""
        return self._fit(X, Target(self._vector(y).astype(np.float64)), Ridge())

    def predict(self, X: Any) -> Vector:
        """Each row's number, by its segment's regressor."""
        return self._predicted(X)[:, 0].astype(np.float64)
