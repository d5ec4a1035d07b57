"""Approximate nearest neighbours, with a recall that is measured.

1. Each row probes its own strip and those with the nearest centres, as in an inverted file (Jegou and others, 2011).
2. While a sample of rows, searched in full, shows too low a recall, each row probes the unvisited strips that hold
   the most neighbours of its neighbours. That is NN-descent (Dong and others, 2011) by strips: the tile measures 64
   rows in the time that a few scattered ones take.

A row writes only its own list, so there are no locks, and the result is the same for any number of threads.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, as_matrix, require_finite
from untaught.core.errors import InputError
from untaught.core.pool import run_rows
from untaught.kernels.buffers import padded
from untaught.kernels.emit import LANES
from untaught.kernels.frame import Frame, frame_of, place_rows
from untaught.kernels.strips import N_FOLLOWERS, note_ballots, vote
from untaught.kernels.tile import STRIP
from untaught.neighbors.metric import Metric
from untaught.neighbors.nearest import Neighbours, blank_neighbours
from untaught.neighbors.strips import Lists, Strips, blank_panels, close_order, in_strips

FIRST_PROBES = 16  # on Fashion-MNIST these find nine neighbours in ten
ROUND_PROBES = 8
MOST_ROUNDS = 12
FIXED_ROUNDS = 2  # where no recall is asked for
N_CHECKED = 192  # rows that are searched in full, to measure the recall
VOTE_COLUMNS = 1200  # a vote takes as long as one probe of rows this wide
LARGEST = 1e15  # in the frame, so that a squared distance stays finite in float32
BLUR = 1e-3  # the share of a neighbourhood's radius that float32 may get wrong
_TIE = 1 + 1e-5
_BLOCK_CELLS = 2**17
_BLOCK_ROWS = 1024


class _Search:
    """The lists of some queries, and the strips that each has visited."""

    def __init__(self, strips: Strips, queries: Matrix, k: int, ballots: Array | None = None) -> None:
        """Without `ballots`, the queries are the strips' own rows, and each lists itself among its `k`."""
        self.strips = strips
        self.queries = queries
        self.k = k
        self.ballots = ballots
        self.lists = Lists.blank(len(queries), k)
        self.probed: list[Array] = []  # the strips of each round
        n_probes = FIRST_PROBES + k // STRIP
        if ballots is None:
            self._probe(np.arange(len(queries), dtype=np.int32)[:, None] // STRIP)
        self._probe(strips.near_own(n_probes) if ballots is None else strips.near(queries, n_probes))

    def widen(self, n_probes: int) -> None:
        """One more round: each query's neighbours, and the rows that list it, vote for the strips to probe."""
        found = self.lists.found
        if self.ballots is None:
            ballots, followers, n_followers = _ballots(found)
        else:
            ballots = self.ballots
            followers = np.empty((len(found), 1), np.int32)
            n_followers = np.zeros(len(found), np.int32)
        probes = np.empty((len(found), n_probes), np.int32)

        def work(start: int, stop: int, _: int) -> None:
            some = slice(start, stop)
            scratch = np.zeros(len(self.strips) + 1, np.int32), np.empty((LANES + N_FOLLOWERS) * LANES + 1, np.int64)
            visited = np.hstack([earlier[some] for earlier in self.probed])
            vote(found[some], ballots, followers[some], n_followers[some], visited, probes[some], *scratch)

        run_rows(work, len(found), _BLOCK_ROWS)
        self._probe(probes)

    def reach(self, recall: float, checked: Indices) -> float | None:
        """Widen until the `checked` queries show `recall`, and return theirs. None if a full search is quicker."""
        radii = self.strips.search_all(self.queries[checked], self.k).lengths[:, self.k - 1, None] * _TIE
        first = int(self.ballots is None)
        missed = 1.0
        for done in range(MOST_ROUNDS):
            shares = (self.lists.lengths[checked, first : self.k] <= radii).mean(axis=1)
            missed_before = missed
            missed = 1 - shares.mean() + shares.std() / len(shares) ** 0.5  # one standard error on the safe side
            if missed <= 1 - recall:
                return float(shares.mean())
            n_probes = ROUND_PROBES + ROUND_PROBES * done // 2
            rounds_left = np.log((1 - recall) / missed) / np.log(min(missed / missed_before, 0.99))
            if rounds_left * (n_probes + VOTE_COLUMNS / self.queries.shape[1]) > len(self.strips) / 2:
                break
            self.widen(n_probes)
        return None

    def _probe(self, probes: Array) -> None:
        self.strips.probe(self.queries, probes, self.lists)
        self.probed.append(probes)


@dataclass(frozen=True)
class StripIndex:
    """Rows among which to find the neighbours of new ones. `order` is the row at each position of the strips."""

    metric: Metric
    frame: Frame
    order: Indices
    strips: Strips
    ballots: Array

    def nearest(self, data: Any, k: int, recall: float | None = None) -> Neighbours:
        """About the `k` nearest rows of each new row. Without a `recall` to reach, no row's depend on the others."""
        rows = as_matrix(data, check_finite=False)
        queries = padded(len(rows), len(self.frame.origin))
        if not _place(self.metric, self.frame, rows, queries):
            raise InputError(f"A row lies over {LARGEST:g} times as far out as the fitted ones. Check its units.")
        search = _Search(self.strips, queries, k, self.ballots)
        if recall is None:
            for _ in range(FIXED_ROUNDS):
                search.widen(ROUND_PROBES)
        elif search.reach(recall, _checked(len(rows), np.random.default_rng(0))) is None:
            search.lists = self.strips.search_all(queries, k)
        return self.neighbours(search.lists, k, are_own=False)

    def neighbours(self, lists: Lists, k: int, *, are_own: bool) -> Neighbours:
        """From positions to rows, and from the frame to the metric. An own row is left out of its list."""
        out = blank_neighbours(len(lists.found), k, len(self.order) - are_own)

        def work(start: int, stop: int, _: int) -> None:
            found = lists.found[start:stop, : k + are_own].astype(np.int64)
            lengths = lists.lengths[start:stop, are_own : k + are_own]
            if are_own:  # only a copy can come before the row itself, so the two may change places
                found = np.where(found[:, 1:] == np.arange(start, stop)[:, None], found[:, :1], found[:, 1:])
            rows = self.order[start:stop] if are_own else slice(start, stop)
            out.indices[rows] = self.order.take(found)
            out.distances[rows] = self.metric.to_distance(np.sqrt(lengths, dtype=np.float64) / self.frame.scale)

        run_rows(work, len(lists.found), _BLOCK_ROWS)
        return out


def search_strips(
    rows: Matrix, metric: Metric, k: int, recall: float, rng: np.random.Generator
) -> tuple[Neighbours, float, StripIndex, Matrix] | None:
    """Each row's `k` nearest others, their measured recall, the index, and the rows as points in the index's order.

    None where the exact search must do it: the rows have too little structure, or more detail than float32 holds.
    """
    require_finite(sample := rows[:: len(rows) // STRIP])
    frame = frame_of(_points(metric, sample))
    shape = len(rows), len(frame.origin)
    panels = blank_panels(shape[0] + 1, shape[1])  # until they are filled, they hold the rows and their padding
    cells = panels.reshape(-1)
    cells[shape[0] * shape[1] :] = 0
    unsorted = cells[: shape[0] * shape[1]].reshape(shape)
    if not _place(metric, frame, rows, unsorted):
        return None
    order = close_order(unsorted, rng)
    points = padded(*shape)

    def sort(start: int, stop: int, _: int) -> None:
        unsorted.take(order[start:stop], axis=0, out=points[start:stop], mode="clip")

    run_rows(sort, len(rows), _BLOCK_CELLS // shape[1] + 1)
    strips = in_strips(points, panels[: -(-len(rows) // STRIP)])
    search = _Search(strips, points, k + 1)
    checked = _checked(len(rows), rng)
    if (measured := search.reach(recall, checked)) is None:
        return None
    index = StripIndex(metric, frame, order, strips, _ballots(search.lists.found)[0])
    found = index.neighbours(search.lists, k, are_own=True)
    return None if _is_blurred(rows, metric, found, order[checked]) else (found, measured, index, points)


def _points(metric: Metric, rows: Matrix) -> Matrix:
    """Points between which the euclidean distance rises with the metric."""
    return rows if metric.name == "euclidean" else metric.prepare(rows)


def _place(metric: Metric, frame: Frame, rows: Matrix, out: Matrix) -> bool:
    """Write the rows' points to `out`, centred in float64, and say whether float32 can square them."""

    def work(start: int, stop: int, _: int) -> bool:
        block = out[start:stop]
        place_rows(_points(metric, rows[start:stop]), frame.origin, frame.scale, block, np.empty((0, 0)))
        return bool(block.min() > -LARGEST and block.max() < LARGEST)

    if metric.name != "euclidean":
        require_finite(rows)  # a block would count the rows from its own start
    if not (fits := all(run_rows(work, len(rows), _BLOCK_CELLS // rows.shape[1] + 1))):
        require_finite(rows)
    return fits


def _checked(n_rows: int, rng: np.random.Generator) -> Indices:
    return np.sort(rng.choice(n_rows, min(N_CHECKED, n_rows), replace=False))


def _ballots(found: Matrix) -> tuple[Array, Array, Array]:
    """Each row's ballot, its followers, and how many those are."""
    ballots = np.empty((len(found), LANES), np.int32)
    followers = np.empty((len(found), N_FOLLOWERS + 1), np.int32)
    n_followers = np.zeros(len(found), np.int32)
    note_ballots(found, ballots, followers, n_followers)
    return ballots, followers, n_followers


def _is_blurred(rows: Matrix, metric: Metric, found: Neighbours, checked: Indices) -> bool:
    """Whether float64 gives the `checked` rows another distance to their last neighbour, as in tight, far clumps."""
    gaps = np.subtract(*(_points(metric, rows[some]) for some in (checked, found.indices[checked, -1])), dtype=float)
    lengths = np.hypot.reduce(gaps, axis=1)
    return not np.allclose(metric.from_distance(found.distances[checked, -1]), lengths, rtol=BLUR, atol=0)
