"""NearestNeighbors, NeighborMap, TSNE and SpectralClustering, against scikit-learn."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, sparse
from sklearn import cluster, datasets, manifold, neighbors
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from tests.neighbors.test_graph import sheet
from tests.reduce.test_layout import DIGIT, DIGITS, keeps_apart, kept
from tests.samples import UNIX_TIME, blobs
from untaught import DBSCAN, TSNE, InputError, LocalOutlierFactor, NearestNeighbors, NeighborMap, SpectralClustering
from untaught.reduce.laplacian import spectral_embedding

MOONS, MOON = datasets.make_moons(700, noise=0.07, random_state=0)


@pytest.mark.parametrize(
    "estimator",
    [
        NearestNeighbors(),
        NearestNeighbors(recall=0.9),
        NeighborMap(),
        TSNE(perplexity=2, max_iter=250),
        SpectralClustering(2),
    ],
    ids=repr,
)
def test_estimator_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("theirs", [neighbors.NearestNeighbors, manifold.TSNE, cluster.SpectralClustering])
def test_the_parameters_are_scikit_learns(theirs):
    ours = inspect.signature(globals()[theirs.__name__]).parameters
    assert all(ours[name].default == each.default for name, each in inspect.signature(theirs).parameters.items())


@pytest.mark.parametrize("form", ["minkowski", "manhattan", "cosine", "precomputed", "sparse", "wide sparse"])
@pytest.mark.parametrize("are_new", [False, True])
def test_exact_searches_give_scikit_learns_answers(form, are_new):
    rows = sheet(260, 300 if form == "wide sparse" else 6)
    if form == "precomputed":
        rows = pairwise_distances(rows, rows[:200])
    if "sparse" in form:
        rows = sparse.csr_matrix(rows.clip(-0.5) + 0.5)
    options = {"n_neighbors": 7, "metric": "euclidean" if "sparse" in form else form}
    theirs = neighbors.NearestNeighbors(**options).fit(rows[:200])
    ours = NearestNeighbors(**options).fit(rows[:200])
    new = rows[200:] if are_new else None
    radius = theirs.kneighbors(n_neighbors=20)[0].mean()
    assert np.allclose(ours.kneighbors(new)[0], theirs.kneighbors(new)[0])
    assert np.array_equal(ours.kneighbors(new, 3, False), theirs.kneighbors(new, 3, False))
    for mode in ("connectivity", "distance"):
        assert abs(ours.kneighbors_graph(new, mode=mode) - theirs.kneighbors_graph(new, mode=mode)).max() < 1e-7
        found, wanted = (each.radius_neighbors_graph(new, radius, mode) for each in (ours, theirs))
        assert abs(found - wanted).max() < 1e-7


@pytest.mark.parametrize("asked", ["own", "same", "new"])
@pytest.mark.parametrize("k", [10, 25])
def test_an_approximate_search_reaches_its_recall(asked, k):
    rows = sheet()
    new = {"own": None, "same": rows.copy(), "new": sheet(400, seed=1)}[asked]
    search = NearestNeighbors(10, recall=0.9).fit(rows)
    true = NearestNeighbors(k).fit(rows).kneighbors(new, return_distance=False)
    assert 0.9 <= search.recall_ < 1
    assert (search.kneighbors(new, k, False)[:, :, None] == true[:, None]).any(axis=2).mean() > 0.9
    assert set(search.radius_neighbors(rows[:1], 2, False)[0]) == {
        *np.flatnonzero(pairwise_distances(rows[:1], rows) <= 2)
    }


def test_local_factors_from_the_approximate_graph_are_nearly_the_exact_ones():
    rows = sheet()
    rows[:5] *= 3
    exact, rough = (LocalOutlierFactor(recall=recall).fit(rows).anomaly_scores_ for recall in (None, 0.9))
    assert not np.array_equal(rough, exact)
    assert np.mean(np.abs(rough / exact - 1)) < 0.005
    assert set(np.argsort(-rough)[:5]) == set(range(5))


def test_separation_trades_neighbours_for_gaps():
    close, apart = (NeighborMap(separation, random_state=0).fit_transform(DIGITS) for separation in (1, 4))
    assert kept(DIGITS, close) > kept(DIGITS, apart)
    assert silhouette_score(apart, DIGIT) > silhouette_score(close, DIGIT)


def test_a_mixed_frame_is_mapped_by_gower():
    rows, labels = blobs(50, 2, gap=5)
    frame = pd.DataFrame({"size": rows[:, 0], "age": rows[:, 1], "kind": np.array(list("abc"))[labels]})
    frame.loc[3, "age"] = np.nan
    drawn = NeighborMap(metric="gower", random_state=0).fit(frame)
    assert keeps_apart(drawn.transform(frame), labels)


@pytest.mark.parametrize(
    "options", [{}, {"init": "random"}, {"method": "exact"}, {"n_components": 1}, {"perplexity": 8}], ids=str
)
def test_tsne_keeps_as_many_neighbours_as_scikit_learns(options):
    rows = DIGITS[:250]
    theirs = manifold.TSNE(random_state=0, max_iter=500, **options).fit_transform(rows)
    ours = TSNE(random_state=0, **options).fit_transform(rows)
    assert ours.shape == theirs.shape
    assert kept(rows, ours) > kept(rows, theirs) - 0.03


def test_tsne_starts_where_it_is_told_and_has_three_dimensions():
    rows, labels = blobs(30, 4, 2)
    start = np.c_[np.zeros(60), labels] + rows[:, :2] / 1000
    for sign in (1, -1):
        places = TSNE(init=sign * start, random_state=0).fit_transform(rows)
        assert sign * (places[30:, 1].min() - places[:30, 1].max()) > 0
    assert TSNE(3, max_iter=250).fit_transform(rows).shape == (60, 3)
    with pytest.raises(InputError, match="perplexity"):
        TSNE(perplexity=60).fit(rows)


@pytest.mark.parametrize("graph", ["well knit", "thin", "dense", "dense and thin", "tiny"])
def test_the_embedding_spans_the_laplacians_lowest_eigenvectors(graph):
    links = neighbors.kneighbors_graph(MOONS if graph == "thin" else DIGITS[:700], 10)
    affinities = {
        "dense": rbf_kernel(MOONS, gamma=2),
        "dense and thin": rbf_kernel(MOONS, gamma=400),
        "tiny": rbf_kernel(MOONS[:9]),
    }.get(graph, links + links.T)
    laplacian, roots = sparse.csgraph.laplacian(sparse.csr_array(affinities).toarray(), normed=True, return_diag=True)
    found = spectral_embedding(affinities, 5) * roots[:, None]
    assert linalg.subspace_angles(found, linalg.eigh(laplacian)[1][:, :5]).max() < 0.01


@pytest.mark.parametrize("assign_labels", ["kmeans", "discretize", "cluster_qr"])
@pytest.mark.parametrize("case", ["digits", "moons", "kernel", "precomputed", "distances"])
@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_spectral_groups_are_scikit_learns(case, assign_labels):
    rows, labels, options = {
        "digits": (DIGITS[:900], DIGIT[:900], {"affinity": "nearest_neighbors"}),
        "moons": (MOONS, MOON, {"affinity": "nearest_neighbors"}),
        "kernel": (MOONS, MOON, {"gamma": 40}),
        "precomputed": (rbf_kernel(MOONS, gamma=40), MOON, {"affinity": "precomputed"}),
        "distances": (pairwise_distances(MOONS), MOON, {"affinity": "precomputed_nearest_neighbors"}),
    }[case]
    options |= {"n_clusters": labels.max() + 1, "assign_labels": assign_labels}
    seeds = range(8 if assign_labels == "discretize" else 1)  # it has several optima, and their start is random
    theirs = [cluster.SpectralClustering(random_state=seed, **options).fit_predict(rows) for seed in seeds]
    assert max(ari(SpectralClustering(random_state=0, **options).fit_predict(rows), each) for each in theirs) > 0.95


@pytest.mark.parametrize("options", [{"gamma": 40}, {"affinity": "nearest_neighbors"}], ids=str)
def test_spectral_groups_depend_on_neither_threads_nor_origin(options):
    one, many = (SpectralClustering(4, random_state=0, n_jobs=n, **options).fit_predict(MOONS) for n in (1, 3))
    assert np.array_equal(one, many)
    assert ari(one, SpectralClustering(4, random_state=0, **options).fit_predict(MOONS + UNIX_TIME)) > 0.99


def test_a_graph_in_more_parts_than_groups_is_warned_of():
    rows, labels = blobs(30, 3, 5)
    with pytest.warns(UserWarning, match="falls into 5 parts"):
        found = SpectralClustering(2, affinity="nearest_neighbors").fit_predict(rows)
    assert len(np.unique(np.c_[labels, found], axis=0)) == 5


def test_a_sparse_graph_gives_no_neighbour_that_it_does_not_store():
    graph = neighbors.kneighbors_graph(MOONS[:60], 3, mode="distance")
    search = NearestNeighbors(n_neighbors=3, metric="precomputed").fit(graph)
    assert np.array_equal(search.kneighbors()[0], np.sort(graph.data.reshape(-1, 3)))
    assert abs(search.radius_neighbors_graph(radius=np.inf, mode="distance") - graph.maximum(graph.T)).max() == 0
    with pytest.raises(InputError, match="has 3 neighbours, but 4 are needed"):
        search.kneighbors(graph, 4)
    for estimator in NeighborMap(metric="precomputed"), TSNE(metric="precomputed"):
        with pytest.raises(InputError, match="but 15 are needed"):
            estimator.fit(graph)


def test_under_cosine_wide_sparse_zero_rows_are_as_near_as_dense_ones():
    rows = np.random.default_rng(0).poisson(0.1, (20, 400)).astype(float)
    rows[:3] = 0
    for estimator, answer in (
        (NearestNeighbors(n_neighbors=2, metric="cosine"), lambda fitted: fitted.kneighbors()[0]),
        (DBSCAN(0.1, min_samples=3, metric="cosine"), lambda fitted: fitted.labels_),
    ):
        assert np.allclose(answer(estimator.fit(sparse.csr_array(rows))), answer(estimator.fit(rows)))
