"""The short summary that a command prints. Each section gives its lines, or none where it does not apply."""

from collections.abc import Iterator
from textwrap import fill

from untaught.core.wording import clipped, counted, listed, number, printable
from untaught.findings.whole import Findings
from untaught.report.anomalies import anomaly_lines
from untaught.report.communities import bridge_lines
from untaught.report.comparison_lines import comparison_lines
from untaught.report.customer_lines import customer_lines
from untaught.report.group_lines import MOST_GROUPS, group_lines, segment_lines
from untaught.report.model_use import drift_lines, model_use_lines
from untaught.report.recommendations import recommendation_lines
from untaught.report.reduction import component_lines, key_column_lines
from untaught.report.rule_lines import rule_lines

WIDTH = 100


def render_text(findings: Findings) -> str:
    """The sections, a blank line apart."""
    sections = ("\n".join(map(_wrapped, section(findings))) for section in SECTIONS)
    return printable("\n\n".join(filter(None, sections)))


def _wrapped(line: str) -> str:
    if line.startswith("    untaught "):  # a command to copy
        return line
    indent = " " * (len(line) - len(line.lstrip()))
    return fill(line, WIDTH, subsequent_indent=indent and indent + "  ", break_on_hyphens=False, break_long_words=False)


def _table(findings: Findings) -> Iterator[str]:
    unused = [clipped(name) for name, column in findings.columns.items() if not column.used]
    used = f", {len(findings.columns) - len(unused):,} of {counted(len(findings.columns), 'column')} used"
    yield f"{findings.source or 'The table'}: {counted(findings.n_rows, 'row')}{used if findings.columns else ''}."
    yield from findings.assumptions
    if unused:
        yield f"Not used: {listed(unused)}. The report says why."
    yield from findings.other_notes
    if findings.sampling:
        yield findings.sampling.sentence


def _advice(findings: Findings) -> Iterator[str]:
    for advice in findings.advice or ():
        yield advice.sentence
        if advice.command:
            yield f"    {advice.command}"


def _verdict(findings: Findings) -> Iterator[str]:
    if verdict := findings.verdict:
        yield f"Verdict: {verdict.kind}. {verdict}"
    yield from _method(findings)
    if len(findings.groups or ()) > 1 and findings.drivers and len(findings.drivers) > 1:
        yield f"Driven most by {listed([clipped(driver.column) for driver in findings.drivers[:3]])}."
    yield from findings.basis or ()


def _method(findings: Findings) -> Iterator[str]:
    if (method := findings.method) and (method.name != "auto" or method.parameters["k"] != 1):
        yield " ".join([f"Method: {method.description}.", *method.chosen])


def _scores(findings: Findings) -> Iterator[str]:
    for title, scores in ("Against the truth:", findings.agreement), ("Scores (not proof of groups):", findings.scores):
        if scores:
            yield title
            yield from (f"    {score.title} {number(score.value)}. {score.reading}" for score in scores.values())


def _outcome(findings: Findings) -> Iterator[str]:
    if outcome := findings.outcome:
        yield f"{outcome.sentence} The {outcome.measure}, with 95% intervals:"
        noun = "segment" if findings.is_cut else "group"
        yield from (
            f"    {noun} {each.id}: {each.outcome.text}" for each in findings.slices[:MOST_GROUPS] if each.outcome
        )
        yield f"    all rows: {outcome.overall.text}"


SECTIONS = (
    _table,
    drift_lines,
    _advice,
    _verdict,
    group_lines,
    segment_lines,
    customer_lines,
    comparison_lines,
    model_use_lines,
    _scores,
    _outcome,
    anomaly_lines,
    rule_lines,
    bridge_lines,
    recommendation_lines,
    component_lines,
    key_column_lines,
)
