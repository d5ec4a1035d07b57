"""The graph of each row's nearest neighbours, by whichever search suits the rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, as_rows, is_sparse
from untaught.core.errors import require_number
from untaught.core.limits import require_memory
from untaught.core.seeds import Seed, generator
from untaught.neighbors import sparse
from untaught.neighbors.approximate import StripIndex, search_strips
from untaught.neighbors.metric import Metric, fit_metric
from untaught.neighbors.nearest import NeighbourIndex, Neighbours, nearest_neighbours
from untaught.neighbors.space import make_space
from untaught.neighbors.sparse import SparseIndex

# The strips are for rows within these bounds. Short of them the tree is as quick, and exact.
FEWEST_ROWS = 2048
MOST_ROWS = 2**24  # a position is held in a float32 lane
FEWEST_COLUMNS = 8
MOST_NEIGHBOURS = 256
MOST_DENSE_COLUMNS = 256  # sparse rows up to this wide are searched faster as dense ones
N_PIVOTS = 32  # where the metric has no norm, a row's distances to so many rows serve as its coordinates
FIRST_LIST = 16

Index = NeighbourIndex | StripIndex | SparseIndex


@dataclass(frozen=True)
class NeighbourGraph:
    """Each row's nearest others, and an `index` that finds those of new rows.

    `recall` is the share of the true neighbours that were found, measured on a sample. `points` are the rows as
    coordinates in which near rows are near, in an `order` that may keep those close in memory too.
    """

    neighbours: Neighbours
    recall: float
    index: Index
    order: Indices
    points: Any


def nearest_graph(
    data: Any, k: int, metric: Any = "euclidean", *, recall: float | None = None, seed: Seed = 0
) -> NeighbourGraph:
    """The `k` nearest others of each dense or sparse row: exactly or, where that saves time, at least `recall` of them.

    >>> graph = nearest_graph([[0], [1], [5]], 1, recall=0.9)
    >>> graph.neighbours.indices.ravel(), graph.recall
    (array([1, 0, 1]), 1.0)
    """
    recall = 1.0 if recall is None else require_number("recall", recall, 0, 1)
    rows: Any = as_rows(data, check_finite=False)
    fitted = metric_for(rows, metric)
    order = np.arange(rows.shape[0])
    if _stays_sparse(rows, fitted):
        index = SparseIndex.of(rows, fitted.name)
        return NeighbourGraph(index.nearest(rows, k, are_own=True), 1.0, index, order, index.columns.T)
    rows = dense(rows)
    may_miss = recall < 1 and _suits_strips(rows, k, fitted)
    if may_miss and (searched := search_strips(rows, fitted, k, recall, generator(seed))):
        found, measured, strips, points = searched
        return NeighbourGraph(found, measured, strips, strips.order, points)
    space = make_space(rows, fitted)
    points = space.points if space.norm else space.block(others=order[:: len(order) // N_PIVOTS + 1])
    return NeighbourGraph(nearest_neighbours(space, k), 1.0, NeighbourIndex(space.keep()), order, points)


def exact_index(rows: Any, metric: Metric) -> Index:
    """An index of dense or sparse rows that misses no neighbour."""
    if _stays_sparse(rows, metric):
        return SparseIndex.of(rows, metric.name)
    return NeighbourIndex(make_space(dense(rows), metric).keep())


def nearest_in(index: Index, data: Any, k: int, recall: float | None = None) -> Neighbours:
    """The `k` nearest of an index's rows, for each new dense or sparse row. An approximate one reaches `recall`."""
    if isinstance(index, StripIndex):
        return index.nearest(dense(data), k, recall)
    return index.nearest(data if isinstance(index, SparseIndex) else dense(data), k)


def within_radius(index: Index, rows: Any, n_indexed: int, radius: float) -> list[Neighbours]:
    """For each row, all of an exact index's rows within `radius`, nearest first. Full lists are asked for again."""
    found: list[Any] = [None] * rows.shape[0]
    waiting = np.arange(rows.shape[0])
    k = FIRST_LIST
    while len(waiting):
        near = nearest_in(index, rows[waiting], min(k, n_indexed))
        counts = (near.distances <= radius).sum(axis=1)
        is_whole = counts < k
        for at in np.flatnonzero(is_whole).tolist():
            found[waiting[at]] = Neighbours(near.indices[at, : counts[at]], near.distances[at, : counts[at]])
        waiting = waiting[~is_whole]
        k *= 4
    return found


def metric_for(rows: Any, metric: Any, p: float | None = None, params: Any = None) -> Metric:
    """`fit_metric`, for sparse rows too."""
    if isinstance(metric, Metric):
        return metric
    learns_nothing = metric in (*sparse.METRICS, "l2") or (metric == "minkowski" and not params)
    return fit_metric(
        np.ones((1, rows.shape[1])) if is_sparse(rows) and learns_nothing else dense(rows), metric, p, params
    )


def _stays_sparse(rows: Any, metric: Metric) -> bool:
    return is_sparse(rows) and metric.name in sparse.METRICS and rows.shape[1] > MOST_DENSE_COLUMNS


def dense(rows: Any) -> Any:
    """Sparse rows as dense ones, if there is room for them."""
    if not is_sparse(rows):
        return rows
    require_room_to_compare(rows.shape[0] * rows.shape[1])
    return as_rows(rows.toarray(), check_finite=False)


def require_room_to_compare(n_cells: int) -> None:
    """For the dense matrix that stands in for sparse rows, and the two copies that a search makes of it."""
    require_memory(24 * n_cells, "Comparing these sparse rows", "Make fewer columns first, with TruncatedSVD.")


def _suits_strips(rows: Any, k: int, metric: Metric) -> bool:
    is_large = FEWEST_ROWS <= len(rows) <= MOST_ROWS and rows.shape[1] >= FEWEST_COLUMNS
    return is_large and 1 <= k <= MOST_NEIGHBOURS and metric.norm == "euclidean"
