import pickle

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from untaught import PCA, InputError, TruncatedSVD

ROWS = np.random.default_rng(0).normal(size=(200, 6)) @ np.random.default_rng(1).normal(size=(6, 6)) + 4


@pytest.mark.filterwarnings("ignore")
def test_passes_scikit_learns_checks():
    check_estimator(PCA())


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("n_components", [None, 2, 0.9])
def test_equals_scikit_learn(n_components, whiten):
    ours, theirs = (kind(n_components, whiten=whiten).fit(ROWS) for kind in (PCA, decomposition.PCA))
    for name in (name for name in vars(theirs) if name.endswith("_") and not name.startswith("_")):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, err_msg=name)
    places = theirs.transform(ROWS)
    np.testing.assert_allclose(ours.transform(ROWS), places, atol=1e-8)
    np.testing.assert_allclose(ours.inverse_transform(places), theirs.inverse_transform(places))


@pytest.mark.parametrize("n_components", [None, 2])
def test_the_probabilistic_model_equals_scikit_learn(n_components):
    ours, theirs = (kind(n_components).fit(ROWS) for kind in (PCA, decomposition.PCA))
    np.testing.assert_allclose(ours.get_covariance(), theirs.get_covariance())
    np.testing.assert_allclose(ours.get_precision(), theirs.get_precision())
    np.testing.assert_allclose(ours.score_samples(ROWS), theirs.score_samples(ROWS))


def test_whitening_does_not_blow_up_a_redundant_column():
    places = PCA(whiten=True).fit_transform(np.c_[ROWS, ROWS[:, 0] - ROWS[:, 1]] * 1e-20)
    np.testing.assert_allclose(places.var(axis=0, ddof=1), [1] * 6 + [0])


def test_float32_far_from_the_origin_keeps_its_variances():
    rows = (np.random.default_rng(0).normal(size=(1000, 2)) * [3, 1] + 5e4).astype(np.float32)
    want = np.linalg.eigvalsh(np.cov(rows.astype(float).T))[::-1]
    np.testing.assert_allclose(PCA(2).fit(rows).explained_variance_, want, rtol=1e-5)


def test_works_in_a_pipeline_with_named_output():
    pipeline = clone(make_pipeline(PCA(2))).set_output(transform="polars").fit(ROWS)
    assert pickle.loads(pickle.dumps(pipeline)).transform(ROWS).columns == ["pca0", "pca1"]


@pytest.mark.parametrize("options", [{"tol": -0.1}, {"svd_solver": "qr"}, {"iterated_power": "many"}])
def test_bad_parameters_raise(options):
    with pytest.raises(InputError, match=next(iter(options))):
        PCA(2, **options).fit(ROWS)


@pytest.mark.parametrize("model", [PCA(2), PCA(2, whiten=True), TruncatedSVD(2)], ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_sign_that_is_turned_by_hand_holds(model, dtype):
    rows = ROWS.astype(dtype)
    places = model.fit_transform(rows)
    rebuilt = model.inverse_transform(places)
    model.components_ = model.components_ * [[-1], [1]]
    np.testing.assert_allclose(model.transform(rows), places * [-1, 1], atol=1e-4)
    np.testing.assert_allclose(model.inverse_transform(model.transform(rows)), rebuilt, atol=1e-4)
