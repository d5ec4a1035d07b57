"""The silhouette (Rousseeuw, 1987): exact, without ever holding the matrix of distances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Array, Indices, Labels, Matrix, Vector, as_rows, is_sparse, read_only
from untaught.core.errors import require_count
from untaught.core.limits import require_memory
from untaught.core.pool import n_workers, run_rows
from untaught.core.seeds import Seed, generator
from untaught.kernels import buffers
from untaught.kernels.frame import frame_of, place_rows, scale_for
from untaught.kernels.silhouette import RUN, SUM_DISTANCES
from untaught.kernels.tile import STRIP
from untaught.metrics.clusters import two_or_more
from untaught.neighbors.metric import Metric, metric_name, needs_scipy
from untaught.neighbors.space import Space, make_space

_BLOCK_WORK = 2**26  # pairs times columns
_BLOCK_SUMS = 2**18
_LEAST_SAMPLED = 2, 10  # rows of each cluster: always, and where the sample has room
_FLOAT32_FROM_WORK = 2**31  # below this, float64 rows stay float64, as the time is too short to matter
_FLOAT32_REACH = 128  # of a cluster's distance from the middle over its spread, for silhouettes good to 1e-6
_FLOAT32_RANGE = 2.0**30  # of the largest cell over a typical distance, for squares that neither overflow nor vanish

# A function from a range of the cells' rows to their summed distances [row, slot], and the size of a range.
Summer = tuple[Callable[[int, int, int], Matrix], int]


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **params: Any) -> Vector:
    """How much nearer each row is to its own cluster than to the next one, from -1 to 1.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    **params : dict
        The distance's own parameters.

    Returns
    -------
    ndarray of shape (n_samples,)
        NaN for noise, which affects no other row, and 0 for a row that is alone in its cluster.

    Examples
    --------
    >>> from untaught.metrics import silhouette_samples
    >>> silhouette_samples([[0], [1], [5], [99]], ["a", "a", "b", None])
    array([0.8 , 0.75, 0.  ,  nan])
    """
    rows = as_rows(X, check_finite=getattr(metric, "name", metric) != "gower")
    cells = _cells([two_or_more(labels, rows.shape[0], "The silhouette")])
    widths = np.full(rows.shape[0], np.nan)
    widths[cells.rows] = _widths(rows, cells, metric, params)[0]
    return widths


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Seed = None,
    **params: Any,
) -> float:
    """The mean of `silhouette_samples` over the rows that are not noise.

    The time grows with the square of the rows.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.
    metric : str or callable, default="euclidean"
        A name such as "manhattan", "cosine", "gower" or "precomputed", or a function of two rows.
    sample_size : int or None, default=None
        Draw about this many rows, from each cluster in proportion but from small ones more densely. Each stands for the
        rows of its cluster that were not drawn.
    random_state : int, RandomState, Generator or None, default=None
        Draws the sample.
    **params : dict
        The distance's own parameters.

    Returns
    -------
    float
        From -1 to 1; higher is better.

    Examples
    --------
    >>> from untaught.metrics import silhouette_score
    >>> round(silhouette_score([[0], [1], [10], [11]], [0, 0, 1, 1]), 2)
    0.9
    """
    rows = as_rows(X, check_finite=getattr(metric, "name", metric) != "gower")
    labellings = [two_or_more(labels, rows.shape[0], "The silhouette")]
    return float(mean_silhouettes(rows, labellings, metric, sample_size, random_state, **params)[0])


def mean_silhouettes(
    rows: Any, labellings: Sequence[Labels], metric: Any, sample_size: int | None, seed: Seed, **params: Any
) -> Vector:
    """The score of each labelling, from one pass over the pairs. All have the same noise, and two clusters or more."""
    cells = _cells(labellings)
    if sample_size is not None and require_count("sample_size", sample_size, 2) < len(cells.rows):
        cells = _sample(cells, sample_size, generator(seed))
    return np.average(_widths(rows, cells, metric, params), axis=1, weights=np.repeat(cells.weights, cells.sizes))


@dataclass(frozen=True)
class _Strata:
    """Row numbers, sorted into runs (cells) whose rows are together in every labelling."""

    rows: Indices
    sizes: Indices
    weights: Vector  # how many rows each of a cell's rows stands for
    slots: Indices  # [cell, labelling]: the cell's cluster, numbered on through all the labellings

    @property
    def edges(self) -> Indices:
        return np.concatenate([[0], self.sizes.cumsum()])


def _cells(labellings: Sequence[Labels]) -> _Strata:
    kept = np.flatnonzero(labellings[0] != NOISE)
    key = np.zeros(len(kept), np.int64)
    n_keys = 1
    for labels in labellings:
        n_clusters = int(labels.max()) + 1
        if n_keys * n_clusters >= 2**62:
            key = np.unique(key, return_inverse=True)[1]
            n_keys = len(key)
        key = key * n_clusters + labels[kept]
        n_keys *= n_clusters
    order = np.argsort(key, kind="stable")
    starts = np.flatnonzero(np.diff(key[order], prepend=-1))
    rows = kept[order]
    slots = np.column_stack([np.unique(labels[rows[starts]], return_inverse=True)[1] for labels in labellings])
    counts = slots.max(axis=0) + 1
    return _Strata(rows, np.diff(starts, append=len(rows)), np.ones(len(starts)), slots + counts.cumsum() - counts)


def _sample(cells: _Strata, size: int, rng: np.random.Generator) -> _Strata:
    """Every cell in proportion, except that a small cluster of any labelling is drawn more densely."""
    cluster_sizes = np.bincount(cells.slots.ravel(), np.repeat(cells.sizes, cells.slots.shape[1]))
    least = np.clip(size * cells.slots.shape[1] / len(cluster_sizes), *_LEAST_SAMPLED)
    rates = np.clip(least / cluster_sizes[cells.slots].min(axis=1), size / len(cells.rows), 1)
    sizes = np.diff(np.floor(np.cumsum(rates * cells.sizes) + rng.random()), prepend=0).astype(np.int64)
    sizes = np.minimum(sizes, cells.sizes)
    drawn = np.flatnonzero(sizes)
    edges = cells.edges
    places = [edges[cell] + rng.choice(cells.sizes[cell], sizes[cell], replace=False) for cell in drawn]
    return _Strata(cells.rows[np.concatenate(places)], sizes[drawn], 1 / rates[drawn], cells.slots[drawn])


def _widths(rows: Any, cells: _Strata, metric: Any, params: dict[str, Any]) -> Array:
    """The silhouette of each of the cells' rows: [labelling, row]."""
    n_rows = len(cells.rows)
    n_labellings = cells.slots.shape[1]
    weights = np.repeat(cells.weights, cells.sizes)
    own = np.repeat(cells.slots, cells.sizes, axis=0)
    masses = np.bincount(cells.slots.ravel(), np.repeat(cells.weights * cells.sizes, n_labellings))
    firsts = cells.slots.min(axis=0)
    sum_distances, block_rows = _summer(rows, cells, len(masses), metric, params)
    widths = np.zeros((n_labellings, n_rows))

    def work(start: int, stop: int, worker: int) -> None:
        sums = sum_distances(start, stop, worker)
        mine = np.arange(stop - start)[:, None], own[start:stop]
        company = masses[own[start:stop]] - weights[start:stop, None]
        accompanied = company > 0
        inside = sums[mine] / np.where(accompanied, company, 1)
        sums[mine] = np.inf
        outside = np.minimum.reduceat(np.divide(sums, masses, out=sums, where=masses > 0), firsts, axis=1)
        larger = np.maximum(inside, outside)
        np.divide(outside - inside, larger, out=widths.T[start:stop], where=accompanied & (larger > 0))

    run_rows(work, n_rows, block_rows, "Measuring the silhouette")
    return widths


