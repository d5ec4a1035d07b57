"""A column's lines in the profile table, and the test of each cell against chance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.arrays import NOISE, Array, Indices, Labels, Matrix, Vector
from untaught.core.days import spelled
from untaught.core.wording import number, percent, with_unit
from untaught.describe.compare_columns import MOST_MEASURED, typical_spread
from untaught.features.coders import measurements, stand_ins
from untaught.features.levels import MISSING, OTHER
from untaught.findings.profile import ProfileLine, Statistic
from untaught.tables.plain import place_name, quietest_place, unrolled
from untaught.tables.table import Column

LOPSIDED = 0.2  # of the mean distance from the median: with the mean farther off than this, the median is given too
FAR = 20  # typical spreads from the median: one such value can move a small slice's mean
DAYS_A_YEAR = 365.2425
MOST_MONTHS = 24  # a longer span goes by years


@dataclass(frozen=True)
class Slices:
    """Each row's slice, or -1 for none, and its weight. A slice or a level of under `fewest` rows is not shown.

    Rows that depend on each other are worth fewer: `design_effect` times fewer, at worst.
    """

    labels: Labels
    n: int
    weights: Vector | None = None
    design_effect: float = 1.0
    fewest: int = 1
    counts_blanks: bool = True  # in the rows that a level's share is of

    @cached_property
    def bins(self) -> Indices:
        """The labels, with the rows in no slice last."""
        return np.where(self.labels < 0, self.n, self.labels).astype(np.intp)

    @cached_property
    def members(self) -> list[Indices]:
        """Each bin's rows."""
        return [np.flatnonzero(self.labels == label) for label in (*range(self.n), NOISE)]

    @cached_property
    def is_hidden(self) -> Array:
        """Which slices get no figures."""
        return np.array([len(rows) < self.fewest for rows in self.members[:-1]])

    def sums(self, values: Vector) -> Matrix:
        """By bin, the sums of 1, x and x² over the known values: first by weight, and then by squared weight."""
        sums = []
        for rows in self.members:
            own = values[rows]
            if (is_blank := np.isnan(own)).any():
                rows, own = rows[~is_blank], own[~is_blank]
            if self.weights is None:
                sums.append([len(own), own.sum(), np.square(own).sum()] * 2)
            else:
                weights = self.weights[rows]
                sums.append([(each * power).sum() for each in (weights, weights**2) for power in (1, own, own**2)])
        return np.array(sums, float).T

    def level_sums(self, codes: Indices, n_levels: int) -> list[Matrix]:
        """`sums` for being at each level."""
        cells = codes * (self.n + 1) + self.bins
        first = np.bincount(cells, self.weights, n_levels * (self.n + 1)).reshape(n_levels, -1)
        second = first if self.weights is None else np.bincount(cells, self.weights**2, first.size).reshape(first.shape)
        return [
            np.array([first.sum(axis=0), own, own, second.sum(axis=0), squared, squared], float)
            for own, squared in zip(first, second, strict=True)
        ]


@dataclass(frozen=True)
class Figures:
    """A line that has yet to be judged: `scores` has each slice's z against the other rows."""

    line: ProfileLine
    scores: Vector

    def judged(self, critical_value: float) -> ProfileLine:
        """The line with its marks."""
        marks = np.sign(self.scores) * (np.abs(self.scores) > critical_value)
        return replace(self.line, marks=tuple(marks.astype(int).tolist()))


def column_figures(column: Column, slices: Slices, most_levels: int) -> list[Figures]:
    """Means, medians or shares, as suits the column. Past `most_levels`, the rarer levels are pooled."""
    spec = column.spec
    if spec.written_as == "category":
        return _level_figures(column, slices, most_levels)
    if spec.role == "set":
        held = {label: column.values.list.contains(label) for label in spec.levels[:most_levels]}
        return [
            _share(spec.name, label, slices.sums(has.cast(float).to_numpy()), slices)
            for label, has in held.items()
            if has.sum() >= slices.fewest
        ]
    figures = list(_averages(column, slices))
    if spec.stand_in is not None:
        figures.append(_share(spec.name, f"{spec.stand_in:g}", slices.sums(stand_ins(column).astype(float)), slices))
    if column.values.has_nulls():
        figures.append(_share(spec.name, MISSING, slices.sums(column.values.is_null().cast(float).to_numpy()), slices))
    return figures


def period_figures(column: Column, slices: Slices) -> list[Figures]:
    """For dates, the share in each month or year."""
    months = column.values.dt.truncate("1mo")
    is_short = np.nanmax(days := measurements(column)) - np.nanmin(days) < MOST_MONTHS * DAYS_A_YEAR / 12
    periods = months.dt.strftime("%Y-%m" if is_short else "%Y")
    levels = periods.drop_nulls().unique().sort().to_list()
    return _shares(column.spec.name, periods, levels, slices)


def _level_figures(column: Column, slices: Slices, most_levels: int) -> list[Figures]:
    """A scale's levels keep their order, and a category's go from the commonest."""
    spec = column.spec
    commonest = column.tally.sort("count", "label", descending=[True, False]).head(most_levels)
    levels = [level for level, count in commonest.rows() if count >= slices.fewest]
    if spec.places:
        levels = [level for level in spec.levels if level in levels]
    rest = {OTHER: len(levels) < len(column.tally), MISSING: column.values.has_nulls()}
    return _shares(spec.name, column.values, levels, slices, *(name if is_any else "" for name, is_any in rest.items()))


