"""Trying several numbers of groups: the elbow curve, and the choice among them."""

from collections.abc import Callable, Sequence

import numpy as np

from untaught.cluster.sweep import sweep
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.seeds import generator
from untaught.core.wording import listed
from untaught.findings.pictures import Elbow
from untaught.metrics.clusters import members_of
from untaught.neighbors.distinct import distinct_rows
from untaught.reduce.span import in_own_span
from untaught.verdict.prepare.dither_numbers import FEW_LEVELS

MOST_ROWS = 10_000
REACHES = (10, 20, 40)  # the largest k tried, and how that grows while the best is at the edge
MOST_PILES = 300
PEAK = 0.05  # the share by which scores must fall past a large k for it to be a peak
FEWEST_IN_GROUP = 10  # on average, for a reach past the first
NO_PROOF = "Neither curve shows that groups are real: both bend and peak on pure noise too."

Scorer = Callable[[range], tuple[Sequence[Labels], Vector]]  # the labels and the score for each k of a range from 1


def some_rows(n_rows: int, seed: int, most: int = MOST_ROWS) -> Indices:
    """The rows on which to try each k."""
    return np.arange(n_rows) if n_rows <= most else np.sort(generator(seed).choice(n_rows, most, replace=False))


def scored_rows(rows: Matrix, k: int | None, seed: int, most: int = MOST_ROWS) -> Indices:
    """The rows whose silhouettes choose k. A pile of equal rows scores 1 alone, so among few rows each counts once."""
    some = some_rows(len(rows), seed, most)
    first = distinct_rows(rows[some]).first
    is_piled = REACHES[0] < len(first) <= min(MOST_PILES, len(some) / 2)
    return some[np.sort(first)] if k is None and is_piled else some


def choose_k(rows: Matrix, scorer: Scorer, score_name: str, k: int | None) -> Elbow:
    """Score each k on `rows`, and take the highest unless `k` is given."""
    n_distinct = len(distinct_rows(rows).first)
    for reach in (min(each, max(len(rows) // FEWEST_IN_GROUP, REACHES[0])) for each in REACHES):
        past_given = min((k or 0) + 2, REACHES[-1])
        largest = min(max(reach, past_given), n_distinct, max(len(rows) // 2, 2))
        ks = range(1, largest + 1)
        labellings, scores = scorer(ks)
        ranked = [ks[at] for at in np.argsort(-scores, kind="stable") if not np.isnan(scores[at])] or [1]
        if k or ranked[0] < reach - 1 or reach >= len(rows) // FEWEST_IN_GROUP:
            break
    left = np.array([_spread(rows, labels) for labels in labellings])
    left /= left[0] or 1
    if k is None and _keeps_rising(rows, scores, ranked[0]):
        first = left[: REACHES[0]]
        bend = max(int(np.argmax(np.linspace(first[0], first[-1], len(first)) - first)) + 1, 2)
        note = (
            f"{score_name} keeps rising with k, as each combination of a few levels is a pile of its own. "
            f"The elbow is at k = {bend}. {NO_PROOF}"
        )
        return Elbow(tuple(ks), left, scores, score_name, bend, note)
    runners_up = f", then at {listed([str(each) for each in ranked[1:3]])}" if len(ranked) > 1 else ""
    note = f"{score_name} is best at k = {ranked[0]}{runners_up}. {NO_PROOF}"
    return Elbow(tuple(ks), left, scores, score_name, k or ranked[0], note)


def _keeps_rising(rows: Matrix, scores: Vector, best: int) -> bool:
    """Whether the scores have no peak, on rows whose spread comes largely from columns of a few levels."""
    falls = len(scores) > best + 1 and scores[-2:].mean() < (1 - PEAK) * scores[best - 1]
    if best < REACHES[0] - 1 or falls:
        return False
    is_coarse = np.count_nonzero(np.diff(np.sort(rows, axis=0), axis=0), axis=0) < FEW_LEVELS
    return bool(rows.var(axis=0) @ is_coarse > rows.var(axis=0).sum() / 3)


def kmeans_elbow(rows: Matrix, k: int | None, metric: str, seed: int, most_rows: int = MOST_ROWS) -> Elbow:
    """By the silhouette of k-means."""
    sample = rows[scored_rows(rows, k, seed, most_rows)]
    if k is not None and metric == "euclidean":  # to choose k, the columns' own levels are needed
        sample = in_own_span(sample)

    def scorer(ks: range) -> tuple[list[Labels], Vector]:
        tried = sweep(sample, ks, metric=metric, seed=seed)
        return [fit.labels for fit in tried.fits], tried.silhouettes

    return choose_k(sample, scorer, "Silhouette", k)


def _spread(rows: Matrix, labels: Labels) -> float:
    return sum(float(rows[members].var(axis=0).sum()) * len(members) for members in members_of(labels) if len(members))
