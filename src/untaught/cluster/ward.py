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
from untaught.kernels.ward import BRANCH, STALE, Slots, WardScratch, find_cheapest, merge_agreed
from untaught.neighbors.lineup import as_panels
from untaught.neighbors.metric import Metric
from untaught.neighbors.tree import build_tree

_REPACK_SHARE = 0.7  # of the slots, still alive
_ASKED_SHARE = 0.3  # a dearer cluster is not searched for yet: its nearest would mostly merge first
_FEW_SLOTS = 256
_DEAREST = np.finfo(np.float64).max
# in one block: pairs times columns
_LEAST_WORK = 2**22
_MOST_WORK = 2**28


def ward_merges(points: Matrix, sizes: Indices) -> tuple[Indices, Vector]:
    """Every merge, as a point of each cluster, and its height. A merge is listed after those that made its parts."""
    n_merges = len(points) - 1
    done = 0
    ends = np.empty((n_merges, 2), np.int64)
    costs = np.empty(n_merges)
    centres = points - points[len(points) // 2]  # means of rows far from the origin would round coarsely
    scale = scale_for(max(centres.max(), -centres.min()))
    centres *= scale
    clusters = _WardClusters(
        centres, 1 / sizes, np.zeros(len(points)), np.full(len(points), STALE), np.arange(len(points))
    )
    with stage("Merging", n_merges) as advance:
        while done < n_merges:
            if n_merges - done < _REPACK_SHARE * len(clusters.names) > _FEW_SLOTS:
                clusters = clusters.repacked()
            clusters.search()
            n_merged = clusters.merge(ends[done:], costs[done:])
            done += n_merged
            advance(n_merged)
    return ends, np.sqrt(2 * costs) / scale


class _WardClusters:
    """The clusters in the order of a k-d tree, unless they are few. `names` holds a point of each."""

    def __init__(self, centres: Matrix, inverse: Vector, cost: Vector, nearest: Indices, names: Indices) -> None:
        n_slots, n_columns = centres.shape
        order = (
            build_tree(Metric("euclidean", n_columns), centres).order if n_slots > _FEW_SLOTS else np.arange(n_slots)
        )
        exact = buffers.padded(n_slots, n_columns, np.float64)
        rough = buffers.padded(n_slots, n_columns)
        rough[:] = centres.take(order, 0, out=exact, mode="clip")
        panels = as_panels(rough, np.arange(n_slots))
        panels[-1, 0, (n_slots - 1) % STRIP + 1 :] = np.inf
        inverse = inverse[order].take(np.arange(len(panels) * STRIP), mode="clip")
        leaves = _enclose(exact, exact, inverse, STRIP)
        boxes = np.vstack([leaves, _enclose(leaves[:, :n_columns], leaves[:, n_columns:-1], leaves[:, -1], BRANCH)])
        self.slots = Slots(exact, rough, panels, boxes, inverse, cost[order], _renumbered(nearest, order))
        self.names = names[order]
        self.touched = np.zeros(n_slots, bool)
        self.scratch = [_scratch(n_columns) for _ in range(n_workers())]

    def repacked(self) -> "_WardClusters":
        slots = self.slots
        live = np.flatnonzero(self.slots.cost < np.inf)
        nearest = _renumbered(slots.nearest, live)
        return _WardClusters(
            slots.centres.take(live, 0), slots.inverse[live], slots.cost[live], nearest, self.names[live]
        )

    def search(self) -> None:
        """Find the cheapest merge of those stale clusters that may soon make it."""
        slots = self.slots
        limit = _DEAREST
        n_slots, n_columns = self.slots.centres.shape
        if n_slots > _FEW_SLOTS:
            sample = np.sort(slots.cost[:: n_slots // _FEW_SLOTS])
            limit = min(sample[int(len(sample) * _ASKED_SHARE)], limit)
        asked = np.flatnonzero((slots.nearest == STALE) & (slots.cost <= limit))
        padded = np.concatenate([asked, np.zeros(STRIP, np.int64)])
        query_work = min(n_slots, STRIP * 2 ** min(n_columns, 30)) * (n_columns + 4)  # boxes help with few columns
        size = min(max(len(asked) // (8 * n_workers()), _LEAST_WORK // query_work), _MOST_WORK // query_work)
        run_rows(
            lambda start, stop, worker: find_cheapest(slots, self.scratch[worker], padded, start, stop),
            len(asked),
            max(size // STRIP, 1) * STRIP,  # whole strips, so that the threads do not change how ties fall
        )

    def merge(self, ends: Indices, costs: Vector) -> int:
        n_merged = merge_agreed(self.slots, self.touched, ends, costs)
        ends[:n_merged] = self.names[ends[:n_merged]]
        return n_merged


def _enclose(lows: Matrix, highs: Matrix, inverse: Matrix, size: int) -> Matrix:
    """A box around every `size` points, or boxes."""
    starts = np.arange(0, len(lows), size)
    tops = (np.maximum.reduceat(values, starts) for values in (highs, inverse))
    return np.column_stack([np.minimum.reduceat(lows, starts), *tops])


def _renumbered(nearest: Indices, order: Indices) -> Indices:
    """`nearest`, once slot `order[i]` has become slot `i`."""
    place = np.full(len(nearest) + 1, STALE)  # the last entry maps STALE to itself
    place[order] = np.arange(len(order))
    return place[nearest[order]]


def _scratch(n_columns: int) -> WardScratch:
    queries = buffers.panel(n_columns, np.float64)
    tile = buffers.panel(STRIP)
    return WardScratch(queries, tile, np.empty((3, STRIP)), np.empty(STRIP, np.int64), np.empty(STRIP, np.int64))
