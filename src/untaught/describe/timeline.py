"""Each slice's share of the rows over time."""

from statistics import NormalDist

import numpy as np
import polars as pl

from untaught.core.arrays import NOISE, Labels, Vector
from untaught.findings.topics import Timeline, Trend
from untaught.tables.table import Column

UNITS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
MOST_PERIODS = 24
ALPHA = 0.01  # the chance of any trend among slices that have none
FEWEST_FOR_TREND = 10  # rows, from which a mean of ranks is near enough to normal


def timeline_of(column: Column, labels: Labels) -> Timeline | None:
    """By the shortest unit that gives few enough periods. None where the rows with a slice all lie in one."""
    is_known = column.values.is_not_null().to_numpy() & (labels != NOISE)
    dates = column.values.filter(is_known).cast(pl.Date)
    for unit, step in UNITS.items():  # noqa: B007
        starts = dates.dt.truncate(step)
        if starts.n_unique() <= MOST_PERIODS:
            break
    periods = starts.unique().sort()
    if len(periods) < 2:
        return None
    counts = np.zeros((labels.max() + 1, len(periods)))
    np.add.at(counts, (labels[is_known], periods.search_sorted(starts).to_numpy()), 1)
    sizes = counts.sum(axis=0)
    return Timeline(
        column.spec.name,
        unit,
        tuple(periods.dt.to_string()),
        tuple(sizes.astype(int).tolist()),
        tuple(map(tuple, (counts / sizes).round(4).tolist())),
        _trends(dates.rank().to_numpy(), labels[is_known], len(counts)),
    )


def _trends(ranks: Vector, labels: Labels, n_slices: int) -> tuple[Trend, ...]:
    """Whether a slice's rows are later or earlier than the rest, by Wilcoxon's test with Bonferroni's correction."""
    sizes = np.bincount(labels, minlength=n_slices)
    excess = np.bincount(labels, ranks - ranks.mean(), n_slices)
    errors = np.sqrt(ranks.var(ddof=1) * sizes * (1 - sizes / len(ranks)))
    is_clear = (np.abs(excess) > -NormalDist().inv_cdf(ALPHA / 2 / n_slices) * errors) & (sizes >= FEWEST_FOR_TREND)
    return tuple(
        "" if not clear else "rising" if later else "falling" for clear, later in zip(is_clear, excess > 0, strict=True)
    )
