"""Whether new rows still resemble the training rows and, if not, in what way.

Every comparison is of two shares. A change must be both beyond chance and large enough to matter: chance alone would
cry wolf over a few rows, and significance alone over a million.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Vector
from untaught.core.days import spelled
from untaught.core.messages import Message
from untaught.core.wording import clipped, counted, listed, number, percent, with_unit
from untaught.findings.model_use import Change, ColumnComparison, Drift
from untaught.model.drift.reference import BLANK, FIRST_MARK, LANDMARKS, ODD, Baseline, BinCounts
from untaught.model.label_map import LabelMap
from untaught.tables.parse.words import quoted
from untaught.tables.plain import place_name
from untaught.tables.table import ColumnSpec

CHANCE = 0.05  # a loose bound on false alarms over all comparisons together
LARGE_GAP = 0.1  # between two shares; in a bell, a shift of a quarter of a standard deviation
# a rare thing counts sooner, if it has become many times more or less common
SMALL_GAP = 0.02
MANY_TIMES = 3
MOST_STRAYS = 2  # so few odd rows are anomalies, however small the batch, and no change in the rest
# Training rows vouch for themselves, so fresh ones are more often in no group, or unusual.
OUTSIDER_GAP = 0.25
FEW_ROWS = 50
LEAST_UNIT_FACTOR = 1.5
N_LEVELS_SHOWN = 3


class Judge:
    """Compares shares of the old rows and the new. Chance is shared out among `n_questions`."""

    def __init__(self, n_questions: int) -> None:
        self._n_questions = n_questions

    def gaps(self, old: Any, n_old: Any, new: Any, n_new: Any) -> Vector:
        """For each pair of counts the new share less the old, or 0 where that is chance or trivial.

        With a row of counts for each of several columns, each row is a question of its own.
        """
        old = np.atleast_1d(old).astype(np.float64)
        new = np.atleast_1d(new).astype(np.float64)
        if not old.size:
            return old
        before = old / np.maximum(n_old, 1)
        now = new / np.maximum(n_new, 1)
        pooled = (old + new) / np.maximum(n_old + n_new, 1)
        # Chernoff's bound: counts as uneven as these have a chance of at most exp(-surprise).
        surprise = n_old * _divergence(before, pooled) + n_new * _divergence(now, pooled)
        gaps = now - before
        rarest = np.minimum(np.minimum(before, now), 1 - np.maximum(before, now))
        matters = np.abs(gaps) >= np.clip((MANY_TIMES - 1) * rarest, SMALL_GAP, LARGE_GAP)
        matters &= (np.abs(gaps) * n_new > MOST_STRAYS) & (n_old > 0)
        return np.where(matters & (surprise > np.log(self._n_questions * old.shape[-1] / CHANCE)), gaps, 0)


def _divergence(shares: Vector, pooled: Vector) -> Vector:
    own = np.array([shares, 1 - shares]).clip(1e-300)
    other = np.array([pooled, 1 - pooled]).clip(1e-300)
    return (own * np.log(own / other)).sum(axis=0)


def compare_columns(
    judge: Judge, baseline: Baseline, census: BinCounts, specs: Sequence[ColumnSpec]
) -> Iterator[tuple[ColumnComparison, list[Change]]]:
    """Each column then and now, and its changes."""
    by_name = {spec.name: spec for spec in specs}
    n_old = baseline.n_rows
    n_new = census.n_rows
    odd_gaps = judge.gaps(baseline.counts[:, :FIRST_MARK], n_old, census.counts[:, :FIRST_MARK], n_new).tolist()
    n_numbers = np.c_[n_old - baseline.counts[:, :FIRST_MARK].sum(axis=1), census.n_numbers]
    number_gaps = judge.gaps(
        baseline.counts[:, FIRST_MARK:], n_numbers[:, :1], census.counts[:, FIRST_MARK:], n_numbers[:, 1:]
    )
    for at, name in enumerate(baseline.columns):
        spec = by_name[name]
        old = baseline.counts[at]
        new = census.counts[at]
        changes = list(_odd_cells(odd_gaps[at], spec, old, n_old, new, n_new, list(census.unseen[at])))
        if spec.has_labels:
            levels = baseline.levels[at]
            filled = (n_old - old[BLANK], n_new - new[BLANK])
            marks = old[FIRST_MARK:][: len(levels)], new[FIRST_MARK:][: len(levels)]
            gaps = judge.gaps(marks[0], filled[0], marks[1], filled[1])
            changes += _level_changes(spec, levels, gaps, marks[0], filled[0], marks[1], filled[1])
            places = sorted({*range(min(len(levels), N_LEVELS_SHOWN)), *_largest(gaps)})
            then, now = ([(clipped(levels[place], 24), own[place]) for place in places] for own in marks)
            shown = [
                _level_shares(then, filled[0]),
                _level_shares(now + _new_levels(census.unseen[at], new[ODD]), filled[1]),
            ]
        else:
            filled = n_numbers[at].tolist()
            landmarks = baseline.landmarks[at], census.sketches[at, LANDMARKS]
            gaps = number_gaps[at]
            # New rows come from a part of the old period, or after it. Only dates before it are a change.
            if gaps[0] > 0 if spec.role == "date" else gaps.any():
                changes.append(_number_change(spec, gaps, *landmarks, new[FIRST_MARK:] / filled[1]))
            shown = [_typical(spec, own) if n else "no values" for own, n in zip(landmarks, filled, strict=True)]
        yield ColumnComparison(name, shown[0], shown[1], bool(changes)), changes


def has_other_period(judge: Judge, baseline: Baseline, census: BinCounts, dates: Sequence[str]) -> bool:
    """Whether one of the columns of `dates` has moved on. Groups that rest on it then have other shares as well."""
    places = [at for at, name in enumerate(baseline.columns) if name in dates]
    old = baseline.counts[places, FIRST_MARK:].ravel()
    return bool(judge.gaps(old, baseline.n_rows, census.counts[places, FIRST_MARK:].ravel(), census.n_rows).any())


def compare_slices(judge: Judge, label_map: LabelMap, counts: Indices) -> Iterator[Change]:
    """`counts` are the new rows of each label."""
    n_old = int(label_map.sizes.sum())
    n_new = int(counts.sum())
    if (gaps := judge.gaps(label_map.sizes, n_old, counts, n_new)).any():
        moves = [
            f"{label_map.noun} {label_map.numbers[at]} holds {_shares(counts[at] / n_new, label_map.sizes[at] / n_old)}"
            for at in _largest(gaps)
        ]
        yield Change(
            None, "shares", f"The {label_map.noun}s' shares have moved: {'; '.join(moves)}.", np.abs(gaps).max()
        )


def compare_outsiders(judge: Judge, words: str, old: int, n_old: int, new: int, n_new: int) -> Iterator[Change]:
    """Rows that the model does not know what to do with. `words` end the sentence "More rows ..."."""
    if (gap := float(judge.gaps(old, n_old, new, n_new)[0])) >= OUTSIDER_GAP:
        yield Change(None, "outsiders", f"More rows {words}: {_shares(new / n_new, old / n_old)}.", gap)


def drift_from(changes: Sequence[Change], columns: Sequence[ColumnComparison], n_old: int, n_new: int) -> Drift:
    """The verdict. Columns come before what follows from them, and the largest change first."""
    changes = sorted(changes, key=lambda change: (change.column is None, -change.size))
    old = "the rows that the model was fitted on"
    if not changes:
        caution = f" With only {counted(min(n_old, n_new), 'row')}, none but a large change would show."
        sentence = f"The new rows resemble {old}.{caution * (min(n_old, n_new) < FEW_ROWS)}"
    else:
        names = list(dict.fromkeys(clipped(change.column) for change in changes if change.column is not None))
        sentence = f"The new rows no longer resemble {old}{f': they differ in {listed(names)}' if names else ''}."
    advice = Message(
        "Check that the file was made in the same way. If the change is real, fit again, with {like} for groups."
    )
    ordered = tuple(sorted(columns, key=lambda column: not column.changed))
    return Drift(bool(changes), sentence, advice if changes else None, n_old, tuple(changes), ordered)


def _odd_cells(
    gaps: list[float], spec: ColumnSpec, old: Indices, n_old: int, new: Indices, n_new: int, unseen: Sequence[str]
) -> Iterator[Change]:
    name = clipped(spec.name)
    blank, odd = gaps
    if blank:
        text = f"{name} is blank or unreadable in {_shares(new[BLANK] / n_new, old[BLANK] / n_old)}."
        yield Change(spec.name, "blanks", text, abs(blank))
    if odd > 0 and spec.has_labels:
        examples = listed([quoted(level) for level in unseen[:N_LEVELS_SHOWN]])
        text = (
            f"{name} has a value that the model never saw in {percent(new[ODD] / n_new)} of rows, such as {examples}."
        )
        yield Change(spec.name, "new levels", text, odd)
    elif odd and spec.stand_in is not None:
        text = f"{name} is {spec.stand_in:g} in {_shares(new[ODD] / n_new, old[ODD] / n_old)}."
        yield Change(spec.name, "levels", text, abs(odd))


def _level_changes(
    spec: ColumnSpec, levels: Sequence[str], gaps: Vector, old: Indices, n_old: int, new: Indices, n_new: int
) -> Iterator[Change]:
    if gaps.any():
        moves = [f"{quoted(levels[at])} in {_shares(new[at] / n_new, old[at] / n_old)}" for at in _largest(gaps)]
        yield Change(
            spec.name,
            "levels",
            f"{clipped(spec.name)} {'has' if spec.role == 'set' else 'is'} {'; '.join(moves)}.",
            np.abs(gaps).max(),
        )


def _number_change(spec: ColumnSpec, gaps: Vector, old: Array, new: Array, up_to: Vector) -> Change:
    opening = {"text": "The length of ", "vector": "The distance from the average "}
    name = opening.get(spec.role, "") + clipped(spec.name)
    size = float(np.abs(gaps).max())
    figures = f"{_typical(spec, new)}, against {_typical(spec, old)} before"
    if spec.role == "number" and (factor := _factor(old, new)):
        times = f"{number(factor, factor)} times" if factor > 1 else f"1/{number(1 / factor, 1 / factor)} of"
        return Change(
            spec.name, "units", f"{name} is about {times} what it was: {figures}. Has its unit changed?", size
        )
    if spec.period:  # a circle has no higher and no lower
        return Change(spec.name, "shift", f"{name} has moved round its cycle.", size)
    beyond = float(up_to[0] + 1 - up_to[-1])
    if (gaps[0] or gaps[-1]) and size <= 1.5 * beyond < 0.75:
        return Change(
            spec.name, "range", f"{name} lies well beyond its earlier range in {percent(beyond)} of rows.", size
        )
    if min(gaps.max(), -gaps.min()) > size / 2:
        how = "more" if gaps[gaps != 0][0] > 0 else "less"
        return Change(spec.name, "spread", f"{name} is {how} spread out: {figures}.", size)
    lower, higher = {"date": ("earlier", "later")}.get(spec.role, ("lower", "higher"))
    return Change(spec.name, "shift", f"{name} is {lower if gaps.max() == size else higher}: {figures}.", size)


def _factor(old: Vector, new: Vector) -> float | None:
    """What all values were multiplied by, if that explains both where they lie and how far they spread."""
    at = 2 if old[2] else -1
    if not old[at] or not (factor := float(new[at] / old[at])) > 0 or max(factor, 1 / factor) < LEAST_UNIT_FACTOR:
        return None
    # A few rows say little of the spread, but a mere shift leaves it as it was.
    stretch = float(np.ptp(new) / np.ptp(old)) if np.ptp(old) and np.ptp(new) else factor
    return factor if abs(np.log(stretch / factor)) < abs(np.log(factor)) / 2 else None


def _typical(spec: ColumnSpec, landmarks: Array) -> str:
    """The median, and the range that holds nine in ten."""
    low, _, median, _, high = landmarks.tolist()
    if spec.role == "date":
        texts = [spelled(day, high - low) for day in (low, median, high)]
    elif spec.period:
        texts = [place_name(spec, place) for place in (low, median, high)]
    else:
        spread = min((high - low) / 3, abs(median) or np.inf) or None
        texts = [number(value, spread) for value in (low, median, high)]
        texts[1] = with_unit(texts[1], "characters" if spec.role == "text" else spec.unit)
    return texts[1] if texts[0] == texts[2] else f"{texts[1]} ({texts[0]} to {texts[2]})"


def _new_levels(unseen: Mapping[str, int], n_unseen: int) -> list[tuple[str, int]]:
    named = [(f"{clipped(level, 24)} (new)", count) for level, count in list(unseen.items())[:N_LEVELS_SHOWN]]
    n_others = n_unseen - sum(count for _, count in named)
    return [*named, ("other new values", n_others)] if n_others > 0 else named


def _level_shares(counts: Sequence[tuple[str, int]], n_filled: int) -> str:
    return ", ".join(f"{level}: {percent(count / n_filled)}" for level, count in counts if n_filled) or "no values"


def _largest(gaps: Array) -> list[int]:
    return [at for at in np.argsort(-np.abs(gaps), kind="stable")[:2].tolist() if gaps[at]]


def _shares(now: float, before: float) -> str:
    return f"{percent(now)} of rows, against {percent(before)} before"
