"""Scales, circles, sets and vectors through every command, against planted groups and the same data in numbers."""

import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.tables import limits

AGREE = np.array(["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"])
MODES = np.array([["Bus", "Tram", "Train", "Bike", "Walk", "Ferry"], ["Car", "Van", "Taxi", "Moped", "Lorry", "Jeep"]])
N_ROWS = 300
TRUTH = np.arange(N_ROWS) % 2


def clock(minutes):
    return [f"{each // 60 % 24:02}:{each % 60:02}" for each in np.asarray(minutes, int)]


def planted(role, seed=0, truth=TRUTH):
    """A column in which the two kinds of rows lie apart."""
    rng = np.random.default_rng(seed)
    if role == "ordered":
        return AGREE[3 * truth + rng.integers(2, size=len(truth))].tolist()
    if role == "cyclic":
        return clock(rng.normal(720 * truth, 60))
    if role == "set":
        return [";".join(rng.choice(MODES[kind], rng.integers(3, 6), replace=False)) for kind in truth]
    return [json.dumps(row) for row in rng.normal(3 * truth[:, None], 1, (len(truth), 24)).round(4).tolist()]


def table(role, seed=0, truth=TRUTH):
    rng = np.random.default_rng(seed + 100)
    sizes = {"size": rng.normal(8 * truth, 1).round(3), "noise": rng.normal(size=len(truth)).round(3)}
    return pl.DataFrame({"it": planted(role, seed, truth), **sizes})


each_role = pytest.mark.parametrize("role", ["ordered", "cyclic", "set", "vector"])


@each_role
def test_groups_are_found_saved_and_given_to_new_rows(role, tmp_path):
    found = untaught.explore(table(role))
    found.save(tmp_path / "out")
    assert found.summary["columns"]["it"]["role"] == role
    assert adjusted_rand_score(TRUTH, found.rows["group"]) > 0.95
    assert all("it" in [each["column"] for each in group["differences"]] for group in found.summary["groups"])
    model = tmp_path / "out" / "model.untaught"
    again = untaught.apply(model, table(role))
    assert again.rows["group"].equals(found.rows["group"])
    assert again.rows["anomaly_score"].equals(found.rows["anomaly_score"])
    assert not untaught.apply(model, table(role, 1)).summary["drift"]["drifted"]
    moved = table(role, 1).with_columns(it=pl.Series(planted(role, 1, np.full(N_ROWS, 3 if role == "vector" else 1))))
    assert "it" in [each.get("column") for each in untaught.apply(model, moved).summary["drift"]["changes"]]


@each_role
def test_the_other_commands_take_the_column(role):
    frame = table(role)
    first = untaught.find_components(frame).rows["component_1"]
    assert abs(np.corrcoef(first, TRUTH)[0, 1]) > 0.9
    gower = untaught.find_groups(frame, method="kmedoids", metric="gower", k=2)
    assert adjusted_rand_score(TRUTH, gower.rows["group"]) > 0.95
    assert untaught.segment_models(frame, target="size").summary["columns"]["it"]["used"]
    assert untaught.find_anomalies(frame).rows["flagged"].sum() <= 1
    if role != "vector":
        assert "it " in json.dumps(untaught.find_rules(frame, form="table").summary["rules"])
        assert "beyond chance" in untaught.find_groups(frame, k=2, outcome="it").summary["outcome"]["sentence"]


@each_role
def test_a_file_in_pieces_gives_the_same_groups(role, tmp_path, monkeypatch):
    truth = np.arange(3000) % 2
    table(role, truth=truth).write_csv(tmp_path / "rows.csv")
    whole = untaught.find_groups(tmp_path / "rows.csv", method="kmeans", k=2)
    for name, value in {
        "LARGE_ROWS": 1000,
        "LEAST_SAMPLE_ROWS": 500,
        "SAMPLE_ROWS": 500,
        "PIECE_BYTES": 30_000,
    }.items():
        monkeypatch.setattr(limits, name, value)
    pieces = untaught.find_groups(tmp_path / "rows.csv", method="kmeans", k=2)
    assert pieces.summary["sampling"]
    assert pieces.summary["columns"]["it"] == whole.summary["columns"]["it"]
    assert adjusted_rand_score(whole.rows["group"], pieces.rows["group"]) == 1


