"""Lloyd's algorithm (1982)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from untaught.cluster.lloyd.points import Points
from untaught.cluster.lloyd.summaries import Summary, Totals, summarise
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.progress import Advance


@dataclass(frozen=True)
class Run:
    """Where an iteration ended. Each row has the label of its nearest centre; losses are in the points' units."""

    centres: Matrix
    labels: Labels
    summary: Summary
    history: list[float]
    n_iter: int

    @property
    def loss(self) -> float:
        """The sum of the rows' weighted costs."""
        return self.history[-1]


class Clusters(Protocol):
    """The rows in their clusters, wherever the rows are."""

    metric: str
    n_columns: int

    @property
    def summary(self) -> Totals:
        """What the clusters add up to."""

    def assign(self, centres: Matrix) -> bool:
        """Put each row with its nearest centre. Returns whether any changed cluster."""

    def fill_empty(self, centres: Matrix) -> Matrix | None:
        """Give each empty cluster one of the rows that lie farthest from their centres, and return the centres with
        those rows among them; or None, if every row is at its centre."""


def lloyd(
    points: Points, centres: Matrix, max_iter: int, tol: float, patient: bool = False, advance: Advance | None = None
) -> Run:
    """`iterate`, for rows in memory."""
    clusters = InMemory(points, centres)
    centres, history, n_iter = iterate(clusters, centres, max_iter, tol, patient, advance)
    if not np.isfinite(history[-1]):
        points.refuse()
    return Run(centres, clusters.finder.labels, clusters.summary, history, n_iter)


def iterate(
    clusters: Clusters, centres: Matrix, max_iter: int, tol: float, patient: bool, advance: Advance | None = None
) -> tuple[Matrix, list[float], int]:
    """Move each centre to the middle of its rows until no row changes cluster, or the loss falls by under `tol` of it.

    A rough start can cross a plateau, so a `patient` run also waits until the centres barely move.
    Clusters are left empty only where there are fewer distinct rows than centres.
    Returns the centres, the loss at the start and after each move, and the number of iterations.
    """
    clusters.assign(centres)
    history = [clusters.summary.loss]
    n_iter = 0
    while n_iter < max_iter:
        n_iter += 1
        if clusters.summary.n_empty:
            clusters.fill_empty(centres)
        before = centres
        centres = clusters.summary.middles()
        any_moved = clusters.assign(centres)
        history.append(clusters.summary.loss)
        if advance:
            advance(1)
        if not any_moved:
            n_iter = min(n_iter + 1, max_iter)  # as in scikit-learn, the iteration that finds nothing to do counts
            break
        level = tol > 0 and history[-2] - history[-1] <= tol * history[-1] and not clusters.summary.n_empty
        if level and (not patient or _barely_moved(clusters, before, centres, tol)):
            break
    while clusters.summary.n_empty and (refilled := clusters.fill_empty(centres)) is not None:
        clusters.assign(centres := refilled)
        history[-1] = clusters.summary.loss
    return centres, history, n_iter


def _barely_moved(clusters: Clusters, before: Matrix, centres: Matrix, tol: float) -> bool:
    """scikit-learn's rule: the squared moves add up to under `tol` of the mean variance of a column."""
    if clusters.metric == "manhattan":
        return True
    summary = clusters.summary
    shares = summary.masses / summary.masses.sum()
    gaps = centres - np.einsum("i,ij->j", shares, centres)
    variance = summary.loss / summary.masses.sum() + np.einsum("i,ij,ij->", shares, gaps, gaps)
    return bool(np.square(centres - before).sum() <= tol * variance / clusters.n_columns)


class InMemory:
    """`Clusters` whose rows keep their labels and margins, so that a later pass visits few of them."""

    def __init__(self, points: Points, centres: Matrix) -> None:
        self.metric = points.metric
        self.n_columns = points.rows.shape[1]
        self._points = points
        self.finder = points.finder(len(centres))
        self.summary = summarise(points, self.finder, centres)

    def assign(self, centres: Matrix) -> bool:
        self.finder.update(centres)
        return self.summary.update(centres) > 0

    def fill_empty(self, centres: Matrix) -> Matrix | None:
        empty = np.flatnonzero(self.summary.counts == 0)
        rows = farthest(spare_costs(self._points, centres, self.finder.labels), len(empty))
        if len(rows) == 0:
            return None
        refilled = centres.copy()
        refilled[empty[: len(rows)]] = self._points.take(rows)
        for row, cluster in zip(rows, empty, strict=False):
            self.finder.relabel(row, cluster)
        self.summary.update(refilled)
        return refilled


def spare_costs(points: Points, centres: Matrix, labels: Labels) -> Vector:
    """Each row's cost; 0 where it weighs nothing, or only rounding parts it from its centre."""
    costs = points.own_costs(centres, labels)
    costs *= points.weights > 0
    if points.blur:
        costs[costs <= points.blur * np.einsum("ij,ij->i", centres, centres)[labels]] = 0
    return costs


def farthest(costs: Vector, most: int) -> Indices:
    """The places of the highest costs above 0. Of equal costs only the first is taken: a row's copies follow it."""
    left = costs.copy()
    places = []
    while len(places) < most and left[place := int(left.argmax())] != 0:
        left[left == left[place]] = 0
        places.append(place)
    return np.array(places, np.int64)
