"""The evidence for a border: rows counted on the way from one group to the next."""

from dataclasses import dataclass

from untaught.findings.verdict import Border
from untaught.findings.whole import Findings
from untaught.report.charts.style import GREY, MUTED, Chart, axis, chart, colour

MOST_SHOWN = 3
_RANK = {"gap": 0, "blend": 1, "cut": 2}


@dataclass(frozen=True)
class ShownBorder:
    """A border between two groups or two segments, and the colour of each side."""

    border: Border
    noun: str
    colours: tuple[str, str]


def shown_borders(findings: Findings) -> list[ShownBorder]:
    """The clearest borders between groups, and one of every other kind there is, a cut between segments among them."""
    plain = findings.is_cut  # the colours then belong to the segments
    groups = [_shown(pair, "Group", plain) for pair in findings.verdict.pairs] if findings.verdict else []
    segments = findings.segment_borders.pairs if findings.segment_borders else ()
    borders = groups + [_shown(pair, "Segment", False) for pair in segments if pair.kind == "cut"]
    borders.sort(key=lambda shown: (_RANK[shown.border.kind], -shown.border.strength))
    firsts = list({shown.border.kind: shown for shown in reversed(borders)}.values())
    chosen = (firsts + [shown for shown in borders if shown not in firsts])[:MOST_SHOWN]
    return [shown for shown in borders if shown in chosen]


def border_chart(shown: ShownBorder) -> Chart:
    """Stacked counts: a gap is a dip between the two colours, and a cut has none."""
    border = shown.border
    profile = shown.border.profile
    names = f"{shown.noun} {border.first}", f"{shown.noun} {border.second}", "Other rows"
    traces = [
        {"type": "bar", "y": list(counts), "marker": {"color": fill}, "hovertemplate": f"{name}: %{{y}}<extra></extra>"}
        for name, counts, fill in zip(
            names, (profile.first, profile.second, profile.others), (*shown.colours, "#dde1e7"), strict=True
        )
    ]
    last = len(profile.first) - 1
    xaxis = axis(tickvals=[0.2 * last, 0.8 * last], ticktext=list(names[:2]), showgrid=False)
    margin = {"l": 4, "r": 4, "t": 6, "b": 4}
    return chart(traces, 150, xaxis=xaxis, yaxis=axis(nticks=4), barmode="stack", bargap=0.08, margin=margin)


def _shown(border: Border, noun: str, plain: bool) -> ShownBorder:
    return ShownBorder(
        border, noun, (MUTED, GREY) if plain else (colour(int(border.first)), colour(int(border.second)))
    )
