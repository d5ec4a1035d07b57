import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import blobs, same_partition
from untaught import InputError, KMeans

SEEDED_BY_POSITION = "Starts are drawn by position, so shuffled weighted rows and repeated rows start differently."


@pytest.mark.filterwarnings("ignore")
def test_passes_scikit_learns_checks():
    exceptions = {f"check_sample_weight_equivalence_on_{kind}_data": SEEDED_BY_POSITION for kind in ("dense", "sparse")}
    check_estimator(KMeans(3), expected_failed_checks=exceptions)


@pytest.mark.parametrize("max_iter", [3, 300])
def test_from_the_same_start_it_equals_scikit_learn(max_iter):
    rows, weights = blobs(200, 5, gap=1)[0], np.random.default_rng(1).random(600)
    start = np.r_[rows[:5], rows[:1] + 99]  # the last centre gets no rows
    options = {"n_clusters": 6, "init": start, "n_init": 1, "tol": 0, "max_iter": max_iter}
    ours, theirs = (kind(**options).fit(rows, sample_weight=weights) for kind in (KMeans, cluster.KMeans))
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    np.testing.assert_allclose(ours.transform(rows), theirs.transform(rows))
    assert ours.inertia_ == ours.inertia_history_[-1] == pytest.approx(theirs.inertia_)
    assert ours.score(rows) == pytest.approx(theirs.score(rows))
    assert ours.n_iter_ == theirs.n_iter_


def test_from_the_same_start_tol_ends_the_run_where_scikit_learns_does():
    rows = np.random.default_rng(0).random((20_000, 6))
    ours, theirs = (kind(9, init=rows[:9], n_init=1).fit(rows) for kind in (KMeans, cluster.KMeans))
    assert ours.n_iter_ == theirs.n_iter_
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)


def test_works_in_a_pipeline_with_named_output():
    rows, labels = blobs()
    frame = pd.DataFrame(rows, columns=["a", "b"])
    pipeline = clone(make_pipeline(StandardScaler(), KMeans(3, random_state=0))).set_output(transform="pandas")
    assert list(pipeline.fit_transform(frame)) == ["kmeans0", "kmeans1", "kmeans2"]
    assert same_partition(pickle.loads(pickle.dumps(pipeline)).predict(frame), labels)
    with pytest.raises(ValueError, match="same order"):
        KMeans(3).fit(frame).predict(frame[["b", "a"]])


@pytest.mark.parametrize(
    "layout",
    [np.asfortranarray, lambda rows: np.repeat(rows, 2, axis=1)[:, ::2], ">f8", "uint8", "float16", "float32"],
)
def test_any_layout_gives_the_same_groups_and_is_left_alone(layout):
    rows, labels = blobs(60, gap=40)
    rows = np.round(rows * 2 + 20)
    given = layout(rows) if callable(layout) else rows.astype(layout)
    assert same_partition(KMeans(3, random_state=0, copy_x=False).fit_predict(given), labels)
    np.testing.assert_array_equal(given, rows)


def test_tight_float32_groups_far_apart_keep_their_inertia():
    rows = blobs(50, 2, 2, gap=2e4)[0].astype(np.float32)
    model = KMeans(2, random_state=0).fit(rows)
    assert model.cluster_centers_.dtype == np.float32
    assert model.inertia_ == pytest.approx(
        ((rows.astype(float) - model.cluster_centers_[model.labels_]) ** 2).sum(), 1e-5
    )


def test_too_few_distinct_rows_warn():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct rows"):
        KMeans(3).fit(np.tile(np.eye(2), (5, 1)))


def test_a_function_can_start_it_and_centres_can_be_replaced():
    rows, labels = blobs()
    model = KMeans(3, init=lambda X, k, random_state: X[random_state.choice(len(X), k)], random_state=0).fit(rows)
    assert same_partition(model.labels_, labels)
    model.cluster_centers_ = model.cluster_centers_[::-1]
    np.testing.assert_array_equal(model.predict(rows), 2 - model.labels_)


@pytest.mark.parametrize("options", [{"verbose": -1}, {"algorithm": "full"}, {"n_init": "many"}])
def test_unsupported_parameters_raise(options):
    with pytest.raises(InputError, match=next(iter(options))):
        KMeans(2, **options).fit(np.eye(3))
