"""Dask input, on Dask's own threads. tests/stream/test_cluster.py has the cluster."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import untaught
from tests.stream.cuts import groups
from untaught import PCA, GaussianMixture, InputError, KMeans, TableEncoder
from untaught.tables import limits

pytest.importorskip("distributed")

import dask
import dask.array as da
import dask.dataframe as dd

ROWS = groups(600)
FRAME = pd.DataFrame(ROWS, columns=list("abcd"))
PADDED = np.concatenate([np.full((100, 4), 1e6), ROWS])  # a filter empties the first chunk
FORMS = {
    "array": lambda: da.from_array(ROWS, ((0, 1, 399, 0, 200), (4,))),
    "cut columns": lambda: da.from_array(ROWS, (250, 3)),
    "unknown lengths": lambda: (rows := da.from_array(PADDED, (100, 2)))[rows[:, 0] < 1e6],
    "frame": lambda: (rows := dd.from_pandas(pd.DataFrame(PADDED, columns=list("abcd")), 7))[rows.a < 1e6],
}
MODELS = [
    (KMeans(5, init=ROWS[:5]), ["cluster_centers_", "inertia_", "n_iter_", "labels_"], ["predict", "transform"]),
    (
        GaussianMixture(5, means_init=ROWS[:5]),
        ["means_", "covariances_", "lower_bounds_", "labels_"],
        ["predict", "predict_proba", "score_samples"],
    ),
    (PCA(2, whiten=True), ["components_", "mean_", "noise_variance_", "n_samples_"], ["transform", "score_samples"]),
]
IN_MEMORY_ONLY = [
    "AgglomerativeClustering",
    "AutoAnomaly",
    "AutoCluster",
    "DBSCAN",
    "HDBSCAN",
    "IsolationForest",
    "KMedoids",
    "LocalOutlierFactor",
    "OPTICS",
    "TruncatedSVD",
]


def never(*_, **__):
    raise AssertionError("computed")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("model", "attributes", "methods"), MODELS, ids=["k-means", "mixture", "PCA"])
def test_the_fit_is_that_in_memory_and_the_answers_are_lazy(model, attributes, methods, form):
    data = FORMS[form]()
    ours, theirs = clone(model).fit(data), clone(model).fit(ROWS)
    assert isinstance(getattr(ours, "labels_", da.ones(1)), da.Array)
    for name in attributes:
        assert_allclose(np.asarray(getattr(ours, name)), getattr(theirs, name), atol=1e-9, err_msg=name)
    assert ours.score(data) == pytest.approx(theirs.score(ROWS))
    for name in methods:
        with dask.config.set(scheduler=never):
            lazy = getattr(ours, name)(data)
        expected = getattr(theirs, name)(ROWS)
        assert (lazy.dtype, lazy.shape[1:]) == (expected.dtype, expected.shape[1:])
        assert_allclose(lazy.compute(), expected, atol=1e-8, err_msg=name)


@pytest.mark.parametrize("form", FORMS)
def test_a_pipeline(form):
    pipeline = make_pipeline(PCA(2), KMeans(3, init=ROWS[:3, :2]))
    assert_array_equal(pipeline.fit_predict(FORMS[form]()).compute(), clone(pipeline).fit_predict(ROWS))
    places = pipeline[0].transform(FORMS[form]())
    assert_allclose(pipeline[0].inverse_transform(places).compute(), pipeline[0].inverse_transform(places.compute()))


def test_an_answer_stays_that_of_its_own_fit():
    model = KMeans(3, init=da.from_array(ROWS)[:3]).fit(FORMS["array"]())
    labels, expected = model.labels_, model.predict(ROWS)
    assert_array_equal(pickle.loads(saved := pickle.dumps(model.set_params(init="auto"))).predict(ROWS), expected)
    assert b"dask" not in saved
    model.set_params(init=ROWS[[2, 0, 1]]).fit(FORMS["array"]())
    assert_array_equal(labels.compute(), expected)
    assert (model.labels_.compute() != expected).all()


@pytest.mark.parametrize("form", ["array", "unknown lengths", "frame"])
def test_weights(form):
    data, model = FORMS[form](), KMeans(4, init=ROWS[:4])
    weights, lazy = abs(ROWS[:, 1]), abs(data.b if form == "frame" else data[:, 1])
    expected = clone(model).fit(ROWS, sample_weight=weights)
    for given in (weights, lazy, da.from_array(weights, 77)):
        assert_allclose(model.fit(data, sample_weight=given).cluster_centers_, expected.cluster_centers_)
        assert model.score(data, sample_weight=given) == pytest.approx(-expected.inertia_)
    with pytest.raises(InputError, match="600 rows"):
        model.fit(data, sample_weight=weights[1:])


@pytest.mark.parametrize(("given", "kept"), [(np.float32, np.float32), (np.int16, np.float64)])
def test_precision(given, kept):
    for data in (FORMS["array"]().astype(given), FORMS["frame"]().astype(given)):
        assert KMeans(2).fit(data).cluster_centers_.dtype == kept
        assert PCA(2).fit_transform(data).compute().dtype == kept


def test_columns_are_held_to_their_names_and_must_be_numbers():
    frame = FORMS["frame"]()
    model = KMeans(2).fit(frame)
    assert_array_equal(frame.assign(group=model.labels_).compute()["group"], model.predict(FRAME))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[list("badc")])
    with pytest.raises(InputError, match="TableEncoder"):
        model.fit(frame.assign(e="text"))
    with pytest.raises(InputError, match="TableEncoder"):
        model.fit(dd.from_pandas(FRAME.assign(e=pd.array([None, "text"] * 300, "string")), 2))
    with pytest.raises(InputError, match="rows and columns"):
        model.fit(frame.a)


def people(n_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(n_rows),
            "age": np.sort(rng.normal(45, 12, n_rows)),
            "spend": np.where(rng.random(n_rows) < 0.02, np.nan, rng.lognormal(3, 1, n_rows)),
            "plan": np.sort(rng.choice(["basic", "plus", "pro"], n_rows)),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=n_rows), "D"),
        }
    )
    return frame[frame.id >= n_rows // 5], (lazy := dd.from_pandas(frame, 7))[lazy.id >= n_rows // 5]


def test_the_encoder_on_a_cluster(cluster):
    frame, lazy = people(1000)
    theirs = make_pipeline(TableEncoder({"plan": 2}), KMeans(3, random_state=0)).fit(frame)
    with dask.config.set(scheduler=cluster.client):
        ours = clone(theirs).fit(lazy)
        assert ours[0].columns_ == theirs[0].columns_
        assert_allclose(ours[0].transform(lazy[lazy.columns[::-1]]).compute(), theirs[0].transform(frame), atol=1e-9)
        assert_array_equal(ours.predict(lazy).compute(), theirs.predict(frame))


def test_the_encoder_scales_by_all_rows_and_not_by_its_sample(monkeypatch):
    frame, lazy = people(5000)
    expected = TableEncoder(use=("age", "plan")).fit_transform(frame)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 500)
    assert_allclose(TableEncoder(use=("age", "plan")).fit_transform(lazy).compute(), expected, atol=1e-9)


@pytest.mark.parametrize("form", ["array", "unknown lengths"])
def test_the_encoder_on_arrays(form):
    assert_allclose(TableEncoder().fit_transform(FORMS[form]()).compute(), TableEncoder().fit_transform(ROWS))


@pytest.mark.parametrize(
    "call",
    [
        *(lambda data, name=name: getattr(untaught, name)().fit(data) for name in IN_MEMORY_ONLY),
        lambda data: KMeans().partial_fit(data),
        lambda data: PCA().partial_fit(data),
        lambda data: untaught.metrics.silhouette_score(data, np.arange(600) % 2),
        lambda data: untaught.judge(data, np.arange(600) % 2),
        lambda data: untaught.gower_distances(data),
        lambda data: untaught.explore(data),
        lambda data: untaught.find_rules(data),
    ],
)
@pytest.mark.parametrize("form", ["array", "frame"])
def test_the_rest_say_that_they_take_no_dask_input(call, form):
    data = FORMS[form]()
    with dask.config.set(scheduler=never), pytest.raises(InputError, match="not a Dask collection"):
        call(data)
