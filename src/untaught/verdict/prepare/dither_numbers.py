"""Number columns, with the ties taken out: a rounded value, a heap or a floor would each pass for a group."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from untaught.core.arrays import Array, Vector
from untaught.core.disclosure import FEWEST_SHARING, shared_at
from untaught.features.numbers import Scaling, fit_scaling
from untaught.verdict.prepare.quantiles import normal_scores

FEW_LEVELS = 7
BELL = 0.215  # a Gaussian's deviation, as a share of the span from its 1st to its 99th percentile
MOST_KNOTS = 200
SLIGHTEST_SHIFT = 0.02  # standard deviations. Knots that move no value further would only slow the placing of rows
# a blur of so many spacings leaves a quarter of a percent of a comb's ripple
TEETH_SHARE = 0.1
BLUR = 0.55
MOST_BANDS = 30  # the General Social Survey asks for income in 26
WIDENING = 1.2  # times the step before: those between whole numbers, logged or not, never widen
HOLE = 3.0  # times the steps on both sides


@dataclass(frozen=True)
class NumberMap:
    """Takes a column's values to the middle of where their rows were spread.

    With a `cut`, the column and the next are a cosine and a sine, and the values are their `turns`.
    """

    column: int
    scaling: Scaling
    knots: Vector
    shifts: Vector
    factor: float
    cut: float | None = None

    SHAPES = "knots:k shifts:k"

    def apply(self, rows: Array) -> Array:
        raw = rows[:, self.column] if self.cut is None else turns(rows, self.column, self.cut)
        values = self.scaling.apply(raw.astype(np.float64))
        if len(self.knots):
            values += np.interp(values, self.knots, self.shifts)
        return values[:, None] * self.factor

    @property
    def unit(self) -> float:
        """How much of the column's own unit a coordinate of 1 is; NaN if it is logged."""
        return np.nan if self.scaling.log_knee else self.scaling.spread / self.factor

    def times(self, weight: float) -> "NumberMap":
        return replace(self, factor=float(self.factor * weight))


def turns(rows: Array, column: int, cut: float) -> Vector:
    """The angle of a cosine and the sine after it, in turns from `cut`."""
    return (np.arctan2(rows[:, column + 1], rows[:, column], dtype=np.float64) / (2 * np.pi) - cut).round(9) % 1


def smooth_number(column: int, raw: Vector, rng: Generator, *, may_log: bool) -> tuple[NumberMap, Vector]:
    """The column's map, and its values with each tie spread at random over the stretch that it stands for.

    The column is scaled by its span, so that one with two humps weighs more than one with a single bell.
    """
    scaling = fit_scaling(raw, may_log=may_log)
    scaled = scaling.apply(raw)
    values, level, counts = np.unique(scaled, return_inverse=True, return_counts=True)
    low, high = np.quantile(scaled, [0.01, 0.99], method="nearest")
    tied = len(values) < len(raw)
    if not tied or len(values) == 1:
        factor = 1 / ((high - low) or 1.0)
        return NumberMap(column, scaling, np.empty(0), np.empty(0), factor), scaled * factor
    if high == low:
        low, high = values[[0, -1]]
    say = scaled.clip(low, high).std() / (high - low)
    steps, step_of, sizes = np.unique(_blurred(scaled, values, counts, rng), return_inverse=True, return_counts=True)
    shares = ((sizes.cumsum() - sizes)[step_of] + rng.random(len(raw)) * sizes[step_of]) / len(raw)
    if len(values) <= FEW_LEVELS or (len(values) <= MOST_BANDS and _are_bands(raw)):
        spread = normal_scores(shares)
        say = min(say, BELL)
    else:
        spread = _spread_ties(steps, sizes, shares)
    spread[np.lexsort((spread, level))] = np.sort(spread)  # a blur must not change the order of the rows
    middles = np.bincount(level, spread) / counts
    factor = say / spread.clip(*np.quantile(spread, [0.01, 0.99])).std()
    if np.abs(middles - values).max() * factor < SLIGHTEST_SHIFT * say:
        return NumberMap(column, scaling, np.empty(0), np.empty(0), float(factor)), spread * factor
    marks = np.linspace(0, 1, MOST_KNOTS)
    kept = np.unique(np.r_[np.searchsorted(counts.cumsum(), marks * len(raw)), np.round(marks * (len(values) - 1))])
    kept = np.unique((kept[:, None] + [-1, 0, 1]).clip(0, len(values) - 1)).astype(int)
    knots = np.unique(shared_at(values.repeat(counts), counts.cumsum()[kept] - 1))  # a model keeps no rare value
    shifts = np.interp(knots, values, middles - values)
    return NumberMap(column, scaling, knots, shifts, float(factor)), spread * factor


