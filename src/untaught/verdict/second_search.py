"""A quick second search for groups, where only their likeness to some earlier ones matters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from untaught.core.arrays import Array, Labels, Matrix
from untaught.features.origin import Origin
from untaught.verdict.class_search import ClassSearch
from untaught.verdict.decide import find_groups
from untaught.verdict.embeddings import N_STARTS, has_axes
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.given_k import centroids, with_k
from untaught.verdict.prepare.projections import View, make_views
from untaught.verdict.prepare.sample import FEWEST_ROWS, draw_sample

AS_GOOD = 0.03  # views that keep the groups this nearly as well apart as the best are tried, the narrowest first
MOST_COMPARED = 400


def found_again(rows: Matrix, origins: Sequence[Origin], earlier: Labels) -> Iterator[Array]:
    """As many groups as `earlier` has, from latent classes and then from each view. They only pick the views."""
    k = int(earlier.max()) + 1
    chosen = draw_sample(rows, 0).chosen
    if has_axes(origins) or len(chosen) < FEWEST_ROWS:
        yield centroids(rows, k, N_STARTS)[0].predict(rows)
        return
    classes = ClassSearch.of(rows[chosen], [replace(origin, weight=1.0) for origin in origins])
    if classes and (model := classes.with_k(k)):
        yield model.predict(rows)
    views = make_views(rows[chosen], origins)
    purities = np.array([_purity(view, earlier[chosen]) for view in views])
    good = [views[at] for at in np.flatnonzero(purities >= purities.max() - AS_GOOD)]
    for view in sorted(good, key=lambda view: view.rows.shape[1]):
        (mixture, groups), _ = with_k(find_groups(Measurements(view.rows)), k, rows[chosen])
        yield groups[mixture.predict(view.projection.transform(rows))]


def _purity(view: View, labels: Labels) -> float:
    """How often a row's nearest neighbour is of its own group."""
    every = -(-len(labels) // MOST_COMPARED)
    points = view.rows[::every]
    labels = labels[::every]
    squares = (points**2).sum(axis=1) - 2 * points @ points.T
    np.fill_diagonal(squares, np.inf)
    return float(np.mean(labels[squares.argmin(axis=1)] == labels))