def _shares(
    name: str, values: pl.Series, levels: list[str], slices: Slices, other: str = "", blank: str = ""
) -> list[Figures]:
    """Of each level and, if they are given a name, of the `other` levels and of the `blank` cells."""
    codes = values.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int64).fill_null(len(levels))
    sums = slices.level_sums((codes + values.is_null()).to_numpy(), len(levels) + 2)
    if not slices.counts_blanks:
        for own in sums[:-1]:
            own[[0, 3]] -= sums[-1][[1, 4]]
    named = zip((*levels, other, blank), sums, strict=True)
    return [_share(name, level, own, slices) for level, own in named if level]


def _averages(column: Column, slices: Slices) -> Iterator[Figures]:
    """The mean, after the median if a long tail or a typo parts the two. Dates have only their median."""
    spec = column.spec
    values = measurements(column)
    if spec.period:
        values = unrolled(values, spec.period, quietest_place(values, spec.period))
    known = values[~is_blank] if (is_blank := np.isnan(values)).any() else values
    if len(known) < slices.fewest:
        return
    some = known[:: -(-len(known) // MOST_MEASURED)]
    middle = float(np.median(some))
    spread = typical_spread(some)

    def printed(value: float) -> str:
        if spec.role == "date":
            return spelled(value, spread)
        return place_name(spec, value) if spec.period else with_unit(number(value, spread), spec.unit)

    reach = max(known.max() - middle, middle - known.min())
    unit = 2.0 ** np.frexp(reach)[1]  # no square overflows in it, and no mean is rounded by it
    sums = slices.sums((values - middle) / unit)
    means = _means(sums) * unit + middle
    is_lopsided = abs(means[0] - middle) > LOPSIDED * np.abs(some - middle).mean()
    is_lopsided |= reach > FAR * spread
    if spec.role == "date" or (is_lopsided and not spec.period):
        medians = np.array([_median(values, slices.weights, rows) for rows in (slice(None), *slices.members[:-1])])
        sides = slices.sums(np.sign(values - medians[0]))  # Mood's test, with ties counting for neither side
        figures = _figures(spec.name, None, "median", medians, sides, slices, printed)
        agrees = np.sign(figures.scores) == np.sign(medians[1:] - medians[0])
        figures = replace(figures, scores=figures.scores * agrees)
        yield _restated(figures, lambda days: 1970 + days / DAYS_A_YEAR) if spec.role == "date" else figures
    if spec.role != "date":
        figures = _figures(spec.name, None, "mean", means, sums, slices, printed)
        yield _restated(figures, lambda place: place % spec.period) if spec.period else figures


def _restated(figures: Figures, convert: Callable[[float], float]) -> Figures:
    line = figures.line
    values = tuple(map(convert, line.values))
    return replace(figures, line=replace(line, total=convert(line.total), values=values, is_quantity=False))


def _median(values: Vector, weights: Vector | None, rows: Indices | slice) -> float:
    own = values[rows]
    is_known = ~np.isnan(own)
    if weights is None:
        return float(np.median(own[is_known])) if is_known.any() else np.nan
    weights = weights[rows][is_known]
    return float(np.quantile(own[is_known], 0.5, weights=weights, method="inverted_cdf")) if weights.any() else np.nan


def _share(name: str, level: str, sums: Matrix, slices: Slices) -> Figures:
    return _figures(name, level, "share", _means(sums), sums, slices, percent)


def _means(sums: Matrix) -> Vector:
    """Of all rows, and then of each slice."""
    with np.errstate(invalid="ignore"):
        return np.append(sums[1].sum() / sums[0].sum(), sums[1, :-1] / sums[0, :-1])


def _figures(
    name: str,
    level: str | None,
    measure: Statistic,
    values: Vector,
    sums: Matrix,
    slices: Slices,
    printed: Callable[[float], str],
) -> Figures:
    """`values` are those of all rows and of each slice, and `sums` those of what is tested."""
    total, *own = np.where([False, *slices.is_hidden], np.nan, values).tolist()
    scores, effects = _against_the_rest(sums) * ~slices.is_hidden
    texts = tuple("" if np.isnan(value) else printed(value) for value in (total, *own))
    line = ProfileLine(name, level, measure, total, tuple(own), (), texts, tuple(effects.tolist()))
    return Figures(line, scores / np.sqrt(slices.design_effect))


def _against_the_rest(sums: Matrix) -> Matrix:
    """For each slice, Welch's z against the other rows, and how many standard deviations it lies from all rows.

    Each side's variance is at least that of all rows. So neither a rare level nor one far value passes for a
    difference, as they would by either variance alone.
    """
    whole = sums.sum(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        centre = whole[1] / whole[0]
        variance = whole[2] / whole[0] - centre**2

        def mean_and_error(own: Matrix) -> tuple[Vector, Vector]:
            mean = own[1] / own[0]
            scatter = own[5] - 2 * mean * own[4] + mean**2 * own[3]
            return mean, np.maximum(scatter, variance * own[3]) / own[0] ** 2

        mean, error = mean_and_error(sums[:, :-1])
        rest_mean, rest_error = mean_and_error(whole - sums[:, :-1])
        found = np.array([(mean - rest_mean) / np.sqrt(error + rest_error), (mean - centre) / np.sqrt(variance)])
    return np.where(np.isfinite(found), found, 0.0)
