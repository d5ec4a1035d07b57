from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics as peer
from sklearn.datasets import make_circles

from tests.samples import UNIX_TIME, blobs
from untaught import InputError, metrics

seeds = st.integers(0, 999)
INTERNAL = [
    metrics.compactness,
    metrics.separation,
    metrics.davies_bouldin_score,
    metrics.calinski_harabasz_score,
    metrics.dunn_score,
    metrics.dbcv_score,
]


def naive_dbcv(rows, labels):
    """The paper's definitions, with tied edges going to the shorter."""
    distances, core, inner, sparseness = cdist(rows, rows), np.zeros(len(rows)), {}, {}
    for label in set(labels):
        own = np.flatnonzero(labels == label)
        for row in own:
            core[row] = np.mean(distances[row, own[own != row]] ** -rows.shape[1]) ** (-1 / rows.shape[1])
    reach = np.maximum(distances, np.maximum.outer(core, core))
    for label in set(labels):
        own = np.flatnonzero(labels == label)
        ends = own[np.transpose(minimum_spanning_tree((reach + 1e-11 * distances)[np.ix_(own, own)]).nonzero())]
        inner[label] = [row for row in own if (ends == row).sum() > 1]
        between_inner = [reach[a, b] for a, b in ends if a in inner[label] and b in inner[label]]
        sparseness[label] = max(between_inner or [reach[a, b] for a, b in ends])
    total = 0
    for label, own in inner.items():
        apart = min(reach[np.ix_(own, other)].min() for key, other in inner.items() if key != label)
        total += np.mean(labels == label) * (apart - sparseness[label]) / max(apart, sparseness[label])
    return total


@given(seed=seeds, n_columns=st.integers(1, 5), gap=st.floats(0, 6))
def test_scores_equal_scikit_learn_and_brute_force(seed, n_columns, gap):
    rows, labels = blobs(20, n_columns, 3, gap, seed)
    parts = [rows[labels == label] for label in range(3)]
    centres = np.array([part.mean(axis=0) for part in parts])
    wanted = [
        np.linalg.norm(rows - centres[labels], axis=1).mean(),
        pdist(centres).min(),
        peer.davies_bouldin_score(rows, labels),
        peer.calinski_harabasz_score(rows, labels),
        min(cdist(*pair).min() for pair in combinations(parts, 2)) / max(pdist(part).max() for part in parts),
        naive_dbcv(rows, labels),
    ]
    assert [score(rows, labels) for score in INTERNAL] == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("score", INTERNAL)
def test_offset_order_names_and_noise_do_not_matter(score):
    rng = np.random.default_rng(0)
    rows, labels = blobs(40, gap=5)
    noisy, named = np.r_[rows, rng.uniform(-9, 20, (30, 2))], np.array([*"abc", None])[np.r_[labels, [-1] * 30]]
    order = rng.permutation(150)
    assert score(noisy[order] + UNIX_TIME, named[order]) == pytest.approx(score(rows, labels), rel=1e-4)


@pytest.mark.parametrize("score", INTERNAL[2:])
def test_ratios_do_not_depend_on_the_unit(score):
    rows, labels = blobs(30, 60, gap=1)
    assert score(rows * 1e-30, labels) == pytest.approx(score(rows * 1e30, labels))


@pytest.mark.parametrize("score", INTERNAL)
def test_duplicates_and_one_row_clusters_have_a_score(score):
    assert np.isfinite(score([[0, 0]] * 5 + [[0, 1], [8, 8], [8, 9], [30, 0]], [0] * 6 + [1, 1, 2]))


@pytest.mark.parametrize("score", INTERNAL[1:])
def test_one_cluster_is_refused(score):
    with pytest.raises(InputError, match="at least 2 clusters"):
        score([[0], [1], [2]], [0, 0, -1])


def test_dbcv_prefers_rings_where_the_silhouette_prefers_halves():
    rows, rings = make_circles(400, factor=0.4, noise=0.03, random_state=0)
    halves = rows[:, 0] > 0
    assert metrics.dbcv_score(rows, rings) > 0 > metrics.dbcv_score(rows, halves)
    assert metrics.silhouette_score(rows, rings) < metrics.silhouette_score(rows, halves)


def test_compare_gives_the_textbook_figures():
    """Manning, Raghavan and Schütze, Introduction to Information Retrieval, figure 16.4."""
    found = metrics.compare([*"xxxxxo", *"xooood", *"xxddd"], [0] * 6 + [1] * 6 + [2] * 5)
    assert (round(found["purity"], 2), round(found["nmi"], 2)) == (0.71, 0.36)
    assert found["f_measure"] == pytest.approx((8 * 10 / 14 + 5 * 8 / 11 + 4 * 6 / 9) / 17)


def test_calling_rows_noise_earns_nothing():
    found = metrics.compare([0, 0, 1, 1, -1], [-1, -1, -1, -1, 0])
    assert (found["ari"], found["purity"], found["f_measure"], found["coverage"]) == (0, 0, 0, 0)


def test_readings_follow_the_values_and_admit_a_sample():
    rows, labels = blobs(1800)
    good, bad = metrics.describe(rows, labels), metrics.describe(rows[::20], np.arange(270) % 3)
    assert "much nearer" in good["silhouette"].reading
    assert "sample of 5,000 rows" in good["dbcv"].reading
    assert "no nearer" in bad["silhouette"].reading
    assert "not denser" in bad["dbcv"].reading
    assert "sample" not in bad["dbcv"].reading


@pytest.mark.parametrize("truth", [[-1, -1, 1, 1, np.nan], [-1, -1, 1, 1, None], np.array([-1, -1, 1, 1, None])])
def test_minus_one_stays_a_class_beside_one_where_some_labels_are_missing(truth):
    assert metrics.compare(truth, [0, 1, 2, 2, 2]) == metrics.compare([0, 0, 1, 1], [0, 1, 2, 2])
