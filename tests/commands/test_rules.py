import json

import numpy as np
import polars as pl
import pytest

from tests.rules.shops import planted, shop
from untaught import association_rules, explore, find_rules
from untaught.cli.main import main
from untaught.steps import surprising_rules

HOSTILE = "</script><b>%{x}</b>"


@pytest.fixture(scope="module")
def baskets_file(tmp_path_factory):
    baskets = shop(3000, 30, seed=0)
    for seed, pair in enumerate(
        [("pasta", "sauce"), ("=1+1", HOSTILE), *((f"left {n}", f"right {n}") for n in range(10))]
    ):
        baskets = planted(planted(baskets, pair, 0.08 if seed == 0 else 0.02, seed), pair[1:], 0.01, seed + 50)
    path = tmp_path_factory.mktemp("shop") / "till.csv"
    path.write_text("".join(",".join(basket) + "\n" for basket in baskets))
    return path


@pytest.fixture
def command(tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["rules", *map(str, arguments), "--out", str(tmp_path / "out")])
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return run


def customers(n_rows, seed=0):
    random = np.random.default_rng(seed)
    online = random.random(n_rows) < 0.7
    age = random.integers(18, 80, n_rows)
    extras = {
        name: np.where(online, random.choice(["yes", "no"], n_rows), "offline") for name in ("backup", "tv", "help")
    }
    plan = np.where((age > 59) & (random.random(n_rows) < 0.9), "senior", random.choice(["basic", "plus"], n_rows))
    return pl.DataFrame({"age": age, "plan": plan, "spend": random.normal(size=n_rows), **extras})


def test_the_command_writes_the_rules_that_it_shows(command, baskets_file, tmp_path):
    status, printed = command(baskets_file)
    rules = pl.read_csv(tmp_path / "out/rules.csv")
    summary = json.loads((tmp_path / "out/summary.json").read_text())["rules"]
    assert status == 0
    assert "100% of baskets with pasta also have sauce" in printed
    assert f"chance can explain {summary['n_chance']:,}" in " ".join(printed.split())
    assert len(rules) == summary["n_real"] == 12
    assert rules.row(0)[:2] == ("pasta", "sauce")
    assert "'=1+1" in rules["antecedent"]
    assert sum(summary[f"n_{kind}"] for kind in ("real", "repeats", "redundant", "chance")) == summary["n_found"]


@pytest.mark.parametrize("support", ["30", "0.012", "1.2%"])
def test_all_gives_every_rule_that_meets_the_thresholds(command, baskets_file, tmp_path, support):
    assert command(baskets_file, "--all", "--min-support", support, "--min-confidence", "40%")[0] == 0
    expected = association_rules(baskets_file, 30 if support == "30" else 0.012, 0.4, max_consequent=1)
    rules = pl.read_csv(tmp_path / "out/rules.csv")
    assert sorted(rules["lift"]) == pytest.approx(sorted(expected["lift"]))
    assert rules["verdict"][:12].to_list() == ["real"] * 12


def test_no_rule_is_an_answer(command, tmp_path):
    (path := tmp_path / "few.csv").write_text("tea,jam\ntea\njam,egg,tea\n")
    status, printed = command(path)
    assert (status, "No rule meets" in printed) == (0, True)
    assert (tmp_path / "out/rules.csv").read_text().startswith("antecedent,consequent,")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("tea,jam\ntea\n", ["--about", "tee"], 'Did you mean "tea"'),
        ("tea,jam\ntea\n", ["--min-support", "lots"], "such as 0.05"),
        ("tea,jam\ntea\n", ["--min-confidence", "50"], "--min-confidence must"),
        ("tea jam\ntea egg ham\ntea\n", [], "--separator"),
        ((",".join(f"part {n}" for n in range(60)) + "\n") * 3, ["--min-support", "2"], "--max-length"),
    ],
)
def test_a_mistake_exits_with_the_way_out(command, tmp_path, text, options, message):
    (path := tmp_path / "few.csv").write_text(text)
    status, printed = command(path, *options)
    assert (status, message in printed) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_column_restated_in_others_takes_one_line():
    rules = find_rules(customers(2000)).tables["rules"]
    restating = rules.filter(
        pl.col("antecedent").str.contains("offline") | pl.col("consequent").str.contains("offline")
    )
    assert restating["antecedent", "consequent"].rows() == [("backup = offline", "tv = offline & help = offline")]


def test_a_table_can_be_asked_about_one_value():
    best = find_rules(customers(2000), about="plan=senior").rules.best[0]
    assert best.antecedent == ("plan = senior",)
    assert best.consequent[0].startswith("age > ")


def test_independent_columns_have_no_rule():
    frame = pl.DataFrame([column.shuffle(seed) for seed, column in enumerate(customers(3000))])
    assert find_rules(frame).rules.n_real == 0


def test_explore_shows_a_few_varied_rules_from_a_bounded_sample(monkeypatch):
    monkeypatch.setattr(surprising_rules, "MOST_ROWS", 500)
    result = explore(customers(800), k=2)
    first, *others = result.rules.best
    assert "plan = senior" in first.antecedent + first.consequent
    assert sum("offline" in rule.sentence for rule in others) <= 1
    assert "random 500 rows" in result.rules.search
    assert first.sentence in " ".join(str(result).split())
    assert 'id="rule-table"' in result.to_html()


def test_the_report_sorts_filters_and_runs_nothing_from_the_data(baskets_file, open_report, tmp_path):
    find_rules(baskets_file).save(tmp_path)
    page = open_report(tmp_path / "report.html")
    assert page.locator("#chart-items .annotation", has_text="pasta").count() == 1
    assert page.locator("#rule-table td", has_text=HOSTILE).count() == 1
    assert page.locator("#rules b").count() == 0
    for is_descending in (True, False):
        page.get_by_role("button", name="Lift").click()
        lifts = [float(text) for text in page.locator("#rule-table td:nth-child(8)").all_inner_texts()]
        assert lifts == sorted(lifts, reverse=is_descending)
    page.fill("#rule-filter", "SAUCE")
    assert page.locator("#rule-table tbody tr:visible").count() == 1
