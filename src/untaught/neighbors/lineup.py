"""Rows packed once, to be measured against one row after another."""

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.kernels.buffers import aligned
from untaught.kernels.distances import FILL_ROW
from untaught.kernels.tile import STRIP
from untaught.neighbors.space import Space

_TASK_CELLS = 2**18  # worth handing to a thread


class Lineup:
    """The rows `index` of a space. A row of distances to them is `width` long: whole strips, the last one padded."""

    def __init__(self, space: Space, index: Indices) -> None:
        self._space = space
        self._index = index
        self.width = -(-len(index) // STRIP) * STRIP
        if (measure := space.metric.measure) is None or space.metric.zoom != 1:
            self._fill = None
        else:
            self._fill = FILL_ROW[measure]
            self._panels = as_panels(space.points, index)
            self._task_strips = -(-len(self._panels) // max(self._panels.size // _TASK_CELLS, 1))

    def measure(self, row: Indices, out: Vector) -> None:
        """Fill `out` with the distances from the one row listed, and its padding with infinity."""
        fill = self._fill
        points = self._space.points
        metric = self._space.metric
        if fill is None:
            out[: len(self._index)] = self._space.block(row, self._index)[0]
        elif self._task_strips == len(self._panels):
            fill(points, row, self._panels, metric.columns, out)
        else:

            def work(start: int, stop: int, _: int) -> None:
                fill(points, row, self._panels[start:stop], metric.columns, out[start * STRIP :])

            run_rows(work, len(self._panels), self._task_strips)
        out[len(self._index) :] = np.inf


def as_panels(points: Matrix, index: Indices) -> Array:
    """`points[index]` as `panels[strip, column, lane]`. The last strip is filled up with its last point."""
    n_strips = -(-len(index) // STRIP)
    n_columns = points.shape[1]
    panels = aligned(n_strips * n_columns * STRIP, points.dtype).reshape(n_strips, n_columns, STRIP)
    panels[:] = points.take(index.take(np.arange(n_strips * STRIP), mode="clip"), 0).reshape(n_strips, STRIP, -1).mT
    return panels
