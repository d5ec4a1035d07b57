import numpy as np
import polars as pl
import pytest
from scipy import stats

from untaught.steps.outcome import _independence_test, judge_outcome, measure_of
from untaught.tables.read import read_table


def test_groups_that_differ_only_in_rarer_levels_differ():
    kinds = pl.DataFrame({"kind": ["usual", "usual", "left", "usual", "usual", "right"] * 20})
    measure = measure_of(read_table(kinds).columns[0])
    assert "beyond chance" in judge_outcome(measure, np.arange(120) // 3 % 2, "group").sentence
    assert "do not differ" in judge_outcome(measure, np.arange(120) // 60, "group").sentence


@pytest.mark.parametrize("seed", range(4))
def test_the_p_value_is_pearsons_where_no_level_is_rare(seed):
    levels, groups = np.random.default_rng(seed).integers(4, size=(2, 800))
    table = stats.contingency.crosstab(levels, groups).count
    expected = stats.chi2_contingency(table).pvalue
    assert _independence_test(table)[1] == pytest.approx(expected, abs=0.04)
