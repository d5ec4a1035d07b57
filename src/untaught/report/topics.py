"""Themes with their topics, and near-copies, in the terminal and for the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from untaught.core.wording import clipped, counted, listed, percent
from untaught.findings.groups import Group
from untaught.findings.topics import Trend
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Key

MOST_TOPICS = 5  # of each theme, in the terminal
MOST_THEMES = 10
MOST_SETS = 3
SPARK_WIDTH = 120
SPARK_HEIGHT = 28


@dataclass(frozen=True)
class ShownTopic:
    """A topic, and its share in each period where there is a date."""

    segment: Group
    shares: Sequence[float] = ()
    trend: Trend = ""

    @property
    def sparkline(self) -> str:
        """The points of an SVG line. It stands on 0, and its top is the topic's own peak."""
        step = SPARK_WIDTH / (len(self.shares) - 1)
        height = SPARK_HEIGHT / (max(self.shares) or 1)
        return " ".join(f"{at * step:.1f},{SPARK_HEIGHT - share * height:.1f}" for at, share in enumerate(self.shares))


def themes(findings: Findings) -> list[tuple[Group, list[ShownTopic]]]:
    """Each group, with its topics by size."""
    segments = findings.segments or ()
    if findings.topics and (timeline := findings.topics.timeline):
        shown = list(map(ShownTopic, segments, timeline.shares, timeline.trends))
    else:
        shown = list(map(ShownTopic, segments))
    return [(group, [each for each in shown if each.segment.group == group.id]) for group in findings.groups or ()]


def topic_lines(findings: Findings) -> Iterator[str]:
    """The largest topics of each theme, and those that rise or fall."""
    if findings.topics is None:
        return
    yield findings.topics.sentence
    nested = themes(findings)
    for group, topics in nested[:MOST_THEMES]:
        yield f"In group {group.id} ({group.name}), {counted(len(topics), 'topic')}:"
        for topic in (each.segment for each in topics[:MOST_TOPICS]):
            yield f"    segment {topic.id}: {topic.name} ({counted(topic.size, 'row')}, {percent(topic.share)})"
        if rest := topics[MOST_TOPICS:]:
            yield f"    and {len(rest):,} more, with {counted(sum(each.segment.size for each in rest), 'row')}"
    yield from _trend_lines(findings)


def brief_topic_lines(findings: Findings) -> Iterator[str]:
    """The largest topics of all, and those that rise or fall."""
    if findings.topics is None:
        return
    largest = sorted(findings.slices, key=lambda each: -each.size)[:MOST_TOPICS]
    named = "; ".join(f"{each.name} ({percent(each.share)})" for each in largest)
    n_topics = counted(len(findings.slices), "topic")
    yield Key(f"These themes hold {n_topics}, which are the segments, and may blend. The largest: {named}.")
    yield from _trend_lines(findings)


def _trend_lines(findings: Findings) -> Iterator[str]:
    shown = [each for _, topics in themes(findings) for each in topics]
    for trend in ("rising", "falling"):
        if moving := [f"{each.segment.id} ({each.segment.name})" for each in shown if each.trend == trend]:
            yield Aside(f"{trend.capitalize()} over time: segment {listed(moving)}.")


def copy_lines(findings: Findings) -> Iterator[str]:
    """The largest sets of near-copies."""
    if copies := findings.near_copies:
        yield Aside(f"Near-copies: {copies.sentence}")
        for each in copies.sets[:MOST_SETS]:
            yield f"    rows {listed([f'{row:,}' for row in each.rows], 4)}: {clipped(each.text)}"
