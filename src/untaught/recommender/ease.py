"""EASE (Steck, 2019): a ridge regression of each item on all the others, from one inverse."""

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.blas import serial_blas
from untaught.core.pool import run_rows
from untaught.core.progress import stage
from untaught.kernels.taste import count_pairs
from untaught.recommender.history import Interactions

MOST_ITEMS = 6000  # time grows with the cube of this, and memory with the square
PANEL = 256


def shared_users(history: Interactions, n_items: int) -> Matrix:
    """For each pair of the first `n_items` items, how many users have both."""
    head = history if n_items == history.n_items else history.only(history.items < n_items)
    counts = np.zeros((n_items, n_items), np.float32)
    by_item = head.by_item
    lows = head.starts[head.users]
    highs = head.starts[head.users + 1]
    run_rows(lambda start, stop, _: count_pairs(by_item, head.items, lows, highs, start, stop, counts), n_items, 16)
    return counts


def ease(counts: Matrix, ridge: float) -> Matrix:
    """What having the row's item adds to the score of the column's. `counts`, from `shared_users`, is overwritten.

    >>> ease(np.array([[3, 2], [2, 2]], np.float32), 1).round(2).tolist()
    [[0.0, 0.5], [0.6..., 0.0]]
    """
    np.einsum("ii->i", counts)[:] += ridge
    with serial_blas(), stage("Fitting EASE", len(counts)) as advance:
        for start in range(0, len(counts), PANEL):
            _sweep(counts, slice(start, start + PANEL))
            advance(PANEL)
    scales = -1 / counts.diagonal()

    def mirror(start: int, stop: int, _: int) -> None:
        counts[:start, start:stop] = counts[start:stop, :start].T

    run_rows(mirror, len(counts), PANEL)
    counts *= scales
    np.fill_diagonal(counts, 0)
    return counts


def _sweep(matrix: Matrix, panel: slice) -> None:
    """One block step of Gauss-Jordan on the lower half. After all of them, that half holds minus the inverse.

    LAPACK would need as many operations, but on one thread, and with no pause in which to hear Ctrl-C.
    """
    columns = np.concatenate((matrix[panel, : panel.start].T, matrix[panel.start :, panel]))
    # Through the pivot's Cholesky factor, updates stay symmetric and lose half as many digits.
    root = np.linalg.inv(np.linalg.cholesky(matrix[panel, panel].astype(np.float64))).astype(np.float32)
    halves = columns @ root.T
    n_blocks = -(-len(matrix) // PANEL)

    def update(block: int, *_: int) -> None:
        start = (n_blocks - 1 - block) * PANEL  # the longest rows first
        rows = slice(start, start + PANEL)
        if start == panel.start:
            matrix[panel, :start] = (halves[:start] @ root).T
            matrix[panel, panel] = -root.T @ root
            return
        matrix[rows, : rows.stop] -= halves[rows] @ halves[: rows.stop].T
        if start > panel.start:
            matrix[rows, panel] = halves[rows] @ root

    run_rows(update, n_blocks, 1)
