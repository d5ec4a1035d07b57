"""Long vectors along their main axes. The faint ones cost time, and hold little but noise."""

import numpy as np

from untaught.core.arrays import Matrix
from untaught.reduce.pca import pca

MOST_AXES = 96  # as for texts
MOST_ROWS = 10_000


def main_axes(vectors: Matrix) -> Matrix:
    """A column for each. Short vectors keep their own."""
    if vectors.shape[1] <= MOST_AXES:
        return np.eye(vectors.shape[1])
    some = vectors[:: -(-len(vectors) // MOST_ROWS)]
    return np.ascontiguousarray(pca(some, min(MOST_AXES, len(some))).components.T, np.float64)
