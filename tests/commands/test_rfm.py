import json
import re
import sqlite3
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import untaught
from untaught import InputError

COLUMNS = {"customer": "who", "date": "day", "amount": "paid"}
FLAGS = ("--customer", "who", "--date", "day", "--amount", "paid")
START = date(2023, 1, 1)


def rfm(source, **options):
    return untaught.rfm(source, **COLUMNS | options)


def log_of(*lines):
    return pl.DataFrame(lines, ["who", "day", "paid", "n"][: len(lines[0])], orient="row")


def shop(seed=0, n_customers=600, n_days=365, alike=False):
    """Customers buy at rates of their own until they leave; or all at one rate, for ever."""
    rng = np.random.default_rng(seed)
    rates = np.full(n_customers, 4) if alike else rng.gamma(1, 6, n_customers) + 0.5
    who = np.repeat(np.arange(n_customers), rng.poisson(rates))
    stays = np.ones(n_customers) if alike else np.minimum(rng.uniform(0.1, 2, n_customers), 1)
    days = (rng.random(len(who)) * stays[who] * n_days).astype(int)
    paid = (rng.lognormal(3, 1, n_customers)[who] * rng.lognormal(0, 0.4, len(who))).round(2)
    return pl.DataFrame(
        {"who": [f"cust-{each:05}" for each in who], "day": np.datetime64(START) + days.astype("m8[D]"), "paid": paid}
    )


@pytest.fixture(scope="module")
def log():
    return shop()


@pytest.fixture(scope="module")
def result(log):
    return rfm(log)


@given(
    st.lists(st.tuples(st.sampled_from(["007", "7", "x", None]), st.integers(0, 40), st.integers(-5, 9)), max_size=30),
    st.integers(20, 45),
    st.integers(26, 60),
)
def test_the_figures_are_those_of_a_plain_loop(lines, as_of, window):
    lines, expected = [("x", 20, 1), *lines], {}
    counting = [line for line in lines if as_of - window < line[1] <= as_of]
    for who in {line[0] for line in counting} - {None}:
        if days := {day for other, day, paid in counting if other == who and paid >= 0}:
            net = sum(paid for other, _, paid in counting if other == who) / 10
            expected[who] = (as_of - max(days), len(days), net, net / len(days))
    frame = log_of(*((who, START + timedelta(day), paid / 10) for who, day, paid in lines))
    rows = rfm(frame, as_of=START + timedelta(as_of), window=window).rows
    assert {row[0]: row[1:5] for row in rows.rows()} == expected


def test_what_becomes_of_each_kind_of_line():
    result = rfm(
        log_of(
            ("a", "2024-01-01 09:00:00-08:00", "£2.50", 4),
            ("a", "2024-01-01 09:00:00-08:00", "£2.50", 4),
            ("a", "2024-01-01 23:00:00-08:00", "£1", 1),
            ("a", "2024-01-03", "£0", 1),
            ("a", "2024-01-08", "£2.50", -2),
            ("b", "2024-01-05", "£9", 1),
            ("b", "2024-01-06", "-£9", -1),
            ("b", None, "£5", 1),
            ("c", "2024-01-05", "£5", -1),
            ("d", "2024-01-09", None, 1),
            (None, "2024-01-10", "£5", 1),
        ),
        quantity="n",
    )
    assert result.rows.drop("segment").rows() == [("a", 7, 2, 16, 8), ("b", 5, 1, 0, 0), ("d", 1, 1, 0, 0)]
    assert result.summary["customers"]["lines"] == {
        "n_skipped": 0,
        "n_used": 9,
        "n_no_customer": 1,
        "n_no_date": 1,
        "n_outside_period": 0,
        "n_repeated": 1,
        "n_returns": 3,
        "n_no_amount": 1,
        "n_returns_only_customers": 1,
    }
    assert "£16" in result.customers.sentence
    assert result.customers.back_test.passed is None


def test_retail(public_data):
    path = public_data / "sales/online_retail_half.csv.gz"
    columns = {"customer": "CustomerID", "date": "InvoiceDate", "amount": "UnitPrice", "quantity": "Quantity"}
    result = untaught.rfm(path, **columns)
    assert result.rows.row(0)[:4] == ("12346", 325, 1, 0)
    assert (result.rows.height, result.customers.lines.n_repeated) == (2173, 2792)
    assert min(segment.share for segment in result.segments) >= 0.02
    rates = [each.came_back.value for each in result.customers.back_test.segments]
    assert (min(rates) < 0.4, max(rates) > 0.88) == (True, True)

    earlier = untaught.rfm(path, as_of="2011-11-09", **columns)
    both = earlier.rows.join(untaught.rfm(path, like=earlier, **columns).rows, on="customer")
    assert (both["segment"] == both["segment_right"]).mean() > 0.7


