import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import untaught
from benchmarks.recommend_study import recall, retail, split, untuned_ease
from benchmarks.simulated_logs import simulate
from untaught.recommender import trial

COLUMNS = {"user": "user", "item": "item"}


def dated_log(**kind):
    users, items, days = simulate(500, 200, **kind)
    return pl.DataFrame({"user": users, "item": items, "date": pl.Series(days + 19_000).cast(pl.Date)})


@pytest.fixture(scope="module")
def town():
    """Tastes follow age and clubs follow tastes; shoe size is noise. The last 50 people have chosen nothing."""
    random = np.random.default_rng(0)
    ages = random.integers(20, 70, 650)
    tastes = (ages - 20) // 10
    users = np.repeat(np.arange(600), 4)
    items = np.where(random.random(2400) < 0.8, tastes[users], random.integers(5, size=2400)) * 20
    log = pl.DataFrame({"user": [f"u{user}" for user in users], "item": items + random.integers(20, size=2400)})
    people = pl.DataFrame({"user": [f"u{user}" for user in range(650)], "age": ages, "shoe": random.normal(41, 3, 650)})
    return log, people, people.select("user", club=pl.Series(tastes * 2 + random.integers(2, size=650)))


def lists(result):
    return result.tables["recommendations"]


def scores(result):
    return {score.method: score for score in result.recommendations.scores}


def test_retail_leads_untuned_ease(public_data):
    known, hidden = split(retail(public_data))
    found = untaught.recommend(known, **COLUMNS, date="date")
    assert recall(lists(found), hidden) > 1.1 * recall(untuned_ease(known), hidden) > 0.08


def test_friends_lose_to_popularity_on_filmtrust(public_data, command):
    ratings, friends = (public_data / "networks" / f"filmtrust_{name}.csv" for name in ("ratings", "friends"))
    out = command("recommend", ratings, "--user", "user", "--item", "item", "--friends", friends, "--by", "friends").out
    assert "Going by friends loses to popularity" in out


@pytest.mark.parametrize("kind", [{"lifetime": 40}, {"visits": 25, "basket": 1, "sequels": 0.2}])
def test_dates_help_where_time_matters_and_the_score_is_honest(kind):
    log = dated_log(**kind)
    known, hidden = split(log)
    assert recall(lists(untaught.recommend(known, **COLUMNS, date="date")), hidden) > 1.1 * recall(
        untuned_ease(known), hidden
    )
    assert untaught.recommend(log, **COLUMNS, date="date").recommendations.beats_popularity


@pytest.mark.parametrize("seed", range(3))
def test_a_log_without_tastes_does_not_beat_popularity(seed):
    found = untaught.recommend(dated_log(loyalty=0, seed=seed), **COLUMNS, date="date")
    assert not found.recommendations.beats_popularity


@pytest.mark.parametrize("most_dense", [6000, 80, 5])
def test_lists_are_full_new_and_truly_explained(most_dense, monkeypatch):
    monkeypatch.setattr(trial, "MOST_ITEMS", most_dense)
    log = dated_log(sequels=0.2).cast({"user": pl.String, "item": pl.String})
    found = untaught.recommend(log, **COLUMNS, date="date", top=7)
    assert found.recommendations.beats_popularity
    assert ("ease" in scores(found)) == (most_dense > 5)
    assert lists(found)["rank"].to_list() == [*range(1, 8)] * log["user"].n_unique()
    assert lists(found).join(log, on=["user", "item"]).is_empty()
    chosen = set(log["user", "item"].rows())
    n_users = dict(log.group_by("item").agg(pl.col("user").n_unique()).rows())
    for user, item, _, because in lists(found).rows():
        named = re.search(r"\d+", because)[0]
        assert int(named) == n_users[item] if "user" in because else (user, named) in chosen


def test_row_order_threads_and_the_spelling_of_dates_do_not_matter():
    log = dated_log(wandering=0.2)
    expected = lists(untaught.recommend(log, **COLUMNS, date="date"))
    with untaught.threads(1):
        for date in (pl.col("date").dt.to_string("%Y%m%d").cast(int), pl.col("date").dt.epoch("s")):
            other = log.with_columns(date).sample(fraction=1, shuffle=True, seed=0)
            assert lists(untaught.recommend(other, **COLUMNS, date="date")).equals(expected)


