"""The ways in which a series leaves its course. Each gives evidence that passes 1 where ordinary variation ends."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from untaught.anomaly.series.expected import Expected, trend_width
from untaught.core.arrays import Array, Indices, Matrix, Vector

# These were set on simulated clean series and on labelled public ones: see benchmarks/time_study.py.
DEVIATIONS = 6.0
MEAN_DEVIATIONS = 5.5
TAIL_STEPS = 1.5
SKEWED_STEPS = 3.5  # more, where the noise itself is lopsided, as waiting times are
EXPONENTIAL_SKEW = 0.46  # by Kelly's measure, from the deciles
LONGEST_TAIL = 1000  # readings. In a longer series, what chance brings comes often enough to be routine
UNSURE_CROSSINGS = 6  # a ruler is doubled where the residuals cross their median only so often
MOST_MEASURED = 2**16  # residuals, for a ruler
STRETCHES = 4, 16, 64  # steps
SHIFT_WIDTHS = 8, 32
TIMES = 3  # a value this many times the expected one, or this fraction of it, is looked at as a ratio
LEVELS = 7  # so that one day of the week may have its own


class Shift(NamedTuple):
    """The first step at a new level, and how far that is from the old one."""

    at: int
    size: float
    evidence: float


def reach(residuals: Vector, is_seen: Array, grain: float) -> Vector:
    """The lowest ordinary residual, the middle one, and the highest. `grain` is the least step of the values."""
    seen = residuals[is_seen] if is_seen.any() else residuals
    if len(seen) > MOST_MEASURED:
        seen = seen[np.random.default_rng(0).integers(len(seen), size=MOST_MEASURED)]
    lowest, low, middle, high, highest = np.quantile(seen, [0.1, 0.25, 0.5, 0.75, 0.9])
    sizes = np.abs(seen - middle)
    floor = max(DEVIATIONS * np.quantile(sizes, 0.68), MEAN_DEVIATIONS * sizes.mean(), grain)
    # On each side, an exponential tail through the quartile and the decile.
    skew = abs(highest + lowest - 2 * middle) / (highest - lowest or 1) / EXPONENTIAL_SKEW
    independence = 2 * np.mean(np.diff(residuals > middle))  # 1 where each residual is a fresh draw
    nats = np.log(min(len(seen), LONGEST_TAIL) / 10) + TAIL_STEPS
    nats += SKEWED_STEPS * min(skew, 1) * min(independence, 1) ** 4
    n_steps = nats / np.log(0.25 / 0.1)
    below = middle - lowest + n_steps * (low - lowest)
    above = highest - middle + n_steps * (highest - high)
    return middle + np.array([-max(floor, below), 0, max(floor, above)])


def least_reach(fit: Expected, grain: float) -> float:
    """One step of the values, such as one more of a count, is never news."""
    return 1e-9 if fit.is_logged else 1.5 * grain


def beyond(residuals: Vector, is_seen: Array, grain: float) -> Vector:
    """Each residual as a share of the furthest ordinary one on its side."""
    low, middle, high = reach(residuals, is_seen, grain)
    return np.maximum((residuals - middle) / (high - middle), (residuals - middle) / (low - middle))


def ratios(values: Vector, fit: Expected, is_seen: Array, grain: float) -> Vector:
    """A quiet day made tenfold, or a busy one brought to nothing, may be no large difference beside the others'."""
    if fit.is_logged or values.min() < 0 or np.quantile(fit.values, 0.02) <= 0:
        return np.zeros(len(values))
    logs = np.log((values + grain) / (fit.values.clip(min=0) + grain))
    levels = np.empty(len(logs), np.int64)
    levels[fit.values.argsort()] = np.arange(len(logs)) * LEVELS // len(logs)
    sizes = pl.DataFrame({"size": np.abs(fit.residuals), "level": levels})
    usual = sizes.select(pl.col("size").quantile(0.68).over("level")).to_series().to_numpy()
    by_size = np.abs(fit.residuals) / (4.5 * usual + grain)
    return np.min([np.abs(logs) / np.log(TIMES), beyond(logs, is_seen, 1e-9), by_size], axis=0)


