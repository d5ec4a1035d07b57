"""Columns kept out of the clustering and compared across the groups, to show whether they are of any use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.core.days import spelled
from untaught.core.errors import InputError, OptionError
from untaught.core.seeds import generator
from untaught.core.wording import clipped, number, percent, with_unit
from untaught.dataset.row_weights import effective_size
from untaught.features.coders import measurements
from untaught.features.levels import MISSING, fit_levels
from untaught.findings.groups import Estimate, Group, Outcome
from untaught.metrics.clusters import members_of
from untaught.steps.draft import Draft
from untaught.tables.plain import HAS, LabelSpec, place_name, plain_columns, quietest_place, unrolled
from untaught.tables.table import Column, ColumnSpec

ALPHA = 0.01
N_SHUFFLES = 1999
MOST_LEVELS = 100  # rarer ones are tested as one
Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Measure:
    """A number for each row, NaN where it is missing. For a category it is 1 or 0, and its mean is a share.

    Of a category with more than two levels, `levels` has each row's, or -1.
    """

    column: str
    name: str
    values: Vector
    is_share: bool
    unit: str = ""
    circle: ColumnSpec | None = None  # of a cyclic column, whose `values` are unrolled
    weights: Vector | None = None
    levels: Labels | None = None
    is_date: bool = False
    subjects: Indices | None = None

    def moments(self, rows: Any) -> tuple[float, float, float]:
        """How many independent, equal rows these are worth, their mean, and their variance about it."""
        n, mean, variance = _moments(self.values[rows], None if self.weights is None else self.weights[rows])
        return max(n / self.design_effect(rows), min(n, 2)), mean, variance

    def design_effect(self, rows: Any) -> float:
        """Kish's: how many of these rows are worth one, as those of a subject are alike."""
        if self.subjects is None:
            return 1.0
        sizes = np.unique_counts(self.subjects[rows][~np.isnan(self.values[rows])]).counts
        return 1 + self._intraclass_correlation * float(sizes @ (sizes - 1)) / max(int(sizes.sum()), 1)

    @cached_property
    def _intraclass_correlation(self) -> float:
        """Over all pairs of rows of one subject, and from 0 to 1."""
        assert self.subjects is not None
        is_known = ~np.isnan(self.values)
        offsets = self.values[is_known] - self.values[is_known].mean()
        sizes, sums = (np.bincount(self.subjects[is_known], each) for each in (None, offsets))
        if_equal = sizes @ (sizes - 1) * offsets.var()
        return float(np.clip((sums @ sums - offsets @ offsets) / if_equal, 0, 1)) if if_equal else 0.0

    def estimate(self, rows: Any = slice(None)) -> Estimate | None:
        """Wilson's interval for a share, and Student's for a mean. None for under two values."""
        n, mean, variance = self.moments(rows)
        if round(n, 9) < 2:
            return None
        if self.is_share:
            return share_estimate(round(mean * n, 9), n)
        from scipy.special import stdtrit

        reach = float(stdtrit(n - 1, 0.975) * np.sqrt(variance / (n - 1)))
        if self.circle:
            shown, low, high = (place_name(self.circle, value) for value in (mean, mean - reach, mean + reach))
            mean %= self.circle.period
            return Estimate(mean, mean - reach, mean + reach, f"{shown} ({low} to {high})")
        printed = spelled if self.is_date else number
        shown, low, high = (printed(value, 4 * reach) for value in (mean, mean - reach, mean + reach))
        return Estimate(mean, mean - reach, mean + reach, f"{with_unit(shown, self.unit)} ({low} to {high})")


def _moments(values: Vector, weights: Vector | None) -> tuple[float, float, float]:
    """Weighted rows are worth Kish's number or, where the heavy ones lie far out, what linearisation gives."""
    is_known = ~np.isnan(values)
    values = values[is_known]
    weights = None if weights is None else weights[is_known]
    if not (n := len(values) if weights is None else effective_size(weights)):
        return 0, 0.0, 0.0
    mean = float(np.average(values, weights=weights))
    squares = np.square(values - mean)
    variance = float(np.average(squares, weights=weights))
    if weights is not None and variance:
        n = min(n, variance * weights.sum() ** 2 / (np.square(weights) @ squares))
    return n, mean, variance


