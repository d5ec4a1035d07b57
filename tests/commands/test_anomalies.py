import json
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

from untaught import InputError, explore, find_anomalies, load
from untaught.cli.main import main

N_CARDS, HISTORY = 60, 50
N_LONG = N_CARDS * HISTORY
SPLURGE, ABROAD, BURST = 3, 60, slice(100, 120)


@pytest.fixture(scope="module")
def cards():
    """Cards of very unlike habits, and last two with one charge each: an ordinary one, and a huge one."""
    random = np.random.default_rng(0)
    owner = np.r_[np.arange(N_CARDS).repeat(HISTORY), N_CARDS, N_CARDS + 1]
    amount = np.exp(np.sort(random.normal(3.5, 1, N_CARDS + 2))[owner] + random.normal(0, 0.25, len(owner))).round(2)
    country = np.array(["UK", "FR"])[owner % 2]
    minutes = random.integers(90, size=len(owner)) * 1440 + random.normal(840, 120, len(owner)).round()
    amount[SPLURGE], country[ABROAD], amount[-2:] = 90, "UK", (90, 900_000)
    amount[BURST], minutes[BURST] = random.uniform(1, 1.3, 20).round(2), 40 * 1440 + 190 + np.arange(20)
    time = np.datetime64("2025-01-01", "us") + minutes.astype("m8[m]")
    keys = [f"4000-77-{number:04}" for number in owner]
    return pl.DataFrame(
        {
            "id": [f"T{at:05}" for at in range(len(owner))],
            "card": keys,
            "time": time,
            "amount": amount,
            "country": country,
        }
    )


@pytest.fixture(scope="module")
def by_card(cards):
    return find_anomalies(cards, within="card")


@pytest.fixture(scope="module")
def clean():
    random = np.random.default_rng(0)
    return pl.DataFrame({"age": random.normal(40, 9, 600), "spend": random.lognormal(3, 1, 600)})


def flagged(result):
    return result.rows["flagged"].arg_true().to_list()


def test_a_row_is_compared_with_its_own_card_or_else_with_everyone(cards, by_card):
    assert flagged(by_card) == [SPLURGE, ABROAD, *range(100, 120), N_LONG + 1]
    reasons = by_card.rows["reason"]
    assert reasons[SPLURGE].startswith("amount 90; most rows of this card have")
    assert reasons[ABROAD] == "country UK; seen in 1 of 50 rows of this card, where chance would give 25"
    assert reasons[-1].startswith("amount 900,000; most rows have")
    assert reasons.is_null().to_list() == (~by_card.rows["flagged"]).to_list()
    assert SPLURGE not in flagged(find_anomalies(cards, ignore=["card"]))


def test_a_burst_is_one_finding(cards, by_card):
    assert [episode.size for episode in by_card.anomalies.episodes] == [20]
    assert not by_card.anomalies.clumps
    (clump,) = find_anomalies(cards, within="card", time="none").anomalies.clumps
    assert clump.size == 20
    assert "amount 1" in clump.sentence
    assert "one card" in clump.sentence
    assert sorted(row.row - 1 for row in by_card.anomalies.rows) == [SPLURGE, ABROAD, N_LONG + 1]


def test_the_saved_model_reproduces_the_rows_and_no_output_but_rows_holds_a_key(cards, by_card, tmp_path):
    by_card.save(tmp_path)
    model = load(tmp_path)
    assert model.apply(cards).equals(by_card.rows)
    assert model.apply(cards[SPLURGE]).equals(by_card.rows[SPLURGE])
    with ZipFile(tmp_path / "model.untaught") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    held += (tmp_path / "report.html").read_bytes() + (tmp_path / "summary.json").read_bytes()
    assert b"4000-77" not in held
    assert b"T0000" not in held
    assert not model.apply(cards[SPLURGE].with_columns(card=pl.lit("new")))["flagged"][0]
    with pytest.raises(InputError, match="card"):
        model.apply(cards.drop("card"))


def test_a_key_is_the_same_as_text_or_as_a_number(cards):
    numbered = cards.with_columns(pl.col("card").str.slice(-4).cast(pl.Int64))
    found = find_anomalies(numbered, within="card")
    for kind in (pl.Float64, pl.String):
        assert found.model.apply(numbered.cast({"card": kind}))["flagged"].equals(found.rows["flagged"])


def test_a_clean_table_has_none_and_says_so(clean):
    found = find_anomalies(clean)
    assert found.summary["n_flagged"] == 0
    assert "No row lies beyond" in str(found)
    assert "No unusual rows" in found.to_html()
    assert found.rows["anomaly_score"].n_unique() > 590


