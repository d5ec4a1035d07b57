"""The short summary, for every command."""

import shlex

import numpy as np
import polars as pl
import pytest

import untaught
from benchmarks.abuse_logs import LABELS, payments
from tests.doc_files import provide
from tests.steps.test_topics import requests
from untaught.core.messages import Assumption
from untaught.findings.groups import Group
from untaught.findings.whole import Findings
from untaught.report.terminal import render_text


def nested_table():
    """One large group to cut, and a small one beyond a gap."""
    rows = np.random.default_rng(0).normal(size=(500, 2)) @ [[1, 0.6], [0, 0.8]]
    rows[:100] += 14
    return pl.DataFrame(rows.round(2), schema=["spend", "visits"])


@pytest.mark.parametrize(
    "words",
    [
        "explore penguins.csv --outcome sex",
        "cluster penguins.csv --method kmeans -k 40",
        "validate penguins.csv --labels species",
        "anomalies penguins.csv --top 30",
        "rules penguins.csv",
        "reduce penguins.csv",
    ],
)
def test_it_fits_a_terminal_and_its_next_command_runs(command, words):
    provide(["penguins.csv"])
    lines = command(*words.split()).out.splitlines()
    assert len(lines) <= 25 + sum(line.startswith(("Not used", "Likely to change")) for line in lines)
    program, *following = shlex.split(lines[-1])
    assert program == "untaught"
    assert "Wrote" in command(*following).out


def test_assumptions_are_never_cut_and_take_no_room_from_the_table():
    groups = tuple(Group(at, f"name {at}", 10, 0.02, (), None) for at in range(50))
    notes = tuple(Assumption(f"Assumed {at}.") for at in range(30))
    plain = render_text(Findings("cluster", "t.csv", 500, groups=groups)).splitlines()
    wary = render_text(Findings("cluster", "t.csv", 500, notes=notes, groups=groups)).splitlines()
    assert len(plain) == 25
    assert wary[1:31] == list(notes)
    assert wary[31:44] == plain[1:14]


def test_segments_are_listed_once_inside_their_groups():
    found = untaught.explore(nested_table(), segments=3)
    rows = [line.split("  ") for line in str(found).splitlines() if line.lstrip().startswith(("Group", "Segment"))]
    cells = [[cell.strip() for cell in row if cell] for row in rows]
    assert [(row[0], row[3]) for row in cells] == [
        ("Group 0", "gap"),
        ("Segment 0", "cut"),
        ("Segment 1", "cut"),
        ("Group 1 = segment 2", "gap"),
    ]
    assert found.to_text(verbose=True).count("(100 rows") == found.to_html().count("· 100 rows") == 1


def test_explore_seeks_no_rules_among_amounts_alone():
    amounts = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=1)
    rules = untaught.explore(amounts).rules
    assert rules.best == ()
    assert "amounts" in rules.sentence


def test_explore_shows_only_rules_that_would_surprise():
    rng = np.random.default_rng(0)
    n = 6000
    is_home = rng.random(n) < 0.9
    plan = rng.choice(["a", "b", "c"], n)
    price = rng.normal(size=n)
    frame = pl.DataFrame(
        {
            "country": np.where(is_home, "home", "abroad"),
            "race": np.where(rng.random(n) < np.where(is_home, 0.9, 0.7), "usual", "other"),
            "price": price,
            "tax": price + rng.normal(0, 0.4, n),
            "plan": plan,
            "pays": np.where((plan == "a") & (rng.random(n) < 0.9), "card", rng.choice(["cash", "bank"], n)),
        }
    )
    everything = {rule.consequent[0].split()[0] for rule in untaught.find_rules(frame).rules.best}
    shown = {rule.consequent[0].split()[0] for rule in untaught.explore(frame).rules.best}
    assert everything & {"price", "tax"}
    assert shown
    assert shown <= {"plan", "pays"}


@pytest.mark.parametrize(
    ("make", "words", "following"),
    [
        (lambda: payments(seed=7, n_keys=20, n_each=1).drop(LABELS), "anomalies --within wallet", "--show wallet"),
        (lambda: requests(600)[0], "explore --text words --as text=text", "--inside 'group 0'"),
        (
            lambda: pl.DataFrame(np.random.default_rng(0).integers(99, size=(300, 2)), ["from", "to"]),
            "explore",
            "communities",
        ),
    ],
)
def test_the_next_command_suits_the_rows(command, make, words, following):
    make().write_csv("table.csv")
    last = command(*words.split(), "table.csv").out.splitlines()[-1]
    assert following in last
    assert "Wrote" in command(*shlex.split(last)[1:]).out
