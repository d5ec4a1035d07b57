"""Latent classes as candidates, and latent traits as their rival."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score

import untaught
from tests.verdict import surveys
from tests.verdict.dependent import fitted
from untaught.verdict.auto import auto_cluster
from untaught.verdict.class_search import ClassSearch


def ticks(n_rows=400, k=4, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(k, size=n_rows)
    return 1.0 * (2 * rng.choice([-1, 1], (k, 14))[truth] + rng.logistic(size=(n_rows, 14)) > 0), truth


@pytest.mark.parametrize("family", surveys.PLANTED, ids=lambda family: family.__name__)
def test_planted_classes_are_found(family):
    frame, truth = family(np.random.default_rng(1), 600, 12)
    assert adjusted_rand_score(truth, fitted(frame).labels) > 0.75


def test_the_model_gives_the_classes_own_probabilities():
    rows, _ = ticks()
    search = ClassSearch.of(rows, None)
    labels, confidence = search.model(search.best, np.arange(search.best.k)).place(rows)
    assert np.array_equal(labels, search.best.labels)
    assert np.median(np.abs(confidence - search.best.memberships.max(axis=0))) < 0.001
    np.testing.assert_allclose(
        softmax(search.items.model(search.best).apply(rows), 1).T, search.best.memberships, atol=1e-4
    )


def test_a_saved_model_places_rows_in_their_classes(tmp_path):
    rows, truth = ticks()
    frame = pl.DataFrame(np.where(rows, "yes", "no"))
    result = untaught.find_groups(frame)
    assert result.findings.method.description == "latent classes"
    assert adjusted_rand_score(truth, result.rows["group"]) > 0.8
    result.save(tmp_path / "out")
    again = untaught.apply(tmp_path / "out" / "model.untaught", frame[::-1])
    assert again.rows["group"].to_list() == result.rows["group"].to_list()[::-1]


def test_with_k_there_are_k_classes():
    rows, truth = ticks(150)
    fit = auto_cluster(rows, k=4)
    assert fit.method == "latent classes"
    assert adjusted_rand_score(truth, fit.labels) > 0.75


@pytest.mark.parametrize("family", [surveys.skewed_trait, surveys.rating_scales])
def test_classes_that_fit_far_better_than_none_are_not_groups(family):
    rows = family(np.random.default_rng(3), 3000, 30).to_numpy().astype(float)
    search = ClassSearch.of(rows, None)
    assert search.best.k > 3
    assert search.proven(0) is None


def test_classes_along_a_trait_inside_a_group_are_joined():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=2000)
    scores = 1.3 * rng.normal(size=(3, 12))[truth] + rng.normal(0, 0.7, (2000, 1)) + rng.normal(size=(2000, 12))
    rows = np.digitize(scores, [-1.8, -0.6, 0.6, 1.8]).astype(float)
    search = ClassSearch.of(rows, None)
    assert search.best.k > 3
    assert not search.tell_all
    assert adjusted_rand_score(truth, search.proven(2).predict(rows)) > 0.9


@pytest.mark.parametrize(
    "change",
    [lambda rows: rows * 1e-200, lambda rows: rows + 1.7e9, lambda rows: rows.astype(np.float32)],
    ids=["tiny", "offset", "float32"],
)
def test_what_must_not_matter_to_classes(change):
    rows, _ = ticks()
    assert adjusted_rand_score(auto_cluster(rows).labels, auto_cluster(change(rows)).labels) > 0.98


def test_row_order_does_not_matter_to_classes():
    rows, _ = ticks()
    assert np.array_equal(auto_cluster(rows[::-1]).labels[::-1], auto_cluster(rows).labels)


def test_totals_and_copies_are_not_items():
    rows, _ = ticks()
    assert len(ClassSearch.of(np.c_[rows, rows.sum(axis=1), 1 - rows[:, 0]], None).items.items) == 14


def test_no_bin_has_fewer_than_five_rows():
    rows, _ = ticks()
    rows[:3, 0] = 7
    assert ClassSearch.of(rows, None).items.answers.chosen.sum(axis=0).min() >= 5
