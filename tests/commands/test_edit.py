"""Merging, splitting, looking inside and comparing, against what the rows themselves say."""

import json
import pickle
import sqlite3

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught import InputError


def shoppers(seed=0, n=900):
    """A broad cloud that is cut into segments, and a small group far from it."""
    rng = np.random.default_rng(seed)
    is_far = np.arange(n) % 6 == 0
    level = rng.normal(size=n)
    return pl.DataFrame(
        {
            "age": (45 + 8 * level + 4 * rng.normal(size=n)).round(1),
            "spend": (300 + 30 * level + 30 * rng.normal(size=n) + 500 * is_far).round(2),
            "visits": (40 + 3 * level + 4 * rng.normal(size=n) + 60 * is_far).round(1),
            "left": np.where(rng.random(n) < 0.2 + 0.5 * is_far, "yes", "no"),
        }
    )


def sales(seed=0, n=400):
    rng = np.random.default_rng(seed)
    visits = rng.geometric(0.2, n)
    who = np.repeat(np.arange(n), visits)
    days = np.datetime64("2023-01-01") + (rng.random(len(who)) * rng.uniform(100, 700, n)[who]).astype(int)
    return pl.DataFrame({"who": who, "day": days, "paid": rng.lognormal(3, 0.7, len(who)).round(2)})


def segment_sales(log, **options):
    return untaught.rfm(log, customer="who", date="day", amount="paid", **options)


@pytest.fixture(scope="module")
def found():
    result = untaught.explore(shoppers(), segments=5, outcome="left", sql=True)
    assert [group.size for group in result.groups] == [750, 150]
    return result


def in_group(result, group):
    return sorted(each.id for each in result.segments if each.group == group)


def cards(result, but=()):
    return {each.id: (each.name, each.size) for each in result.segments if each.id not in but}


def assert_consistent(result, table):
    """The cards, the rows and the model all tell of the same slices, from the largest."""
    again = untaught.apply(pickle.loads(pickle.dumps(result.model)), table)
    for noun in ("group", "segment"):
        if slices := getattr(result, f"{noun}s"):
            sizes = dict(result.rows[noun].value_counts().rows())
            assert {each.id: each.size for each in slices} == {key: n for key, n in sizes.items() if key != -1}
            assert [each.size for each in slices] == sorted((each.size for each in slices), reverse=True)
            assert len({each.description or each.name for each in slices}) == len(slices)
            assert again.rows[noun].equals(result.rows[noun])
    assert not again.drift.drifted
    assert json.loads(result.to_json())["edits"]
    assert result.edits[-1].sentence in " ".join(str(result).split())


def test_a_merge_changes_only_the_segments_named(found):
    first, second = in_group(found, 0)[1:3]
    named = found.named({"segment 0": "Core"})
    merged = named.merge(second, first)
    assert merged.rows["segment"].equals(found.rows["segment"].replace(second, first))
    assert merged.rows["group"].equals(found.rows["group"])
    assert cards(merged, [first]) == cards(named, [first, second])
    assert merged.edits[0].border is None
    assert merged.verdict.kind == "distinct"
    own = merged.rows.filter(segment=first)
    card = next(each for each in merged.segments if each.id == first)
    assert card.outcome.value == pytest.approx((own["left"] == "yes").mean())
    assert merged.profile.filter(column="age", measure="mean")[f"segment {first}"][0] == pytest.approx(
        own["age"].mean()
    )
    assert {second}.isdisjoint(merged.map.labels.tolist())
    assert second in cards(found)
    assert_consistent(merged, shoppers())
    assert merged.edits[0].sentence in merged.to_html()


def test_merging_across_a_gap_is_said_and_merges_the_groups(found):
    near, far = in_group(found, 0)[0], in_group(found, 1)[0]
    named = found.named({"group 0": "Retail", "group 1": "Trade"})
    merged = named.merge(near, far)
    assert merged.edits[0].border == "gap"
    assert "across a real gap" in str(merged)
    assert [group.size for group in merged.groups] == [900]
    assert merged.verdict.kind == "none"
    others = ~found.rows["segment"].is_in([near, far])
    assert merged.rows["class"].filter(others).equals(named.rows["class"].filter(others))
    assert_consistent(merged, shoppers())


def test_a_split_gives_numbers_that_were_never_used(found):
    first, second = in_group(found, 0)[-2:]
    merged = found.merge(first, second)
    edited = pickle.loads(pickle.dumps(merged)).split(first, k=3)
    assert edited.edits[-1].after == (first, 5, 6)
    assert edited.rows["segment"].replace({5: first, 6: first}).equals(merged.rows["segment"])
    assert cards(edited, [first, 5, 6]) == cards(merged, [first])
    assert all(each.rule and each.stability is not None for each in edited.segments)
    assert_consistent(edited, shoppers())


