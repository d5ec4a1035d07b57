"""The components in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import clipped, counted, listed, percent
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Key, Row

MOST_COMPONENTS = 10
MOST_COLUMNS = 50


def component_lines(findings: Findings) -> Iterator[str]:
    """The verdict, each component's name, and what is lost."""
    if found := findings.reduction:
        yield Key(f"Verdict: {found.sentence}")
        for each in found.components[:MOST_COMPONENTS]:
            doubt = "" if each.above_chance else ", not above chance"
            yield Row(f"    {each.column} ({percent(each.share)}{doubt}): {each.name}")
        if rest := found.components[MOST_COMPONENTS:]:
            yield Row(f"    and {counted(len(rest), 'more component')} ({percent(sum(each.share for each in rest))})")
        yield Key(found.loss)


def key_column_lines(findings: Findings) -> Iterator[str]:
    """The original columns that carry the most."""
    if findings.reduction and (chosen := findings.reduction.key_columns):
        names = listed([clipped(each.column) for each in chosen], MOST_COLUMNS)
        yield Aside(f"The original columns that carry the most, best first: {names}.")
        yield Aside(f"Rebuilt from {counted(len(chosen), 'column')}, the table keeps {percent(chosen[-1].rebuilds)}.")
