import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import ensemble, neighbors
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tests.anomaly.cases import CLEAN, with_clear_anomalies
from tests.samples import UNIX_TIME, blobs
from untaught import AutoAnomaly, InputError, IsolationForest, LimitError, LocalOutlierFactor

DETECTORS = [IsolationForest(random_state=0), LocalOutlierFactor(novelty=True), AutoAnomaly(random_state=0)]
each_detector = pytest.mark.parametrize("detector", DETECTORS, ids=lambda detector: type(detector).__name__)
CLOUD = blobs(300, 3, 1)[0]


def flags(detector, rows):
    fitted = clone(detector).fit(rows)
    return fitted.anomaly_scores_ > -fitted.offset_


@pytest.mark.filterwarnings("ignore:n_neighbors is")
@pytest.mark.parametrize(
    "detector",
    [IsolationForest(n_estimators=20), LocalOutlierFactor(), LocalOutlierFactor(novelty=True), AutoAnomaly()],
)
def test_estimator_checks(detector):
    excepted = dict.fromkeys(["check_outliers_fit_predict", "check_outliers_train"], "it expects flags on clean data")
    check_estimator(detector, expected_failed_checks=excepted, on_skip=None)


@each_detector
@pytest.mark.parametrize("kind", CLEAN)
@pytest.mark.parametrize("n_columns", [1, 2, 8])
def test_clean_data_has_next_to_nothing_flagged(detector, kind, n_columns):
    assert flags(detector, CLEAN[kind](np.random.default_rng(1), (2000, n_columns))).mean() <= 0.005


@each_detector
@pytest.mark.parametrize(("mean", "n_columns"), [(0.1, 8), (0.3, 5), (1, 2), (1, 3)])
def test_the_steps_between_small_counts_are_no_gap(detector, mean, n_columns):
    for seed in (100, 101, 102):
        assert flags(detector, np.random.default_rng(seed).poisson(mean, (2000, n_columns))).mean() <= 0.005


@each_detector
@pytest.mark.parametrize("kind", CLEAN)
def test_clear_anomalies_are_flagged(detector, kind):
    rows = with_clear_anomalies(kind, np.random.default_rng(2))
    flagged = flags(detector, rows)
    assert flagged[:20].mean() >= 0.9
    assert flagged[20:].mean() <= 0.005


@each_detector
def test_contamination_sets_the_share(detector):
    assert flags(clone(detector).set_params(contamination=0.1), CLOUD).sum() == 30
    for share in (0, 0.6, "some"):
        with pytest.raises(InputError, match="contamination"):
            clone(detector).set_params(contamination=share).fit(CLOUD)


@each_detector
@pytest.mark.parametrize(("scale", "shift"), [(1, UNIX_TIME), (1e-30, 0), (1e30, 0)])
def test_offset_and_units_change_nothing(detector, scale, shift):
    rows = np.r_[CLOUD, [[30.0, 30, 30]]]
    expected = clone(detector).fit(rows).anomaly_scores_
    got = clone(detector).fit(rows * scale + shift).anomaly_scores_
    np.testing.assert_allclose(got, expected, rtol=1e-3)
    assert got.argmax() == len(CLOUD)


@each_detector
def test_threads_change_no_bit(detector):
    rows = np.random.default_rng(0).lognormal(size=(30_000, 4))
    one, three = (clone(detector).set_params(n_jobs=n).fit(rows).anomaly_scores_ for n in (1, 3))
    assert np.array_equal(one, three)


@each_detector
def test_a_row_scores_the_same_alone_as_in_any_batch(detector):
    fitted = clone(detector).fit(CLOUD)
    batch = np.r_[np.full((200, 3), 9.0), CLOUD[:70]]
    alone = [fitted.score_samples(row[None])[0] for row in batch[199:]]
    np.testing.assert_allclose(fitted.score_samples(batch)[199:], alone, rtol=1e-9)
    np.testing.assert_allclose(fitted.score_samples(batch.astype(np.float32))[199:], alone, rtol=1e-4)


