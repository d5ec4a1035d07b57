import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage, linkage
from scipy.spatial.distance import cdist, pdist, squareform

from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import InputError, LimitError, threads
from untaught.cluster.hierarchy import LINKAGES, agglomerate
from untaught.neighbors.space import make_space

CLASSIC = ["ward", "average", "complete", "single"]
EVERY_LINKAGE = pytest.mark.parametrize("method", LINKAGES)


def lattice(n_rows, n_columns=2, side=12, seed=0):
    return np.random.default_rng(seed).integers(side, size=(n_rows, n_columns)).astype(float)


def assert_always_merges_a_nearest_pair(distances, tree, method):
    """Replays the tree on the full matrix. Where pairs tie, any of them is right."""
    gaps, sizes, slots = distances.copy(), np.ones(len(distances)), list(range(len(distances)))
    np.fill_diagonal(gaps, np.inf)
    for left, right, height, _ in tree:
        a, b = slots[int(left)], slots[int(right)]
        assert np.isclose([gaps[a, b], min(gaps[a].min(), gaps[b].min())], height, rtol=1e-9, atol=1e-12).all()
        if method == "ward":
            total = (sizes + sizes[a]) * gaps[a] ** 2 + (sizes + sizes[b]) * gaps[b] ** 2 - sizes * height**2
            merged = np.sqrt(np.abs(total) / (sizes + sizes[a] + sizes[b]))
        elif method == "average":
            merged = np.average(gaps[[a, b]], axis=0, weights=sizes[[a, b]])
        else:
            merged = gaps[[a, b]].max(axis=0) if method == "complete" else gaps[[a, b]].min(axis=0)
        gaps[a] = gaps[:, a] = merged
        gaps[b] = gaps[:, b] = gaps[a, a] = np.inf
        sizes[a] += sizes[b]
        slots.append(a)
    assert np.diff(tree[:, 2]).min(initial=0) >= 0


def naive_genie(rows, k, threshold):
    distances, labels = cdist(rows, rows), np.arange(len(rows))
    while len(sizes := np.unique(labels, return_counts=True)[1]) > k:
        allowed = labels[:, None] != labels
        if np.abs(sizes[:, None] - sizes).sum() / 2 > threshold * (len(sizes) - 1) * len(rows):
            allowed &= (np.bincount(labels)[labels] == sizes.min())[:, None]
        first, second = np.unravel_index(np.where(allowed, distances, np.inf).argmin(), distances.shape)
        labels[labels == labels[second]] = labels[first]
    return labels


@pytest.mark.parametrize("method", CLASSIC)
@given(size=st.integers(1, 300), n_columns=st.integers(1, 20), gap=st.sampled_from([0, 5]), seed=st.integers(0, 99))
def test_linkage_equals_scipy(method, size, n_columns, gap, seed):
    rows, _ = blobs(size, n_columns, 3, gap, seed)
    np.testing.assert_allclose(agglomerate(make_space(rows), method).linkage, linkage(rows, method), rtol=1e-9)


@pytest.mark.parametrize("method", CLASSIC)
@pytest.mark.parametrize("rows", [blobs(1000, 2)[0], np.cumsum(1.001 ** np.arange(1500))[::-1, None] * -1.0])
def test_many_rows_and_long_chains_equal_scipy(method, rows):
    np.testing.assert_allclose(agglomerate(make_space(rows), method).heights, linkage(rows, method)[:, 2], rtol=1e-9)


@pytest.mark.parametrize("gap", [1e4, 1e7, 1e25])
@pytest.mark.parametrize("n_columns", [2, 40])
def test_ward_is_exact_where_float32_cannot_tell_rows_apart(gap, n_columns):
    rows = np.r_[blobs(200, n_columns, 2, gap=min(gap, 1e7))[0], np.full((1, n_columns), gap)]
    np.testing.assert_allclose(agglomerate(make_space(rows)).heights, linkage(rows, "ward")[:, 2], rtol=1e-6)


@pytest.mark.parametrize("method", CLASSIC)
@pytest.mark.parametrize("rows", [lattice(200), lattice(900, 3), lattice(700, 12, 2), np.eye(600)])
def test_ties_are_broken_in_a_valid_way(method, rows):
    assert_always_merges_a_nearest_pair(cdist(rows, rows), agglomerate(make_space(rows), method).linkage, method)


