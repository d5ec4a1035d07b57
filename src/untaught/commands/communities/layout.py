"""Choosing the nodes of a network to draw, and where."""

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Labels
from untaught.findings.communities import NetworkPicture
from untaught.network.links import Network

MOST_COMMUNITIES = 12  # as many as there are colours
MOST_NODES = 360
MOST_LINKS = 2500
FEWEST_EACH = 8
ROUNDS = 90
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def network_picture(
    network: Network, labels: Labels, inner_degrees: Array, names: pl.Series, random: np.random.Generator
) -> NetworkPicture:
    """The best-linked nodes of the largest communities, and the links among them."""
    sizes = np.bincount(labels[labels >= 0])[:MOST_COMMUNITIES]
    chosen = []
    for label, quota in enumerate(np.maximum(sizes * MOST_NODES // sizes.sum(), FEWEST_EACH)):
        members = np.flatnonzero(labels == label)
        chosen.append(members[np.argsort(-inner_degrees[members], kind="stable")[:quota]])
    nodes = np.concatenate(chosen)
    places = np.full(network.n_nodes, -1)
    places[nodes] = np.arange(len(nodes))
    links = np.column_stack((places[network.first], places[network.second]))
    links = links[(links >= 0).all(axis=1)]
    points = _layout(labels[nodes], links, random)
    return NetworkPicture(
        tuple(names.gather(nodes)),
        tuple(labels[nodes].tolist()),
        tuple(network.degrees[nodes].tolist()),
        tuple(points.real.round(3).tolist()),
        tuple(points.imag.round(3).tolist()),
        tuple((one, other) for one, other in random.permutation(links)[:MOST_LINKS].tolist()),
    )


def _layout(groups: Labels, links: Indices, random: np.random.Generator) -> Array:
    """Points in the complex plane: all repel each other, while links and a community's centre attract."""
    n_nodes = len(groups)
    is_inside = groups[links[:, 0]] == groups[links[:, 1]]
    springs = np.zeros((n_nodes, n_nodes), np.float32)
    springs[links[:, 0], links[:, 1]] = springs[links[:, 1], links[:, 0]] = np.where(is_inside, 1, 0.3)
    springs /= max(springs.sum() / n_nodes / 4, 1)
    fellows = groups[:, None] == groups
    springs += 3 * fellows / fellows.sum(axis=1, keepdims=True) + 1 / n_nodes
    radius = np.sqrt(n_nodes)
    points = radius * np.sqrt((groups + 0.5) / (groups.max() + 1)) * np.exp(1j * GOLDEN_ANGLE * groups)
    points = (points + random.normal(size=n_nodes) + 1j * random.normal(size=n_nodes)).astype(np.complex64)
    for longest in np.geomspace(radius / 4, 0.05, ROUNDS, dtype=np.float32):
        apart = points[:, None] - points
        force = (apart * (1 / np.maximum(apart.real**2 + apart.imag**2, 0.01) - springs)).sum(axis=1)
        force /= springs.sum(axis=1)
        points += force * np.minimum(longest / np.maximum(abs(force), 1e-9), 1)
    return points.astype(complex)
