"""Charts about the groups: how many, what drives them, and how an outcome differs between them."""

from collections.abc import Sequence

from untaught.findings.groups import Group, Outcome
from untaught.findings.pictures import Elbow
from untaught.report.charts.style import INK, Chart, axis, chart, colour, marker_line, plain

MOST_OUTCOMES = 24
MILLISECONDS_A_DAY = 86_400_000


def elbow_chart(elbow: Elbow) -> Chart:
    """The spread left inside the groups, for each k."""
    return _by_k(
        elbow, elbow.left.tolist(), axis("Spread left inside the groups", tickformat=".0%", rangemode="tozero")
    )


def score_chart(elbow: Elbow) -> Chart:
    """The score by which each k is compared. An axis without zero would blow noise up into peaks."""
    return _by_k(elbow, elbow.scores.tolist(), axis(elbow.score_name, hoverformat=".3~r", rangemode="tozero"))


def outcome_charts(outcomes: Sequence[Outcome], slices: Sequence[Group]) -> dict[str, Chart]:
    """By name: outcome, outcome-2 and so on."""
    return {f"outcome-{at}".removesuffix("-1"): _outcome_chart(each, slices) for at, each in enumerate(outcomes, 1)}


def _outcome_chart(outcome: Outcome, slices: Sequence[Group]) -> Chart:
    """Each group's estimate with its interval, against that of all rows."""
    names = {each.id: each.name for each in slices}
    shown = [(each.id, own) for each in slices[:MOST_OUTCOMES] if (own := (each.outcomes or {}).get(outcome.column))]
    unit = MILLISECONDS_A_DAY if outcome.is_date else 1  # as Plotly counts dates
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [estimate.value * unit],
            "y": [place],
            "error_x": {
                "array": [(estimate.high - estimate.value) * unit],
                "arrayminus": [(estimate.value - estimate.low) * unit],
                "color": colour(label),
                "width": 0,
                "thickness": 3,
            },
            "marker": {"color": colour(label), "size": 11},
            "hovertemplate": f"{plain(estimate.text)}<extra></extra>",
        }
        for place, (label, estimate) in enumerate(shown)
    ]
    above = {"x": 0, "xref": "paper", "xanchor": "left", "yshift": 16, "showarrow": False, "bgcolor": "#ffffffcc"}
    names = [above | {"y": at, "text": f"{label}: {plain(names[label], 46)}"} for at, (label, _) in enumerate(shown)]
    return chart(
        traces,
        80 + 48 * len(shown),
        xaxis=axis(
            outcome.measure,
            type="date" if outcome.is_date else "linear",
            tickformat=".0%" if outcome.measure.startswith("share") else "",
        ),
        yaxis=axis(tickvals=list(range(len(shown))), showticklabels=False, range=[len(shown) - 0.6, -0.7]),
        annotations=names,
        shapes=[marker_line(outcome.overall.value * unit, "all rows")],
    )


def _by_k(elbow: Elbow, values: list[float], yaxis: dict) -> Chart:
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(elbow.ks),
        "y": values,
        "line": {"color": INK, "width": 2},
    }
    line["hovertemplate"] = "k = %{x}: %{y}<extra></extra>"
    xaxis = axis("Number of groups, k", showgrid=False, dtick=1 if max(elbow.ks) <= 15 else None)
    return chart([line], 260, xaxis=xaxis, yaxis=yaxis, shapes=[marker_line(elbow.chosen, "used")])
