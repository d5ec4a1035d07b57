import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score

from untaught.steps.segmented.cross_validate import finished
from untaught.supervised.boosting import boost
from untaught.supervised.folds import corrected_interval, deal
from untaught.supervised.linear import fit_linear
from untaught.supervised.promise import Promise
from untaught.supervised.scores import score
from untaught.supervised.target import Target


def drawn(n_rows, n_columns, n_classes, bent=False):
    rng = np.random.default_rng(n_classes)
    inputs = rng.normal(size=(n_rows, n_columns))
    signal = np.column_stack([inputs[:, 0] * inputs[:, 1], np.abs(inputs[:, 2]), inputs[:, 3] > 0]) if bent else inputs
    scores = 2 * signal @ rng.normal(size=(signal.shape[1], max(n_classes, 1)))
    scores += rng.gumbel(size=scores.shape) - scores.mean(axis=0)
    return inputs + 50, Target(scores.argmax(axis=1) if n_classes else scores[:, 0], n_classes)


@pytest.mark.parametrize("shape", [(400, 5), (40, 90)])
@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_linear_models_are_scikit_learns(shape, n_classes):
    inputs, target = drawn(*shape, n_classes)
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-10) if n_classes else Ridge()
    peer.fit(inputs - 50, target.values)
    expected = peer.predict_proba(inputs - 50) if n_classes else peer.predict(inputs - 50)[:, None]
    np.testing.assert_allclose(fit_linear(inputs, target).predict(inputs), expected, atol=1e-3)


def test_a_class_that_was_not_seen_gets_no_probability():
    inputs, target = drawn(200, 3, 2)
    predicted = fit_linear(inputs, Target(target.values * 2, 3)).predict(inputs)
    np.testing.assert_allclose(predicted[:, ::2], fit_linear(inputs, target).predict(inputs))
    assert not predicted[:, 1].any()


@pytest.mark.parametrize("n_rows", [600, 3000])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_trees_are_as_good_as_scikit_learns(n_rows, n_classes):
    inputs, target = drawn(n_rows + 2000, 5, n_classes, bent=True)
    seen, new = target.take(slice(n_rows)), target.take(slice(n_rows, None))
    [ours] = finished([boost(inputs[:n_rows], seen, inputs[n_rows:], 0)], "")
    peer = (HistGradientBoostingClassifier if n_classes else HistGradientBoostingRegressor)(random_state=0)
    peer.fit(inputs[:n_rows], seen.values)
    theirs = peer.predict_proba(inputs[n_rows:]) if n_classes else peer.predict(inputs[n_rows:])[:, None]
    measure, variance = "AUC" if n_classes else "R²", new.values.var()
    assert score(measure, new, ours, variance) > score(measure, new, theirs, variance) - 0.02


def test_scores_are_scikit_learns():
    rng = np.random.default_rng(0)
    classes, predicted = rng.integers(3, size=300), rng.multinomial(8, [1 / 3] * 3, 300) / 8
    assert score("AUC", Target(classes, 3), predicted, 1) == pytest.approx(
        roc_auc_score(classes, predicted, multi_class="ovr")
    )
    assert score("R²", Target(classes * 1.0), predicted, classes.var()) == pytest.approx(
        r2_score(classes, predicted[:, 0])
    )


@pytest.mark.parametrize("n_folds", [5, 10])
def test_the_interval_is_wider_than_students_by_the_folds_overlap(n_folds):
    gains = np.random.default_rng(0).normal(size=n_folds)
    plain = stats.ttest_1samp(gains, 0).confidence_interval().high - gains.mean()
    assert corrected_interval(gains).high - gains.mean() == pytest.approx(plain * np.sqrt(1 + n_folds / 4))


def test_folds_share_out_a_rare_class_and_keep_copies_together():
    classes = np.tile(np.arange(100) < 5, 2).astype(int)
    folds = deal(classes, np.tile(np.arange(100), 2), np.random.default_rng(0))
    assert (folds[:100] == folds[100:]).all()
    assert sorted(folds[:5]) == [0, 1, 2, 3, 4]


def test_a_promise_is_what_leaving_out_each_row_gains():
    inputs, target = drawn(60, 4, 0, bent=True)
    inputs, labels = inputs - 50, (inputs[:, 0] > 50).astype(np.int32)
    predicted = fit_linear(inputs, target).predict(inputs)
    errors, design, gain = target.values - predicted[:, 0], np.column_stack([inputs, np.ones(60)]), 0
    errors /= np.abs(errors).max()
    for row in range(60):
        others = (labels == labels[row]) & (np.arange(60) != row)
        step = Ridge(fit_intercept=False).fit(design[others], errors[others]).predict(design[[row]])[0]
        gain += errors[row] ** 2 - (errors[row] - step) ** 2
    assert Promise(inputs, target, predicted).of(labels, 2) == pytest.approx(gain)
