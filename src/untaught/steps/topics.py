"""Topics as the segments of texts, pictures and vectors."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.order import rank_labels
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.describe.profiles import Profiler
from untaught.describe.timeline import timeline_of
from untaught.findings.topics import Timeline, TopicSummary
from untaught.metrics.agreement import best_jaccards
from untaught.metrics.clusters import members_of
from untaught.neighbors.distinct import dictionary_order
from untaught.steps.draft import Draft
from untaught.steps.segments import SegmentPart, pieces_of
from untaught.steps.stability import FIXED_SEED, RESAMPLED_SHARE
from untaught.verdict.topics import REACH, find_topics
from untaught.verdict.wording import with_n_topics

LEAST_AT_HOME = 0.6  # of the rows, in the group that holds most of their topic: with fewer, the groups are no themes
BLANK = 1e-9  # a blank vector is filled in with the average, which is 0 but for rounding
N_RESAMPLES = 2  # each is a search of its own
MOST_ROWS = 5000  # of a resample, unless the topics need more
ROWS_A_TOPIC = 50


def with_topics(draft: Draft) -> Draft | None:
    """The draft with topics for segments, or None where its groups hold none. Each topic lies in one group."""
    dataset = draft.dataset
    if draft.topics is None:
        return None
    groups = draft.placed["group"]
    axes = np.flatnonzero(draft.topics.any(axis=0))
    cuts = _cuts(dataset.rows, axes, draft.topics, groups)
    if not any(cuts):
        return None
    pieces = pieces_of(cuts, dataset.rows, groups)
    part = dataset.whole.by_size(draft.parts, SegmentPart(cuts, rank_labels(pieces)))
    segments = part.ranks[pieces]
    with stage("Finding topics again"):
        stability = _stability(dataset.rows[:, axes], segments)
    return describe_topics(draft.add(part, {"segment": segments}), dict(enumerate(stability.round(3).tolist())))


def describe_topics(draft: Draft, stability: Mapping[int, float | None]) -> Draft:
    """The profiles of the topics that the draft has placed, given each label's `stability`."""
    groups = draft.placed["group"]
    segments = draft.placed["segment"]
    described = tuple(
        replace(topic, group=int(groups[members[0]]), stability=stability[topic.id])
        for topic, members in zip(_profiler(draft).describe(segments), members_of(segments), strict=True)
    )
    sentence = (
        f"The {counted(int(groups.max()) + 1, 'group')} are broad themes, and hold {counted(len(described), 'topic')}: "
        "those are the segments. The verdict speaks of the themes, and two neighbouring topics may have no gap between "
        "them."
    )
    verdict = draft.findings.verdict
    return draft.add(
        verdict=verdict and replace(verdict, sentence=with_n_topics(verdict.sentence, len(described))),
        segments=described,
        topics=TopicSummary(sentence, _timeline(draft.dataset, segments)),
    )


def _cuts(rows: Matrix, axes: Indices, directions: Matrix, groups: Labels) -> tuple[Centroids | None, ...]:
    """For each group, centres in its topics' directions. One more at 0 takes the blanks."""
    has_content = np.abs(rows[:, axes]).max(axis=1) > BLANK
    centres = directions * REACH * np.sqrt(rows.var(axis=0)[axes].sum())
    counts = np.zeros((len(directions), groups.max() + 1))
    placed = has_content & (groups != NOISE)
    np.add.at(counts, (Centroids(centres).predict(rows)[placed], groups[placed]), 1)
    if counts.max(axis=1).sum() < LEAST_AT_HOME * counts.sum():
        return ()
    blank = np.zeros((int(not has_content[groups != NOISE].all()), rows.shape[1]))
    return tuple(
        _cut(rows[members], np.r_[centres[counts.argmax(axis=1) == group], blank])
        for group, members in enumerate(members_of(groups))
    )


def _cut(rows: Matrix, centres: Matrix) -> Centroids | None:
    """Without the centres that would get too few of the rows to hide them."""
    if len(centres) > 1:
        centres = centres[np.bincount(Centroids(centres).predict(rows), minlength=len(centres)) >= FEWEST_SHARING]
    return Centroids(centres) if len(centres) > 1 else None


def _profiler(draft: Draft) -> Profiler:
    """One that is blind to the other columns: among so many small topics, some would differ in those by chance."""
    rows = draft.dataset.rows
    if draft.topics is None or draft.topics.any(axis=0).all():
        return draft.profiler
    return Profiler(replace(draft.dataset, rows=rows * draft.topics.any(axis=0)))


def _stability(rows: Matrix, topics: Labels) -> Vector:
    """Each topic's mean Jaccard index with its best match among the topics of a resample."""
    in_order = dictionary_order(rows)[0]
    in_order = in_order[topics[in_order] != NOISE]
    size = min(int(RESAMPLED_SHARE * len(in_order)), max(MOST_ROWS, ROWS_A_TOPIC * (topics.max() + 1)))
    rng = generator(FIXED_SEED)
    stability = np.zeros(topics.max() + 1)
    for _ in range(N_RESAMPLES):
        again = find_topics(rows[rng.choice(in_order, size, replace=False)])
        labels = again.predict(rows)[in_order] if again else np.zeros(len(in_order), np.int32)
        stability += best_jaccards(topics[in_order], labels) / N_RESAMPLES
    return stability


def _timeline(dataset: Dataset, segments: Labels) -> Timeline | None:
    """Along the first date that spans several periods."""
    columns = (column for column in dataset.table.columns if column.spec.role == "date")
    return next(filter(None, (timeline_of(column, segments) for column in columns)), None)
