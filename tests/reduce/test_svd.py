import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import decomposition
from sklearn.utils.estimator_checks import check_estimator

from untaught import InputError, TruncatedSVD, threads
from untaught.reduce.sparse_solver import sparse_product
from untaught.reduce.svd import truncated_svd


def counts(n_rows, n_columns, dtype=np.float64, seed=0):
    """Sparse, with six planted topics."""
    rng = np.random.default_rng(seed)
    rates = 0.02 + 0.6 * (rng.integers(6, size=(n_rows, 1)) == rng.integers(6, size=n_columns))
    return sparse.csr_array(rng.poisson(rates).astype(dtype))


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 40), st.floats(0, 1))
def test_the_product_is_scipys(n_rows, n_columns, width, density):
    rows = sparse.random_array((n_rows, n_columns), density=density, format="csr", rng=0)
    dense = np.random.default_rng(0).normal(size=(n_columns, width))
    np.testing.assert_allclose(sparse_product(rows, dense), rows @ dense, atol=1e-12)


@pytest.mark.parametrize("shape", [(600, 200), (200, 600), (300, 9), (9, 300), (520, 510)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", ["sparse", "dense", "exact"])
def test_matches_the_whole_svd(shape, dtype, form):
    rows = counts(*shape, dtype)
    found = truncated_svd(rows.toarray() if form == "dense" else rows, 6, exact=form == "exact")
    _, values, directions = np.linalg.svd(rows.toarray().astype(float), full_matrices=False)
    np.testing.assert_allclose(found.values, values[:6], rtol=1e-4)
    np.testing.assert_allclose(abs(found.directions @ directions[:6].T), np.eye(6), atol=2e-3)
    assert found.transform(rows).dtype == found.directions.dtype == dtype


@pytest.mark.parametrize("shape", [(900, 400), (400, 900)])
def test_holds_as_much_as_scikit_learn_where_the_spectrum_is_flat(shape):
    rows = counts(*shape)
    ours, theirs = (kind(38, random_state=0).fit(rows) for kind in (TruncatedSVD, decomposition.TruncatedSVD))
    assert ours.explained_variance_ratio_.sum() >= theirs.explained_variance_ratio_.sum()


@pytest.mark.parametrize("form", [sparse.csc_matrix, sparse.coo_array, lambda rows: rows.toarray()])
def test_attributes_are_scikit_learns(form):
    rows = form(counts(200, 80))
    ours, theirs = (kind(5, algorithm="arpack").fit(rows) for kind in (TruncatedSVD, decomposition.TruncatedSVD))
    for name in ("components_", "singular_values_", "explained_variance_", "explained_variance_ratio_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8)
    places = pickle.loads(pickle.dumps(ours)).transform(rows)
    np.testing.assert_allclose(
        ours.inverse_transform(places), theirs.inverse_transform(theirs.transform(rows)), atol=1e-8
    )


@pytest.mark.parametrize("shape", [(300, 100), (100, 300)])
@pytest.mark.parametrize("rank", [0, 1, 3])
def test_more_components_than_the_rank_are_orthonormal_and_empty(shape, rank):
    rng = np.random.default_rng(0)
    rows = rng.poisson(0.5, (shape[0], rank)) @ rng.poisson(0.5, (rank, shape[1])).astype(float)
    found = truncated_svd(sparse.csr_array(rows), 5)
    np.testing.assert_allclose(found.values, np.linalg.svd(rows, compute_uv=False)[:5], atol=1e-9)
    np.testing.assert_allclose(found.directions @ found.directions.T, np.eye(5), atol=1e-9)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize(("dtype", "loud"), [(np.float32, 1e3), (np.float64, 1e8)])
def test_one_loud_column_does_not_drown_the_rest(dtype, loud, flipped):
    rows = counts(400, 200).toarray()
    rows[:, 0] += loud
    rows = rows.T if flipped else rows
    found = truncated_svd(sparse.csr_array(rows.astype(dtype)), 6)
    np.testing.assert_allclose(found.values, np.linalg.svd(rows, compute_uv=False)[:6], rtol=5e-3)


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_units_do_not_matter(unit):
    rows = counts(200, 300, np.float32)
    np.testing.assert_allclose(truncated_svd(rows * unit, 4).values / unit, truncated_svd(rows, 4).values, rtol=1e-4)


def test_threads_and_batches_do_not_matter_and_the_input_is_untouched():
    rows = counts(2500, 400, np.float32)
    before = rows.copy()
    with threads(1):
        one = truncated_svd(rows, 10)
    with threads(3):
        three = truncated_svd(rows, 10)
    assert np.array_equal(one.directions, three.directions)
    assert np.array_equal(one.transform(rows[[7]]), one.transform(rows)[[7]])
    assert (rows != before).nnz == 0


def test_refusals():
    with pytest.raises(InputError, match="n_components=9"):
        TruncatedSVD(9).fit(counts(8, 20))
    with pytest.raises(InputError, match="tol"):
        TruncatedSVD(tol=-0.1).fit(counts(8, 20))
    with pytest.raises(InputError, match="NaN"):
        TruncatedSVD().fit(counts(8, 20) * np.nan)


def test_check_estimator():
    check_estimator(TruncatedSVD(1))
