import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from tests.neighbors.shapes import all_distances
from tests.samples import blobs, same_partition
from untaught.cluster.dbscan import dbscan
from untaught.cluster.k_distance import k_distance
from untaught.neighbors.space import make_space

SHAPES = {
    "moons": make_moons(800, noise=0.06, random_state=3),
    "rings": make_circles(800, noise=0.04, factor=0.5, random_state=3),
    "blobs": blobs(200, n_columns=4, gap=8),
}


def automatic(rows):
    space = make_space(rows)
    return dbscan(space, k_distance(space).eps).labels


def test_the_curve_is_every_core_distance():
    rows, _ = blobs()
    expected = np.sort(np.sort(all_distances(rows, rows), axis=1)[:, 6])
    np.testing.assert_allclose(k_distance(make_space(rows), 7).distances, expected)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_choice_finds_plain_shapes_beside_a_wild_row(name, unit):
    rows, truth = SHAPES[name]
    labels = automatic(np.r_[rows, rows[:1] + 1e6] * unit)
    assert labels[-1] == -1
    assert adjusted_rand_score(truth, labels[:-1]) > 0.93


def test_a_chance_gap_does_not_cut_a_thin_group():
    line = np.r_[np.arange(50.0), 54 + np.arange(50.0)]
    assert same_partition(automatic(np.r_[line, line + 500][:, None]), np.repeat([0, 1], 100))


def test_rounded_values_join_and_a_few_piles_do_not():
    rows, truth = blobs(2000)
    assert adjusted_rand_score(truth, automatic(np.round(rows) / 10)) > 0.99
    assert same_partition(automatic(np.repeat(np.eye(3), 9, axis=0)), np.repeat(range(3), 9))
    assert not automatic(np.ones((9, 2))).any()
