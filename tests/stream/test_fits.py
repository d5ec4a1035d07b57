"""Fits over parts equal those in memory, which are checked against scikit-learn elsewhere."""

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from tests.stream.cuts import cut, cuts_of, groups
from untaught import InputError, threads
from untaught.cluster.gaussians import COVARIANCES
from untaught.cluster.kmeans import Centroids, kmeans
from untaught.cluster.mixture import STARTS, gaussian_mixture
from untaught.reduce.pca import pca
from untaught.stream.kmeans import kmeans_in_parts
from untaught.stream.mixture import mixture_in_parts
from untaught.stream.parts import array_parts
from untaught.stream.pca import pca_in_parts
from untaught.stream.rows import Weighted

ROWS, MANY = groups(900), groups(60_000)
FITS = {
    "k-means": lambda parts: kmeans_in_parts(parts, 3),
    "k-means from centres": lambda parts: kmeans_in_parts(parts, 3, init=ROWS[:3]),
    "mixture": lambda parts: mixture_in_parts(parts, 3),
    "PCA": lambda parts: pca_in_parts(parts, 2),
}


def assert_same_kmeans(ours, theirs, atol=1e-10):
    assert ours.n_iter == theirs.n_iter
    assert_allclose(ours.history, theirs.history, rtol=1e-7, atol=1e-20)
    assert_allclose(ours.model.centres, theirs.model.centres, rtol=0, atol=atol)
    assert_allclose(ours.masses, theirs.masses)


@pytest.mark.parametrize("options", [{}, {"tol": 0}, {"max_iter": 2}, {"metric": "cosine"}], ids=str)
@settings(max_examples=10)
@given(cuts_of(len(ROWS)))
def test_kmeans_from_the_same_start(options, cuts):
    rows = np.where(np.arange(900)[:, None] % 50 == 9, 0, ROWS)
    ours = kmeans_in_parts(cut(rows, cuts), 7, init=ROWS[:7], **options)
    assert_same_kmeans(ours, kmeans(rows, 7, init=ROWS[:7], **options))


@settings(max_examples=15)
@given(cuts_of(len(ROWS)))
def test_empty_clusters_are_refilled_with_the_same_rows(cuts):
    start = np.concatenate([ROWS[:2], ROWS[:1], np.full((2, 4), 99.0)])
    rows = np.concatenate([ROWS[:450], ROWS[:450]])
    ours = kmeans_in_parts(cut(rows, cuts), 5, init=start, tol=0)
    assert_same_kmeans(ours, kmeans(rows, 5, init=start, tol=0))
    assert ours.n_found == 5


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-30), (0, 1e30)])
def test_offset_and_units_change_nothing(offset, unit):
    moved = cut(ROWS * unit + offset, [300, 500])
    fit = kmeans_in_parts(moved, 5, init=ROWS[:5] * unit + offset)
    assert_allclose((fit.model.centres - offset) / unit, kmeans(ROWS, 5, init=ROWS[:5]).model.centres, atol=1e-5)
    assert_allclose(pca_in_parts(moved, 4).variances / unit**2, pca(ROWS, 4).variances, rtol=1e-6)
    mixture = mixture_in_parts(moved, 5, start=Centroids(ROWS[:5] * unit + offset)).model
    assert_allclose(mixture.weights, gaussian_mixture(ROWS, 5, start=Centroids(ROWS[:5])).model.weights, atol=1e-5)


def test_weights_count_and_a_part_may_weigh_nothing():
    weights = np.where(np.arange(900) < 250, 0, np.arange(900) % 4)
    ours = kmeans_in_parts(array_parts(Weighted(ROWS, weights), 100), 5, init=ROWS[:5], tol=0)
    assert_same_kmeans(ours, kmeans(ROWS, 5, weights=weights, init=ROWS[:5], tol=0))


def test_a_few_weighted_rows_among_many_are_found():
    weights = np.zeros(len(MANY))
    weights[[5, 30_000, 59_000]] = 1e-9
    fit = kmeans_in_parts(array_parts(Weighted(MANY, weights), 7000), 3)
    assert_allclose(np.sort(fit.model.centres, axis=0), np.sort(MANY[weights > 0], axis=0))


@pytest.mark.parametrize("init", ["auto", "k-means++", "random"])
def test_a_seeded_kmeans_is_as_good_takes_few_passes_and_ignores_the_cuts(init):
    fit = kmeans_in_parts(cut(MANY, [0, 7, 20_000]), 5, init=init, n_init=5)
    assert fit.inertia <= 1.0002 * kmeans(MANY, 5).inertia
    assert fit.inertia == pytest.approx(fit.model.loss(MANY))
    assert len(fit.history) <= 4
    assert_same_kmeans(fit, kmeans_in_parts(array_parts(MANY, 9999), 5, init=init, n_init=5))