def share_estimate(count: float, n: float) -> Estimate:
    """The share that `count` is of `n`, with Wilson's interval."""
    share = count / n
    middle = (count + Z**2 / 2) / (n + Z**2)
    reach = Z * float(np.sqrt(count * (1 - share) + Z**2 / 4)) / (n + Z**2)
    low = max(round(middle - reach, 12), 0.0)
    high = min(round(middle + reach, 12), 1.0)
    return Estimate(share, low, high, f"{percent(share)} ({percent(low)} to {percent(high)})")


def held_out(outcomes: Sequence[str]) -> dict[str, str]:
    """What `open_dataset` must keep out for `add_outcome`."""
    return dict.fromkeys(outcomes, "Kept out of the clustering, to be compared across its result.")


def add_outcome(draft: Draft, outcomes: Sequence[str]) -> Draft:
    """Compare the columns `outcomes` across the groups and the segments."""
    if not outcomes:
        return draft
    dataset = draft.dataset
    columns = {dataset.held_out[name].spec.name: dataset.held_out[name] for name in outcomes}
    subjects = dataset.design.units
    measures = [replace(measure_of(each), weights=dataset.row_weights, subjects=subjects) for each in columns.values()]
    findings = draft.findings
    groups = with_outcomes(findings.groups or (), draft.placed["group"], *measures)
    segments = findings.segments and with_outcomes(findings.segments, draft.placed["segment"], *measures)
    noun = findings.slice_noun
    judged = tuple(judge_outcome(measure, draft.placed[noun], noun) for measure in measures)
    return draft.add(groups=groups, segments=segments, outcome=judged[0], outcomes=judged)


def measure_of(column: Column) -> Measure:
    """The mean of numbers, dates or a scale; the share of the rarer of two labels or, of many, of the commonest."""
    spec = column.spec
    name = clipped(column.spec.name)
    plain = plain_columns([column], 1)
    if not plain or column.values.count() < 2:
        raise OptionError(
            'The outcome "{column}" must hold numbers, dates or categories. {note} '
            "To use it anyway, pass {roles:{column}=number} or {roles:{column}=category}.",
            column=spec.name,
            note=spec.note,
        )
    if spec.role in ("number", "date"):
        return Measure(spec.name, f"mean {name}", measurements(column), False, spec.unit, is_date=spec.role == "date")
    if spec.role == "ordered":
        ends = f"{spec.places[0]:g} is {clipped(spec.levels[0])}, {spec.places[-1]:g} is {clipped(spec.levels[-1])}"
        return Measure(spec.name, f"mean {name} ({ends})", measurements(column), False)
    if spec.written_as == "number":
        places = measurements(column)
        values = unrolled(places, spec.period, quietest_place(places, spec.period))
        return Measure(spec.name, f"mean {name}", values, False, circle=spec)
    if isinstance(label := plain[0].spec, LabelSpec):
        has = plain[0].values.eq_missing(HAS).cast(float).to_numpy()
        return Measure(spec.name, f"share whose {name} has {clipped(label.label)}", has, True)
    levels = [level for level in fit_levels(column.values, pool_rare=False).names if level != MISSING]
    level = levels[1] if len(levels) == 2 else levels[0]
    has_level = (column.values == level).cast(float).to_numpy()
    measure = Measure(spec.name, f"share with {name} = {clipped(level)}", has_level, True)
    if len(levels) <= 2:
        return measure
    codes = column.values.replace_strict(levels, range(len(levels)), default=-1).to_numpy()
    return replace(measure, levels=np.minimum(codes, MOST_LEVELS))


