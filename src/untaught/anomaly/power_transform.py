"""Numbers on a scale where ordinary values form a bell, so that one standard deviation means the same everywhere.

The clustering encoder logs every skewed column and pulls far values in. Here far values are the point, and a tail
that is only exponential must not be flattened as if it were lognormal: each column gets the power that suits it.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.disclosure import shared_at

FARTHEST = 1e12
PILE_SHARE = 0.2
FEWEST_TO_BEND = 30
_SHARES = np.linspace(0.025, 0.95, 38)
_BELL = np.array([NormalDist().inv_cdf(share) for share in _SHARES])
_POWERS = np.array([1e-3, 0.125, 0.25, 0.375, 0.5])  # the first is a logarithm in all but name
_KNEES = 2.0 ** np.arange(-1, 8, 0.5)


@dataclass(frozen=True)
class Scales:
    """By column: a power curve about `origins`, then a centre and a spread. A negative knee mirrors the curve."""

    origins: Vector
    knees: Vector
    powers: Vector
    centres: Vector
    spreads: Vector
    grains: Vector  # after scaling: the least difference that means anything, such as 1 in a column of counts

    SHAPES = "origins:d knees:d powers:d centres:d spreads:d grains:d"

    def apply(self, numbers: Matrix) -> Matrix:
        """`numbers` in standard deviations. NaN stays NaN."""
        with np.errstate(over="ignore"):
            values = np.asfortranarray(numbers - self.origins)
            values /= self.knees
            bent = np.flatnonzero(self.powers != 1)
            values[:, bent] = _bend(values[:, bent], self.powers[bent])
            values *= np.sign(self.knees) / self.spreads
        values -= self.centres / self.spreads
        return values.clip(-FARTHEST, FARTHEST, out=values)

    def invert(self, column: int, scaled: Vector) -> Vector:
        """Values of one column, back in its own units."""
        power = self.powers[column]
        knee = self.knees[column]
        bent = scaled * self.spreads[column] + self.centres[column]
        with np.errstate(over="ignore"):
            straight = np.sign(bent) * np.expm1(np.log1p(np.abs(bent) * power) / power)
        return self.origins[column] + abs(knee) * straight


def fit_scales(numbers: Matrix, *, may_bend: bool = True) -> Scales:
    """Fit on a sample of the rows, which may hold NaN. Neither a column's offset nor its unit changes the result."""
    fitted = [_fit_column(np.sort(column[~np.isnan(column)]), may_bend) for column in numbers.T]
    return Scales(*np.array(fitted, np.float64).reshape(-1, 6).T.copy())


def _levels(ordered: Vector) -> tuple[Vector, Indices]:
    """The different ones among sorted values, and their counts."""
    edges = np.concatenate(([True], ordered[1:] != ordered[:-1], [True])).nonzero()[0]
    return ordered[edges[:-1]], edges[1:] - edges[:-1]


def _commonest(levels: Vector, counts: Indices) -> tuple[float, float]:
    """The most common level, and its share."""
    at = counts.argmax()
    return float(levels[at]), float(counts[at] / counts.sum() if counts[at] > 2 else 0)


def off_the_pile(ordered: Vector) -> Vector:
    """Sorted values without the one that a fifth of the rows hold, as 0 often is in a column of amounts."""
    value, share = _commonest(*_levels(ordered)) if len(ordered) else (0.0, 0.0)
    return ordered[ordered != value] if share > PILE_SHARE else ordered


def clipped_moments(ordered: Vector, least_spread: float = 0.0) -> tuple[float, float]:
    """The mean and standard deviation of sorted values, without those that lie far out."""
    low, centre, high = (ordered[round(share * (len(ordered) - 1))] for share in (0.1, 0.5, 0.9))
    spread = max((high - low) / 2.56, least_spread)
    measured = None
    for _ in range(3):
        near = slice(ordered.searchsorted(centre - 3.5 * spread), ordered.searchsorted(centre + 3.5 * spread, "right"))
        if near == measured or not len(kept := ordered[near]):
            break
        measured = near
        centre = kept.mean()
        gaps = kept - centre
        spread = max(np.sqrt(np.einsum("i,i", gaps, gaps) / len(kept)), least_spread)
    return float(centre), float(spread)