def _summer(rows: Any, cells: _Strata, n_slots: int, metric: Any, params: dict[str, Any]) -> Summer:
    if isinstance(metric, Metric) and metric.name in ("precomputed", *SUM_DISTANCES):
        metric = metric.name
    if metric == "precomputed":
        if is_sparse(rows):  # every pair counts here, so a cell that is not stored is 0
            require_memory(8 * rows.shape[0] * rows.shape[1], "The silhouette", "Pass the rows and a metric.")
            rows = rows.toarray()
        return _from_space(make_space(rows, metric, params=params), cells.rows, cells, n_slots)
    kept = rows[cells.rows]
    if is_sparse(kept):
        require_memory(24 * len(cells.rows) * rows.shape[1], "The silhouette of sparse rows", "Pass a sample_size.")
        kept = kept.toarray()
    p = params.get("p")
    name = metric_name(metric, p) if isinstance(metric, str) and not needs_scipy(metric, p) else metric
    if isinstance(name, str) and name in SUM_DISTANCES and params.keys() <= ({"p"} if metric == "minkowski" else set()):
        return _from_tile(_points(kept, cells), name, cells, n_slots)
    space = make_space(kept, metric, params=params)
    if space.metric.measure == "half_square":  # cosine and correlation; the half cancels
        return _from_tile(_points(space.points, cells), "sqeuclidean", cells, n_slots)
    return _from_space(space, np.arange(len(kept)), cells, n_slots)


