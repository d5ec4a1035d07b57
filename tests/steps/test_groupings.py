import shlex

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.cli.flags import flag
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.steps.groupings import beyond, find_groupings

N_ROWS = 600


def planted(prefix, n_columns, k, rng):
    """Columns that hold `k` groups, and each row's."""
    truth = rng.integers(k, size=N_ROWS)
    centres = np.array([7 * rng.permutation(k) for _ in range(n_columns)]).T
    values = centres[truth] + rng.normal(size=(N_ROWS, n_columns))
    return {f"{prefix} {at}": column for at, column in enumerate(values.T)}, truth


def unrelated(rng):
    numbers = {f"noise {at}": rng.normal(size=N_ROWS) for at in range(30)}
    days = np.datetime64("2024-01-01") + rng.integers(700, size=N_ROWS)
    return numbers | {"opened": days, "channel": rng.choice(["web", "mail"], N_ROWS)}


@pytest.mark.parametrize("n_columns", [1, 3])
def test_unrelated_columns_have_no_say_in_the_groups_or_in_the_model(n_columns):
    rng = np.random.default_rng(0)
    columns, truth = planted("size", n_columns, 3, rng)
    found = untaught.find_groups(pl.DataFrame(columns | unrelated(rng)))
    assert adjusted_rand_score(truth, found.rows["group"]) > 0.97
    assert "set aside: noise 0" in found.basis[0]
    assert found.other_groupings is None
    placed = untaught.apply(found.model, pl.DataFrame(columns | unrelated(rng)))
    assert placed.rows["group"].equals(found.rows["group"])


def test_each_independent_grouping_is_shown_with_the_option_that_picks_it():
    rng = np.random.default_rng(1)
    weaker, weaker_truth = planted("taste", 2, 2, rng)
    stronger, truth = planted("size", 4, 3, rng)
    table = pl.DataFrame(weaker | stronger)
    found = untaught.explore(table)
    assert adjusted_rand_score(truth, found.rows["group"]) > 0.97
    (other,) = found.other_groupings
    assert sorted(group.share for group in other.groups) == pytest.approx(sorted(np.bincount(weaker_truth) / N_ROWS))
    assert other.sentence.endswith('use=["taste 0", "taste 1"].')
    assert shlex.split(other.sentence.worded(flag)[:-1])[-4:] == ["--use", "taste 0", "--use", "taste 1"]
    assert "Another grouping" in str(found)
    assert "Another grouping" in found._repr_html_()
    picked = untaught.find_groups(table, use=found.summary["other_groupings"][0]["use"])
    assert adjusted_rand_score(weaker_truth, picked.rows["group"]) > 0.97


def test_groups_on_a_grid_are_one_grouping_though_their_columns_are_independent():
    rng = np.random.default_rng(2)
    cells = rng.integers(2, size=(N_ROWS, 2))
    found = untaught.find_groups(9 * cells + rng.normal(size=cells.shape))
    assert adjusted_rand_score(cells @ [1, 2], found.rows["group"]) > 0.97


def customers(shift):
    """Those with no internet say so in every service. Their tastes lie `shift` higher."""
    rng = np.random.default_rng(3)
    offline = rng.random(N_ROWS) < 0.3
    services = {f"use {at}": np.where(offline, "no internet", rng.choice(["yes", "no"], N_ROWS)) for at in range(12)}
    kind = rng.integers(2, size=N_ROWS)
    tastes = {f"taste {at}": 4 * kind + shift * offline + rng.normal(size=N_ROWS) for at in range(2)}
    return pl.DataFrame(services | tastes | {"bill": np.where(offline, 20, 80) + rng.normal(0, 5, N_ROWS)}), offline


def test_groups_that_restate_a_column_stay_beside_another_grouping():
    table, offline = customers(0)
    found = untaught.find_groups(table)
    assert adjusted_rand_score(offline, found.rows["group"]) > 0.97
    assert [other.use for other in found.other_groupings] == [("taste 0", "taste 1")]


def test_the_search_goes_on_beyond_the_columns_that_groups_have_used_up():
    table, offline = customers(1)
    known = find_groupings(open_dataset(Request(table)), k=2).strongest
    assert len(known.columns.names) == table.width
    assert adjusted_rand_score(offline, known.fit.labels) > 0.97
    assert [search.columns.names for search in beyond(known, np.arange(N_ROWS))] == [("taste 0", "taste 1")]


@pytest.mark.parametrize(("name", "kind"), [("day", "none"), ("payDay", "none"), ("weight", "distinct")])
def test_a_day_of_the_month_is_no_reason_for_groups(name, kind):
    rng = np.random.default_rng(4)
    days = (rng.choice([5, 26], N_ROWS) + rng.normal(0, 2, N_ROWS)).round().clip(1, 31).astype(int)
    assert untaught.find_groups(pl.DataFrame({name: days, "x": rng.normal(size=N_ROWS)})).verdict.kind == kind


def test_a_weight_keeps_an_unrelated_column_in():
    rng = np.random.default_rng(5)
    columns, _ = planted("size", 2, 2, rng)
    table = pl.DataFrame(columns | {"age": rng.normal(size=N_ROWS)})
    assert "set aside: age" in str(untaught.find_groups(table))
    assert "set aside" not in str(untaught.find_groups(table, weights={"age": 2}))


def test_penguins_without_their_year_are_their_species(penguins):
    found = untaught.find_groups(penguins)
    assert "set aside: year" in str(found)
    assert adjusted_rand_score(found.rows["species"], found.rows["group"]) == 1


@pytest.mark.parametrize("is_survey", [True, False])
def test_a_pause_in_a_surveys_fieldwork_makes_no_groups(is_survey):
    rng = np.random.default_rng(0)
    minutes = rng.integers(20_000, size=400) + 300_000 * (np.arange(400) % 2)
    started = np.datetime64("2024-01-01", "ms") + minutes.astype("m8[m]")
    answers = 3 + rng.normal(size=(400, 1)) + rng.normal(size=(400, 5))
    frame = pl.DataFrame(answers.round().clip(1, 5) if is_survey else answers, schema=list("abcde"))
    frame = frame.with_columns(started=started, ended=started + rng.integers(5, 30, 400).astype("m8[m]"))
    found = untaught.find_groups(frame)
    assert len(found.groups) == (1 if is_survey else 2)
    assert ("When a survey was answered" in str(found)) == is_survey
