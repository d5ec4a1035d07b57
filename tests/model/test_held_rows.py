"""An audit of saved files, blind to their classes: every number and string is searched for the table's own."""

import io
import json
import re
from datetime import date, timedelta
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.features.filling import fit_filling

COMMANDS = {
    "explore": untaught.explore,
    "anomalies": untaught.find_anomalies,
    "cluster": untaught.find_groups,
    "reduce": untaught.find_components,
}
NUMBERS = ["salary", "height", "bmi", "score"]
SECRETS = ["Zanzibar", "Quetzal", "Xylophon", "kumquat", "555-0199"]


def people(n_rows, seed=0):
    """Two groups, with skewed, heaped and plain numbers, a date, a category and a text that have rare values.

    Numbers are not rounded, so that no mean equals one of them by chance.
    """
    random = np.random.default_rng(seed)
    side = np.arange(n_rows) % 2
    words = np.array(
        [["invoice", "refund", "billing", "payment", "charge"], ["login", "reset", "screen", "crash", "app"]]
    )
    notes = [" ".join(random.choice(words[own], 12)) + f" ticket{at}x" for at, own in enumerate(side)]
    notes[:3] = [f"{note} kumquat" for note in notes[:3]]
    towns = np.array(["Leeds", "York"], object)[side]
    towns[:4] = ["Zanzibar", "Quetzal", "QUETZAL", "Xylophon"]
    return pl.DataFrame(
        {
            "salary": np.exp(random.normal(10, 0.9, n_rows)),
            "height": random.normal(160 + 60 * side, 7),
            "bmi": random.normal(22 + 25 * side, 3),
            "score": np.where(random.random(n_rows) < 0.3, 50, random.normal(50, 10, n_rows)),
            "born": [date(1950, 1, 1) + timedelta(int(days)) for days in random.integers(0, 20_000, n_rows)],
            "town": towns.tolist(),
            "note": notes,
        }
    )


def contents(model, folder):
    """The file's JSON text, all of its fractional numbers, and its arrays."""
    untaught.save(model, folder / "model.untaught")
    with ZipFile(folder / "model.untaught") as archive:
        text = archive.read("model.json").decode()
        arrays = [np.load(io.BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith(".npy")]
    scalars = []
    json.loads(text, parse_float=lambda number: scalars.append(float(number)))
    arrays = [array.astype(np.float64) for array in arrays if array.dtype.kind == "f"]
    return text, np.concatenate([scalars, *(array.ravel() for array in arrays)]), arrays


def rare(values):
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts < 5]


def found_in(stored, values):
    ordered = np.sort(stored[np.isfinite(stored)])
    margin = 1e-12 * np.abs(values)
    return values[ordered.searchsorted(values - margin) < ordered.searchsorted(values + margin, "right")]


def copies_ranks(array, frame):
    """Whether some rows of `array` could be the table's under any scaling of each column, by the ratios of gaps.

    Sorted, a column of stored rows has the gaps of the table's own column; averages and cuts have others.
    """
    height = np.sort(frame["height"].to_numpy())
    steps = np.diff(height)
    ratios = np.sort(steps[1:] / steps[:-1])
    for column in np.atleast_2d(array.T).reshape(-1, array.shape[0]):
        own = np.diff(np.unique(column[np.isfinite(column)]))
        if len(own) >= 8:
            mine = own[1:] / own[:-1]
            nearest = np.abs(np.log(mine[:, None] / ratios)).min(axis=1)
            if np.mean(nearest < 0.02 / len(height)) > 0.2:
                return True
    return False


def audit(model, frame, folder):
    text, stored, arrays = contents(model, folder)
    assert not [secret for secret in SECRETS if secret.lower() in text.lower()]
    for name in NUMBERS:
        assert not len(found_in(stored, rare(frame[name].to_numpy()))), name
    days = rare(frame["born"].to_physical().to_numpy())
    assert not len(found_in(stored, days[[0, -1]].astype(float)))
    if model.encoding:
        encoded = model.encode(model.read(frame))
        for column in encoded.T[: len(NUMBERS)]:
            assert not len(found_in(stored, rare(column)))
    assert not any(copies_ranks(array, frame) for array in arrays if array.ndim == 2 and array.size)
    assert model.n_rows_held == 0


