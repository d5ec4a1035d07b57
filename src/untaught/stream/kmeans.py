"""k-means over rows in parts: a start from a sample, then Lloyd's algorithm over all rows, a pass an iteration.

Nothing is kept of a row between passes, so memory does not grow with the rows, and any worker can redo any part.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np

from untaught.cluster.kmeans import (
    MAX_ITER,
    NO_DIRECTIONS,
    TOL,
    Centring,
    centring_of,
    fit_from,
    needs_patience,
    require_fit,
    starts,
)
from untaught.cluster.lloyd.iterate import farthest, iterate, spare_costs
from untaught.cluster.lloyd.points import Points
from untaught.cluster.lloyd.prepare import prepare
from untaught.cluster.lloyd.sample import PILOT_SHARE, Odds, odds_from
from untaught.cluster.lloyd.summaries import Tallied, tallies_of
from untaught.core.arrays import Indices, Labels, Matrix, Vector, as_matrix, read_only
from untaught.core.errors import InputError, require_count, require_number
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.kernels.frame import Frame, frame_of
from untaught.stream.rows import drawn_rows, frame_rows, rows_at, summaries
from untaught.stream.visiting import Parts

# the larger the sample, the fewer passes follow it
_LEAST_ROWS_PER_CENTRE = 256
_MOST_ROWS_PER_CENTRE = 8192
_LEAST_SAMPLE_ROWS = 4096
_MOST_SAMPLE_CELLS = 2**22
_SAMPLE_SHARE = 1 / 64
_SAMPLE_ITERATIONS = 300
_SAMPLE_TOL = 1e-5


def kmeans_in_parts(
    parts: Parts[Any],
    k: int,
    *,
    metric: str = "euclidean",
    init: Any = "auto",
    n_init: int = 1,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    seed: Seed = 0,
) -> Centring:
    """`kmeans` for parts that are matrices, or `Weighted` ones. How the rows are cut changes only the rounding.

    From given centres the result is that of `kmeans`. Any other start is the best of `n_init` fits to one sample.

    >>> from untaught.stream.parts import array_parts
    >>> fit = kmeans_in_parts(array_parts(np.array([[0, 0], [0, 2], [9, 0], [9, 2]]), 3), 2, init=[[0, 0], [9, 0]])
    >>> fit.model.centres.tolist(), fit.history
    ([[0.0, 1.0], [9.0, 1.0]], array([8., 4.]))
    """
    if metric == "manhattan":
        raise InputError("Medians cannot be added up from parts, so manhattan k-means needs its rows in memory.")
    max_iter = require_count("max_iter", max_iter)
    tol = require_number("tol", tol)
    n_init = require_count("n_init", n_init)
    spaced = frame_rows(parts)
    require_fit((parts.n_rows, spaced.shape[1]), k, metric)
    lens = _Lens(metric, frame_of(spaced))
    rng = generator(seed)
    if isinstance(init, str):
        with stage("Finding a start"):
            sample = _sample(parts, lens, int(k), rng)
            firsts = starts(sample, int(k), init, n_init, rng)
            fits = (fit_from(sample, first, _SAMPLE_ITERATIONS, _SAMPLE_TOL) for first in firsts)
            init = min(fits, key=lambda fit: fit.inertia).model.centres
        patient = False  # any plateau was crossed on the sample
    else:
        patient = needs_patience(init)
    points = lens.points(spaced)
    clusters = _ClustersInParts(parts, lens)
    with stage("Moving the centres") as advance:
        start = next(starts(points, int(k), init, 1, rng))
        centres, losses, n_iter = iterate(clusters, start, max_iter, tol, patient, advance)
    return centring_of(points, centres, losses, n_iter, clusters.summary, clusters.undirected_mass)


@dataclass(frozen=True)
class _Lens:
    """How the rows of every part become points."""

    metric: str
    frame: Frame

    @property
    def n_columns(self) -> int:
        return len(self.frame.origin)

    def points(self, rows: Matrix, weights: Vector | None = None) -> Points:
        return prepare(rows, self.metric, None if weights is None else read_only(weights), self.frame)


def _sample(parts: Parts[Any], lens: _Lens, k: int, rng: np.random.Generator) -> Points:
    """The rows that `coreset` would favour."""
    most = min(_SAMPLE_SHARE * parts.n_rows, _MOST_ROWS_PER_CENTRE * k, _MOST_SAMPLE_CELLS / lens.n_columns)
    size = int(max(most, _LEAST_ROWS_PER_CENTRE * k, _LEAST_SAMPLE_ROWS))
    is_whole = parts.n_rows <= size
    sample = pilot = lens.points(*rows_at(parts, parts.positions(size if is_whole else size // PILOT_SHARE, rng)))
    if not is_whole:
        odds = odds_from(pilot, k, size * len(pilot) / parts.n_rows, rng) if pilot.weights.any() else None
        rows, weights = drawn_rows(parts, lens.n_columns, partial(_chances, lens, odds), rng)
        sample = lens.points(as_matrix(rows), weights) if len(rows) else pilot
    if not sample.weights.any():
        raise _no_weight(lens.metric)
    return sample


def _chances(lens: _Lens, odds: Odds | None, rows: Matrix, weights: Vector | None) -> Vector:
    """Where the pilot met no row of any weight there are no `odds`, and such rows are few enough to take all."""
    points = lens.points(rows, weights)
    if odds is None:
        return np.broadcast_to(np.sign(points.weights), len(rows))

    def of_block(_: int, block: Points, labels: Labels) -> Vector:
        with np.errstate(over="ignore", invalid="ignore"):
            return (block.own_costs(odds.centres, labels) * odds.per_cost + odds.per_cluster[labels]) * block.weights

    return np.concatenate(points.each_part(odds.centres, of_block))


class _ClustersInParts:
    """`Clusters` that are found afresh in each pass. A checksum of each part's labels says whether a row has moved."""

    summary: Tallied

    def __init__(self, parts: Parts[Any], lens: _Lens) -> None:
        self.metric = lens.metric
        self.n_columns = lens.n_columns
        self.undirected_mass = 0.0
        self._parts = parts
        self._lens = lens
        self._checksums = [-1]

    def assign(self, centres: Matrix) -> bool:
        before = self._checksums
        self._tally(centres, centres, {})
        return self._checksums != before

    def fill_empty(self, centres: Matrix) -> Matrix | None:
        empty = np.flatnonzero(self.summary.counts == 0)
        found = self._each(partial(_farthest_of_part, self._lens, centres, len(empty)))
        costs, rows, points = map(np.concatenate, zip(*found, strict=True))
        if not costs.any():
            return None
        chosen = farthest(costs, len(empty))
        refilled = centres.copy()
        refilled[empty[: len(chosen)]] = points[chosen]
        self._tally(centres, refilled, dict(zip(rows[chosen].tolist(), empty.tolist(), strict=False)))
        return refilled

    def _tally(self, centres: Matrix, anchors: Matrix, moved: dict[int, int]) -> None:
        total: Any = 0.0
        self._checksums = []
        self.undirected_mass = 0.0
        for tallies, checksum, undirected in self._each(partial(_tally_part, self._lens, centres, anchors, moved)):
            total += tallies
            self._checksums.append(checksum)
            self.undirected_mass += undirected
        if not np.any(total):
            raise _no_weight(self.metric)
        self.summary = Tallied(total, anchors, self.metric)

    def _each(self, work: Any) -> Any:
        return summaries(self._parts, self.n_columns, work, self._parts.firsts.tolist())


