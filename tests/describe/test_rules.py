import csv
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

import untaught
from untaught import InputError
from untaught.describe.rules.conditions import roundest

ODD = 'it\'s "odd"; DROP TABLE t; --'


def as_text(path):
    """As sqlite3's .import leaves it: every cell is text."""
    with path.open(newline="", encoding="utf-8") as file:
        names, *rows = csv.reader(file)
    return pd.DataFrame(rows, columns=names)


def by_sql(text, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return np.array([-2 if got is None else got for (got,) in database.execute(f"SELECT {text} FROM t")])


def assert_sql_gets_what_is_stated(found, frame):
    given, truth = by_sql(found.sql, frame), found.rows[found.slice_rules.noun].to_numpy()
    assert np.mean(given == truth) == found.slice_rules.accuracy
    for each in found.slices:
        assert each.rule.precision == pytest.approx(np.mean(truth[given == each.id] == each.id))
        assert each.rule.recall == pytest.approx(np.mean(given[truth == each.id] == each.id))


def fitted(tmp_path, cells, k, **options):
    with (path := tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(cells), *zip(*cells.values(), strict=True)])
    return untaught.find_groups(path, method="kmeans", k=k, sql=True, **options), path


def test_categories_in_any_spelling_under_an_awkward_name(tmp_path):
    kinds = [["O'Neil", "o'neil ", " O'NEIL"], ["Émile", "éMILE"], ['5" nail', "a\nb"], ["", "n/a", " "]]
    rng = np.random.default_rng(0)
    found, path = fitted(
        tmp_path, {ODD: [rng.choice(kinds[at % 4]) for at in range(400)], "n": range(400)}, 5, use=[ODD]
    )
    assert found.slice_rules.accuracy == 1
    for frame in as_text(path), pd.read_csv(path):
        assert_sql_gets_what_is_stated(found, frame)


def test_plain_numbers_and_dates_that_were_imported_as_text(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(np.tile([90, 900, 1700], 100), 25).round(2)
    cells = [rng.choice(["", "NA", " "]) if at % 11 == 0 else value for at, value in enumerate(values.tolist())]
    days = [f"{date(2020, 1, 1) + timedelta(int(day))}T08:30:00" for day in rng.integers(700, size=300)]
    found, path = fitted(tmp_path, {"select": cells, "order date": days}, 6)
    assert all(words in found.to_text(verbose=True) for words in ("or blank", "order date <"))
    for frame in as_text(path), pd.read_csv(path):
        assert_sql_gets_what_is_stated(found, frame)


@pytest.mark.parametrize(
    "spell",
    ["${:,.2f}".format, "{}%".format, lambda day: f"{date(2020, 1, 1) + timedelta(day):%d/%m/%Y}"],
    ids=["money", "percent", "date"],
)
def test_a_spelling_that_sql_cannot_read_is_named_and_gets_no_answer(spell, tmp_path):
    found, path = fitted(tmp_path, {"it": [spell(7 * at % 1700 + 0.5) for at in range(300)], "n": [1] * 300}, 2)
    assert 'cannot read "it"' in found.slice_rules.sentence
    assert set(by_sql(found.sql, as_text(path))) == {-2}


def test_a_missing_column_gets_no_answer_from_sqlite():
    found = untaught.find_groups(pd.DataFrame({"a": np.sin(range(99))}), method="kmeans", k=2, sql=True)
    assert set(by_sql(found.sql, pd.DataFrame({"b": [0.5, -0.5]}))) == {-2}


def test_a_frame_with_codes_flags_and_nulls():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"zone": rng.choice([1, 2, 7, np.nan], 400), "member": rng.random(400) < 0.5})
    found = untaught.find_groups(frame, method="kmeans", k=6, sql=True, roles={"zone": "category"})
    assert found.slice_rules.accuracy == 1
    assert_sql_gets_what_is_stated(found, frame)


@pytest.mark.parametrize(("middle", "rule"), [(2, "visits is 2"), (2.25, "2 ≤ visits < 3")])
def test_a_span_of_one_whole_number_is_said_as_that(middle, rule):
    frame = pl.DataFrame({"visits": np.repeat([1, middle, 3], [30, 50, 20])})
    found = untaught.find_groups(frame, method="kmeans", k=3, roles={"visits": "number"})
    assert found.groups[0].rule.text == rule


def test_a_slice_that_is_one_level_gets_that_as_its_rule():
    rng, kinds = np.random.default_rng(0), np.repeat(np.arange(6), [200, 150, 100, 60, 40, 20])
    frame = pl.DataFrame(rng.normal(size=(6, 3))[kinds] * 9 + rng.normal(0, 0.3, (570, 3)))
    found = untaught.find_groups(frame.with_columns(area=np.array([*"abcdef"])[kinds]), method="kmeans", k=6)
    assert found.slice_rules.accuracy == 1
    assert not any(" and " in group.rule.text for group in found.groups)


def test_a_small_slice_that_one_level_defines_is_not_cut_by_the_larger_slices_bound():
    rng = np.random.default_rng(0)
    sizes, is_apart = rng.normal(size=3000), rng.random(3000) < 0.1
    frame = pl.DataFrame({"size": sizes - 1.2 * is_apart, "line": np.where(is_apart, "no", "yes")})
    found = untaught.find_groups(frame, method="kmeans", k=3, weights={"line": 9})
    assert (found.groups[2].rule.text, found.groups[2].rule.recall) == ("line is no", 1)


def test_rows_in_no_group_count_against_the_rules():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.r_[rng.normal(size=(200, 2)), rng.normal(8, 1, (150, 2)), rng.uniform(-9, 18, (60, 2))])
    found = untaught.find_groups(frame.add_prefix("v"), method="dbscan", sql=True)
    assert found.n_noise > 20
    assert_sql_gets_what_is_stated(found, frame.add_prefix("v"))


def test_rules_are_as_good_as_a_tree_of_their_size():
    rows = np.random.default_rng(0).normal(size=(6000, 4))
    found = untaught.find_groups(rows, method="kmeans", k=5, sql=True)
    n_rules = found.sql.count("THEN") - found.sql.count("THEN NULL")
    tree = DecisionTreeClassifier(max_leaf_nodes=n_rules, random_state=0).fit(rows, found.rows["group"])
    assert found.slice_rules.accuracy > tree.score(rows, found.rows["group"]) - 0.02


def test_the_command_writes_and_shows_them(command, tmp_path, penguins):
    assert "    rule: " in command("explore", penguins, "--sql", "--out", "out", "--verbose").out
    assert (tmp_path / "out/report.html").read_text().count("<b>Rule:</b>") >= 3
    assert (tmp_path / "out/segments.sql").read_text() == untaught.explore(penguins, sql=True).sql


def test_telco(public_data):
    source = public_data / "tables/telco_churn.csv"
    found = untaught.find_groups(source, method="kmeans", k=4, sql=True)
    assert found.slice_rules.accuracy > 0.9
    for frame in as_text(source), pd.read_csv(source):
        assert_sql_gets_what_is_stated(found, frame)


def test_sql_is_refused_where_there_is_nothing_to_write():
    with pytest.raises(InputError, match="only one group"):
        untaught.find_groups(pl.DataFrame({"a": [1.5, 2.5, 3.1, 4.2]}), method="kmeans", k=1, sql=True)


@given(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300))
def test_a_round_bound_parts_the_two_values(low, high):
    assert low >= high or low < roundest(low, high, is_date=False) <= high
