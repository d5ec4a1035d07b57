"""The few original columns from which the whole table is best rebuilt, by forward selection."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.reduce.chance import sample_rows

SAMPLE_CELLS = 4_000_000
ROUNDING = 1e-9


@dataclass(frozen=True)
class ColumnSubset:
    """Columns in the order chosen, and the share of all variance that a regression on those so far rebuilds."""

    columns: Indices
    shares: Vector


def select_columns(rows: Matrix, count: int, starts: Indices | None = None, *, seed: Seed = 0) -> ColumnSubset:
    """Choose up to `count` columns, each adding the most to those before it, so that a copy adds nothing.

    The coordinates from one of `starts` to the next are one column.

    >>> found = select_columns(np.array([[1.0, 1, 1], [-1, -1, 1], [1, 1, -1], [-1, -1, -1]]), 3)
    >>> found.columns, found.shares.round(2)
    (array([0, 2]), array([0.67, 1.  ]))
    """
    left = rows[sample_rows(rows.shape, SAMPLE_CELLS, generator(seed))].astype(np.float64)
    left -= left.mean(axis=0)
    left /= np.linalg.norm(left) or 1
    starts = np.arange(rows.shape[1]) if starts is None else starts
    stops = np.append(starts[1:], rows.shape[1])
    n_rows = len(left)
    floors = ROUNDING * np.add.reduceat((left**2).sum(axis=0), starts)
    chosen = []
    gains = []
    with serial_blas(), stage("Choosing columns", count) as advance:
        if n_rows > left.shape[1]:
            left = np.asarray(np.linalg.qr(left, mode="r"))  # as few rows as columns, with the same products
        products = left @ left.T
        images = products @ left
        while len(chosen) < count and sum(gains) < 1 - ROUNDING:
            # Any one direction rebuilds this much by luck, which would favour a category with many levels.
            luck = (1 - sum(gains)) / max(n_rows - 1, 1)
            squares = np.einsum("ij,ij->j", left, left)[starts]
            merits = np.einsum("ij,ij->j", left, images)[starts] / squares.clip(1e-300) - luck
            merits[squares <= floors] = -np.inf
            for at in np.flatnonzero(stops - starts > 1):
                block = slice(starts[at], stops[at])
                turn = _to_orthonormal(left[:, block], floors[at])
                gain = np.vdot(left[:, block] @ turn, images[:, block] @ turn)
                merits[at] = gain - luck * turn.shape[1] if turn.size else -np.inf
            if not np.isfinite(merits[best := int(merits.round(12).argmax())]):
                break
            own = left[:, starts[best] : stops[best]]
            basis = own @ _to_orthonormal(own, floors[best])
            along = basis.T @ left
            left -= basis @ along
            images -= products @ basis @ along
            chosen.append(best)
            gains.append(float(np.vdot(along, along)))
            advance(1)
    return ColumnSubset(np.array(chosen, np.int64), np.cumsum(gains).clip(max=1))


def _to_orthonormal(block: Matrix, floor: float) -> Matrix:
    squares, vectors = np.linalg.eigh(block.T @ block)
    return vectors[:, squares > floor] / np.sqrt(squares[squares > floor])
