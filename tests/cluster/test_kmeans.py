import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans as Reference

from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import InputError, threads
from untaught.cluster.kmeans import METRICS, STARTS, Centroids, kmeans
from untaught.cluster.lloyd import dense

COSTS = {"euclidean": "sqeuclidean", "cosine": "cosine", "manhattan": "cityblock"}
EACH_METRIC = pytest.mark.parametrize("metric", METRICS)
EACH_CONTAINER = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])


@pytest.fixture(params=["float32", "int16"])
def screen(request, monkeypatch):
    """Send small tables through the 16-bit screen too, which is otherwise for large ones."""
    if request.param == "int16":
        monkeypatch.setattr(dense, "_suits_codes", lambda points, _: points.measure == "squared")
        monkeypatch.setattr(dense, "_PAIRS_PER_EXACT", 1e-9)


def middle(rows, metric):
    if metric == "manhattan":
        return np.median(rows, axis=0)
    if metric == "euclidean":
        return rows[0] + (rows - rows[0]).mean(axis=0)
    total = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).sum(axis=0)
    return total / np.linalg.norm(total)


def textbook(rows, centres, metric="euclidean"):
    """Labels, centres and losses; or None, if a cluster empties."""
    rows, labels, history = rows.astype(float), None, []
    while True:
        costs = cdist(rows, centres, COSTS[metric])
        history.append(costs.min(axis=1).sum())
        if np.array_equal(labels, labels := costs.argmin(axis=1)):
            return labels, centres, history
        if len(set(labels)) < len(centres):
            return None
        centres = np.array([middle(rows[labels == cluster], metric) for cluster in range(len(centres))])


def assert_consistent(rows, fit, rtol=1e-9):
    costs = cdist(rows, fit.model.centres, COSTS[fit.model.metric])
    np.testing.assert_array_equal(fit.labels, costs.argmin(axis=1))
    np.testing.assert_array_equal(fit.model.predict(rows), fit.labels)
    assert fit.inertia == pytest.approx(costs.min(axis=1).sum(), rel=rtol, abs=0)


@EACH_METRIC
@EACH_CONTAINER
@given(n_rows=st.integers(20, 300), n_columns=st.integers(2, 20), k=st.integers(1, 9), seed=st.integers(0, 999))
def test_from_the_same_start_it_is_the_textbook(metric, container, n_rows, n_columns, k, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_rows, n_columns))
    rows[:, 2:] *= rng.random((n_rows, n_columns - 2)) < 0.6
    start = rows[:k] + rng.normal(size=(k, n_columns)) / 100
    if (want := textbook(rows, start, metric)) is not None:
        fit = kmeans(container(rows), k, init=start, tol=0, metric=metric)
        np.testing.assert_array_equal(fit.labels, want[0])
        np.testing.assert_allclose(fit.model.centres, want[1], atol=1e-12)
        np.testing.assert_allclose(fit.history, want[2], rtol=1e-9)


HARD_TABLES = {
    "plain": lambda rows: rows,
    "float32": lambda rows: rows.astype(np.float32),
    "unix time": lambda rows: rows + UNIX_TIME,
    "float32 offset": lambda rows: (rows + 5e4).astype(np.float32),
    "tiny units": lambda rows: (rows * 1e-30).astype(np.float32),
    "huge units": lambda rows: (rows * 1e30).astype(np.float32),
    "far halves": lambda rows: rows + 1e9 * (np.arange(len(rows)) % 2)[:, None],
    "nearly too far": lambda rows: rows + 3e3 * (np.arange(len(rows)) % 2)[:, None],
    "one huge row": lambda rows: np.r_[rows[:1] * 1e60, rows[1:]],
    "groups of every size": lambda rows: (rows + 9) * np.logspace(30, -30, 5)[np.arange(len(rows)) % 5, None],
    "one wide column": lambda rows: rows * np.r_[1e8, np.ones(rows.shape[1] - 1)],
}


@pytest.mark.parametrize("table", HARD_TABLES)
@pytest.mark.parametrize("n_columns", [3, 37])
def test_hard_tables_get_the_float64_answer(screen, table, n_columns):
    rows = HARD_TABLES[table](np.random.default_rng(1).normal(size=(700, n_columns)))
    fit = kmeans(rows, 7, init=rows[:7], tol=0)
    assert_consistent(rows, fit)
    labels, _, history = textbook(rows, rows[:7].astype(float))
    np.testing.assert_array_equal(fit.labels, labels)
    np.testing.assert_allclose(fit.history, history, rtol=1e-6)
    assert_consistent(rows, kmeans(rows, 30))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("seed", range(3))
def test_no_row_is_wrongly_passed_over_while_most_centres_rest(screen, metric, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(4000, 12)) + 2 * rng.normal(size=(70, 12))[rng.integers(70, size=4000)]
    labels, _, history = textbook(rows, rows[:90], metric)
    fit = kmeans(rows, 90, init=rows[:90], tol=0, metric=metric)
    np.testing.assert_array_equal(fit.labels, labels)
    np.testing.assert_allclose(fit.history, history, rtol=1e-10)


