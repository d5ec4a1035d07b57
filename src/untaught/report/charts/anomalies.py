"""How far out the rows lie, from the furthest down."""

from untaught.findings.anomalies import EvidenceCurve
from untaught.report.charts.style import GREY, PALETTE, Chart, axis, chart, marker_line

BEYOND = PALETTE[5]
HIGHEST_DRAWN = 6  # one typing error must not flatten the rest


def anomaly_chart(curve: EvidenceCurve) -> Chart:
    """Ranks are spaced by ratio, as the first few matter most."""
    heights = curve.evidence.clip(max=HIGHEST_DRAWN)
    marker = {
        "size": 6,
        "color": [BEYOND if height > 1 else GREY for height in heights],
        "symbol": ["triangle-up" if height == HIGHEST_DRAWN else "circle" for height in heights],
    }
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": curve.ranks.tolist(),
        "y": heights.tolist(),
        "customdata": curve.evidence.tolist(),
        "marker": marker,
        "hovertemplate": "rank %{x:,}: %{customdata:.2f}<extra></extra>",
    }
    line = marker_line(1, "ordinary variation ends", upright=False)
    line["label"] |= {"textposition": "end", "xanchor": "right"}
    return chart(
        [points],
        260,
        xaxis=axis("Rows, from the furthest out", type="log", dtick=1, tickformat=",d"),
        yaxis=axis("How far out", range=[0, 1.12 * max(heights[0], 1)]),
        shapes=[line],
    )
