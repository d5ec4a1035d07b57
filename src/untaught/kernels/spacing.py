"""The distance from each row to the nearest of a group of anchors, for groups of every size in one pass.

The anchors come in runs of 256. A run is cut into groups of 8, which merge in pairs until the run is whole.
"""

from untaught.core.arrays import Array, Indices, Matrix
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.simd import bits_less, load, minimum, splat, sqrt, store, where_less
from untaught.kernels.tile import STRIP, squared_tile

SMALLEST_GROUP = 8
N_SIZES = 6
RUN = SMALLEST_GROUP << (N_SIZES - 1)
SAME = 1e-9  # a squared distance below this is rounding
FAR = 1e30


@kernel
def sum_nearest(
    columns: Matrix,
    anchors: Matrix,
    picked: Indices,
    places: Indices,
    marks: Matrix,
    carries: bool,
    panel: Array,
    squares: Array,
    groups: Array,
    sums: Array,
) -> None:
    """Add to `sums[size, row]` the distance to the nearest anchor of each group of that size.

    `columns` holds the rows a column after a column. `sums` is whole strips long, and `columns` at least that.
    The runs are `anchors[picked[places]]`, so an anchor that comes often is measured once. For each place, `marks`
    holds the squared distance at which a row equal to that anchor counts, and a value: if it `carries` any, the last
    row of `sums` adds up the value of each run's nearest anchor.
    """
    width, length = columns.shape
    n_rows = sums.shape[1]
    for strip in range(0, n_rows, STRIP):
        for column in range(width):
            for lane in range(0, STRIP, LANES):
                store(panel, column * STRIP + lane, load(columns, column * length + strip + lane))
        squared_tile(panel, anchors, picked, len(picked), width, squares)
        for run in range(0, len(places), RUN):
            for lane in range(0, STRIP, LANES):
                best = splat(FAR)
                carried = splat(0)
                for group in range(RUN // SMALLEST_GROUP):
                    first = run + group * SMALLEST_GROUP
                    members = places[first:]
                    nearest = splat(FAR)
                    for member in range(0 if carries else SMALLEST_GROUP):
                        nearest = minimum(nearest, load(squares, members[member] * STRIP + lane))
                    if carries or bits_less(nearest, SAME):
                        nearest = splat(FAR)
                        for member in range(SMALLEST_GROUP):
                            squared = load(squares, members[member] * STRIP + lane)
                            squared = where_less(squared, SAME, marks[first + member, 0], squared)
                            carried = where_less(squared, best, marks[first + member, 1], carried)
                            best = minimum(best, squared)
                            nearest = minimum(nearest, squared)
                    store(groups, group * LANES, sqrt(nearest))
                at = strip + lane
                for size in range(N_SIZES):
                    total = load(sums, at)
                    for group in range(RUN // SMALLEST_GROUP >> size):
                        nearest = load(groups, (group * 2 if size else group) * LANES)
                        if size:
                            nearest = minimum(nearest, load(groups, (group * 2 + 1) * LANES))
                            store(groups, group * LANES, nearest)
                        total += nearest
                    store(sums, at, total)
                    at += n_rows
                store(sums, at, load(sums, at) + carried)
