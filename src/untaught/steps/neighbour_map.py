"""The map that keeps neighbours together: PaCMAP (Wang, Huang, Rudin and Shaposhnik, 2021), from the `map` extra."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.errors import OptionError
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.neighbors.distinct import distinct_rows
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import make_space
from untaught.reduce.pca import Components, pca
from untaught.tables.table import Table

FEWEST_ROWS = 30
MOST_ROWS = 10_000
MOST_AXES = 50
N_NEIGHBOURS = 5


@dataclass(frozen=True)
class NeighbourMapPart:
    """The rows that were laid out, along their main axes, and their `points`. Any row is placed among its nearest."""

    components: Components
    index: NeighbourIndex
    points: Matrix

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        nearest = self.index.nearest(self.components.transform(rows), N_NEIGHBOURS)
        around = self.points[nearest.indices]
        # Neighbours may lie on different islands, and their average in the sea. Those by the nearest one decide.
        apart = np.linalg.norm(around - around[:, :1], axis=2)
        weights = (apart <= np.median(apart, axis=1, keepdims=True)) / (nearest.distances**2 + 1e-18)
        x, y = np.einsum("rn,rnc->cr", weights / weights.sum(axis=1, keepdims=True), around).round(4) + 0.0
        return {"map_x": x, "map_y": y}


def fit_neighbour_map(rows: Matrix, seed: int) -> NeighbourMapPart:
    """Lay out the distinct rows, or a sample of them."""
    distinct = distinct_rows(rows).first
    rng = generator(seed)
    if len(distinct) < FEWEST_ROWS:
        raise OptionError(
            "A map of neighbours takes {fewest} different rows, and there are {n}. Leave out {map}.",
            fewest=FEWEST_ROWS,
            n=len(distinct),
        )
    sample = rows[rng.permutation(distinct)[:MOST_ROWS]]
    components = pca(sample, min(MOST_AXES, *sample.shape), seed=seed)
    places = components.transform(sample)
    with stage("Laying out the map"):
        from pacmap import PaCMAP

        at_least_two = np.pad(places, ((0, 0), (0, places.shape[1] == 1)))
        points = PaCMAP(random_state=int(rng.integers(2**30))).fit_transform(at_least_two.astype(np.float32))
    index = NeighbourIndex(make_space(places).keep(np.arange(len(places))))
    return NeighbourMapPart(components, index, points.astype(np.float64).round(4))
