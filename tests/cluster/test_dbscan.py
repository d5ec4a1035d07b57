import numpy as np
import pytest
import sklearn.cluster
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tests.neighbors.shapes import NORMS, all_distances, tables
from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import threads
from untaught.cluster.dbscan import dbscan
from untaught.neighbors.space import make_space


def naive(rows, distances, eps, min_samples, weights):
    near = distances <= eps
    core = np.flatnonzero((near @ weights >= min_samples) & (weights > 0))
    if len(core) == 0:
        return core, np.full(len(rows), -1)
    groups = connected_components(near[np.ix_(core, core)])[1]
    by_value = np.lexsort(rows[core].T[::-1])
    nearest = by_value[distances[:, core[by_value]].argmin(axis=1)]
    return core, np.where(near[:, core].any(axis=1), groups[nearest], -1)


@settings(max_examples=200)
@given(
    tables(),
    st.sampled_from([*NORMS, "hamming"]),
    st.sampled_from([5, 1, 2, 30]),
    st.sampled_from([0.5, 0.1, 0.9, 1.0]),
    st.booleans(),
)
def test_matches_brute_force_with_a_pair_at_exactly_eps(rows, metric, min_samples, share, weighted):
    distances = all_distances(rows, rows, metric)
    reach = np.sort(distances, axis=1)[:, min(min_samples, len(rows) - 1)]
    eps = np.quantile(reach, share, method="lower") or 1e-40
    weights = (np.arange(len(rows)) + 1) % 4 if weighted else np.ones(len(rows))
    core, labels = naive(rows, distances, eps, min_samples, weights)
    fit = dbscan(make_space(rows, metric), eps, min_samples, weights if weighted else None)
    assert np.array_equal(fit.core_rows, core)
    assert np.array_equal(fit.labels, labels)
    assert np.array_equal(fit.model.predict(rows), labels)


def test_core_rows_and_noise_match_scikit_learn_on_public_sets(public_data):
    for path in sorted((public_data / "clusters").glob("*.npz")):
        rows = np.load(path)["X"].astype(float)
        eps = 1.0001 * np.quantile(np.sort(all_distances(rows[::20], rows), axis=1)[:, 5], 0.7)
        ours, theirs = dbscan(make_space(rows), eps), sklearn.cluster.DBSCAN(eps, algorithm="kd_tree").fit(rows)
        assert np.array_equal(ours.core_rows, theirs.core_sample_indices_), path.stem
        assert np.array_equal(ours.labels[ours.core_rows], theirs.labels_[ours.core_rows]), path.stem
        assert np.array_equal(ours.labels < 0, theirs.labels_ < 0), path.stem


@pytest.mark.parametrize(("n_columns", "eps"), [(2, 0.02), (5, 0.6), (13, 2.0), (24, 3.9)])
def test_many_blocks_on_many_threads(n_columns, eps):
    rows = np.random.default_rng(0).normal(size=(60_000 // n_columns, n_columns))
    theirs = sklearn.cluster.DBSCAN(eps).fit(rows)
    with threads(4):
        ours = dbscan(make_space(rows), eps)
    with threads(1):
        assert same_partition(dbscan(make_space(rows[::-1]), eps).labels[::-1], ours.labels)
    assert np.array_equal(ours.core_rows, theirs.core_sample_indices_)
    assert np.array_equal(ours.labels[ours.core_rows], theirs.labels_[ours.core_rows])


def test_bursts_at_unix_time():
    times = UNIX_TIME + np.array([[0], [0.125], [0.25], [2], [2.125]])
    assert dbscan(make_space(times), 0.125, 2).labels.tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("step", [1, -1])
def test_a_border_row_joins_its_nearest_core_row(step):
    rows = np.array([[0], [2], [4], [6], [15], [23], [26], [28], [30]])
    assert same_partition(dbscan(make_space(rows[::step]), 9, 4).labels[::step], [0] * 4 + [1] * 5)


def test_an_eps_that_holds_every_pair():
    assert not dbscan(make_space(np.random.default_rng(0).random((100_000, 2))), np.inf).labels.any()


def test_fractions_of_a_weight_add_up():
    assert not dbscan(make_space(np.arange(10.0)[:, None]), 10, 1, np.full(10, 0.1)).labels.any()


def test_new_rows_beyond_eps_are_noise():
    rows, _ = blobs()
    fit = dbscan(make_space(rows), 1.5)
    assert fit.model.predict([[0, 0], [10, 10], [40, 40]]).tolist() == [0, -1, 2]
    assert dbscan(make_space(rows), 1e-9).model.predict([[0, 0]]).tolist() == [-1]
