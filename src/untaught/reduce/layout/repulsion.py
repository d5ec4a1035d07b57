"""The push of every row of a map on every other."""

from functools import cache, partial

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.kernels.buffers import aligned
from untaught.kernels.emit import LANES
from untaught.kernels.repulsion import CURVE_SIDE, MASS, curve_keys, hand_out, repel, summarise

_BLOCK_LEAVES = 160
_LIGHT_BLOCK = 2**17  # rows in a block of work that takes a few nanoseconds for each


class Repulsion:
    """A tree over the places of rows with these `masses`. It holds whole groups of 16; the spare places weigh 0."""

    def __init__(self, masses: Vector, opening: float) -> None:
        self.n_groups = -(-len(masses) // LANES)
        sizes = [self.n_groups * LANES]
        while len(sizes) < 2 or sizes[-1] > LANES:
            sizes.append(-(-sizes[-1] // LANES**2) * LANES)
        self._masses = masses.astype(np.float32)
        self._total = float(masses.sum())
        self._opening = np.float32(opening)
        self._starts = np.append(0, np.cumsum(sizes))
        self._nodes = aligned(4 * self._starts[-1]).reshape(4, -1)
        self._nodes[:] = 0
        self._keys = np.empty(len(masses), np.int64)
        self._along = np.zeros(sizes[0], np.int32)
        self._curve_pushes = in_lanes(np.zeros((sizes[0], 2)))
        self.pushes = in_lanes(np.zeros((sizes[0], 2)))

    def sort(self, places: Matrix) -> None:
        """Put the rows in the curve's order again. Until the next time the tree stays right, but its nodes widen."""
        n_rows = len(self._keys)
        low = places[:n_rows].min()
        scale = np.float32((CURVE_SIDE - 1) / (places[:n_rows].max() - low or 1))
        table = _curve_table()
        run_rows(
            lambda first, last, _: curve_keys(places, low, scale, table, first, last, self._keys), n_rows, _LIGHT_BLOCK
        )
        self._keys.sort()
        self._along[:n_rows] = self._keys  # the low half
        self._masses.take(self._along[:n_rows], out=self._nodes[MASS, :n_rows], mode="clip")

    def update(self, places: Matrix) -> float:
        """Fill `pushes`, and return the mean over the rows of the sum of their similarities to the others."""
        along = self._along[: len(self._keys)]

        def fill(level: int, first: int, last: int, _: int) -> None:
            summarise(places, self._along, self._nodes, self._starts, level, first, last)

        def push(first: int, last: int, _: int) -> float:
            waiting = np.empty((LANES * len(self._starts), 2), np.int64)
            similarity = repel(
                self._nodes, self._starts, along, self._opening, first, last, self._curve_pushes, waiting
            )
            hand_out(self._curve_pushes[first:last], along[first * LANES : last * LANES], self.pushes)
            return similarity

        for level, size in enumerate(np.diff(self._starts[:-1]).tolist()):
            run_rows(partial(fill, level), size // LANES, _LIGHT_BLOCK // LANES)
        return sum(run_rows(push, self.n_groups, _BLOCK_LEAVES)) / self._total


def in_lanes(places: Matrix) -> Array:
    """[row, axis] as float32 [group, axis, lane]."""
    lanes = aligned(places.size).reshape(-1, 2, LANES)
    lanes[:] = places.reshape(-1, LANES, 2).mT
    return lanes


@cache
def _curve_table() -> Array:
    """Five levels of the Hilbert curve at once: [turn, x, y] gives ten bits of position, then two of the next turn."""
    turn, x, y = np.indices((4, 32, 32))
    position = np.zeros_like(turn)
    for bit in range(4, -1, -1):
        bits = np.array([x >> bit & 1, y >> bit & 1]) ^ (turn >> 1)
        right, up = np.where(turn & 1, bits[::-1], bits)
        position = position << 2 | (3 * right) ^ up
        turn = turn ^ (1 - up) * (1 + 2 * right)
    return (position << 2 | turn).astype(np.uint16)
