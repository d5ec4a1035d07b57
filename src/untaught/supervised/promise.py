"""What a partition promises: how much a linear model for each part would add to the one for all."""

import numpy as np

from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.metrics.clusters import members_of
from untaught.supervised.linear import PENALTY, fit_linear
from untaught.supervised.target import Target, log_loss, probabilities

MOST_INPUTS = 100


class Promise:
    """Judges partitions of some training rows, given what one linear model `predicted` for them."""

    def __init__(self, inputs: Matrix, target: Target, predicted: Matrix) -> None:
        errors, self._curvatures = _pulls(target, predicted)
        self._target = target
        self._predicted = predicted
        self._errors = errors / (np.abs(errors).max() or 1)
        self.interactions = _interactions(inputs - inputs.mean(axis=0), self._errors)
        kept = np.sort(np.argsort(-self.interactions, kind="stable")[:MOST_INPUTS])
        self._design = np.column_stack([inputs[:, kept], np.ones(len(inputs))])

    def of(self, labels: Labels, fewest_rows: float) -> float:
        """The loss that one Newton step in each part removes from rows left out in turn. Small parts take no step."""
        parts = self._parts(labels, fewest_rows)
        gain = 0.0 if parts else -np.inf
        for members in parts:
            design = self._design[members]
            errors = self._errors[members]
            curvatures = self._curvatures[members]
            solved, reach = _leverage(design, curvatures)
            steps = (solved @ (design.T @ errors) - reach * errors) / np.maximum(1 - reach * curvatures, 1e-9)
            gain += float((steps * (2 * errors - curvatures * steps)).sum())
        return gain

    def in_full(self, labels: Labels, fewest_rows: float) -> float:
        """The same after all steps, which is slower. For numbers one step is all, but sharp classes take many."""
        if not self._target.n_classes:
            return self.of(labels, fewest_rows)
        parts = self._parts(labels, fewest_rows)
        gain = 0.0 if parts else -np.inf
        for members in parts:
            design = self._design[members]
            target = self._target.take(members)
            predicted = fit_linear(design[:, :-1], target).predict(design[:, :-1])
            errors, curvatures = _pulls(target, predicted)
            reach = _leverage(design, curvatures)[1]
            scores = np.log(np.maximum(predicted, 1e-12))
            scores[:, -errors.shape[1] :] -= reach * errors / np.maximum(1 - reach * curvatures, 1e-9)
            gain += log_loss(self._predicted[members], target.values) - log_loss(probabilities(scores), target.values)
        return gain

    def _parts(self, labels: Labels, fewest_rows: float) -> list[Indices]:
        """Those that would get a model of their own. One large part with some crumbs is no partition."""
        large = [members for members in members_of(labels) if len(members) >= fewest_rows]
        return [members for members in large if len(large) > 1 and not self._target.take(members).is_one_class]


def _pulls(target: Target, predicted: Matrix) -> tuple[Matrix, Matrix]:
    """Each row's errors, and one curvature for all of them."""
    errors = target.matrix() - predicted
    if not target.n_classes:
        return errors, np.ones_like(errors)
    curvatures = (predicted * (1 - predicted)).sum(axis=1, keepdims=True) / max(2, target.n_classes - 1)
    return errors if target.n_classes > 2 else errors[:, -1:], curvatures


def _leverage(design: Matrix, curvatures: Matrix) -> tuple[Matrix, Matrix]:
    """The rows times the inverse of the loss's curvature, and how far each row's error moves its own score."""
    weighted = design * np.sqrt(curvatures)
    solved = design @ np.linalg.inv(weighted.T @ weighted + PENALTY * np.eye(design.shape[1]))
    return solved, np.einsum("ij,ij->i", solved, design)[:, None]


def _interactions(centred: Matrix, errors: Matrix) -> Vector:
    """For each input, how much the slopes change along it: its products with all inputs, as squared z-scores."""
    inputs = (centred / np.maximum(np.abs(centred).max(axis=0), 1e-300)).astype(np.float32)
    squares = inputs * inputs
    pulls = sum((inputs.T @ (inputs * own[:, None])).astype(np.float64) ** 2 for own in errors.T.astype(np.float32))
    noise = squares.T @ (squares * (errors**2).sum(axis=1, keepdims=True).astype(np.float32))
    return np.divide(pulls, noise, out=np.ones(noise.shape), where=noise > 0).sum(axis=1)
