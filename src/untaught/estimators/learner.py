"""A scikit-learn estimator as the kind of model that each segment gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor

from untaught.core.arrays import Array, Matrix
from untaught.core.errors import InputError, unknown_name
from untaught.supervised.target import Target


@dataclass(frozen=True)
class FittedEstimator:
    """`classes` are those of all rows, of which this estimator may have seen only some."""

    estimator: Any
    classes: Array | None

    def predict(self, inputs: Matrix) -> Matrix:
        if self.classes is None:
            return np.asarray(self.estimator.predict(inputs), np.float64).reshape(-1, 1)
        if not hasattr(self.estimator, "predict_proba"):
            return np.eye(len(self.classes))[np.searchsorted(self.classes, self.estimator.predict(inputs))]
        predicted = np.zeros((len(inputs), len(self.classes)))
        predicted[:, np.searchsorted(self.classes, self.estimator.classes_)] = self.estimator.predict_proba(inputs)
        return predicted


@dataclass(frozen=True)
class EstimatorLearner:
    """Fits clones, each seeded unless it has a seed. They see the sorted `classes`, or else their numbers."""

    estimator: Any
    seed: int
    classes: Array | None = None

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def title(self, is_classifier: bool) -> str:
        return type(self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator).__name__

    def fit(self, inputs: Matrix, target: Target, start: Any = None) -> FittedEstimator:
        estimator = clone(self.estimator)
        unseeded = [
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed % 2**32))
        if not target.n_classes:
            return FittedEstimator(estimator.fit(inputs, target.values), None)
        classes = np.arange(target.n_classes) if self.classes is None else self.classes
        for name, weights in estimator.get_params().items():
            if name.endswith("class_weight") and isinstance(weights, Mapping):
                estimator.set_params(**{name: _as_seen(weights, target, classes)})
        return FittedEstimator(estimator.fit(inputs, classes[target.values]), classes)


def _as_seen(weights: Mapping[Any, float], target: Target, classes: Array) -> dict[Any, float]:
    """Weights by the target's labels, for just the `classes` of these rows: scikit-learn refuses any other."""
    numbers = {key: at for read in (_value, str) for at, key in enumerate(map(read, target.labels))}
    given = {}
    for label, weight in weights.items():
        if (at := numbers.get(str(label), numbers.get(_value(label)))) is None:
            raise unknown_name("class", str(label), target.labels)
        given[at] = weight
    return {classes[at]: given.get(at, 1.0) for at in np.unique(target.values).tolist()}


def _value(label: object) -> float | str:
    """As keys, 1, 1.0 and True are the same."""
    text = str(label).strip()
    try:
        return float({"false": "0", "true": "1"}.get(text.lower(), text))
    except ValueError:
        return text


@dataclass(frozen=True)
class NamedLearner:
    """A model given by name, which serves for classes and for numbers."""

    name: str
    seed: int
    gives_probabilities = True

    def title(self, is_classifier: bool) -> str:
        return {"tree": "decision tree", "forest": "random forest"}[self.name]

    def fit(self, inputs: Matrix, target: Target, start: Any = None) -> FittedEstimator:
        from sklearn import ensemble, tree

        if self.name == "tree":
            kind = tree.DecisionTreeClassifier if target.n_classes else tree.DecisionTreeRegressor
            estimator = kind(max_depth=4, min_samples_leaf=10)
        else:
            kind = ensemble.RandomForestClassifier if target.n_classes else ensemble.RandomForestRegressor
            estimator = kind(min_samples_leaf=5, max_features="sqrt" if target.n_classes else 1 / 3)
        return EstimatorLearner(estimator, self.seed).fit(inputs, target)


def role_predicted_by(estimator: Any) -> str:
    """The role of the columns that it can predict."""
    if not isinstance(estimator, type) and hasattr(estimator, "__sklearn_tags__"):
        if is_classifier(estimator):
            return "category"
        if is_regressor(estimator):
            return "number"
    raise InputError(f"The model must be a scikit-learn classifier or regressor, such as Ridge(); got {estimator!r}.")
