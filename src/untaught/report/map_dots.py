"""What the page needs to paint the map, to colour it, and to find and list its rows."""

from typing import Any

import numpy as np

from untaught.core.wording import number, with_unit
from untaught.findings.pictures import Colouring
from untaught.findings.whole import Findings
from untaught.report.charts.map_names import topic_names
from untaught.report.charts.style import GREY, PALETTE
from untaught.report.packing import packed

STEPS = 100_000  # across the map: a hundredfold zoom still parts what the pixels can
SCALE_ENDS = (0.01, 0.99)  # quantiles, so that one typo does not take all the colours


def map_dots(findings: Findings) -> dict[str, Any]:
    """The page paints the dots itself: as shapes of a chart, 50,000 would take seconds to follow each click."""
    row_map = findings.map
    assert row_map
    step = (max(np.ptp(row_map.x), np.ptp(row_map.y)) or 1) / STEPS
    names = topic_names(row_map, findings.slices) if row_map.has_topics else []
    return {
        "x": packed(np.round(row_map.x / step)),
        "y": packed(np.round(row_map.y / step)),
        "rows": packed(row_map.rows),
        "labels": packed(row_map.labels),
        "ringed": np.flatnonzero(row_map.is_unusual),
        "isSample": len(row_map.rows) < findings.n_rows,
        "names": [{"x": float(x / step), "y": float(y / step), "text": text} for x, y, text in names],
        "noun": findings.slice_noun if findings.slices else None,
        "cells": list(row_map.cells.items()),
        "hovered": row_map.hovered,
        "colourings": [_colouring(each) for each in row_map.colourings],
        "palette": PALETTE,
        "grey": GREY,
    }


def _colouring(colouring: Colouring) -> dict[str, Any]:
    return {
        "column": colouring.column,
        "values": packed(colouring.values),
        "levels": colouring.levels,
        "pattern": with_unit("{}", colouring.unit),
        "blank": colouring.blank,
        "scale": _scale(colouring) if colouring.is_ordered else None,
    }


def _scale(colouring: Colouring) -> dict[str, Any] | None:
    """The values at the ends of the colours, and their words. An end that takes further values says so."""
    known = colouring.values[np.isfinite(colouring.values)]
    if not len(known):
        return None
    low, high = colouring.limits or np.quantile(known, SCALE_ENDS, method="nearest").tolist()
    if low == high or colouring.levels:
        low, high = float(known.min()), float(known.max())
    if colouring.levels:
        return {"low": low, "high": high, "ends": [colouring.levels[0], colouring.levels[-1]]}
    first, last = (with_unit(number(end, (high - low) / 10 or 1), colouring.unit) for end in (low, high))
    ends = [first + " or less" * bool(known.min() < low), last + " or more" * bool(known.max() > high)]
    return {"low": low, "high": high, "ends": ends}