def test_sql_follows_the_edits(found):
    edited = found.merge(*in_group(found, 0)[:2]).split(in_group(found, 1)[0])
    with sqlite3.connect(":memory:") as base:
        base.execute("CREATE TABLE t (age, spend, visits, left_)")
        base.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", shoppers().rows())
        given = pl.Series([row[0] for row in base.execute(f"SELECT {edited.sql} FROM t")])
    assert set(given.drop_nulls()) == set(cards(edited))
    assert given.eq_missing(edited.rows["segment"]).mean() == pytest.approx(edited.slice_rules.accuracy)
    assert edited.slice_rules.accuracy > 0.8


def test_a_split_finds_the_real_groups_inside_and_a_mere_cut_is_judged_so():
    truth = np.arange(600) % 4
    rows = np.array([[0, 0], [9, 0], [4, 8], [60, 60]])[truth] + np.random.default_rng(0).normal(size=(600, 2))
    coarse = untaught.find_groups(rows, method="kmeans", k=2)
    finer = coarse.split(0)
    assert adjusted_rand_score(truth, finer.rows["group"]) > 0.99
    assert finer.verdict.kind == "distinct"
    cut = finer.split("group 1")
    assert {(pair.first, pair.second) for pair in cut.verdict.pairs if pair.kind == "cut"} <= {(1, 4), (4, 1)}
    assert any(pair.kind == "cut" for pair in cut.verdict.pairs)
    assert_consistent(cut, rows)


def test_groups_are_edited_by_their_noun(found):
    merged = found.merge("group 0", "group 1")
    assert len(merged.groups) == 1
    assert cards(merged) == cards(found)
    recut = found.split("group 0", k=2)
    assert len(in_group(recut, 0)) == 2
    assert_consistent(recut, shoppers())


def test_the_command_gives_what_python_does_and_chains(found, tmp_path, command):
    shoppers().write_csv("t.csv")
    found.save("first")
    first, second, third = in_group(found, 0)[:3]
    ran = command("edit", "first", "t.csv", "--merge", f"{first},{second}", "--split", third, "--out", "second")
    assert f"Segment {third} is split" in ran.out
    command("edit", "second", "t.csv", "--split", first, "--name", "segment 6=New", "--out", "third")
    expected = found.merge(first, second).split(third).split(first).named({"segment 6": "New"})
    rows = pl.read_csv("third/rows.csv")
    assert rows.columns == expected.rows.columns
    assert rows["segment"].to_list() == expected.rows["segment"].to_list()
    summary = json.loads((tmp_path / "third/summary.json").read_text())
    for key in ("verdict", "segments", "segment_borders", "outcome"):
        assert summary[key] == json.loads(expected.to_json())[key]
    assert {each["id"]: (each["name"], each["size"]) for each in summary["segments"]} == cards(expected)
    assert (tmp_path / "third/segments.sql").read_text() == expected.sql
    assert untaught.apply("third", "t.csv").rows["class"].equals(expected.rows["class"])


def test_an_edit_is_weighed_as_the_fit_was():
    table = shoppers().with_columns(w=pl.when(pl.col("spend") > 550).then(9.0).otherwise(1.0))
    fitted = untaught.explore(table, row_weight="w", ignore="left", segments=3, no_rows=True)
    edited = untaught.edit(fitted.model, table, split="group 1")
    shares = edited.rows.group_by("segment").agg(pl.col("w").sum() / table["w"].sum())
    assert {each.id: each.share for each in edited.segments} == pytest.approx(dict(shares.rows()))
    assert edited.map is None
    assert all(each.typical is None for each in edited.segments)


def test_rfm_is_edited_and_tested_again():
    log = sales()
    first = segment_sales(log)
    edited = first.merge(1, 2).split(0)
    assert edited.rows["segment"].replace(5, 0).equals(first.rows["segment"].replace(2, 1))
    assert cards(edited, [0, 1, 5]) == cards(first, [0, 1, 2])
    revenue = edited.rows.group_by("segment").agg(pl.col("amount").sum())
    assert {each.id: each.revenue for each in edited.segments} == pytest.approx(dict(revenue.rows()))
    tested = edited.customers.back_test
    then = segment_sales(log, as_of=tested.cut).rows
    assert sum(each.size for each in tested.segments) == then.height
    assert {each.segment for each in tested.segments} <= set(cards(edited))
    assert_consistent(edited, log)
    assert untaught.edit(first.model, log, merge=[1, 2], split=0).rows.equals(edited.rows)
    inside = edited.inside(1)
    assert inside.rows["customer"].equals(edited.rows.filter(segment=1)["customer"])
    assert inside.verdict.kind == "untested"


def test_inside_is_the_command_on_those_rows():
    frame = shoppers().to_pandas().set_index(np.arange(900) + 5000)
    whole = untaught.explore(frame, outcome="left")
    inside = whole.inside("group 1")
    alone = untaught.explore(frame[whole.rows["group"].to_numpy() == 1], outcome="left")
    assert inside.to_pandas().equals(alone.to_pandas())
    assert inside.verdict.kind == "none"
    assert "150 rows of group 1" in str(inside)


