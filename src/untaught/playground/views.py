"""The page, and the pieces of it that are filled in later. All of them use the report's templates and charts."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from untaught.findings.whole import Findings
from untaught.report.charts.borders import shown_borders
from untaught.report.page import environment
from untaught.report.sections import charts
from untaught.report.summary import summarise


def render(template: str, **values: Any) -> str:
    """A template of the playground or of the report. Users' text is escaped."""
    return _environment().get_template(template).render(values)


def as_json(value: Any) -> str:
    """JSON that a browser can parse. Few answers hold a NaN, and only those are searched for it."""
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":"), default=summarise)
    except ValueError:
        return as_json(summarise(value))


def verdict_view(findings: Findings) -> dict[str, Any]:
    """The report's verdict, with the pictures of its evidence."""
    assert findings.verdict
    html = verdict_html(findings, shown_borders(findings))
    return {"kind": findings.verdict.kind, "html": html, "charts": charts(findings)}


def verdict_html(findings: Findings, borders: Sequence[Any] = ()) -> str:
    """The report's first section."""
    return render("sections/verdict.html", findings=findings, borders=borders)


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("untaught.playground"), PackageLoader("untaught.report")]
    return environment().overlay(loader=ChoiceLoader(loaders))
