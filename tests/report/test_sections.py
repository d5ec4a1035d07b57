"""The list of sections, and the two recipes of docs/architecture.md."""

from dataclasses import dataclass, field, fields
from importlib.resources import files

import numpy as np

import untaught
from untaught.cli.flags import flag
from untaught.core.messages import Message
from untaught.findings.whole import Findings
from untaught.report.page import render_page, with_options
from untaught.report.sections import SECTIONS
from untaught.report.summary import summarise
from untaught.report.terminal import render_text
from untaught.steps.methods.registry import METHODS, MethodSpec


@dataclass(frozen=True)
class Copies:
    sentence: str


@dataclass(frozen=True)
class WithCopies(Findings):
    copies: Copies | None = field(default=None, metadata={"title": "Copies"})


def test_every_template_has_one_section_and_shows_real_fields():
    templates = sorted(each.name for each in (files("untaught.report") / "templates" / "sections").iterdir())
    assert templates == sorted(f"{section.template}.html" for section in SECTIONS if section.template)
    assert {name for section in SECTIONS for name in section.shows} <= {each.name for each in fields(Findings)}


def test_a_finding_with_a_title_needs_no_section():
    found = WithCopies("explore", "a.csv", 9, copies=Copies("3 rows repeat <b>."))
    assert "Copies: 3 rows repeat <b>." in render_text(found)
    assert "<h2>Copies</h2>" in render_page(found)
    assert "3 rows repeat &lt;b&gt;." in render_page(found)
    assert summarise(found)["copies"] == {"sentence": "3 rows repeat <b>."}
    assert "Copies" not in render_page(WithCopies("explore", "a.csv", 9))


def test_only_real_options_are_set_as_code_in_either_spelling():
    note = Message("Leave out {column} with {ignore}.", column="--x <b>")
    assert with_options(note) == "Leave out --x &lt;b&gt; with <code>ignore</code>."
    assert with_options(note.worded(flag)) == "Leave out --x &lt;b&gt; with <code>--ignore</code>."


def test_a_method_needs_only_a_function_and_a_line(monkeypatch):
    monkeypatch.setitem(METHODS, "again", MethodSpec("partitioning:by_kmeans", ("k",)))
    rows = np.random.default_rng(0).normal(size=(100, 2))
    found = untaught.find_groups(rows, method="again", k=3)
    assert found.method.name == "again"
    assert found.rows.equals(untaught.find_groups(rows, method="kmeans", k=3).rows)
