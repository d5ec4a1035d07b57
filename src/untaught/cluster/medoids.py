"""k-medoids: the k rows to which all rows are nearest, on any distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.importance import importance_sample
from untaught.cluster.swaps import swap_until_settled
from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector, as_weights
from untaught.core.errors import InputError, require_count, require_enough_rows
from untaught.core.pool import run_rows
from untaught.core.seeds import Seed, generator
from untaught.metrics.clusters import members_of
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.metric import Metric
from untaught.neighbors.space import Anchors, Space

_SAMPLE_ROWS = 10_000
_SAMPLE_ROWS_OF_FUNCTION = 1_000
_SAMPLE_ROWS_A_MEDOID = 20
_WIDE = 128  # columns from which distances are dearer to measure again than to store
_MOST_STORED = 2**26  # distances: 512 MB
_REFINING_CANDIDATES = 128
_REFINING_ROUNDS = 4


@dataclass(frozen=True)
class Medoids:
    """The medoids of a fit, which is all that placing new rows needs."""

    anchors: Anchors

    def predict(self, rows: Any) -> Labels:
        """Each row's nearest medoid; of several, the first."""
        return self.nearest(rows)[0].astype(np.int32)

    def nearest(self, rows: Any) -> tuple[Indices, Vector]:
        """Each row's nearest medoid, and the distance to it."""
        return self.anchors.nearest(self.anchors.queries(rows))

    def distances(self, rows: Any) -> Matrix:
        """The distance from each row to each medoid."""
        return self.anchors.matrix(self.anchors.queries(rows))

    def is_sound(self) -> bool:
        return len(self.anchors) > 0


@dataclass(frozen=True)
class MedoidsFit:
    """A k-medoids fit. `medoids` are row numbers, and `inertia` is the weighted sum of distances to them."""

    labels: Labels
    model: Medoids
    medoids: Indices
    inertia: float
    n_iter: int
    sampled: bool


def kmedoids(
    space: Space,
    k: int,
    *,
    weights: Any = None,
    init: Any = "random",
    n_init: int = 1,
    max_iter: int = 100,
    sample_size: int | str | None = "auto",
    seed: Seed = 0,
) -> MedoidsFit:
    """Find `k` medoids, or one for each distinct row if those are fewer, from random rows or from the rows `init`.

    Up to twice `sample_size` distinct rows, the result is one that no single swap improves. Beyond, the swaps run on
    a sample, and each medoid is then refined on all the rows of its cluster. None never samples.

    >>> from untaught.neighbors.space import make_space
    >>> fit = kmedoids(make_space([[0], [1], [3], [20], [22], [23]]), 2)
    >>> fit.medoids, fit.inertia
    (array([1, 4]), 6.0)
    """
    require_enough_rows(len(space), "n_clusters", require_count("n_clusters", k))
    max_iter = require_count("max_iter", max_iter, 0)
    n_init = require_count("n_init", n_init)
    rng = generator(seed)
    sites = Sites(space)
    given = as_weights(weights, len(space))
    mass = np.bincount(sites.distinct.inverse, given).astype(np.float64)
    start = _start(init, k, sites, mass)
    size = _sample_size(sample_size, k, space.metric)
    n_counted = int(np.count_nonzero(mass))
    k = min(k, n_counted)
    sampled = n_counted > 2 * size
    searched = sites.space if sampled else _stored(sites.space)

    def attempt() -> MedoidsFit:
        first = rng.choice(np.flatnonzero(mass), k, replace=False) if start is None else start
        if sampled and max_iter:
            medoids, n_iter = _search_sample(searched, mass, first, int(size), max_iter, rng)
        else:
            medoids, n_iter = swap_until_settled(searched, mass, first, max_iter, rng)
        medoids = np.sort(medoids) if start is None else medoids
        medoids = _without_twins(sites.space, medoids)
        anchors = sites.space.keep(medoids)
        labels, distances = anchors.nearest(sites.space)
        labels = labels.astype(np.int32)[sites.distinct.inverse]
        inertia = float((distances * mass).sum())
        return MedoidsFit(labels, Medoids(anchors), sites.distinct.first[medoids], inertia, n_iter, sampled)

    return min((attempt() for _ in range(n_init if start is None else 1)), key=lambda fit: fit.inertia)


