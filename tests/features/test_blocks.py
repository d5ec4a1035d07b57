import numpy as np
import pytest

from untaught.features.blocks import column_blocks, has_humps


def blocks_of(*columns):
    return [block.tolist() for block in column_blocks([np.reshape(each, (len(each), -1)) for each in columns])]


@pytest.mark.parametrize("n_rows", [60, 1000])
def test_independent_columns_are_seldom_joined(n_rows):
    rng = np.random.default_rng(0)

    def columns():
        return (
            *rng.normal(size=(4, n_rows)),
            rng.integers(2, size=n_rows) * 1.0,
            np.eye(4)[rng.integers(4, size=n_rows)],
        )

    assert sum(len(blocks_of(*columns())) < 6 for _ in range(200)) <= 6


def test_a_ring_a_category_and_a_chain_each_hold_their_columns_together():
    rng = np.random.default_rng(1)
    angle = rng.uniform(0, 2 * np.pi, 500)
    level = rng.integers(3, size=500)
    a, b, noise, other = rng.normal(size=(4, 500))
    found = blocks_of(np.sin(angle), np.eye(3)[level], a, np.cos(angle), (level == 1) + noise, b, a + b, other)
    assert found == [[0, 3], [1, 4], [2, 5, 6], [7]]


def test_ties_that_are_each_too_faint_to_show_add_up():
    rng = np.random.default_rng(2)
    assert len(blocks_of(*(0.35 * rng.normal(size=60) + rng.normal(size=(100, 60))))) == 1


def test_a_constant_column_is_alone():
    x = np.random.default_rng(3).normal(size=100)
    assert blocks_of(x, np.zeros(100), 2 * x) == [[0, 2], [1]]


def test_rounding_and_skew_make_no_humps():
    rng = np.random.default_rng(4)
    assert not any(map(has_humps, [rng.integers(70, size=50_000), rng.lognormal(size=5000), np.ones(9)]))
