import zipfile

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.tables.parse.saved import saved_spec
from untaught.tables.read import read_table, reread

SECRETS = ("555-0142", "Zanzibar", "ZANZIBAR", "99999")


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    pay = [f"{each:.2f}" for each in random.normal(50, 9, 200)]
    pay[7:9] = "555-0142", "99999"
    town = ["Zanzibar", "Zanzibar", "ZANZIBAR", *random.choice(["Oslo", "Rome"], 197)]
    return pl.DataFrame({"pay": pay, "town": town, "age": random.normal(40, 9, 200).round(1)})


def test_a_saved_spec_has_no_rare_value_and_reads_its_rows_again(people):
    table = read_table(people)
    saved = [saved_spec(column) for column in table.columns]
    assert not [secret for secret in SECRETS if secret in repr(saved)]
    again = reread(people, saved)
    assert [each.values.to_list() for each in again.columns] == [each.values.to_list() for each in table.columns]
    assert again.specs[0].stand_in == 99999
    assert reread(people[2:3], saved).column("town").values[0] == "Zanzibar"


@pytest.mark.parametrize("command", [untaught.explore, untaught.find_anomalies, untaught.find_components])
def test_with_no_rows_no_cell_is_quoted(people, tmp_path, command):
    assert "555-0142" in command(people).summary["columns"]["pay"]["note"]
    result = command(people, no_rows=True)
    assert "1 cell that cannot be read taken as missing." in result.summary["columns"]["pay"]["note"]
    result.save(tmp_path)
    with zipfile.ZipFile(tmp_path / "model.untaught") as model:
        texts = [model.read(name).decode() for name in model.namelist() if name.endswith(".json")]
    texts += [(tmp_path / name).read_text() for name in ("summary.json", "report.html")]
    assert len(texts) > 2
    assert not [secret for secret in ("555-0142", "ZANZIBAR") for text in texts if secret in text]