@each_detector
@pytest.mark.parametrize(
    "rows",
    [np.full((70, 3), 4.0), np.c_[CLOUD, np.ones(300), CLOUD[:, 0]], CLOUD[:40].repeat(30, axis=0), CLOUD[:21]],
    ids=["constant", "redundant columns", "duplicates", "few rows"],
)
def test_degenerate_tables_have_finite_scores_and_no_flags(detector, rows):
    fitted = clone(detector).fit(rows)
    assert np.isfinite(fitted.anomaly_scores_).all()
    assert np.isfinite(fitted.score_samples(rows[:5] + 1e12)).all()
    assert flags(detector, rows).mean() <= 0.005


@each_detector
def test_one_far_row_among_a_few_common_ones(detector):
    rows = np.r_[np.repeat([[0.0, 0], [1, 0], [0, 1]], 40, axis=0), [[30.0, 30]]]
    assert np.flatnonzero(flags(detector, rows)).tolist() == [120]


@each_detector
def test_pipeline_and_pickle(detector):
    pipeline = make_pipeline(StandardScaler(), clone(detector)).fit(CLOUD)
    assert pickle.loads(pickle.dumps(pipeline)).predict([[0, 0, 0], [20, 20, 20]]).tolist() == [1, -1]


@pytest.mark.parametrize("detector", DETECTORS[::2], ids=["forest", "auto"])
def test_training_rows_score_as_they_did_at_fit(detector):
    rows = CLOUD.copy()
    fitted = clone(detector).fit(rows)
    np.testing.assert_allclose(-fitted.score_samples(rows[::-1])[::-1], fitted.anomaly_scores_, rtol=1e-9)
    assert np.array_equal(-fitted.score_samples(rows), fitted.anomaly_scores_)
    rows[17] = 40
    assert fitted.predict(rows)[17] == -1


@pytest.mark.parametrize("detector", DETECTORS[::2], ids=["forest", "auto"])
def test_missing_cells_are_no_anomaly_but_infinity_is_refused(detector):
    rows = np.c_[np.where(np.random.default_rng(0).random(CLOUD.shape) < 0.2, np.nan, CLOUD), np.full(300, np.nan)]
    rows[0], rows[1, :3] = np.nan, 25
    assert np.isfinite(clone(detector).fit(rows).anomaly_scores_).all()
    assert flags(detector, rows)[:2].tolist() == [False, True]
    rows[3, 1] = np.inf
    with pytest.raises(InputError, match="infinity at row 3, column 1"):
        clone(detector).fit(rows)


@pytest.mark.parametrize("options", [{}, {"max_samples": 0.5, "max_features": 2}])
def test_forest_agrees_with_scikit_learn(options):
    ours, theirs = (
        kind(n_estimators=300, random_state=0, **options).fit(CLOUD).score_samples(CLOUD)
        for kind in (IsolationForest, ensemble.IsolationForest)
    )
    np.testing.assert_allclose(ours, theirs, atol=0.04)
    assert abs(ours.mean() - theirs.mean()) < 0.004


def test_forest_does_not_flag_the_steep_ends_of_one_even_column():
    for seed in range(200, 206):
        assert flags(IsolationForest(random_state=seed), np.random.default_rng(seed).random((2000, 1))).mean() <= 0.005


@pytest.mark.parametrize("shape", [(50, 1), (50, 2), (100, 2), (200, 1)])
@pytest.mark.parametrize("seed", range(4))
def test_forest_flags_a_wild_row_of_a_small_table(shape, seed):
    rows = np.random.default_rng(seed).normal(size=shape)
    rows[7] = 100
    assert np.flatnonzero(IsolationForest(random_state=seed).fit_predict(rows) == -1).tolist() == [7]


def test_forest_takes_sparse_rows_and_weights():
    rows = CLOUD * (CLOUD > 0)
    dense, thin = (IsolationForest(random_state=0).fit(each) for each in (rows, sparse.csr_array(rows)))
    assert np.array_equal(dense.anomaly_scores_, thin.anomaly_scores_)
    both = np.r_[CLOUD, CLOUD + 50]
    weighted = IsolationForest(random_state=0).fit_predict(both, sample_weight=np.repeat([1, 0], 300))
    assert (weighted[300:] == -1).all()