def test_groups_too_tight_for_sixteen_bits_fall_back_to_float32():
    rows = np.random.default_rng(0).normal(size=(30_000, 48)) + 1e3 * (np.arange(30_000) % 3)[:, None]
    assert_consistent(rows, kmeans(rows, 60, init=rows[:60], max_iter=3))


def test_ties_go_to_the_first_centre_and_near_ties_to_the_nearer(screen):
    lattice = np.random.default_rng(0).integers(4, size=(500, 5)).astype(float)
    model = Centroids(lattice[:9])
    for rows in (lattice, lattice + np.random.default_rng(1).normal(size=lattice.shape) * 1e-11):
        want = cdist(rows, model.centres, "sqeuclidean").argmin(axis=1)
        np.testing.assert_array_equal(model.predict(rows), want)
        assert [model.predict(row[None])[0] for row in rows[:40]] == want[:40].tolist()


@EACH_METRIC
def test_precision_does_not_matter(metric):
    rows = blobs(300, 9, gap=0.7)[0].astype(np.float32)
    single, double = kmeans(rows, 6, metric=metric), kmeans(rows.astype(float), 6, metric=metric)
    np.testing.assert_array_equal(single.labels, double.labels)
    np.testing.assert_array_equal(single.model.centres, double.model.centres)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
@EACH_METRIC
@EACH_CONTAINER
def test_units_do_not_matter(unit, metric, container):
    rows = blobs(50, 3, gap=2)[0]
    want = kmeans(rows, 4, metric=metric).labels
    np.testing.assert_array_equal(kmeans(container(rows * unit), 4, metric=metric).labels, want)


def test_sparse_rows_at_unix_time_keep_their_inertia():
    rows, labels = blobs(40)
    rows = np.c_[rows + UNIX_TIME, np.eye(len(rows))[:, :9]]
    fit = kmeans(sparse.csr_array(rows), 3)
    assert same_partition(fit.labels, labels)
    assert_consistent(rows, fit)


def test_a_huge_row_that_passes_through_a_cluster_leaves_no_trace():
    rows = np.r_[np.random.default_rng(0).normal(size=(99, 1)), [[1e30]], [[3e30]]]
    fit = kmeans(rows, 3, init=[[0], [2.5e30], [5e30]], tol=0)
    assert fit.model.centres[0, 0] == pytest.approx(rows[:99].mean(), rel=1e-12)
    assert_consistent(rows, fit)


@EACH_METRIC
@EACH_CONTAINER
def test_weights_are_repeated_rows(metric, container):
    rows, rng = blobs(40, 4, gap=1)[0], np.random.default_rng(2)
    weights = rng.integers(4, size=len(rows))
    weighed = kmeans(container(rows), 4, weights=weights, init=rows[::30], tol=0, metric=metric)
    repeated = kmeans(np.repeat(rows, weights, axis=0), 4, init=rows[::30], tol=0, metric=metric)
    np.testing.assert_allclose(weighed.model.centres, repeated.model.centres, atol=1e-12)
    np.testing.assert_allclose(weighed.history, repeated.history)
    assert weighed.model.loss(container(rows), weights) == pytest.approx(weighed.inertia)


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("size", [20, 40_000])
def test_far_rows_of_weight_zero_take_no_centre(init, size):
    rows, labels = blobs(size, 2, 2)
    fit = kmeans(np.r_[rows, rows[:5] + 1e4], 2, weights=np.r_[np.ones(2 * size), np.zeros(5)], init=init)
    assert same_partition(fit.labels[:-5], labels)


@EACH_METRIC
@EACH_CONTAINER
@pytest.mark.parametrize("init", STARTS)
def test_more_clusters_than_distinct_rows(metric, container, init):
    kinds = np.tile(np.arange(3), 20)
    fit = kmeans(container(np.c_[kinds * 0.1 + 0.3, kinds * 0.7]), 5, metric=metric, init=init)
    assert same_partition(fit.labels, kinds)
    assert (fit.n_found, fit.n_iter < 10, fit.inertia < 1e-20) == (3, True, True)
    assert np.isfinite(fit.model.centres).all()


@EACH_METRIC
@EACH_CONTAINER
@pytest.mark.parametrize("max_iter", [1, 300])
def test_empty_clusters_are_refilled(metric, container, max_iter):
    rows = np.repeat(blobs(4, 3)[0], 5, axis=0)
    fit = kmeans(container(rows), 10, init=np.full((10, 3), 1e3), metric=metric, max_iter=max_iter)
    assert len(set(fit.labels)) == fit.n_found == 10
    assert_consistent(rows, fit, rtol=1e-6)
    assert (np.diff(fit.history) <= 1e-9).all()


@EACH_CONTAINER
def test_a_zero_row_has_no_direction(container):
    rows = np.array([[1, 0], [2, 0], [0, 1], [0, 3], [0, 0]])
    fit = kmeans(container(rows), 2, metric="cosine")
    assert same_partition(fit.labels[:4], [0, 0, 1, 1])
    assert fit.labels[4] == fit.model.predict(container(rows))[4] == 0
    assert fit.inertia == fit.model.loss(container(rows)) == 1
    np.testing.assert_allclose(fit.model.distances(container(rows))[4], 1)


