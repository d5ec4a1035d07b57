"""Parameters that scikit-learn's users pass, each against scikit-learn's own answer."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array, diags_array
from scipy.spatial.distance import cdist
from sklearn import cluster, decomposition, metrics, neighbors
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

import untaught
from untaught import DBSCAN, HDBSCAN, OPTICS, PCA, AgglomerativeClustering, InputError, KMeans, LocalOutlierFactor
from untaught.neighbors.links import UNLINKED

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


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "model",
    [DBSCAN(0.7), HDBSCAN(8), OPTICS(max_eps=50)],
    ids=lambda model: type(model).__name__,
)
def test_a_sparse_graph_gives_what_its_dense_matrix_gives(model, seed):
    random = np.random.default_rng(seed)
    rows = X[random.integers(150, size=150)] if seed % 2 else random.permutation(X)  # equal rows have links of 0
    search = neighbors.NearestNeighbors(n_neighbors=20).fit(rows)
    graph, new = (search.kneighbors_graph(each, mode="distance") for each in (None, rows[:30] + 0.1))

    def dense(graph):
        distances = np.full(graph.shape, UNLINKED)
        distances[graph.tocoo().coords] = graph.data
        return distances

    square = np.minimum(dense(graph), dense(graph).T) * (1 - np.eye(150))
    sparse, whole = (clone(model).set_params(metric="precomputed").fit(each) for each in (graph, square))
    assert ari(sparse.labels_, whole.labels_) == 1
    assert ari(sparse.predict(new), whole.predict(dense(new))) == 1


def test_local_factors_of_a_sparse_graph():
    def scores(library, rows):
        search = neighbors.NearestNeighbors(n_neighbors=9).fit(rows)
        graph, new = (search.kneighbors_graph(each, mode="distance") for each in (rows, X[:30] + 0.1))
        model = library.LocalOutlierFactor(8, metric="precomputed", novelty=True).fit(graph)
        return np.r_[model.negative_outlier_factor_, model.score_samples(new)]

    assert scores(untaught, X) == pytest.approx(scores(neighbors, X))
    assert scores(untaught, np.r_[X, X[[0] * 50]]).min() > -5  # a pile of copies blows up no score


@pytest.mark.parametrize("model", [DBSCAN(1.5, min_samples=3), HDBSCAN(3), LocalOutlierFactor(2, contamination=0.1)])
def test_a_graph_too_large_to_be_dense(model):
    chain = diags_array([1.0, 2.0], offsets=[1, 2], shape=(200_000, 200_000))  # 320 GB as a matrix
    assert len(np.unique(model.set_params(metric="precomputed").fit_predict(chain))) <= 2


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


def test_hdbscan_reads_an_infinite_distance_as_no_link():
    distances = np.where(TRUTH[:, None] == TRUTH, cdist(X, X), np.inf)
    model = HDBSCAN(30, metric="precomputed").fit(distances)
    assert ari(model.labels_, TRUTH) == 1
    assert np.array_equal(model.predict(distances), model.labels_)


def test_private_names_that_people_use():
    ours, theirs = (library.HDBSCAN(copy=True).fit(X)._single_linkage_tree_ for library in (untaught, cluster))
    assert ours.dtype == theirs.dtype
    assert ours["value"] == pytest.approx(theirs["value"])
    assert untaught.GaussianMixture(2).fit(X)._n_parameters() == 1 + 2 * (3 + 6)


def test_optics_warns_where_nothing_is_in_reach():
    with pytest.warns(UserWarning, match="all are noise"):
        OPTICS(max_eps=0.001).fit(X)


@pytest.mark.parametrize("whiten", [False, True])
def test_no_components_are_the_baseline_of_the_score(whiten):
    ours = PCA(0, whiten=whiten).fit(X)
    assert ours.transform(X).shape == (150, 0)
    assert ours.score(X + 1) == pytest.approx(decomposition.PCA(0).fit(X).score(X + 1))
    assert PCA(0).partial_fit(X[:70]).partial_fit(X[70:]).noise_variance_ == pytest.approx(ours.noise_variance_)


def test_hdbscan_sets_rows_that_are_not_finite_aside():
    rows = np.vstack([[[np.nan, 0, np.inf], [0, -np.inf, 0]], X])
    sparse = HDBSCAN().fit(csr_array(rows))
    assert sparse.labels_.tolist() == sparse.predict(csr_array(rows)).tolist() == HDBSCAN().fit_predict(rows).tolist()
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
