"""Dense rows, read where they lie: k-means makes no float copy of them."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from untaught.cluster.lloyd.points import Points
from untaught.core.arrays import Labels, Matrix, Vector
from untaught.core.pool import n_workers
from untaught.kernels import buffers
from untaught.kernels.lloyd.assign import ASSIGN, OWN_COSTS, ROUGH_COSTS, STAGE
from untaught.kernels.lloyd.codes import encode
from untaught.kernels.lloyd.screens import Scratch, Source
from untaught.kernels.tile import STRIP

_CODES_ARE_FAST = platform.machine().lower() in ("x86_64", "amd64")  # elsewhere there is no instruction for them
_CODES_FROM_COLUMNS, _CODES_FROM_CENTRES, _CODES_FROM_WORK = 24, 12, 2**26
_PAIRS_PER_EXACT = 12  # an exact distance takes as long as the codes save on this many
_NO_CODES, _NO_LENGTHS = np.empty((0, 0), np.float32), np.empty(0, np.float32)


@dataclass(frozen=True)
class DensePoints(Points):
    """`origin` is one point among the rows, which the screens subtract before they round to float32."""

    origin: Matrix

    @cached_property
    def source(self) -> Source:
        """The rows as the float32 screens read them."""
        return Source(self.rows, self.factors, self.origin, _NO_CODES, _NO_LENGTHS)

    @cached_property
    def coded_source(self) -> Source:
        """The rows with their 16-bit codes."""
        codes, lengths = buffers.padded(len(self), self.width // 2), np.empty(len(self), np.float32)
        halves = codes.view(np.int16)
        self.each_block(lambda *rows: encode(self.rows, self.factors, *rows[:2], self.origin, halves, lengths), 16)
        return self.source._replace(codes=codes, lengths=lengths)

    def finder(self, k: int) -> "DenseFinder":
        return DenseFinder(self, k)

    def cost_reader(self, centres: Matrix) -> Callable[[int, int], Matrix]:
        def read(start: int, stop: int) -> Matrix:
            k, queue = len(centres), np.empty(2 * STRIP, np.int64)
            costs, copies = np.empty((k, -(-(stop - start) // STRIP) * STRIP)), _copies(k, self.rows.shape[1])
            ROUGH_COSTS[self.measure](self.source, start, stop, centres, copies, queue, _scratch(k, self.width), costs)
            return costs[:, : stop - start]

        return read

    def own_costs(self, centres: Matrix, labels: Labels) -> Vector:
        costs, measure = np.empty(len(self)), OWN_COSTS[self.measure]
        self.each_block(lambda *rows: measure(self.rows, self.factors, *rows[:2], centres, labels, costs), 1)
        return costs


class DenseFinder:
    """Nearest centres, with each row's margin kept from one update to the next."""

    def __init__(self, points: DensePoints, k: int) -> None:
        n_rows, n_columns = points.rows.shape
        self.labels, self._margins = np.zeros(n_rows, np.int32), np.zeros(n_rows, np.float32)
        self._points, self._centres = points, None
        self._terms, self._erosion = np.empty((k, 4), np.float32), np.empty(k, np.float32)
        block_rows = points.block_rows(k)
        self._scratch = [
            (np.empty(block_rows + 2 * STRIP, np.int64), _scratch(k, points.width))
            for _ in range(min(n_workers(), -(-n_rows // block_rows)))
        ]
        large = (
            n_columns >= _CODES_FROM_COLUMNS and k >= _CODES_FROM_CENTRES and n_rows * n_columns * k >= _CODES_FROM_WORK
        )
        self._use("codes" if _CODES_ARE_FAST and large and points.measure == "squared" else points.measure)

    def _use(self, screen: str) -> None:
        self._screen, k = screen, len(self._erosion)
        self._source = self._points.coded_source if screen == "codes" else self._points.source
        self._copies = _copies(k, self._source.codes.shape[1] or self._points.rows.shape[1])

    def update(self, centres: Matrix) -> None:
        source, copies, assign = self._source, self._copies, ASSIGN[self._screen]
        before = centres if self._centres is None else self._centres
        STAGE[self._screen](centres, before, source.origin, copies, copies.view(np.int16), self._terms, self._erosion)
        self._centres = centres
        state = centres, copies, self._terms, self._erosion, self.labels, self._margins
        n_exact = self._points.each_block(
            lambda start, stop, worker: assign(source, start, stop, *state, *self._scratch[worker]), len(centres)
        )
        if min(n_exact) < 0:
            self._points.refuse()
        if self._screen == "codes" and sum(n_exact) > len(self.labels) * len(centres) / _PAIRS_PER_EXACT:
            self._use("squared")  # the groups are too tight, for how far apart they are, to be told apart in 16 bits

    def relabel(self, row: int, cluster: int) -> None:
        self.labels[row], self._margins[row] = cluster, 0


def _copies(k: int, n_columns: int) -> Matrix:
    """Room for the screen's copy of each centre, and after them the origin."""
    copies = buffers.padded(k + 1, n_columns)
    copies[k] = 0
    return copies


def _scratch(k: int, width: int) -> Scratch:
    cuts = STRIP * width, STRIP * (2 * width + 8), STRIP * (2 * width + k + 16)
    memory = buffers.aligned(cuts[2] + 5 * STRIP)
    staged, panel, out, found = (
        memory[: cuts[0]],
        memory[cuts[0] : cuts[1]],
        memory[cuts[1] : cuts[2]],
        memory[cuts[2] :],
    )
    return Scratch(np.arange(max(k + 1, STRIP)), staged.reshape(STRIP, width), panel, out, found)
