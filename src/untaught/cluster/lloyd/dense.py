"""Dense rows, read where they lie: k-means makes no float copy of them."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.cluster.lloyd.points import Points
from untaught.core.arrays import Labels, Matrix, Vector
from untaught.core.pool import n_workers, run_rows
from untaught.kernels import buffers
from untaught.kernels.lloyd.assign import ASSIGN, OWN_COSTS, ROUGH_COSTS, STAGE
from untaught.kernels.lloyd.codes import encode
from untaught.kernels.lloyd.movers import renew_margins
from untaught.kernels.lloyd.screens import UNDERFLOW, ScaledRows, ScreenScratch
from untaught.kernels.tile import STRIP

_CODES_ARE_FAST = platform.machine().lower() in ("x86_64", "amd64")  # elsewhere there is no instruction for them
_CODES_FROM_COLUMNS = 16
_CODES_FROM_CENTRES = 12
_CODES_FROM_WORK = 2**26
_BYTES_BESIDE_CODES = 32  # of a row's label, bounds and so on
_PAIRS_PER_EXACT = 12  # an exact distance takes as long as the codes save on this many
_PACKING = 16  # bringing a row to the screen takes as long as measuring it against this many centres
_PROBES = 64
_NO_CODES = np.empty((0, 0), np.float32)
_NO_LENGTHS = np.empty(0, np.float32)


@dataclass(frozen=True)
class DensePoints(Points):
    """`origin` is one point among the rows, which the screens subtract before they round to float32."""

    origin: Matrix

    @cached_property
    def source(self) -> ScaledRows:
        """The rows as the float32 screens read them."""
        return ScaledRows(self.rows, self.factors, self.origin, _NO_CODES, _NO_LENGTHS)

    @cached_property
    def coded_source(self) -> ScaledRows:
        """The rows with their 16-bit codes."""
        codes = buffers.padded(len(self), self.width // 2)
        lengths = np.empty(len(self), np.float32)
        halves = codes.view(np.int16)
        self.each_block(lambda *rows: encode(self.rows, self.factors, *rows[:2], self.origin, halves, lengths), 16)
        return self.source._replace(codes=codes, lengths=lengths)

    def finder(self, k: int) -> "DenseFinder":
        return DenseFinder(self, k)

    def cost_reader(self, centres: Matrix) -> Callable[[int, int], Matrix]:
        def read(start: int, stop: int) -> Matrix:
            k = len(centres)
            queue = np.empty(2 * STRIP, np.int64)
            costs = np.empty((k, -(-(stop - start) // STRIP) * STRIP))
            copies = _copies(k, self.rows.shape[1])
            ROUGH_COSTS[self.measure](self.source, start, stop, centres, copies, queue, _scratch(k, self.width), costs)
            return costs[:, : stop - start]

        return read

    def own_costs(self, centres: Matrix, labels: Labels) -> Vector:
        costs = np.empty(len(self))
        measure = OWN_COSTS[self.measure]
        self.each_block(lambda *rows: measure(self.rows, self.factors, *rows[:2], centres, labels, costs), 1)
        return costs


class DenseFinder:
    """Nearest centres, with each row's margin kept from one update to the next."""

    def __init__(self, points: DensePoints, k: int) -> None:
        n_rows = len(points)
        block_rows = points.block_rows(k)
        self.labels = np.zeros(n_rows, np.int32)
        self._margins = np.zeros(n_rows, np.float32)
        self._points = points
        self._block_rows = block_rows
        self._centres = None
        self._terms = np.empty((k, 4), np.float32)
        self._drifts = np.empty(k, np.float32)
        self._erosion = np.empty(k, np.float32)
        self._scratch = [
            (np.empty(block_rows + 2 * STRIP, np.int64), _scratch(k, points.width))
            for _ in range(min(n_workers(), -(-n_rows // block_rows)))
        ]
        self._use("codes" if _suits_codes(points, k) else points.measure)

    def _use(self, screen: str) -> None:
        self._screen = screen
        coded = screen == "codes"
        self._source = self._points.coded_source if coded else self._points.source
        self._copies = _copies(len(self._drifts), (self._source.codes if coded else self._source.rows).shape[1])
        self._bounds = np.zeros((len(self.labels) if coded else 0, 2), np.float32)

    def update(self, centres: Matrix) -> None:
        source = self._source
        copies = self._copies
        terms = self._terms
        coded = self._screen == "codes"
        before = centres if self._centres is None else self._centres
        self._centres = centres
        STAGE[self._screen](
            centres, before, source.origin, copies, copies.view(np.int16), terms, self._drifts, self._erosion
        )
        movers = self._movers() if coded else ()
        rows = (self.labels, self._margins, self._bounds)
        erosion = np.zeros_like(self._erosion) if coded else self._erosion

        def work(start: int, stop: int, worker: int) -> int:
            if coded and before is not centres:
                renew_margins(source, start, stop, *movers, *rows, *self._scratch[worker])
            return ASSIGN[self._screen](
                source, start, stop, centres, copies, terms, erosion, *rows, *self._scratch[worker]
            )

        n_exact = run_rows(work, len(self.labels), self._block_rows)
        if min(n_exact) < 0:
            self._points.refuse()
        if coded and sum(n_exact) > len(self.labels) * len(centres) / _PAIRS_PER_EXACT:
            self._use("squared")  # the groups are too tight, for how far apart they are, to be told apart in 16 bits

    def _movers(self) -> tuple[Any, ...]:
        """The arguments of `renew_margins`, for the number of movers that promises the least work.

        The drift of the rest uses up a row's margin at a certain rate, and then the row needs the whole screen.
        """
        order = np.argsort(-self._drifts, kind="stable")
        k = len(self._drifts)
        probes = slice(None, None, len(self.labels) // _PROBES + 1)
        margins = np.fmax(self._margins[probes], 4 * UNDERFLOW, dtype=np.float64)
        self._bounds[probes] = 0  # so these rows always take the whole screen, and show what margin it gives
        rest = self._drifts[order] + self._drifts[order[k // 2]] - np.float32(2 * UNDERFLOW)
        work = np.minimum(rest[:, None] / margins, 1).mean(axis=1)
        work[1:] += (np.arange(1, k) + _PACKING) / k
        n_movers = int(work.argmin())
        places = np.full(k, -1)
        kept = order[: n_movers + 1]
        places[order[:n_movers]] = np.arange(n_movers)
        most, most_of_rest = self._drifts[order[[0, n_movers]]]
        return self._copies[kept], self._terms[kept], places, self._drifts, most, most_of_rest

    def relabel(self, row: int, cluster: int) -> None:
        self.labels[row] = cluster
        self._margins[row] = 0
        self._bounds[row : row + 1] = 0


def _suits_codes(points: DensePoints, k: int) -> bool:
    """Whether the 16-bit screen is faster, repays its compiling, and keeps the fit under one copy of the rows."""
    n_rows, n_columns = points.table.shape
    large = n_columns >= _CODES_FROM_COLUMNS and k >= _CODES_FROM_CENTRES and n_rows * n_columns * k >= _CODES_FROM_WORK
    fits = 2 * points.width + _BYTES_BESIDE_CODES <= points.rows.itemsize * n_columns
    return _CODES_ARE_FAST and points.measure == "squared" and large and fits


def _copies(k: int, n_columns: int) -> Matrix:
    """Room for the screen's copy of each centre, and after them the origin."""
    copies = buffers.padded(k + 1, n_columns)
    copies[k] = 0
    return copies


def _scratch(k: int, width: int) -> ScreenScratch:
    cuts = STRIP * width, STRIP * (2 * width + 8), STRIP * (2 * width + k + 16)
    memory = buffers.aligned(cuts[2] + 5 * STRIP)
    staged = memory[: cuts[0]]
    panel = memory[cuts[0] : cuts[1]]
    out = memory[cuts[1] : cuts[2]]
    found = memory[cuts[2] :]
    return ScreenScratch(np.arange(max(k + 1, STRIP)), staged.reshape(STRIP, width), panel, out, found)
