"""Whether labels or numbers lie on a scale or go round a circle."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.arrays import Vector
from untaught.core.errors import OptionError
from untaught.core.messages import Example, Message
from untaught.core.wording import clipped, listed
from untaught.tables.parse import cycles
from untaught.tables.parse.labels import level_finder
from untaught.tables.parse.scales import FEWEST_STEPS, counted_places, is_no_answer, scale_places
from untaught.tables.parse.steps import with_places
from untaught.tables.parse.words import quoted
from untaught.tables.table import ColumnSpec
from untaught.tables.wishes import Wish

MOST_STEPS = 40  # ages in bands of five years make about twenty
STRAY_SHARE = 0.02  # of the cells: typing errors and a rare "Other" do not undo a scale
MOST_STRAYS = 3
MOST_SHOWN = 7


def scaled_labels(spec: ColumnSpec, counts: Counter[str], dtype: pl.DataType, wish: Wish) -> ColumnSpec | None:
    """The spec of a category that is an ordered or a cyclic column. `counts` are those of its levels."""
    if wish.order:
        return _in_given_order(spec, wish)
    is_asked = wish.role in ("ordered", "cyclic")
    if not is_asked and not FEWEST_STEPS <= len(spec.levels) <= MOST_STEPS and dtype != pl.Enum:
        return None
    answers = [level for level in spec.levels if not is_no_answer(level)]
    answers.sort(key=lambda level: -counts[level])
    n_answers = sum(counts[level] for level in answers)
    if not is_asked and 2 * n_answers < counts.total():
        return None
    for n_kept in range(len(answers), max(len(answers) - MOST_STRAYS - 1, 0), -1):
        if sum(counts[level] for level in answers[n_kept:]) > STRAY_SHARE * n_answers:
            break
        if found := _scaled(spec, sorted(answers[:n_kept]), dtype, wish):
            return found
    if not is_asked:
        return None
    raise OptionError(
        'The order of the labels in "{name}" is not known. Give it, as in {roles:{name}={role}:{labels}}.',
        name=spec.name,
        role=wish.role,
        labels=",".join(clipped(level, 20) for level in answers[:3]) + ",..." * (len(answers) > 3),
    )


def _scaled(spec: ColumnSpec, labels: list[str], dtype: pl.DataType, wish: Wish) -> ColumnSpec | None:
    is_asked = wish.role in ("ordered", "cyclic")
    if len(labels) < FEWEST_STEPS and not is_asked:
        return None
    dial, round_places = cycles.find_dial(labels) or (None, {})
    if dial and wish.role != "ordered":
        has_fine_points = any(place % 2 for place in round_places.values())
        if is_asked or dial.noun != "direction" or has_fine_points or cycles.names_direction(spec.name):
            return with_places(replace(spec, role="cyclic", period=float(len(dial.names))), round_places)
    places = _stored_order(spec, labels, dtype) or scale_places(labels)
    if is_asked:
        places = places or round_places or counted_places(labels)
        places = places or (_in_turn(labels) if len(labels) < FEWEST_STEPS else None)
    if not places:
        return None
    if wish.role == "cyclic":
        return with_places(replace(spec, role="cyclic", period=wish.period or float(len(places))), places)
    return with_places(replace(spec, role="ordered"), places)


def _in_turn(labels: list[str]) -> dict[str, float]:
    return {label: float(at) for at, label in enumerate(dict.fromkeys(labels), 1)}


def _stored_order(spec: ColumnSpec, labels: list[str], dtype: pl.DataType) -> Mapping[str, float]:
    """That of a Polars enum or an ordered pandas categorical, with the steps that no row has."""
    if not isinstance(dtype, pl.Enum):
        return {}
    levels = map(level_finder(spec.levels), dtype.categories)
    return _in_turn([level for level in levels if level and not is_no_answer(level)])


def _in_given_order(spec: ColumnSpec, wish: Wish) -> ColumnSpec:
    level = level_finder(spec.levels)
    order = [level(label) or label for label in wish.order]
    if left_out := [each for each in spec.levels if each not in order and not is_no_answer(each)]:
        raise OptionError(
            'The order that {roles} gives for "{name}" lacks {labels}. List every label; put | between them if one '
            "holds a comma.",
            name=spec.name,
            labels=listed([quoted(label) for label in left_out]),
        )
    role = "cyclic" if wish.period else "ordered"
    return with_places(replace(spec, role=role, period=wish.period), _in_turn(order))


def period_of(spec: ColumnSpec, ordered: Vector, wish: Wish) -> float:
    """After how much these sorted numbers come round again; 0 if they do not."""
    if wish.period or not len(ordered):
        return wish.period or float(wish.role == "cyclic")
    least = float(ordered[0])
    most = float(ordered[-1])
    is_asked = wish.role == "cyclic"
    if spec.is_clock and least >= 0 and most <= cycles.HOURS and (is_asked or not cycles.names_duration(spec.name)):
        return cycles.HOURS
    period = cycles.named_period(spec.name, least, most, is_asked)
    if period or not is_asked:
        return period or 0.0
    if period := cycles.customary_period(least, most, bool((ordered == np.floor(ordered)).all())):
        return period
    raise OptionError(
        'The period of "{name}" is not known. Give it, as in {roles:{name}=cyclic:24} for hours.', name=spec.name
    )


def scale_note(spec: ColumnSpec) -> Message:
    """What an ordered or a cyclic column's note opens with."""
    if not spec.places:
        return Message("Times of day." if spec.is_clock else f"Numbers that come round after {spec.period:g}.")
    opening = "Labels that go round" if spec.period else "An ordered scale"
    return Message("{opening}{steps}.", opening=opening, steps=shown_steps(spec))


def shown_steps(spec: ColumnSpec) -> Example:
    """The levels in order, after a colon."""
    steps = [clipped(level, 30) for level in spec.levels]
    steps = steps if len(steps) <= MOST_SHOWN else [*steps[:3], "...", steps[-1]]
    return Example(": {steps}", steps=(", " if spec.period else " < ").join(steps))
