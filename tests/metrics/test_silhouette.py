import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics as reference

from tests.samples import UNIX_TIME, blobs
from untaught import InputError, threads
from untaught.metrics import silhouette, silhouette_samples, silhouette_score
from untaught.metrics.silhouette import mean_silhouettes
from untaught.neighbors.space import make_space


def by_definition(rows, labels):
    return reference.silhouette_samples(cdist(rows, rows), labels, metric="precomputed")


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "l1", "cosine", "chebyshev"])
@given(n_rows=st.integers(8, 200), n_columns=st.integers(2, 20), k=st.integers(2, 7), seed=st.integers(0, 99))
def test_equals_scikit_learn(metric, n_rows, n_columns, k, seed):
    rng = np.random.default_rng(seed)
    rows, labels = rng.normal(size=(n_rows, n_columns)), np.r_[0, 1, rng.integers(k, size=n_rows - 2)]
    want = reference.silhouette_samples(rows, labels, metric=metric)
    np.testing.assert_allclose(silhouette_samples(rows, labels, metric=metric), want, atol=1e-9)


@pytest.mark.parametrize(
    ("dtype", "offset", "unit"),
    [(np.float64, UNIX_TIME, 1), (np.float64, 0, 1e-200), (np.float32, 5e4, 1), (np.float32, 0, 1e30)],
)
def test_offset_and_units_do_not_matter(dtype, offset, unit):
    rows, labels = blobs(gap=3)
    moved = (rows * unit + offset).astype(dtype)
    want = by_definition((moved.astype(float) - offset) / unit, labels)
    np.testing.assert_allclose(silhouette_samples(moved, labels), want, atol=1e-6)


@pytest.mark.parametrize(("dtype", "far"), [(np.float64, 1e12), (np.float32, 3e38)])
def test_near_clusters_stay_resolved_beside_a_far_one(dtype, far):
    rows, labels = blobs(40, gap=3)
    rows[labels == 2] += far
    rows = rows.astype(dtype)
    np.testing.assert_allclose(silhouette_samples(rows, labels), by_definition(rows, labels), atol=1e-9)


@pytest.mark.parametrize(("offset", "far", "tolerance"), [(UNIX_TIME, 0, 1e-6), (0, 1e9, 1e-12), (0, 1e60, 1e-12)])
def test_large_float64_tables_are_rounded_only_where_it_is_harmless(monkeypatch, offset, far, tolerance):
    monkeypatch.setattr(silhouette, "_FLOAT32_FROM_WORK", 0)
    rows, labels = blobs(60, n_groups=5, gap=3)
    rows[labels >= 3] += far
    rows += offset
    np.testing.assert_allclose(silhouette_samples(rows, labels), by_definition(rows, labels), atol=tolerance, rtol=0)


def test_noise_is_left_out_whatever_the_type_of_the_labels():
    rows, labels = blobs(30, gap=3)
    want = by_definition(rows[10:], labels[10:])
    names = [None] * 5 + [-1] * 5 + [f"group {label}" for label in labels[10:]]
    numbers = np.r_[np.full(10, -1), labels[10:] * 7]
    nullable = pd.Series([None] * 10 + names[10:], dtype="string")
    for given_labels in (numbers, np.where(numbers < 0, np.nan, numbers), names, nullable):
        widths = silhouette_samples(rows, given_labels)
        assert np.isnan(widths[:10]).all()
        np.testing.assert_allclose(widths[10:], want)
        assert silhouette_score(rows, given_labels) == pytest.approx(want.mean())


def test_distances_may_come_from_a_matrix_a_function_or_sparse_rows():
    rows, labels = blobs(15, gap=2)
    labels[::7] = -1
    want = silhouette_samples(rows, labels)
    np.testing.assert_allclose(silhouette_samples(cdist(rows, rows), labels, metric="precomputed"), want)
    np.testing.assert_allclose(silhouette_samples(rows, labels, metric=lambda a, b: np.hypot(*(a - b))), want)
    np.testing.assert_allclose(silhouette_samples(sparse.csr_array(rows), labels, metric="minkowski", p=2), want)


@pytest.mark.parametrize("name", ["gower", "manhattan", "cosine"])
def test_a_fitted_metric_serves(name):
    rows, labels = blobs(15, 3, gap=2)
    rows[4, 1] = np.nan if name == "gower" else 0
    space = make_space(rows, name)
    want = reference.silhouette_samples(space.block(), labels, metric="precomputed")
    np.testing.assert_allclose(silhouette_samples(rows, labels, metric=space.metric), want)


def test_one_row_clusters_and_equal_rows_score_zero():
    assert silhouette_score(np.arange(5.0)[:, None], np.arange(5)) == 0
    assert silhouette_score(np.ones((6, 2)), [0, 0, 0, 1, 1, 1]) == 0


def test_a_sample_keeps_a_tiny_cluster_and_does_not_overweigh_it():
    rows = np.r_[blobs(3000, 2, 1)[0], blobs(4, 2, 1)[0] * 40 + 50]
    labels = np.r_[np.zeros(3000, int), np.ones(4, int)]
    exact = silhouette_score(rows, labels)
    for seed in range(3):
        assert silhouette_score(rows, labels, sample_size=100, random_state=seed) == pytest.approx(exact, abs=0.01)


def test_one_pass_scores_several_labellings():
    rows, _ = blobs(700, gap=3)
    labellings = [np.digitize(rows[:, k % 2], np.linspace(0, 6, k)).astype(np.int32) for k in range(1, 30)]
    want = [silhouette_score(rows, labels) for labels in labellings]
    np.testing.assert_allclose(mean_silhouettes(rows, labellings, "euclidean", None, 0), want, atol=1e-12)
    np.testing.assert_allclose(mean_silhouettes(rows, labellings, "euclidean", 1000, 0), want, atol=0.03)


def test_threads_do_not_change_a_bit():
    rows, labels = blobs(1200, gap=2)
    with threads(1):
        alone = silhouette_samples(rows, labels)
    with threads(3):
        np.testing.assert_array_equal(silhouette_samples(rows, labels), alone)


@pytest.mark.parametrize(("labels", "words"), [([0, 0, -1], "at least 2 clusters"), ([0, 1], "one label a row")])
def test_unusable_labels_are_refused(labels, words):
    with pytest.raises(InputError, match=words):
        silhouette_score(np.eye(3), labels)
