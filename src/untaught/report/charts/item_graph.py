"""The items of the best rules, as a graph."""

from collections.abc import Sequence
from textwrap import wrap

from untaught.findings.rules import ItemGraph, Rule
from untaught.report.charts.style import GREY, PALETTE, Chart, axis, chart, plain

LETTERS_A_LINE = 18


def item_chart(graph: ItemGraph, rules: Sequence[Rule]) -> Chart:
    """An arrow runs from each item of an antecedent to the consequent, and is thicker for a surer rule."""
    sizes = [9 + 17 * (count / max(graph.counts)) ** 0.5 for count in graph.counts]
    arrows = [
        {
            "ax": graph.x[start],
            "ay": graph.y[start],
            "x": graph.x[end],
            "y": graph.y[end],
            "axref": "x",
            "ayref": "y",
            "startstandoff": sizes[start] / 2 + 2,
            "standoff": sizes[end] / 2 + 2,
            "arrowhead": 2,
            "arrowwidth": 1 + 1.5 * rules[number].confidence,
            "arrowcolor": GREY if len(rules[number].antecedent) == 1 else PALETTE[1],
            "opacity": 0.8,
        }
        for start, end, number in graph.links
    ]
    pulls = [0.0] * len(sizes)
    for start, end, _ in graph.links:
        pulls[start] += graph.y[end] - graph.y[start]
        pulls[end] += 2 * (graph.y[start] - graph.y[end])  # a name must not hide the head of an arrow
    names = [
        {"x": x, "y": y, "text": _lines(item, LETTERS_A_LINE, 3), "showarrow": False}
        | ({"yanchor": "top", "yshift": -size / 2} if pull > 0 else {"yanchor": "bottom", "yshift": size / 2})
        | {"font": {"size": 11}, "bgcolor": "rgba(255,255,255,0.75)", "borderpad": 0}
        for item, x, y, size, pull in zip(graph.items, graph.x, graph.y, sizes, pulls, strict=True)
    ]
    middles = {
        "x": [(graph.x[start] + graph.x[end]) / 2 for start, end, _ in graph.links],
        "y": [(graph.y[start] + graph.y[end]) / 2 for start, end, _ in graph.links],
        "marker": {"size": 18, "opacity": 0},
        "hovertext": [_lines(rules[number].sentence, 50, 6) for *_, number in graph.links],
    }
    items = {
        "x": list(graph.x),
        "y": list(graph.y),
        "marker": {"size": sizes, "color": PALETTE[0], "opacity": 1},
        "hovertext": [f"{plain(item)}: {count:,}" for item, count in zip(graph.items, graph.counts, strict=True)],
    }
    return chart(
        [{"type": "scatter", "mode": "markers", "hoverinfo": "text", **trace} for trace in (middles, items)],
        min(200 + 22 * len(graph.items), 680),
        xaxis=axis(visible=False, range=[min(graph.x) - 0.5, max(graph.x) + 0.5]),
        yaxis=axis(visible=False, range=[min(graph.y) - 0.4, max(graph.y) + 0.4]),
        annotations=arrows + names,
    )


def _lines(text: str, width: int, most: int) -> str:
    return "<br>".join(map(plain, wrap(text, width, max_lines=most, placeholder="…")))
