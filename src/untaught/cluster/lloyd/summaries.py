"""What the rows of each cluster add up to: its size, its loss, and the middle to which its centre moves."""

from abc import ABC, abstractmethod

import numpy as np

from untaught.cluster.lloyd.dense import DensePoints
from untaught.cluster.lloyd.points import Finder, Points, directions, picked
from untaught.cluster.lloyd.sparse import SparseFinder, SparsePoints
from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector, is_sparse
from untaught.core.pool import run_blocks, run_rows
from untaught.kernels.lloyd.sparse import sum_sparse
from untaught.kernels.lloyd.tallies import COUNT, MASS, N_FIELDS, QUEUE, read_tallies, tally

_PART_WORK = 2**19  # cells, for a part to be worth a thread
_MOST_PARTS = 16
_ROWS_PER_TALLY = 32  # keeps the parts' tallies small beside the rows
_MEDIAN_CELLS = 2**20


class Totals(ABC):
    """What the clusters add up to. Rows of weight zero count for nothing."""

    counts: Array
    masses: Array
    losses: Array
    loss: float
    n_empty: int
    _centres: Matrix
    _metric: str

    @abstractmethod
    def _middles(self) -> Matrix: ...

    def middles(self) -> Matrix:
        """The centres with the least loss for these clusters, as a new array. An empty cluster keeps its centre."""
        return as_centres(self._middles(), self._centres, self._metric)


class Tallied(Totals):
    """The totals of tallies that are anchored at the centres."""

    def __init__(self, tallies: Matrix, centres: Matrix, metric: str) -> None:
        self._centres = centres
        self._metric = metric
        self._means = np.empty_like(centres)
        self.counts = tallies[:, COUNT]
        self.masses = tallies[:, MASS]
        self.losses = np.empty(len(centres))
        spoilt = np.empty(len(centres), bool)
        self.loss, self.n_empty, _ = read_tallies(tallies, centres, centres, self._means, self.losses, spoilt)

    def _middles(self) -> Matrix:
        return self._means


class Summary(Totals):
    """The totals of a finder's labels."""

    def __init__(self, points: Points, finder: Finder) -> None:
        self._points = points
        self._finder = finder
        self._metric = points.metric
        self._counted = np.full(len(points), -1, np.int32)

    @abstractmethod
    def update(self, centres: Matrix) -> int:
        """Take in the finder's labels, and measure the loss about `centres`. Returns how many rows changed cluster."""


def as_centres(middles: Matrix, before: Matrix, metric: str) -> Matrix:
    """Under cosine a centre is its middle's direction; where there is none, it stays as it was `before`."""
    return np.where(middles.any(axis=1, keepdims=True), directions(middles), before) if metric == "cosine" else middles


def tallies_of(points: Points, labels: Labels, anchors: Matrix) -> Matrix:
    """The tallies of a block of dense rows. Those of any blocks with the same anchors add up."""
    tallies = np.zeros((len(anchors), points.width + N_FIELDS))
    _move_rows(points, 0, len(points), labels, np.full(len(points), -1, np.int32), anchors, tallies)
    return tallies


def _move_rows(points: Points, start: int, stop: int, *state: Array) -> int:
    return tally(points.rows, points.factors, points.weights, start, stop, *state, np.empty(QUEUE, np.int64))


def summarise(points: Points, finder: Finder, centres: Matrix) -> Summary:
    """The summary that suits the points, for clusters that start at `centres`."""
    if points.metric == "manhattan":
        return _Medians(points, finder)
    return _Tallies(points, finder, centres) if isinstance(points, DensePoints) else _SparseMeans(points, finder)


