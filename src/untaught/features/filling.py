"""Missing numbers, filled with what the rest of their row suggests.

Filling with a column's average would put such rows between the groups, where they can pass for a group of their own.
"""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import discreet_covariance

MOST_COLUMNS = 200  # in a wider matrix one cell matters little, and the average fills it
MOST_FITTED_ROWS = 20_000
CELLS_AT_A_TIME = 2**22
ROUNDS = 3


@dataclass(frozen=True)
class Filling:
    """A Gaussian over the encoded columns. A missing cell gets its mean given the row's other cells."""

    means: Vector
    precision: Matrix | None

    SHAPES = "means:d precision:dd"

    def fill(self, rows: Matrix) -> None:
        """Replace each NaN of `rows` in place."""
        if not (missing := np.isnan(rows)).any():
            return
        counts = missing.sum(axis=1)
        np.copyto(rows, self.means, where=missing)
        if self.precision is None:
            return
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for batch in np.array_split(alike, -(-len(alike) * count * rows.shape[1] // CELLS_AT_A_TIME)):
                holes = np.nonzero(missing[batch])[1].reshape(len(batch), count)
                pull = np.einsum("rhc,rc->rh", self.precision[holes], rows[batch] - self.means)
                among_holes = self.precision[holes[:, :, None], holes[:, None, :]]
                rows[batch[:, None], holes] -= np.linalg.solve(among_holes, pull[:, :, None])[:, :, 0]


def fit_filling(rows: Matrix) -> Filling:
    """Fit on rows that may hold NaN, by filling them and measuring again."""
    sample = rows[:: -(-len(rows) // MOST_FITTED_ROWS)]
    observed = ~np.isnan(sample)
    sums = sample.sum(axis=0) if observed.all() else np.nansum(sample, axis=0)
    filling = Filling(sums / np.maximum(observed.sum(axis=0), 1), None)
    n_rows, n_columns = sample.shape
    if n_columns > MOST_COLUMNS:
        return filling
    with serial_blas():
        for _ in range(1 if observed.all() else ROUNDS):
            centred = sample.copy()
            filling.fill(centred)
            centred -= filling.means
            covariance = discreet_covariance(centred, sample)
            # The ridge keeps one-hot columns invertible, and grows where there are too few rows to trust.
            ridge = np.where(covariance.diagonal() > 0, covariance.diagonal(), 1.0) * (0.02 + n_columns / n_rows)
            filling = Filling(filling.means, np.linalg.inv(covariance + np.diag(ridge)))
    return filling
