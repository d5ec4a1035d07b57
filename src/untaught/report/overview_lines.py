"""The table, the verdict, the scores and the outcome in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import clipped, counted, listed, number
from untaught.findings.whole import Findings
from untaught.report.group_lines import MOST_GROUPS, slice_noun


def table_lines(findings: Findings) -> Iterator[str]:
    """What was read, and what was assumed."""
    unused = [clipped(name) for name, column in findings.columns.items() if not column.used]
    used = f", {len(findings.columns) - len(unused):,} of {counted(len(findings.columns), 'column')} used"
    yield f"{findings.source or 'The table'}: {counted(findings.n_rows, 'row')}{used if findings.columns else ''}."
    yield from findings.assumptions
    if unused:
        yield f"Not used: {listed(unused)}. The report says why."
    yield from findings.other_notes
    if findings.sampling:
        yield findings.sampling.sentence


def advice_lines(findings: Findings) -> Iterator[str]:
    """Questions that suit this table better."""
    for advice in findings.advice or ():
        yield advice.sentence
        if advice.command:
            yield f"    {advice.command}"


def verdict_lines(findings: Findings) -> Iterator[str]:
    """Whether the groups are real, and what they rest on."""
    if verdict := findings.verdict:
        yield f"Verdict: {verdict.kind}. {verdict}"
    yield from _method(findings)
    if len(findings.groups or ()) > 1 and findings.drivers and len(findings.drivers) > 1:
        yield f"Driven most by {listed([clipped(driver.column) for driver in findings.drivers[:3]])}."
    yield from findings.basis or ()


def _method(findings: Findings) -> Iterator[str]:
    if (method := findings.method) and (method.name != "auto" or method.parameters["k"] != 1):
        yield " ".join([f"Method: {method.description}.", *method.chosen])


def score_lines(findings: Findings) -> Iterator[str]:
    """The scores of labels, with what each says."""
    for title, scores in ("Against the truth:", findings.agreement), ("Scores (not proof of groups):", findings.scores):
        if scores:
            yield title
            yield from (f"    {score.title} {number(score.value)}. {score.reading}" for score in scores.values())


def outcome_lines(findings: Findings) -> Iterator[str]:
    """Each outcome in each group or segment."""
    for outcome in findings.outcomes or ():
        yield f"{outcome.sentence} The {outcome.measure}, with 95% intervals:"
        yield from (
            f"    {slice_noun(findings)} {each.id}: {own.text}"
            for each in findings.slices[:MOST_GROUPS]
            if (own := (each.outcomes or {}).get(outcome.column))
        )
        yield f"    all rows: {outcome.overall.text}"
