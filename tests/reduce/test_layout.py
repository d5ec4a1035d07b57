"""The map of neighbours: its forces against their definitions, and its pictures against the rows."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier

from tests.neighbors.shapes import KINDS
from tests.samples import UNIX_TIME, blobs
from untaught import threads
from untaught.neighbors.graph import nearest_graph
from untaught.reduce.layout.descent import Schedule
from untaught.reduce.layout.faithfulness import torn_shares
from untaught.reduce.layout.links import affinities_of
from untaught.reduce.layout.neighbour_map import neighbour_map
from untaught.reduce.layout.repulsion import Repulsion

DIGITS, DIGIT = load_digits(return_X_y=True)


def kept(rows, places, others=None, other_places=None):
    """Of each row's 15 nearest, the share that are among its 15 nearest on the map."""
    pairs = [(rows, rows), (places, places)] if others is None else [(rows, others), (places, other_places)]
    true, shown = (cdist(*pair).argsort(axis=1)[:, int(others is None) :][:, :15] for pair in pairs)
    return (true[:, :, None] == shown[:, None]).any(axis=2).mean()


def keeps_apart(places, labels):
    return KNeighborsClassifier().fit(places[::2], labels[::2]).score(places[1::2], labels[1::2]) > 0.97


@pytest.mark.parametrize("n_rows", [2, 16, 17, 257, 1500])
@pytest.mark.parametrize(("opening", "error"), [(1e6, 1e-4), (3.0, 0.08)])
def test_the_tree_sums_the_pushes_of_all_pairs(n_rows, opening, error):
    rng = np.random.default_rng(0)
    masses = rng.uniform(0.5, 2, n_rows)
    places = np.zeros((n_rows + -n_rows % 16, 2), np.float32)
    places[:n_rows] = 10 * rng.normal(size=(n_rows, 2))
    gaps = places[:n_rows, None] - places[:n_rows]
    close = 1 / (1 + np.square(gaps).sum(axis=2)) - np.eye(n_rows)
    pushes = np.einsum("ij,j,ija->ia", close**2, masses, gaps)
    repulsion = Repulsion(masses, opening)
    repulsion.sort(places)
    assert repulsion.update(places) == pytest.approx(masses @ close @ masses / masses.sum(), rel=error)
    assert np.linalg.norm(repulsion.pushes.mT.reshape(-1, 2)[:n_rows] - pushes) <= error * np.linalg.norm(pushes)


def test_the_loss_is_the_divergence_of_the_similarities():
    rows = DIGITS[:300] + np.random.default_rng(0).normal(size=(300, 64)) / 100
    fit = neighbour_map(rows, with_loss=True)
    near = nearest_graph(rows, 15).neighbours
    wanted = np.zeros((300, 300))
    np.put_along_axis(wanted, near.indices, affinities_of(near.distances), axis=1)
    wanted = (wanted + wanted.T) / 600
    shown = 1 / (1 + cdist(fit.places, fit.places, "sqeuclidean")) - np.eye(300)
    linked = wanted > 0
    assert fit.loss == pytest.approx(wanted[linked] @ np.log(wanted[linked] * shown.sum() / shown[linked]), abs=0.03)


def test_digits_keep_their_neighbours_and_new_ones_do_too():
    old, new = DIGITS[np.arange(len(DIGITS)) % 4 > 0], DIGITS[::4]
    fit = neighbour_map(old)
    assert kept(old, fit.places) > 0.58
    assert kept(new, fit.model.place(new), old, fit.places) > kept(old, fit.places) - 0.02
    assert np.array_equal(fit.model.place(old), fit.places)


def test_no_row_is_flung_away_from_all_its_neighbours():
    rows = np.random.default_rng(0).integers(3, size=(5000, 12)) + np.random.default_rng(1).normal(size=(5000, 12)) / 9
    assert np.mean(torn_shares(nearest_graph(rows, 15).neighbours.indices, neighbour_map(rows).places) == 1) < 0.002


