"""A model for each segment against one for all, in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import clipped
from untaught.findings.segment_models import ModelledSegment
from untaught.findings.whole import Findings
from untaught.report.group_lines import heading
from untaught.report.lines import Aside, Caution, Key

MOST_SEGMENTS = 12


def comparison_lines(findings: Findings) -> Iterator[str]:
    """The answer, the three scores, and the segments."""
    if not (comparison := findings.comparison):
        return
    yield from (Key(comparison.sentence), *map(Caution, comparison.notes), Key(""))
    yield Key(f"{comparison.measure} for {clipped(comparison.target)}:")
    width = max(len(model.title) for model in comparison.models.values())
    for model in comparison.models.values():
        gain = f"   gain {model.gain.text}" if model.gain else ""
        yield Key(f"    {model.title:<{width}}  {model.score.text}{gain}")
    yield from (Aside(comparison.method), "", Aside(comparison.choice))
    for segment in (findings.segments or ())[:MOST_SEGMENTS]:
        yield Aside(heading("Segment", segment))
        if isinstance(segment, ModelledSegment):
            yield from (f"    {remark}" for remark in model_remarks(segment, comparison.measure))


def model_remarks(segment: ModelledSegment, measure: str) -> Iterator[str]:
    """How the segment's own model does, or why it has none."""
    if segment.falls_back:
        yield f"It uses the model for all, as {segment.falls_back}."
    elif segment.segmented_score is not None:
        yield f"{measure} {segment.segmented_score:z.3f}, against {segment.overall_score:z.3f} with the model for all"
    yield from (f"slope of {slope}" for slope in segment.slopes)
