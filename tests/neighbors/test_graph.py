"""The neighbour graph, against every distance measured the slow way."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances

from tests.neighbors.shapes import KINDS, all_distances
from tests.samples import UNIX_TIME
from untaught import InputError, threads
from untaught.neighbors.approximate import StripIndex
from untaught.neighbors.graph import nearest_graph, nearest_in
from untaught.neighbors.sparse import SparseIndex

ASKED = slice(None, None, 11)


def sheet(n_rows=5000, n_columns=37, depth=7, seed=0):
    """A bent sheet with `depth` dimensions."""
    bend = np.random.default_rng(0).normal(size=(depth, n_columns))
    return np.sin(np.random.default_rng(seed).normal(size=(n_rows, depth)) @ bend / 3)


def true_recall(found, queries, rows, metric="euclidean", *, are_own=True):
    """The share of the listed rows that are truly among the nearest. Their distances must be right too."""
    k = found.indices.shape[1]
    indices = found.indices[ASKED]
    every = all_distances(queries[ASKED], rows, metric)
    listed = np.take_along_axis(every, indices, axis=1)
    assert np.allclose(found.distances[ASKED], listed, rtol=2e-3, atol=1e-15 * (metric != "euclidean"))
    assert (np.diff(found.distances, axis=1) >= 0).all()
    assert (np.diff(np.sort(found.indices, axis=1), axis=1) > 0).all()
    assert not (are_own and (found.indices == np.arange(len(rows))[:, None]).any())
    return np.mean(listed <= np.sort(every, axis=1)[:, k - 1 + are_own, None] * (1 + 1e-6))


@pytest.mark.parametrize(
    ("metric", "k", "recall"),
    [
        ("euclidean", 15, 0.9),
        ("euclidean", 1, 0.95),
        ("euclidean", 70, 0.9),
        ("cosine", 16, 0.9),
        ("correlation", 5, 0.8),
    ],
)
def test_the_recall_is_reached_and_truly_reported(metric, k, recall):
    rows = sheet()
    graph = nearest_graph(rows, k, metric, recall=recall)
    assert isinstance(graph.index, StripIndex)
    assert graph.recall >= recall
    assert true_recall(graph.neighbours, rows, rows, metric) == pytest.approx(graph.recall, abs=0.015)


def test_voting_finds_what_the_first_probes_miss():
    rows = sheet(20_000, 120, 9).astype(np.float32)
    rough, fine = (nearest_graph(rows, 10, recall=recall) for recall in (0.1, 0.97))
    assert isinstance(fine.index, StripIndex)
    assert rough.recall < 0.95
    assert fine.recall >= 0.97
    exact = all_distances(rows[:300], rows).argpartition(10, axis=1)[:, :11]
    assert (fine.neighbours.indices[:300, :, None] == exact[:, None]).any(axis=2).mean() > 0.96


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_tables_get_their_recall(kind):
    rows = KINDS[kind](np.random.default_rng(0), (2100, 9))
    graph = nearest_graph(rows, 8, recall=0.9)
    assert true_recall(graph.neighbours, rows, rows) >= max(0.9, graph.recall - 0.015)


def test_equal_rows_are_each_others_neighbours():
    rows = np.ones((2100, 9))
    assert true_recall(nearest_graph(rows, 8, recall=0.9).neighbours, rows, rows) == 1


def test_rows_without_structure_are_searched_exactly():
    rows = np.random.default_rng(0).normal(size=(3000, 60))
    graph = nearest_graph(rows, 10, recall=0.99)
    assert graph.recall == 1 == true_recall(graph.neighbours, rows, rows)


@pytest.mark.parametrize(("scale", "offset"), [(1, UNIX_TIME), (1e-40, 0), (1e40, 0)])
def test_neither_origin_nor_units_matter(scale, offset):
    rows = sheet() * scale + offset
    graph = nearest_graph(rows, 10, recall=0.9)
    assert isinstance(graph.index, StripIndex)
    assert true_recall(graph.neighbours, rows, rows) > 0.9


def test_threads_change_no_bit():
    def search(n):
        with threads(n):
            graph = nearest_graph(sheet(), 10, recall=0.9)
            return graph.neighbours, nearest_in(graph.index, sheet(900, seed=1), 10)

    for one, many in zip(search(1), search(5), strict=True):
        assert np.array_equal(one.indices, many.indices)
        assert np.array_equal(one.distances, many.distances)


@pytest.mark.parametrize("recall", [None, 0.9, 0.999])
def test_a_pickled_index_finds_the_neighbours_of_new_rows(recall):
    rows = sheet()
    new = sheet(2000, seed=1)
    index = pickle.loads(pickle.dumps(nearest_graph(rows, 10, recall=0.9).index))
    assert true_recall(nearest_in(index, new, 20, recall), new, rows, are_own=False) > (recall or 0.95) - 0.01


def test_without_a_recall_a_new_row_does_not_depend_on_its_batch():
    index = nearest_graph(sheet(), 10, recall=0.9).index
    new = sheet(500, seed=1)
    assert np.array_equal(nearest_in(index, new, 10).indices[:7], nearest_in(index, new[:7], 10).indices)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_wide_sparse_rows_stay_sparse(metric):
    rows = sparse.random_array((300, 4000), density=0.02, rng=0, format="lil")
    rows[1] = rows[[0]]
    rows[2] = 0
    graph = nearest_graph(rows, 6, metric)
    every = np.sort(pairwise_distances(rows, metric=metric), axis=1)
    assert isinstance(graph.index, SparseIndex)
    assert np.allclose(graph.neighbours.distances, every[:, 1:7], atol=1e-6)
    assert (graph.neighbours.indices[0, 0], graph.neighbours.distances[0, 0]) == (1, 0)
    assert np.allclose(nearest_in(graph.index, rows[3:9].toarray(), 6).distances, every[3:9, :6])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("row", [0, 4321])
def test_a_missing_cell_is_named(metric, row):
    rows = sheet()
    rows[row, 5] = np.nan
    with pytest.raises(InputError, match=f"NaN at row {row}, column 5"):
        nearest_graph(rows, 5, metric, recall=0.9)


def test_what_cannot_be_searched_is_refused():
    with pytest.raises(InputError, match="3 neighbours among 2"):
        nearest_graph([[0], [1], [2]], 3, recall=0.9)
    with pytest.raises(InputError, match="recall"):
        nearest_graph([[0], [1], [2]], 1, recall=95)
    with pytest.raises(InputError, match="Check its units"):
        nearest_in(nearest_graph(sheet(), 5, recall=0.9).index, sheet(3) * 1e30, 5)