def _are_bands(raw: Vector) -> bool:
    """Whether a few values, each common, lie at uneven steps with no hole among them, as the answers on a form do.

    Those steps are the form's, so only their order says anything about the rows.

    >>> sizes = np.array([1, 10, 20, 100, 500, 1000, 5000, 10_000])
    >>> tuple(_are_bands(each.repeat(50)) for each in (sizes, np.log(np.arange(8) + 0.1), np.r_[:4, 20:24]))
    (True, False, False)
    """
    values, counts = np.unique(raw, return_counts=True)
    steps = np.diff(values)
    has_hole = steps[1:-1] >= HOLE * np.maximum(steps[:-2], steps[2:])  # the first and last band may be open-ended
    widens = steps[1:] >= WIDENING * steps[:-1]
    is_common = sliding_window_view(counts, 3).min(axis=1) >= FEWEST_SHARING  # a count's tail skips values by chance
    return bool((widens & is_common).any() and not has_hole.any())


def _blurred(scaled: Vector, values: Vector, counts: Array, rng: Generator) -> Vector:
    """Where some rows are rounded more coarsely than others, their values stand out like the teeth of a comb.

    Nothing finer than the teeth can be trusted, so all rows are blurred by about their spacing. Floors, caps and
    heaps far above the teeth stay as they are.
    """
    beside = (counts[:-2] + counts[2:]) / 2
    teeth = 1 + np.flatnonzero(counts[1:-1] > 1.3 * beside + 2 * np.sqrt(beside) + 1.5)
    if len(teeth) < 3 or counts[teeth].sum() < TEETH_SHARE * counts[1:-1].sum():
        return scaled
    places = (values[teeth[1:]] + values[teeth[:-1]]) / 2
    gaps = np.log(np.diff(values[teeth]))
    trend = np.polyfit(places, gaps, 1)  # on a logged column the teeth close up
    blurred = rng.normal(scaled, BLUR * np.exp(np.polyval(trend, scaled).clip(gaps.min(), gaps.max())))
    staying = counts > 4 * np.sort(counts[teeth])[-2]
    for end, inward in ((0, 1), (-1, -1)):
        if counts[end] > counts[teeth[end]]:
            blurred = values[end] + inward * abs(blurred - values[end])
            staying[end] = True
    return np.where(np.isin(scaled, values[staying]), scaled, blurred)


def _spread_ties(values: Vector, counts: Array, shares: Vector) -> Vector:
    """A position for each row, from its share of the rows below it.

    A tied value gets a cell as wide as the local rounding step. A heap gets as much more room as makes it no denser
    than its surroundings. A heap at either end runs out as a tail.
    """
    gaps = np.diff(values)
    halves = np.minimum(gaps, _running_median(gaps, "edge")) / 2
    lows, highs = values + (counts > 1) * np.array([-np.r_[halves[0], halves], np.r_[halves, halves[-1]]])
    usual = _running_median(counts, "reflect")
    heaped = counts > usual + 2.5 * np.sqrt(usual) + 3
    ambient = np.where(heaped, usual, counts)
    edges = np.c_[lows, highs].ravel()
    below = np.c_[ambient.cumsum() - ambient, ambient.cumsum()].ravel()
    reach = np.clip(counts[heaped], 10, max(10, ambient.sum() / 6))
    window = (below[::2] + ambient / 2)[heaped] + np.array([-reach, reach])
    window = window.clip(0, ambient.sum())
    room = np.zeros(len(values))
    room[heaped] = (counts - ambient)[heaped] * (
        np.diff(np.interp(window, below, edges), axis=0) / np.diff(window, axis=0)
    )[0]
    edges += np.c_[room.cumsum() - room, room.cumsum()].ravel() - room.sum() / 2
    ends = np.c_[counts.cumsum() - counts, counts.cumsum()].ravel() / len(shares)
    spread = np.interp(shares, ends, edges)
    floor, cap = counts[[0, -1]] * heaped[[0, -1]] / len(shares)
    if floor:
        _run_out(spread, shares, ends, edges, floor, 1 - floor - cap)
    if cap:
        spread = -_run_out(-spread, 1 - shares, 1 - ends[::-1], -edges[::-1], cap, 1 - floor - cap)
    return spread


def _run_out(spread: Vector, shares: Vector, ends: Vector, edges: Vector, pile: float, rest: float) -> Vector:
    """Lay a floor's `pile`, and the rows next to it, out as a Gaussian tail that meets the others at their density."""
    step = min(max(pile, 10 / len(shares)), rest / 3)
    anchor, further = np.interp([pile + step, pile + 2 * step], ends, edges)
    in_tail = shares < pile + step
    mass = min(pile + step, 0.5)
    top = normal_scores(np.array(mass))
    deviation = np.exp(-(top**2) / 2) / np.sqrt(2 * np.pi) * (pile + step) / mass * (further - anchor) / step
    spread[in_tail] = anchor + deviation * (normal_scores(shares[in_tail] * mass / (pile + step)) - top)
    return spread


def _running_median(values: Array, padding: str) -> Vector:
    padded = np.pad(values, 2, "edge") if padding == "edge" else np.pad(values, 2, "reflect")
    return np.sort(sliding_window_view(padded, 5), axis=1)[:, 2].astype(np.float64)
