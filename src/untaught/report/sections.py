"""Every section of a report, from the top. The terminal, the page and the charts all follow this list."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from untaught.findings.whole import Findings
from untaught.report.anomalies import anomaly_lines
from untaught.report.charts.anomalies import anomaly_charts
from untaught.report.charts.borders import border_chart, shown_borders
from untaught.report.charts.comparison import gain_chart
from untaught.report.charts.customers import customer_charts
from untaught.report.charts.diagrams import diagram_chart
from untaught.report.charts.groups import elbow_chart, outcome_charts, score_chart
from untaught.report.charts.item_graph import item_chart
from untaught.report.charts.network import network_chart
from untaught.report.charts.reduction import heat_chart, scree_chart
from untaught.report.charts.row_map import map_chart
from untaught.report.charts.style import Chart
from untaught.report.communities import bridge_lines
from untaught.report.comparison_lines import comparison_lines
from untaught.report.customer_lines import customer_lines, customer_table
from untaught.report.group_lines import group_lines, group_table, grouping_lines, stability_lines
from untaught.report.lines import Aside, Caution
from untaught.report.model_use import drift_lines, model_use_lines
from untaught.report.overview_lines import (
    advice_lines,
    brief_outcome_lines,
    brief_score_lines,
    outcome_lines,
    score_lines,
    table_lines,
    verdict_lines,
)
from untaught.report.recommendations import recommendation_lines
from untaught.report.reduction import component_lines, key_column_lines
from untaught.report.rule_lines import brief_rule_lines, rule_lines
from untaught.report.topics import brief_topic_lines, copy_lines, topic_lines


@dataclass(frozen=True)
class Section:
    """One part of a report.

    Attributes:
        template: Its file in templates/sections/, if the page has it. That draws a chart by `chart(name, description)`.
        shows: Fields of `Findings`. With all of them empty, the template is not even compiled, and no chart is made.
        lines: From the findings to its lines in the terminal: none, where it does not apply.
        charts: From the findings to its charts, by name. One that does not apply is None.
        brief: Its lines for the short summary, where those are not just the ones of `lines` that are marked for it.
    """

    template: str = ""
    shows: tuple[str, ...] = ()
    lines: Callable[[Findings], Iterable[str]] = field(default=lambda _: ())
    charts: Callable[[Any], Mapping[str, Chart | None]] = field(default=lambda _: {})
    brief: Callable[[Findings], Iterable[str]] | None = None

    def applies_to(self, findings: Findings) -> bool:
        """Whether there is anything for its template."""
        return any(getattr(findings, name) is not None for name in self.shows)


def charts(findings: Findings) -> dict[str, Chart]:
    """The charts of all sections, by name."""
    drawn = (section.charts(findings) for section in SECTIONS if section.applies_to(findings))
    return {name: chart for own in drawn for name, chart in own.items() if chart}


def titled_findings(findings: Findings) -> dict[str, Any]:
    """By title, the findings that need no section of their own: a `title` in the field's metadata, and a `sentence`."""
    found = {each.metadata.get("title"): getattr(findings, each.name) for each in fields(findings)}
    return {title: finding for title, finding in found.items() if title and finding}


def _titled_lines(findings: Findings) -> Iterator[str]:
    return (Aside(f"{title}: {finding.sentence}") for title, finding in titled_findings(findings).items())


def _border_charts(findings: Findings) -> dict[str, Chart]:
    return {f"border-{at}": border_chart(shown) for at, shown in enumerate(shown_borders(findings), 1)}


def _customer_charts(findings: Any) -> dict[str, Chart]:
    customers = findings.customers
    return customer_charts(customers.cloud, findings.slices, customers.unit) if customers.cloud else {}


def _heat_charts(findings: Any) -> dict[str, Chart]:
    return {"heat": heat_chart(findings.heat_map, findings.slice_noun if len(findings.slices) > 1 else None)}


def _method_charts(findings: Findings) -> dict[str, Chart | None]:
    elbow = findings.elbow
    diagram = findings.diagram
    return {
        "elbow": elbow_chart(elbow) if elbow else None,
        "scores": score_chart(elbow) if elbow else None,
        "diagram": diagram_chart(diagram) if diagram else None,
    }


SECTIONS = (
    Section(lines=table_lines),
    Section("drift", ("drift",), drift_lines),
    Section(lines=advice_lines),
    Section("edits", ("edits",), lambda found: [Caution(each.sentence) for each in found.edits or ()]),
    Section("verdict", ("verdict",), verdict_lines, _border_charts),
    Section("customers", ("customers",), customer_lines, _customer_charts, brief=customer_table),
    Section("comparison", ("comparison",), comparison_lines, lambda found: {"gain": gain_chart(found.comparison)}),
    Section("components", ("reduction",), component_lines, lambda found: {"scree": scree_chart(found.reduction.scree)}),
    Section(lines=key_column_lines),
    Section("recommendations", ("recommendations",), recommendation_lines),
    Section(
        "network",
        ("communities",),
        charts=lambda found: {"network": found.communities.picture and network_chart(found.communities.picture)},
    ),
    Section("groups", ("groups", "segments"), group_lines, brief=group_table),
    Section(brief=brief_outcome_lines),
    Section("topics", ("topics",), topic_lines, brief=brief_topic_lines),
    Section(lines=stability_lines),
    Section("profile", ("profile",)),
    Section("groupings", ("other_groupings",), grouping_lines),
    Section("bridges", ("communities",), bridge_lines),
    Section("classes", ("classes", "class_sizes"), model_use_lines),
    Section("gallery", ("gallery",)),
    Section("map", ("map",), charts=lambda found: {"map": map_chart(found.map, found.slices, found.slice_noun)}),
    Section("heat_map", ("heat_map",), charts=_heat_charts),
    Section("outcome", ("outcomes",), outcome_lines, lambda found: outcome_charts(found.outcomes, found.slices)),
    Section("scores", ("scores", "agreement"), score_lines, brief=brief_score_lines),
    Section("anomalies", ("anomalies",), anomaly_lines, lambda found: anomaly_charts(found.anomalies)),
    Section(
        "rules",
        ("rules",),
        rule_lines,
        lambda found: {"items": found.rules.graph and item_chart(found.rules.graph, found.rules.best)},
        brief=brief_rule_lines,
    ),
    Section("near_copies", ("near_copies",), copy_lines),
    Section("titled", ("command",), _titled_lines),
    Section("drivers", ("drivers",)),
    Section("how_many", ("method",), charts=_method_charts),
    Section("columns", ("columns",)),
)
