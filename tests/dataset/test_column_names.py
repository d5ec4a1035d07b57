"""Every option finds a column however its case and spaces are typed, and gives what the exact name gives."""

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.core.errors import InputError

NAMES = ("Spend", "Site Visits", "Tenure", "Plan", "Region", "Name")
TYPED = ("spend", "site_visits", "TENURE", "plan", "region", "name")


def customers(n_rows=300):
    rng = np.random.default_rng(0)
    kinds = rng.integers(2, size=n_rows)
    numbers = rng.normal(size=(3, n_rows)) + 8 * kinds
    texts = np.array(["free", "pro"])[kinds], rng.choice(["n", "s"], n_rows), [f"p{at}" for at in range(n_rows)]
    return pl.DataFrame(dict(zip(NAMES, (*numbers, *texts), strict=True)))


def runs(spend, visits, tenure, plan, region, name):
    return {
        "explore": (untaught.explore, {"outcome": tenure, "weights": {spend: 2}, "show": [name], "labels": plan}),
        "use": (untaught.find_groups, {"use": ["Spend", visits, "Tenure"], "outcome": tenure}),
        "ignore": (untaught.find_groups, {"ignore": ["Tenure", region], "outcome": tenure}),
        "gower": (untaught.find_groups, {"method": "kmedoids", "metric": "gower", "k": 2, "weights": {visits: 3}}),
        "within": (untaught.find_anomalies, {"within": region, "weights": {spend: 0}, "show": [name], "top": 3}),
        "validate": (untaught.validate, {"labels": plan, "truth": region, "ignore": ["Plan"]}),
        "models": (untaught.segment_models, {"target": tenure, "by": [plan], "weights": {spend: 2}, "show": [name]}),
        "rules": (untaught.find_rules, {"weights": {spend: 0, visits: 2}}),
    }


@pytest.mark.parametrize("run", runs(*NAMES))
def test_a_name_typed_another_way_gives_the_same_result(run):
    command, exact = runs(*NAMES)[run]
    _, typed = runs(*TYPED)[run]
    assert command(customers(), **typed).to_json() == command(customers(), **exact).to_json()


@pytest.mark.parametrize("command", ["explore", "find_groups", "find_anomalies", "find_rules"])
def test_a_weight_for_no_column_is_refused(command):
    with pytest.raises(InputError, match='no column "nosuch"'):
        getattr(untaught, command)(customers(), weights={"nosuch": 2})


def test_a_large_file_finds_its_few_labels_under_any_spelling(tmp_path, streaming):
    frame = customers(6000)
    known = pl.when(pl.int_range(pl.len()) % 200 == 0).then("Plan")
    frame.with_columns(Plan=known).write_csv(path := tmp_path / "large.csv")
    with streaming():
        found = untaught.find_groups(path, method="kmeans", k=2, labels="plan", show=["name"])
    assert found.sampling
    assert found.classes.n_labelled == 30


def test_two_spellings_cannot_say_opposite_things():
    with pytest.raises(InputError, match="both used and ignored"):
        untaught.explore(customers(), use=["spend", "Tenure"], ignore=["Spend"])
    with pytest.raises(InputError, match="two weights"):
        untaught.explore(customers(), weights={"spend": 2, "Spend": 3})


def test_columns_that_differ_only_in_case_are_told_apart():
    frame = customers().rename({"Tenure": "spend"})
    columns = untaught.find_groups(frame, outcome="spend", ignore=["Spend"]).columns
    assert "Kept out" in columns["spend"].note
    assert "Kept out" not in columns["Spend"].note
    assert not columns["Spend"].used


@pytest.mark.parametrize("run", [untaught.find_groups, untaught.find_anomalies, untaught.find_rules])
@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        ({"use": ["s*", "plan"]}, {"use": ["Spend", "Site Visits", "Plan"]}),
        ({"use": "*n*", "ignore": ["name", "T*"]}, {"use": ["Spend", "Plan", "Region"]}),
        ({"use": ["Spend", "Plan"], "ignore": "S*"}, {"use": ["Spend", "Plan"]}),
    ],
)
def test_a_pattern_gives_what_its_columns_give(run, patterns, names):
    assert run(customers(), **patterns).summary == run(customers(), **names).summary


def test_a_star_in_a_name_is_no_pattern_and_an_idle_pattern_is_refused():
    frame = customers().rename({"Tenure": "S*"})
    assert [name for name, each in untaught.find_groups(frame, use="S*").columns.items() if each.used] == ["S*"]
    with pytest.raises(InputError, match="no column"):
        untaught.find_groups(frame, use="z*")
    with pytest.raises(InputError, match="ignored too"):
        untaught.find_groups(frame, use="Pl*", ignore="Plan")
