"""Which view of a table shows its groups best."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Indices, Matrix
from untaught.core.pool import run_tasks
from untaught.verdict.border_profiles import neighbouring
from untaught.verdict.correlation_check import is_only_correlation
from untaught.verdict.decide import Grouping, find_groups
from untaught.verdict.evidence.linking import components
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.prepare.projections import MOST_DIMENSIONS, View
from untaught.verdict.projection_check import is_projection_artefact

LEVELS_EXPLAINED = 0.03  # of the categories' variance, beyond chance, by groups that they take part in
# Borders with more of the lower side's density than this have no valley. Categories that go together leave dips.
FLAT = 0.75
FLAT_WITH_LEVELS = 0.4
BLEND_COST = 0.2  # nats: of two views with the same valleys, the one that claims no more wins
BLEND_WORTH = 0.2  # of the entropy of groups that all blend, so that they outweigh a few stray rows
WIDE_BONUS = 0.2  # nats: fewer axes lose what keeps many curved sheets whole, and then cut them


class Merit(NamedTuple):
    """Real groups come first; then those that the categories take part in; then those that tell the most apart."""

    real: bool
    with_levels: bool
    nats: float


def best_view(views: Sequence[View], rows: Matrix, caution: float) -> tuple[View, Grouping]:
    """A view is searched, and then checked for artefacts, only while it could still win."""
    merits = [Merit(True, view.levels is not None, np.inf) for view in views]
    groupings: dict[int, Grouping] = {}
    while True:
        leaders = [at for at, merit in enumerate(merits) if merit == max(merits)]
        first = leaders[0]
        if first not in groupings:
            searches = [partial(find_groups, Measurements(views[at].rows), caution) for at in leaders]
            changed = dict(zip(leaders, run_tasks(searches, "Looking for groups"), strict=True))
        elif _is_artefact(views[first], groupings[first], rows, caution):
            changed = {first: replace(groupings[first], real=False)}
        else:
            return views[first], groupings[first]
        groupings |= changed
        if len(views) > 1:
            for at, grouping in changed.items():
                merits[at] = _merit(views[at], grouping)


def _is_artefact(view: View, grouping: Grouping, rows: Matrix, caution: float) -> bool:
    return is_projection_artefact(view, grouping, caution) or is_only_correlation(view, grouping, rows, caution)


def _merit(view: View, grouping: Grouping) -> Merit:
    """Blends come and go with the view and the sample, so groups count as one until a valley parts them."""
    parted = _between_valleys(view, grouping) if grouping.real else grouping.labels
    nats = _entropy(parted) + WIDE_BONUS * (view.rows.shape[1] > MOST_DIMENSIONS and parted.max() >= 3)
    if parted.max() < grouping.labels.max():
        nats = max(nats - BLEND_COST, BLEND_WORTH * _entropy(grouping.labels))
    return Merit(grouping.real, view.levels is not None and _follow(view.levels, parted), nats)


def _between_valleys(view: View, grouping: Grouping) -> Indices:
    """The labels, with groups joined across the borders that have no valley."""
    present, labels = np.unique(grouping.labels, return_inverse=True)
    pairs = np.array(neighbouring(view.rows, grouping.measured.graph, labels), np.int64).reshape(-1, 2)
    depths = np.array([grouping.valley(*pair).depth for pair in present[pairs].tolist()])
    return components(pairs[depths > (FLAT if view.levels is None else FLAT_WITH_LEVELS)], len(present))[labels]


def _follow(levels: Matrix, labels: Indices) -> bool:
    """Whether the categories differ between the groups."""
    sizes = np.bincount(labels)
    levels = levels - levels.mean(axis=0)
    sums = np.array([np.bincount(labels, column) for column in levels.T])
    explained = (sums**2 / np.maximum(sizes, 1)).sum() / (levels**2).sum()
    return bool(explained > LEVELS_EXPLAINED + 2 * len(sizes) / len(labels))


def _entropy(labels: Indices) -> float:
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(-shares @ np.log(shares))