def test_compare_gives_the_rows_own_figures(found):
    rows = found.rows
    far = in_group(found, 1)[0]
    table = found.compare(far, 0)
    assert table["column"][0] in ("spend", "visits")
    both = rows.filter(pl.col("segment").is_in([far, 0]))
    means = [rows.filter(segment=each)["age"].mean() for each in (far, 0)]
    expected = *means, (means[0] - means[1]) / both["age"].std(ddof=0)
    assert table.filter(column="age", measure="mean").row(0)[3:6] == pytest.approx(expected)
    is_old = (rows["age"] > 55).to_numpy()
    lasso = found.compare(is_old)
    assert lasso.equals(found.compare(np.flatnonzero(is_old) + 1))
    assert lasso["column"][0] == "age"
    assert lasso.filter(level="yes")["the rest"][0] == pytest.approx((rows["left"].filter(~is_old) == "yes").mean())


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda found: found.merge(1, 9), "There is no segment 9. There are groups 0 and 1, and segments 0, 1"),
        (lambda found: found.merge(1, 1), "two or more different"),
        (lambda found: found.merge(), "two or more different"),
        (lambda found: found.merge("group 0", 1), "A group cannot be merged with a segment"),
        (lambda found: found.split(-1), "goes by its number"),
        (lambda found: found.split("big"), "goes by its number"),
        (lambda found: found.split(0, k=1), "k must be"),
        (lambda found: found.split(4, k=90), "Segment 4 is too small"),
        (lambda found: found.inside(7), "There is no segment 7"),
        (lambda found: found.compare(1, 1), "Both sides are segment 1"),
        (lambda found: found.compare([0, 1]), "from 1 to 900"),
        (lambda found: found.compare([]), "no row is left for these rows"),
        (lambda found: untaught.edit(found, shoppers()), "nothing to edit"),
        (lambda found: untaught.edit(found, shoppers()[1:5], split=0), "No row of this table is in group 1"),
        (lambda found: untaught.apply(found, shoppers()).split(0), "no segments to work on"),
    ],
)
def test_mistakes_get_a_clear_error(found, call, said):
    with pytest.raises(InputError, match=said):
        call(found)


def test_the_command_looks_inside_as_a_result_does(penguins):
    found = untaught.explore(penguins, k=2)
    opened = untaught.edit(found.model, penguins, inside=0, names={"group 0": "First"})
    assert opened.rows.equals(found.inside(0).named({"group 0": "First"}).rows)
    with pytest.raises(untaught.InputError, match="a run of their own"):
        untaught.edit(found.model, penguins, inside=0, split=1)


def test_a_large_file_is_edited_in_pieces(tmp_path, streaming):
    table = shoppers(n=6000).sort("spend")
    table.write_csv(path := tmp_path / "t.csv")
    with streaming(sample=1000, piece=10_000):
        first = untaught.explore(path, segments=4, outcome="left")
        far = in_group(first, 1)[0]
        across = first.merge(0, far)
        edited = first.split(far).merge(0, 1)
        reopened = untaught.edit(first.model, path, split=far, merge="0,1")
        inside = edited.inside(0)
        deeper = inside.inside(1)
        deeper.save(tmp_path / "out")
        assert edited.sampling
        for result in (across, edited, reopened):
            assert_consistent(result, path)
        assert edited.rows["segment"].replace(4, far).equals(first.rows["segment"].replace(1, 0))
        assert reopened.rows.equals(edited.rows)
        assert inside.rows[table.columns].equals(edited.rows.filter(segment=0)[table.columns])
        typical = inside.segments[0].typical
        assert float(inside.rows["age"][typical.row - 1]) == float(typical.cells["age"])
        assert pl.read_csv(tmp_path / "out/rows.csv")["age"].equals(inside.rows.filter(segment=1)["age"].cast(float))
        assert edited.compare(range(5001, 6001))["column"][0] in ("spend", "visits")


def assert_follows(refit, edited, table, noun):
    placed = untaught.apply(edited, table).rows
    assert set(refit.rows[noun]) == set(edited.rows[noun])
    assert (refit.rows[noun] == placed[noun]).mean() > 0.85
    assert refit.rows["class"].eq_missing(placed["class"]).mean() > 0.85
    assert untaught.apply(refit, table).rows[noun].equals(refit.rows[noun])


@pytest.mark.parametrize("segments", [None, 5])
def test_a_refit_like_an_edited_model_is_edited_alike(found, segments):
    near, other, *_ = in_group(found, 0)
    edited = found.merge(near, in_group(found, 1)[0]).split(other, k=3).named({f"segment {near}": "Odd couple"})
    later = shoppers(seed=1)
    refit = untaught.explore(later, like=edited, outcome="left", segments=segments)
    assert_follows(refit, edited, later, "segment")
    assert len(refit.groups) == 1
    assert_follows(untaught.explore(shoppers(2), like=refit, outcome="left"), refit, shoppers(2), "segment")


def test_groups_and_customers_are_refitted_alike_too():
    edited = untaught.find_groups(shoppers(), ignore="left").split(0, k=3).named({2: "Piece"})
    assert_follows(untaught.find_groups(shoppers(1), ignore="left", like=edited), edited, shoppers(1), "group")
    edited = segment_sales(sales()).merge(0, 4).split(1).named({0: "Both"})
    assert_follows(segment_sales(sales(1), like=edited), edited, sales(1), "segment")
