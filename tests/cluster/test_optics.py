import numpy as np
import pytest
import sklearn.cluster
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.neighbors.shapes import KINDS, NORMS, all_distances, tables
from tests.samples import blobs, same_partition
from untaught.cluster.optics import optics
from untaught.neighbors.space import make_space


def naive(distances, min_samples, max_eps):
    core = np.sort(distances, axis=1)[:, min_samples - 1]
    core[core > max_eps] = np.inf
    reach, sources, waiting, order = np.full(len(core), np.inf), np.full(len(core), -1), np.ones(len(core), bool), []
    while waiting.any():
        row = np.flatnonzero(waiting)[reach[waiting].argmin()]
        waiting[row] = False
        order.append(row)
        offers = np.maximum(distances[row], core[row])
        better = waiting & (offers < reach) & (offers <= max_eps)
        reach[better], sources[better] = offers[better], row
    return order, reach, core, sources


def assert_ordering_is_naive(rows, metric, min_samples, share=None):
    distances = all_distances(rows, rows, metric)
    max_eps = np.inf if share is None else np.quantile(distances, share, method="lower")
    fit = optics(make_space(rows, metric), min_samples, max_eps=max_eps)
    order, reach, core, sources = naive(distances, min_samples, max_eps)
    assert np.array_equal(fit.ordering.order, order)
    assert np.array_equal(fit.ordering.predecessors, sources)
    assert np.array_equal(fit.ordering.reachability, reach)
    assert np.array_equal(fit.ordering.core_distances, core)
    assert np.array_equal(fit.model.predict(rows), fit.labels)


@settings(max_examples=100)
@given(tables(), st.sampled_from([*NORMS, "hamming"]), st.sampled_from([5, 2, 40]), st.sampled_from([None, 0.02, 0.3]))
def test_ordering_matches_brute_force(rows, metric, min_samples, share):
    assert_ordering_is_naive(rows, metric, min(min_samples, len(rows)), share)


def test_ordering_matches_brute_force_on_public_sets(public_data):
    for path in sorted((public_data / "clusters").glob("*.npz")):
        rows = np.load(path)["X"].astype(float)
        assert_ordering_is_naive(rows[:: 1 + len(rows) // 1000], "euclidean", 5)


@pytest.mark.parametrize("correct", [True, False])
@pytest.mark.parametrize(("xi", "least", "max_eps"), [(0.05, None, np.inf), (0.01, 2, 0.4), (0.2, 0.05, 2), (0, 9, 9)])
@pytest.mark.parametrize("seed", range(3))
def test_valleys_match_scikit_learn(seed, xi, least, max_eps, correct):
    rows = KINDS["groups"](np.random.default_rng(seed), (900, 2))
    options = {"xi": xi, "min_cluster_size": least, "predecessor_correction": correct}
    fit = optics(make_space(rows), 3 + seed, max_eps=max_eps, **options)
    labels, valleys = sklearn.cluster.cluster_optics_xi(
        reachability=fit.ordering.reachability,
        predecessor=fit.ordering.predecessors,
        ordering=fit.ordering.order,
        min_samples=3 + seed,
        **options,
    )
    assert np.array_equal(fit.valleys, valleys.reshape(-1, 2))
    assert np.array_equal(fit.labels, labels)


def test_a_cut_matches_scikit_learn():
    rows, _ = blobs(gap=4)
    theirs = sklearn.cluster.OPTICS(cluster_method="dbscan", eps=0.45).fit(rows)
    ours = optics(make_space(rows), extraction="dbscan", eps=0.45)
    assert np.array_equal(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.ordering.reachability, theirs.reachability_)


def test_a_cut_at_infinity_is_one_group():
    assert not optics(make_space(blobs()[0]), extraction="dbscan").labels.any()


@pytest.mark.parametrize("seed", range(10))
def test_a_far_row_is_noise(seed):
    rows = np.r_[blobs(30, n_groups=2, seed=seed)[0], [[-700.0, 800.0]]]
    assert optics(make_space(rows)).labels[-1] == -1
    assert optics(make_space(rows[::-1])).labels[0] == -1


def test_tiny_units_change_nothing():
    rows, _ = blobs()
    assert same_partition(optics(make_space(rows * 2.0**-70)).labels, optics(make_space(rows)).labels)
