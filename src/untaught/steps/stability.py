"""How well each group comes back in resamples (Hennig 2007). A continuum can be cut stably too: this proves nothing."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from untaught.cluster.kmeans import kmeans
from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.seeds import generator
from untaught.features.origin import Origin
from untaught.metrics.agreement import best_jaccards
from untaught.metrics.clusters import sample_of_each
from untaught.steps.methods.clustering import Refit
from untaught.verdict.auto import AutoFit
from untaught.verdict.class_search import ClassSearch
from untaught.verdict.decide import BESIDE_GAPS, find_groups, tiles
from untaught.verdict.embeddings import themes_of_topics
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.evidence.saddle_test import regions_between
from untaught.verdict.given_k import with_k
from untaught.verdict.prepare.sample import FEWEST_ROWS
from untaught.verdict.search import BY_CLASSES

# Where no way of slicing is best, a seed would pick one. Rows go in the order of their values, and so decide alone.
FIXED_SEED = 0
RESAMPLED_SHARE = 2 / 3  # drawn without replacement, as copies of a row would pass for dense spots
N_RESAMPLES = 3  # each is a search of its own
MOST_ROWS = 500
ROWS_A_GROUP = 40
MOST_ROWS_FOR_KMEANS = 2000
MOST_ROWS_FOR_DENSITY = 10_000
MOST_SEARCHED_GROUPS = 30


def group_stability(fit: AutoFit, origins: Sequence[Origin]) -> Vector:
    """For each of the fit's labels, the mean Jaccard index with its best match among as many groups of a resample."""
    evidence = fit.evidence
    labels = fit.labels[evidence.sample.chosen]
    k = int(fit.labels.max()) + 1
    if k == 1:
        return np.ones(1)
    by_kmeans = fit.method == "k-means" or k > MOST_SEARCHED_GROUPS
    most = max(MOST_ROWS_FOR_KMEANS if by_kmeans else MOST_ROWS, ROWS_A_GROUP * k)
    size = min(int(np.ceil(RESAMPLED_SHARE * len(labels))), most)
    rng = generator(FIXED_SEED)
    stability = np.zeros(k)
    rows = evidence.rows[evidence.sample.chosen]
    placed = cache(lambda by_model: (fit.model if by_model else evidence.view).projection.transform(rows))
    with serial_blas():
        for _ in range(N_RESAMPLES):
            some = sample_of_each(labels, size, rng)
            is_plain = by_kmeans or size < max(FEWEST_ROWS, 2 * k)
            again = _found_again(fit, origins, rows, placed, some, min(k, size), is_plain)
            stability[: labels.max() + 1] += best_jaccards(labels, again) / N_RESAMPLES
    return stability


def method_stability(labels: Labels, refit: Refit, *, is_told_k: bool) -> Vector | None:
    """The same for a named method, among the rows of each resample. Noise matches no group.

    A method that follows density needs two thirds of the rows, so there is no figure where those are too many.
    """
    k = int(labels.max()) + 1
    size = int(np.ceil(RESAMPLED_SHARE * len(labels)))
    if is_told_k:
        size = min(size, max(MOST_ROWS_FOR_KMEANS, ROWS_A_GROUP * k))
    if size < k or (not is_told_k and len(labels) > MOST_ROWS_FOR_DENSITY):
        return None
    rng = generator(FIXED_SEED)
    matches = np.zeros(k + 1)
    n_drawn = np.zeros(k + 1)
    for _ in range(N_RESAMPLES):
        some = sample_of_each(labels, size, rng) if is_told_k else rng.choice(len(labels), size, replace=False)
        again = refit(some)
        again = np.where(again == NOISE, again.max() + 1 + np.arange(size), again)
        drawn, own = np.unique(labels[some] + 1, return_inverse=True)
        matches[drawn] += best_jaccards(own.astype(np.int32), again)
        n_drawn[drawn] += 1
    return (matches / np.maximum(n_drawn, 1))[1:]


def _found_again(
    fit: AutoFit,
    origins: Sequence[Origin],
    rows: Matrix,
    placed: Callable[[bool], Matrix],
    some: Indices,
    k: int,
    by_kmeans: bool,
) -> Labels:
    """The groups of the evidence's `rows`, by a fit to `some` of them. The view of the table stays as it is."""
    evidence = fit.evidence
    if fit.method == BY_CLASSES and (search := ClassSearch.of(rows[some], origins)) and (model := search.with_k(k)):
        return model.predict(rows)
    has_topics = fit.draws_themes and len(fit.model.groups) > k
    if has_topics and (model := themes_of_topics(rows[some], origins, k)):
        return model.predict(rows)
    points = placed(by_kmeans)
    if by_kmeans:
        return kmeans(points[some], k).model.predict(points)
    measured = Measurements(evidence.view.rows[some])
    regions = regions_between(measured.passes, BESIDE_GAPS.valley)
    if len(regions.strengths) == k:  # valleys alone part as many, which spares the search for pieces
        mixture, groups = tiles(measured, regions.labels)
    else:
        (mixture, groups), _ = with_k(find_groups(measured), k, rows[some])
    return groups[mixture.predict(points)]
