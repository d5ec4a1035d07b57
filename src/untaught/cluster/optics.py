"""OPTICS: order the rows by reachability, then read groups off the plot."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from untaught.cluster.ordering import Ordering, order_rows
from untaught.cluster.reach import Reach
from untaught.core.arrays import NOISE, Indices, Labels, Vector
from untaught.core.errors import InputError, require_choice, require_count, require_number
from untaught.kernels.xi import find_valleys
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.space import Space

EXTRACTIONS = ("xi", "dbscan")

_STRAY = 10  # times the longest step along a valley's floor


@dataclass(frozen=True)
class OrderedGroups:
    """An OPTICS fit. Groups are numbered along the ordering."""

    labels: Labels
    ordering: Ordering
    valleys: Indices  # [valley, 2]: the first and last place of every xi cluster, inner ones first
    model: Reach


def optics(
    space: Space,
    min_samples: float = 5,
    *,
    max_eps: float = np.inf,
    extraction: str = "xi",
    eps: float | None = None,
    xi: float = 0.05,
    min_cluster_size: float | None = None,
    predecessor_correction: bool = True,
) -> OrderedGroups:
    """Order the rows so that dense groups are valleys in the plot of their reachability, and label the valleys.

    With `extraction="xi"`, groups are the innermost valleys of at least `min_cluster_size` rows whose sides change by
    a share `xi` in a step. With "dbscan", they are the stretches at or below `eps`. Sizes up to 1.0 are shares of the
    rows.

    >>> from untaught.neighbors.space import make_space
    >>> fit = optics(make_space([[0], [20], [1], [21], [2], [22]]), min_samples=2)
    >>> fit.ordering.order, fit.labels
    (array([0, 2, 4, 1, 3, 5]), array([0, 1, 0, 1, 0, 1], dtype=int32))
    """
    require_choice("cluster_method", extraction, EXTRACTIONS)
    n_samples = _n_rows("min_samples", min_samples, len(space))
    least = n_samples if min_cluster_size is None else _n_rows("min_cluster_size", min_cluster_size, len(space))
    max_eps = require_number("max_eps", max_eps)
    xi = require_number("xi", xi, 0, 1)
    eps = max_eps if eps is None else require_number("eps", eps)
    if extraction == "dbscan" and eps > max_eps:
        raise InputError(f"eps ({eps:g}) cannot be more than max_eps ({max_eps:g}).")
    sites = Sites(space)
    ordering = order_rows(sites, n_samples, max_eps)
    if extraction == "xi":
        valleys = _valleys(ordering, xi, n_samples, least, predecessor_correction)
        along, radii = _innermost(valleys, ordering.reachability[ordering.order], least, predecessor_correction)
    else:
        valleys = np.empty((0, 2), np.int64)
        along = _below(ordering, eps)
        radii = np.full(along.max() + 1, eps)
    # A valley may end among equal rows: they all take the last group that any of them is in.
    by_site = np.full(len(sites.distinct.first), NOISE, np.int32)
    np.maximum.at(by_site, sites.distinct.inverse[ordering.order], along)
    kept = np.unique(by_site[by_site >= 0])
    by_site[by_site >= 0] = np.searchsorted(kept, by_site[by_site >= 0])
    model = Reach(space.keep(sites.distinct.first), by_site, radii[kept])
    return OrderedGroups(by_site[sites.distinct.inverse], ordering, valleys, model)


def _n_rows(name: str, size: float, n_rows: int) -> int:
    if isinstance(size, Integral):
        return require_count(name, size, 2)
    return max(int(require_number(f"{name}, unless it is a whole number,", size, 0, 1) * n_rows), 2)


def _below(ordering: Ordering, eps: float) -> Labels:
    """Labels along the ordering. A row out of reach starts a group if it is a core row, and is noise if not."""
    eps = min(eps, np.finfo(float).max)
    is_far = ordering.reachability[ordering.order] > eps
    is_core = ordering.core_distances[ordering.order] <= eps
    return np.where(is_far & ~is_core, NOISE, np.cumsum(is_far & is_core) - 1).astype(np.int32)


def _valleys(ordering: Ordering, xi: float, patience: int, least: int, correct: bool) -> Indices:
    n_rows = len(ordering.order)
    plot = np.append(ordering.reachability[ordering.order], np.inf)
    places = np.full(n_rows + 1, -1)
    places[ordering.order] = np.arange(n_rows)
    sources = places[ordering.predecessors[ordering.order if correct else slice(0)]]
    with np.errstate(divide="ignore", invalid="ignore"):  # 0 / 0 and inf / inf are flat, as NaN compares false
        drop = plot[:-1] / plot[1:]
        slopes = np.array([drop >= np.divide(1, 1 - xi), drop <= 1 - xi, drop > 1, drop < 1])
    scratch = (np.empty((n_rows, 2), np.int64), np.empty(n_rows))
    room = n_rows
    while True:
        valleys = np.empty((room, 2), np.int64)
        room = find_valleys(plot, slopes, sources, 1 - xi, patience, least, *scratch, valleys)
        if room <= len(valleys):
            return valleys[:room].copy()


def _innermost(valleys: Indices, plot: Vector, least: int, correct: bool) -> tuple[Labels, Vector]:
    """Labels along the ordering for the valleys that hold no other, and the longest step inside each."""
    along = np.full(len(plot), NOISE, np.int32)
    radii = []
    taken = -1
    for start, end in valleys.tolist():
        if start > taken:
            taken = end
            first, last = _without_strays(plot, start, end, least) if correct else (start, end)
            if last - first + 1 >= least:
                along[first : last + 1] = len(radii)
                radii.append(plot[first + 1 : last + 1].max())
    return along, np.array(radii)


def _without_strays(plot: Vector, start: int, end: int, least: int) -> tuple[int, int]:
    """A valley takes in a few rows at either end however far they lie, as long as the next step is longer still."""
    n_few = min(least - 1, (end - start) // 4)
    floor = start + 1 + n_few
    leaps = start + 1 + np.flatnonzero(plot[start + 1 : end + 1] > _STRAY * plot[floor : end + 1 - n_few].max())
    return int(leaps[leaps < floor].max(initial=start)), int(leaps[leaps >= floor].min(initial=end + 1)) - 1
