import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.neighbors.shapes import NORMS, all_distances, tables
from untaught import InputError, threads
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.nearest import NeighbourIndex, nearest_neighbours
from untaught.neighbors.space import make_space


@given(tables(), st.sampled_from([*NORMS, "hamming"]), st.sampled_from([1, 5, 70]))
def test_all_rows_match_brute_force(rows, metric, k):
    k = min(k, len(rows) - 1)
    distances = all_distances(rows, rows, metric)
    np.fill_diagonal(distances, np.inf)
    found = nearest_neighbours(make_space(rows, metric), k)
    np.testing.assert_allclose(found.distances, np.sort(distances, axis=1)[:, :k], rtol=1e-14)
    np.testing.assert_allclose(np.take_along_axis(distances, found.indices, axis=1), found.distances, rtol=1e-14)
    assert (np.diff(np.sort(found.indices, axis=1), axis=1) > 0).all()


@given(tables(), st.sampled_from([*NORMS, "hamming"]), st.sampled_from([1, 4]))
def test_new_rows_match_brute_force(rows, metric, k):
    known, new = rows[::2], rows[1::2]
    k = min(k, len(known))
    expected = np.sort(all_distances(new, known, metric), axis=1)[:, :k]
    index = pickle.loads(pickle.dumps(NeighbourIndex(make_space(known, metric).keep())))
    found = index.nearest(new, k)
    np.testing.assert_allclose(found.distances, expected, rtol=1e-14)
    limit = np.sort(found.distances, axis=None)[found.distances.size // 2]
    near = index.nearest(new, k, within=limit)
    assert np.array_equal(near.distances, np.where(found.distances <= limit, found.distances, np.inf))
    assert np.array_equal(near.indices < 0, found.distances > limit)


@given(tables(), st.sampled_from([*NORMS, "hamming"]), st.sampled_from([1, 2, 10, 50, 200]))
def test_core_distances_match_brute_force(rows, metric, min_samples):
    min_samples = min(min_samples, len(rows))
    sites = Sites(make_space(rows, metric))
    expected = np.sort(all_distances(rows, rows, metric), axis=1)[:, min_samples - 1]
    np.testing.assert_allclose(sites.core_distances(min_samples)[sites.distinct.inverse], expected, rtol=1e-14)


def test_ties_depend_on_neither_row_order_nor_batch_nor_threads():
    rng = np.random.default_rng(0)
    grid = np.indices((70, 70)).reshape(2, -1).T.astype(float)
    shuffled = rng.permutation(grid)
    new = grid + 0.5
    together = shuffled[NeighbourIndex(make_space(shuffled).keep()).nearest(new, 2).indices]
    index = NeighbourIndex(make_space(grid).keep())
    with threads(1):
        assert np.array_equal(grid[index.nearest(new, 2).indices], together)
    assert np.array_equal(grid[index.nearest(new[777:778], 2).indices], together[777:778])


@pytest.mark.parametrize("unit", [1e-200, 1e140])
def test_units_whose_squares_do_not_fit(unit):
    rows = np.random.default_rng(0).normal(size=(300, 3))
    plain, scaled = nearest_neighbours(make_space(rows), 4), nearest_neighbours(make_space(rows * unit), 4)
    assert np.array_equal(plain.indices, scaled.indices)
    np.testing.assert_allclose(scaled.distances / unit, plain.distances)


def test_a_new_row_beyond_float32():
    index = NeighbourIndex(make_space(np.random.default_rng(0).normal(size=(300, 2))).keep())
    assert index.nearest([[1e60, 0]], 3).distances.tolist() == [[1e60] * 3]


def test_more_neighbours_than_rows():
    with pytest.raises(InputError, match="3 neighbours among 2"):
        nearest_neighbours(make_space(np.eye(3)), 3)
