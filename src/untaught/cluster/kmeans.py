"""k-means: Lloyd's algorithm under the euclidean, cosine (spherical) or manhattan (medians) distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.cluster.lloyd.iterate import lloyd
from untaught.cluster.lloyd.points import Points, directions
from untaught.cluster.lloyd.prepare import prepare
from untaught.cluster.lloyd.seeding import plus_plus, random_rows
from untaught.cluster.lloyd.starts import merged_starts
from untaught.cluster.lloyd.summaries import Totals
from untaught.core.arrays import (
    Labels,
    Matrix,
    Vector,
    as_matrix,
    as_rows,
    as_weights,
    is_sparse,
    require_finite,
    require_width,
)
from untaught.core.errors import InputError, require_choice, require_count, require_enough_rows, require_number
from untaught.core.limits import require_memory
from untaught.core.pool import run_rows
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.core.stored import are_finite
from untaught.kernels.frame import Frame, frame_of
from untaught.neighbors.space import make_space

METRICS = ("euclidean", "cosine", "manhattan")
STARTS = ("auto", "k-means++", "random")
MAX_ITER = 300
TOL = 1e-4
NO_DIRECTIONS = "Every row is zero, so none has a direction for the cosine distance to compare."

_COPIES_OF_CENTRES = 12  # at most, counting the default start's spare ones


@dataclass(frozen=True)
class Centroids:
    """The centres of a fit, in float64, which is all that placing new rows needs."""

    centres: Matrix
    metric: str = "euclidean"

    SHAPES = "centres:KD"

    @cached_property
    def frame(self) -> Frame:
        """The frame in which rows are measured against these centres."""
        return frame_of(self.centres)

    def predict(self, rows: Any) -> Labels:
        """Each row's nearest centre; of several, the first. The answer depends on the row's values alone."""
        points, centres = self._prepare(rows)
        return _settle_zero_rows(points, np.concatenate(points.each_part(centres, lambda _, __, labels: labels)))

    def loss(self, rows: Any, weights: Any = None) -> float:
        """What `inertia` would be for these rows, each at its nearest centre."""
        points, centres = self._prepare(rows)
        parts = points.each_part(centres, lambda _, part, labels: part.own_costs(centres, labels))
        costs = points.in_units(np.concatenate(parts))
        costs[np.flatnonzero(points.factors == 0)] = 1
        return float(costs.sum() if weights is None else (costs * as_weights(weights, len(points))).sum())

    def distances(self, rows: Any) -> Matrix:
        """The distance (not squared) from each row to each centre, in the rows' precision."""
        rows = self._checked(rows)
        n_rows = rows.shape[0]
        k = len(self.centres)
        require_memory(n_rows * k * rows.dtype.itemsize, "The distances to the centres", "Pass fewer rows at a time.")
        distances = np.empty((n_rows, k), rows.dtype)
        if is_sparse(rows):
            points, centres = self._prepare(rows)
            read = points.cost_reader(centres)
            block_rows = points.block_rows(k)

            def work(start: int, stop: int, _: int) -> None:
                costs = read(start, stop).T
                distances[start:stop] = (
                    np.sqrt(costs) / points.scale if self.metric == "euclidean" else points.in_units(costs)
                )

            run_rows(work, n_rows, block_rows)
            distances[np.flatnonzero(points.factors == 0)] = 1
            return distances
        space = make_space(self.centres, self.metric)
        anchors = space.keep()

        def measure(start: int, stop: int, _: int) -> None:
            if not np.isfinite(rows[start:stop]).all():
                require_finite(rows)
            distances[start:stop] = anchors.block(anchors.queries(rows[start:stop]))

        run_rows(measure, n_rows, space.block_rows(max(k, rows.shape[1], 64)))
        return distances

    def _checked(self, data: Any) -> Any:
        rows = as_rows(data, check_finite=False)
        require_width(rows, self.centres.shape[1])
        return rows

    def _prepare(self, data: Any) -> tuple[Points, Matrix]:
        points = prepare(self._checked(data), self.metric, frame=self.frame)
        return points, points.pad(self.centres * points.scale)

    def is_sound(self) -> bool:
        return are_finite(self.centres) and self.metric in METRICS


@dataclass(frozen=True)
class Centring:
    """How a k-means fit ended.

    `inertia` is the weighted sum of squared distances to the centres; for cosine and manhattan, of the distances.
    `history` is that loss at the start and after each move of the centres. `masses` is the weight in each cluster.
    """

    model: Centroids
    history: Vector
    n_iter: int
    masses: Vector

    @property
    def inertia(self) -> float:
        """The loss at the end."""
        return float(self.history[-1])

    @property
    def n_found(self) -> int:
        """The clusters that hold rows: below k only where there are fewer distinct rows."""
        return int(np.count_nonzero(self.masses))


@dataclass(frozen=True)
class KMeansFit(Centring):
    """A k-means fit, with each row's cluster."""

    labels: Labels


