"""Parameters that scikit-learn's users pass, each against scikit-learn's own answer."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn import cluster, decomposition, metrics, neighbors
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

import untaught
from untaught import DBSCAN, HDBSCAN, OPTICS, PCA, AgglomerativeClustering, InputError, KMeans, LocalOutlierFactor

X, TRUTH = make_blobs(150, 3, centers=3, random_state=4)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("cluster", "KMeans"),
        ("cluster", "HDBSCAN"),
        ("decomposition", "PCA"),
        ("mixture", "GaussianMixture"),
        ("ensemble", "IsolationForest"),
        ("neighbors", "LocalOutlierFactor"),
    ],
)
def test_the_classes_are_at_scikit_learns_paths(module, name):
    assert getattr(importlib.import_module(f"untaught.{module}"), name) is getattr(untaught, name)


def test_those_paths_load_scikit_learn_only_for_a_class():
    code = "import sys, untaught.cluster.kmeans, untaught.metrics.silhouette; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert untaught.metrics.adjusted_rand_score([0, 0, 1], [1, 1, 0]) == 1


@pytest.mark.parametrize(
    ("metric", "params", "in_scipy"),
    [
        ("canberra", None, {}),
        ("braycurtis", None, {}),
        ("minkowski", {"p": 3}, {"p": 3}),
        ("seuclidean", None, {"V": X.var(axis=0, ddof=1)}),
        ("mahalanobis", None, {"VI": np.linalg.inv(np.cov(X.T))}),
        ("mahalanobis", {"V": np.diag([1.0, 2, 4])}, {"VI": np.diag([1, 0.5, 0.25])}),
    ],
)
def test_scipys_distances_stay_those_of_the_training_rows(metric, params, in_scipy):
    ours = LocalOutlierFactor(metric=metric, metric_params=params, novelty=True).fit(X)
    theirs = neighbors.LocalOutlierFactor(metric="precomputed", novelty=True).fit(cdist(X, X, metric, **in_scipy))
    new = X[:9] + 0.3
    assert ours.score_samples(new) == pytest.approx(theirs.score_samples(cdist(new, X, metric, **in_scipy)))


def test_rounding_below_zero_is_no_negative_distance():
    distances = 1 - metrics.pairwise.cosine_similarity(X)
    assert distances.min() < 0
    assert (
        ari(DBSCAN(0.01, metric="precomputed").fit_predict(distances), DBSCAN(0.01, metric="cosine").fit_predict(X))
        == 1
    )


def test_a_sparse_graph_gives_what_the_rows_give():
    within = neighbors.radius_neighbors_graph(X, 1.5, mode="distance")
    model = DBSCAN(1.0, metric="precomputed").fit(within)
    assert ari(model.labels_, DBSCAN(1.0).fit_predict(X)) == 1
    ordered = OPTICS(metric="precomputed").fit(within)
    assert ordered.core_distances_ == pytest.approx(cluster.OPTICS(max_eps=1.5).fit(X).core_distances_)
    nearest = neighbors.kneighbors_graph(X, 30, mode="distance")
    assert ari(HDBSCAN(10, metric="precomputed").fit_predict(nearest), HDBSCAN(10).fit_predict(X)) > 0.95
    factors = LocalOutlierFactor(metric="precomputed").fit(nearest).negative_outlier_factor_
    assert factors == pytest.approx(neighbors.LocalOutlierFactor().fit(X).negative_outlier_factor_)
    with pytest.raises(InputError, match="60 are needed"):
        LocalOutlierFactor(60, metric="precomputed").fit(nearest)


def test_the_silhouette_of_sparse_distances():
    found = untaught.metrics.silhouette_score(csr_array(cdist(X, X)), TRUTH, metric="precomputed")
    assert found == pytest.approx(metrics.silhouette_score(X, TRUTH))


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
@pytest.mark.parametrize("cut", [{"n_clusters": 5}, {"n_clusters": None, "distance_threshold": 2.0}])
@pytest.mark.filterwarnings("ignore:the number of connected components")
def test_connectivity(linkage, cut):
    options = {"connectivity": neighbors.kneighbors_graph(X, 4), "linkage": linkage, **cut}
    ours = AgglomerativeClustering(**options).fit(X)
    assert ari(ours.labels_, cluster.AgglomerativeClustering(**options).fit_predict(X)) == 1
    assert np.array_equal(ours.predict(X), ours.labels_)


def test_hdbscan_sets_rows_that_are_not_finite_aside():
    rows = np.vstack([[[np.nan, 0, np.inf], [0, -np.inf, 0]], X])
    model = HDBSCAN(store_centers="both").fit(rows)
    clean = HDBSCAN(store_centers="both").fit(X)
    assert model.labels_.tolist() == model.predict(rows).tolist() == [-3, -2, *clean.labels_]
    assert np.array_equal(model.medoids_, clean.medoids_)


@pytest.mark.parametrize("seed", range(12))
def test_mle_keeps_as_many_components_as_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(60, 1 + seed % 6)) @ rng.normal(size=(1 + seed % 6, 9)) + rng.normal(size=(60, 9))
    assert PCA("mle").fit(rows).n_components_ == decomposition.PCA("mle").fit(rows).n_components_


def test_more_iterations_give_the_exact_components():
    rows = np.random.default_rng(0).normal(size=(600, 300))
    found = PCA(2, iterated_power=30, random_state=0).fit(rows).explained_variance_
    assert found == pytest.approx(decomposition.PCA(2, svd_solver="full").fit(rows).explained_variance_, rel=1e-10)


@pytest.mark.parametrize("init", ["auto", "k-means++", "random"])
def test_weights_of_one_change_nothing(init):
    model = KMeans(5, init=init, random_state=0)
    assert np.array_equal(model.fit_predict(X, None, np.ones(len(X))), model.fit_predict(X))


@pytest.mark.parametrize("name", ["KMeans", "MiniBatchKMeans", "GaussianMixture", "IsolationForest"])
def test_only_verbose_prints(name, capsys):
    getattr(untaught, name)().fit(X)
    assert not capsys.readouterr().out
    getattr(untaught, name)(verbose=1).fit(X)
    assert capsys.readouterr().out


@pytest.mark.parametrize("name", ["silhouette_score", "calinski_harabasz_score", "davies_bouldin_score"])
def test_labels_of_minus_one_and_one_are_two_groups(name):
    labels = np.where(TRUTH == 0, -1, 1)
    assert getattr(untaught.metrics, name)(X, labels) == pytest.approx(getattr(metrics, name)(X, labels))
