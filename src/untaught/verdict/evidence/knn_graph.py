"""Each row's nearest neighbours, and a connected graph on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.kernels.union_find import flatten, unite_pairs
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import make_space

# neighbours listed; in many columns they cost more, and counts part sooner
REACH = 48
REACH_IN_FEW_COLUMNS = 192
N_EDGES = 8  # of which so many are edges
# theory gives 1.4; a band that thins out at these distances, less
RANDOM_SCATTER = 1.3
MOST_EVENNESS = 1.5
A_COLUMN = 0.04
FAR = 1e6  # the length of an edge between parts that are out of each other's reach


@dataclass(frozen=True)
class Graph:
    """`distances` and `near` list each row's neighbours. Edges run from `first` to `second`, shortest first."""

    distances: Matrix
    near: Indices
    first: Indices
    second: Indices
    lengths: Vector
    n_columns: int

    @cached_property
    def steadiness(self) -> float:
        """By how many times counts of neighbours vary less than Poisson counts do.

        They vary less on a grid or a drawn shape, which shows in the nearest neighbour's distance: among random rows it
        scatters by a known amount. They vary more in many columns, where a small step changes a ball's count a lot.
        """
        first, second, fourth = np.log(np.maximum(self.distances[:, [0, 1, 3]], 1e-12)).T
        scatter = np.std(fourth - first) / max(np.mean(fourth - second), 1e-9)
        evenness = np.clip((RANDOM_SCATTER - 3 / np.sqrt(len(first))) / max(scatter, 1e-9), 1, MOST_EVENNESS)
        return float(evenness / (1 + A_COLUMN * max(self.n_columns - 3, 0)))

    def edges(self, scale: int) -> tuple[Indices, Indices, Vector]:
        """The edges by rising radius: that of a ball which spans the edge, and holds `scale` rows at either end."""
        reach = self.distances[:, scale - 1].copy()
        radii = np.maximum(np.maximum(reach[self.first], reach[self.second]), self.lengths)
        order = _rising(radii)
        return self.first[order], self.second[order], radii[order]


def neighbour_graph(rows: Matrix) -> Graph:
    """Link each row to its nearest few and, until all are connected, to its nearest in another part."""
    found = nearest_neighbours(
        make_space(rows), min(REACH if rows.shape[1] > 3 else REACH_IN_FEW_COLUMNS, len(rows) - 1)
    )
    near = found.indices
    distances = found.distances
    links = np.arange(len(rows))
    starts, ranks = np.divmod(np.arange(len(rows) * N_EDGES), N_EDGES)
    ends = []
    lengths = []
    while len(starts):
        ends.append(np.c_[starts, near[starts, ranks]])
        lengths.append(distances[starts, ranks])
        unite_pairs(links, ends[-1])
        flatten(links)
        if not links.any():
            break
        outside = links[near] != links[:, None]
        starts = np.flatnonzero(outside.any(axis=1))
        ranks = outside[starts].argmax(axis=1)
    parts = np.unique(links)
    every_end = np.concatenate([*ends, np.c_[parts[1:], parts[:-1]]])
    every_length = np.concatenate([*lengths, np.full(len(parts) - 1, FAR)])
    order = _rising(every_length)
    return Graph(distances, near, every_end[order, 0], every_end[order, 1], every_length[order], rows.shape[1])


def _rising(values: Vector) -> Indices:
    """The order of a stable sort, from two of NumPy's vectorised ones, which together take a third of its time."""
    order = np.argsort(values)
    ordered = values[order]
    order[1:] += (ordered[1:] != ordered[:-1]).cumsum() << 32
    return np.sort(order) & (2**32 - 1)
