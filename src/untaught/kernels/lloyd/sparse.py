"""Sparse (CSR) rows against dense centres, in time that follows the stored cells."""

from typing import NamedTuple

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.kernels.emit import LANES
from untaught.kernels.jit import Kernel, kernel, variant
from untaught.kernels.rowwise import of_row
from untaught.kernels.simd import absolute, fma, load, splat64, store

_CANCELLED = 1e-4  # a cost this much smaller than its terms is measured again, from differences


class Stored(NamedTuple):
    """CSR rows with sorted columns, which stand for `rows * factors`."""

    starts: Array
    columns: Array
    values: Array
    factors: Vector


def _make_costs(name: str, squared: bool) -> Kernel:
    @variant(name)
    def sparse_costs(
        stored: Stored, start: int, stop: int, columns: Matrix, sizes: Vector, n_filled: Indices, costs: Matrix
    ) -> None:
        """`costs[row - start, centre]`, from the centres' `columns` [column, centre].

        `sizes` are their costs from zero, and `n_filled` their cells that are not zero. The number of centres is
        padded to whole vectors, with sizes that are infinite.
        """
        width = columns.shape[1]
        for row in range(start, stop):
            first = stored.starts[row]
            last = stored.starts[row + 1]
            factor = of_row(stored.factors, row)
            for lane in range(0, width, LANES):
                total = splat64(0)
                for cell in range(first, last):
                    value = stored.values[cell] * factor
                    centre = load(columns, stored.columns[cell] * width + lane)
                    if squared:
                        total = fma(fma(centre, -2.0, value), value, total)
                    else:
                        total += absolute(centre - value) - absolute(centre)
                store(costs, (row - start) * width + lane, total + load(sizes, lane))
            for number in range(width):
                if costs[row - start, number] < _CANCELLED * sizes[number]:
                    cost = 0.0
                    n_shared = 0
                    for cell in range(first, last):
                        value = columns[stored.columns[cell], number]
                        gap = stored.values[cell] * factor - value
                        cost += gap * gap if squared else abs(gap)
                        n_shared += value != 0
                    cell = first
                    for column in range(len(columns) if n_shared < n_filled[number] else 0):
                        if cell < last and stored.columns[cell] == column:
                            cell += 1
                        else:
                            cost += columns[column, number] ** 2 if squared else abs(columns[column, number])
                    costs[row - start, number] = cost

    return sparse_costs


SPARSE_COSTS = {"squared": _make_costs("squared", True), "absolute": _make_costs("absolute", False)}


@kernel
def sum_sparse(stored: Stored, weights: Vector, members: Indices, total: Vector) -> None:
    """Add each of the `members`, by its weight, to `total`."""
    for row in members:
        times = of_row(stored.factors, row) * of_row(weights, row)
        for cell in range(stored.starts[row], stored.starts[row + 1]):
            total[stored.columns[cell]] += stored.values[cell] * times
