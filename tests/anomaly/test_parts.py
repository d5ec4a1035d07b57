"""Each part of the detectors, against a naive version or a known answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from scipy.stats import norm

from tests.samples import blobs
from untaught import AutoAnomaly, IsolationForest, LocalOutlierFactor
from untaught.anomaly.grouping import codes_of, order_of
from untaught.anomaly.isolation_forest import expected_path, grow_forest
from untaught.anomaly.lof import local_factors
from untaught.anomaly.power_transform import fit_scales
from untaught.anomaly.sampled_knn import fit_spacing
from untaught.anomaly.threshold import TailRule, count_threshold
from untaught.neighbors.space import make_space

grids = arrays(float, st.tuples(st.integers(3, 25), st.integers(1, 3)), elements=st.integers(0, 4).map(float))


def factors(rows, k, metric="euclidean"):
    return local_factors(make_space(rows, metric), rows, k).scores


def test_forest_scores_equal_a_plain_walk_of_its_trees():
    rows = blobs(67, 3)[0]
    forest = grow_forest(rows, n_trees=5, sample_size=40, seed=0)

    def path(row, tree):
        node, width = 1, forest.cuts.shape[1]
        while node < width:
            node = 2 * node + (row[forest.features[tree, node]] > forest.cuts[tree, node])
        return forest.path_lengths[tree, node - width]

    paths = np.array([[path(row, tree) for tree in range(5)] for row in rows])
    np.testing.assert_allclose(forest.score(rows), 2 ** -(paths.mean(axis=1) / expected_path(np.array(40))))


def test_forest_cuts_evenly_among_the_few_columns_that_vary():
    rows = np.c_[np.zeros((100, 200)), np.random.default_rng(0).random((100, 2))]
    roots = grow_forest(rows, n_trees=400, seed=0).features[:, 1]
    assert set(roots) == {200, 201}
    assert 160 < np.count_nonzero(roots == 200) < 240


@given(grids)
def test_factors_equal_the_definition_with_copies_and_ties(rows):
    k = 5
    distances = cdist(rows, rows)
    if not distances.any():
        assert (factors(rows, k) == 1).all()
        return
    cutoffs = np.empty(len(rows))
    for row, own in enumerate(distances):
        others = np.sort(own[own > 0])
        cutoffs[row] = others[min(k - min(np.count_nonzero(own == 0) - 1, k // 4), len(others)) - 1]
    around = (distances <= cutoffs[:, None] + 1e-9) & ~np.eye(len(rows), dtype=bool)
    densities = around.sum(axis=1) / (np.maximum(distances, cutoffs) * around).sum(axis=1)
    expected = around @ densities / around.sum(axis=1) / densities
    np.testing.assert_allclose(factors(rows, k), expected)
    np.testing.assert_allclose(factors(distances, k, "precomputed"), expected)
    assert np.array_equal(factors(rows[::-1].copy(), k)[::-1], factors(rows, k))


@pytest.mark.parametrize("jitter", [0, 1e-13])
def test_a_pile_of_copies_does_not_blow_up_its_neighbours(jitter):
    cloud = blobs(200, 2, 1)[0]
    scores = factors(np.r_[cloud, jitter * cloud[:30], [[25.0, 25.0]]], 20)
    assert scores.argmax() == 230
    assert scores[:230].max() < 4


def test_spacing_equals_the_nearest_of_each_group():
    rows = blobs(200, 5)[0]
    groups = rows.reshape(-1, 5, rows.shape[1])
    spacing = fit_spacing(rows, np.arange(len(rows)).reshape(-1, 5), 2, np.random.default_rng(0))
    picked = cdist(spacing.anchors, groups.mean(axis=1)).argmin(axis=1)[spacing.pick]
    distances = np.sqrt(cdist(rows, rows, "sqeuclidean").reshape(len(rows), -1, 5).mean(axis=2))[:, picked]
    expected = [distances.reshape(len(rows), -1, size).min(axis=2).mean(axis=1) for size in 8 << np.arange(6)]
    np.testing.assert_allclose(spacing.gaps(rows).by_size.T, expected, rtol=1e-4)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("shape", [np.exp, lambda bell: -norm.logsf(bell), lambda bell: bell])
def test_scales_turn_a_skewed_column_back_into_its_bell(shape, side):
    bell = norm.ppf(np.linspace(0.0002, 0.9998, 5000))
    column = side * shape(bell)[:, None]
    scales = fit_scales(column)
    even = scales.apply(column)[:, 0]
    np.testing.assert_allclose(side * even[100:], bell[100:], atol=0.35)
    np.testing.assert_allclose(scales.invert(0, even), column[:, 0], atol=1e-9)


@pytest.mark.parametrize("n_far", [0, 20, 1000])
def test_anomalies_do_not_raise_their_own_threshold(n_far):
    scores = np.r_[np.random.default_rng(0).exponential(size=10_000), np.linspace(30, 40, n_far)]
    assert TailRule(doubtful=7, certain=7).threshold(scores, 0) == pytest.approx(-np.log(0.03) + 7, rel=0.06)


def test_a_count_takes_a_tie_whole_but_never_a_table_of_equal_rows():
    def n_flagged(scores, count):
        return np.count_nonzero(np.array(scores) > count_threshold(np.array(scores, float), count))

    assert [n_flagged([5, 4, 4, 1], count) for count in (1, 2, 3, 4, 9)] == [1, 3, 3, 4, 4]
    assert n_flagged([2, 2, 2], 1) == 0


@pytest.mark.parametrize("detector", [IsolationForest, LocalOutlierFactor, AutoAnomaly])
def test_equal_rows_at_the_cutoff_are_flagged_together(detector):
    rows = np.random.default_rng(0).normal(size=(100, 3))
    rows[:6] = 30
    seeded = {} if detector is LocalOutlierFactor else {"random_state": 0}
    flagged = detector(contamination=0.05, **seeded).fit_predict(rows) == -1
    assert np.flatnonzero(flagged).tolist() == list(range(6))


@given(arrays(float, st.tuples(st.integers(0, 40), st.just(2)), elements=st.sampled_from([0.0, -0.0, 1.5, 3, np.nan])))
def test_codes_number_distinct_rows_as_a_dict_does(cells):
    hashes = np.arange(len(cells), dtype=np.uint64) % 3 + np.uint64(2**63)
    seen = {}
    rows = zip(*np.nan_to_num(cells, nan=9).T.tolist(), hashes.tolist(), strict=True)
    expected = [seen.setdefault(row, len(seen)) for row in rows]
    codes = codes_of(*cells.T, hashes)
    assert codes.tolist() == expected
    assert order_of(codes).tolist() == sorted(range(len(codes)), key=expected.__getitem__)
