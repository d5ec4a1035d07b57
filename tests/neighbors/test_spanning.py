import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, is_valid_linkage, linkage
from scipy.spatial.distance import squareform

from tests.neighbors.shapes import NORMS, all_distances, reachability, tables
from untaught import threads
from untaught.neighbors.space import make_space
from untaught.neighbors.spanning import linkage_matrix, spanning_tree


@settings(max_examples=120)
@given(tables(), st.sampled_from([*NORMS, "hamming"]), st.sampled_from([1, 2, 5, 40]))
def test_merges_match_scipy(rows, metric, min_samples):
    min_samples = min(min_samples, len(rows))
    core, weights = reachability(all_distances(rows, rows, metric), min_samples)
    tree = spanning_tree(make_space(rows, metric), min_samples)
    ours, theirs = linkage_matrix(tree.ends, tree.weights), linkage(squareform(weights, checks=False), "single")
    assert is_valid_linkage(ours)
    np.testing.assert_allclose(tree.core, core, rtol=1e-14)
    np.testing.assert_allclose(tree.weights, weights[tuple(tree.ends.T)], rtol=1e-14)
    np.testing.assert_allclose(cophenet(ours), cophenet(theirs), rtol=1e-14)


def test_the_tree_and_the_matrix_choose_the_same_edges():
    rows = np.random.default_rng(0).normal(size=(900, 3))
    on_tree = spanning_tree(make_space(rows), 8)
    on_matrix = spanning_tree(make_space(all_distances(rows, rows), "precomputed"), 8)
    assert np.array_equal(np.sort(on_tree.ends, axis=1), np.sort(on_matrix.ends, axis=1))


def test_tied_edges_depend_on_neither_row_order_nor_threads():
    rng = np.random.default_rng(0)
    rows = rng.integers(30, size=(20_000, 3)).astype(float)
    shuffled = rng.permutation(rows)
    with threads(1):
        first = rows[spanning_tree(make_space(rows), 4).ends]
    with threads(3):
        assert np.array_equal(shuffled[spanning_tree(make_space(shuffled), 4).ends], first)


def test_one_row_and_one_pile():
    assert spanning_tree(make_space([[1.0]])).ends.shape == (0, 2)
    assert spanning_tree(make_space(np.ones((5, 2))), 3).weights.tolist() == [0] * 4