@pytest.mark.parametrize("method", CLASSIC)
def test_public_sets_merge_nearest_pairs(method, public_data):
    paths = sorted((public_data / "clusters").glob("*.npz"))
    assert paths
    for path in paths:
        with np.load(path) as stored:
            rows = stored["X"][:: -(-len(stored["X"]) // 600)].astype(float)
        assert_always_merges_a_nearest_pair(cdist(rows, rows), agglomerate(make_space(rows), method).linkage, method)


@pytest.mark.parametrize("method", CLASSIC[1:])
@pytest.mark.parametrize(
    "metric", ["manhattan", "chebyshev", "cosine", "correlation", "hamming", "jaccard", "haversine", "gower"]
)
def test_every_distance(method, metric):
    rows = lattice(130, 9, 3) if metric in ("hamming", "jaccard") else blobs(130, 3, 1)[0] / 4
    space = make_space(rows[:, :2] if metric == "haversine" else rows, metric)
    assert_always_merges_a_nearest_pair(space.block(), agglomerate(space, method).linkage, method)


@pytest.mark.parametrize("method", LINKAGES[1:])
def test_a_matrix_or_a_function_gives_the_same_tree(method):
    rows, _ = blobs(25, gap=2)
    want = agglomerate(make_space(rows), method)
    for space in make_space(squareform(pdist(rows)), "precomputed"), make_space(rows, lambda x, y: np.hypot(*(x - y))):
        np.testing.assert_allclose(agglomerate(space, method).linkage, want.linkage)


@given(size=st.integers(3, 40), k=st.integers(1, 8), threshold=st.sampled_from([0, 0.1, 0.3, 0.7, 1]))
def test_genie_follows_its_definition(size, k, threshold):
    rows = blobs(size, gap=3, seed=k)[0] ** 3
    hierarchy = agglomerate(make_space(rows), "genie", gini_threshold=threshold)
    assert same_partition(hierarchy.cut(k).labels, naive_genie(rows, k, threshold))
    assert is_valid_linkage(hierarchy.linkage)
    assert is_monotonic(hierarchy.linkage)


def test_genie_does_not_spend_a_cluster_on_an_outlier():
    rows, labels = blobs()
    space = make_space(np.r_[rows, [[500, 500]]])
    assert same_partition(agglomerate(space, "genie").cut(3).labels[:-1], labels)
    assert not same_partition(agglomerate(space, "single").cut(3).labels[:-1], labels)


@EVERY_LINKAGE
def test_order_offset_units_and_threads_change_nothing(method):
    rows, order = lattice(1500, 3), np.random.default_rng(1).permutation(1500)
    want = agglomerate(make_space(rows), method)
    with threads(1):
        got = agglomerate(make_space((rows[order] + UNIX_TIME) * 2.0**-40), method)
    assert np.array_equal(got.heights * 2.0**40, want.heights)
    for k in (2, 9, 300):
        assert np.array_equal(got.cut(k).labels, want.cut(k).labels[order])


@pytest.mark.parametrize("method", CLASSIC)
def test_cuts_equal_scipy(method):
    hierarchy = agglomerate(make_space(blobs(gap=2)[0]), method)
    for k in (1, 2, 7, 299):
        labels = hierarchy.cut(k).labels
        assert same_partition(labels, fcluster(hierarchy.linkage, k, "maxclust"))
        assert np.diff(np.bincount(labels)).max(initial=0) <= 0
    assert hierarchy.cut(height=hierarchy.heights[-4]).n_clusters == 5


@EVERY_LINKAGE
def test_equal_rows_are_never_parted(method):
    labels = np.tile(np.arange(3), 20)
    hierarchy = agglomerate(make_space(np.c_[labels * 0.1, labels * 0.7]), method)
    assert same_partition(hierarchy.cut(5).labels, labels)
    assert hierarchy.cut(height=0).n_clusters == 3
    assert not agglomerate(make_space(np.ones((9, 2))), method).cut(2).labels.any()
    assert agglomerate(make_space([[1.0]]), method).cut(1).labels.tolist() == [0]


@EVERY_LINKAGE
def test_new_rows_join_their_nearest_training_row(method):
    rows, new = blobs(gap=2)[0], blobs(gap=2, seed=1)[0]
    cut = agglomerate(make_space(rows), method).cut(6)
    assert np.array_equal(cut.model.predict(rows), cut.labels)
    assert np.array_equal(cut.model.predict(new), cut.labels[cdist(new, rows).argmin(axis=1)])


def test_a_zero_row_does_not_disturb_cosine_groups():
    space = make_space([[1, 0], [2, 0.1], [0, 1], [0.1, 3], [0, 0]], "cosine")
    assert same_partition(agglomerate(space, "average").cut(3).labels, [0, 0, 1, 1, 2])


@pytest.mark.parametrize("method", ["average", "complete"])
def test_a_job_that_cannot_fit_names_one_that_would(method):
    with pytest.raises(LimitError, match="Ward, Genie"):
        agglomerate(make_space(np.arange(3e6)[:, None]), method)


def test_mistakes_are_named():
    with pytest.raises(InputError, match="only the euclidean"):
        agglomerate(make_space(np.eye(3), "cosine"))
    with pytest.raises(InputError, match="too few rows"):
        agglomerate(make_space(np.eye(3))).cut(4)
    with pytest.raises(InputError, match="exactly one"):
        agglomerate(make_space(np.eye(3))).cut(2, height=1.0)
