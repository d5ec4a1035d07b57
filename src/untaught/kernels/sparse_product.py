"""A sparse matrix times a dense one."""

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.simd import fma, load, prefetch, store

AHEAD = 8  # cells; the dense rows that they name are scattered, so the wait for memory is the cost


@kernel
def multiply_rows(starts: Array, columns: Array, values: Array, dense: Array, out: Array, low: int, high: int) -> None:
    """Add the product's rows from `low` to `high` to `out`. The width is a multiple of the lanes."""
    width, last = dense.shape[1], len(columns) - 1
    for row in range(low, high):
        own, cell, stop = row * width, starts[row], starts[row + 1]
        while cell + 1 < stop:
            first, second = columns[cell] * width, columns[cell + 1] * width
            soon, later = columns[min(cell + AHEAD, last)] * width, columns[min(cell + AHEAD + 1, last)] * width
            first_value, second_value = values[cell], values[cell + 1]
            for lane in range(0, width, LANES):
                prefetch(dense, soon + lane)
                prefetch(dense, later + lane)
                total = fma(first_value, load(dense, first + lane), load(out, own + lane))
                store(out, own + lane, fma(second_value, load(dense, second + lane), total))
            cell += 2
        if cell < stop:
            first, first_value = columns[cell] * width, values[cell]
            for lane in range(0, width, LANES):
                store(out, own + lane, fma(first_value, load(dense, first + lane), load(out, own + lane)))
