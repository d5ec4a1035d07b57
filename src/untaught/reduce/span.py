"""Rows that are far fewer than their columns, in as many coordinates as there are rows."""

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.blas import serial_blas

FEWEST_COLUMNS = 200  # narrower rows are quick as they are


def in_own_span(rows: Matrix) -> Matrix:
    """Rows with the same distances between them (classical scaling); the rows themselves, unless they are wide.

    >>> narrow = in_own_span(np.array([[0.0] * 400, [1.0] * 400]))
    >>> narrow.shape, float(np.linalg.norm(narrow[0] - narrow[1]).round(9))
    ((2, 2), 20.0)
    """
    if rows.shape[1] < max(FEWEST_COLUMNS, 4 * len(rows)):
        return rows
    centred = rows - rows.mean(axis=0)
    with serial_blas():
        squares, axes = np.linalg.eigh(centred @ centred.T)
    return np.ascontiguousarray((axes * np.sqrt(squares.clip(min=0)))[:, ::-1])
