"""FasterPAM's swaps (Schubert and Rousseeuw, 2021): one pass over the rows prices a candidate against every medoid.

Each row knows its nearest medoid (`owners[0]`, at `nearest[0]`) and its second (`owners[1]`, at `nearest[1]`). A row
that is nearer to the candidate than to its medoid gains, whichever medoid goes. Any other loses only if its own
goes, and then no more than it takes to reach its second.
"""

from typing import Any

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.distances import MEASURES, PICKED
from untaught.kernels.emit import LANES
from untaught.kernels.jit import Kernel, kernel, step, variant
from untaught.kernels.simd import fma, load, maximum, minimum, store
from untaught.kernels.tile import STRIP, pack


@step
def _add_prices(
    distances: Array, start: int, stop: int, weights: Array, owners: Array, nearest: Array, changes: Array
) -> None:
    shared_at = (len(changes) - 1) * STRIP
    for lane in range(0, STRIP, LANES):
        shared = load(changes, shared_at + lane)
        for at in range(stop - start):
            row = np.uint64(start + at)
            first = nearest[0, row]
            own = owners[0, row] * STRIP + lane
            rise = minimum(load(distances, at * STRIP + lane), nearest[1, row]) - first
            shared = fma(minimum(rise, 0.0), weights[row], shared)
            store(changes, own, fma(maximum(rise, 0.0), weights[row], load(changes, own)))
        store(changes, shared_at + lane, shared)


@kernel
def price_given(distances: Array, start: int, weights: Array, owners: Array, nearest: Array, changes: Array) -> None:
    """Add what the rows from `start` on would lose, given their `distances` to 64 candidates.

    Swapping candidate `c` for medoid `m` changes the cost by `changes[m, c] + changes[-1, c]`.
    """
    _add_prices(distances, start, start + len(distances), weights, owners, nearest, changes)


def _make_price(name: str, measure: Any) -> Kernel:
    @variant(name)
    def price(
        points: Array, rows: Array, candidates: Array, columns: Array, panel: Array, tile: Array, weights: Array,
        owners: Array, nearest: Array, changes: Array,
    ) -> None:  # fmt: skip
        """`price_given` for the consecutive `rows`, on distances that never leave the first cache."""
        pack(points, candidates, 0, points.shape[1], panel)
        for first in range(0, len(rows), PICKED):
            some = rows[first : first + PICKED]
            measure(panel, points, some, columns, tile)
            _add_prices(tile, some[0], some[0] + len(some), weights, owners, nearest, changes)

    return price


PRICE = {name: _make_price(name, measure) for name, measure in MEASURES.items()}


@step
def _offer(row: int, medoid: int, distance: float, owners: Array, nearest: Array) -> None:
    if distance < nearest[0, row]:
        owners[1, row] = owners[0, row]
        nearest[1, row] = nearest[0, row]
        owners[0, row] = medoid
        nearest[0, row] = distance
    elif distance < nearest[1, row]:
        owners[1, row] = medoid
        nearest[1, row] = distance


@step
def _rank(row: int, to_medoids: Array, owners: Array, nearest: Array) -> None:
    nearest[0, row] = nearest[1, row] = np.inf
    for medoid in range(to_medoids.shape[1]):
        _offer(row, medoid, to_medoids[row, medoid], owners, nearest)


@kernel
def rank_medoids(to_medoids: Array, owners: Array, nearest: Array) -> None:
    """Find each row's nearest two medoids."""
    for row in range(len(to_medoids)):
        _rank(row, to_medoids, owners, nearest)


@kernel
def make_swaps(
    candidates: Array, distances: Array, least_gain: float, weights: Array, medoids: Array, to_medoids: Array,
    owners: Array, nearest: Array, changes: Array,
) -> int:  # fmt: skip
    """Swap in each candidate that still gains more than `least_gain` when its turn comes, and count them."""
    n_swaps = 0
    for at in range(len(candidates)):
        shared = 0.0
        leaving = 0
        for medoid in range(len(medoids)):
            changes[medoid] = 0.0
        for row in range(len(weights)):
            rise = (min(distances[at, row], nearest[1, row]) - nearest[0, row]) * weights[row]
            shared += min(rise, 0.0)
            changes[np.uint64(owners[0, row])] += max(rise, 0.0)
        for medoid in range(len(medoids)):
            leaving = medoid if changes[medoid] < changes[leaving] else leaving
        if changes[leaving] + shared >= -least_gain:
            continue
        medoids[leaving] = candidates[at]
        n_swaps = n_swaps + 1
        for row in range(len(weights)):
            to_medoids[row, leaving] = distances[at, row]
            if owners[0, row] == leaving or owners[1, row] == leaving:
                _rank(row, to_medoids, owners, nearest)
            else:
                _offer(row, leaving, distances[at, row], owners, nearest)
    return n_swaps
