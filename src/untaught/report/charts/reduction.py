"""The scree plot, and a wide table's heat map."""

from untaught.findings.pictures import HeatMap
from untaught.findings.reduction import Scree
from untaught.report.charts.style import GREY, PALETTE, Chart, axis, chart, colour, plain

LOW = PALETTE[0]
HIGH = PALETTE[5]
DEEPEST = 2.5  # in standard deviations
LINE_HEIGHT = 13


def scree_chart(scree: Scree) -> Chart:
    """A bar for each component, and the line that it had to pass."""
    ranks = list(range(1, len(scree.shares) + 1))
    bars = {
        "type": "bar",
        "x": ranks,
        "y": scree.shares.tolist(),
        "showlegend": False,
        "marker": {"color": [LOW if is_real else GREY for is_real in scree.above_chance]},
        "hovertemplate": "component %{x}: %{y:.1%}<extra></extra>",
    }
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "what shuffled columns reach",
        "x": ranks,
        "y": scree.chance.tolist(),
        "line": {"color": HIGH, "width": 2},
        "marker": {"size": 4},
        "hovertemplate": "chance: %{y:.1%}<extra></extra>",
    }
    return chart(
        [bars, line],
        xaxis=axis("Component", showgrid=False, tick0=1, dtick=len(ranks) // 11 + 1, tickangle=0),
        yaxis=axis("Share of the variation", tickformat="~%", rangemode="tozero"),
        showlegend=True,
        legend={"x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    )


def heat_chart(heat: HeatMap, noun: str | None) -> Chart:
    """The table's rows run across, so that its columns' names can be read. With a `noun`, a band shows their groups."""
    across = [f"row {row:,}" for row in heat.rows]
    n_columns = len(heat.columns)
    traces: list[Chart] = [
        {
            "type": "heatmap",
            "x": across,
            "z": heat.values.tolist(),
            "zmin": -DEEPEST,
            "zmax": DEEPEST,
            "colorscale": [[0, LOW], [0.5, "#fff"], [1, HIGH]],
            "showscale": False,
            "hovertemplate": "%{x}, %{y}: %{z:+.1f} standard deviations<extra></extra>",
        }
    ]
    if noun:
        traces.append(
            {
                "type": "bar",
                "x": across,
                "y": [1] * len(across),
                "yaxis": "y2",
                "customdata": heat.labels.tolist(),
                "marker": {"color": [colour(label) for label in heat.labels.tolist()], "line": {"width": 0}},
                "hovertemplate": f"%{{x}}: {noun} %{{customdata}}<extra></extra>",
            }
        )
    names = {"tickvals": list(range(n_columns)), "ticktext": [plain(name, 18) for name in heat.columns]}
    top = n_columns / (n_columns + 2) if noun else 1
    return chart(
        traces,
        LINE_HEIGHT * n_columns + 90,
        xaxis=axis("Rows", showticklabels=False, ticks="", showgrid=False),
        yaxis=axis("", domain=[0, top], showgrid=False, tickfont={"size": 10}, **names),
        bargap=0,
        **({"yaxis2": axis(domain=[top + 0.008, 1], showgrid=False, tickvals=[0.5], ticktext=[noun])} if noun else {}),
    )
