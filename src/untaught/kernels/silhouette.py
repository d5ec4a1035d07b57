"""Each row's summed distance to each cluster, for several labellings in one pass over the pairs."""

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.kernels.emit import LANES
from untaught.kernels.jit import Kernel, variant
from untaught.kernels.simd import load, sqrt, store, widen
from untaught.kernels.tile import STRIP, manhattan_tile, pack, squared_tile

RUN = 48  # rows summed in the input's precision, before the sum goes on in float64


def _make_sums(name: str, tile: Kernel, rooted: bool) -> Kernel:
    @variant(name)
    def sum_distances(
        points: Matrix,
        index: Indices,
        first: int,
        edges: Indices,
        slots: Array,
        weights: Vector,
        panel: Array,
        out: Array,
        sums: Array,
    ) -> None:
        """Add to `sums[strip, slot, lane]` for the strips of rows from `first`.

        The rows from `edges[cell]` to `edges[cell + 1]` share their cluster in every labelling: `slots[cell]`.
        Each counts `weights[cell]` times.
        """
        n_strips, n_slots, _ = sums.shape
        for strip in range(n_strips):
            pack(points, index, first + strip * STRIP, points.shape[1], panel)
            for cell in range(len(slots)):
                for start in range(edges[cell], edges[cell + 1], RUN):
                    size = min(RUN, edges[cell + 1] - start)
                    tile(panel, points, index[start:], size, points.shape[1], out)
                    for lane in range(0, STRIP, LANES):
                        total = sqrt(load(out, lane)) if rooted else load(out, lane)
                        for at in range(STRIP + lane, size * STRIP, STRIP):
                            total += sqrt(load(out, at)) if rooted else load(out, at)
                        for labelling in range(slots.shape[1]):
                            at = (strip * n_slots + slots[cell, labelling]) * STRIP + lane
                            store(sums, at, load(sums, at) + widen(total) * weights[cell])

    return sum_distances


SUM_DISTANCES = {
    "euclidean": _make_sums("euclidean", squared_tile, rooted=True),
    "sqeuclidean": _make_sums("sqeuclidean", squared_tile, rooted=False),
    "manhattan": _make_sums("manhattan", manhattan_tile, rooted=False),
}
