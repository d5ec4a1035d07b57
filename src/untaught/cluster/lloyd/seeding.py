"""Drawing rows to be the first centres."""

import math

import numpy as np

from untaught.cluster.lloyd.points import Points, picked
from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import run_rows

_BLOCK_COSTS = 2**16
_PROBES = 100
_SPARE_DRAWS = 4  # under heavy tails, most draws fall on the same few rows


def by_weight(points: Points, size: int, rng: np.random.Generator) -> Indices:
    """The numbers of `size` rows, drawn by weight and with replacement."""
    if len(points.weights) == 1:
        return rng.integers(len(points), size=size)
    odds = points.weights.cumsum()
    return odds.searchsorted(rng.random(size) * odds[-1], side="right")


def random_rows(points: Points, k: int, rng: np.random.Generator) -> Matrix:
    """`k` different rows, drawn by weight."""
    if len(points.weights) == 1:
        return points.take(rng.choice(len(points), k, replace=False))
    with np.errstate(divide="ignore"):
        arrivals = rng.exponential(size=len(points)) / points.weights
    return points.take(np.resize(np.argsort(arrivals)[: min(k, np.count_nonzero(points.weights))], k))


def plus_plus(points: Points, k: int, rng: np.random.Generator) -> Matrix:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): the best of a few rows drawn by their cost, `k` times."""
    centres = [points.take(by_weight(points, 1, rng))]
    closest = np.full(len(points), np.inf)
    while len(centres) < k:
        _lower(points, centres[-1], closest)
        trials = points.take(_draw(points, closest, 2 + int(math.log(k)), rng))
        if len(trials) == 0:
            break
        centres.append(trials[None, _losses_with(points, trials, closest).argmin()])
    return np.resize(np.concatenate(centres), (k, points.width))


def spread_rows(points: Points, k: int, n_rounds: int, rng: np.random.Generator) -> Matrix:
    """Up to `k` rows drawn by their cost, as in k-means++, but several in each pass over the rows.

    The later rounds count only the cost above what most rows have. In many columns every row is far from every
    centre, and that common cost would drown the excess that marks a group without one.
    """
    probes = by_weight(points, _PROBES, rng)
    batches = [points.take(probes[:1])]
    closest = np.full(len(points), np.inf)
    for left in range(n_rounds, 0, -1):
        if (missing := k - sum(map(len, batches))) == 0 or len(batches[-1]) == 0:
            break
        _lower(points, batches[-1], closest)
        common = 0.99 * np.sort(closest[probes])[_PROBES * 4 // 5] if 2 * left <= n_rounds else 0.0
        batches.append(points.take(_draw(points, closest, -(-missing // left), rng, common)))
    return np.concatenate(batches)


def _block_rows(points: Points, k: int) -> int:
    return min(points.block_rows(k), max(_BLOCK_COSTS // k, 256))


def _lower(points: Points, centres: Matrix, closest: Vector) -> None:
    read = points.cost_reader(centres)

    def work(start: int, stop: int, _: int) -> None:
        np.minimum(read(start, stop).min(axis=0), closest[start:stop], out=closest[start:stop])

    run_rows(work, len(points), _block_rows(points, len(centres)))


def _losses_with(points: Points, trials: Matrix, closest: Vector) -> Vector:
    read = points.cost_reader(trials)

    def work(start: int, stop: int, _: int) -> Vector:
        costs = read(start, stop)
        np.minimum(costs, closest[start:stop], out=costs)
        return np.multiply(costs, picked(points.weights, slice(start, stop)), out=costs).sum(axis=1)

    return np.sum(run_rows(work, len(points), _block_rows(points, len(trials))), axis=0)


def _draw(points: Points, closest: Vector, size: int, rng: np.random.Generator, common: float = 0.0) -> Indices:
    """Up to `size` different rows, drawn by weight times cost above `common`; none, if every row is at a centre."""
    odds = np.maximum(closest, common)
    if common:
        odds -= common
    if len(points.weights) > 1:
        odds *= points.weights
    odds.cumsum(out=odds)
    if not math.isfinite(odds[-1]):
        points.refuse()
    drawn = odds.searchsorted(rng.random(_SPARE_DRAWS * size if odds[-1] > 0 else 0) * odds[-1], side="right")
    return np.array(list(dict.fromkeys(drawn.tolist()))[:size], np.int64)