def suited(result, people, newcomers=True):
    both = lists(result).join(people, on="user").filter((pl.col("user").str.slice(1).cast(int) >= 600) == newcomers)
    assert both["user"].n_unique() == (50 if newcomers else 600)
    return (both["item"].cast(int) // 20 == (both["age"] - 20) // 10).mean()


def test_demographics_serve_people_with_no_history_and_weights_count(town):
    log, people, _ = town
    found = untaught.recommend(log, **COLUMNS, people=people)
    assert scores(found)["people"].standing == "beats"
    assert found.recommendations.n_newcomers == 50
    assert suited(found, people) > 0.7
    by_age, by_shoe = (
        untaught.recommend(log, **COLUMNS, people=people, by="people", weights={name: 50}) for name in ("age", "shoe")
    )
    assert suited(by_age, people) > 0.85 > 0.45 > suited(by_shoe, people)
    assert lists(by_age)["because"].str.contains("most similar people").all()
    assert suited(untaught.recommend(log, **COLUMNS, people=people, by="behaviour"), people) < 0.4


def test_demographics_are_tested_where_everyone_chose_once(town):
    log, people, _ = town
    found = untaught.recommend(log.unique("user", keep="first"), **COLUMNS, people=people.drop("shoe"))
    assert found.recommendations.beats_popularity


@pytest.mark.parametrize(
    "form", ["links", "pairs", "pairs called friends", "table of people", "column of the log", "column of the people"]
)
def test_friends_in_any_form_are_counted_truly(town, form):
    log, people, clubs = town
    links = clubs.join(clubs, on="club").select("user", friend="user_right")
    given = {
        "links": {"source": log, "friends": links.filter(pl.col("user") < pl.col("friend"))},
        "pairs": {"source": log, "friends": clubs},
        "pairs called friends": {"source": log, "friends": clubs.select("user", friends=pl.format("g{}", "club"))},
        "table of people": {"source": log, "friends": people.join(clubs, on="user")},
        "column of the log": {"source": log.join(clubs, on="user"), "friends": "club"},
        "column of the people": {"source": log, "people": people.join(clubs, on="user"), "friends": "Club"},
    }
    found = untaught.recommend(**given[form], **COLUMNS, by="friends")
    assert found.recommendations.beats_popularity
    assert all(column.used for name, column in found.columns.items() if name == "club")
    counts = links.join(log.unique().cast(pl.String), left_on="friend", right_on="user").group_by("user", "item").len()
    both = lists(found).join(counts, on=["user", "item"], how="left")
    assert (
        both["because"].str.extract(r"chosen by (\d+) (of their friends|in their group)").cast(int) == both["len"]
    ).all(ignore_nulls=False)


@pytest.mark.parametrize(("trait", "expected"), [("age", "games"), ("gender", "boots")])
def test_the_criterion_changes_the_answer_among_a_few_people(trait, expected):
    ages, genders = [15, 17, 16, 14, 52, 60, 47, 66, 55, 16], [*"fffmmmmffm"]
    people = pl.DataFrame({"user": [*"abcdefghij"], "age": ages, "gender": genders})
    log = pl.DataFrame({"user": [*"abc", *"defg", *"efghi"], "item": ["games"] * 3 + ["boots"] * 4 + ["wine"] * 5})
    found = untaught.recommend(log, **COLUMNS, people=people, by="people", weights={trait: 20}, top=1)
    assert lists(found).filter(user="j")["item"].item() == expected
    assert found.recommendations.remarks == ("They go by similar people.",)


def test_tastes_are_found_among_hardly_more_items_than_a_list_holds():
    users = np.arange(200).repeat(4)
    log = pl.DataFrame({"user": users, "item": users % 3 * 4 + np.random.default_rng(0).integers(4, size=800)})
    found = untaught.recommend(log, **COLUMNS)
    assert (found.recommendations.beats_popularity, found.recommendations.tested_top) == (True, 3)
    assert lists(found)["rank"].max() == 10


def test_a_tiny_log_is_served_untested_and_lists_may_run_out():
    found = untaught.recommend(pl.DataFrame({"user": [1, 1, 2, None], "item": ["a", "b", "a", "c"]}), **COLUMNS)
    assert lists(found).rows() == [("2", "b", 1, "goes with a")]
    assert "untested" in found.recommendations.sentence
    everything = untaught.recommend(pl.DataFrame({"user": [1, 1], "item": ["a", "b"]}), **COLUMNS)
    assert lists(everything).shape == (0, 4)
    assert "untested" in everything.to_html()


def test_the_report_names_users_only_when_asked(town, command, open_report):
    town[0].with_columns(title=pl.format("<b>film {}", "item")).write_csv("log.csv")
    town[1].write_csv("people.csv")
    words = "recommend", "log.csv", "--user", "user", "--item", "item", "--people", "people.csv"
    printed = command(*words, "--out", "plain").out
    assert not re.search(
        r"\bu\d+\b", printed + Path("plain/report.html").read_text("utf-8") + Path("plain/summary.json").read_text()
    )
    assert pl.read_csv("plain/recommendations.csv").columns == ["user", "item", "rank", "because"]
    command(*words, "--out", "named", "--show", "user", "--show", "title")
    assert re.search(r"User u\d+\s+(\d+) <b>film \1", open_report("named/report.html").inner_text("#examples"))
    assert json.loads(command(*words, "--no-rows", "--json").out)["recommendations"]["examples"] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--date", "iten"], 'Did you mean "item"'),
        (["--by", "people"], "Pass --people"),
        (["--by", "luck"], "--by must be one of"),
        (["--top", "0"], "--top must be"),
        (["--weight", "age=2"], "Pass --people"),
        (["--friends", "club"], 'no file or column "club"'),
        (["--friends", "strangers.csv"], "is in the log"),
    ],
)
def test_mistakes_are_named(town, command, words, message):
    town[0].write_csv("log.csv")
    Path("strangers.csv").write_text("a,b\n1,2\n2,3\n")
    assert message in command("recommend", "log.csv", "--user", "user", "--item", "item", *words, expect=2).err


def test_a_film_that_everyone_hated_is_offered_to_nobody():
    random = np.random.default_rng(0)
    rows = [(user, user % 3 * 12 + film, 4 + film % 2) for user in range(90) for film in random.permutation(12)[:7]]
    rows += [(user, 99, 1) for user in range(90) if user % 5] + [(0, film, 2) for film in range(12, 36)]
    log = pl.DataFrame(rows, ["user", "film", "stars"], orient="row")

    def offers(**options):
        return untaught.recommend(log, user="user", item="film", **options).tables["recommendations"]

    assert "99" not in offers()["item"]
    assert not set(offers().filter(user="0")["item"]) & set(map(str, range(12, 36)))
    assert "99" in offers(liked_from=1).filter(rank=1)["item"]
    with pytest.raises(untaught.InputError, match="liked_from"):
        offers(liked_from=6)