def _from_space(space: Space, index: Indices, cells: _Strata, n_slots: int) -> Summer:
    starts = cells.edges[:-1]

    def sum_distances(start: int, stop: int, _: int) -> Matrix:
        distances = space.block(index[start:stop], index)
        np.fill_diagonal(distances[:, start:], 0)
        by_cell = np.add.reduceat(distances, starts, axis=1) * cells.weights
        sums = np.zeros((stop - start, n_slots))
        for slots in cells.slots.T:
            np.add.at(sums.T, slots, by_cell.T)
        return sums

    return sum_distances, space.block_rows(len(index))


def _from_tile(points: Matrix, name: str, cells: _Strata, n_slots: int) -> Summer:
    n_rows, n_columns = points.shape
    index = np.minimum(np.arange(n_rows + STRIP), n_rows - 1)
    edges = cells.edges
    scratch = [(buffers.panel(n_columns, points.dtype), buffers.panel(RUN, points.dtype)) for _ in range(n_workers())]

    def sum_distances(start: int, stop: int, worker: int) -> Matrix:
        sums = np.zeros((-(-(stop - start) // STRIP), n_slots, STRIP))
        SUM_DISTANCES[name](points, index, start, edges, cells.slots, cells.weights, *scratch[worker], sums)
        return sums.transpose(0, 2, 1).reshape(-1, n_slots)[: stop - start]

    block_rows = min(_BLOCK_WORK // (n_rows * (n_columns + 8)), _BLOCK_SUMS // n_slots)
    return sum_distances, max(block_rows // STRIP, 1) * STRIP


def _points(rows: Array, cells: _Strata) -> Matrix:
    """The tile subtracts rows from each other, which loses nothing. So rows are centred only to be rounded."""
    frame = frame_of(rows)
    largest = float(max(rows.max(), -rows.min()))
    if rows.dtype == np.float64 and len(rows) * rows.size >= _FLOAT32_FROM_WORK:
        points = buffers.padded(*rows.shape)
        place_rows(read_only(rows), read_only(frame.origin), frame.scale, points, np.empty((0, 0)))
        if _resolves_clusters(points, cells):
            return points
    points = buffers.padded(*rows.shape, rows.dtype if largest * frame.scale < _FLOAT32_RANGE else np.float64)
    return np.multiply(rows, np.float64(min(frame.scale, scale_for(largest) * 2.0**400)), out=points)


def _resolves_clusters(points: Matrix, cells: _Strata) -> bool:
    """Whether each cluster is wide beside its points' rounding. It is at least as wide as their lengths vary."""
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=np.float64))
    if lengths.max() >= _FLOAT32_RANGE:
        return False
    for slots in cells.slots.T:
        clusters = np.repeat(slots - slots.min(), cells.sizes)
        sizes = np.bincount(clusters)
        totals = np.bincount(clusters, lengths)
        spreads = np.bincount(clusters, np.abs(lengths - (totals / sizes.clip(1))[clusters]))
        if ((totals + sizes / _FLOAT32_RANGE > _FLOAT32_REACH * spreads) & (sizes > 1)).any():
            return False
    return True