@pytest.mark.parametrize("n_rows", [8, 14, 40, 400])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_default_model_holds_no_row_and_no_rare_value(command, n_rows, tmp_path):
    frame = people(n_rows)
    found = COMMANDS[command](frame, text="words", roles={"town": "category", "note": "text"})
    audit(found.model, frame, tmp_path)
    assert untaught.load(tmp_path / "model.untaught").apply(frame).equals(found.rows)


def with_other_roles(frame):
    """An ordered, a cyclic, a set and a vector column. The first row has labels of its own."""
    random = np.random.default_rng(1)
    side = np.arange(frame.height) % 2
    colours = np.array([["red", "blue", "pink"], ["grey", "teal", "lime"]])
    tags = [";".join(random.choice(colours[own], 2, replace=False)) for own in side]
    bands = np.array(["0-10", "11-20", "21-30"])[side + random.integers(0, 2, frame.height)]
    return frame.drop("note").with_columns(
        band=pl.Series(["555-0599", *bands[1:]]),
        tags=pl.Series([f"{tags[0]};kumquat", *tags[1:]]),
        bearing=random.normal(90 + 180 * side, 15),
        embedding=pl.Series(random.normal(4 * side[:, None], 1, (frame.height, 12))),
    )


def assert_holds_none(model, frame, values, folder):
    """Neither the `values` of `frame` nor what they are encoded as, in double or in single precision."""
    _, stored, _ = contents(model, folder)
    assert not len(found_in(stored, rare(values)))
    for column in model.encode(model.read(frame)).T if model.encoding else ():
        own = rare(column[column % 1 != 0]).astype(np.float64)  # whole numbers are marks, and in any file
        assert not len(found_in(stored, own))
        assert len(found_in(stored, own.astype(np.float32).astype(np.float64))) <= 1  # one may be chance
    assert model.n_rows_held == 0


@pytest.mark.parametrize("n_rows", [14, 200])
@pytest.mark.parametrize("command", COMMANDS)
def test_scales_circles_sets_and_vectors_hold_no_row(command, n_rows, tmp_path):
    frame = with_other_roles(people(n_rows))
    roles = {"town": "category", "band": "ordered", "tags": "set", "bearing": "cyclic:360", "embedding": "vector"}
    found = COMMANDS[command](frame, roles=roles)
    audit(found.model, frame, tmp_path)
    assert_holds_none(found.model, frame, np.c_[frame["embedding"].to_numpy(), frame["bearing"]], tmp_path)
    assert "555-0599" not in contents(found.model, tmp_path)[0]
    assert untaught.load(tmp_path / "model.untaught").apply(frame).equals(found.rows)


@pytest.mark.parametrize("per_row", ["share", "shape"])
def test_shares_and_shapes_hold_no_row(per_row, tmp_path):
    trends = np.outer(np.arange(200) % 2 - 0.5, np.linspace(-2, 2, 8))
    sales = np.exp(np.random.default_rng(0).normal(trends, 0.2))
    frame = pl.DataFrame(sales, [f"week_{week}" for week in range(8)])
    assert_holds_none(untaught.explore(frame, per_row=per_row).model, frame, sales, tmp_path)


@pytest.mark.parametrize("size", [3, 6])
def test_many_small_groups_hold_no_row(size, tmp_path):
    random = np.random.default_rng(0)
    rows = random.normal(random.normal(0, 30, (30, 6)).repeat(size, axis=0))
    found = untaught.explore(rows)
    assert min(each.size for each in (*found.groups, *found.segments)) >= 5
    assert_holds_none(found.model, rows, rows, tmp_path)


