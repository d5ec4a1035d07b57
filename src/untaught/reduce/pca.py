"""Principal component analysis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix, Vector, as_matrix
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_count
from untaught.core.seeds import Seed


@dataclass(frozen=True)
class Components:
    """Orthonormal directions, a row each, by falling variance. Each one's largest entry is positive."""

    mean: Vector
    components: Matrix
    variances: Vector
    variance_shares: Vector

    def transform(self, rows: Any) -> Matrix:
        """The rows' coordinates along the components."""
        with serial_blas():
            return (as_matrix(rows) - self.mean) @ self.components.T


def pca(rows: Any, n_components: int, *, seed: Seed = 0) -> Components:
    """The `n_components` directions along which the rows vary most."""
    rows = as_matrix(rows)
    if require_count("n_components", n_components) > min(rows.shape):
        raise InputError(f"n_components={n_components} is more than a table of shape {rows.shape} has.")
    mean = rows.mean(axis=0, dtype=np.float64)
    with serial_blas():
        _, lengths, directions = np.linalg.svd(np.linalg.qr(rows - mean, mode="r"), full_matrices=False)
    variances, kept = lengths**2 / max(len(rows) - 1, 1), directions[:n_components]
    kept = kept * np.sign(np.take_along_axis(kept, np.abs(kept).argmax(axis=1)[:, None], axis=1))
    return Components(mean, kept, variances[:n_components], variances[:n_components] / (variances.sum() or 1))
