"""An undirected network, and how much of it lies inside communities."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.kernels.links import join_nodes, list_by_node
from untaught.kernels.union_find import flatten


class Adjacency(NamedTuple):
    """Each node's links, in CSR form, and its volume: the weight of its links."""

    starts: Indices
    ends: Labels
    weights: Vector
    volumes: Array


@dataclass(frozen=True)
class Network:
    """Links from `first` to `second` with positive weights. Each pair comes once, and no node links to itself.

    `is_two_sided` says that the first ends and the second ends are different kinds of thing, as people and films are.
    """

    n_nodes: int
    first: Labels
    second: Labels
    weights: Vector
    is_two_sided: bool = False

    def at_nodes(self, by_link: Vector | None = None) -> Array:
        """For each node, the sum of `by_link` over its links, or their number."""
        return np.bincount(self.first, by_link, self.n_nodes) + np.bincount(self.second, by_link, self.n_nodes)

    @cached_property
    def degrees(self) -> Indices:
        """How many links each node has."""
        return self.at_nodes().astype(np.int64)

    @cached_property
    def adjacency(self) -> Adjacency:
        """The links, listed under both of their nodes."""
        starts = np.concatenate(([0], np.cumsum(self.degrees)))
        ends = np.empty(starts[-1], np.int32)
        weights = np.empty(starts[-1])
        list_by_node(self.first, self.second, self.weights, starts[:-1].copy(), ends, weights)
        return Adjacency(starts, ends, weights, self.at_nodes(self.weights))

    @cached_property
    def n_pieces(self) -> int:
        """The number of parts with no link between them. A node with no link is one."""
        return int(np.count_nonzero(self.pieces() == np.arange(self.n_nodes)))

    def share_inside(self, labels: Labels) -> float:
        """The share of all weight that is on links within a community."""
        return float((self.weights * self.within(labels)).sum() / self.weights.sum())

    def modularity(self, labels: Labels, resolution: float = 1.0) -> float:
        """The share of weight within communities, less what chance would put there."""
        volumes = np.bincount(labels, self.adjacency.volumes)
        return self.share_inside(labels) - resolution * float(((volumes / volumes.sum()) ** 2).sum())

    def pieces(self, kept: Array | slice = slice(None)) -> Indices:
        """For each node, the lowest one that it is connected to by the `kept` links."""
        return connect(self.n_nodes, self.first[kept], self.second[kept])[0]

    def within(self, labels: Labels) -> Array:
        """Whether each link lies within a community."""
        return labels[self.first] == labels[self.second]


def connect(n_nodes: int, first: Labels, second: Labels) -> tuple[Indices, Array]:
    """For each node the lowest one that it is connected to, and links that could all go without changing that."""
    roots = np.arange(n_nodes)
    is_spare = np.empty(len(first), bool)
    join_nodes(first, second, roots, is_spare)
    flatten(roots)
    return roots, is_spare