def with_outcomes(groups: tuple[Group, ...], labels: Labels, *measures: Measure) -> tuple[Group, ...]:
    """The same groups, each with its estimates."""
    described = []
    for group, members in zip(groups, members_of(labels), strict=True):
        estimates = {each.column: found for each in measures if (found := each.estimate(members))}
        described.append(replace(group, outcome=estimates.get(measures[0].column), outcomes=estimates))
    return tuple(described)


def judge_outcome(measure: Measure, labels: Labels, noun: str) -> Outcome:
    """Whether the outcome differs between the groups by more than chance, at 1%."""
    overall = measure.estimate()
    if overall is None:
        raise InputError(f'The outcome "{measure.column}" has fewer than two values to compare.')
    if measure.levels is None:
        explained, p_value = _analysis_of_variance(measure, labels)
    else:
        explained, p_value = _independence_test(_cross_table(measure, measure.levels, labels))
    name = clipped(measure.column)
    sentence = f"The {noun}s do not differ in {name} by more than chance would give."
    if p_value < ALPHA:
        sentence = f"The {noun}s differ in {name} beyond chance, and explain {percent(explained)} of its variation."
    return Outcome(measure.column, measure.name, overall, sentence, measure.is_date)


def _analysis_of_variance(measure: Measure, labels: Labels) -> tuple[float, float]:
    """The share of variance between the groups, and the p-value of the F test."""
    from scipy.special import fdtrc

    moments = np.array([measure.moments(members) for members in members_of(labels)]).reshape(-1, 3)
    sizes, means, variances = moments[moments[:, 0] > 0].T
    if not (1 < len(sizes) < sizes.sum() and np.nanmax(measure.values) > np.nanmin(measure.values)):
        return 0.0, 1.0
    between = sizes @ np.square(means - np.average(means, weights=sizes))
    left = sizes @ variances / (sizes @ variances + between) if between else 1.0
    freedom = len(sizes) - 1, sizes.sum() - len(sizes)
    return 1 - left, fdtrc(*freedom, (1 - left) / max(left, 1e-300) * freedom[1] / freedom[0])


def _cross_table(measure: Measure, levels: Labels, labels: Labels) -> Array:
    """Counts of groups by levels, with no empty row or column. A group's weights add up to its effective size."""
    rows = []
    for members in members_of(labels):
        known = members[levels[members] >= 0]
        own = np.ones(len(known)) if measure.weights is None else measure.weights[known]
        if own.any():
            size = effective_size(own) / measure.design_effect(known)
            rows.append(np.bincount(levels[known], own, MOST_LEVELS + 1) * size / own.sum())
    table = np.rint(rows).astype(np.int64).reshape(-1, MOST_LEVELS + 1)
    return table[table.any(axis=1)][:, table.any(axis=0)]


def _independence_test(table: Array) -> tuple[float, float]:
    """Goodman and Kruskal's tau, and the p-value of Pearson's statistic among tables with the same margins.

    The tables are drawn, as the chi-squared law fails where levels are rare.
    """
    if min(table.shape) < 2:
        return 0.0, 1.0
    totals = table.sum(axis=0)
    sizes = table.sum(axis=1)
    random = generator(0)
    undrawn = np.repeat(totals[:, None], N_SHUFFLES, axis=1)
    by_chance = np.zeros(N_SHUFFLES)
    for size in sizes:
        places = np.full(N_SHUFFLES, size)
        others = undrawn.sum(axis=0)
        for level, total in enumerate(totals):
            others -= undrawn[level]
            drawn = random.hypergeometric(undrawn[level], others, places)
            undrawn[level] -= drawn
            places -= drawn
            by_chance += drawn**2 / (size * total)
    squares = table**2 / sizes[:, None]
    n_as_large = np.count_nonzero(by_chance >= (squares / totals).sum() * (1 - 1e-12))
    alike = (totals**2).sum() / table.sum()
    return (squares.sum() - alike) / (table.sum() - alike), (1 + n_as_large) / (1 + N_SHUFFLES)