@pytest.mark.parametrize(("options", "count"), [({"top": 7}, 7), ({"contamination": 0.05}, 30), ({"top": 9999}, 600)])
def test_a_count_or_a_share_overrides_the_threshold(clean, options, count):
    found = find_anomalies(clean, **options)
    ranked = found.rows.sort("anomaly_score", descending=True)
    assert found.n_flagged == count == ranked["reason"].count()
    assert ranked["flagged"][:count].all()
    assert "only the highest ranked" in found.anomalies.sentence
    assert found.model.apply(clean).equals(found.rows)


def test_one_kind_of_anomaly_does_not_crowd_the_others_out_of_the_list():
    random = np.random.default_rng(0)
    rows = random.normal(size=(4000, 2))
    rows[:40, 0], rows[40, 1] = np.geomspace(20, 4000, 40), 9
    found = find_anomalies(pl.DataFrame({"a": rows[:, 0], "b": rows[:, 1]})).anomalies
    assert [(pattern.text, pattern.n_rows) for pattern in found.patterns] == [("an extreme a", 40), ("an extreme b", 1)]
    assert [row.row for row in found.rows] == [40, 39, 38, 37, 36, 41]


def test_a_weight_moves_the_ranking(clean):
    by_age, by_spend = (find_anomalies(clean, weights={name: 20}).rows for name in ("age", "spend"))
    oldest = clean["age"].arg_max()
    assert by_age["anomaly_score"][oldest] > by_spend["anomaly_score"][oldest]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "top"),
        ({"contamination": 5}, "contamination"),
        ({"contamination": 0}, "contamination"),
        ({"top": 3, "contamination": 0.1}, "one of them"),
        ({"within": "cart"}, 'Did you mean "card"'),
        ({"within": "id"}, "no history"),
    ],
)
def test_mistakes_are_named(cards, options, message):
    with pytest.raises(InputError, match=message):
        find_anomalies(cards, **options)


def test_no_rows_keeps_rows_out_and_show_lets_a_column_in(cards):
    hidden = find_anomalies(cards, within="card", no_rows=True)
    assert "900,000" not in hidden.to_html() + hidden.to_json() + str(hidden)
    assert (hidden.anomalies.n_episodes, hidden.anomalies.episodes) == (1, ())
    assert "T03001" in find_anomalies(cards, within="card", show=["id"]).to_html()


def test_the_report_escapes_cells():
    frame = pl.DataFrame({"kind": ["a", "b"] * 200 + ["<img src=x>"], "size": np.random.default_rng(0).random(401)})
    page = find_anomalies(frame).to_html()
    assert "kind &lt;img src=x&gt;; seen in only 1" in page
    assert "<img src=x>" not in page


def test_explore_has_the_unusual_rows(clean):
    assert "No unusual rows." in str(explore(clean))
    found = explore(pl.concat([clean, pl.DataFrame({"age": [400.0], "spend": [20.0]})]))
    assert flagged(found) == [600]
    assert "row 601: age 400; most rows have" in found.to_text(verbose=True)


def test_the_command(cards, by_card, tmp_path, capsys):
    cards.write_csv(tmp_path / "cards.csv")
    with pytest.raises(SystemExit, match="0"):
        main(["anomalies", str(tmp_path / "cards.csv"), "--within", "card", "--json", "--out", str(tmp_path / "out")])
    assert json.loads(capsys.readouterr().out)["n_flagged"] == by_card.n_flagged
    written = pl.read_csv(tmp_path / "out" / "rows.csv")
    assert written.columns == [*cards.columns, "anomaly_score", "flagged", "reason", "worth_a_look"]
    assert written["flagged"].equals(by_card.rows["flagged"])


def test_a_few_blank_categories_are_not_flagged_but_a_rare_level_is():
    rng = np.random.default_rng(0)
    plans = [None] * 5 + ["odd"] + rng.choice(["a", "b"], 1994).tolist()
    found = find_anomalies(pl.DataFrame({"plan": plans, "size": rng.normal(size=2000)}))
    assert found.rows["flagged"].arg_true().to_list() == [5]


@pytest.mark.parametrize("is_fuel", [True, False])
def test_a_level_that_most_flagged_rows_share_is_pointed_out(is_fuel):
    random = np.random.default_rng(0)
    quantities = np.r_[random.lognormal(14, 2, 40), random.normal(10, 1, 3960)]
    departments = np.repeat(["fuel", "food", "drink"], [60, 1940, 2000])
    frame = pl.DataFrame(
        {"quantity": quantities, "department": departments if is_fuel else random.permutation(departments)}
    )
    assert ("have department fuel" in find_anomalies(frame).anomalies.sentence) == is_fuel
