import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import InputError, threads
from untaught.cluster.medoids import kmedoids
from untaught.neighbors.space import make_space


def assert_no_swap_helps(distances, fit):
    to_medoids = distances[:, fit.medoids]
    assert fit.inertia == pytest.approx(to_medoids.min(axis=1).sum())
    np.testing.assert_allclose(to_medoids[np.arange(len(distances)), fit.labels], to_medoids.min(axis=1), atol=1e-12)
    for leaving in range(len(fit.medoids)):
        rest = np.delete(to_medoids, leaving, axis=1).min(axis=1, keepdims=True, initial=np.inf)
        assert np.minimum(distances, rest).sum(axis=0).min() >= fit.inertia * (1 - 1e-9)


@given(size=st.integers(3, 250), n_columns=st.integers(1, 12), k=st.integers(1, 9), seed=st.integers(0, 99))
def test_no_swap_helps(size, n_columns, k, seed):
    rows, _ = blobs(size, n_columns, gap=2, seed=seed)
    fit = kmedoids(make_space(rows), k, seed=seed)
    assert_no_swap_helps(cdist(rows, rows), fit)
    assert np.array_equal(fit.model.predict(rows), fit.labels)


def test_no_swap_helps_on_public_sets(public_data):
    paths = sorted((public_data / "clusters").glob("*.npz"))
    assert paths
    for path in paths:
        with np.load(path) as stored:
            rows, k = stored["X"][:: -(-len(stored["X"]) // 700)].astype(float), int(stored["labels"][0].max())
        assert_no_swap_helps(cdist(rows, rows), kmedoids(make_space(rows), k))


@pytest.mark.parametrize("metric", ["cosine", "haversine", "jaccard", "gower", "precomputed", "function", "wide"])
def test_every_kind_of_distance(metric):
    rows = blobs(90, {"haversine": 2, "wide": 150}.get(metric, 7), 1)[0] / 4
    data = {"jaccard": rows > 0, "precomputed": cdist(rows, rows).astype(np.float32)}.get(metric, rows)
    space = make_space(data, {"function": lambda x, y: abs(x - y).sum(), "wide": "euclidean"}.get(metric, metric))
    fit = kmedoids(space, 4)
    assert_no_swap_helps(space.block(), fit)
    assert np.array_equal(fit.model.predict(data), fit.labels)
    np.testing.assert_allclose(fit.model.distances(data), space.block(others=fit.medoids))


def test_tight_groups_very_far_apart_get_their_best_medoids():
    rows, _ = blobs(200, 2, 2, gap=1e12)
    assert_no_swap_helps(cdist(rows, rows), kmedoids(make_space(rows), 2))


@pytest.mark.parametrize("sample_size", [None, 200])
def test_order_offset_units_and_threads_change_nothing(sample_size):
    rng = np.random.default_rng(0)
    rows, order = rng.integers(14, size=(2500, 3)).astype(float), rng.permutation(2500)
    want = kmedoids(make_space(rows), 7, sample_size=sample_size)
    with threads(1):
        got = kmedoids(make_space((rows[order] + UNIX_TIME) * 2.0**-40), 7, sample_size=sample_size)
    assert np.array_equal(got.labels, want.labels[order])
    assert got.inertia * 2.0**40 == want.inertia


def test_weights_act_as_repeats():
    rows, _ = blobs(gap=2)
    counts = np.random.default_rng(0).integers(4, size=len(rows))
    rows[counts == 0] += 1e4
    weighted, repeated = kmedoids(make_space(rows), 4, weights=counts), kmedoids(make_space(rows.repeat(counts, 0)), 4)
    assert np.array_equal(weighted.labels.repeat(counts), repeated.labels)
    assert weighted.inertia == pytest.approx(repeated.inertia)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_more_clusters_than_distinct_rows(metric):
    labels = np.tile(np.arange(3), 20)
    rows = np.c_[labels * 0.1, labels * 0.7]
    fit = kmedoids(make_space(cdist(rows, rows) if metric == "precomputed" else rows, metric), 5)
    assert same_partition(fit.labels, labels)
    assert (fit.inertia, len(fit.medoids)) == (0, 3)


def test_a_sample_comes_close_and_finds_a_small_far_group():
    rows, labels = blobs(2000, 4)
    rows[:3], labels[:3] = rows[:3] - 5000, 3
    exact, sampled = (kmedoids(make_space(rows), 4, sample_size=size) for size in (None, 300))
    assert sampled.sampled
    assert not exact.sampled
    assert same_partition(sampled.labels, labels)
    assert sampled.inertia == pytest.approx(exact.inertia, rel=1e-3)


def test_a_given_start_keeps_its_order():
    rows, labels = blobs()
    assert np.array_equal(kmedoids(make_space(rows), 3, init=[250, 150, 50]).labels, 2 - labels)
    assert kmedoids(make_space(rows), 3, init=[2, 1, 0], max_iter=0).medoids.tolist() == [2, 1, 0]


def test_more_starts_are_no_worse():
    space = make_space(blobs(200, 6, 1)[0])
    assert kmedoids(space, 9, n_init=8).inertia < kmedoids(space, 9).inertia


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 4}, "too few rows"),
        ({"init": [0, 0]}, "init"),
        ({"init": "build"}, "init"),
        ({"sample_size": 1}, "sample"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(InputError, match=words):
        kmedoids(make_space(np.eye(3)), **{"k": 2, **options})
