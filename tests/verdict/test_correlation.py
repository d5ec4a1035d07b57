"""Correlation is not groups, and groups on bounded scales are still groups."""

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import norm, rankdata
from sklearn.metrics import adjusted_rand_score

from tests.verdict import surveys
from tests.verdict.dependent import fitted
from untaught.verdict.auto import auto_cluster
from untaught.verdict.prepare.copula import Copula
from untaught.verdict.prepare.dither_numbers import smooth_number
from untaught.verdict.prepare.projections import make_views


def one_trait(n_rows, n_columns, correlation, seed=0):
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(n_rows, n_columns))
    return np.sqrt(correlation) * rng.normal(size=(n_rows, 1)) + np.sqrt(1 - correlation) * own


@pytest.mark.parametrize("family", surveys.ONE_POPULATION, ids=lambda family: family.__name__)
def test_one_population_is_none(family):
    assert fitted(family(np.random.default_rng(0), 600, 8)).verdict.kind == "none"


@pytest.mark.parametrize(
    "scale", [ndtr, lambda z: np.ceil(10 * ndtr(z)), lambda z: 1.0 * (z > 0)], ids=["percentiles", "deciles", "ticks"]
)
def test_piles_in_the_corners_are_no_groups(scale):
    assert auto_cluster(scale(one_trait(1500, 10, 0.75))).verdict.kind == "none"


def test_humps_on_bounded_scales_are_groups_though_a_twin_has_them_too():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=600)
    marks = ndtr(rng.normal(1.6 * truth - 0.8, 0.3))
    rows = np.c_[marks, (rankdata(rng.normal(marks, 0.3)) - 0.5) / 600]
    assert adjusted_rand_score(truth, auto_cluster(rows).labels) > 0.9


def test_an_age_group_beside_the_age_makes_no_steps():
    age = np.random.default_rng(0).normal(45, 12, 1500).round()
    assert auto_cluster(np.c_[age, np.eye(4)[np.digitize(age, [30, 45, 60])]]).verdict.kind == "none"


def test_a_total_beside_its_ratings_is_left_out():
    scores = one_trait(1000, 3, 0.5)
    ratings = np.digitize(scores[:, :2], [-1.2, -0.4, 0.4, 1.2])
    view = make_views(np.c_[ratings, ratings.sum(axis=1), scores[:, 2]], None)[-1]
    assert sorted(each.column for each in view.projection.maps) == [0, 1, 3]


def test_a_twin_has_the_margins_and_the_latent_correlation():
    rows = 1.0 * (one_trait(4000, 6, 0.6) > 0)
    view = make_views(rows, None)[0]
    twin = Copula.of(view, rows).twin()
    np.testing.assert_array_equal(np.sort(twin, axis=0), np.sort(view.columns, axis=0))
    ticks = twin > np.array(
        [np.quantile(column, 1 - share) for column, share in zip(twin.T, rows.mean(0), strict=True)]
    )
    sheppard = 2 / np.pi * np.arcsin(0.6)  # the correlation of two Gaussians that are cut at their medians
    assert np.corrcoef(ticks.T)[np.triu_indices(6, 1)].mean() == pytest.approx(sheppard, abs=0.04)


def test_percentiles_lose_their_ends():
    rows = ndtr(one_trait(2000, 3, 0.5))
    opened = Copula.of(make_views(rows, None)[0], rows).unbounded()
    assert np.corrcoef(opened[:, 0], norm.ppf(rows[:, 0]))[0, 1] > 0.995


def test_the_uneven_steps_of_a_forms_bands_are_no_gaps():
    tables = (surveys.form_bands(np.random.default_rng(seed), 2000, 4) for seed in range(5))
    assert {fitted(table).verdict.kind for table in tables} == {"none"}


def test_bands_that_differ_in_their_last_bit_are_judged():
    bands = np.array([0.3, 0.1 + 0.2, 1, 10, 20, 100, 500, 1000, 5000, 9000]).repeat(30)
    spread = smooth_number(0, bands, np.random.default_rng(0), may_log=False)[1]
    assert len(np.unique(spread)) == len(bands)
