import multiprocessing
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics.pairwise import haversine_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import blobs, same_partition
from untaught import DBSCAN, HDBSCAN, OPTICS, InputError, gower_distances

MODELS = [DBSCAN(eps=6), HDBSCAN(25), OPTICS(min_samples=25, xi=0.5)]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


@pytest.mark.parametrize("model", [DBSCAN(), HDBSCAN(), OPTICS()], ids=repr)
def test_scikit_learn_checks(model):
    check_estimator(model, on_skip=None)


def distances_under(metric, rows, others):
    if metric == "haversine":
        return haversine_distances(rows, others)
    return cdist(rows, others, "cityblock" if metric == "manhattan" else metric)


@pytest.mark.parametrize("kind", [DBSCAN, HDBSCAN, OPTICS])
@pytest.mark.parametrize(
    "metric",
    ["manhattan", "chebyshev", "cosine", "correlation", "haversine", "jaccard", lambda x, y: np.abs(x - y).sum()],
)
def test_a_distance_gives_what_its_matrix_gives(kind, metric):
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(3, 60))[np.arange(150) % 3] + 0.15 * rng.normal(size=(150, 60))) / 4
    rows = rows > 0 if metric == "jaccard" else rows[:, : 2 if metric == "haversine" else 5]
    known, new = rows[:120], rows[120:]
    matrix = distances_under(metric, known, known).clip(0)
    options = {"eps": 1.001 * np.quantile(matrix, 0.1)} if kind is DBSCAN else {"min_samples": 20}
    direct, given = kind(metric=metric, **options).fit(known), kind(metric="precomputed", **options).fit(matrix)
    assert direct.labels_.max() > 0
    assert same_partition(
        np.r_[direct.labels_, direct.predict(new)],
        np.r_[given.labels_, given.predict(distances_under(metric, new, known))],
    )
    assert np.array_equal(given.predict(matrix), given.labels_)


@pytest.mark.parametrize("model", [DBSCAN(eps=0.2), *MODELS[1:]], ids=repr)
def test_a_mixed_frame_under_gower(model):
    rows, truth = blobs(40, n_groups=2)
    frame = pd.DataFrame({"spend": rows[:, 0], "visits": rows[:, 1], "plan": np.where(truth, "plus", "basic")})
    frame.loc[3, "spend"] = np.nan
    fitted = clone(model).set_params(metric="gower").fit(frame)
    given = clone(model).set_params(metric="precomputed").fit(gower_distances(frame))
    assert same_partition(fitted.labels_, truth)
    assert same_partition(given.labels_, truth)
    assert np.array_equal(fitted.predict(frame), fitted.labels_)


@each_model
def test_any_layout_gives_the_same_groups_and_is_left_alone(model):
    rows, truth = blobs(50, gap=30)
    rows = np.round(2 * rows + 15)
    strided = np.repeat(rows, 2, axis=1)[:, ::2]
    for given in (np.asfortranarray(rows), strided, rows.astype(">f8"), rows.astype("u1"), rows.astype("f2")):
        before = given.copy()
        assert same_partition(clone(model).fit_predict(given), truth)
        assert np.array_equal(given, before)


@each_model
def test_pipeline_and_pickle(model):
    rows, _ = blobs(50)
    pipeline = make_pipeline(StandardScaler(with_std=False), clone(model)).set_output(transform="pandas")
    labels = pipeline.fit_predict(pd.DataFrame(rows, columns=["a", "b"]))
    new = pd.DataFrame(np.r_[rows, [[500, -500]]], columns=["a", "b"])
    pipeline.predict(new)
    assert np.array_equal(pickle.loads(pickle.dumps(pipeline)).predict(new), np.r_[labels, -1])


@each_model
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fit_after_fork(model):
    rows, _ = blobs(10_000)
    child = multiprocessing.get_context("fork").Process(target=clone(model).fit(rows).fit, args=(rows,))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_hdbscan_centres_match_scikit_learn():
    rows, _ = blobs()
    options = {"min_cluster_size": 20, "min_samples": 1, "store_centers": "both", "copy": True}
    ours, theirs = HDBSCAN(**options).fit(rows), sklearn.cluster.HDBSCAN(**options).fit(rows)
    np.testing.assert_allclose(np.sort(ours.centroids_, axis=0), np.sort(theirs.centroids_, axis=0))
    assert np.array_equal(np.sort(ours.medoids_, axis=0), np.sort(theirs.medoids_, axis=0))
    assert same_partition(ours.dbscan_clustering(0.4), theirs.dbscan_clustering(0.4))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (DBSCAN(eps=0), "eps"),
        (DBSCAN(min_samples=0), "min_samples"),
        (DBSCAN(algorithm="fast"), "algorithm"),
        (DBSCAN(metric="wasserstein"), "metric"),
        (HDBSCAN(alpha=2), "alpha"),
        (HDBSCAN(1), "min_cluster_size"),
        (HDBSCAN(500), "only 300 rows"),
        (OPTICS(min_samples=2.5), "min_samples"),
        (OPTICS(cluster_method="dbscan", eps=2, max_eps=1), "max_eps"),
    ],
)
def test_mistakes_are_named(model, words):
    with pytest.raises(InputError, match=words):
        model.fit(blobs()[0])


@pytest.mark.parametrize("model", [DBSCAN(), OPTICS()])
def test_missing_cells_are_refused(model):
    rows, _ = blobs()
    rows[7, 1] = np.nan
    with pytest.raises(InputError, match="NaN at row 7"):
        clone(model).fit(rows)
