"""Groups among texts and pictures, whose themes nest in each other and spread over many axes.

A view has too few axes to place such rows well, and its valleys lie around the narrowest themes, as one sport is in
the news. So the evidence says whether there are groups and how many at most, and k-means on every axis draws them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from untaught.cluster.kmeans import kmeans
from untaught.core.arrays import Labels, Matrix
from untaught.features.origin import Origin
from untaught.metrics.clusters import members_of
from untaught.neighbors.distinct import distinct_rows
from untaught.verdict.given_k import centroids
from untaught.verdict.model import PieceModel
from untaught.verdict.search import Evidence

BROAD = 8  # themes, where the finer ones blend
MOST_LEFT = 0.4  # the share of the variation inside them up to which fine themes are kept
LEAST_BETWEEN = 0.03  # the share of the axes' variation between groups that are about themes
N_STARTS = 16  # k-means has many near-equal ways to cut such rows


def has_axes(origins: Sequence[Origin] | None) -> bool:
    """Whether the rows hold texts or pictures."""
    return any(origin.kind == "axis" for origin in origins or ())


def theme_model(evidence: Evidence, origins: Sequence[Origin], k: int | None) -> PieceModel | None:
    """`k` themes, or as many as the evidence supports. None where the groups are not about themes."""
    found = evidence.found
    view = evidence.view.projection
    projection = replace(view, axes=np.eye(len(view.mean)))
    rows = projection.transform(evidence.rows[evidence.sample.chosen])
    if k is None:
        k = found.grouping.n_groups if found and found.grouping.real else 1
        if found and not _differ_in_axes(evidence.rows[evidence.sample.chosen], origins, found.labels):
            return None
        if k > BROAD and kmeans(rows, k).inertia > MOST_LEFT * len(rows) * rows.var(axis=0).sum():
            k = BROAD
    if not 1 < k <= len(distinct_rows(rows).first):
        return None
    return PieceModel.of(evidence.rows.shape[1], projection, *centroids(rows, k, N_STARTS), rows)


def _differ_in_axes(rows: Matrix, origins: Sequence[Origin], labels: Labels) -> bool:
    axes = rows[:, [origin.kind == "axis" for origin in origins]]
    within = sum(axes[members].var(axis=0).sum() * len(members) for members in members_of(labels) if len(members))
    return bool(within < (1 - LEAST_BETWEEN - labels.max() / len(rows)) * axes.var(axis=0).sum() * len(rows))