def _fit_column(ordered: Vector, may_bend: bool) -> tuple[float, ...]:
    if len(ordered) == 0 or ordered[0] == ordered[-1]:
        value = ordered[0] if len(ordered) else 0.0
        return value, abs(value) or 1.0, 1.0, 0.0, 1.0, 1.0
    origin = shared_at(ordered, len(ordered) // 2)
    power = 1.0
    others = ordered[ordered != origin]
    knee = shared_at(np.sort(np.abs(others / 2 - origin / 2)), len(others) // 2)
    with np.errstate(over="ignore"):
        if may_bend and (curve := _fit_curve(off_the_pile(ordered))):
            origin, knee, power = curve
        values = _bend(((ordered - origin) / abs(knee)).clip(-1e100, 1e100), power)
    grain = _grain(values)
    centre, spread = clipped_moments(values, grain)
    spread = spread or 1.0
    return origin, knee, power, centre, spread, grain / spread


def _grain(ordered: Vector) -> float:
    """The step from a common value to the next. Where most rows share a value, half the way to the rest."""
    levels, counts = _levels(ordered)
    if len(levels) == 1:
        return 0.0
    value, share = _commonest(levels, counts)
    gaps = np.concatenate(([np.inf], levels[1:] - levels[:-1], [np.inf]))
    steps = np.minimum(gaps[:-1], gaps[1:])
    away = np.median(np.abs(ordered[ordered != value] - value)) / 2 if share > 0.5 else 0
    usual = np.median(steps.repeat(counts))
    widest = steps[(counts >= 0.02 * len(ordered)) & (counts > 2) & (steps <= 5 * usual)].max(initial=usual)
    return float(max(widest, away))


def _bend(values: Array, power: Vector | float) -> Array:
    """Box and Cox's curve, straight at 0 and the same on both sides of it."""
    return np.copysign(np.expm1(np.log1p(np.abs(values)) * power) / power, values)


def _fit_curve(ordered: Vector) -> tuple[float, float, float] | None:
    """The origin, knee and power that turn a skewed column's quantiles into a bell's, if any do."""
    if len(ordered) < FEWEST_TO_BEND:
        return None
    low, middle, high = (ordered[int(share * len(ordered))] / 2 for share in (0.1, 0.5, 0.9))
    side = 1.0 if high - middle >= middle - low else -1.0
    rising = ordered if side > 0 else -ordered[::-1]
    origin = shared_at(rising, len(rising) // 100)
    quantiles = shared_at(rising, (_SHARES * len(rising)).astype(int)) - origin
    if len(np.unique(quantiles)) < 6 or not np.isfinite(quantiles[-1]):
        return None
    unit = quantiles[1:][quantiles[1:] > 0][0]
    quantiles = (quantiles / unit).clip(max=1e100)
    straight = _misfit(quantiles)
    if straight < 0.012 + 2 / len(ordered):  # chance alone skews a small sample
        return None
    # Few rows cannot vouch for a tail lighter than the lognormal's.
    misfits = _misfit(_bend(quantiles / _KNEES[:, None, None], _POWERS[:, None])) + _POWERS / len(ordered)
    if misfits.min() > 0.4 * straight:
        return None
    knee, power = np.unravel_index(misfits.argmin(), misfits.shape)
    return side * origin, side * unit * _KNEES[knee], _POWERS[power]


def _misfit(quantiles: Matrix) -> Matrix:
    """1 - r², between the last axis and a bell's quantiles."""
    centred = quantiles - quantiles.mean(axis=-1, keepdims=True)
    bell = _BELL - _BELL.mean()
    return 1 - (centred * bell).sum(axis=-1) ** 2 / ((centred**2).sum(axis=-1) * (bell**2).sum())
