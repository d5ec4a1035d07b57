"""Ridge and logistic regression, with scikit-learn's default penalty, by Newton's method.

They are ours as `segment-models` fits about a hundred small ones. scikit-learn's, with their import, make the whole
command take up to twice as long on a small table, and a third to a half longer on 50,000 rows.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.supervised.target import Target, log_loss, probabilities

PENALTY = 1.0
MOST_STEPS = 50
MOST_HALVINGS = 30
MOST_REFINEMENTS = 30
SETTLED = 1e-6  # the loss a row that one more step would remove
SLIGHT = 1e-8  # keeps the intercepts' equations solvable


@dataclass(frozen=True)
class Linear:
    """A column of `slopes` for a number, for the second of two `classes`, or for each of more."""

    slopes: Matrix
    intercepts: Vector
    classes: Indices
    n_classes: int

    def predict(self, inputs: Matrix) -> Matrix:
        scores = inputs @ self.slopes + self.intercepts
        if not self.n_classes:
            return scores
        predicted = np.zeros((len(inputs), self.n_classes))
        predicted[:, self.classes] = probabilities(scores) if len(self.classes) > 1 else 1
        return predicted


class LinearLearner:
    """The default kind of model."""

    gives_probabilities = True

    def title(self, is_classifier: bool) -> str:
        return "logistic regression" if is_classifier else "linear regression"

    def fit(self, inputs: Matrix, target: Target, start: Any = None) -> Linear:
        return fit_linear(inputs, target, start)


def fit_linear(inputs: Matrix, target: Target, start: Linear | None = None) -> Linear:
    """Ridge regression for numbers, and logistic for classes, which may set out from `start`.

    >>> fit_linear(np.array([[0.0], [2.0], [4.0]]), Target(np.array([1.0, 10.0, 19.0]))).slopes.round(6).tolist()
    [[4.0]]
    """
    if len(inputs) < inputs.shape[1]:  # the slopes lie in the span of the rows, and turning them changes no penalty
        basis, spanned = np.linalg.qr(inputs.T)
        narrow = fit_linear(spanned.T, target)
        return replace(narrow, slopes=basis @ narrow.slopes)
    centre = inputs.mean(axis=0)
    design = np.empty((len(inputs), len(centre) + 1))
    np.subtract(inputs, centre, out=design[:, :-1])
    design[:, -1] = 1
    penalties = np.append(np.full(len(centre), PENALTY), SLIGHT)
    classes = np.flatnonzero(np.bincount(target.values)) if target.n_classes else np.empty(0, np.int64)
    if target.n_classes:
        weights = np.zeros((design.shape[1], 1 if len(classes) <= 2 else len(classes)))
        if start and np.array_equal(start.classes, classes):
            weights = np.vstack([start.slopes, start.intercepts + centre @ start.slopes])
        if len(classes) > 1:
            weights = _newton(design, np.searchsorted(classes, target.values), penalties, weights)
    else:
        mean = target.values.mean()
        weights = np.linalg.solve(design.T @ design + np.diag(penalties), design.T @ (target.matrix() - mean))
        weights[-1] += mean
    return Linear(weights[:-1], weights[-1] - centre @ weights[:-1], classes, target.n_classes)


def _newton(design: Matrix, classes: Array, penalties: Vector, weights: Matrix) -> Matrix:
    n_scores = weights.shape[1]
    truth = np.eye(max(n_scores, 2))[classes][:, -n_scores:]

    def measured(weights: Matrix) -> tuple[float, Matrix]:
        predicted = probabilities(design @ weights)
        return log_loss(predicted, classes) + 0.5 * (penalties @ weights**2).sum(), predicted[:, -n_scores:]

    loss, predicted = measured(weights)
    for _ in range(MOST_STEPS):
        gradient = design.T @ (predicted - truth) + penalties[:, None] * weights
        step = _step(design, predicted, penalties, gradient)
        if np.vdot(gradient, step) < 2 * SETTLED * len(design):
            return weights - step
        for _ in range(MOST_HALVINGS):
            if (tried := measured(weights - step))[0] < loss:
                break
            step /= 2
        else:
            break
        weights = weights - step
        loss, predicted = tried
    return weights


def _step(design: Matrix, predicted: Matrix, penalties: Vector, gradient: Matrix) -> Matrix:
    """Exact for two classes. For more, conjugate gradients, steered by each class's own curvature."""
    blocks = []
    for own in predicted.T:
        weighted = design * np.sqrt(own * (1 - own))[:, None]
        blocks.append(weighted.T @ weighted + np.diag(penalties))
    if len(blocks) == 1:
        return np.linalg.solve(blocks[0], gradient)
    inverses = np.linalg.inv(blocks)

    def steered(residual: Matrix) -> Matrix:
        return (inverses @ residual.T[:, :, None])[:, :, 0].T

    step = np.zeros_like(gradient)
    residual = gradient.copy()
    direction = steered(residual)
    first = size = np.vdot(residual, direction)
    for _ in range(MOST_REFINEMENTS):
        if size <= 1e-3 * first:
            break
        moved = predicted * (design @ direction)
        curved = design.T @ (moved - predicted * moved.sum(axis=1, keepdims=True)) + penalties[:, None] * direction
        length = size / np.vdot(direction, curved)
        step += length * direction
        residual -= length * curved
        before = size
        size = np.vdot(residual, turned := steered(residual))
        direction = turned + size / before * direction
    return step
