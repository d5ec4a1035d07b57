"""The scores from the highest down, and each series with its expected band."""

from typing import Any

import numpy as np

from untaught.core.arrays import Array, Vector
from untaught.findings.anomalies import Anomalies, Band, ScoreCurve
from untaught.report.charts.style import GREY, PALETTE, Chart, axis, chart, marker_line

BEYOND = PALETTE[5]
BAND = "rgba(86, 180, 233, 0.25)"
HIGHEST_DRAWN = 6  # one typing error must not flatten the rest


def anomaly_charts(found: Anomalies) -> dict[str, Chart | None]:
    """By name."""
    bands = {f"series-{at}": _band_chart(band) for at, band in enumerate(found.bands, 1)}
    return {"anomalies": _score_chart(found.curve) if found.curve else None, **bands}


def _band_chart(band: Band) -> Chart:
    times = (band.days * 86_400).round().astype("M8[s]").astype(str)

    def trace(values: Vector, shown: Array | slice = slice(None), **style: Any) -> dict[str, Any]:
        heights = [None if np.isnan(value) else float(f"{value:.7g}") for value in values[shown]]
        return {"type": "scatter", "mode": "lines", "x": times[shown].tolist(), "y": heights, **style}

    low, middle, high = band.expected
    edge: dict[str, Any] = {"line": {"width": 0}, "hoverinfo": "skip"}
    marked = np.where(np.isnan(band.values), middle, band.values)
    traces = [
        trace(low, **edge),
        trace(high, fill="tonexty", fillcolor=BAND, **edge),
        trace(band.values, line={"color": PALETTE[0], "width": 1}, hovertemplate="%{x}: %{y}<extra></extra>"),
        trace(marked, band.flagged, mode="markers", marker={"color": BEYOND, "size": 7}, hoverinfo="skip"),
    ]
    return chart(traces, 260, xaxis=axis(type="date"), yaxis=axis(band.column))


def _score_chart(curve: ScoreCurve) -> Chart:
    """Ranks are spaced by ratio, as the first few matter most."""
    heights = curve.scores.clip(max=HIGHEST_DRAWN)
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
        "customdata": curve.scores.tolist(),
        "marker": marker,
        "hovertemplate": "rank %{x:,}: %{customdata:.2f}<extra></extra>",
    }
    line = marker_line(1, "ordinary variation ends", upright=False)
    line["label"] |= {"textposition": "end", "xanchor": "right"}
    return chart(
        [points],
        260,
        xaxis=axis("Rows, from the highest score", type="log", dtick=1, tickformat=",d"),
        yaxis=axis("Score", range=[0, 1.12 * max(heights[0], 1)]),
        shapes=[line],
    )
