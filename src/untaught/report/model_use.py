"""Drift, classes, rules and what a refit kept, in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import clipped, counted, listed, percent
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Caution, Key, Row

MOST_CHANGES = 8
MOST_CLASSES = 10


def drift_lines(findings: Findings) -> Iterator[str]:
    """Whether new rows resemble the old, and the largest changes."""
    if drift := findings.drift:
        yield Key(drift.sentence)
        yield from (Row(f"    {change.text}") for change in drift.changes[:MOST_CHANGES])
        if rest := drift.changes[MOST_CHANGES:]:
            yield Row(f"    The report has {counted(len(rest), 'more change')}.")
        if drift.advice:
            yield Caution(drift.advice)


def model_use_lines(findings: Findings) -> Iterator[str]:
    """How well the rules do, what a refit kept, and the classes."""
    if findings.slice_rules:
        yield (Aside if findings.slice_rules.sql else str)(findings.slice_rules.sentence)
    yield from (Key(each.sentence) for each in findings.shown_continuity)
    if classes := findings.classes:
        yield Key(classes.sentence)
        for score in classes.scores[:MOST_CLASSES]:
            found = "" if score.recall is None else f", {percent(score.recall)} right when held back"
            yield f"    {clipped(score.name)}: {score.n_labelled:,} labelled{found}"
    if sizes := findings.class_sizes:
        shown = [f"{clipped(name) or 'no class'} ({counted(size, 'row')})" for name, size in sizes.items()]
        yield Aside(f"Classes: {listed(shown, MOST_CLASSES)}.")