def test_row_order_and_currency_change_nothing(log, result):
    assert rfm(log.sample(fraction=1, shuffle=True, seed=0)).rows.equals(result.rows)
    assert rfm(log.with_columns(pl.col("paid") * 1e-6)).rows["segment"].equals(result.rows["segment"])


@pytest.mark.parametrize("kind", ["whales", "one-timers", "one price", "refunds", "one day"])
def test_awkward_shops_get_usable_segments_with_names_of_their_own(log, kind):
    is_rare = pl.col("who") < "cust-00005"
    frame = {
        "whales": log.with_columns(paid=pl.col("paid") * (1 + 1e5 * is_rare)),
        "one-timers": log.filter(pl.col("who").is_first_distinct() | is_rare),
        "one price": log.unique("who", keep="first").with_columns(paid=9.99),
        "refunds": pl.concat([log, log.with_columns(pl.col("paid") * -2)]),
        "one day": log.with_columns(day=START),
    }[kind]
    segments = rfm(frame).segments
    assert len({segment.name for segment in segments}) == len(segments) >= 3
    assert min(segment.share for segment in segments) >= 0.02


def test_equal_customers_are_one_segment():
    result = rfm(log_of(*((f"c{at}", 20240101, 5) for at in range(50))), segments=3)
    assert [segment.name for segment in result.segments] == ["All customers"]
    assert "1 segment, not 3" in result.customers.remarks[-1]


def test_names_are_true_by_the_glossary(result):
    for segment in result.segments:
        rows = result.rows.filter(segment=segment.id)
        assert segment.revenue_share == pytest.approx(rows["amount"].sum() / result.rows["amount"].sum())
        for word in re.findall(r"less recent|recent|lapsed|active|frequent|\w+ spenders", segment.name.lower()):
            bound = float(re.search(r"[\d,.]+", result.customers.glossary[word])[0].replace(",", ""))
            column = "amount" if "spenders" in word else "frequency" if word == "frequent" else "recency_days"
            is_below = word in ("recent", "active", "small spenders")
            holds = rows[column] <= bound if is_below else rows[column] > bound - (word == "frequent")
            assert holds.mean() >= 0.75


def test_nobody_is_recent_long_after_the_log_ends(log):
    assert not [each.name for each in rfm(log, as_of="2026-01-01").segments if re.match("Recent|Active", each.name)]


def test_the_back_test_is_a_fit_on_the_past_set_against_what_followed(log, result):
    tested = result.customers.back_test
    assert (tested.passed, tested.days) == (True, 90)
    is_later = pl.col("day") > date.fromisoformat(tested.cut)
    then = rfm(log.filter(~is_later), as_of=tested.cut).rows
    back = then.group_by("segment").agg(pl.len(), pl.col("customer").is_in(log.filter(is_later)["who"].to_list()).sum())
    assert sorted((each.size, each.n_back) for each in tested.segments) == sorted(back.drop("segment").rows())


def test_the_back_test_fails_where_the_past_says_nothing():
    assert [rfm(shop(seed, alike=True)).customers.back_test.passed for seed in range(5)] == [False] * 5


def test_a_short_log_gets_a_shorter_back_test():
    assert rfm(shop(n_days=60)).customers.back_test.days == 20


def test_people_describe_segments_only_beyond_chance(log, result):
    rng, rows = np.random.default_rng(0), result.rows
    ages = rng.normal(40, 8, rows.height) + 20 * (rows["segment"] == 2).to_numpy()
    people = pl.DataFrame({"id": rows["customer"], "age": ages, "pet": rng.choice(["cat", "dog"], rows.height)})
    described = rfm(log, people=people[10:].reverse())
    assert described.rows.equals(rows)
    assert [each.label for each in described.segments[2].differences] == ["high age"]
    assert described.customers.people.endswith("differ in age.")


@pytest.mark.parametrize("period", [(), ("--as-of", "2023-09-30", "--window", "6m")])
def test_apply_reproduces_the_rows(command, log, period):
    log.write_csv("log.csv")
    command("rfm", "log.csv", *FLAGS, *period, "--out", "fit")
    command("apply", "fit/model.untaught", "log.csv", "--out", "again")
    assert Path("again/rows.csv").read_text() == Path("fit/rows.csv").read_text()