def stretches(fit: Expected, is_seen: Array, grain: float) -> Vector:
    """Several steps that are off together. Each length has its own ruler, as errors may linger."""
    low, _, high = reach(fit.residuals, is_seen, grain)
    # A spike is another test's, and must not make a stretch of its neighbours.
    tame = fit.residuals.clip(low, high) * is_seen
    found = np.zeros(len(is_seen))
    for length in (length for length in STRETCHES if 20 * length <= len(is_seen)):
        means = _running_mean(tame, length)
        # A window that only touches a stretch is off too, but the step at its middle is not.
        most = pl.Series(np.abs(means)).rolling_max(length, center=True, min_samples=1).to_numpy()
        takes_part = _running_mean(tame, length // 8 | 1) * np.sign(means) >= most / 2
        found = np.maximum(found, beyond(means, is_seen, grain / 2) * takes_part)
    return found


def _running_mean(values: Vector, width: int) -> Vector:
    return pl.Series(values).rolling_sum(width, center=True, min_samples=1).to_numpy() / width


def shifts(fit: Expected, is_seen: Array, grain: float) -> Iterator[Shift]:
    """Lasting steps, which the trend would follow."""
    levels = fit.levels
    sums = np.append(0, levels.cumsum())
    for width in (width for width in SHIFT_WIDTHS if 8 * width <= len(levels)):
        medians = pl.Series(levels).rolling_median(width).to_numpy()[width - 1 :]
        evidence = beyond(medians[width:] - medians[:-width], is_seen[width : 1 - width], grain)
        for run in runs_of(evidence > 1):
            places = run + width
            steps = np.abs(sums[places + width] - 2 * sums[places] + sums[places - width]) / width
            at = int(places[steps.argmax()])
            size = float(np.median(levels[at : at + 4 * width]) - np.median(levels[max(at - 4 * width, 0) : at]))
            if abs(size) > steps.max() / 2:
                yield Shift(at, size, float(evidence[run].max()))


def courses(values: Vector, fit: Expected, is_seen: Array, grain: float) -> Matrix:
    """A row each for shifts, spikes and stretches. A shift's evidence lies on the first steps at the new level."""
    least = least_reach(fit, grain)
    spikes = np.maximum(beyond(fit.residuals, is_seen, least), ratios(values, fit, is_seen, grain))
    found = np.array([np.zeros(len(values)), spikes, stretches(fit, is_seen, least)])
    # The ruler is as unsure as the residuals are few, and those that linger count as one.
    is_above = fit.residuals[is_seen] > np.median(fit.residuals[is_seen])
    n_crossings = np.count_nonzero(np.diff(is_above)) if is_above.any() else len(values)
    found /= 1 + UNSURE_CROSSINGS / max(n_crossings, UNSURE_CROSSINGS)
    half = trend_width(len(values)) // 2
    # Near an end the trend is seen from one side, so a series that wanders is further from it.
    wandering = max(1 - 2 * n_crossings / max(np.count_nonzero(is_seen), 1), 0) ** 2
    from_end = np.minimum(np.arange(len(values)), np.arange(len(values))[::-1])
    found /= 1 + 0.7 * wandering * (1 - from_end / half).clip(min=0)
    for at, size, evidence in shifts(fit, is_seen, least):
        near = np.arange(max(at - half, 0), min(at + half, len(values)))
        lasting = np.median(fit.levels[near[near >= at]]) - np.median(fit.levels[near[near < at]])
        if lasting / size < 0.5:  # it is one end of a stretch
            for run in runs_of(np.abs(fit.residuals[near]) > abs(size) / 2, 2):
                if near[run[0]] - 2 <= at <= near[run[-1]] + 2:
                    found[2, near[run]] = np.maximum(found[2, near[run]], evidence)
            continue
        found[0, at : at + 3] = np.maximum(found[0, at : at + 3], evidence)
        # The trend cuts the corners of a step, and what it leaves there is no further news.
        shares = fit.residuals[near] / size * np.where(near < at, -1, 1)
        found[1:, near[(shares > -0.1) & (shares < 0.9)]] /= 3
    return found


def frozen(values: Vector) -> Vector:
    """A run of one value, far longer than such runs are elsewhere."""
    runs = np.append(0, np.diff(values) != 0).cumsum()
    lengths = np.bincount(runs)
    usual = np.quantile(lengths, 0.99, method="lower") if len(lengths) >= 10 else np.inf
    return np.log(lengths[runs]) / np.log(10 * usual - 0.5) * (lengths[runs] > 3 * usual)


def missing(n_missed: Indices) -> Vector:
    """For the steps missed before each reading. Weekends and other gaps that keep coming are routine."""
    routine = np.partition(n_missed, -4)[-4]
    return np.log1p(n_missed) / np.log(3.5 + 4 * routine)


def runs_of(mask: Array, most_apart: int = 1) -> list[Indices]:
    """The places at which `mask` holds, in runs."""
    places = np.flatnonzero(mask)
    return np.split(places, np.flatnonzero(np.diff(places) > most_apart) + 1) if len(places) else []