def test_a_tiny_far_group_in_the_last_part_gets_its_centre():
    parts = array_parts(np.concatenate([MANY, 1000 + ROWS[:5]]), 20_000)
    assert kmeans_in_parts(parts, 6).masses.min() == 5
    assert mixture_in_parts(parts, 6).model.weights.min() == pytest.approx(5 / 60_005)


def test_fewer_distinct_rows_than_clusters():
    fit = kmeans_in_parts(array_parts(np.tile(ROWS[:3], (4000, 1)), 5000), 5)
    assert (fit.n_found, fit.inertia) == (3, pytest.approx(0, abs=1e-18))


@pytest.mark.parametrize("covariance", COVARIANCES)
@settings(max_examples=6)
@given(cuts_of(len(ROWS)))
def test_a_mixture_from_the_same_start(covariance, cuts):
    options = {"covariance": covariance, "start": Centroids(ROWS[:4])}
    ours, theirs = mixture_in_parts(cut(ROWS, cuts), 4, **options), gaussian_mixture(ROWS, 4, **options)
    assert_allclose(ours.history, theirs.history, rtol=1e-9)
    assert_allclose(ours.model.covariances, theirs.model.covariances, atol=1e-8)
    assert ours.bic == pytest.approx(theirs.bic)


def test_a_wide_mixture():
    rows = groups(1500, 100, 2)
    ours = mixture_in_parts(cut(rows, [700]), 2, start=Centroids(rows[:2]))
    assert_allclose(ours.history, gaussian_mixture(rows, 2, start=Centroids(rows[:2])).history)


@pytest.mark.parametrize(("start", "k"), [*((start, 5) for start in STARTS), ("kmeans", 1)])
def test_a_seeded_mixture_ignores_the_cuts(start, k):
    rows = MANY[:20_000]
    fit = mixture_in_parts(cut(rows, [0, 7, 9000]), k, start=start)
    assert_allclose(fit.history, mixture_in_parts(array_parts(rows), k, start=start).history)
    assert fit.log_likelihood == pytest.approx(fit.model.log_density(rows).mean())
    assert start != "kmeans" or fit.log_likelihood > gaussian_mixture(rows, k).log_likelihood - 1e-3


@pytest.mark.parametrize("n_components", [2, 0.9, None, "auto"])
@settings(max_examples=6)
@given(cuts_of(len(ROWS)))
def test_pca(n_components, cuts):
    ours, theirs = pca_in_parts(cut(ROWS, cuts), n_components), pca(ROWS, n_components)
    for field in vars(theirs):
        assert_allclose(getattr(ours, field), getattr(theirs, field), atol=1e-11)


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ((ROWS + 50_000).astype(np.float32), 4),
        (ROWS * [1e6, 1, 1e-3, 1e-6], 4),
        (groups(100, 300), 4),
        (groups(600, 600), 3),
    ],
    ids=["float32 far from zero", "faint components", "wide", "iterated"],
)
def test_every_route_of_pca(rows, count):
    expected = np.linalg.svd(rows - rows.mean(axis=0, dtype=float), compute_uv=False)[:count] ** 2 / (len(rows) - 1)
    assert_allclose(pca_in_parts(cut(rows, [10, 10, 70]), count).variances, expected, rtol=1e-4)


@pytest.mark.parametrize("name", FITS)
def test_threads_change_no_bit(name):
    def bits(n):
        with threads(n):
            fit = FITS[name](array_parts(MANY, 25_000))
        return getattr(fit, "history", getattr(fit, "variances", None))

    assert_array_equal(bits(1), bits(7))


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("row", [0, 50_001])
def test_a_missing_cell_is_named(name, row):
    rows = MANY.copy()
    rows[row, 2] = np.nan
    with pytest.raises(InputError, match=rf"part {row // 25_000}.*NaN at row {row % 25_000}, column 2"):
        FITS[name](array_parts(rows, 25_000))


@pytest.mark.parametrize("name", FITS)
def test_too_few_rows_and_ragged_parts_are_refused(name):
    with pytest.raises(InputError, match="0 sample"):
        FITS[name](cut(ROWS[:0], [0]))
    with pytest.raises(InputError, match="n_samples"):
        FITS[name](cut(ROWS[:1], [0]))
    with pytest.raises(InputError, match="columns"):
        FITS[name](cut(ROWS, [899]).then(lambda rows: rows[:, : 3 if len(rows) == 1 else 4]))
