from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import untaught
from untaught.core.order import rank_labels
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.describe.profiles import Profiler
from untaught.steps.methods.choose_k import kmeans_elbow
from untaught.steps.outcome import Measure, judge_outcome
from untaught.steps.robustness import restatements
from untaught.tables.options import ReadOptions

LABELS = np.repeat([0, 1], [300, 100]).astype(np.int32)


def study_of(**columns):
    return open_dataset(Request(pl.DataFrame(columns)))


def test_differences_are_in_the_columns_own_units():
    rng = np.random.default_rng(0)
    months = np.where(LABELS, 58, 24) + np.tile([-7, -2, -1, 0, 0, 0, 0, 1, 2, 7], 40)
    joined = [date(2020 + 4 * int(label), 1, 1) + timedelta(days=at % 21 - 10) for at, label in enumerate(LABELS)]
    study = study_of(
        noise=rng.normal(size=400),
        tenure=[f"{each} months" for each in months],
        joined=joined,
        plan=np.where(LABELS, "plus", rng.choice(["a", "b"], 400)),
    )
    texts = {difference.column: difference.text for difference in Profiler(study).describe(LABELS)[1].differences}
    assert texts["tenure"] == "tenure 58 months, against 24 overall (medians)"
    assert texts["plan"] == "plan = plus in 100%, against 25% overall"
    assert texts["joined"].startswith("joined 2024-01-01, against 2020-01-0")


def test_drivers_are_the_share_of_variance_between_groups():
    rng = np.random.default_rng(0)
    weak, strong = rng.normal(size=400) + LABELS, rng.normal(size=400) + 3 * LABELS
    drivers = Profiler(study_of(weak=weak, strong=strong)).drivers(LABELS)
    assert [driver.column for driver in drivers] == ["strong", "weak"]
    wanted = [stats.pearsonr(values, LABELS).statistic ** 2 for values in (strong, weak)]
    assert [driver.explained for driver in drivers] == pytest.approx(wanted, abs=1e-3)


@given(st.lists(st.integers(-1, 9), min_size=1))
def test_groups_are_numbered_by_size_and_noise_stays_noise(labels):
    labels = np.array(labels, np.int32)
    ranked = rank_labels(labels)[labels]
    sizes = np.bincount(ranked[ranked >= 0]).tolist()
    assert sizes == sorted(np.unique(labels[labels >= 0], return_counts=True)[1], reverse=True)
    assert np.array_equal(ranked < 0, labels < 0)


def test_a_group_that_restates_a_column_is_named():
    rng = np.random.default_rng(0)
    net, tv = (np.where(LABELS, "none", rng.choice(["a", "b"], 400)) for _ in range(2))
    study = study_of(net=net, tv=tv, age=rng.normal(size=400))
    (sentence,) = restatements(study, LABELS)
    assert sentence.startswith("Group 1 restates net = none (repeated in 1 more column).")
    assert restatements(study, rng.permutation(LABELS)) == []


def test_outcome_intervals_equal_scipy():
    values = np.random.default_rng(0).normal(size=12)
    mean = Measure("y", "", values, is_share=False).estimate()
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    share = Measure("y", "", np.r_[np.ones(3), np.zeros(17)], is_share=True).estimate()
    assert (share.low, share.high) == pytest.approx(stats.binomtest(3, 20).proportion_ci(method="wilson"))


@given(seed=st.integers(0, 999), effect=st.floats(0, 0.6))
def test_an_outcome_differs_where_the_analysis_of_variance_says_so(seed, effect):
    values = np.random.default_rng(seed).normal(size=400) + effect * LABELS
    sentence = judge_outcome(Measure("y", "", values, is_share=False), LABELS, "group").sentence
    assert ("beyond chance" in sentence) == (stats.f_oneway(values[:300], values[300:]).pvalue < 0.01)


def test_a_long_tail_does_not_round_small_medians_to_nothing():
    weights = np.random.default_rng(0).lognormal(np.where(LABELS, -1.5, 1.5), 3)
    text = Profiler(study_of(weight=weights)).describe(LABELS)[1].differences[0].text
    assert float(text.split()[1].rstrip(",")) == pytest.approx(np.median(weights[LABELS == 1]), abs=0.05)


