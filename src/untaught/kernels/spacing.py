"""The distance from each row to the nearest of a group of anchors, for groups of every size in one pass.

The anchors come in runs of 256. A run is cut into groups of 8, which merge in pairs until the run is whole.
"""

from untaught.core.arrays import Array, Indices, Matrix
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.simd import load, minimum, splat, sqrt, store, where_less
from untaught.kernels.tile import STRIP, pack, squared_tile

SMALLEST_GROUP = 8
N_SIZES = 6
RUN = SMALLEST_GROUP << (N_SIZES - 1)
SAME = 1e-9  # a squared distance below this is rounding
FAR = 1e30


@kernel
def sum_nearest(
    rows: Matrix, index: Indices, anchors: Matrix, pick: Indices, marks: Matrix, panel: Array, out: Array, sums: Array
) -> None:
    """Add to `sums[strip, size, lane]` the distance to the nearest anchor of each group of that size.

    `marks[anchor]` holds the squared distance at which a row equal to that anchor counts, and a value to carry: the
    last plane of `sums` adds up the value of each run's nearest anchor.
    """
    for strip in range(len(sums)):
        pack(rows, index, strip * STRIP, rows.shape[1], panel)
        for run in range(0, len(pick), RUN):
            squared_tile(panel, anchors, pick[run:], RUN, rows.shape[1], out)
            for lane in range(0, STRIP, LANES):
                best = splat(FAR)
                carried = splat(0)
                for group in range(RUN // SMALLEST_GROUP):
                    nearest = splat(FAR)
                    for anchor in range(group * SMALLEST_GROUP, (group + 1) * SMALLEST_GROUP):
                        squared = load(out, anchor * STRIP + lane)
                        squared = where_less(squared, SAME, marks[run + anchor, 0], squared)
                        carried = where_less(squared, best, marks[run + anchor, 1], carried)
                        best = minimum(best, squared)
                        nearest = minimum(nearest, squared)
                    store(out, group * STRIP + lane, sqrt(nearest))
                at = strip * (N_SIZES + 1) * STRIP + lane
                for size in range(N_SIZES):
                    total = load(sums, at)
                    for group in range(RUN // SMALLEST_GROUP >> size):
                        nearest = load(out, (group * 2 if size else group) * STRIP + lane)
                        if size:
                            nearest = minimum(nearest, load(out, (group * 2 + 1) * STRIP + lane))
                            store(out, group * STRIP + lane, nearest)
                        total += nearest
                    store(sums, at, total)
                    at += STRIP
                store(sums, at, load(sums, at) + carried)
