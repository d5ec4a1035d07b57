"""A sparse matrix times a dense one."""

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.simd import fma, load, prefetch, store

AHEAD = 8  # cells; the dense rows that they name are scattered, so the wait for memory is the cost


@kernel
def multiply_rows(starts: Array, columns: Array, values: Array, dense: Array, out: Array, low: int, high: int) -> None:
    """Add the product's rows from `low` to `high` to `out`. The width is a multiple of the lanes."""
    width = dense.shape[1]
    last = len(columns) - 1
    for row in range(low, high):
        own = row * width
        cell = starts[row]
        stop = starts[row + 1]
        while cell + 1 < stop:
            first = columns[cell] * width
            second = columns[cell + 1] * width
            soon = columns[min(cell + AHEAD, last)] * width
            later = columns[min(cell + AHEAD + 1, last)] * width
            first_value = values[cell]
            second_value = values[cell + 1]
            for lane in range(0, width, LANES):
                prefetch(dense, soon + lane)
                prefetch(dense, later + lane)
                total = fma(first_value, load(dense, first + lane), load(out, own + lane))
                store(out, own + lane, fma(second_value, load(dense, second + lane), total))
            cell += 2
        if cell < stop:
            first = columns[cell] * width
            first_value = values[cell]
            for lane in range(0, width, LANES):
                store(out, own + lane, fma(first_value, load(dense, first + lane), load(out, own + lane)))
