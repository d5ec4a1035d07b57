"""Pieces for a wide view. In many dimensions groups are curved sheets, which neighbours follow and Gaussians do not."""

import numpy as np

from untaught.core.arrays import Labels
from untaught.network.leiden import leiden
from untaught.network.links import Network
from untaught.verdict.evidence.knn_graph import Graph

N_LINKS = 10


def communities(graph: Graph) -> Labels:
    """Sets of rows that are mostly each other's neighbours. A link that both rows make counts twice."""
    n_rows = len(graph.near)
    own = np.arange(n_rows).repeat(N_LINKS)
    near = graph.near[:, :N_LINKS].ravel()
    pairs, counts = np.unique(np.minimum(own, near) * n_rows + np.maximum(own, near), return_counts=True)
    first, second = np.array(np.divmod(pairs, n_rows), np.int32)
    return leiden(Network(n_rows, first, second, counts.astype(np.float64)), np.random.default_rng(0))