@EACH_METRIC
@EACH_CONTAINER
def test_distances_equal_scipy(metric, container):
    rows = blobs(30, 5)[0]
    model = kmeans(rows, 4, metric=metric).model
    want = cdist(rows, model.centres, COSTS[metric].removeprefix("sq"))
    np.testing.assert_allclose(model.distances(container(rows)), want, atol=1e-9)


def test_the_default_start_finds_every_one_of_many_groups():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(60), rng.integers(5, 100, size=60))
    rows = rng.normal(size=(len(labels), 12)) + 8 * rng.normal(size=(60, 12))[labels]
    assert all(same_partition(kmeans(rows, 60, seed=seed).labels, labels) for seed in range(5))


def test_the_default_start_gives_no_centre_to_a_mild_outlier():
    rows, labels = blobs(300, 2, 4, gap=10)
    rows = np.r_[rows, [[90, -60], [-70, 80]]]
    assert all(same_partition(kmeans(rows, 4, seed=seed).labels[:-2], labels) for seed in range(10))


def test_the_sample_keeps_a_tiny_group_in_the_midst_of_large_ones():
    rows, labels = blobs(40_000, 2, 3, gap=2000)
    rows[:3], labels[:3] = rows[:3] + 1000, 3
    assert all(same_partition(kmeans(rows, 4, seed=seed).labels, labels) for seed in range(3))


@pytest.mark.parametrize("n_rows", [3000, 70_000])
@pytest.mark.parametrize("tail", ["lognormal", "student"])
def test_heavy_tails_cost_no_more_than_in_scikit_learn(tail, n_rows):
    rng = np.random.default_rng(0)
    rows = rng.lognormal(0, 2, (n_rows, 6)) if tail == "lognormal" else rng.standard_t(2, (n_rows, 6))
    rows[:4] *= 300
    ours = np.mean([kmeans(rows, 8, seed=seed).inertia for seed in range(3)])
    assert ours <= 1.005 * np.mean([Reference(8, random_state=seed).fit(rows).inertia_ for seed in range(3)])


@pytest.mark.parametrize("init", STARTS)
def test_more_starts_find_a_lower_loss(init):
    rows = np.random.default_rng(0).random((300, 3))
    assert kmeans(rows, 12, init=init, n_init=8, seed=1).inertia < kmeans(rows, 12, init=init, seed=1).inertia


def test_tol_and_max_iter_end_a_run():
    rows = np.random.default_rng(0).random((3000, 3))
    whole = kmeans(rows, 9, init=rows[:9], tol=0).history
    np.testing.assert_array_equal(kmeans(rows, 9, init=rows[:9], max_iter=4).history, whole[:5])
    assert 2 < len(kmeans(rows, 9, init=rows[:9], tol=0.01).history) < len(whole)


@pytest.mark.parametrize(("metric", "shape"), [("euclidean", (70_000, 32)), ("manhattan", (20_000, 8))])
def test_threads_and_other_callers_do_not_change_a_bit(metric, shape):
    rows = np.random.default_rng(0).normal(size=shape)

    def centres(n_threads):
        with threads(n_threads):
            return kmeans(rows, 32, metric=metric, max_iter=4).model.centres

    with ThreadPoolExecutor(2) as callers:
        np.testing.assert_array_equal(*callers.map(centres, [1, 3]))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit():
    rows = blobs(30_000)[0]
    kmeans(rows, 3)
    child = multiprocessing.get_context("fork").Process(target=kmeans, args=(rows, 3), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@EACH_METRIC
@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize(("cell", "word"), [(np.nan, "NaN at row 701"), (np.inf, "infinity at row 701")])
def test_a_bad_cell_is_named(screen, metric, init, cell, word):
    rows = blobs(300)[0]
    model = kmeans(rows, 3, metric=metric).model
    rows[701, 1] = cell
    with pytest.raises(InputError, match=word):
        kmeans(rows, 3, metric=metric, init=init)
    with pytest.raises(InputError, match=word):
        model.predict(rows)


def test_a_bad_cell_of_a_large_table_is_named_by_its_own_row():
    rows = blobs(50_000)[0]
    rows[140_001, 0] = np.nan
    with pytest.raises(InputError, match="NaN at row 140001"):
        kmeans(rows, 3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 5}, "too few rows"),
        ({"k": 0}, "number of clusters"),
        ({"metric": "gower"}, "metric must be"),
        ({"init": "best"}, "init must be"),
        ({"init": np.eye(3)}, "shape of the initial"),
        ({"tol": -1}, "tol must be"),
        ({"rows": np.zeros((4, 2)), "metric": "cosine"}, "Every row is zero"),
        ({"rows": np.r_[np.eye(4), [[1e300] * 4]]}, "too far"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(InputError, match=words):
        kmeans(**{"rows": np.eye(4), "k": 2, **options})
