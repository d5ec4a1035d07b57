"""The picture that belongs to a method: the k-distance curve, the reachability plot or the dendrogram."""

import numpy as np

from untaught.core.wording import number
from untaught.findings.pictures import Dendrogram, Diagram, KDistances, Reachability
from untaught.report.charts.style import INK, MUTED, Chart, axis, chart, colour, marker_line


def diagram_chart(diagram: Diagram) -> Chart:
    """The chart for any of them."""
    match diagram:
        case KDistances():
            return _k_distances(diagram)
        case Reachability():
            return _reachability(diagram)
        case Dendrogram():
            return _dendrogram(diagram)


def _k_distances(curve: KDistances) -> Chart:
    line = {
        "type": "scatter",
        "mode": "lines",
        "x": np.linspace(0, 1, len(curve.distances)).round(4).tolist(),
        "y": curve.distances.tolist(),
        "line": {"color": INK, "width": 2},
        "hovertemplate": "%{x} of rows are core rows at eps %{y:.3~r}<extra></extra>",
    }
    return chart(
        [line],
        xaxis=axis("Rows, from the most crowded to the loneliest", tickformat=".0%"),
        yaxis=axis(f"Distance that holds {curve.k} rows", rangemode="tozero"),
        shapes=[marker_line(curve.eps, f"eps {number(curve.eps)}", upright=False)],
    )


def _reachability(plot: Reachability) -> Chart:
    bars = {
        "type": "bar",
        "y": plot.distances.tolist(),
        "customdata": plot.labels.tolist(),
        "marker": {"color": [colour(label) for label in plot.labels], "line": {"width": 0}},
        "hovertemplate": "group %{customdata}: %{y:.3~r}<extra></extra>",
    }
    xaxis = axis("Rows, in the order visited", showticklabels=False)
    return chart([bars], xaxis=xaxis, yaxis=axis("Reachability"), bargap=0)


def _dendrogram(tree: Dendrogram) -> Chart:
    def strokes(corners: np.ndarray) -> list[float | None]:
        return [value for link in corners.tolist() for value in (*link, None)]

    links = {"type": "scatter", "mode": "lines", "x": strokes(tree.x), "y": strokes(tree.heights), "hoverinfo": "skip"}
    leaves = {
        "type": "scatter",
        "mode": "markers",
        "x": list(range(len(tree.sizes))),
        "y": [0] * len(tree.sizes),
        "customdata": np.column_stack([tree.sizes, tree.labels]).tolist(),
        "marker": {
            "color": [colour(label) for label in tree.labels],
            "size": (6 + 12 * np.sqrt(tree.sizes / tree.sizes.max())).tolist(),
            "opacity": 1,
        },
        "hovertemplate": "%{customdata[0]:,} rows of group %{customdata[1]}<extra></extra>",
    }
    return chart(
        [links | {"line": {"color": MUTED, "width": 1.3}}, leaves],
        340,
        xaxis=axis(showticklabels=False, showgrid=False),
        yaxis=axis("Distance at which they merge"),
        shapes=[] if tree.cut is None else [marker_line(tree.cut, "cut", upright=False)],
    )
