"""A sparse matrix of precomputed distances: a graph, in which a pair that is not stored is no pair of neighbours."""

from typing import Any

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.errors import InputError

UNLINKED = 1e30  # finite, as distances must be, and within float32


def graph_distances(graph: Any, *, fitting: bool, n_needed: int) -> Matrix:
    """The dense distances. Among training rows a link holds both ways, and each row needs `n_needed` to others."""
    links = graph.tocoo()
    distances = np.full(graph.shape, UNLINKED)
    distances[links.row, links.col] = links.data
    is_square = fitting and graph.shape[0] == graph.shape[1]
    if is_square:
        distances = np.minimum(distances, distances.T)
        np.fill_diagonal(distances, 0)
    n_links = np.count_nonzero(distances < UNLINKED, axis=1) - is_square
    if n_links.min() < n_needed:
        raise InputError(
            f"Row {n_links.argmin():,} of the sparse distances has {n_links.min():,} neighbours, but {n_needed:,} "
            "are needed. Store more neighbours for each row, or ask for fewer."
        )
    return distances
