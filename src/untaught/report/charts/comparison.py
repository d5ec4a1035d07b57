"""The gain over one model for all, fold by fold."""

from untaught.findings.segment_models import Comparison
from untaught.report.charts.style import GREY, INK, Chart, axis, chart, marker_line, plain


def gain_chart(comparison: Comparison) -> Chart:
    """For each rival, a dot a fold, and under them the mean with its interval."""
    base = comparison.models["global"].by_fold
    traces = []
    names = []
    rivals = [(model, model.gain) for model in comparison.models.values() if model.gain]
    for place, (model, gain) in enumerate(rivals):
        by_fold = [own - other for own, other in zip(model.by_fold, base, strict=True)]
        dots = {"type": "scatter", "mode": "markers"}
        reach = {"array": [gain.high - gain.value], "color": INK, "width": 0, "thickness": 3}
        traces += [
            dots
            | {"x": by_fold, "y": [place] * len(by_fold), "marker": {"color": GREY, "size": 8, "opacity": 0.8}}
            | {"hovertemplate": "one fold: %{x:+.3f}<extra></extra>"},
            dots
            | {"x": [gain.value], "y": [place + 0.2], "error_x": reach, "marker": {"color": INK, "size": 11}}
            | {"hovertemplate": f"{gain.text}<extra></extra>"},
        ]
        above = {"x": 0, "xref": "paper", "xanchor": "left", "showarrow": False, "bgcolor": "#ffffffcc"}
        names.append(above | {"y": place - 0.25, "text": plain(model.title)})
    return chart(
        traces,
        230,
        xaxis=axis(f"Gain in {comparison.measure}", rangemode="tozero"),
        yaxis=axis(visible=False, range=[len(rivals) - 0.5, -0.5]),
        shapes=[marker_line(0, "no gain")],
        annotations=names,
        margin={"l": 24, "r": 24, "t": 24, "b": 10},
    )
