"""Rows in strips of 64 that lie close together, each one panel of the distance tile, and lists of the nearest."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix
from untaught.core.pool import n_workers, run_blocks, run_rows
from untaught.kernels.buffers import aligned, padded, panel
from untaught.kernels.emit import LANES
from untaught.kernels.strips import BATCH, fill_panels, probe_strips, rank_centres, split
from untaught.kernels.tile import PACK_COLUMNS, STRIP
from untaught.neighbors.nearest import STAGE

_N_CANDIDATES = 128  # strips against whose centres a row is measured
_BLOCK_PROBES = 2**17
_BLOCK_STRIPS = 64

Span = tuple[int, int]


@dataclass(frozen=True)
class Lists:
    """For each query, the nearest rows so far: their squared distances, ascending, and their positions as floats."""

    lengths: Matrix
    found: Matrix

    @classmethod
    def blank(cls, n_queries: int, k: int) -> "Lists":
        """Room for `k`, in whole vectors."""
        lists = cls(padded(n_queries, _whole(k, LANES)), padded(n_queries, _whole(k, LANES)))
        lists.lengths[:] = np.inf
        lists.found[:] = 0
        return lists


@dataclass(frozen=True)
class Strips:
    """Float32 rows, by position: 64 to a panel, and the centre of each."""

    n_rows: int
    panels: Matrix
    centres: Matrix

    def __len__(self) -> int:
        return len(self.panels)

    def probe(self, queries: Matrix, probes: Array, lists: Lists) -> None:
        """Improve the `lists` of the `queries` from the strips in `probes`. The size of a block changes no result."""

        def work(start: int, stop: int, _: int) -> None:
            some = slice(start, stop)
            asked = np.array(probes[some], np.int32, order="C")
            scratch = np.zeros(len(self) + 2, np.int64), np.empty(asked.size, np.int32), panel(BATCH)
            probe_strips(
                self.panels, self.n_rows, queries[some], asked, lists.lengths[some], lists.found[some], *scratch
            )

        n_blocks = max(2 * n_workers(), probes.size // _BLOCK_PROBES)
        run_rows(work, len(queries), max(-(-len(queries) // n_blocks), BATCH), STAGE)

    def search_all(self, queries: Matrix, k: int) -> Lists:
        """The nearest rows of each query, from every strip."""
        lists = Lists.blank(len(queries), k)
        self.probe(queries, np.broadcast_to(np.arange(len(self)), (len(queries), len(self))), lists)
        return lists

    def near(self, queries: Matrix, n_probes: int) -> Array:
        """For each query, the strips with the nearest centres."""
        centres = padded(*self.centres.shape)
        centres[:] = self.centres
        n_probes = min(n_probes, len(self))
        return in_strips(centres).search_all(queries, n_probes).found[:, :n_probes].astype(np.int32)

    def near_own(self, n_probes: int) -> Array:
        """For each of the rows, the other strips with the nearest centres, from among those near its own strip."""
        near = self.near(self.centres, _N_CANDIDATES)
        itself_last = np.argsort(near == np.arange(len(self))[:, None], axis=1, kind="stable")
        candidates = np.take_along_axis(near, itself_last[:, :-1], axis=1)
        probes = np.empty((self.n_rows, n_probes), np.int32)

        def work(first: int, last: int, _: int) -> None:
            own = probes[first * STRIP : last * STRIP]
            scratch = panel(_N_CANDIDATES), panel(n_probes), panel(n_probes)
            rank_centres(self.panels[first:last], self.centres, candidates[first:last], own, *scratch)

        run_rows(work, len(self), _BLOCK_STRIPS)
        return probes


def blank_panels(n_rows: int, n_columns: int) -> Matrix:
    """Room for the rows in strips."""
    n_strips = -(-n_rows // STRIP)
    size = n_strips * _whole(n_columns, PACK_COLUMNS) * STRIP
    return aligned(size).reshape(n_strips, -1)


def in_strips(rows: Matrix, panels: Matrix | None = None) -> Strips:
    """Padded `rows` in strips, as they come. The last strip is filled up with repeats of its own rows."""
    panels = blank_panels(*rows.shape) if panels is None else panels
    centres = np.empty((len(panels), rows.shape[1]), np.float32)
    n_whole = (len(panels) - 1) * STRIP
    positions = np.append(np.arange(n_whole), np.resize(np.arange(n_whole, len(rows)), STRIP))
    run_rows(lambda first, last, _: fill_panels(rows, positions, first, last, panels, centres), len(panels), STRIP)
    return Strips(len(rows), panels, centres)


def close_order(rows: Matrix, rng: np.random.Generator) -> Indices:
    """Halve the padded `rows` by 2-means, again and again, until each part is one strip."""
    order = rng.permutation(len(rows))
    heights = np.empty(len(rows))
    width = _whole(rows.shape[1], LANES)

    def divide(spans: list[Span], largest: int, block: int, _: int) -> list[Span]:
        sums = np.zeros((2, width), np.float32)
        direction = np.zeros(width, np.float32)
        waiting = [spans[block]]
        done = []
        while waiting:
            start, stop = waiting.pop()
            if stop - start <= largest:
                done.append((start, stop))
            else:
                cut = start + split(rows, order[start:stop], heights[start:stop], sums, direction)
                waiting += [(start, cut), (cut, stop)]
        return done

    spans = [(0, len(rows))]
    for largest in (len(rows) // 2, len(rows) // 16, STRIP):  # each stage gives the threads more parts to share
        parts = run_blocks(partial(divide, spans, max(largest, STRIP)), len(spans))
        spans = [span for part in parts for span in part]
    return order


def _whole(size: int, unit: int) -> int:
    return -(-size // unit) * unit
