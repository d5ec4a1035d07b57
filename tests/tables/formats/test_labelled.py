"""SPSS, Stata and SAS files, which ReadStat's own library and pandas write."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from untaught.core import extras
from untaught.core.errors import InputError
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table, reread

pytest.importorskip("polars_readstat")
readstat = pytest.importorskip("pyreadstat")

LABELS = {
    "rank": {1: "Cadet", 2: "Mate", 3: "Bosun", 4: "Admiral", 9: "Withheld"},
    "region": {1: "Wessex", 2: "Mercia", 3: "Kent"},
    "trust": {0: "None at all", 10: "Complete", 88: "Don't know"},
}


@pytest.fixture
def survey():
    random = np.random.default_rng(0)
    columns = {
        "rank": random.choice([1, 2, 3, 4, 9], 200),
        "region": random.choice([1, 2, 3], 200),
        "trust": random.choice([*range(11), 88], 200),
        "income": np.append(random.normal(500, 50, 198).round(1), [-1, 950]),
    }
    return pd.DataFrame(columns).astype(float)


def spss(path, frame, **more):
    missing = {"rank": [9], "income": [{"lo": 900, "hi": 999}, -1]}
    measures = {"rank": "ordinal", "region": "scale"}
    readstat.write_sav(
        frame, path, variable_value_labels=LABELS, missing_ranges=missing, variable_measure=measures, **more
    )
    return path


@pytest.mark.parametrize("packing", [{}, {"compress": True}, {"row_compress": True}])
def test_spss_gives_labels_their_order_and_blanks_for_missing_codes(tmp_path, survey, packing):
    table = read_table(spss(tmp_path / "no suffix", survey, **packing))
    assert [spec.role for spec in table.specs] == ["ordered", "category", "number", "number"]
    assert table.column("rank").spec.levels == ("Cadet", "Mate", "Bosun", "Admiral")
    assert table.cells["rank"].to_list() == [None if code == 9 else LABELS["rank"][code] for code in survey["rank"]]
    assert table.cells["region"].to_list() == survey["region"].map(LABELS["region"]).tolist()
    assert table.cells["trust"].to_list() == [None if code == 88 else code for code in survey["trust"]]
    assert table.cells["trust"].dtype == pl.Int64
    assert table.cells["income"].to_list() == [*survey["income"][:-2], None, None]


def test_roles_ask_for_the_codes_or_their_order(tmp_path, survey):
    table = read_table(spss(tmp_path / "a.sav", survey), ReadOptions(roles={"Rank": "number", "region": "ordered"}))
    assert table.column("rank").values.max() == 4
    assert table.column("region").spec.levels == ("Wessex", "Mercia", "Kent")


def test_new_rows_that_have_only_the_labelled_ends_stay_numbers(tmp_path, survey):
    specs = read_table(spss(tmp_path / "a.sav", survey)).specs
    new = reread(spss(tmp_path / "b.sav", survey.head(2).assign(trust=[0.0, 10.0], region=[3.0, 1.0])), specs)
    assert new.column("trust").values.to_list() == [0, 10]
    assert new.column("region").values.to_list() == ["Kent", "Wessex"]


def test_a_mistyped_code_is_one_more_label(tmp_path, survey):
    survey.loc[0, "region"] = 7
    assert set(read_table(spss(tmp_path / "a.sav", survey)).cells["region"]) == {"7", *LABELS["region"].values()}


def test_stata_orders_only_a_scale_and_blanks_its_lettered_codes(tmp_path):
    frame = pd.DataFrame({"pain": [1, 2, 3, "a"] * 10, "town": [1, 2, 3, 3, 1] * 8})
    labels = {
        "pain": {1: "Not at all itchy", 2: "Somewhat sore", 3: "Extremely raw", "a": "Skipped"},
        "town": {1: "York", 2: "Ely", 3: "Bath"},
    }
    readstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values={"pain": ["a"]})
    pain, town = read_table(tmp_path / "a.dta").columns
    assert pain.spec.levels == ("Not at all itchy", "Somewhat sore", "Extremely raw")
    assert (pain.spec.role, pain.values.null_count(), town.spec.role) == ("ordered", 10, "category")


WRITERS = {
    "old stata": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "stata": lambda frame, path: frame.astype({"income": "float32"}).to_stata(path, write_index=False, version=118),
    "sas": lambda frame, path: readstat.write_xport(frame, path),
    "spss": lambda frame, path: readstat.write_sav(frame, path),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_the_rows_are_those_of_a_csv_and_a_cut_file_is_refused(tmp_path, survey, write):
    frame = survey.assign(plan=["basic", "plus", "", "plus"] * 50)
    frame.to_csv(tmp_path / "a.csv", index=False)
    write(frame, path := tmp_path / "a")
    for ours, plain in zip(read_table(path).columns, read_table(tmp_path / "a.csv").columns, strict=True):
        assert (ours.spec.role, ours.values.to_list()) == (plain.spec.role, plain.values.to_list())
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        read_table(path)


def test_sas_takes_its_labels_from_the_catalog_beside_it(tmp_path, monkeypatch):
    """Neither library writes a catalog, so the reading of one is stood in for."""
    readstat.write_xport(pd.DataFrame({"town": [1.0, 2.0] * 9}), tmp_path / "a.xpt", variable_format={"town": "TOWN"})
    (tmp_path / "formats.sas7bcat").write_bytes(b"no catalog")
    with pytest.raises(InputError, match=r"formats\.sas7bcat"):
        read_table(tmp_path / "a.xpt")
    monkeypatch.setattr("polars_readstat.read_sas7bcat", lambda *_, **__: {"TOWN": {1.0: "York", 2.0: "Ely"}})
    assert read_table(tmp_path / "a.xpt").cells["town"].to_list() == ["York", "Ely"] * 9


def test_without_the_extra_it_says_how_to_get_it(tmp_path, survey, monkeypatch):
    monkeypatch.setitem(extras.MODULES, "stats", ("no_such_module",))
    with pytest.raises(InputError, match=r"pip install .*\[stats\]"):
        read_table(spss(tmp_path / "a.sav", survey))