class _Tallies(Summary):
    """Means of dense rows, kept up to date by the rows that move."""

    def __init__(self, points: Points, finder: Finder, centres: Matrix) -> None:
        super().__init__(points, finder)
        k = len(centres)
        self._anchors = centres.copy()
        self._tallies = np.zeros((k, points.width + N_FIELDS))
        self.counts = self._tallies[:, COUNT]
        self.masses = self._tallies[:, MASS]
        self.losses = np.empty(k)
        self._spoilt = np.empty(k, bool)
        self._n_moved = len(points)

    def update(self, centres: Matrix) -> int:
        self._centres = centres
        self._means = np.empty_like(centres)
        self._n_moved = self._tally(self._n_moved)
        if self._read():
            spoilt = self._spoilt  # tally these clusters afresh, anchored at their centres
            self._anchors[spoilt] = centres[spoilt]
            self._tallies[spoilt] = 0
            again = spoilt[self._counted]
            self._counted[again] = -1
            self._tally(int(np.count_nonzero(again)))
            self._read()
        return self._n_moved

    def _read(self) -> int:
        arrays = self._tallies, self._anchors, self._centres, self._means, self.losses, self._spoilt
        self.loss, self.n_empty, n_spoilt = read_tallies(*arrays)
        return n_spoilt

    def _tally(self, n_expected: int) -> int:
        points = self._points
        n_rows = len(self._counted)

        def add(start: int, stop: int, tallies: Matrix) -> int:
            return _move_rows(points, start, stop, self._finder.labels, self._counted, self._anchors, tallies)

        work = n_expected * (points.width + 24) + n_rows
        n_parts = min(work // _PART_WORK, n_expected // (_ROWS_PER_TALLY * len(self._anchors)), _MOST_PARTS)
        if n_parts < 2:
            return add(0, n_rows, self._tallies)
        parts = np.zeros((n_parts, *self._tallies.shape))
        size = -(-n_rows // (n_parts // 2 * 2))
        n_moved = run_rows(lambda start, stop, _: add(start, stop, parts[start // size]), n_rows, size)
        self._tallies += parts.sum(axis=0)
        return sum(n_moved)

    def _middles(self) -> Matrix:
        return self._means


class _Recounted(Summary):
    """A summary that finds a cluster's middle afresh whenever its rows have changed."""

    def __init__(self, points: Points, finder: Finder) -> None:
        super().__init__(points, finder)
        self._weights = np.broadcast_to(points.weights, len(points))
        self._changed: set[int] = set()

    def update(self, centres: Matrix) -> int:
        finder = self._finder
        labels = self._finder.labels
        k = len(centres)
        moved = np.flatnonzero((labels != self._counted) & (self._weights > 0))
        self._changed.update(np.union1d(labels[moved], self._counted[moved]).tolist())
        self._counted[:] = labels
        self._centres = centres
        costs = finder.costs if isinstance(finder, SparseFinder) else self._points.own_costs(centres, labels)
        self.counts = np.bincount(labels, self._weights > 0, k)
        self.masses = np.bincount(labels, self._weights, k)
        self.losses = np.bincount(labels, self._weights * costs, k)
        self.loss = float(self.losses.sum())
        self.n_empty = k - int(np.count_nonzero(self.counts))
        return len(moved)

    def _middles(self) -> Matrix:
        middles = self._centres.copy()
        changed = [at for at in sorted(self._changed - {-1}) if self.counts[at]]
        self._changed.clear()
        weighed = np.flatnonzero(self._weights)
        order = weighed[np.argsort(self._counted[weighed].astype(np.min_scalar_type(len(middles))), kind="stable")]
        edges = np.concatenate([[0], self.counts.cumsum()]).astype(np.int64)

        jobs = [(cluster, span) for cluster in changed for span in self._spans(int(self.counts[cluster]))]
        middles[changed] = 0

        def work(job: int, _: int) -> None:
            cluster, span = jobs[job]
            self._write_middle(order[edges[cluster] : edges[cluster + 1]], span, middles[cluster])

        run_blocks(work, len(jobs))
        return middles

    def _spans(self, n_members: int) -> list[slice]:
        """The ranges of columns into which the work on a cluster is cut."""
        n_columns = self._points.rows.shape[1]
        step = n_columns if is_sparse(self._points.rows) else max(_MEDIAN_CELLS // n_members, 1)
        return [slice(first, min(first + step, n_columns)) for first in range(0, n_columns, step)]

    @abstractmethod
    def _write_middle(self, members: Indices, span: slice, middle: Vector) -> None: ...


class _SparseMeans(_Recounted):
    _points: SparsePoints

    def _write_middle(self, members: Indices, span: slice, middle: Vector) -> None:
        sum_sparse(self._points.stored, self._points.weights, members, middle)
        middle /= self._weights[members].sum()


class _Medians(_Recounted):
    def _write_middle(self, members: Indices, span: slice, middle: Vector) -> None:
        rows = self._points.rows
        place = span
        if is_sparse(rows):
            rows = rows[members]
            weights = self._weights[members]
            place = np.flatnonzero(weights @ (rows != 0) >= 0.49 * weights.sum())  # the other medians are 0
            cells = rows[:, place].toarray()
        else:
            cells = rows[members, span]
        low, high = _middle_values(np.ascontiguousarray(cells.T), picked(self._points.weights, members))
        middle[place] = (low * np.float64(self._points.scale) + high * np.float64(self._points.scale)) / 2


def _middle_values(columns: Matrix, weights: Vector) -> tuple[Array, Array]:
    """The lower and the upper median of each row of `columns`, which it reorders."""
    size = columns.shape[1]
    if len(weights) == 1:
        columns.partition(size // 2, axis=1)
        return columns[:, : (size + 1) // 2].max(axis=1), columns[:, size // 2]
    order = columns.argsort(axis=1)
    below = weights[order].cumsum(axis=1)
    each = np.arange(len(columns))
    half = below[:, -1:] / 2
    return columns[each, order[each, (below < half).sum(axis=1)]], columns[
        each, order[each, (below <= half).sum(axis=1)]
    ]
