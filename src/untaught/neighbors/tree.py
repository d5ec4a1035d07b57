"""The k-d tree that every neighbour search runs on, where the distance has a norm."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector, read_only
from untaught.core.pool import n_workers, run_blocks, run_rows
from untaught.kernels.buffers import aligned
from untaught.kernels.frame import frame_of, scale_for
from untaught.kernels.lloyd.codes import CODE_LENGTH
from untaught.kernels.tile import STRIP
from untaught.kernels.tree import EUCLIDEAN, NORMS, Nodes, fill_leaves, find_homes, fit_boxes, split
from untaught.kernels.walk import Walk, new_walk
from untaught.neighbors.metric import Metric

T = TypeVar("T")

_LARGEST_CELL = 2.0**40  # after scaling: float32 can square it, and tiny gaps too
_LEAST_CODED = 8  # columns
_BUILD_CELLS = 2**17
_SUBTREE_ROWS = 2**14
_BLOCK_WORK = 2**29  # pairs times columns, if no box helps
_BLOCK_ROWS = 2**14
_LEAST_BLOCKS = 16
_LEAST_WORK = 2**23  # in a block that is worth handing to a thread


@dataclass(frozen=True)
class Tree:
    """Points, reordered so that near ones share a leaf. Position `i` holds point `order[i]`."""

    metric: Metric
    nodes: Nodes
    order: Indices
    scale: float

    def __len__(self) -> int:
        return len(self.order)

    def distances(self, reduced: Any) -> Any:
        """The distances that the kernels' reduced lengths stand for."""
        return self.metric.to_distance((np.sqrt(reduced) if self.nodes.norm == EUCLIDEAN else reduced) / self.scale)

    def radius(self, distance: float) -> float:
        """The largest reduced length whose distance is at most `distance`, to the last bit."""
        # floats sort as their bits do
        low = 0
        high = int(np.float64(np.inf).view(np.int64)) + 1
        with np.errstate(over="ignore"):
            while high - low > 1:
                stride = -(-(high - low) // 256)
                bits = low + stride * np.arange(-(-(high - low) // stride))
                low = int(bits[self.distances(bits.view(np.float64)) <= distance][-1])
                high = min(high, low + stride)
        return float(np.int64(low).view(np.float64))

    def restricted(self, keep: Array) -> Self:
        """The same tree, in which searches find only the positions marked in `keep`."""
        members = _bit_masks(keep, len(self.nodes.members))
        return replace(self, nodes=_with_boxes(self.nodes._replace(members=members, boxes=self.nodes.boxes.copy())))

    def place(self, points: Matrix) -> tuple[Matrix, Indices, Indices]:
        """New points as a search takes them: scaled, then their numbers and their home leaves, sorted by leaf."""
        with np.errstate(over="ignore"):
            queries = points * self.scale
        homes = np.empty(len(queries), np.int64)
        run_rows(
            lambda start, stop, _: find_homes(self.nodes, queries[start:stop], homes[start:stop]), len(homes), 2**15
        )
        asked = np.argsort(homes)
        return queries, asked, homes[asked]

    def search(self, work: Callable[[slice, Walk, int], T], n_queries: int, name: str | None, k: int = 1) -> list[T]:
        """Call `work(queries, walk, worker)` on blocks that end soon, even if each query wants `k` neighbours."""
        n_columns = self.nodes.rows.shape[1]
        rows_met = min(len(self), (STRIP + k) * 2 ** min(n_columns, 30))
        query_work = rows_met * (n_columns + 4) + 100 * k * (n_columns + 16 + min(k, 4096) // 16)
        size = min(_BLOCK_ROWS, _BLOCK_WORK // query_work, max(n_queries // _LEAST_BLOCKS, _LEAST_WORK // query_work))
        walks = [new_walk(n_columns) for _ in range(n_workers())]
        block_rows = size // STRIP * STRIP or max(size, 6)
        return run_rows(lambda start, stop, at: work(slice(start, stop), walks[at], at), n_queries, block_rows, name)


def build_tree(metric: Metric, points: Matrix) -> Tree:
    """The tree of `points`, which `metric` has prepared. Its shape depends on the points and their order alone."""
    scale = min(scale_for(max(points.max(), -points.min())) * _LARGEST_CELL, 2.0**1000)
    points = read_only(points)
    n_rows, n_columns = points.shape
    n_leaves = -(-n_rows // STRIP)
    order, axes, cuts = _split(points, scale, (n_leaves - 1).bit_length())
    panels = aligned(n_leaves * n_columns * STRIP).reshape(n_leaves, -1)
    panels[-1] = 0
    members = _bit_masks(np.ones(n_rows, bool), len(cuts))
    boxes = np.empty((2 * len(cuts), n_columns, 2))
    centre = frame_of(points).origin * scale
    n_pairs = -(-n_columns // 2) if metric.norm == "euclidean" and n_columns >= _LEAST_CODED else 0
    codes = aligned(n_leaves * n_pairs * STRIP).reshape(n_leaves, n_pairs * STRIP)
    sizes = aligned(n_leaves * STRIP)
    rows = np.empty(points.shape)
    nodes = Nodes(NORMS[str(metric.norm)], rows, centre, panels, codes, sizes, members, boxes, axes, cuts)

    def fill(first: int, last: int, _: int) -> None:
        fill_leaves(nodes, points, scale, order, first, last)
        if n_pairs:
            _encode(panels[first:last], codes[first:last], sizes[first * STRIP : last * STRIP])

    run_rows(fill, n_leaves, _block_leaves(nodes))
    return Tree(metric, _with_boxes(nodes), order, scale)


def _split(points: Matrix, scale: float, n_levels: int) -> tuple[Indices, Indices, Vector]:
    """Halve the points level by level, and then a whole subtree at a time."""
    order = np.arange(len(points))
    keys = np.empty(len(points))
    axes = np.zeros(2**n_levels, np.int64)
    cuts = np.full(2**n_levels, np.inf)
    for level in range(n_levels):
        size = STRIP << n_levels - level
        depth = n_levels - level if size <= _SUBTREE_ROWS else 1

        def work(block: int, _: int, level: int = level, size: int = size, depth: int = depth) -> None:
            split(points, scale, order, keys, axes, cuts, 2**level + block, size, depth)

        run_blocks(work, -(-len(points) // size))
        if depth > 1:
            break
    return order, axes, cuts


def _encode(panels: Array, codes: Array, sizes: Array) -> None:
    """Write the panels' rows as int16 directions and their lengths."""
    cells = panels.reshape(len(panels), -1, STRIP).astype(np.float64)
    lengths = np.sqrt(np.einsum("lcr,lcr->lr", cells, cells))
    cells *= (CODE_LENGTH / np.maximum(lengths, 1e-100))[:, None]
    np.rint(cells, out=cells)
    halves = codes.view(np.int16).reshape(len(codes), -1, STRIP, 2)
    halves[:, -1] = 0
    sizes[:] = lengths.ravel()
    halves[..., 0] = cells[:, ::2]
    halves[:, : cells.shape[1] // 2, :, 1] = cells[:, 1::2]


def _block_leaves(nodes: Nodes) -> int:
    return max(_BUILD_CELLS // nodes.panels.shape[1], 1)


def _with_boxes(nodes: Nodes) -> Nodes:
    n_inner = len(nodes.cuts)
    run_rows(lambda first, last, _: fit_boxes(nodes, n_inner + first, n_inner + last), n_inner, _block_leaves(nodes))
    fit_boxes(nodes, 1, n_inner)
    return nodes


def _bit_masks(marked: Array, n_leaves: int) -> Indices:
    packed = np.zeros(n_leaves * STRIP // 8, np.uint8)
    packed[: -(-len(marked) // 8)] = np.packbits(marked, bitorder="little")
    return packed.view("<i8")
