"""Sparse rows against dense centres."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from untaught.cluster.lloyd.points import Points
from untaught.core.arrays import Labels, Matrix, Vector, read_only
from untaught.kernels.emit import LANES
from untaught.kernels.lloyd.sparse import SPARSE_COSTS, Stored

_BLOCK_COSTS = 2**17


@dataclass(frozen=True)
class SparsePoints(Points):
    """`rows` is canonical CSR."""

    @cached_property
    def stored(self) -> Stored:
        """The rows as the kernels read them."""
        return Stored(*map(read_only, (self.rows.indptr, self.rows.indices, self.rows.data, self.factors)))

    @property
    def blur(self) -> float:
        return 1e-22 if self.measure == "squared" else 0.0

    @property
    def row_work(self) -> int:
        return 8 * (self.rows.nnz // len(self) + 4)

    def block_rows(self, k: int) -> int:
        return min(super().block_rows(k), _BLOCK_COSTS // (k + LANES) + 1)

    def finder(self, k: int) -> "SparseFinder":
        return SparseFinder(self)

    def cost_reader(self, centres: Matrix) -> Callable[[int, int], Matrix]:
        """These costs are good to twelve digits."""
        k = len(centres)
        lanes = -(-len(centres) // LANES) * LANES
        columns = np.zeros((self.width, lanes))
        sizes = np.full(lanes, np.inf)
        columns[:, :k] = centres.T
        sizes[:k] = (
            np.einsum("ij,ij->i", centres, centres) if self.measure == "squared" else np.abs(centres).sum(axis=1)
        )
        n_filled = np.count_nonzero(centres, axis=1)

        def read(start: int, stop: int) -> Matrix:
            costs = np.empty((stop - start, lanes))
            SPARSE_COSTS[self.measure](self.stored, start, stop, columns, sizes, n_filled, costs)
            return costs[:, :k].T

        return read

    def own_costs(self, centres: Matrix, labels: Labels) -> Vector:
        read = self.cost_reader(centres)
        return np.concatenate(
            self.each_block(
                lambda start, stop, _: read(start, stop)[labels[start:stop], np.arange(stop - start)], len(centres)
            )
        )


class SparseFinder:
    """Nearest centres, by measuring every pair. It keeps the costs, which it has for nothing."""

    def __init__(self, points: SparsePoints) -> None:
        self._points = points
        self.labels = np.zeros(len(points), np.int32)
        self.costs = np.zeros(len(points))

    def update(self, centres: Matrix) -> None:
        read = self._points.cost_reader(centres)

        def work(start: int, stop: int, _: int) -> None:
            costs = read(start, stop)
            self.labels[start:stop] = nearest = costs.argmin(axis=0)
            self.costs[start:stop] = costs[nearest, np.arange(stop - start)]

        self._points.each_block(work, len(centres))
        if not np.isfinite(self.costs.max()):
            self._points.refuse()

    def relabel(self, row: int, cluster: int) -> None:
        self.labels[row] = cluster
        self.costs[row] = 0
