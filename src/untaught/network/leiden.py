"""Leiden: move nodes between communities, split those into well-knit parts, merge each part into a node, repeat."""

import numpy as np

from untaught.core.arrays import Array, Labels, Vector
from untaught.kernels import leiden as kernels
from untaught.network.links import Adjacency, Network

LINKS_A_CALL = 4_000_000  # so that Ctrl-C is heard

MoveScratch = tuple[Vector, Labels]


def leiden(
    network: Network, random: np.random.Generator, resolution: float = 1.0, start: Labels | None = None
) -> Labels:
    """One pass, from `start` or from every node alone. Communities are numbered from 0, in no particular order.

    >>> first, second = np.array([[0, 0, 1, 2, 3, 3, 4], [1, 2, 2, 3, 4, 5, 5]], np.int32)
    >>> leiden(Network(6, first, second, np.ones(7)), np.random.default_rng(0))
    array([0, 0, 0, 1, 1, 1], dtype=int32)
    """
    graph = network.adjacency
    pull = resolution / graph.volumes.sum()
    scratch = np.zeros(network.n_nodes), np.empty(network.n_nodes + 1, np.int32)
    homes = np.arange(network.n_nodes, dtype=np.int32)  # the merged node that each first one lies in
    labels = homes.copy() if start is None else renumbered(start)
    while True:
        order = random.permutation(len(labels)).astype(np.int32)
        _move(graph, pull, labels, order.copy(), scratch)
        parts = _refine(graph, pull, labels, order, scratch)
        n_parts = int(parts.max()) + 1
        if n_parts == len(labels):
            return renumbered(labels[homes])
        of_parts = np.empty(n_parts, np.int32)
        of_parts[parts] = labels
        graph = _merge(graph, parts, n_parts, scratch)
        labels = renumbered(of_parts)
        homes = parts[homes]


def quick_modularity(network: Network, random: np.random.Generator, resolution: float) -> float:
    """What one pass finds."""
    return network.modularity(leiden(network, random, resolution), resolution)


def renumbered(labels: Array) -> Labels:
    """The same partition with no number unused."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def _move(graph: Adjacency, pull: float, labels: Labels, queue: Labels, scratch: MoveScratch) -> None:
    totals = np.bincount(labels, graph.volumes, len(labels))
    waiting = np.ones(len(labels), bool)
    cursor = np.array([0, len(labels), LINKS_A_CALL])
    while cursor[1]:
        kernels.move_nodes(tuple(graph), pull, labels, totals, queue, waiting, cursor, scratch)


def _refine(graph: Adjacency, pull: float, labels: Labels, order: Labels, scratch: MoveScratch) -> Labels:
    parts = np.arange(len(labels), dtype=np.int32)
    totals = graph.volumes.copy()
    alone = np.ones(len(labels), bool)
    for start, stop in _spans(graph, len(labels)):
        kernels.refine(tuple(graph), pull, labels, order[start:stop], parts, totals, alone, scratch)
    return renumbered(parts)


def _merge(graph: Adjacency, parts: Labels, n_parts: int, scratch: MoveScratch) -> Adjacency:
    firsts = np.full(n_parts, -1, np.int32)
    nexts = np.empty_like(parts)
    kernels.chain_members(parts, firsts, nexts)
    starts = np.zeros(n_parts + 1, np.int64)
    ends = np.empty(len(graph.ends) + 1, np.int32)
    weights = np.empty(len(graph.ends) + 1)
    for start, stop in _spans(graph, n_parts):
        kernels.merge_parts(tuple(graph), parts, firsts, nexts, start, stop, (starts, ends, weights), scratch)
    return Adjacency(starts, ends[: starts[-1]], weights[: starts[-1]], np.bincount(parts, graph.volumes))


def _spans(graph: Adjacency, n: int) -> list[tuple[int, int]]:
    size = max(n * LINKS_A_CALL // max(len(graph.ends), LINKS_A_CALL), 1)
    return [(start, min(start + size, n)) for start in range(0, n, size)]
