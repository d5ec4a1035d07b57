import pickle

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture as Peer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import blobs, same_partition
from untaught import GaussianMixture, InputError

ROWS, LABELS = blobs(gap=3)


def test_estimator_checks():
    check_estimator(GaussianMixture(2), on_skip=None)


def test_takes_every_parameter_of_scikit_learn():
    assert GaussianMixture().get_params() == {**Peer().get_params(), "reg_covar": None, "n_jobs": None}


@pytest.mark.parametrize(
    ("covariance", "precisions"),
    [("full", [np.eye(2)] * 3), ("tied", np.eye(2) * 2), ("diag", np.ones((3, 2))), ("spherical", [1, 2, 3])],
)
def test_attributes_equal_scikit_learn_from_the_same_start(covariance, precisions):
    options = {"weights_init": [0.2, 0.3, 0.5], "means_init": ROWS[::100], "precisions_init": precisions}
    ours, peer = (
        kind(3, covariance_type=covariance, reg_covar=0.01, **options).fit(ROWS) for kind in (GaussianMixture, Peer)
    )
    for name in (name for name in vars(peer) if name.endswith("_")):
        np.testing.assert_allclose(getattr(ours, name), getattr(peer, name), atol=1e-9, err_msg=name, strict=False)
    for method in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        np.testing.assert_allclose(getattr(ours, method)(ROWS + 1), getattr(peer, method)(ROWS + 1), atol=1e-8)
    assert [part.shape for part in ours.sample(5)] == [(5, 2), (5,)]


def test_given_means_name_the_components():
    rows, labels = blobs()
    assert np.array_equal(GaussianMixture(3, means_init=[[40, 40], [20, 20], [0, 0]]).fit_predict(rows), 2 - labels)


def test_a_warm_start_goes_on_until_it_converges():
    whole = GaussianMixture(3, random_state=0, tol=1e-6).fit(ROWS)
    stepwise = GaussianMixture(3, random_state=0, tol=1e-6, max_iter=1, warm_start=True)
    for _ in range(whole.n_iter_ - 1):
        with pytest.warns(ConvergenceWarning):
            stepwise.fit(ROWS)
    assert stepwise.fit(ROWS).converged_
    np.testing.assert_allclose(stepwise.means_, whole.means_)


def test_pipeline_and_pickle():
    rows, labels = blobs()
    pipeline = make_pipeline(StandardScaler(), GaussianMixture(3, random_state=0)).fit(rows)
    assert same_partition(pickle.loads(pickle.dumps(pipeline)).predict(rows), labels)


@pytest.mark.parametrize(
    "options",
    [{"verbose": -1}, {"weights_init": [0.5, 0.6]}, {"means_init": [[0, 0]]}, {"precisions_init": np.ones((2, 2, 2))}],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        GaussianMixture(2, **options).fit(ROWS)
