from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from untaught import find_groups
from untaught.steps.outcome import Measure, _independence_test, judge_outcome, measure_of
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


def test_a_subjects_equal_rows_are_worth_one():
    each = np.random.default_rng(0).normal(size=30)
    subjects = np.arange(30).repeat(12)
    estimate = Measure("y", "", each[subjects], False, subjects=subjects).estimate()
    assert (estimate.low, estimate.high) == pytest.approx(stats.ttest_1samp(each, 0).confidence_interval())


@pytest.mark.parametrize("levels", [np.linspace(0.5, 9.5, 50), list("uv"), list("uvw")], ids=["mean", "share", "many"])
def test_repeated_rows_of_subjects_make_no_difference_beyond_chance(levels):
    subjects = np.arange(40).repeat(15)

    def differs(values, labels):
        measure = measure_of(read_table(pl.DataFrame({"y": values[subjects]})).columns[0])
        return "beyond" in judge_outcome(replace(measure, subjects=subjects), labels[subjects], "group").sentence

    rng = np.random.default_rng(0)
    assert sum(differs(rng.choice(levels, 40), np.arange(40) % 3) for _ in range(20)) <= 1
    assert differs(np.sort(rng.choice(levels, 40)), np.arange(40) // 14)


def test_a_command_counts_the_subjects_that_it_is_given():
    rng = np.random.default_rng(2)
    who = np.arange(20).repeat(10)
    frame = pl.DataFrame({"who": who} | {name: rng.normal(size=20)[who] + rng.normal(0, 0.1, 200) for name in "aby"})
    overall = find_groups(frame, method="kmeans", k=2, subject="who", outcome="y").outcome.overall
    expected = stats.ttest_1samp(frame.group_by("who").mean()["y"].to_numpy(), 0).confidence_interval()
    assert (overall.low, overall.high) == pytest.approx(expected, abs=0.02)