def test_latent_classes_hold_no_rare_answer(tmp_path):
    random = np.random.default_rng(0)
    chances = random.choice([0.2, 0.8], (3, 12))[np.arange(600) % 3]
    answers = np.where(random.random(chances.shape) < chances, "yes", "no").astype(object)
    answers[0, 0] = "Zanzibar"
    model = untaught.explore(pl.DataFrame(answers.tolist(), orient="row")).model
    text, _, _ = contents(model, tmp_path)
    assert "LatentClasses" in text
    assert "Zanzibar" not in text
    assert model.n_rows_held == 0


def test_topics_hold_no_row(tmp_path):
    random = np.random.default_rng(0)
    topics = random.normal(size=(3, 64)).repeat(6, axis=0) + random.normal(0, 0.6, (18, 64))
    vectors = random.normal(topics.repeat(30, axis=0), 0.5)
    frame = pl.Series("embedding", vectors).to_frame()
    found = untaught.explore(frame)
    assert found.topics
    assert_holds_none(found.model, frame, vectors, tmp_path)


def test_a_common_stem_is_not_shown_as_one_row_spells_it(tmp_path):
    notes = [f"{note} account{at}" if at % 2 else note for at, note in enumerate(people(100)["note"])]
    found = untaught.explore(pl.DataFrame({"note": notes}), text="words", roles={"note": "text"}, no_rows=True)
    found.save(tmp_path)
    for text in (
        found.to_text(verbose=True),
        (tmp_path / "summary.json").read_text(),
        contents(found.model, tmp_path)[0],
    ):
        assert re.search("invoice|refund|billing|payment|charge", text)
        assert not re.search(r"account\d", text)


def test_no_rows_keeps_copies_and_episodes_out(tmp_path):
    random = np.random.default_rng(0)
    load = random.normal(100 + 10 * np.sin(np.arange(600) * np.pi / 12))
    load[300:304] = 7654
    series = pl.DataFrame({"time": np.datetime64("2023-01-01", "ms") + np.arange(600) * 3_600_000, "load": load})
    texts = people(100).with_columns(note=pl.Series(["call 555-0199 for a refund"] * 2 + list(people(98)["note"])))
    for no_rows in False, True:
        episodes = untaught.find_anomalies(series, time="time", no_rows=no_rows)
        copies = untaught.explore(texts, text="words", roles={"note": "text"}, no_rows=no_rows)
        for found, cell in (episodes, "2023-01-13"), (copies, "555-0199"):
            found.save(tmp_path)
            for name in "summary.json", "report.html":
                assert bool(re.search(cell, (tmp_path / name).read_text())) != no_rows


def test_the_audit_finds_the_rows_of_a_model_that_has_them(tmp_path):
    frame = people(400)
    model = untaught.find_groups(frame.select(NUMBERS), method="hierarchical", k=2).model
    _, stored, arrays = contents(model, tmp_path)
    assert any(copies_ranks(array, frame) for array in arrays if array.ndim == 2 and array.size)
    assert len(found_in(stored, model.encode(model.read(frame))[:, 0])) == 400


def test_an_rfm_model_holds_no_customer(tmp_path):
    random = np.random.default_rng(0)
    days = random.integers(0, 300, 200)
    log = pl.DataFrame(
        {
            "customer": [f"Quetzal{at}" for at in random.integers(0, 30, 200)],
            "date": [date(2023, 1, 1) + timedelta(int(day)) for day in days],
            "amount": np.exp(random.normal(3, 1.5, 200)),
        }
    )
    found = untaught.rfm(log, customer="customer", date="date", amount="amount")
    text, stored, _ = contents(found.model, tmp_path)
    encoded = found.model.encode(found.model.read(log))
    assert "Quetzal" not in text
    assert not len(found_in(stored, log.drop("date").group_by("customer").sum()["amount"].to_numpy()))
    # A mean of five counts may equal a count by chance, which a mean of five amounts cannot.
    (amounts,) = (column for column in encoded.T if len(rare(column)) == len(column))
    assert not len(found_in(stored, amounts))
    assert min(segment.size for segment in found.segments) >= 5


