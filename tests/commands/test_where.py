"""`where` on each command, against the same command on rows that were picked beforehand."""

import datetime

import numpy as np
import polars as pl
import pytest

import untaught
from tests.commands.test_edit import sales, shoppers
from untaught import InputError
from untaught.tables.formats.sources import read_records
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

MESSY = """\
id,zip,price,Home Town,day,level
1,01234,"$1,200.50",Oslo,31/01/2024,1
2,90210,$80,Bergen ,15/02/2024,2
3,01234,n/a,,01/03/2024,2
10,10001,$9,Oslo,02/03/2024,3
"""


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("price > 10", [1, 2]),
        ("PRICE IS NULL", [3]),
        ("NOT price > 10", [10]),
        ("id > 2", [3, 10]),
        ("zip = '01234' AND level IN (2, 3)", [3]),
        ("\"Home Town\" = 'Bergen' OR home_town IS NULL", [2, 3]),
        ("day >= '2024-03-01'", [3, 10]),
        ("day BETWEEN DATE '2024-02-01' AND '2024-03-01 12:00:00'", [2, 3]),
        ("home_town <> 'select'", [1, 2, 10]),
    ],
)
def test_cells_are_compared_as_what_they_spell(tmp_path, where, ids):
    (tmp_path / "t.csv").write_text(MESSY)
    table = read_records(tmp_path / "t.csv", ReadOptions(where=where))
    assert table.cells["id"].cast(int).to_list() == ids
    assert f"{len(ids)} of 4 rows" in table.notes[0]


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("price > 1e9", "None of the 4 rows meets"),
        ("prise > 1", '"price"'),
        ("home_town = Oslo", "single quotes"),
        ("zip > 5", "zip holds text"),
        ("price > 10 level", "cannot be used"),
        ("price >", "cannot be used"),
        ("price", "true or false"),
        ("1 = 1", "names no column"),
        ("price > AVG(price)", "each row by itself"),
        ("id IN (SELECT id FROM read_csv('t.csv'))", "each row by itself"),
        (" ", "takes a text"),
    ],
)
def test_a_wrong_filter_gets_a_clear_error(tmp_path, where, said):
    (tmp_path / "t.csv").write_text(MESSY)
    with pytest.raises(InputError, match=said):
        untaught.explore(tmp_path / "t.csv", where=where)


def log():
    rng = np.random.default_rng(0)
    return sales().with_columns(item=pl.format("item {}", (pl.col("who") + rng.integers(4, size=sales().height)) % 30))


EARLY = "day < '2023-09-01'", pl.col("day") < datetime.date(2023, 9, 1)
OLDER = "age >= 44 AND visits < 90", (pl.col("age") >= 44) & (pl.col("visits") < 90)


@pytest.mark.parametrize(
    ("command", "table", "condition", "options"),
    [
        ("explore", shoppers, OLDER, {}),
        ("find_groups", shoppers, OLDER, {"method": "kmeans", "k": 2}),
        ("validate", shoppers, OLDER, {"labels": "left"}),
        ("find_anomalies", shoppers, OLDER, {}),
        ("find_components", shoppers, OLDER, {}),
        ("segment_models", shoppers, OLDER, {"target": "spend", "segments": 2}),
        ("find_rules", log, EARLY, {"basket": "who", "item": "item"}),
        ("rfm", log, EARLY, {"customer": "who", "date": "day", "amount": "paid"}),
        ("recommend", log, EARLY, {"user": "who", "item": "item"}),
        ("find_communities", log, EARLY, {"source": "who", "target": "item", "ignore": "paid"}),
    ],
)
def test_each_command_sees_only_those_rows(tmp_path, command, table, condition, options):
    where, by_polars = condition
    table().write_csv(tmp_path / "all.csv")
    table().filter(by_polars).write_csv(tmp_path / "some.csv")
    found = getattr(untaught, command)(tmp_path / "all.csv", where=where, **options)
    expected = getattr(untaught, command)(tmp_path / "some.csv", **options)
    assert found.n_rows == expected.n_rows
    assert found.verdict == expected.verdict
    assert all(found.tables[name].equals(expected.tables[name]) for name in expected.tables)
    assert f"of {table().height:,} rows that meet" in " ".join(str(found).split())


def test_apply_filters_only_when_asked_and_pandas_keeps_its_index():
    frame = shoppers().to_pandas().set_index(np.arange(900)[::-1])
    fitted = untaught.explore(frame, where="age > 50")
    assert fitted.to_pandas().index.equals(frame.index[frame["age"] > 50])
    assert untaught.apply(fitted, frame).n_rows == 900
    assert untaught.apply(fitted, frame, where="age > 50").rows.equals(fitted.rows)


def test_files_of_a_folder_go_by_their_names(tmp_path):
    for name in ("a1", "a2", "b1"):
        (tmp_path / f"{name}.txt").write_text(f"the text of {name}")
    assert read_table(tmp_path, ReadOptions(where="file LIKE 'a%'")).cells["file"].to_list() == ["a1.txt", "a2.txt"]


@pytest.mark.parametrize("least_age", [40, 62])
def test_a_large_file_is_filtered_piece_by_piece_and_sampled_after_that(tmp_path, streaming, least_age):
    table = shoppers(n=6000).sort("age")
    table.write_csv(tmp_path / "t.csv")
    expected = table.filter(pl.col("age") > least_age)
    with streaming(sample=1000, piece=10_000):
        found = untaught.find_groups(tmp_path / "t.csv", where=f"age > {least_age}", method="kmeans", k=2)
        found.save(tmp_path / "out")
        with pytest.raises(InputError, match="None of the 6,000 rows"):
            untaught.explore(tmp_path / "t.csv", where="age > 200")
    rows = pl.read_csv(tmp_path / "out/rows.csv")
    assert rows[table.columns].equals(expected)
    assert {each.id: each.size for each in found.groups} == dict(rows["group"].value_counts().rows())
    assert (found.sampling.n_sampled if found.sampling else found.n_rows) == min(1000, expected.height)
    assert f"{expected.height:,} of 6,000 rows" in " ".join(found.notes)
