"""The map that keeps neighbours together: as a part of the model, or only as a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.errors import OptionError
from untaught.core.seeds import generator
from untaught.neighbors.distinct import Distinct, distinct_rows
from untaught.neighbors.graph import NeighbourGraph, nearest_graph
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import make_space
from untaught.reduce.layout.faithfulness import kept_share, torn_shares
from untaught.reduce.layout.neighbour_map import lay_out, neighbour_map
from untaught.reduce.layout.placing import MapModel
from untaught.reduce.pca import Components, pca
from untaught.reduce.span import in_own_span
from untaught.tables.table import Table

FEWEST_ROWS = 30
MOST_ROWS = 10_000
MOST_AXES = 50
N_NEIGHBOURS = 5
N_MEASURED = 15
RECALL = 0.98
MOST_EXACT_CELLS = 2**20  # up to here the exact search is quick, and the verdict has compiled it
FEWEST_TO_CHOOSE = 100  # different rows; among fewer, the eye finds each row on the plane
WORTH_THE_SCALE = 0.2  # the further share of neighbours for which a picture may give up its axes and its scale
GOOD_ENOUGH = 0.6  # no layout is tried above this share, as few keep more than 0.8


@dataclass(frozen=True)
class Picture:
    """Places that keep the share `kept` of the rows' `n_neighbours` nearest, and draw each row's `torn` far away."""

    places: Matrix
    n_neighbours: int
    kept: float
    torn: Vector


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
    points = neighbour_map(places, seed=rng).places
    index = NeighbourIndex(make_space(places).keep(np.arange(len(places))))
    return NeighbourMapPart(components, index, points.astype(np.float64).round(4))


def neighbour_picture(rows: Matrix, places: Matrix, sample: Indices) -> Picture:
    """The `places` that a map of neighbours gave, with how true they are to the `rows` of a `sample` of them."""
    distinct = distinct_rows(rows)
    return _measured(_graph(rows[distinct.first]), places, sample, distinct)


def better_picture(rows: Matrix, plane: Matrix, sample: Indices, seed: int) -> Picture | None:
    """A map of the rows' neighbours, unless the `plane` of their components keeps those about as well.

    The `sample` is laid out and measured, and the other rows are placed among it.
    """
    distinct = distinct_rows(rows[sample])
    if len(distinct.first) < FEWEST_TO_CHOOSE:
        return None
    graph = _graph(rows[sample[distinct.first]])
    on_plane = kept_share(graph.neighbours.indices, plane[sample[distinct.first]])
    if on_plane >= GOOD_ENOUGH:
        return None
    laid_out, _ = lay_out(graph, distinct.counts.astype(np.float64), generator(seed))
    places = np.zeros((len(rows), 2))
    places[sample] = laid_out.astype(np.float64).round(2)[distinct.inverse]
    picture = _measured(graph, places, sample, distinct)
    if picture.kept < on_plane + WORTH_THE_SCALE:
        return None
    if len(others := np.setdiff1d(np.arange(len(rows)), sample)):
        places[others] = MapModel(graph.index, laid_out, N_NEIGHBOURS).place(rows[others]).astype(np.float64).round(2)
    return replace(picture, places=places)


def _graph(rows: Matrix) -> NeighbourGraph:
    rows = in_own_span(rows)
    k = min(N_MEASURED, len(rows) // 3 + 1, len(rows) - 1)
    return nearest_graph(rows, k, recall=RECALL if rows.size > MOST_EXACT_CELLS else None)


def _measured(graph: NeighbourGraph, places: Matrix, sample: Indices, distinct: Distinct) -> Picture:
    true = graph.neighbours.indices
    drawn = places[sample[distinct.first]]
    torn = np.full(len(places), np.nan)
    torn[sample] = torn_shares(true, drawn)[distinct.inverse]
    return Picture(places, true.shape[1], kept_share(true, drawn), torn)
