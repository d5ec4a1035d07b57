"""The fine topics among texts, pictures or vectors: communities of the neighbour graph, kept as their averages.

Modularity merges small communities unless its resolution grows with their number (Fortunato and Barthelemy 2007). So
the resolution is raised until it suits the number that it gives, as Newman (2016) does. Topics claim nothing about
gaps: they are sought only where the verdict has found groups.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.pool import run_blocks
from untaught.features.compaction import unit_length
from untaught.neighbors.distinct import distinct_rows
from untaught.neighbors.graph import nearest_graph
from untaught.network.leiden import leiden
from untaught.network.links import Adjacency, Network
from untaught.verdict.evidence.prior import FLOOR
from untaught.verdict.prepare.main_axes import main_axes

if TYPE_CHECKING:  # only tables with texts or vectors pay for this import
    from scipy.sparse import csr_array

# These three were chosen on banking77, parts of it and simulated embeddings: benchmarks/topic_study.py scores them.
NEIGHBOURS = {1_000: 15, 3_000: 20, 20_000: 30}  # by rows: in a large set, a row's nearest are only its rewordings
FALL = 2.0  # how fast a link weakens with distance
JOINING_SHARE = 1 / 12  # of their links: two topics of average size that share more are one

RECALL = 0.9  # a better graph gives no better topics
MOST_ROWS = 100_000
MOST_NODES = 8000
CRUMB_RESOLUTION = 0.01  # for each row
MOST_ROUNDS = 8
SETTLED = 0.05  # the change in the resolution under which it is kept
N_VOTES = 6
LEAST_VOTE = 0.05  # as in their paper
SHRINKAGE = 0.5  # of the mean variance inside topics, which is added in each direction
REACH = 1 / 64  # of a row's length: of centres this near to 0, the nearest is the one with the largest product


@dataclass(frozen=True)
class Topics:
    """Each topic's average, and the weight of the graph's links within and between topics.

    Rows times `whitening` vary about equally in all directions inside a topic, so that wording counts for less.
    """

    means: Matrix
    whitening: Matrix
    links: Matrix
    axes: Matrix  # the main ones, among which the topics lie

    @property
    def sharpness(self) -> float:
        """The share of the links that stay inside a topic."""
        return float(self.links.trace() / self.links.sum())

    @property
    def directions(self) -> Matrix:
        """A row's topic is the one with which it has the largest product: the least angle, once both are whitened."""
        directions = unit_length(self.means @ self.whitening) @ self.whitening.T
        return directions / np.linalg.norm(directions, axis=1).mean()

    def predict(self, rows: Matrix) -> Labels:
        """Each row's topic."""
        return Centroids(self.directions * REACH).predict(rows)