def test_neither_threads_nor_the_order_of_the_rows_change_a_bit():
    rows, labels = blobs(3000, 10, gap=4)
    order = np.random.default_rng(0).permutation(len(rows))
    with threads(1):
        one = neighbour_map(rows).places
    with threads(3):
        assert np.array_equal(neighbour_map(rows[order]).places, one[order])
    assert keeps_apart(one, labels)


@pytest.mark.parametrize(("scale", "offset"), [(1, UNIX_TIME), (1e-30, 0), (1e30, 0)])
def test_neither_origin_nor_units_matter(scale, offset):
    rows = DIGITS[:500]
    assert kept(rows, neighbour_map(rows * scale + offset).places) > kept(rows, neighbour_map(rows).places) - 0.02


def test_a_weight_counts_as_copies_and_a_row_without_any_is_only_placed():
    rows, labels = blobs(60, 5)
    weights = np.arange(len(rows)) % 4
    weighted = neighbour_map(rows, weights=weights).places
    assert np.array_equal(weighted.repeat(weights, axis=0), neighbour_map(rows.repeat(weights, axis=0)).places)
    assert keeps_apart(weighted, labels)


def test_heavier_rows_take_more_room():
    rows, labels = blobs(150, 5, 2)
    places = neighbour_map(rows, weights=1 + 5 * labels).places
    light, heavy = (places[labels == label].std(axis=0).mean() for label in (0, 1))
    assert heavy > 1.3 * light


def test_a_pile_of_copies_is_one_dot_and_spoils_nothing():
    rows = DIGITS[:600]
    places = neighbour_map(np.vstack([rows, rows[:1].repeat(5000, axis=0)])).places
    assert (places[600:] == places[0]).all()
    assert kept(rows, places[:600]) > kept(rows, neighbour_map(rows).places) - 0.03


@pytest.mark.parametrize("shape", [(1, 1), (2, 1), (3, 4), (16, 2), (17, 1), (300, 3)])
@pytest.mark.parametrize("kind", KINDS)
def test_tiny_and_awkward_tables_get_a_place_for_each_different_row(kind, shape):
    rows = KINDS[kind](np.random.default_rng(0), shape)
    fit = neighbour_map(rows)
    assert np.isfinite(fit.model.place(rows * 1.1)).all()
    assert np.isfinite(fit.places).all()
    assert len(np.unique(fit.places, axis=0)) >= 0.95 * len(np.unique(rows, axis=0))


@pytest.mark.parametrize("form", ["cosine", "sparse", "precomputed", "hamming"])
def test_other_distances_and_sparse_rows(form):
    rng = np.random.default_rng(0)
    labels = np.arange(240) % 3
    words = rng.random((240, 600)) < 0.2 * (np.arange(600) % 3 == labels[:, None]) + 0.01
    words[3] = words[0]
    counts = words * rng.uniform(1, 100, (240, 1))
    rows, metric = {
        "cosine": (counts, "cosine"),
        "sparse": (sparse.csr_array(counts), "cosine"),
        "precomputed": (cdist(words, words), "precomputed"),
        "hamming": (words.astype(float), "hamming"),
    }[form]
    fit = neighbour_map(rows, metric)
    assert keeps_apart(fit.places, labels)
    assert np.array_equal(fit.model.place(rows[4:20]), fit.places[4:20])


@pytest.mark.parametrize("is_random", [False, True], ids=["plane", "random start"])
@pytest.mark.parametrize("n_rows", [35, 50])
def test_a_small_map_does_not_fly_apart(n_rows, is_random):
    schedule = Schedule(tether=0.0) if is_random else Schedule()
    for seed in range(12):
        rows, start = np.random.default_rng(seed).normal(size=(2, n_rows, 2))
        places = neighbour_map(rows, schedule=schedule, start=start if is_random else None, seed=seed).places
        assert trustworthiness(rows, places) > 0.94
