"""The map of the rows, as a Plotly figure."""

import math
from textwrap import wrap
from typing import Any

import numpy as np

from untaught.core.wording import with_unit
from untaught.findings.groups import Group
from untaught.findings.pictures import Colouring, RowMap
from untaught.report.charts.map_names import topic_names
from untaught.report.charts.style import INK, PALETTE, Chart, axis, chart, colour, plain

MOST_TRACES = 200  # smaller groups share the last one
LINE = 60  # characters, on hover
RING = "#000000"
SYMBOLS = ("circle", "diamond", "square", "triangle-up")


def map_chart(row_map: RowMap, slices: tuple[Group, ...], noun: str) -> Chart:
    """A trace for each group; its `meta` is the group's number, and a point's `customdata` begins with its row's."""
    columns = row_map.cells | {
        each.column: _cells(each) for each in row_map.colourings if each.column in row_map.hovered
    }
    lines = "".join(f"<br>{plain(name, 30)}: %{{customdata[{at}]}}" for at, name in enumerate(columns, 2))
    shown = (map(_wrapped, cells) for cells in columns.values())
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
    names = {"annotations": [_note(*name) for name in topic_names(row_map, slices)]} if row_map.has_topics else {}
    height = 680 if names else 480
    return chart(traces, height, xaxis=x, yaxis=y | {"scaleanchor": "x"}, plot_bgcolor="#f7f8fa", **names)


def _cells(colouring: Colouring) -> list[str]:
    def spelled(value: float) -> str:
        return (
            colouring.levels[int(value)]
            if colouring.levels
            else with_unit(f"{value:.{7 if abs(value) < 1e7 else 15}g}", colouring.unit)
        )

    return [colouring.blank if math.isnan(value) else spelled(value) for value in colouring.values.tolist()]


def _wrapped(cell: str) -> str:
    """Plotly breaks no line by itself."""
    return "<br>".join(map(plain, wrap(cell, LINE))) if len(cell) > LINE else plain(cell)


def _note(x: float, y: float, text: str) -> dict[str, Any]:
    font = {"size": 11, "color": INK}
    return {"x": x, "y": y, "text": plain(text), "showarrow": False, "font": font, "bgcolor": "#ffffffb3"}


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
