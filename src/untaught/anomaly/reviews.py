"""A reviewer's yes and no: a Gaussian process corrects the ranking by them, and rows like a no are cleared."""

from dataclasses import dataclass

import numpy as np

from untaught.anomaly.detector import THRESHOLD, Detector
from untaught.anomaly.episodes import Signals
from untaught.anomaly.features import Cells
from untaught.anomaly.logs.judge import TESTS
from untaught.anomaly.rarity import TIMES_RARER
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.pool import run_rows

# These six were set on simulated reviews of the public sets: see benchmarks/anomaly_study.py.
PRIOR_WORTH = 0.1  # what a row gains by being e times rarer in rank, where a yes is 1
MOST_RARITY = 2.5  # nats. Among the top twelfth of the rows, answers say far more than the first ranking
CURIOSITY = 0.3  # until the first yes, what a row gains by being unlike all that were reviewed
NOISE = 0.03
REACH = 3.0  # of a review, as a multiple of the median distance from a reviewed row to any row
ERROR_SAY = 0.5  # of how far a cell is from what its row suggests, beside the cell itself
ALIKE = 0.5  # a row is like a review whose oddities differ from its own by less than this share
ORDINARY = 2.5  # standard deviations, within which a cell is no oddity
FENCE = 5.0  # about so many of them are an excess of 1
GOLDEN_ANGLE = 2.39996
MOST_REVIEWS = 2000  # the cost is their cube
MOST_SAMPLED = 2000
EPISODE_KINDS = (*TESTS, "missing", "frozen", "shift", "spike", "stretch")
KIND_APART = 3.0  # rows of an episode are this far from other rows, in each column's usual deviations
_SAME = 1e-4  # a distance that is only rounding
_BLOCK_CELLS = 2**21


