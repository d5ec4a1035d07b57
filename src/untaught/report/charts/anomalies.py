"""The anomaly scores, from the strangest row down."""

from untaught.findings.anomalies import ScoreCurve
from untaught.report.charts.style import GREY, PALETTE, Chart, axis, chart, marker_line

FLAGGED = PALETTE[5]


def anomaly_chart(curve: ScoreCurve, threshold: float) -> Chart:
    """Ranks are spaced by ratio, as the first few matter most."""
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": curve.ranks.tolist(),
        "y": curve.scores.tolist(),
        "marker": {"size": 6, "color": [FLAGGED if score > threshold else GREY for score in curve.scores]},
        "hovertemplate": "rank %{x:,}: score %{y:.2f}<extra></extra>",
    }
    line = marker_line(threshold, "flagged above this line", upright=False)
    line["label"] |= {"textposition": "end", "xanchor": "right"}
    return chart(
        [points],
        260,
        xaxis=axis("Rank, from the strangest row", type="log", dtick=1, tickformat=",d"),
        yaxis=axis("Anomaly score", range=[0, 1.12 * max(curve.scores[0], threshold)]),
        shapes=[line],
    )
