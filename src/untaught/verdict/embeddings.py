"""Groups among texts, pictures and vectors, whose themes nest in each other and spread over many axes.

A view has too few axes to place such rows well, and its valleys lie around the narrowest themes, as one sport is in
the news. So the evidence says whether there are groups and how many at most, and k-means on the main axes draws them:
from whole topics where those are sharp, and otherwise from the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.cluster.kmeans import kmeans
from untaught.core.arrays import Indices, Labels, Matrix, as_slice
from untaught.core.progress import stage
from untaught.features.compaction import unit_length
from untaught.features.origin import Origin
from untaught.metrics.clusters import members_of
from untaught.neighbors.distinct import distinct_rows
from untaught.verdict.evidence.prior import FLOOR
from untaught.verdict.given_k import centroids
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare.dither_categories import LinearMap
from untaught.verdict.prepare.projections import Projection
from untaught.verdict.search import Evidence
from untaught.verdict.topics import Topics, find_topics

KINDS = ("axis", "coordinate")  # of origin
BROAD = 8  # themes, where the finer ones blend
MOST_BROAD = 2 * BROAD  # more are topics, however far apart
MOST_LEFT = 0.4  # the share of the variation inside them up to which fine themes are kept
LEAST_BETWEEN = 0.03  # the share of the axes' variation between groups that are about themes
MOST_BESIDE = 0.25  # the same share for the other columns, up to which they have no part in the themes
N_STARTS = 16  # k-means has many near-equal ways to cut such rows
SHARP = 0.8  # of the links inside topics: requests have 0.85 to 0.9, and news stories, whose topics straddle, 0.75
CLEAR_DROP = 1.7  # from one principal variance to the next: banking77's topics fall by 1.2 at most
N_BLENDS = 6  # times that a topic's average is blended with those that it is linked to, before themes are drawn


@dataclass(frozen=True)
class Themes:
    """`topics` are the directions of the finer topics, if there are any. They are 0 in columns of other kinds."""

    model: PieceModel
    topics: Matrix | None = None


def has_axes(origins: Sequence[Origin] | None) -> bool:
    """Whether the rows hold texts, pictures or vectors."""
    return bool(len(_axis_columns(origins or ())))


def _axis_columns(origins: Sequence[Origin]) -> Indices:
    """The columns of the matrix that stand for texts, pictures or vectors."""
    return np.flatnonzero([origin.kind in KINDS for origin in origins])


def find_themes(evidence: Evidence, origins: Sequence[Origin], k: int | None) -> Themes | None:
    """`k` themes, or as many as the evidence supports, with their topics. None where groups are not about themes."""
    view = evidence.view.projection
    everything = replace(view, axes=np.eye(len(view.mean)))
    sample = evidence.rows[evidence.sample.chosen]
    if k is not None:
        return _of_rows(sample, everything, k)
    found = evidence.found
    axes = _axis_columns(origins)
    if not (found and found.grouping.real) or _share_between(sample[:, as_slice(axes)], found.labels) <= LEAST_BETWEEN:
        return None
    others = [origin.kind not in KINDS and not origin.is_date for origin in origins]
    is_mixed = _share_between(sample[:, others], found.labels) > MOST_BESIDE
    with stage("Finding topics"):
        topics = find_topics(evidence.rows[:, as_slice(axes)])
    projection = everything if is_mixed else _onto(axes, topics.axes if topics else np.eye(len(axes)))
    k = _n_themes(projection.transform(sample), found.grouping.n_groups, topics)
    if topics is None or len(topics.means) <= k:
        return _of_rows(sample, projection, k)
    directions = np.zeros((len(topics.means), sample.shape[1]))
    directions[:, axes] = topics.directions
    if is_mixed or topics.sharpness < SHARP:
        return _of_rows(sample, projection, k, directions)
    return Themes(_of_topics(sample, axes, topics, k), directions)


def themes_of_topics(sample: Matrix, origins: Sequence[Origin], k: int) -> PieceModel | None:
    """`k` themes from the topics of these rows alone, if they have so many."""
    axes = _axis_columns(origins)
    topics = find_topics(sample[:, axes])
    return _of_topics(sample, axes, topics, k) if topics and len(topics.means) > k else None


def _n_themes(rows: Matrix, n_found: int, topics: Topics | None) -> int:
    if n_found <= BROAD:
        return n_found
    if topics and topics.sharpness >= SHARP:
        if n_families := _n_families(topics.means @ topics.whitening):
            return n_families
        if max(n_found, len(topics.means)) <= MOST_BROAD:  # so few need no themes above them
            return n_found
    if n_found > MOST_BROAD and topics and len(topics.means) > MOST_BROAD:
        return BROAD
    is_tight = kmeans(rows, n_found).inertia <= MOST_LEFT * len(rows) * rows.var(axis=0).sum()
    return n_found if is_tight else BROAD


def _n_families(means: Matrix) -> int:
    """How many clear families the topics form, or 0. So many span one direction fewer, and a drop follows those.

    One strong contrast is common, as of shoes with clothes, so two do not count.
    """
    units = unit_length(means)
    variances = np.linalg.svdvals(units - units.mean(axis=0))[1 : min(MOST_BROAD, len(means) // 3)] ** 2
    drops = variances[:-1] / (variances[1:] + FLOOR)
    return int(drops.argmax()) + 3 if drops.max(initial=0) >= CLEAR_DROP else 0


def _of_rows(sample: Matrix, projection: Projection, k: int, topics: Matrix | None = None) -> Themes | None:
    rows = projection.transform(sample)
    if not 1 < k <= len(distinct_rows(rows).first):
        return None
    return Themes(PieceModel.of(sample.shape[1], projection, *centroids(rows, k, N_STARTS), rows), topics)


def _of_topics(sample: Matrix, axes: Indices, topics: Topics, k: int) -> PieceModel:
    """A round Gaussian for each topic. All lie equally far out, so that a row's likeliest is the one that places it."""
    n_topics = len(topics.means)
    volumes = topics.links.sum(axis=1) + FLOOR
    blended = np.linalg.matrix_power(topics.links / volumes[:, None], N_BLENDS) @ topics.means
    themes = kmeans(blended, k, weights=volumes, metric="cosine", n_init=N_STARTS).labels
    projection = _onto(axes, topics.whitening)
    rows = projection.transform(sample)
    directions = unit_length(topics.means @ topics.whitening)
    own = directions[topics.predict(sample[:, axes])]
    reach = np.einsum("ij,ij->i", rows, own).mean()
    variances = np.full(n_topics, np.mean((rows - reach * own) ** 2) + FLOOR)
    pieces = Mixture.of("spherical", np.full(n_topics, 1 / n_topics), reach * directions, variances)
    return PieceModel.of(sample.shape[1], projection, pieces, themes, rows)


def _onto(columns: Indices, axes: Matrix) -> Projection:
    origin = np.zeros(axes.shape[1])
    return Projection((LinearMap(columns, axes, origin),), origin, np.eye(len(origin)))


def _share_between(rows: Matrix, labels: Labels) -> float:
    """The share of the variation that lies between the groups, less what chance puts there."""
    centred = rows - rows.mean(axis=0)
    total = np.einsum("ij,ij->i", centred, centred).sum(dtype=np.float64)
    between = sum(np.square(centred[own].sum(axis=0)).sum() / len(own) for own in members_of(labels) if len(own))
    return float(between / total - labels.max() / len(rows)) if total else 0.0