def find_topics(rows: Matrix) -> Topics | None:
    """The topics of centred rows, each of five different rows or more. None where the rows are too few for any.

    Blank rows, which are all zeros, have no part. The result depends on the rows alone, and not on their order.
    """
    distinct = distinct_rows(rows).first
    distinct = distinct[np.count_nonzero(rows, axis=1)[distinct] > 0]
    if len(distinct) <= 2 * min(NEIGHBOURS.values()):
        return None
    chosen = distinct[:: -(-len(distinct) // MOST_ROWS)]
    with serial_blas():
        vectors = rows[chosen]
        axes = main_axes(vectors)
        points = unit_length(vectors @ axes.astype(rows.dtype)).astype(np.float32)
    network = _neighbour_network(points)
    labels = _communities(network)
    means = _averages(points, labels)
    is_large = np.bincount(labels) >= FEWEST_SHARING
    if not (n_topics := int(is_large.sum())):
        return None
    with serial_blas():
        whitening = _whitening(points - means.astype(np.float32)[labels])
        topics = Topics(means[is_large], whitening, np.empty(0), np.eye(len(whitening)))
        placed = topics.predict(points).astype(np.int64)
        pairs = placed[network.first] * n_topics + placed[network.second]
        links = np.bincount(pairs, network.weights, n_topics**2).reshape(n_topics, n_topics)
        return Topics(topics.means @ axes.T, axes @ whitening, (links + links.T).astype(np.float64), axes)


def _neighbour_network(points: Matrix) -> Network:
    """Each row spreads a weight of 1 over its nearest others, the nearer the more."""
    from scipy.sparse import csr_array

    n_rows = len(points)
    k = round(np.interp(np.log(n_rows), np.log(list(NEIGHBOURS)), list(NEIGHBOURS.values())))
    near = nearest_graph(points, k, recall=RECALL).neighbours
    beyond = near.distances.astype(np.float64) - near.distances[:, :1]
    weights = np.exp(-FALL * beyond / np.maximum(beyond.mean(axis=1, keepdims=True), 1e-30))
    weights /= weights.sum(axis=1, keepdims=True)
    directed = csr_array((weights.ravel(), near.indices.ravel(), np.arange(n_rows + 1) * k), (n_rows, n_rows))
    return Network(n_rows, *_both_ways(directed))


def _both_ways(directed: "csr_array") -> tuple[Labels, Labels, Vector]:
    """The two ends and the weight of each link, whichever way it went."""
    from scipy.sparse import triu

    links = triu(directed + directed.T, 1)
    return links.row.astype(np.int32), links.col.astype(np.int32), links.data


@dataclass(frozen=True, kw_only=True)
class _Coarse(Network):
    """A network whose nodes are sets of rows. Their `volumes` count the links inside them too."""

    volumes: Vector

    @cached_property
    def adjacency(self) -> Adjacency:
        return super().adjacency._replace(volumes=self.volumes)


def _communities(network: Network) -> Labels:
    """A large network is first cut into crumbs of some 15 rows, as the search takes a dozen runs."""
    from scipy.sparse import csr_array

    rng = np.random.default_rng(0)
    if network.n_nodes <= MOST_NODES:
        return _agreed(network, rng)[0]
    crumbs = leiden(network, rng, network.n_nodes * CRUMB_RESOLUTION)
    n_crumbs = int(crumbs.max()) + 1
    between = csr_array((network.weights, (crumbs[network.first], crumbs[network.second])), (n_crumbs, n_crumbs))
    volumes = np.bincount(crumbs, network.adjacency.volumes).astype(np.float64)
    labels, resolution = _agreed(_Coarse(n_crumbs, *_both_ways(between), volumes=volumes), rng)
    return leiden(network, rng, resolution, labels[crumbs])


def _agreed(network: Network, rng: np.random.Generator) -> tuple[Labels, float]:
    """The communities at the lowest resolution that suits their number. From above, noise would stay in crumbs."""
    resolution = 1.0
    for _ in range(MOST_ROUNDS):
        labels = leiden(network, rng, resolution)
        suited = (labels.max() + 1) * JOINING_SHARE
        is_settled = abs(suited / resolution - 1) < SETTLED
        resolution = suited
        if is_settled:
            break
    # Runs differ at the borders, so each link is weighed by how many keep it inside (Poulin and Theberge 2019).
    votes = run_blocks(lambda at, _: network.within(leiden(network, np.random.default_rng(at), resolution)), N_VOTES)
    weights = network.weights * (LEAST_VOTE + np.mean(votes, axis=0))
    volumes = network.adjacency.volumes + network.at_nodes(weights - network.weights)
    agreed = _Coarse(network.n_nodes, network.first, network.second, weights, volumes=volumes)
    return leiden(agreed, rng, resolution, leiden(agreed, rng, resolution)), resolution


def _whitening(residuals: Matrix) -> Matrix:
    variances, axes = np.linalg.eigh((residuals.T @ residuals).astype(np.float64) / len(residuals))
    return axes * (variances + SHRINKAGE * variances.mean() + FLOOR) ** -0.5


def _averages(rows: Matrix, labels: Labels) -> Matrix:
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    return members @ rows / np.bincount(labels)[:, None]
