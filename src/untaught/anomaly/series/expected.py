"""What a series would have been at each step: its trend, and its season if it has one."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.anomaly.episodes import DAY
from untaught.core.arrays import Vector

CYCLES = 9  # the nearest ones, from which the season is taken
FEWEST_CYCLES = 3.5
CALENDAR = DAY, 7 * DAY, 365.25 * DAY
LONGEST_WINDOW = 8192  # steps, for the trend
MOST_SEARCHED = 2**16  # steps, for a period
LEAST_GAIN = 0.9  # a season must bring the mean error down to this share
LEAST_OWN_GAIN = 0.97  # and to this share of what its mean over a cycle leaves


@dataclass(frozen=True)
class Expected:
    """`residuals` are the values less `values`, or on a log scale. `period` is in steps, and 1 for no season."""

    values: Vector
    residuals: Vector
    levels: Vector  # the residuals with the trend left in
    period: int
    is_logged: bool = False


def expected(values: Vector, step: float) -> Expected:
    """On a log scale where the noise grows with the level, or is lopsided, and logs cure that."""
    plain = _decomposed(values, step)
    if values.min() > 0 and _unevenness(plain) > 0.4:
        logged = _decomposed(np.log(values), step)
        if _unevenness(logged) < 0.25:
            return Expected(np.exp(logged.values), logged.residuals, logged.levels, logged.period, is_logged=True)
    return plain


def trend_width(n_steps: int) -> int:
    """The steps from which the trend is taken. What lasts for half as many becomes the trend."""
    return min(max(n_steps // 4, 15), LONGEST_WINDOW)


def running_median(values: Vector, width: int) -> Vector:
    """Over the `width` values around each, or as many of those as there are."""
    return pl.Series(values).rolling_median(width | 1, center=True, min_samples=1).to_numpy()


def _decomposed(values: Vector, step: float) -> Expected:
    trend = _trend(values)
    best = 1
    season = np.zeros(len(values))
    for period in _periods(values - trend, step):
        other = _season(values - trend, period)
        # Nearby cycles also follow a series that only wanders, but then their mean does as well.
        level = pl.Series(other).rolling_mean(period, center=True, min_samples=1).to_numpy()
        own, *rivals = (np.abs(values - trend - each).mean() for each in (other, season, level))
        if own < LEAST_GAIN * rivals[0] and own < LEAST_OWN_GAIN * rivals[1]:
            best = period
            season = other
    if best > 1:  # a median of values that swing with the season is unsteady, so the trend is taken again without it
        trend = _trend(values - season)
        season = _season(values - trend, best)
    return Expected(trend + season, values - trend - season, values - season, best)


def _trend(values: Vector) -> Vector:
    """A parabola first, as a running median lags at both ends."""
    places = np.linspace(-1, 1, len(values))
    size = len(values) // 8
    blocks = np.linspace(0, len(values) - size, 8).astype(np.int64)[:, None] + np.arange(size)
    curve = np.polyval(np.polyfit(places[blocks].mean(axis=1), np.median(values[blocks], axis=1), 2), places)
    width = trend_width(len(values))
    stride = max(width // 512, 1) | 1
    rest = running_median((values - curve)[::stride], width // stride)
    return curve + np.interp(places, places[::stride], rest)


def _periods(values: Vector, step: float) -> list[int]:
    """Those of the calendar, and the lag of the highest peak of the autocorrelation."""
    some = values[-MOST_SEARCHED:]
    tame = some.clip(*np.quantile(some, [0.02, 0.98]))
    lags = np.fft.irfft(np.abs(np.fft.rfft(tame - tame.mean(), 2 * len(some))) ** 2)[: len(some) // 4 + 2]
    is_peak = lags - np.minimum.accumulate(lags) > 0.2 * lags[0]
    found = {round(seconds / step) for seconds in CALENDAR} | {int((lags * is_peak).argmax())}
    return sorted(period for period in found if 2 <= period <= len(values) / FEWEST_CYCLES)


def _season(values: Vector, period: int) -> Vector:
    """The median of the same phase in the nearest other cycles."""
    n_cycles = -(-len(values) // period)
    places = np.arange(n_cycles * period)
    cycles = values[np.where(places < len(values), places, places - 2 * period)].reshape(n_cycles, period)
    n_near = min(CYCLES, n_cycles)
    own = np.arange(n_cycles)[:, None]
    near = (own - n_near // 2).clip(0, n_cycles - n_near) + np.arange(n_near)
    others = cycles.T.take(near[near != own].reshape(n_cycles, -1), axis=1)  # by phase, cycle and other cycle
    others.sort()
    return ((others[..., (n_near - 2) // 2] + others[..., (n_near - 1) // 2]) / 2).T.ravel()[: len(values)]


def _unevenness(fit: Expected) -> float:
    """How lopsided the bulk of the residuals is, or how much it widens with the expected value."""
    is_high = fit.values > np.median(fit.values)
    if not is_high.any():
        return 0.0
    sides = np.abs(np.quantile(fit.residuals, [0.1, 0.9]))
    widths = [np.median(np.abs(fit.residuals[half])) for half in (is_high, ~is_high)]
    return float(np.abs(np.diff(np.log(np.array([sides, widths]) + 1e-12))).max())