@dataclass(frozen=True)
class Reviews:
    """The reviewed rows' `places`, `oddities` and `answers`. `knots` are scores at the fit, with their `priors`."""

    places: Matrix
    oddities: Matrix
    answers: Array
    weights: Vector
    reach: float
    knots: Vector
    priors: Vector

    SHAPES = "places:Rd oddities:Ro answers:R weights:R knots:K priors:K"

    @property
    def n_rows_held(self) -> int:
        """Each reviewed row is kept, scaled."""
        return len(self.places)

    def rescored(
        self, detector: Detector, cells: Cells, scores: Vector, signals: Signals | None
    ) -> tuple[Vector, Array]:
        """New scores, and which rows are cleared. Flags stay on the rest, and go on the rows that had a yes."""
        kinds = _kinds(len(cells), signals)
        says = np.where(self.answers, 1.0, -1.0)
        priors = np.interp(scores, self.knots, self.priors)

        def work(start: int, stop: int, _: int) -> Matrix:
            rows = slice(start, stop)
            places, oddities = _places(detector, cells[rows], kinds[rows], scores[rows])
            distances = _distances(places, self.places)
            same = says[distances.argmin(axis=1)] * (distances.min(axis=1) < _SAME)
            apart = _distances(oddities, self.oddities)
            is_alike = apart < ALIKE * np.linalg.norm(oddities, axis=1, keepdims=True) - _SAME
            alike = says[np.where(is_alike, distances, np.inf).argmin(axis=1)] * is_alike.any(axis=1)
            likeness = np.exp(-distances / self.reach)
            unknown = 0 if self.answers.any() else np.sqrt(1 - likeness.max(axis=1) ** 2)
            return np.array([likeness @ self.weights + CURIOSITY * unknown, alike, same])

        with serial_blas():
            block_rows = min(detector.views.block_rows, _BLOCK_CELLS // len(self.places))
            corrections, alike, same = np.concatenate(run_rows(work, len(cells), block_rows), axis=1)
        is_cleared = np.where(same, same, alike) < 0
        for rows in (episode.rows for episode in (signals.episodes if signals else ())):
            is_cleared[rows] = same[rows].sum() < 0 if same[rows].any() else is_cleared[rows].mean() > 0.5
        is_flagged = ((scores > THRESHOLD) & ~is_cleared) | (same > 0)
        return THRESHOLD * is_flagged + 0.5 + np.arctan(4 * (priors + corrections - 0.5)) / np.pi, is_cleared


def fit_reviews(
    detector: Detector, cells: Cells, scores: Vector, signals: Signals | None, rows: Indices, answers: Array
) -> Reviews:
    """`answers` are true for those of `rows` that are anomalies. Of too many, the highest scored are kept."""
    kept = np.argsort(-(scores[rows] + answers), kind="stable")[:MOST_REVIEWS]
    rows = rows[kept]
    answers = answers[kept]
    ranks = np.unique(np.geomspace(1, len(scores), 64).round().astype(np.int64))[::-1]
    knots = np.append(np.sort(scores)[-ranks], scores.max() + 100)
    rarities = np.log(len(scores) / np.append(ranks, 0.5))
    priors = PRIOR_WORTH * (rarities.clip(max=MOST_RARITY) + 0.01 * rarities)
    kinds = _kinds(len(cells), signals)
    sample = np.arange(0, len(cells), -(-len(cells) // MOST_SAMPLED))
    with serial_blas():
        places, oddities = _places(detector, cells[rows], kinds[rows], scores[rows])
        others, _ = _places(detector, cells[sample], kinds[sample], scores[sample])
        reach = REACH * float(np.median(_distances(others, places))) or 1.0
        covariance = np.exp(-_distances(places, places) / reach) + NOISE * np.eye(len(rows))
        weights = np.linalg.solve(covariance, answers - np.interp(scores[rows], knots, priors))
    return Reviews(places, oddities, answers, weights, reach, knots, priors)


def _kinds(n_rows: int, signals: Signals | None) -> Indices:
    kinds = np.full(n_rows, -1)
    for episode in signals.episodes if signals else ():
        kinds[episode.rows] = EPISODE_KINDS.index(episode.kind)
    return kinds


def _places(detector: Detector, cells: Cells, kinds: Indices, scores: Vector) -> tuple[Matrix, Matrix]:
    """Where the rows lie, and in what ways they are odd. An ordinary row's oddities are all 0."""
    views = detector.views
    features = views.look(cells)
    indicators = features.even.filled[:, cells.numbers.shape[1] :]
    marks = KIND_APART * (kinds[:, None] == np.arange(len(EPISODE_KINDS)))
    sizes = np.nan_to_num(features.even.filled[:, : cells.numbers.shape[1]])
    errors = np.sign(features.even.errors) * features.even.excess * FENCE
    rarities = np.vstack(
        [views.rarity.of_levels(cells.numbers, cells.codes), views.rarity.of_pairs(cells.codes).max(axis=0)]
    )
    is_rare = np.log(TIMES_RARER) < rarities.T
    # Each rare level points its own way, so that a no to one says nothing of another.
    angles = GOLDEN_ANGLE * cells.codes[:, : len(views.rarity.shortfalls)]
    levels = [is_rare[:, 1 : 1 + angles.shape[1]] * turn(angles) for turn in (np.cos, np.sin)]
    beyond = [np.sign(each) * np.log1p((np.abs(each) - ORDINARY).clip(min=0)) for each in (sizes, errors)]
    oddities = np.column_stack([*beyond, *levels, is_rare[:, 1 + angles.shape[1] :], marks])
    places = np.column_stack(
        [np.arcsinh(sizes), ERROR_SAY * np.arcsinh(errors), indicators, marks, np.log1p(scores) / 10]
    )
    return places.astype(np.float64), oddities.astype(np.float64)


def _distances(rows: Matrix, others: Matrix) -> Matrix:
    squares = (rows**2).sum(axis=1)[:, None] - 2 * rows @ others.T + (others**2).sum(axis=1)
    return np.sqrt(squares.clip(min=0))