def test_a_far_row_gets_no_segment_of_its_own():
    rows = np.random.default_rng(0).normal(size=(60, 8))
    rows[0] = 40
    found = untaught.explore(rows)
    assert len(found.segments) >= 3
    assert min(segment.size for segment in found.segments) >= 5


@pytest.mark.parametrize("seed", range(8))
def test_a_far_row_gets_no_gaussian_of_its_own(seed):
    rows = np.random.default_rng(seed).standard_t(2, size=(400, 2))
    rows[::2] += 12
    pieces = untaught.find_groups(rows).model.parts[0].model.mixture
    assert (pieces.weights * 400).min() >= 4.5


def test_a_large_file_is_audited_too(tmp_path, streaming):
    frame = people(3000).drop("note")
    frame.write_csv(tmp_path / "people.csv")
    with streaming():
        found = untaught.explore(tmp_path / "people.csv")
    assert not isinstance(found.tables["rows"], pl.DataFrame)
    audit(found.model, frame, tmp_path)
    assert found.model.apply(frame)["reason"].equals(found.rows["reason"])


def test_a_column_that_one_row_has_does_not_give_that_row_away():
    rows = np.random.default_rng(0).normal(size=(200, 4))
    rows[:, 3] = np.arange(200) == 7
    covariance = np.linalg.inv(fit_filling(rows).precision)
    assert np.allclose(np.cov(rows.T)[3, :3] * 199, rows[7, :3] - rows[:, :3].mean(axis=0))
    assert not covariance[3, :3].any()


def test_a_rare_level_is_named_only_by_a_row_that_has_it(tmp_path):
    frame = people(2000).drop("note")
    found = untaught.find_anomalies(frame)
    assert "town Quetzal; seen in only 2 of 2,000 rows" in found.rows["reason"][2]
    assert found.model.apply(frame[2:3])["reason"][0] == found.rows["reason"][2]
    assert not [note for note in untaught.apply(found.model, frame).notes if "never saw" in note]


@pytest.mark.parametrize(
    ("command", "options", "n_held"),
    [
        (untaught.find_groups, {"method": "kmedoids", "k": 2}, 2),
        (untaught.find_groups, {"method": "hierarchical", "k": 2}, 200),
        (untaught.find_groups, {"method": "hdbscan"}, 200),
        (untaught.find_anomalies, {"within": "town"}, 196),
        (untaught.find_components, {"map": "neighbours"}, 200),
    ],
)
def test_a_model_that_needs_rows_says_so_and_no_rows_withholds_it(command, options, n_held, tmp_path):
    frame = people(200).drop("note")
    assert f"this file holds {n_held} of your rows: treat it as the data" in " ".join(
        str(command(frame, **options)).split()
    )
    withheld = command(frame, no_rows=True, **options)
    assert "model.untaught" not in withheld.save(tmp_path)
    assert "No model is saved" in str(withheld)


def test_a_table_of_under_five_rows_cannot_be_hidden():
    assert untaught.find_anomalies(people(4).select(NUMBERS)).model.n_rows_held == 4


def test_the_same_table_gives_the_same_bytes(tmp_path):
    for name, frame in ("first", people(300)), ("second", people(300)):
        untaught.save(untaught.explore(frame, text="words").model, tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize("n_rows", [1, 2, 10])
def test_one_odd_row_is_no_drift(n_rows):
    model = untaught.explore(people(3000).drop("note")).model
    new = people(20, seed=1).drop("note").tail(n_rows)
    odd = new.with_columns(pl.when(pl.int_range(pl.len()) == 0).then(1e7).otherwise(NUMBERS[1]).alias(NUMBERS[1]))
    assert not untaught.apply(model, odd).drift.drifted
