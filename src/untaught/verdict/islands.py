"""Hundreds of groups that lie far apart. A sample has too few rows of each for a valley, and the pieces are too few."""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.cluster.hdbscan import hdbscan
from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import Indices, Matrix
from untaught.core.disclosure import FEWEST_SHARING
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import make_space
from untaught.verdict.evidence.components import gaussians_of, separations
from untaught.verdict.evidence.knn_graph import Graph
from untaught.verdict.evidence.linking import components

MANY = 20  # groups, from which the usual search may have run out of pieces
UNCOUNTED = 40  # and from which it often has: it starts from as few as 60
MOST_ISLANDS = 2000
MOST_ROWS = 50_000
# Rows in an island have a few neighbours, and then none for so many times as far. Along a line, which is the likeliest
# shape to do that by chance, one row in six has such a jump.
JUMP = 3.0
# In standard deviations. Cells that tile one shape are under 4 from the nearest.
TOUCHING = 4.5
FAR_APART = 7.0
N_NEAREST = 3


@dataclass(frozen=True)
class Islands:
    """A Gaussian for each dense spot, and its group. There are more than these if they are `is_capped`."""

    mixture: Mixture
    groups: Indices
    is_capped: bool

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1


def has_jumps(graph: Graph) -> bool:
    """Whether most rows have a gap among their nearest neighbours."""
    distances = graph.distances[:, 1:]
    jumps = (distances[:, 1:] > JUMP * distances[:, :-1]).any(axis=1)
    return len(distances) >= MANY * FEWEST_SHARING and bool(jumps.mean() > 0.5)


def find_islands(rows: Matrix) -> Islands | None:
    """HDBSCAN's groups, if most lie far from any other once all rows are in."""
    labels = hdbscan(make_space(rows), FEWEST_SHARING, 3).labels
    if (n_spots := int(labels.max()) + 1) < MANY:
        return None
    sizes = np.bincount(labels + 1)[1:]
    centres = np.array([np.bincount(labels + 1, column)[1:] for column in rows.T]).T / sizes[:, None]
    if (noise := labels < 0).any():
        labels[noise] = Centroids(centres).predict(rows[noise])
    mixture = gaussians_of(rows, labels, n_spots)
    nearest = nearest_neighbours(make_space(mixture.means), N_NEAREST).indices
    pairs = np.c_[np.arange(n_spots).repeat(N_NEAREST), nearest.ravel()]
    apart = separations(mixture, *pairs.T)
    if np.median(apart.reshape(nearest.shape).min(axis=1)) < FAR_APART:
        return None
    kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_ISLANDS])
    groups = np.unique(components(pairs[apart < TOUCHING], n_spots)[kept], return_inverse=True)[1]
    largest = Mixture.of("full", mixture.weights[kept], mixture.means[kept], mixture.covariances[kept])
    return Islands(largest, groups, n_spots > MOST_ISLANDS)