def _tally_part(
    lens: _Lens,
    centres: Matrix,
    anchors: Matrix,
    moved: dict[int, int],
    rows: Matrix,
    weights: Vector | None,
    first: int,
) -> tuple[Matrix, int, float]:
    """Each row counts for its nearest centre, unless its number is among those `moved` to another cluster."""
    points = lens.points(rows, weights)
    all_labels = np.empty(len(rows), np.int32)

    def of_block(start: int, block: Points, labels: Labels) -> Matrix:
        for row, cluster in moved.items():
            if 0 <= row - first - start < len(block):
                labels[row - first - start] = cluster
        all_labels[start : start + len(block)] = labels
        return tallies_of(block, labels, anchors)

    tallies: Any = sum(points.each_part(centres, of_block))
    if not np.isfinite(tallies).all():
        points.refuse()
    counted = all_labels if len(points.weights) == 1 else all_labels[points.weights > 0]
    return tallies, crc32(counted.astype(np.min_scalar_type(len(centres))).data), points.undirected_mass


def _farthest_of_part(
    lens: _Lens, centres: Matrix, most: int, rows: Matrix, weights: Vector | None, first: int
) -> tuple[Vector, Indices, Matrix]:
    points = lens.points(rows, weights)
    costs = np.concatenate(points.each_part(centres, lambda _, block, labels: spare_costs(block, centres, labels)))
    chosen = farthest(costs, most)
    return costs[chosen], first + chosen, points.take(chosen)


def _no_weight(metric: str) -> InputError:
    return InputError(NO_DIRECTIONS if metric == "cosine" else "sample_weight is zero for every row.")