def kmeans(
    rows: Any,
    k: int,
    *,
    weights: Any = None,
    metric: str = "euclidean",
    init: Any = "auto",
    n_init: int = 1,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    seed: Seed = 0,
) -> KMeansFit:
    """Split dense or sparse rows into `k` clusters, each around its mean (or its direction, or its medians).

    Parameters
    ----------
    rows : array-like or sparse matrix of shape (n_samples, n_features)
        The rows.
    k : int
        The number of clusters.
    weights : array-like of shape (n_samples,) or None, default=None
        How many rows each one counts as.
    metric : {"euclidean", "cosine", "manhattan"}, default="euclidean"
        Centres are then means, unit directions or medians.
    init : {"auto", "k-means++", "random"} or array, default="auto"
        A way to seed, or the centres to start from.
    n_init : int, default=1
        The best of this many starts is kept.
    max_iter : int, default=300
        The most iterations from each start.
    tol : float, default=0.0001
        Stop when an iteration lowers the loss by less than this share of it. From any start but "auto", it also waits
        for the centres to come to rest, so a run ends no sooner than scikit-learn's.
    seed : int, RandomState, Generator or None, default=0
        Seeds the starts.

    Returns
    -------
    KMeansFit
        The `labels`, the `inertia` and its `history`, and a `model` that holds the `centres` and places new rows.

    Examples
    --------
    >>> from untaught.cluster.kmeans import kmeans
    >>> fit = kmeans([[0, 0], [0, 2], [9, 0], [9, 2]], 2, init=[[0, 0], [9, 0]])
    >>> fit.labels, fit.model.centres.tolist(), fit.history
    (array([0, 0, 1, 1], dtype=int32), [[0.0, 1.0], [9.0, 1.0]], array([8., 4.]))
    """
    points = checked_points(rows, k, metric, weights)
    max_iter = require_count("max_iter", max_iter)
    tol = require_number("tol", tol)
    firsts = starts(points, int(k), init, require_count("n_init", n_init), generator(seed))
    fits = (fit_from(points, start, max_iter, tol, needs_patience(init)) for start in firsts)
    return min(fits, key=lambda fit: fit.inertia)


def needs_patience(init: Any) -> bool:
    """Whether the start is rough enough to lie on a plateau."""
    return not (isinstance(init, str) and init == "auto")


def checked_points(data: Any, k: int, metric: str, weights: Any = None) -> Points:
    """The rows, ready for fits of up to `k` clusters."""
    rows = as_rows(data, check_finite=False)
    require_fit(rows.shape, k, metric)
    weights = as_weights(weights, rows.shape[0])
    if weights is not None and (weights == 1).all():  # weighted rows are drawn in another way
        weights = None
    points = prepare(rows, metric, weights)
    if not points.weights.any():
        raise InputError(NO_DIRECTIONS)
    return points


def require_fit(shape: tuple[int, int], k: int, metric: str) -> None:
    """Refuse a fit that rows of this shape do not allow."""
    require_choice("metric", metric, METRICS)
    require_enough_rows(shape[0], "n_clusters", require_count("The number of clusters", k))
    require_memory(_COPIES_OF_CENTRES * 8 * int(k) * shape[1], "k-means", "Use fewer clusters or fewer columns.")


def fit_from(
    points: Points, start: Matrix, max_iter: int = MAX_ITER, tol: float = TOL, patient: bool = False
) -> KMeansFit:
    """Run Lloyd's algorithm from one start."""
    with stage("Moving the centres") as advance:
        run = lloyd(points, start, max_iter, tol, patient, advance)
    ended = centring_of(points, run.centres, run.history, run.n_iter, run.summary, points.undirected_mass)
    return KMeansFit(**vars(ended), labels=_settle_zero_rows(points, run.labels))


def centring_of(
    points: Points, centres: Matrix, losses: list[float], n_iter: int, totals: Totals, undirected_mass: float
) -> Centring:
    """The end of a run, in the units of the rows. `points` are all of the rows, or some."""
    model = Centroids(centres[:, : points.rows.shape[1]] / points.scale, points.metric)
    history = np.array([points.in_units(loss) + undirected_mass for loss in losses])
    return Centring(model, history, n_iter, np.where(totals.counts > 0, totals.masses, 0.0))


def starts(points: Points, k: int, init: Any, n_init: int, rng: np.random.Generator) -> Iterator[Matrix]:
    """The centres from which to run, in the form of points."""
    if not isinstance(init, str):
        yield _given_centres(points, k, init)
        return
    require_choice("init", init, STARTS)
    for _ in range(n_init):
        if init == "auto":
            yield from merged_starts(points, [k], rng)
        else:
            yield (random_rows if init == "random" else plus_plus)(points, k, rng)


def _given_centres(points: Points, k: int, init: Any) -> Matrix:
    centres = as_matrix(init.toarray() if is_sparse(init) else np.asarray(init)).astype(np.float64)
    if centres.shape != (wanted := (k, points.rows.shape[1])):
        raise InputError(
            f"The shape of the initial centers {centres.shape} does not match (clusters, columns) {wanted}."
        )
    if points.metric == "cosine" and not centres.any(axis=1).all():
        raise InputError("An initial centre is zero, so it has no direction for the cosine distance to compare.")
    return points.pad(directions(centres) if points.metric == "cosine" else centres * points.scale)


def _settle_zero_rows(points: Points, labels: Labels) -> Labels:
    """Under cosine a zero row is equally far from every centre, so it goes to the first."""
    if points.metric == "cosine":
        labels[points.factors == 0] = 0
    return labels
