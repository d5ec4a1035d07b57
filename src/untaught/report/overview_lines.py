"""The table, the verdict, the scores and the outcome in the terminal."""

from collections.abc import Iterator
from typing import Any

from untaught.core.wording import clipped, counted, listed, number
from untaught.findings.whole import Findings
from untaught.report.group_lines import MOST_GROUPS, MOST_OUTCOMES
from untaught.report.lines import Aside, Caution, Key


def table_lines(findings: Findings) -> Iterator[str]:
    """What was read, and what was assumed."""
    unused = [clipped(name) for name, column in findings.columns.items() if not column.used]
    used = f", {len(findings.columns) - len(unused):,} of {counted(len(findings.columns), 'column')} used"
    yield f"{findings.source or 'The table'}: {counted(findings.n_rows, 'row')}{used if findings.columns else ''}."
    yield from map(Caution, findings.assumptions)
    if unused:
        yield Caution(f"Not used: {listed(unused)}. The report says why.")
    yield from map(Caution, findings.other_notes)
    if findings.sampling:
        yield Caution(findings.sampling.sentence)


def advice_lines(findings: Findings) -> Iterator[str]:
    """Questions that suit this table better."""
    for advice in findings.advice or ():
        yield Caution(advice.sentence)
        if advice.command:
            yield Caution(f"    {advice.command}")


def verdict_lines(findings: Findings) -> Iterator[str]:
    """Whether the groups are real, and what they rest on."""
    if verdict := findings.verdict:
        yield Key(f"Verdict: {verdict.kind}. {verdict.sentence}")
        if verdict.notes:
            yield Caution(" ".join(verdict.notes))
    yield from _method(findings)
    if len(findings.groups or ()) > 1 and findings.drivers and len(findings.drivers) > 1:
        yield f"Driven most by {listed([clipped(driver.column) for driver in findings.drivers[:3]])}."
    yield from map(Caution, findings.basis or ())


def _method(findings: Findings) -> Iterator[str]:
    if (method := findings.method) and (method.name != "auto" or method.parameters["k"] != 1):
        worth = Key if findings.command == "cluster" else str
        yield worth(" ".join([f"Method: {method.description}.", *method.chosen]))


def score_lines(findings: Findings) -> Iterator[str]:
    """The scores of labels, with what each says."""
    for title, scores in _scores(findings):
        yield f"{title}:"
        yield from (f"    {score.title} {number(score.value)}. {score.reading}" for score in scores.values())


def brief_score_lines(findings: Findings) -> Iterator[str]:
    """The scores alone."""
    for title, scores in _scores(findings):
        yield Key(f"{title}: {', '.join(f'{score.title} {number(score.value)}' for score in scores.values())}.")


def _scores(findings: Findings) -> list[tuple[str, Any]]:
    titled = {"Against the truth": findings.agreement, "Scores (not proof of groups)": findings.scores}
    return [(title, scores) for title, scores in titled.items() if scores]


def brief_outcome_lines(findings: Findings) -> Iterator[str]:
    """Whether each outcome differs. The table of groups has the figures."""
    for at, outcome in enumerate(findings.outcomes or ()):
        yield (Key if at < MOST_OUTCOMES else Aside)(outcome.sentence)


def outcome_lines(findings: Findings) -> Iterator[str]:
    """Each outcome in each group or segment."""
    for outcome in findings.outcomes or ():
        yield f"{outcome.sentence} The {outcome.measure}, with 95% intervals:"
        yield from (
            f"    {findings.slice_noun} {each.id}: {own.text}"
            for each in findings.slices[:MOST_GROUPS]
            if (own := (each.outcomes or {}).get(outcome.column))
        )
        yield f"    all rows: {outcome.overall.text}"