@pytest.mark.parametrize("role", ["ordered", "cyclic", "set", "json"])
def test_sql_gives_the_groups_from_the_cells_as_they_are(role, tmp_path):
    cells = [json.dumps(each.split(";")) for each in planted("set")] if role == "json" else planted(role)
    found = untaught.find_groups(pl.DataFrame({"it": cells}), method="kmeans", k=2, sql=True)
    rules = found.summary["slice_rules"]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE rows (it TEXT)")
        database.executemany("INSERT INTO rows VALUES (?)", zip(cells))
        given = [group for (group,) in database.execute(f"SELECT\n{found.sql} FROM rows")]
    assert np.mean(np.array(given) == found.rows["group"].to_numpy()) == rules["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("role", "odd"),
    [("cyclic", "06:00"), ("set", "Bus;Car;Kayak;Horse;Sledge"), ("vector", json.dumps([3.1, 0.1] * 6 + [9.5] * 12))],
)
def test_an_odd_cell_is_the_top_anomaly_and_stays_out_of_the_model(role, odd, tmp_path):
    usual = clock(np.random.default_rng(0).normal(0, 40, N_ROWS)) if role == "cyclic" else planted(role)
    found = untaught.find_anomalies(table(role).with_columns(it=pl.Series([odd, *usual[1:]])))
    found.save(tmp_path / "out")
    assert found.rows["flagged"].arg_true().to_list() == [0]
    with zipfile.ZipFile(tmp_path / "out" / "model.untaught") as model:
        assert not any(b"Kayak" in model.read(name) for name in model.namelist())


def test_a_scale_in_words_is_encoded_as_its_numbers_are():
    rng = np.random.default_rng(0)
    answers = np.clip(np.round(2 + rng.normal(size=(400, 1)) + 0.5 * rng.normal(size=(400, 8))), 0, 4).astype(int)
    words = pd.DataFrame(AGREE[answers]).add_prefix("Q")
    numbers = pd.DataFrame(answers + 1).add_prefix("Q")
    np.testing.assert_allclose(*(untaught.TableEncoder().fit_transform(each) for each in (words, numbers)))
    assert untaught.explore(words).verdict.kind == "none"


@pytest.mark.parametrize("shape", ["midnight", "even", "weekdays", "ticks", "vectors"])
def test_one_crowd_has_no_groups(shape):
    rng = np.random.default_rng(0)
    cells = {
        "midnight": clock(rng.normal(0, 70, 600)),
        "even": clock(rng.uniform(0, 1440, 600)),
        "weekdays": rng.choice(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"], 600),
        "ticks": [";".join(MODES.ravel()[rng.random(12) < 0.3]) for _ in range(600)],
        "vectors": rng.normal(size=(600, 40)),
    }
    assert (
        untaught.find_groups(pl.DataFrame({"it": cells[shape], "noise": rng.normal(size=600)})).verdict.kind == "none"
    )


@pytest.mark.parametrize("n_names", [7, 12, 1440])
def test_no_crowd_is_split_where_its_circle_is_cut(n_names):
    rng = np.random.default_rng(0)
    places = (rng.integers(n_names // 2, size=N_ROWS) + TRUTH * (n_names + 1) // 2 + n_names // 3) % n_names
    frame = table("set").with_columns(it=pl.Series(places), size=pl.Series(rng.normal(8 * TRUTH)))
    found = untaught.find_groups(frame, roles={"it": f"cyclic:{n_names}"})
    assert adjusted_rand_score(TRUTH, found.rows["group"]) > 0.95


def test_a_vector_keeps_its_proportions_in_any_form(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(60, 5)) * [1, 2, 3, 4, 5]
    forms = list(vectors), vectors.tolist(), list(map(str, vectors)), list(map(repr, vectors))
    for cells in forms:
        ratios = pdist(untaught.TableEncoder().fit_transform(pd.DataFrame({"v": cells}))) / pdist(vectors)
        np.testing.assert_allclose(ratios, ratios[0], rtol=1e-6)
    np.save(tmp_path / "v.npy", vectors)
    found = untaught.find_groups(tmp_path / "v.npy", k=2)
    assert {name: column["role"] for name, column in found.summary["columns"].items()} == {"vector": "vector"}
    assert untaught.apply(found.model, vectors).rows["group"].equals(found.rows["group"])
    by_columns = untaught.find_groups(vectors, k=2)
    assert untaught.apply(by_columns.model, tmp_path / "v.npy").rows["group"].equals(by_columns.rows["group"])


def test_gower_goes_by_steps_round_the_clock_and_by_labels():
    def from_first(cells):
        return untaught.gower_distances(pl.DataFrame({"it": cells}))[0]

    np.testing.assert_allclose(from_first(pl.Series(["S", "M", "L"], dtype=pl.Enum(["S", "M", "L"]))), [0, 0.5, 1])
    times = pl.Series(["23:00", "01:00", "11:00", "18:00"]).str.to_time("%H:%M")
    np.testing.assert_allclose(from_first(times), np.array([0, 2, 12, 5]) / 12, atol=1e-9)
    np.testing.assert_allclose(from_first([["a", "b"], ["a", "c"], ["c", "d"]]), [0, 0.5, 1])
    np.testing.assert_allclose(from_first([[0.0, 0.0], [4.0, 0.0], [2.0, 1.0]]), [0, 0.5, 0.375])