def test_a_warm_start_keeps_the_trees_and_adds_others():
    def log_scores(forest):  # the mean of the trees' path lengths, to scale
        return np.log(-forest.score_samples(CLOUD[:20]))

    forest = IsolationForest(n_estimators=100, warm_start=True, random_state=0).fit(CLOUD)
    before = log_scores(forest)
    after = log_scores(forest.set_params(n_estimators=200).fit(CLOUD))
    assert 0.001 < np.abs(after - before).max() < 0.05  # the new trees are no copies
    added = 2 * log_scores(forest.set_params(n_estimators=400).fit(CLOUD + 50)) - after
    assert np.ptp(added) < 1e-9 < np.ptp(after)  # for the trees of far rows, all of these are alike
    with pytest.warns(UserWarning, match="no tree is grown"):
        forest.fit(CLOUD)
    with pytest.raises(InputError, match="cannot fall"):
        forest.set_params(n_estimators=5).fit(CLOUD)
    with pytest.raises(InputError, match="as many rows"):
        forest.set_params(n_estimators=500).fit(CLOUD[:50])


def test_forest_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match="max_features"):
        IsolationForest(max_features=4).fit(CLOUD)
    with pytest.raises(LimitError, match="max_samples"):
        IsolationForest(n_estimators=10**9).fit(CLOUD)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_factors_equal_scikit_learns(metric):
    ours, theirs = (
        kind(15, metric=metric, novelty=True).fit(CLOUD) for kind in (LocalOutlierFactor, neighbors.LocalOutlierFactor)
    )
    np.testing.assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_, rtol=1e-6)
    np.testing.assert_allclose(ours.score_samples(CLOUD[:50] + 1), theirs.score_samples(CLOUD[:50] + 1), rtol=1e-6)


def test_factor_methods_follow_novelty():
    assert not hasattr(LocalOutlierFactor(), "predict")
    assert not hasattr(LocalOutlierFactor(novelty=True), "fit_predict")


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame])
def test_auto_matches_a_frames_columns_by_name(frame_of):
    plans = np.where(CLOUD[:, 2] > 0, "basic", "plus").tolist()
    columns = {"id": [f"c{at}" for at in range(300)], "a": CLOUD[:, 0], "b": CLOUD[:, 1] + 100, "plan": plans}
    fitted = AutoAnomaly(random_state=0).fit(frame_of(columns))
    swapped = frame_of(dict(reversed(columns.items())))
    assert np.array_equal(-fitted.score_samples(swapped), fitted.anomaly_scores_)
    new = frame_of({"a": [0.0, 0.0], "b": [100.0, 100.0], "plan": ["plus", "gold"]})
    assert fitted.predict(new).tolist() == [1, -1]
    ordinary, unseen = fitted.explain(new)
    assert ordinary.startswith("not flagged")
    assert unseen == "plan (a new value); seen in none of 300 rows"
    with pytest.raises(InputError, match='lacks "b"'):
        fitted.predict(frame_of({"a": [0.0], "plan": ["plus"]}))


def test_auto_takes_a_constant_frame_and_one_of_categories_alone():
    assert (AutoAnomaly().fit_predict(pl.DataFrame({"a": [1.5] * 30, "b": ["x"] * 30})) == 1).all()
    frame = pl.DataFrame({"colour": ["red", "blue"] * 200 + ["green"], "size": ["S", "S", "L", "L"] * 100 + ["S"]})
    assert np.flatnonzero(AutoAnomaly(random_state=0).fit_predict(frame) == -1).tolist() == [400]


def test_the_local_factor_flags_little_of_one_gaussian_column():
    tables = np.random.default_rng(5).normal(size=(5, 2000, 1))
    assert max((LocalOutlierFactor().fit_predict(rows) == -1).mean() for rows in tables) <= 0.005
