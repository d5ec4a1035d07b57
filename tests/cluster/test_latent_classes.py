import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from untaught.cluster.latent_classes import Answers, best_classes, fit_classes, k_classes


def planted(k, n_rows=900, n_items=12, n_levels=3, seed=0):
    rng = np.random.default_rng(seed)
    chances = softmax(1.5 * rng.normal(size=(k, n_items, n_levels)), axis=2)
    truth = rng.integers(k, size=n_rows)
    codes = (rng.random((n_rows, n_items, 1)) > chances[truth].cumsum(axis=2)).sum(axis=2)
    chosen = np.eye(n_levels, dtype=np.float32)[codes].reshape(n_rows, -1)
    return Answers(chosen, np.arange(n_items).repeat(n_levels)), codes, truth, chances


def test_the_planted_classes_and_their_chances_come_back():
    answers, codes, truth, chances = planted(4)
    by_bayes = np.log(chances)[:, np.arange(12), codes].sum(axis=2).argmax(axis=0)
    fit = best_classes(answers, 10)
    assert fit.k == 4
    assert adjusted_rand_score(truth, fit.labels) > adjusted_rand_score(truth, by_bayes) - 0.02
    order = [np.bincount(fit.labels[truth == each]).argmax() for each in range(4)]
    assert np.abs(np.exp(fit.log_chances[order]) - chances.reshape(4, -1)).mean() < 0.03


def test_the_likelihood_is_that_of_independent_answers_in_each_class():
    answers, codes, truth, _ = planted(3, n_rows=50)
    fit = fit_classes(answers, np.eye(3, dtype=np.float32)[:, truth])
    tables = fit.log_chances.reshape(3, 12, 3)
    joint = [[fit.log_weights[c] + tables[c, np.arange(12), row].sum() for c in range(3)] for row in codes]
    np.testing.assert_allclose(fit.log_likelihoods, logsumexp(joint, axis=1), atol=1e-4)
    np.testing.assert_allclose(fit.memberships.T, softmax(joint, axis=1), atol=1e-4)


def test_independent_answers_are_one_class():
    assert best_classes(planted(1)[0], 10).k == 1


def test_no_class_has_fewer_than_five_rows():
    answers = planted(3, n_rows=24)[0]
    assert np.bincount(best_classes(answers, 10).labels).min() >= 5
    assert k_classes(answers, 5) is None


def test_shared_information_is_mutual_information():
    answers, codes, _, _ = planted(3)
    expected = [mutual_info_score(codes[:, 0], other) for other in codes.T]
    np.testing.assert_allclose(answers.shared_information[0], expected, atol=1e-5)
