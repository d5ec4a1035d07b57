"""Latent class analysis: classes inside which all answers are independent."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from untaught.cluster.kmeans import kmeans
from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.pool import run_rows

PRIOR_ROWS = 1.0  # for each level of an item: rows of average answers, added to every class
PARAMETER_COST = 1.25  # nats: between AIC's and AIC3's, which counted simulated classes best
TOLERANCE = 2e-4  # nats a row
SPARE_CLASSES = 6  # to start with, and merge away
STEPS_BETWEEN_MERGES = 5
MOST_STEPS = 40
BLOCK_ROWS = 2048  # few enough to stay in the cache
LEAST_LOG_ODDS = -30.0  # below it, single precision turns denormal, and slow


@dataclass(frozen=True)
class LatentClasses:
    """Classes as a model. Each of `columns` that lies above its cut adds its `slopes` to the classes' `offsets`."""

    columns: Indices
    cuts: Vector
    slopes: Matrix
    offsets: Vector

    SHAPES = "columns:c cuts:c slopes:cK offsets:K"

    def apply(self, rows: Array) -> Matrix:
        """The joint log-probability of each row and each class."""
        return (rows[:, self.columns] > self.cuts) @ self.slopes + self.offsets

    def predict(self, rows: Array) -> Labels:
        """Each row's likeliest class."""
        labels = np.empty(len(rows), np.int32)

        def work(start: int, stop: int, _: int) -> None:
            labels[start:stop] = self.apply(rows[start:stop]).argmax(axis=1)

        with serial_blas():
            run_rows(work, len(rows), BLOCK_ROWS)
        return labels


@dataclass(frozen=True)
class Answers:
    """`chosen` has a row for each row, with a 1 at one level of each item. `items` gives each level's item."""

    chosen: Matrix
    items: Indices

    @cached_property
    def same_item(self) -> Matrix:
        """Multiplied by this, each level's figure becomes its item's total."""
        return (self.items[:, None] == self.items).astype(np.float32)

    @cached_property
    def shares(self) -> Array:
        return np.maximum(self.chosen.mean(axis=0), 1e-6)

    @cached_property
    def prior(self) -> Array:
        """The counts that are added to each class's."""
        return PRIOR_ROWS * self.shares * self.same_item.sum(axis=0)

    @property
    def shared_information(self) -> Matrix:
        """Items x items: their mutual information in nats, and so each one's entropy on the diagonal."""
        joint = self.chosen.T @ self.chosen / len(self.chosen)
        terms = joint * np.log(np.maximum(joint, 1e-12) / np.outer(self.shares, self.shares))
        owners = np.eye(self.items.max() + 1, dtype=np.float32)[self.items]
        return owners.T @ terms @ owners

    @property
    def n_free(self) -> int:
        """The parameters of one class."""
        return len(self.items) - int(self.items.max())


@dataclass(frozen=True)
class ClassFit:
    """Each class's `log_chances` of each level, and its `memberships`, the probability that it made each row."""

    log_weights: Array
    log_chances: Matrix
    memberships: Matrix
    log_likelihoods: Array  # of each row

    @property
    def k(self) -> int:
        return len(self.log_weights)

    @property
    def labels(self) -> Labels:
        return self.memberships.argmax(axis=0).astype(np.int32)

    @property
    def is_filled(self) -> bool:
        """Whether every class has enough rows for its chances not to give them away."""
        return bool(np.bincount(self.labels, minlength=self.k).min() >= FEWEST_SHARING)

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.log_likelihoods.sum(dtype=np.float64))


def posterior(scores: Matrix) -> tuple[Matrix, Array]:
    """From joint log-probabilities, classes x rows, which are used up: memberships, and each row's log-likelihood."""
    top = scores.max(axis=0)
    scores -= top
    np.exp(np.maximum(scores, LEAST_LOG_ODDS, out=scores), out=scores)
    totals = scores.sum(axis=0)
    scores /= totals
    return scores, top + np.log(totals)


def fit_classes(answers: Answers, memberships: Matrix, most_steps: int = MOST_STEPS) -> ClassFit:
    """EM from these `memberships`, until a step gains little."""
    fit = _step(answers, memberships)
    for _ in range(most_steps - 1):
        before = fit.log_likelihood
        fit = _step(answers, fit.memberships)
        if fit.log_likelihood - before < TOLERANCE * len(answers.chosen):
            break
    return fit


def merged_classes(answers: Answers, most: int) -> Iterator[ClassFit]:
    """Rough fits with ever fewer classes, from k-means' `most` down to one. Merging escapes most local optima."""
    labels = np.unique(kmeans(_main_axes(answers, most), most, max_iter=5).labels, return_inverse=True)[1]
    memberships = np.eye(labels.max() + 1, dtype=np.float32)[:, labels]
    while True:
        yield (fit := fit_classes(answers, memberships, STEPS_BETWEEN_MERGES))
        if fit.k == 1:
            return
        memberships = _merge_closest(answers, fit.memberships)


def best_classes(answers: Answers, most: int) -> ClassFit:
    """Up to `most` classes, counted by penalised likelihood. Any columns that go together yield some, real or not."""
    fits = [fit for fit in merged_classes(answers, most) if fit.is_filled or fit.k == 1]
    rough = max(fits, key=lambda fit: fit.log_likelihood - PARAMETER_COST * fit.k * answers.n_free)
    return _finished(answers, rough)


def k_classes(answers: Answers, k: int) -> ClassFit | None:
    """None if the rows do not fill `k` classes."""
    rough = next(fit for fit in merged_classes(answers, min(k + SPARE_CLASSES, len(answers.chosen))) if fit.k <= k)
    fit = _finished(answers, rough)
    return fit if fit.k == k and fit.is_filled else None


def _finished(answers: Answers, rough: ClassFit) -> ClassFit:
    fit = fit_classes(answers, rough.memberships)
    return fit if fit.is_filled else rough


def _step(answers: Answers, memberships: Matrix) -> ClassFit:
    counts = memberships @ answers.chosen + answers.prior
    log_chances = np.log(counts / (counts @ answers.same_item))
    log_weights = np.log(memberships.mean(axis=1))
    return ClassFit(log_weights, log_chances, *posterior(log_chances @ answers.chosen.T + log_weights[:, None]))


def _main_axes(answers: Answers, n_axes: int) -> Matrix:
    """The rows as multiple correspondence analysis places them, with each axis weighed by its variance."""
    centred = (answers.chosen - answers.shares) / np.sqrt(np.maximum(answers.shares, 0.05))
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return centred @ (axes * np.sqrt(variances.clip(0)))[:, -n_axes:]


def _merge_closest(answers: Answers, memberships: Matrix) -> Matrix:
    """Merge the two classes whose rows lose the least likelihood by sharing one set of chances."""

    def fitted(counts: Array) -> Vector:
        return (counts * np.log(counts / (counts @ answers.same_item))).sum(axis=1, dtype=np.float64)

    counts = memberships @ answers.chosen + np.float32(1e-6)
    first, second = np.triu_indices(len(counts), 1)
    apart = fitted(counts)
    closest = (apart[first] + apart[second] - fitted(counts[first] + counts[second])).argmin()
    merged = np.delete(memberships, second[closest], axis=0)
    merged[first[closest]] += memberships[second[closest]]
    return merged
