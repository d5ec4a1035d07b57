"""The reports of `rules`, `apply` and `rfm`, as a reader goes through them."""

import re

import numpy as np
import polars as pl
import pytest

import untaught


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    """600 pairs of items. The rarest come last."""
    random = np.random.default_rng(0)
    pairs = [[f"cup {at}", f"saucer {at}"] for at in range(600) for _ in range(20)]
    pairs += [["RABBIT NIGHT LIGHT", "bulb"]] * 12
    baskets = [[*pair[: 1 if at % 7 == 0 else 2], f"other {random.integers(3000)}"] for at, pair in enumerate(pairs)]
    found = untaught.find_rules(baskets, min_support=8)
    folder = tmp_path_factory.mktemp("rules")
    found.save(folder)
    return found, folder / "report.html"


def test_a_search_and_a_sort_go_through_every_rule(open_report, rules):
    found, report = rules
    frame = found.tables["rules"]
    assert len(frame) > len(found.rules.best)
    page = open_report(report)
    as_opened = page.inner_text("#rule-table tbody")
    last = frame.row(-1, named=True)
    page.fill("#rule-filter", f"{last['consequent']} {last['antecedent']}".swapcase())
    assert f"{len(frame)}\t{last['antecedent']}\t{last['consequent']}\t{last['count']}\t" in page.inner_text(
        "#rule-table"
    )
    page.fill("#rule-filter", "zebra")
    assert page.inner_text("#rule-status") == f"No match among {len(frame):,} rules."
    page.fill("#rule-filter", "")
    assert page.inner_text("#rule-table tbody") == as_opened  # the script spells a rule as the template does
    page.get_by_role("button", name="Count").dblclick()
    assert page.locator("#rule-table td:nth-child(4)").first.inner_text() == str(frame["count"].min())


def test_a_search_says_when_it_did_not_cover_every_rule(open_report, tmp_path, monkeypatch):
    monkeypatch.setattr("untaught.steps.rule_wording.MOST_SEARCHED", 12)
    monkeypatch.setattr("untaught.steps.rule_wording.MOST_SPELLED", 11)
    untaught.find_rules([[f"cup {at}", f"saucer {at}"] for at in range(20)] * 20).save(tmp_path)
    page = open_report(tmp_path / "report.html")
    page.fill("#rule-filter", "zebra")
    assert page.inner_text("#rule-status") == "No match among the first 12 rules."


def test_a_phone_shows_every_figure_of_a_rule(open_report, rules):
    page = open_report(rules[1], width=390)
    for cell in page.locator("#rule-table tbody tr").first.locator("td[data-heading]").all():
        box = cell.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] < 390
    assert page.locator("#rule-table td[data-heading='Count']").first.is_visible()


def test_a_new_value_and_its_rows_are_shown(open_report, tmp_path):
    random = np.random.default_rng(0)
    old = pl.DataFrame({"region": random.choice(["north", "south", "east"], 500), "spend": random.normal(50, 5, 500)})
    typos = ["Aa", "Ab", "Ac", "Ad", "Ae"]
    new = old.with_columns(region=pl.Series(["overseas"] * 100 + typos + old["region"][105:].to_list()))
    untaught.apply(untaught.explore(old), new).save(tmp_path)
    page = open_report(tmp_path / "report.html")
    now = page.locator("#then-and-now tr", has_text="region").locator("[data-when=Now]").inner_text()
    assert now.endswith("overseas (new): 20%, Aa (new): 0.2%, Ab (new): 0.2%, other new values: 0.6%")
    assert 'such as "overseas"' in page.inner_text("#drift")
    assert page.locator("#anomalies tbody tr", has_text="region (a new value)").count() >= 5


def test_customers_come_in_the_order_of_a_figure_on_their_cards(open_report, tmp_path):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(400), random.geometric(0.25, 400))
    days = np.datetime64("2024-01-01") + random.integers(360, size=len(who)).astype("m8[D]")
    amounts = random.lognormal(3, 1, len(who))
    amounts[np.flatnonzero(np.bincount(who)[who] == 2)[0]] = 1e6  # moves a mean, and no median
    log = pl.DataFrame({"who": who, "day": days, "paid": amounts})
    untaught.rfm(log, customer="who", date="day", amount="paid", segments=8).save(tmp_path)
    text = open_report(tmp_path / "report.html").inner_text("#segments")
    shown = [float(figure.replace(",", "")) for figure in re.findall(r"in all, for ([\d,.]+)", text)]
    assert len(shown) == 8
    assert shown == sorted(shown, reverse=True)
    (lapsed,) = re.findall(r"Lapsed: last bought over (\d+) days ago", text)
    assert f"Active: last bought at most {lapsed} days ago" in text
