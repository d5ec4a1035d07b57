"""Placing new rows on a map that stays as it is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Matrix
from untaught.core.pool import run_rows
from untaught.neighbors.graph import Index, nearest_in
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import make_space
from untaught.reduce.layout.links import affinities_of

NUDGE = 0.2  # of the way from the host to the neighbours around it, so that new rows do not hide behind old ones
_BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class MapModel:
    """The `places` of the rows in an `index`. With a single row there is no index."""

    index: Index | None
    places: Matrix
    n_neighbours: int

    @cached_property
    def _radii(self) -> Matrix:
        """How far each row's neighbourhood on the map reaches."""
        return nearest_neighbours(make_space(self.places), self.n_neighbours).distances[:, -1].copy()

    def place(self, rows: Any) -> Matrix:
        """Each row goes beside its host: of its nearest rows, the one that has the most of the others around it.

        Their average would often lie in the sea between two islands. A row that is on the map gets its own place.
        """
        placed = np.zeros(rows.shape[0], np.complex64)
        if self.index is None:
            return placed.view(np.float32).reshape(-1, 2)
        near = nearest_in(self.index, rows, self.n_neighbours)
        points = as_complex(self.places)
        radii = self._radii

        def work(start: int, stop: int, _: int) -> None:
            indices = near.indices[start:stop]
            around = points[indices]
            each = np.arange(len(indices))
            is_close = np.abs(around[:, :, None] - around[:, None]) <= radii[indices][:, :, None]
            votes = is_close * (1 + affinities_of(near.distances[start:stop]))[:, None]  # the affinities break ties
            hosts = votes.sum(axis=2).argmax(axis=1)
            centres = np.average(around, axis=1, weights=votes[each, hosts])
            beside = around[each, hosts] + NUDGE * (centres - around[each, hosts])
            placed[start:stop] = np.where(near.distances[start:stop, 0] == 0, around[:, 0], beside)

        run_rows(work, len(placed), _BLOCK_CELLS // self.n_neighbours**2 + 1)
        return placed.view(np.float32).reshape(-1, 2)


def as_complex(places: Matrix) -> Array:
    """Each place as one number, whose absolute value is its length."""
    return np.ascontiguousarray(places, np.float32).view(np.complex64).ravel()
