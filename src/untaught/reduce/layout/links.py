"""How strongly each row of a map holds to each of its neighbours."""

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.kernels.attraction import Links, lay_links, pair_up
from untaught.kernels.buffers import aligned
from untaught.kernels.emit import LANES
from untaught.neighbors.nearest import Neighbours

FALL = 1.5  # how fast an affinity falls with distance; found by search on Fashion-MNIST
WINDOW = 512  # rows are sorted by their number of links within windows, which keeps neighbours close in memory
BLOCK_ROWS = 4096


def affinities_of(distances: Matrix) -> Matrix:
    """For each row, shares that fall with the distance beyond its nearest neighbour."""
    beyond = distances - distances[:, :1]
    usual = beyond.mean(axis=1, keepdims=True)
    affinities = np.exp(-FALL * (beyond / np.where(usual > 0, usual, 1)).astype(np.float32))
    return affinities / affinities.sum(axis=1, keepdims=True)


def link(neighbours: Neighbours, order: Indices, masses: Vector) -> tuple[Indices, Links]:
    """The row in each slot, and the links between the slots. Slots keep roughly to `order`."""
    n_rows, k = neighbours.indices.shape
    position_of = np.empty(n_rows, np.int32)
    position_of[order] = np.arange(n_rows)
    masses = masses[order]
    indices = np.empty((n_rows, k), np.int32)
    affinities = np.empty((n_rows, k), np.float32)

    def work(start: int, stop: int, _: int) -> None:
        indices[start:stop] = position_of.take(neighbours.indices[order[start:stop]])
        affinities[start:stop] = affinities_of(neighbours.distances[order[start:stop]]) * masses[start:stop, None]

    run_rows(work, n_rows, BLOCK_ROWS)
    mutual = np.empty_like(affinities)
    n_links = np.full(n_rows, k, np.int32)
    pair_up(indices, affinities, mutual, n_links)
    by_links = np.argsort(np.arange(n_rows) // WINDOW * n_rows - n_links, kind="stable")
    slot_of = np.empty(n_rows, np.int32)
    slot_of[by_links] = np.arange(n_rows)
    offsets = np.append(0, np.cumsum(n_links[by_links[::LANES]].astype(np.int64) * LANES))
    links = Links(offsets, np.zeros(offsets[-1], np.int32), aligned(offsets[-1]))
    links.weights[:] = 0
    lay_links(indices, affinities, mutual, masses, slot_of, offsets[slot_of // LANES] + slot_of % LANES, links)
    return order[by_links], links
