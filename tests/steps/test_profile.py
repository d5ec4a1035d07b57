from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.describe.profile_lines import Slices, column_figures
from untaught.tables.read import read_table


def customers(n=900):
    rng = np.random.default_rng(0)
    kind = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    return pl.DataFrame(
        {
            "age": rng.normal(30 + 20 * kind, 2).round(1),
            "spend": rng.lognormal(kind * 2.0, 0.3).round(2),
            "secret": rng.choice(["alpha", "beta"], n),
            "plan": np.where(rng.random(n) < 0.8, np.array(["a", "b", "c"])[kind], "d"),
            "luck": pl.Series(rng.normal(size=n)).scatter(range(0, n, 10), None),
            "left": [date(2020 + int(each), 1, 1) + timedelta(int(rng.integers(300))) for each in kind],
            "w": rng.uniform(0.5, 3, n),
        }
    )


def line(found, column, measure, level=None):
    lines = found.profile.filter(pl.col("level").eq_missing(level), column=column, measure=measure)
    return lines.row(0, named=True)


def figures(found, *which):
    return [line(found, *which)[name] for name in ("total", *(f"group {each.id}" for each in found.groups))]


def by_group(found, expression):
    rows = found.rows
    return [rows.select(expression).item(), *rows.group_by("group").agg(x=expression).sort("group")["x"]]


@pytest.fixture(scope="module")
def found():
    return untaught.find_groups(customers(), k=3, outcome=["plan", "left", "luck"], ignore=["secret", "w"])


def test_the_figures_are_those_of_a_group_by(found):
    assert found.profile["column"].unique(maintain_order=True).to_list() == ["plan", "left", "luck", "age", "spend"]
    wanted = {
        ("age", "mean"): pl.col("age").mean(),
        ("spend", "median"): pl.col("spend").median(),
        ("luck", "mean"): pl.col("luck").mean(),
        ("luck", "share", "(missing)"): pl.col("luck").is_null().mean(),
        ("left", "share", "2021"): (pl.col("left").dt.year() == 2021).mean(),
        **{("plan", "share", level): (pl.col("plan") == level).mean() for level in "abcd"},
    }
    for which, expression in wanted.items():
        assert figures(found, *which) == pytest.approx(by_group(found, expression))
    assert np.floor(figures(found, "left", "median")[1:]).tolist() == [2020, 2021, 2022]


def test_only_planted_differences_are_marked(found):
    def marks(*which):
        return line(found, *which)["higher_in"], line(found, *which)["lower_in"]

    assert marks("plan", "share", "b") == ("1", "0, 2")
    assert marks("plan", "share", "d") == marks("luck", "mean") == ("", "")


def test_each_outcome_is_judged_and_the_first_keeps_its_keys(found):
    summary = found.summary
    assert ["beyond chance" in each["sentence"] for each in summary["outcomes"]] == [True, True, False]
    assert summary["outcome"] == summary["outcomes"][0]
    assert summary["groups"][1]["outcome"] == summary["groups"][1]["outcomes"]["plan"]
    assert summary["groups"][1]["outcomes"]["left"]["text"].startswith("2021-0")
    assert len(summary["profile"]["lines"]) == len(found.profile)


def test_an_outcome_s_shares_agree_with_its_intervals_where_it_has_blanks():
    frame = customers().with_columns(secret=pl.when(pl.col("luck").is_not_null()).then("secret"))
    found = untaught.find_groups(frame, k=3, use=["age", "spend"], outcome="secret")
    level = found.outcome.measure.split()[-1]
    assert figures(found, "secret", "share", level)[1:] == pytest.approx([each.outcome.value for each in found.groups])
    assert line(found, "secret", "share", "(missing)")["total"] == pytest.approx(0.1)


def test_weights_count():
    found = untaught.find_groups(customers(), k=3, row_weight="w", use=["age", "spend"], outcome="plan")
    w = pl.col("w")
    assert figures(found, "age", "mean") == pytest.approx(by_group(found, (pl.col("age") * w).sum() / w.sum()))
    share = ((pl.col("plan") == "d") * w).sum() / w.sum()
    assert figures(found, "plan", "share", "d") == pytest.approx(by_group(found, share))


@pytest.mark.parametrize("is_weighted", [False, True])
def test_chance_alone_is_rarely_marked(is_weighted):
    """Rare levels, a long tail and a small slice, at 1% over the cells of each table."""
    rng = np.random.default_rng(0)
    cells = {"kind": rng.geometric(0.5, 600).astype(str), "tail": rng.lognormal(0, 2, 600), "x": rng.normal(size=600)}
    columns = read_table(pl.DataFrame(cells).with_columns("k" + pl.col("kind")).drop("kind")).columns
    weights = rng.lognormal(0, 1, 600) if is_weighted else None
    n_alarms = 0
    for _ in range(200):
        slices = Slices(rng.choice(4, 600, p=[0.6, 0.3, 0.08, 0.02]), 4, weights)
        lines = [each for column in columns for each in column_figures(column, slices, 25)]
        n_alarms += any(any(each.judged(3.7).marks) for each in lines)  # 1% over about 50 cells
    assert len(lines) > 8
    assert n_alarms <= 4


def test_no_rows_hides_a_rare_level():
    frame = customers().with_columns(pl.col("plan").replace("d", "a"))
    frame[0, "plan"] = "only me"
    assert "only me" in untaught.find_groups(frame, k=3, outcome="plan").profile["level"]
    assert "only me" not in untaught.find_groups(frame, k=3, outcome="plan", no_rows=True).to_json()


def test_a_streamed_file_is_profiled(streaming, tmp_path):
    customers(4000).write_csv(tmp_path / "big.csv")
    with streaming():
        found = untaught.find_groups(tmp_path / "big.csv", method="kmeans", k=3, use=["age", "spend"], outcome="plan")
        share = by_group(found, (pl.col("plan") == "d").mean())
    assert found.sampling
    assert figures(found, "plan", "share", "d") == pytest.approx(share, abs=0.06)
