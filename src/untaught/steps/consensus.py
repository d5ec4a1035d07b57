"""Segments that resamples agree on (Monti et al. 2003), by latent classes where they suit the table, or k-means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from untaught.cluster.kmeans import MAX_ITER, Centroids, kmeans
from untaught.cluster.latent_classes import MOST_STEPS, Answers, LatentClasses, fit_classes, k_classes
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.features.origin import Origin
from untaught.metrics.agreement import best_jaccards
from untaught.steps.cutting import cut_segments
from untaught.steps.stability import FIXED_SEED, RESAMPLED_SHARE
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare.items import Items, items_of

Cutter = Centroids | LatentClasses | PieceModel

N_RESAMPLES = 8
MOST_RESAMPLED_ROWS = 1500
MOST_VOTING_ROWS = 6000
MOST_CLASSES = 12  # merging down to more than this takes too long
RECENTRING_STEPS = 2  # enough to follow rows that have moved, and too few for a small segment to wander off


@dataclass(frozen=True)
class Agreed:
    """A cut of one group, and the stability of each piece."""

    cutter: Cutter
    stability: Vector


@dataclass(frozen=True)
class _ByCentres:
    rows: Matrix
    weights: Vector | None = None

    def labels_from(self, some: Indices, k: int) -> Labels | None:
        """Every row's piece, by a fit to `some`."""
        weights = None if self.weights is None else self.weights[some]
        return cut_segments(self.rows[some], k, seed=FIXED_SEED, weights=weights).centroids.predict(self.rows)

    def refit(self, labels: Labels, most_steps: int = MAX_ITER) -> Cutter:
        means = np.array([self.rows[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
        return kmeans(self.rows, len(means), weights=self.weights, init=means, max_iter=most_steps).model


@dataclass(frozen=True)
class _ByClasses:
    items: Items

    def labels_from(self, some: Indices, k: int) -> Labels | None:
        answers = self.items.answers
        fit = k_classes(Answers(answers.chosen[some], answers.items), k)
        return (answers.chosen @ fit.log_chances.T + fit.log_weights).argmax(axis=1) if fit else None

    def refit(self, labels: Labels, most_steps: int = MOST_STEPS) -> Cutter:
        memberships = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)
        return self.items.model(fit_classes(self.items.answers, memberships, most_steps))


def n_pieces(cutter: Cutter | None) -> int:
    """None leaves a group whole."""
    if cutter is None:
        return 1
    if isinstance(cutter, PieceModel):
        return int(cutter.groups.max()) + 1
    return len(cutter.centres if isinstance(cutter, Centroids) else cutter.offsets)


def agreed_cut(
    sample: Matrix, origins: Sequence[Origin], draft: Centroids, fewest_share: float, weights: Vector | None = None
) -> Agreed:
    """As many pieces as the `draft` has. It stands if a consensus would leave a piece under `fewest_share`."""
    k = n_pieces(draft)
    rows = sample[_voters(len(sample))]
    fewest_share = min(fewest_share, _sizes(draft, rows).min() / len(rows))
    votes: list[Labels] = []
    methods = _methods(rows, origins, k) if weights is None else [_ByCentres(rows, weights[_voters(len(sample))])]
    for method in methods:
        votes = _votes(method, len(rows), k)
        if len(votes) > N_RESAMPLES / 2 and (labels := _consensus(votes, k)).max() + 1 == k:
            cutter = method.refit(labels)
            if _sizes(cutter, rows).min() >= max(fewest_share * len(rows), FEWEST_SHARING):
                return _with_stability(cutter, rows, votes)
    return _with_stability(draft, rows, votes)


def continued_cut(sample: Matrix, origins: Sequence[Origin], earlier: Labels) -> Agreed | None:
    """The `earlier` pieces, numbered from 0 and fitted to these rows. None if one is too small to hide its rows."""
    k = int(earlier.max()) + 1
    fits = [(method, method.refit(earlier, RECENTRING_STEPS)) for method in _methods(sample, origins, k)]
    method, cutter = max(fits, key=lambda fit: best_jaccards(earlier, fit[1].predict(sample)).sum())
    if _sizes(cutter, sample).min() < FEWEST_SHARING:
        return None
    return _with_stability(cutter, sample, _votes(method, len(sample), k))


def _voters(n_rows: int) -> slice:
    return slice(None, None, -(-n_rows // MOST_VOTING_ROWS))


def _methods(rows: Matrix, origins: Sequence[Origin], k: int) -> Iterator[_ByClasses | _ByCentres]:
    """The better first."""
    if k <= min(MOST_CLASSES, len(rows) * RESAMPLED_SHARE / FEWEST_SHARING) and (items := items_of(rows, origins)):
        yield _ByClasses(items)
    yield _ByCentres(rows)


def _votes(method: _ByClasses | _ByCentres, n_rows: int, k: int) -> list[Labels]:
    rng = np.random.default_rng(FIXED_SEED)
    size = min(int(np.ceil(RESAMPLED_SHARE * n_rows)), MOST_RESAMPLED_ROWS)
    votes = (method.labels_from(rng.choice(n_rows, size, replace=False), k) for _ in range(N_RESAMPLES))
    return [labels for labels in votes if labels is not None]


def _consensus(votes: Sequence[Labels], k: int) -> Labels:
    """Two rows are as far apart as the votes that part them, and k-means finds the most agreeable pieces."""
    ballots = np.hstack([np.eye(k, dtype=np.float32)[labels] for labels in votes])
    return cut_segments(ballots, k, seed=FIXED_SEED).labels


def _sizes(cutter: Cutter, rows: Matrix) -> Indices:
    return np.bincount(cutter.predict(rows), minlength=n_pieces(cutter))


def _with_stability(cutter: Cutter, rows: Matrix, votes: Sequence[Labels]) -> Agreed:
    """A resample that could not be cut so far counts as finding nothing again."""
    labels = cutter.predict(rows)
    stability = np.zeros(n_pieces(cutter))
    for vote in votes:
        stability[: labels.max() + 1] += best_jaccards(labels, vote) / N_RESAMPLES
    return Agreed(cutter, stability)
