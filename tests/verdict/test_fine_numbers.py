import numpy as np
import pytest

from untaught.verdict.auto import auto_cluster
from untaught.verdict.prepare.dither_numbers import smooth_number
from untaught.verdict.prepare.fine_numbers import find_fine_numbers


def test_a_block_places_rows_as_its_columns_would_alone():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.standard_t(3, (201, 60)), rng.lognormal(size=(201, 60)), rng.poisson(1, (201, 5))]
    block = find_fine_numbers(rows, np.arange(125), may_log=True)
    assert block.columns.tolist() == list(range(120))
    alone = [smooth_number(at, rows[:, at], rng, may_log=True)[0] for at in range(120)]
    assert np.allclose(block.apply(3 * rows), np.hstack([each.apply(3 * rows) for each in alone]))


@pytest.mark.parametrize("seed", range(3))
def test_the_rounding_of_many_columns_of_one_trait_makes_no_groups(seed):
    rng = np.random.default_rng(seed)
    rows = (rng.normal(size=(400, 1)) * rng.uniform(2, 3, 120) + rng.normal(size=(400, 120))).round(1)
    assert len(find_fine_numbers(rows, np.arange(120), may_log=True).columns) > 100
    assert auto_cluster(rows).verdict.kind == "none"
