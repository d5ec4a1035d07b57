import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture as Peer

from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import InputError, LimitError, threads
from untaught.cluster.gaussians import COVARIANCES
from untaught.cluster.mixture import STARTS, gaussian_mixture

EVERY_COVARIANCE = pytest.mark.parametrize("covariance", COVARIANCES)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def assert_follows_scikit_learn(rows, labels, covariance, floor=1e-6):
    k, options = labels.max() + 1, {"covariance": covariance, "floor": floor}
    first = gaussian_mixture(rows, k, start=labels, max_iter=0, **options).model
    fit = gaussian_mixture(rows, k, start=first, max_iter=8, **options)
    start = {"weights_init": first.weights, "means_init": first.means, "precisions_init": first.precisions}
    peer = Peer(k, covariance_type=covariance, reg_covar=floor, max_iter=8, **start).fit(rows)
    np.testing.assert_allclose(fit.history, peer.lower_bounds_, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(fit.model.log_density(rows), peer.score_samples(rows), rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(fit.model.probabilities(rows), peer.predict_proba(rows), atol=1e-5)
    np.testing.assert_allclose([fit.bic, fit.aic], [peer.bic(rows), peer.aic(rows)], rtol=1e-6)
    assert np.array_equal(fit.model.predict(rows), fit.labels)


@EVERY_COVARIANCE
@given(size=st.integers(20, 200), n_columns=st.integers(1, 14), k=st.integers(1, 5), gap=st.sampled_from([0.5, 9]))
def test_steps_equal_scikit_learn(covariance, size, n_columns, k, gap):
    rows, labels = blobs(size, n_columns, k, gap)
    order = np.random.default_rng(0).permutation(len(rows))
    assert_follows_scikit_learn(rows[order], labels[order], covariance)


def test_public_sets_equal_scikit_learn(public_data):
    paths = sorted((public_data / "clusters").glob("*.npz"))
    assert paths
    for number, path in enumerate(paths):
        with np.load(path) as stored:
            rows, labels = stored["X"].astype(float), np.unique(stored["labels"][0], return_inverse=True)[1]
        rows = (rows - rows.mean(axis=0)) / rows.std()  # the peer's diagonal models cancel far from the origin
        assert_follows_scikit_learn(rows, labels, COVARIANCES[number % 4])


@EVERY_COVARIANCE
def test_more_columns_than_rows(covariance):
    rows, labels = blobs(20, 130, 3, gap=2)
    assert_follows_scikit_learn(rows, labels, covariance, floor=1e-3)
    assert same_partition(gaussian_mixture(rows, 3, covariance=covariance).labels, labels)


def test_many_wide_rows():
    assert_follows_scikit_learn(*blobs(2300, 100, 2, gap=0.1), "full")


def test_an_ill_conditioned_mixture_has_the_likelihood_of_its_well_conditioned_twin():
    rows, labels = blobs(300, 4, 2, gap=2)
    squash = np.linalg.qr(np.random.default_rng(1).normal(size=(4, 4)))[0] * np.array([[1e2], [1], [1e-2], [1e-4]])
    plain, squashed = (gaussian_mixture(X, 2, start=labels, floor=0) for X in (rows, rows @ squash))
    assert squashed.log_likelihood + np.linalg.slogdet(squash)[1] == pytest.approx(plain.log_likelihood, abs=1e-4)
    assert np.array_equal(plain.labels, squashed.labels)


def test_density_equals_scipy():
    rows, _ = blobs(50, 3, 2, gap=2)
    model = gaussian_mixture(rows, 2).model
    each = [multivariate_normal(*part).logpdf(rows * 30) for part in zip(model.means, model.covariances, strict=True)]
    np.testing.assert_allclose(model.log_density(rows * 30), logsumexp(each, b=model.weights[:, None], axis=0))


@EVERY_COVARIANCE
def test_weights_act_as_repeats(covariance):
    rows, labels = blobs(70, 3, 2, gap=2)
    counts = np.random.default_rng(0).integers(4, size=len(rows))
    rows[counts == 0] += 1e6
    weighted = gaussian_mixture(rows, 2, covariance=covariance, weights=counts, start=labels)
    repeated = gaussian_mixture(rows.repeat(counts, axis=0), 2, covariance=covariance, start=labels.repeat(counts))
    np.testing.assert_allclose(weighted.model.covariances, repeated.model.covariances)
    assert weighted.bic == pytest.approx(repeated.bic)


def test_rows_labelled_noise_sit_out_the_start():
    rows, labels = blobs(40)
    labels[::3] = -1
    means = gaussian_mixture(rows, 3, start=labels, max_iter=0).model.means
    np.testing.assert_allclose(means, [rows[labels == label].mean(axis=0) for label in range(3)])


@EVERY_COVARIANCE
@pytest.mark.parametrize(("scale", "offset"), [(1e-5, 0), (1e-30, 0), (1e30, 0), (1, UNIX_TIME)])
def test_units_and_offset_change_nothing(covariance, scale, offset):
    rows, _ = blobs(gap=3)
    plain, moved = (gaussian_mixture(X, 3, covariance=covariance) for X in (rows, rows * scale + offset))
    assert same_partition(plain.labels, moved.labels)
    assert moved.log_likelihood + 2 * np.log(scale) == pytest.approx(plain.log_likelihood, abs=1e-5)


def test_row_order_changes_nothing_after_the_start():
    rows, labels = blobs(gap=2)
    order = np.random.default_rng(0).permutation(len(rows))
    plain, shuffled = gaussian_mixture(rows, 3, start=labels), gaussian_mixture(rows[order], 3, start=labels[order])
    assert np.array_equal(plain.labels[order], shuffled.labels)


def test_threads_change_no_bit():
    rows, _ = blobs(5000, 3, gap=1)
    with threads(1):
        one = gaussian_mixture(rows, 3)
    with threads(3):
        several = gaussian_mixture(rows, 3)
    assert np.array_equal(one.model.covariances, several.model.covariances)


@EVERY_COVARIANCE
@pytest.mark.parametrize("size", [200, 6000])
def test_tight_groups_far_apart_keep_their_variance(covariance, size):
    rows = blobs(size, 2, 2, gap=3e4)[0].astype(np.float32)
    variances = gaussian_mixture(rows, 2, covariance=covariance).model.covariances
    np.testing.assert_allclose(
        variances.diagonal(0, -2, -1) if covariance in ("full", "tied") else variances, 1, atol=0.3
    )


@pytest.mark.parametrize("size", [200, 6000])
def test_groups_are_found_beside_a_wide_noise_column(size):
    rows, labels = blobs(size, 1, 2, gap=12)
    rows = np.c_[rows, np.random.default_rng(1).normal(size=len(rows)) * 1000]
    assert all(same_partition(gaussian_mixture(rows, 2, seed=seed).labels, labels) for seed in range(30))


def test_a_small_far_group_among_many_rows_is_found():
    rows, labels = blobs(20_000, 2, 2)
    rows[:8], labels[:8] = rows[:8] - 500, 2
    assert same_partition(gaussian_mixture(rows, 3).labels, labels)


@EVERY_COVARIANCE
def test_constant_and_repeated_columns_are_harmless(covariance):
    rows, labels = blobs()
    rows = np.c_[rows, rows[:, 0], np.full(len(rows), 7.3e6)] * 1e-6
    assert same_partition(gaussian_mixture(rows, 3, covariance=covariance).labels, labels)


@EVERY_COVARIANCE
@pytest.mark.filterwarnings("ignore:.*distinct")
@pytest.mark.parametrize("n_distinct", [1, 3])
def test_more_components_than_distinct_rows(covariance, n_distinct):
    labels = np.tile(np.arange(n_distinct), 20)
    fit = gaussian_mixture(np.c_[labels * 0.1, labels * 0.7], 5, covariance=covariance)
    assert same_partition(fit.labels, labels)
    assert np.isfinite(fit.log_likelihood)


@pytest.mark.parametrize("start", STARTS)
def test_every_start_climbs(start):
    fit = gaussian_mixture(blobs()[0], 3, start=start, n_init=2, tol=0, max_iter=10)
    assert np.diff(fit.history).min() > -1e-6


@EVERY_COVARIANCE
def test_samples_refit_to_the_same_mixture(covariance):
    model = gaussian_mixture(blobs(n_groups=2)[0] @ [[2, 1], [0, 0.5]], 2, covariance=covariance).model
    rows, labels = model.sample(40_000)
    again = gaussian_mixture(rows, 2, covariance=covariance, start=labels).model
    np.testing.assert_allclose(again.covariances, model.covariances, rtol=0.05)
    np.testing.assert_allclose(again.means, model.means, atol=0.05)


def test_a_row_scores_the_same_alone_and_far_rows_stay_finite():
    rows, _ = blobs(gap=2)
    model = gaussian_mixture(rows, 3).model
    assert model.log_density(rows[77:78]) == model.log_density(rows)[77]
    assert model.probabilities([[1e200, -1e200]]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (np.eye(2), {"k": 3}, "too few rows"),
        (np.eye(2), {"k": 2, "floor": 0}, "collapsed"),
        (np.eye(2), {"k": 2, "start": np.array([0, 2])}, "label below 2"),
        (np.eye(2), {"k": 2, "covariance": "ful"}, "covariance_type"),
        (np.eye(2) * 1e200, {"k": 2}, "too large"),
        (np.eye(2) * 1e-200, {"k": 2}, "too little"),
    ],
)
def test_mistakes_are_named(rows, options, words):
    with pytest.raises(InputError, match=words):
        gaussian_mixture(rows, **options)


def test_covariances_that_cannot_fit_in_memory_are_refused():
    with pytest.raises(LimitError, match="diag"):
        gaussian_mixture(np.zeros((2, 500_000)), 2)
