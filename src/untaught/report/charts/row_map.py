"""The map of the rows, and the other ways to colour it."""

from typing import Any

import numpy as np

from untaught.findings.groups import Group
from untaught.findings.pictures import Colouring, RowMap
from untaught.report.charts.map_names import topic_names
from untaught.report.charts.style import GREY, PALETTE, Chart, axis, chart, colour, plain

MOST_TRACES = 200  # smaller groups share the last one
RING = "#000000"
SYMBOLS = ("circle", "diamond", "square", "triangle-up")


def map_chart(row_map: RowMap, slices: tuple[Group, ...], noun: str) -> Chart:
    """A trace for each group; its `meta` is the group's number, by which a card finds it."""
    lines = "".join(f"<br>{plain(name, 30)}: %{{customdata[{at}]}}" for at, name in enumerate(row_map.cells, 2))
    shown = ([plain(cell, 30) for cell in cells] for cells in row_map.cells.values())
    hover = list(zip(row_map.rows.tolist(), row_map.labels.tolist(), *shown, strict=True))
    size, opacity = (9, 0.85) if len(hover) < 200 else (7, 0.75) if len(hover) < 1500 else (4.5, 0.6)
    home = f", {noun} %{{customdata[1]}}" if slices else ""
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "meta": label,
            "name": _trace_name(label, slices) if slices else "Rows",
            "x": row_map.x[members].tolist(),
            "y": row_map.y[members].tolist(),
            "customdata": [hover[at] for at in members],
            "hovertemplate": f"<b>Row %{{customdata[0]:,}}</b>{home}{lines}<extra></extra>",
            "marker": {"color": colour(label), "size": size, "opacity": opacity, "symbol": _symbol(label)}
            | _rings(row_map.is_unusual[members], size),
        }
        for label, members in _traces(row_map).items()
    ]
    x, y = (axis(title, showticklabels=False, showgrid=False, fixedrange=False) for title in row_map.axes)
    names = {"annotations": topic_names(row_map, slices)} if row_map.has_topics else {}
    height = 680 if names else 480
    return chart(traces, height, xaxis=x, yaxis=y | {"scaleanchor": "x"}, plot_bgcolor="#f7f8fa", **names)


def colourings(row_map: RowMap) -> list[dict[str, Any]]:
    """For each column, its values trace by trace and the colour axis that shows them."""
    traces = _traces(row_map).values()
    return [
        {
            "column": colouring.column,
            "values": [_six_digits(colouring.values[members]) for members in traces],
            "axis": _colour_axis(colouring),
        }
        for colouring in row_map.colourings
    ]


def _six_digits(values: np.ndarray) -> list[float]:
    """Enough for a colour, and short in the page. Most columns repeat a few values."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([float(f"{value:.6g}") for value in distinct.tolist()])[places].tolist()


def _traces(row_map: RowMap) -> dict[int, np.ndarray]:
    labels = np.minimum(row_map.labels, MOST_TRACES)
    return {int(label): np.flatnonzero(labels == label) for label in np.unique(labels)}


def _trace_name(label: int, slices: tuple[Group, ...]) -> str:
    names = {each.id: each.name for each in slices} | {MOST_TRACES: "Others"}
    return plain(names.get(label, "In no group"), 40)


def _symbol(label: int) -> str:
    return SYMBOLS[max(label, 0) // len(PALETTE) % len(SYMBOLS)]


def _rings(is_unusual: np.ndarray, size: float) -> dict[str, Any]:
    """Unusual rows are larger, and ringed: a map may well draw them in the midst of the others."""
    if not is_unusual.any():
        return {}
    return {"size": (size + 4 * is_unusual).tolist(), "line": {"color": RING, "width": (2 * is_unusual).tolist()}}


def _colour_axis(colouring: Colouring) -> dict[str, Any]:
    bar: dict[str, Any] = {"thickness": 12, "outlinewidth": 0}
    if not colouring.levels:
        known = colouring.values[np.isfinite(colouring.values)]
        low, high = np.quantile(known, [0.01, 0.99]).tolist() if len(known) else (0, 1)
        low, high = colouring.limits or (low, high)
        return {"colorscale": "Viridis", "colorbar": bar} | ({"cmin": low, "cmax": high} if high > low else {})
    names = [plain(name, 24) for name in colouring.levels[: len(PALETTE)]]
    names += ["the rest"] * (len(colouring.levels) > len(PALETTE))
    scale = [[(at + end) / len(names), (*PALETTE, GREY)[at]] for at in range(len(names)) for end in (0, 1)]
    bar |= {"tickvals": list(range(len(names))), "ticktext": names, "len": min(1, 0.09 * len(names) + 0.05)}
    return {"colorscale": scale, "cmin": -0.5, "cmax": len(names) - 0.5, "colorbar": bar}
