import numpy as np
import pytest

from untaught.cluster.importance import importance_sample


def test_a_sample_has_its_size_keeps_costly_rows_and_estimates_sums():
    rng = np.random.default_rng(0)
    costs, weights = rng.random(50_000), rng.integers(3, size=50_000).astype(float)
    costs[7], weights[7] = 1e12, 1
    chosen, mass = importance_sample(costs, weights, 2000, rng)
    assert len(chosen) == pytest.approx(2000, rel=0.15)
    assert mass[chosen == 7] == 1
    assert weights[chosen].all()
    assert mass.sum() == pytest.approx(weights.sum(), rel=0.1)


def test_rows_that_hold_nearly_all_the_weight_do_not_crowd_out_the_rest():
    weights = np.r_[1e12, np.ones(9999)]
    assert len(importance_sample(np.zeros(10_000), weights, 500, np.random.default_rng(0))[0]) > 400
