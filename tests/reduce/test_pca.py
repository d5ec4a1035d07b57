import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.samples import UNIX_TIME
from untaught import InputError, threads
from untaught.reduce.pca import dense_product, pca

ROUTES = pytest.mark.parametrize("shape", [(3000, 30), (40, 2500), (600, 520)], ids=["tall", "wide", "iterated"])


def decaying(shape, spreads=(9, 5, 3, 2), noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(shape[1], len(spreads))))[0].T
    return rng.normal(size=(shape[0], len(spreads))) * spreads @ axes + rng.normal(size=shape) * noise


def assert_equals_svd(found, rows, tolerance):
    rows = rows.astype(float)
    gaps = rows - rows[0]
    gaps -= gaps.mean(axis=0)
    _, lengths, directions = np.linalg.svd(gaps, full_matrices=False)
    count = len(found.variances)
    np.testing.assert_allclose(found.variances, lengths[:count] ** 2 / (len(rows) - 1), rtol=tolerance)
    np.testing.assert_allclose(found.variance_shares, lengths[:count] ** 2 / (lengths**2).sum(), rtol=tolerance)
    np.testing.assert_allclose(abs(found.components @ directions[:count].T), np.eye(count), atol=tolerance)
    np.testing.assert_allclose(found.transform(rows), gaps @ found.components.T, atol=tolerance * lengths[0])


@given(n_rows=st.integers(3, 60), n_columns=st.integers(2, 60), seed=st.integers(0, 99))
def test_equals_the_svd(n_rows, n_columns, seed):
    rows = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    assert_equals_svd(pca(rows, min(n_rows - 1, n_columns)), rows, 1e-7)


@ROUTES
@pytest.mark.parametrize(
    ("dtype", "offset", "unit"),
    [(np.float64, UNIX_TIME, 1), (np.float32, 5e4, 1), (np.float32, 0, 1e30), (np.float32, 0, 1e-30)],
)
def test_offset_and_units_do_not_matter(shape, dtype, offset, unit):
    rows = (decaying(shape) * unit + offset).astype(dtype)
    assert_equals_svd(pca(rows, 3), rows, 1e-6 if dtype is np.float64 else 1e-3)


@ROUTES
@pytest.mark.parametrize(("dtype", "first"), [(np.float32, 1e4), (np.float64, 1e9)])
def test_faint_components_survive_beside_a_vast_one(shape, dtype, first):
    rows = decaying(shape, (first, 5, 3)).astype(dtype)
    assert_equals_svd(pca(rows, 3), rows, 1e-5)


@ROUTES
def test_one_float32_row_too_large_to_square(shape):
    rows = decaying(shape).astype(np.float32)
    rows[7] *= 1e25
    assert_equals_svd(pca(rows, 1), rows, 1e-6)


@ROUTES
def test_sparse_rows(shape):
    rows = decaying(shape)
    rows[abs(rows) < 0.3] = 0
    found = pca(sparse.csr_array(rows), 3)
    assert_equals_svd(found, rows, 1e-7)
    np.testing.assert_allclose(found.transform(sparse.csr_array(rows)), found.transform(rows), atol=1e-12)


@ROUTES
@pytest.mark.parametrize("spreads", [(0, 0), (3, 0)])
def test_constant_and_redundant_columns_still_give_orthonormal_axes(shape, spreads):
    found = pca(decaying(shape, spreads, noise=0) + 0.1, 3)
    np.testing.assert_allclose(found.components @ found.components.T, np.eye(3), atol=1e-9)
    np.testing.assert_allclose(found.variance_shares, [spreads[0] > 0, 0, 0], atol=1e-12)


@ROUTES
def test_signs_survive_row_order_and_bits_survive_threads(shape):
    rows = decaying(shape)
    with threads(1):
        alone = pca(rows, 3).components
    with threads(3):
        np.testing.assert_array_equal(pca(rows, 3).components, alone)
    np.testing.assert_allclose(pca(rows[::-1], 3, seed=5).components, alone, atol=1e-6)


def test_a_flat_spectrum_is_nearly_all_captured():
    rows = np.random.default_rng(0).normal(size=(700, 600))
    assert pca(rows, 5).variances.sum() > 0.99 * pca(rows, 5, exact=True).variances.sum()


@ROUTES
def test_a_bad_cell_is_named(shape):
    rows = decaying(shape)
    found = pca(rows, 2)
    rows[13, 2] = np.inf
    for call in (lambda: pca(rows, 2), lambda: found.transform(rows)):
        with pytest.raises(InputError, match="infinity at row 13, column 2"):
            call()


@pytest.mark.parametrize("n_components", [0, 4, 1.5, "most"])
def test_impossible_counts_are_refused(n_components):
    with pytest.raises(InputError, match="n_components"):
        pca(np.eye(3), n_components)


@pytest.mark.parametrize(("shape", "dtype"), [((700, 1500), np.float32), ((1500, 700), np.float64)])
def test_many_components_of_a_large_sparse_table(shape, dtype):
    rows = decaying(shape, 60 / np.arange(1, 41) ** 0.5).astype(dtype)
    rows[rows < 0.3] = 0
    found, truth = pca(sparse.csr_array(rows), 30), pca(rows, 30, exact=True)
    np.testing.assert_allclose(found.variance_shares, truth.variance_shares, rtol=1e-4)
    np.testing.assert_allclose(found.components, truth.components, atol=1e-3)
    np.testing.assert_allclose(found.mean, truth.mean, atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 3, 2), (50, 21, 8), (13, 40, 9), (20, 40, 16), (20, 40, 17)])
def test_a_product_with_few_or_many_axes_equals_numpys(shape):
    n_rows, n_columns, n_axes = shape
    random = np.random.default_rng(0)
    rows, axes = random.normal(1e6, 1, (n_rows, n_columns)), random.normal(size=(n_columns, n_axes))
    origin = np.full(n_columns, 1e6)
    np.testing.assert_allclose(dense_product(rows, axes, origin), (rows - origin) @ axes, atol=1e-12)
    np.testing.assert_allclose(dense_product(rows, axes.astype(np.float32), origin), (rows - origin) @ axes, atol=1e-4)
