"""Columns that keep their proportions: the coordinates of a place, and columns that state one unit.

Scaled alone, a column of slight noise would be as loud as one that holds the groups.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from untaught.core.arrays import Vector
from untaught.features.numbers import FEWEST_IN_ONE_UNIT, Scaling, fit_scaling
from untaught.tables.hints import words_of
from untaught.tables.table import ColumnSpec

Values = Callable[[str], Vector]  # a column's numbers by its name, with NaN for a blank

SHAPE_UNIT = "SD"  # of cells that were divided by their row's standard deviation
MOST_UNEVEN = 100.0  # times: a column that is narrower still is in another unit, whatever its name says
ALIKE = 5.0  # times: up to here, columns whose ranges overlap are taken to measure one kind of thing
MOST_ROWS = 2000
MOST_COMPARED = 100
TIED = 0.2  # a correlation, past what chance gives
TWO_HEAPS = 0.6  # Sarle's bimodality coefficient, which is 5/9 for a flat distribution

_AXES = {
    **{word: ("plane", word) for word in "xyz"},
    **{word: ("grid", word) for word in ("easting", "northing")},
    **dict.fromkeys(("lat", "latitude"), ("globe", "latitude")),
    **dict.fromkeys(("lon", "lng", "long", "longitude"), ("globe", "longitude")),
}
_PLACES = frozenset(
    words_of(
        "pos position coord coords coordinate loc location point centre center centroid start end home pickup dropoff "
        "utm map pixel gaze acc accel gyro mag velocity offset umap tsne"
    )
)
_UNITS = (
    "nm um mm cm m km ft inch inches miles mg g kg lb lbs oz ml ms s sec seconds minutes hours days years "
    "usd eur gbp pct percent px hz kw kwh mv db ppm kcal mph kph"
)
_STATED_UNIT = re.compile(
    rf"(?:[\s_.]|(?-i:(?<=[a-z])(?=[A-Z][A-Za-z])))({_UNITS.replace(' ', '|')})$"
    rf"|[(\[]({_UNITS.replace(' ', '|')}|in|min|h|l|v|°c|°f|[%$£€])[)\]]$",
    re.IGNORECASE,
)


def in_proportion(specs: Sequence[ColumnSpec], values: Values, scalings: Mapping[str, Scaling]) -> dict[str, Scaling]:
    """New scalings for those of the number columns that keep their proportions."""
    found: dict[str, Scaling] = {}
    for stretches in _places(specs, values):
        plain = {name: fit_scaling(values(name)[~np.isnan(values(name))], may_log=False) for name in stretches}
        spreads = [plain[name].spread * stretch for name, stretch in stretches.items()]
        if max(spreads) <= MOST_UNEVEN * min(spreads):
            found |= _together(plain, stretches)
    by_unit = defaultdict(list)
    for spec in specs:
        # A logged column compares ratios, which have no unit.
        if spec.name not in found and not scalings[spec.name].log_knee and (unit := _unit(spec)):
            by_unit[unit].append(spec.name)
    for names in by_unit.values():
        if len(names) >= FEWEST_IN_ONE_UNIT:  # for so many, their reach has already decided
            continue
        widest = max(names, key=lambda name: scalings[name].spread)
        alike = [name for name in names if name == widest or _may_follow(name, widest, values, scalings)]
        if len(alike) > 1:
            found |= _together(scalings, dict.fromkeys(alike, 1.0))
    return found


def _together(scalings: Mapping[str, Scaling], stretches: Mapping[str, float]) -> dict[str, Scaling]:
    """Between them, the columns have the say that they had apart."""
    spreads = np.array([scalings[name].spread * stretch for name, stretch in stretches.items()])
    common = float(np.hypot.reduce(spreads) / np.sqrt(len(spreads)))
    return {name: replace(scalings[name], common_spread=common / stretch) for name, stretch in stretches.items()}


def _places(specs: Sequence[ColumnSpec], values: Values) -> Iterator[dict[str, float]]:
    """The columns of each place or shape, with the length of one step along each."""
    if shape := [spec.name for spec in specs if spec.unit == SHAPE_UNIT]:
        yield dict.fromkeys(shape, 1.0)
    places: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for spec in specs:
        words = re.findall(r"\d+", spec.name) + words_of(spec.name)
        if len(axes := [word for word in words if word in _AXES]) == 1:
            kind, axis = _AXES[axes[0]]
            places[kind, spec.unit, *(word for word in words if word not in _AXES)][axis] = spec.name
    for (kind, _, *others), names in places.items():
        # pandas ends a name that two joined tables share in _x and _y.
        is_joined = kind == "plane" and "z" not in names and names.get("x", "").endswith("_x")
        if len(names) < 2 or (is_joined and _PLACES.isdisjoint(others)):
            continue
        if kind != "globe":
            yield dict.fromkeys(names.values(), 1.0)
        elif np.nanmedian(np.abs(latitudes := values(names["latitude"]))) < 90:
            yield {names["latitude"]: 1.0, names["longitude"]: float(np.cos(np.radians(np.nanmedian(latitudes))))}


def _unit(spec: ColumnSpec) -> str:
    stated = _STATED_UNIT.search(spec.name)
    is_rate = "per" in words_of(spec.name)
    return (spec.unit or (stated[1] or stated[2] if stated and not is_rate else "")).lower()


def _may_follow(name: str, widest: str, values: Values, scalings: Mapping[str, Scaling]) -> bool:
    """A bill's depth and a flipper's length are both in mm, yet the first must be heard if it tells something."""
    own = scalings[name]
    other = scalings[widest]
    if other.spread > MOST_UNEVEN * own.spread:
        return False
    overlaps = abs(own.centre - other.centre) < 2 * (own.spread + other.spread)
    return (overlaps and other.spread <= ALIKE * own.spread) or _is_noise(name, values, scalings)


def _is_noise(name: str, values: Values, scalings: Mapping[str, Scaling]) -> bool:
    """Whether a column is one heap, and follows no other."""
    step = -(-len(values(name)) // MOST_ROWS)
    scaled = {
        each: np.nan_to_num(scalings[each].apply(values(each)[::step]))
        for each in (name, *islice(scalings, MOST_COMPARED))
    }
    own = scaled.pop(name)
    if not own.any() or (np.mean(own**3) ** 2 / np.mean(own**2) + np.mean(own**2) ** 2) / np.mean(own**4) > TWO_HEAPS:
        return False
    return all(abs(np.mean(own * other)) < TIED + 2 / np.sqrt(len(own)) for other in scaled.values())
