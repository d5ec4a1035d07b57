"""What every chart shares."""

from functools import lru_cache
from html import escape
from typing import Any

from untaught.core.wording import clipped

Chart = dict[str, Any]

# The first seven are Okabe and Ito's and the rest Paul Tol's, all chosen to stay apart for colour-blind readers.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d6c91c"),
    *("#332288", "#882255", "#999933", "#44aa99", "#aa4499"),
)
INK = "#1c2430"
MUTED = "#5b6675"
GRID = "#e6e9ee"
GREY = "#aab2bd"
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'


def colour(label: int) -> str:
    """A group's colour, the same in every chart and card. Noise is grey."""
    return GREY if label < 0 else PALETTE[label % len(PALETTE)]


@lru_cache(maxsize=1024)  # a category's cells repeat
def plain(text: str, most: int = 80) -> str:
    """Users' text for a chart. Plotly renders tags and fills in %{...}, so neither may get through."""
    return escape(clipped(text, most), quote=False).replace("%{", "%&#123;")


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    """An axis in the report's style; `title` may hold users' text."""
    name = {"text": plain(title), "font": {"size": 12, "color": MUTED}, "standoff": 8}
    return {"title": name, "gridcolor": GRID, "zeroline": False, "automargin": True, "fixedrange": True, **settings}


def chart(traces: list[dict[str, Any]], height: int = 300, **layout: Any) -> Chart:
    """A chart in the report's style."""
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#fff", "align": "left", "font": {"family": FONT, "color": INK}},
    }
    return {"data": traces, "layout": shared | layout}


def marker_line(at: float, text: str, *, upright: bool = True) -> dict[str, Any]:
    """A dashed line across the whole chart, as a layout shape."""
    along, across = ("x", "y") if upright else ("y", "x")
    label = {"text": plain(text), "textangle": 0, "yanchor": "bottom", "font": {"size": 11, "color": MUTED}}
    return {
        "type": "line",
        f"{along}0": at,
        f"{along}1": at,
        f"{across}0": 0,
        f"{across}1": 1,
        f"{across}ref": "paper",
        "line": {"color": MUTED, "width": 1, "dash": "dash"},
        "label": label | ({"textposition": "end", "xanchor": "center"} if upright else {"textposition": "start"}),
    }