def _without_twins(space: Space, medoids: Indices) -> Indices:
    """Rows that differ can still be at distance 0, as in a precomputed matrix. Of such medoids, one gets every row."""
    return medoids[~np.triu(space.block(medoids, medoids) == 0, 1).any(axis=0)]


def _start(init: Any, k: int, sites: Sites, mass: Vector) -> Indices | None:
    if isinstance(init, str) and init == "random":
        return None
    rows = np.asarray(init)
    inverse = sites.distinct.inverse
    if rows.shape == (k,) and rows.dtype.kind in "iu" and rows.min() >= 0 and rows.max() < len(inverse):
        start = inverse[rows]
        if len(np.unique(start)) == k and mass[start].all():
            return start
    raise InputError(f'init must be "random", or the numbers of {k:,} rows that differ and that have some weight.')


def _sample_size(asked: int | str | None, k: int, metric: Metric) -> float:
    if asked not in ("auto", None):
        asked = require_count("sample_size", asked, 2 * k)
    if asked is None or metric.name == "precomputed":  # the matrix is already there, and a pass is quick
        return np.inf
    usual = _SAMPLE_ROWS if metric.function is None else _SAMPLE_ROWS_OF_FUNCTION
    return asked if isinstance(asked, int) else max(usual, _SAMPLE_ROWS_A_MEDOID * k)


def _stored(space: Space) -> Space:
    """The same distances, as a matrix where they are dear to measure and few enough to keep."""
    dear = space.metric.function is not None or (space.metric.measure is not None and space.points.shape[1] >= _WIDE)
    if dear and len(space) ** 2 <= _MOST_STORED:
        return Space(Metric("precomputed", len(space)), space.matrix())
    return space


def _search_sample(
    space: Space, mass: Vector, medoids: Indices, size: int, max_iter: int, rng: np.random.Generator
) -> tuple[Indices, int]:
    drawn, drawn_mass = importance_sample(space.keep(medoids).nearest(space)[1], mass, size, rng)
    rows = np.union1d(drawn, medoids)
    weights = np.zeros(len(rows))
    weights[np.searchsorted(rows, medoids)] = mass[medoids]
    weights[np.searchsorted(rows, drawn)] = drawn_mass
    found, n_iter = swap_until_settled(_stored(space.subset(rows)), weights, rows.searchsorted(medoids), max_iter, rng)
    return _refined(space, mass, rows[found]), n_iter


def _refined(space: Space, mass: Vector, medoids: Indices) -> Indices:
    """Move each medoid to the best of the rows nearest to it, as judged by its whole cluster."""
    n_candidates = _REFINING_CANDIDATES // (1 if space.metric.function is None else 16)
    for _ in range(_REFINING_ROUNDS):
        labels, distances = space.keep(medoids).nearest(space)
        before = medoids.copy()
        for label, members in enumerate(members_of(np.where(mass > 0, labels, NOISE))):
            if len(members) > 1:
                near = np.argpartition(distances[members], min(n_candidates, len(members)) - 1)[:n_candidates]
                medoids[label] = _most_central(space, np.sort(members[near]), members, mass)
        if np.array_equal(before, medoids):
            break
    return medoids


def _most_central(space: Space, candidates: Indices, members: Indices, mass: Vector) -> int:
    def work(start: int, stop: int, _: int) -> Vector:
        return np.einsum("ij,i->j", space.block(members[start:stop], candidates), mass[members[start:stop]])

    return int(candidates[np.sum(run_rows(work, len(members), space.block_rows(4 * len(candidates))), axis=0).argmin()])
