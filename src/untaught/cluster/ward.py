"""Ward's method, in memory that is linear in the rows.

A merge never brings a cluster nearer to a third, so every pair of mutual nearest neighbours can be merged at once,
and a cluster's nearest stays its nearest until one of the two merges.
"""

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import n_workers, run_rows
from untaught.core.progress import stage
from untaught.kernels import buffers
from untaught.kernels.frame import scale_for
from untaught.kernels.tile import STRIP
from untaught.kernels.ward import BRANCH, STALE, find_cheapest, merge_agreed
from untaught.neighbors.lineup import as_panels
from untaught.neighbors.metric import Metric
from untaught.neighbors.tree import build_tree

_REPACK_SHARE = 0.7  # of the slots, still alive
_ASKED_SHARE = 0.4  # a dearer cluster is not searched for yet: its nearest would mostly merge first
_FEW_SLOTS = 256
_LEAST_WORK, _MOST_WORK = 2**21, 2**28  # in one block: pairs times columns


def ward_merges(points: Matrix, sizes: Indices) -> tuple[Indices, Vector]:
    """Every merge, as a point of each cluster, and its height. A merge is listed after those that made its parts."""
    n_merges, done = len(points) - 1, 0
    ends, costs = np.empty((n_merges, 2), np.int64), np.empty(n_merges)
    centres = points - points[len(points) // 2]  # means of rows far from the origin would round coarsely
    scale = scale_for(max(centres.max(), -centres.min()))
    centres *= scale
    clusters = _Clusters(centres, 1 / sizes, np.zeros(len(points)), np.full(len(points), STALE), np.arange(len(points)))
    with stage("Merging", n_merges) as advance:
        while done < n_merges:
            if n_merges - done < _REPACK_SHARE * len(clusters.names) > STRIP:
                clusters = clusters.repacked()
            clusters.search()
            n_merged = clusters.merge(ends[done:], costs[done:])
            done += n_merged
            advance(n_merged)
    return ends, np.sqrt(2 * costs) / scale


class _Clusters:
    """The clusters in the order of a k-d tree. `names` holds a point of each; a slot that has gone costs infinity."""

    def __init__(self, centres: Matrix, inverse: Vector, cost: Vector, nearest: Indices, names: Indices) -> None:
        n_slots, n_columns = centres.shape
        order = build_tree(Metric("euclidean", n_columns), centres).order if n_slots > STRIP else np.arange(n_slots)
        self.cost, self.names, self.nearest = cost[order], names[order], _renumbered(nearest, order)
        self.centres, self.panels = buffers.padded(n_slots, n_columns, np.float64), as_panels(centres, order)
        centres.take(order, 0, out=self.centres, mode="clip")
        self.inverse = inverse[order].take(np.arange(len(self.panels) * STRIP), mode="clip")
        leaves = np.column_stack([self.panels.min(2), self.panels.max(2), self.inverse.reshape(-1, STRIP).max(1)])
        starts = np.arange(0, len(leaves), BRANCH)
        lows, highs = np.minimum.reduceat(leaves, starts), np.maximum.reduceat(leaves, starts)
        self.boxes = np.vstack([leaves, np.hstack([lows[:, :n_columns], highs[:, n_columns:]])])
        self.panels[-1, 0, (n_slots - 1) % STRIP + 1 :] = np.inf
        self.touched = np.zeros(n_slots, bool)
        self.scratch = [_scratch(n_columns) for _ in range(n_workers())]

    def repacked(self) -> "_Clusters":
        live = np.flatnonzero(self.cost < np.inf)
        nearest = _renumbered(self.nearest, live)
        return _Clusters(self.centres[live], self.inverse[live], self.cost[live], nearest, self.names[live])

    def search(self) -> None:
        """Find the cheapest merge of those stale clusters that may soon make it."""
        limit = np.finfo(float).max
        if len(self.cost) > _FEW_SLOTS:
            sample = np.sort(self.cost[:: len(self.cost) // _FEW_SLOTS])
            limit = min(sample[int(len(sample) * _ASKED_SHARE)], limit)
        asked = np.flatnonzero((self.nearest == STALE) & (self.cost <= limit))
        slots = np.concatenate([asked, np.zeros(STRIP, np.int64)])
        state = self.centres, self.panels, self.boxes, self.inverse, self.cost, self.nearest
        n_slots, n_columns = self.centres.shape
        query_work = min(n_slots, STRIP * 2 ** min(n_columns, 30)) * (n_columns + 4)  # boxes help with few columns
        size = min(max(len(asked) // (8 * n_workers()), _LEAST_WORK // query_work), _MOST_WORK // query_work)
        run_rows(
            lambda start, stop, worker: find_cheapest(slots, start, stop, *state, *self.scratch[worker]),
            len(asked),
            max(size // STRIP, 1) * STRIP,  # whole strips, so that the threads do not change how ties fall
        )

    def merge(self, ends: Indices, costs: Vector) -> int:
        state = self.centres, self.panels, self.boxes, self.inverse, self.cost, self.nearest, self.touched
        n_merged = merge_agreed(*state, ends, costs)
        ends[:n_merged] = self.names[ends[:n_merged]]
        return n_merged


def _renumbered(nearest: Indices, order: Indices) -> Indices:
    """`nearest`, once slot `order[i]` has become slot `i`."""
    place = np.full(len(nearest) + 1, STALE)  # the last entry maps STALE to itself
    place[order] = np.arange(len(order))
    return place[nearest[order]]


def _scratch(n_columns: int) -> tuple[np.ndarray, ...]:
    queries, tile = buffers.panel(n_columns, np.float64), buffers.panel(STRIP, np.float64)
    return queries, tile, np.empty((2, STRIP)), np.empty((2, STRIP), np.int64)
