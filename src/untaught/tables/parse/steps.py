"""Labels that have places on a scale or round a circle. Any other label, such as "Don't know", is a blank."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from untaught.core.disclosure import is_hashed
from untaught.core.errors import InputError
from untaught.core.messages import Message
from untaught.core.wording import counted, listed
from untaught.tables.parse.cycles import find_dial
from untaught.tables.parse.evidence import LEAST_UNREAD, Evidence, Reckoning
from untaught.tables.parse.labels import Spellings, level_finder, replaced
from untaught.tables.parse.saved import with_rare_levels
from untaught.tables.parse.scales import is_no_answer, scale_places
from untaught.tables.parse.words import quoted, such_as
from untaught.tables.table import ColumnSpec

MOST_NEW_LABELS = 200  # a column with more is no scale, and looking each up would be slow


def with_places(spec: ColumnSpec, places: Mapping[str, float]) -> ColumnSpec:
    """`spec` with these levels, from low to high."""
    levels = tuple(sorted(places, key=places.__getitem__))
    return replace(spec, levels=levels, places=tuple(places[level] for level in levels))


def completed(spec: ColumnSpec, spellings: Collection[str]) -> ColumnSpec:
    """`spec` with the names of its hashed levels, and with the steps of its scale that no earlier row had."""
    named = {level: place for level, place in zip(spec.levels, spec.places, strict=True) if not is_hashed(level)}
    spec = with_rare_levels(spec, spellings)
    new = {label for label in map(level_finder(spec.levels), spellings) if label and label not in spec.levels}
    answers = sorted(label for label in new if not is_no_answer(label))
    found = {label: _place_among(label, named, spec.period) for label in answers[:MOST_NEW_LABELS]}
    added = {label: place for label, place in found.items() if place is not None}
    return with_places(spec, dict(zip(spec.levels, spec.places, strict=True)) | added)


def settle(name: str, seen: Evidence, spec: ColumnSpec) -> tuple[ColumnSpec, Reckoning]:
    """What `spec` makes of these cells."""
    spellings = {str(spelling): count for spelling, count in seen.counts.items()}
    spec = completed(spec, spellings)
    level = level_finder(spec.levels)
    labels = {spelling: label for spelling in spellings if (label := level(spelling))}
    others = sorted(spelling for spelling, label in labels.items() if label not in spec.levels)
    strays = [spelling for spelling in others if not is_no_answer(spelling)]
    n_read = seen.total(labels) - seen.total(others)
    if seen.total(strays) >= LEAST_UNREAD and not n_read:
        raise InputError(
            f'Column "{name}" held the steps of a scale before, and has only cells like {quoted(strays[0])} now. '
            "Check that it is the same column."
        )
    remark = Message(
        "{cells} with no place on the scale{examples} taken as missing.",
        cells=counted(seen.total(others), "cell"),
        examples=such_as(listed([quoted(spelling) for spelling in others])),
    )
    return spec, Reckoning((remark,) if others else (), n_read)


def convert(spellings: Spellings, levels: Collection[str]) -> pl.Series:
    """The labels, each spelled as its level is."""
    level = level_finder(tuple(levels))
    labels = {spelling: level(spelling) for spelling in spellings.counts}
    return replaced(spellings.cells, {own: label if label in levels else None for own, label in labels.items()})


def _place_among(label: str, known: Mapping[str, float], period: float) -> float | None:
    """Between its neighbours, or a step beyond the end. It depends on no other new label."""
    if period:
        found = find_dial([*known, label]) or find_dial([label])
        return found[1][label] if found and len(found[0].names) == period else None
    if not (steps := scale_places([*known, label])):
        return None
    order = sorted(known, key=steps.__getitem__)
    if order != list(known):  # the order was the user's own
        return None
    below = [known[each] for each in order if steps[each] <= steps[label]]
    above = [known[each] for each in order if steps[each] >= steps[label]]
    return (below[-1] + above[0]) / 2 if below and above else below[-1] + 1 if below else above[0] - 1
