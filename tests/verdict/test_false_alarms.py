"""A seeded slice of the study in benchmarks/verdict_study.py."""

import numpy as np
import pytest

from untaught import simulate
from untaught.verdict.auto import auto_cluster

SIZES = ((60, 2), (100, 30), (200, 3), (400, 2), (1500, 1))


def test_structureless_families_are_seldom_called_groups():
    alarms = [
        (name, size)
        for name in simulate.STRUCTURELESS
        for seed, size in enumerate(SIZES)
        if auto_cluster(simulate.make(name, *size, seed=seed).rows).verdict.kind != "none"
    ]
    assert len(alarms) <= 1, alarms


@pytest.mark.parametrize(
    "column",
    [
        lambda rng, n: rng.integers(2, size=n) * 1000.0,
        lambda rng, n: rng.choice([0.0, 1.0, 50.0], n),
        lambda rng, n: np.where(rng.random(n) < 0.7, 0, rng.normal(100, 5, n)),
        lambda rng, n: np.where(rng.random(n) < 0.3, 0.25, rng.normal(size=n)),
        lambda rng, n: np.minimum(rng.normal(size=n), 0),
        lambda rng, n: np.round(np.exp(rng.normal(2, 1, n))),
        lambda rng, n: rng.normal(30, 12, n).round() + 0.5 * (rng.random(n) < 0.03),
    ],
    ids=[
        "yes or no",
        "three codes",
        "zero or large",
        "filled with one value",
        "half capped",
        "skewed counts",
        "a few halves",
    ],
)
def test_no_single_columns_ties_make_a_group(column):
    rng = np.random.default_rng(1)
    assert auto_cluster(np.c_[column(rng, 2000), rng.normal(size=2000)]).verdict.kind == "none"


@pytest.mark.parametrize("name", ["correlated-gaussian", "capped", "rounded"])
def test_a_long_cloud_in_many_columns_is_one_cloud(name):
    assert auto_cluster(simulate.make(name, 1000, 60, seed=3).rows).verdict.kind == "none"


def test_one_hot_columns_are_one_category_in_any_order_and_scale():
    rng = np.random.default_rng(2)
    rows = np.hstack([np.eye(4)[rng.integers(4, size=800)], np.eye(3)[rng.integers(3, size=800)][:, 1:]])
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    assert auto_cluster(rows[:, [0, 4, 1, 2, 5, 3]]).verdict.kind == "none"


def test_columns_that_switch_together_are_evidence():
    rng = np.random.default_rng(3)
    absent = rng.random(1000) < 0.25
    services = [np.eye(3)[np.where(absent, 2, rng.integers(2, size=1000))] for _ in range(5)]
    fit = auto_cluster(np.hstack([rng.normal(size=(1000, 2)), *services]))
    assert fit.verdict.kind == "distinct"
    assert np.array_equal(fit.labels, absent)


def test_a_lower_alpha_asks_for_more_evidence():
    tables = [simulate.arrows(0.8, each=30, seed=seed).rows for seed in range(12)]
    strict, usual, lenient = (
        sum(auto_cluster(rows, alpha=alpha).verdict.kind != "none" for rows in tables) for alpha in (0.001, 0.01, 0.05)
    )
    assert strict < usual < lenient
