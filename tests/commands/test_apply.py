from functools import reduce
from operator import add

import numpy as np
import polars as pl
import pytest

import untaught
from tests.store.kept_models import shop
from untaught import InputError
from untaught.model.new_rows import applied
from untaught.model.tally import place_batch

ROW = pl.int_range(pl.len())


@pytest.fixture(scope="module")
def model():
    return untaught.explore(shop(1500, 0), ignore=["label"]).model


def changes(model, frame):
    return {(change.column, change.kind) for change in untaught.apply(model, frame).drift.changes}


def test_columns_match_by_name_and_a_missing_one_is_named(model):
    frame = shop(50, 1)
    shuffled = frame.select(reversed(frame.columns)).drop("id").rename({"spend": "Spend "})
    assert untaught.apply(model, shuffled).rows[:, -8:].equals(untaught.apply(model, frame).rows[:, -8:])
    with pytest.raises(InputError, match='lacks "age"'):
        untaught.apply(model, frame.drop("age"))


def test_an_unreadable_cell_and_an_unseen_level_are_placed_and_mentioned(model):
    frame = shop(50, 1).cast({"spend": str})
    frame[0, "spend"], frame[1, "region"] = "twelve", "moon"
    found = untaught.apply(model, frame)
    assert found.rows["group"].null_count() == 0
    assert '"twelve"' in str(found)
    assert '"moon"' in found.columns["region"].note
    assert not found.drift.drifted


@pytest.mark.parametrize(
    ("column", "kind", "changed"),
    [
        ("spend", "units", pl.col("spend") * 100),
        ("age", "units", pl.col("age") / 12),
        ("age", "shift", pl.col("age") + 7),
        ("age", "spread", (pl.col("age") - 40) * 2 + 40),
        ("age", "range", pl.when(ROW % 12 == 0).then(400).otherwise("age")),
        ("age", "blanks", pl.when(ROW % 7 > 0).then("age")),
        ("since", "shift", pl.col("since") - pl.duration(days=400)),
        ("region", "new levels", pl.when(ROW % 15 == 0).then(pl.lit("east")).otherwise("region")),
        ("region", "levels", pl.col("region").replace("west", "north")),
        ("wait", "levels", pl.when(ROW % 3 == 0).then(-999).otherwise("wait")),
    ],
)
def test_a_change_is_named_with_its_column_alone(model, column, kind, changed):
    found = changes(model, shop(400, 1).with_columns(changed.alias(column)))
    assert {each for each in found if each[0]} == {(column, kind)}


def test_shares_of_the_groups_that_moved(model):
    assert (None, "shares") in changes(model, shop(800, 1).filter((pl.col("plan") == "trade") | (ROW % 4 == 1)))


def test_columns_that_no_longer_go_together():
    rng = np.random.default_rng(0)
    old = rng.normal(size=(2000, 1)) + rng.normal(0, 0.1, (2000, 4))
    assert changes(untaught.find_anomalies(old), rng.normal(size=(500, 4))) == {(None, "outsiders")}


def test_a_changed_unit_shows_in_three_rows(model):
    assert ("age", "units") in changes(model, shop(20, 1).head(3).with_columns(pl.col("age") * 365))


def test_fresh_rows_raise_no_alarm(model):
    sizes = [1, 10, 100, 1000] * 10
    assert sum(bool(changes(model, shop(1000, seed).sample(n, seed=seed))) for seed, n in enumerate(sizes, 1)) == 0


def test_a_trivial_shift_in_a_large_file_raises_none():
    rng = np.random.default_rng(0)
    model = untaught.find_components(rng.normal(size=(100_000, 3)))
    assert changes(model, rng.normal(0.1, 1, (200_000, 3))) == set()


def test_batches_add_up_to_the_whole(model):
    frame = shop(900, 1).with_columns(pl.col("spend") * 100, region=(ROW // 100).cast(str))
    named = model.named({0: "retail"})
    batches = [place_batch(named, named.read(frame[part])) for part in (slice(1), slice(1, 300), slice(300, None))]
    merged, whole = applied(named, reduce(add, (tally for _, tally in batches)), ""), untaught.apply(named, frame)
    assert pl.concat(pl.DataFrame(answers) for answers, _ in batches).equals(whole.rows[:, frame.width :])
    for field in "groups", "segments", "n_flagged", "class_sizes", "columns":
        assert getattr(merged, field) == getattr(whole, field)
    assert [(each.kind, each.size) for each in merged.drift.changes] == [
        (each.kind, each.size) for each in whole.drift.changes
    ]


def test_the_report_opens_and_keeps_text_as_text(model, open_report, tmp_path):
    frame = shop(300, 1).with_columns(region=pl.lit("<img src=x onerror=alert(1)>"))
    untaught.apply(model.named({0: "<i>retail</i>"}), frame).save(tmp_path)
    page = open_report(tmp_path / "report.html")
    assert "<img src=x" in page.inner_text("#drift")
    assert "<i>retail</i>" in page.inner_text("#classes")