def test_the_bulk_of_a_table_is_set_against_the_other_rows():
    labels = np.repeat([0, 1], [380, 20]).astype(np.int32)
    bulk, _ = Profiler(study_of(age=np.where(labels, 4, 40) + np.tile([-1, 1], 200))).describe(labels)
    assert (bulk.name, bulk.differences[0].text) == ("most rows", "age 40, against 4 in the other rows (medians)")


def test_a_segment_is_set_against_its_group_and_named_after_it():
    halves = np.tile([0, 1], 200)
    study = study_of(size=10.0 * LABELS + np.tile([0, 0, 1, 1], 100), pace=20.0 + 10 * halves + 4 * LABELS)
    segment = Profiler(study).describe(np.where(LABELS, 2, halves).astype(np.int32), within=LABELS)[0]
    assert (segment.name, segment.differences[0].text) == (
        "size at most 1, low pace",
        "pace 20, against 25 in its group (medians)",
    )


def test_names_skip_echoes_and_trivial_shifts():
    rng = np.random.default_rng(0)
    length = rng.normal(size=400) + 6 * LABELS
    study = study_of(length=length, width=length + rng.normal(0, 0.3, 400), age=rng.normal(size=400) + 2 * LABELS)
    assert "high age" in Profiler(study).describe(LABELS)[1].name
    assert Profiler(study).describe(np.tile([0, 1], 200).astype(np.int32))[0].name.startswith("near the average")


def test_piles_of_levels_do_not_drive_k_up():
    rng = np.random.default_rng(0)
    levels = {name: rng.choice(list("xyz"[:n]), 600) for name, n in zip("abc", (2, 2, 3), strict=True)}
    assert kmeans_elbow(study_of(**levels, age=rng.normal(size=600)).rows, None, "euclidean", 0).chosen <= 6


def test_a_typo_moves_no_figure():
    income = np.random.default_rng(0).normal(np.where(LABELS, 9000, 3000), 900).round()
    clean = Profiler(study_of(income=income)).describe(LABELS)
    income[income.argmax()] *= 1000
    assert [each.differences for each in Profiler(study_of(income=income)).describe(LABELS)] == [
        each.differences for each in clean
    ]
    assert clean[1].differences[0].text.startswith(f"income {np.median(income[LABELS == 1]):,.0f}, against")


def test_a_name_is_true_of_most_of_its_rows():
    rng = np.random.default_rng(0)
    delay = np.where(rng.random(400) < np.where(LABELS, 0.4, 0.02), rng.integers(1, 30, 400), 0)
    frame = pl.DataFrame({"delay": delay, "rich": rng.random(400) < np.where(LABELS, 0.02, 0.45)}).cast(pl.Int64)
    study = open_dataset(Request(frame, ReadOptions(roles={"delay": "number", "rich": "number"})))
    group = Profiler(study).describe(LABELS)[1]
    assert group.name == "rich = 0"
    assert group.differences[0].label.startswith("often delay at least")


def test_a_wide_tables_groups_go_by_the_label_that_tells_them_apart():
    rng = np.random.default_rng(0)
    kinds = np.arange(90) % 3
    genes = rng.normal(size=(90, 200)) + 3 * rng.normal(size=(3, 200))[kinds]
    tissues = np.array(["colon", "liver", "skin"])[np.where(np.arange(90) < 12, 0, kinds)]
    frame = pl.DataFrame(genes).with_columns(tissue=tissues, batch=rng.choice(["a", "b"], 90))
    names = [group.name for group in untaught.find_groups(frame, k=3).groups]
    assert {name.split(",")[0] for name in names} == {"tissue = colon", "tissue = liver", "tissue = skin"}
    assert "batch" not in "".join(names)


def test_a_middle_slice_is_not_called_high():
    income = np.random.default_rng(0).lognormal(3, 0.7, 900)
    dataset = open_dataset(Request(pl.DataFrame({"income": income})))
    slices = np.digitize(income, np.quantile(income, [0.45, 0.8])).astype(np.int32)
    assert [each.name for each in Profiler(dataset).describe(slices)] == [
        "low income",
        "middling income",
        "high income",
    ]