@pytest.mark.parametrize("n_lines", [3, 300])
def test_apply_shows_where_the_customers_went(log, n_lines):
    fitted = rfm(log[:n_lines])
    found = untaught.apply(fitted, log)
    assert str(found).startswith(f"Customers of the table: {log['who'].n_unique()} rows")
    for segment in fitted.segments:
        assert f"Segment {segment.id}: {segment.name} (" in found.to_text(verbose=True)
        assert f"<h3>{segment.name}</h3>" in found.to_html()


def test_an_extract_keeps_the_models_date_and_a_later_log_its_own(log, result):
    who = result.rows["customer"][3]
    assert result.model.apply(log.filter(who=who)).equals(result.rows[3])
    later = result.model.apply(log.with_columns(pl.col("day") + timedelta(400)))
    assert later.equals(result.rows)


def test_figures_over_another_length_of_time_come_with_a_caution(log, result):
    def cautions(found):
        return "grow with the time" in " ".join(str(found).split())

    later = log.with_columns(pl.col("day") + timedelta(400))
    assert cautions(untaught.apply(result, later.filter(pl.col("day") < START + timedelta(460))))
    assert not cautions(untaught.apply(result, later))
    assert not cautions(untaught.apply(result, log[-1:]))
    windowed = rfm(log, window="60d")
    assert cautions(rfm(log, like=windowed))
    assert not cautions(rfm(log, like=windowed, window="60d"))
    assert not cautions(untaught.apply(windowed, later))


def test_a_refit_keeps_numbers_and_names(log):
    earlier = rfm(log, as_of="2023-12-10", segments=4, names={1: "Regulars"})
    later = rfm(log, like=earlier, seed=5)
    assert {each.id: each.name for each in later.segments} == {each.id: each.name for each in earlier.segments}
    assert later.continuity[0].share_kept > 0.85


def test_the_command(command, log, open_report):
    log.write_csv("log.csv")
    assert "came back" in command("rfm", "log.csv", *FLAGS, "--sql", "--name", "0=<b>x", "--out", "out").out
    rows = pl.read_csv("out/rows.csv")
    assert rows.columns[:6] == ["customer", "recency_days", "frequency", "amount", "average_amount", "segment"]
    with zipfile.ZipFile("out/model.untaught") as model:
        shared = [*map(model.read, model.namelist()), Path("out/report.html").read_bytes()]
    assert not any(b"cust-0" in content for content in (*shared, Path("out/summary.json").read_bytes()))
    page = open_report("out/report.html", 390)
    assert "<b>x" in page.inner_text("#back-test")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (recency_days, frequency, amount, segment)")
    database.executemany(
        "INSERT INTO t VALUES (?, ?, ?, ?)", rows["recency_days", "frequency", "amount", "segment"].rows()
    )
    rules = Path("out/segments.sql").read_text()
    assert database.execute(f"SELECT avg(segment IS (\n{rules}\n)) FROM t").fetchone()[0] > 0.8
    database.close()

    shown = json.loads(command("rfm", "log.csv", *FLAGS, "--show", "who", "--json").out)
    best = rows.sort("amount").row(-1, named=True)
    assert shown["segments"][best["segment"]]["top_customers"][0]["who"] == best["customer"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"amount": "payd"}, 'Did you mean "paid"'),
        ({"amount": "day", "date": "paid"}, "should hold"),
        ({"as_of": "2020-01-01"}, "the log runs from 2023-01-01"),
        ({"as_of": "2023"}, "as_of takes a day"),
        ({"window": "soon"}, "such as 90d"),
        ({"segments": 40}, "from 2 to 12"),
        ({"ignore": ["paid"]}, "picks columns of people"),
        ({"weights": {"recncy": 2}}, "recency_days"),
        ({"show": ["whom"]}, 'Did you mean "who"'),
    ],
)
def test_mistakes_are_named(log, options, message):
    with pytest.raises(InputError, match=message):
        rfm(log, **options)


def test_a_mistyped_year_is_not_taken_for_the_end_of_the_log(log):
    with pytest.raises(InputError, match="1 line dated up to 2032-05-01"):
        rfm(pl.concat([log, log[:1].with_columns(day=date(2032, 5, 1))]))
