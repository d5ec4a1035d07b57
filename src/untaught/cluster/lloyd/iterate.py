"""Lloyd's algorithm (1982)."""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.lloyd.points import Finder, Points
from untaught.cluster.lloyd.summaries import Summary, summarise
from untaught.core.arrays import Labels, Matrix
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


def lloyd(
    points: Points, centres: Matrix, max_iter: int, tol: float, patient: bool = False, advance: Advance | None = None
) -> Run:
    """Move each centre to the middle of its rows until no row changes cluster, or the loss falls by under `tol` of it.

    A rough start can cross a plateau, so a `patient` run also waits until the centres barely move.
    Clusters are left empty only where there are fewer distinct rows than centres.
    """
    finder = points.finder(len(centres))
    summary = summarise(points, finder, centres)
    finder.update(centres)
    summary.update(centres)
    history, n_iter = [summary.loss], 0
    while n_iter < max_iter:
        n_iter += 1
        if summary.n_empty:
            _fill_empty(points, finder, summary, centres)
        before, centres = centres, summary.middles()
        finder.update(centres)
        n_moved = summary.update(centres)
        history.append(summary.loss)
        if advance:
            advance(1)
        if n_moved == 0:
            n_iter = min(n_iter + 1, max_iter)  # as in scikit-learn, the iteration that finds nothing to do counts
            break
        level = tol > 0 and history[-2] - history[-1] <= tol * history[-1] and not summary.n_empty
        if level and (not patient or _barely_moved(points, summary, before, centres, tol)):
            break
    while summary.n_empty and (refilled := _fill_empty(points, finder, summary, centres)) is not None:
        finder.update(centres := refilled)
        summary.update(centres)
        history[-1] = summary.loss
    if not np.isfinite(history[-1]):
        points.refuse()
    return Run(centres, finder.labels, summary, history, n_iter)


def _barely_moved(points: Points, summary: Summary, before: Matrix, centres: Matrix, tol: float) -> bool:
    """scikit-learn's rule: the squared moves add up to under `tol` of the mean variance of a column."""
    if points.metric == "manhattan":
        return True
    shares = summary.masses / summary.masses.sum()
    gaps = centres - np.einsum("i,ij->j", shares, centres)
    variance = summary.loss / summary.masses.sum() + np.einsum("i,ij,ij->", shares, gaps, gaps)
    return bool(np.square(centres - before).sum() <= tol * variance / points.rows.shape[1])


def _fill_empty(points: Points, finder: Finder, summary: Summary, centres: Matrix) -> Matrix | None:
    """Give each empty cluster one of the rows that lie farthest from their centres, and return the centres with those
    rows among them; or None, if every row is at its centre."""
    costs = points.own_costs(centres, finder.labels)
    costs *= points.weights > 0
    if points.blur:
        costs[costs <= points.blur * np.einsum("ij,ij->i", centres, centres)[finder.labels]] = 0
    refilled, n_filled = centres.copy(), 0
    for cluster in np.flatnonzero(summary.counts == 0):
        if costs[row := int(costs.argmax())] == 0:
            break
        costs[costs == costs[row]] = 0  # its copies would follow it
        refilled[cluster] = points.take(np.array([row]))[0]
        finder.relabel(row, cluster)
        n_filled += 1
    if n_filled == 0:
        return None
    summary.update(refilled)
    return refilled
