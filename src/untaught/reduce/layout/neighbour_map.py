"""A map of dense or sparse rows on which neighbours stay together, and the large arrangement too.

As with t-SNE and UMAP, evenly spread rows are drawn in threads and clumps, so gaps on the map are no proof of groups.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector, as_rows, as_weights, is_sparse
from untaught.core.seeds import Seed, generator
from untaught.neighbors.distinct import Distinct, distinct_rows
from untaught.neighbors.graph import Index, NeighbourGraph, metric_for, nearest_graph
from untaught.reduce.layout.descent import Schedule, descend, divergence
from untaught.reduce.layout.links import link
from untaught.reduce.layout.placing import MapModel
from untaught.reduce.pca import pca

N_NEIGHBOURS = 15
RECALL = 0.9  # a better graph gives no better map
MOST_MASS = 16.0  # times the median row's, and its inverse the least: a heavier pile would only clear a hole around it
N_PLANE_ROWS = 1024  # from which the principal plane is found
JITTER = 1e-4  # parts the rows that the plane puts in one place
DEFAULT_SCHEDULE = Schedule()


@dataclass(frozen=True)
class MapFit:
    """A float32 place for each row, and the model that places new ones. `loss` is t-SNE's, if it was asked for."""

    places: Matrix
    model: MapModel
    loss: float = 0.0


def neighbour_map(
    data: Any,
    metric: Any = "euclidean",
    *,
    weights: Any = None,
    n_neighbours: int = N_NEIGHBOURS,
    schedule: Schedule = DEFAULT_SCHEDULE,
    start: Matrix | None = None,
    n_axes: int = 2,
    with_loss: bool = False,
    seed: Seed = 0,
) -> MapFit:
    """Draw rows so that those that are alike lie together. They begin at `start`, or else on their principal plane.

    A row counts as `weights` rows, and equal rows share one place. With one axis, the second is all zeros.

    >>> places = neighbour_map([[0, 0], [0, 1], [9, 0], [9, 1], [0, 0]], n_neighbours=1).places
    >>> np.linalg.norm(places - places[0], axis=1).argsort(kind="stable")[:3]
    array([0, 4, 1])
    """
    rows: Any = as_rows(data, check_finite=metric != "gower" and getattr(metric, "name", None) != "gower")
    fitted = metric_for(rows, metric)
    rng = generator(seed)
    # Copies of a row would be each other's only neighbours, and would be drawn as several islands.
    distinct = _distinct(rows, fitted.name)
    masses = np.bincount(distinct.inverse, as_weights(weights, rows.shape[0])).astype(np.float64)
    drawn = distinct.first[masses > 0]
    if len(drawn) == 1:
        return MapFit(np.zeros((rows.shape[0], 2), np.float32), MapModel(None, np.zeros((1, 2), np.float32), 1))
    k = min(n_neighbours, len(drawn) - 1)
    if fitted.name == "precomputed":
        graph = nearest_graph(rows[np.ix_(drawn, drawn)], k, replace(fitted, n_columns=len(drawn)))
        graph = replace(graph, index=_among_all(graph.index, fitted, drawn))
    else:
        graph = nearest_graph(rows[drawn], k, fitted, recall=RECALL, seed=rng)
    first_places = None if start is None else start[drawn]
    places = np.empty((len(masses), 2), np.float32)
    places[masses > 0], loss = lay_out(graph, masses[masses > 0], rng, schedule, first_places, n_axes, with_loss)
    model = MapModel(graph.index, places[masses > 0], k)
    if not masses.all():
        places[masses == 0] = model.place(rows[distinct.first[masses == 0]])
    return MapFit(places[distinct.inverse], model, loss)


def lay_out(
    graph: NeighbourGraph,
    weights: Vector,
    rng: np.random.Generator,
    schedule: Schedule = DEFAULT_SCHEDULE,
    start: Matrix | None = None,
    n_axes: int = 2,
    with_loss: bool = False,
) -> tuple[Matrix, float]:
    """A place for each row of a graph, and the loss if it is asked for."""
    masses = (weights / np.median(weights)).clip(1 / MOST_MASS, MOST_MASS)
    row_in, links = link(graph.neighbours, graph.order, masses)
    places = np.zeros((len(masses), 2), np.float32)
    if start is None:
        plane = _principal_plane(graph.points, n_axes, rng)
        places[graph.order, : plane.shape[1]] = _standardised(plane)
    else:
        places[:, :n_axes] = _standardised(start)
    places[:, :n_axes] += JITTER * rng.standard_normal((len(places), n_axes), np.float32)
    at_rest, similarity = descend(links, places[row_in], masses[row_in], schedule)
    places[row_in] = at_rest
    return places, divergence(links, at_rest, masses[row_in], similarity) if with_loss else 0.0


def _distinct(rows: Any, metric: str) -> Distinct:
    if metric == "precomputed":
        return distinct_rows(rows.argmin(axis=1)[:, None])
    directions = np.random.default_rng(0).standard_normal((rows.shape[1], 2))
    if is_sparse(rows):  # unequal rows all but never agree along two random directions
        return distinct_rows(rows @ directions)
    # Wide rows such as pictures tie for hundreds of columns, so only those that tie along one direction are compared.
    heights = np.einsum("ij,j->i", rows, directions[:, 0].astype(rows.dtype))
    alike = distinct_rows(heights[:, None])
    is_tied = alike.counts[alike.inverse] > 1
    if not is_tied.any():
        return alike
    ranks = np.zeros(len(rows), np.int64)
    ranks[is_tied] = distinct_rows(rows[is_tied]).inverse
    return distinct_rows(np.c_[alike.inverse, ranks])


def _among_all(index: Any, metric: Any, drawn: Indices) -> Index:
    """New rows come with their distances to all the training rows, of which only the `drawn` are on the map."""
    return replace(index, anchors=replace(index.anchors, metric=metric, points=drawn[:, None]))


def _principal_plane(points: Any, n_axes: int, rng: np.random.Generator) -> Matrix:
    points = points.tocsr() if is_sparse(points) else points
    sample = points[rng.choice(points.shape[0], min(points.shape[0], N_PLANE_ROWS), replace=False)]
    components = pca(sample if is_sparse(sample) else _reined_in(sample), min(n_axes, sample.shape[1]), seed=rng)
    return components.transform(points, points.dtype)


def _standardised(plane: Matrix) -> Matrix:
    """Centred, with a spread of 1 along the first axis."""
    plane = _reined_in(plane.astype(np.float64))
    plane -= plane.mean(axis=0)
    return plane / (plane.std(axis=0).max() or 1)


def _reined_in(points: Matrix) -> Matrix:
    """With the farthest hundredth drawn in to where the rest end, so that a few strays do not choose the picture."""
    centre = np.median(points[:: len(points) // 128 + 1], axis=0)
    gaps = points - centre
    reaches = np.abs(gaps).max(axis=1)
    edge = np.quantile(reaches, 0.99, method="lower") or np.inf
    is_stray = reaches > edge
    gaps[is_stray] *= edge / reaches[is_stray, None]
    return gaps + centre
