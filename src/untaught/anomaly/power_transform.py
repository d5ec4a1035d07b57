"""Numbers on a scale where ordinary values form a bell, so that one standard deviation means the same everywhere.

The clustering encoder logs every skewed column and pulls far values in. Here far values are the point, and a tail
that is only exponential must not be flattened as if it were lognormal: each column gets the power that suits it.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import shared_in
from untaught.core.sorted_columns import SortedColumns, by_columns

FARTHEST = 1e12
PILE_SHARE = 0.2
FEWEST_TO_BEND = 30
_PILE_PROBES = np.arange(PILE_SHARE / 2, 1, PILE_SHARE)  # a pile lies across one of these quantiles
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
            values = np.asfortranarray(numbers) - self.origins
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
    return Scales(*by_columns(lambda columns, _: _fit(columns, may_bend), numbers.T))


def _piles(columns: SortedColumns) -> tuple[Vector, Vector]:
    """The value that the most rows hold, if over a fifth of them do, or else NaN; and their share."""
    probes = columns.at((_PILE_PROBES[:, None] * columns.counts).astype(np.int64))
    counts = columns.n_below(probes, or_equal=True) - columns.n_below(probes)
    shares = np.where(counts > 2, counts, 0).max(axis=0) / columns.counts.clip(min=1)
    commonest = probes[counts.argmax(axis=0), np.arange(len(shares))]
    return np.where(shares > PILE_SHARE, commonest, np.nan), shares


def off_the_pile(columns: SortedColumns, fewest: int = 0) -> SortedColumns:
    """Without the value that a fifth of the rows hold, as 0 often is among amounts, where `fewest` are then left."""
    piles, shares = _piles(columns)
    piles[((1 - shares) * columns.counts).round() < fewest] = np.nan
    if np.isnan(piles).all():
        return columns
    return SortedColumns.of(np.where(columns.values == piles[:, None], np.nan, columns.values))


def clipped_moments(columns: SortedColumns, least_spreads: Vector) -> tuple[Vector, Vector]:
    """Each column's mean and standard deviation, without the values that lie far out."""
    low, median, high = columns.at((np.array([[0.1], [0.5], [0.9]]) * (columns.counts - 1)).round().astype(np.int64))
    centres = median
    spreads = np.fmax((high - low) / 2.56, least_spreads)
    gaps = columns.values - median[:, None]
    squares = gaps * gaps
    for _ in range(3):
        starts = columns.n_below(centres - 3.5 * spreads)
        stops = columns.n_below(centres + 3.5 * spreads, or_equal=True)
        shift, square = (columns.sums(terms, starts, stops) / (stops - starts).clip(min=1) for terms in (gaps, squares))
        deviations = np.sqrt((square - shift**2).clip(min=0))
        centres = np.where(stops > starts, median + shift, centres)
        spreads = np.where(stops > starts, np.maximum(deviations, least_spreads), spreads)
    return centres, spreads


@np.errstate(all="ignore")  # columns that never vary are given their figures at the end
def _fit(columns: SortedColumns, may_bend: bool) -> Matrix:
    origins = shared_in(columns, columns.counts // 2)
    distances = np.abs(columns.values / 2 - origins[:, None] / 2)
    distances[distances == 0] = np.nan
    others = SortedColumns.of(distances)
    knees = shared_in(others, others.counts // 2)
    powers = np.ones(len(knees))
    if may_bend:
        curves = _fit_curves(off_the_pile(columns))
        origins, knees, powers = np.where(np.isnan(curves), [origins, knees, powers], curves)
    values = columns.values - origins[:, None]
    values /= np.abs(knees)[:, None]
    values.clip(-1e100, 1e100, out=values)
    bent = powers != 1
    values[bent] = _bend(values[bent], powers[bent, None])
    evened = SortedColumns(values, columns.counts)
    grains = _grains(evened)
    centres, spreads = clipped_moments(evened, grains)
    spreads[spreads == 0] = 1
    lowest = np.nan_to_num(columns.at(0))
    constant = np.broadcast_arrays(lowest, np.where(lowest, np.abs(lowest), 1), 1, 0, 1, 1)
    varies = columns.at(columns.counts - 1) > lowest
    return np.where(varies, [origins, knees, powers, centres, spreads, grains / spreads], constant)


def _grains(columns: SortedColumns) -> Vector:
    """The step from a common value to the next. Where most rows share a value, half the way to the rest."""
    cells = columns.values.ravel()
    firsts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1])[: len(cells)])
    counts = np.diff(firsts, append=len(cells))
    gaps = np.diff(cells[firsts], prepend=np.nan, append=np.nan)  # NaN also stands between the columns
    steps = np.fmin(gaps[:-1], gaps[1:])
    grains = np.nan_to_num(SortedColumns.of(steps.repeat(counts).reshape(columns.values.shape)).medians())
    tied = np.flatnonzero(counts > 2)
    owners = firsts[tied] // columns.values.shape[1]
    is_common = (counts[tied] >= 0.02 * columns.counts[owners]) & (steps[tied] <= 5 * grains[owners])
    np.maximum.at(grains, owners[is_common], steps[tied[is_common]])
    is_most = counts[tied] > columns.counts[owners] / 2
    piled = owners[is_most]
    distances = np.abs(columns.values[piled] - cells[firsts[tied[is_most]], None])
    away = SortedColumns.of(np.where(distances > 0, distances, np.nan)).medians() / 2
    grains[piled] = np.fmax(grains[piled], away)
    return grains


def _bend(values: Array, power: Array | float) -> Array:
    """Box and Cox's curve, straight at 0 and the same on both sides of it."""
    return np.copysign(np.expm1(np.log1p(np.abs(values)) * power) / power, values)


def _fit_curves(columns: SortedColumns) -> Matrix:
    """The origins, knees and powers that turn skewed columns' quantiles into a bell's; NaN where none do."""
    counts = columns.counts
    low, middle, high = columns.at((np.array([[0.1], [0.5], [0.9]]) * counts).astype(np.int64)) / 2
    sides = np.where(high - middle >= middle - low, 1.0, -1.0)
    rising = columns.mirrored(sides < 0)
    origins = shared_in(rising, counts // 100)
    quantiles = shared_in(rising, (_SHARES[:, None] * counts).astype(np.int64)) - origins
    n_different = 1 + np.count_nonzero(np.diff(quantiles, axis=0), axis=0)
    units = quantiles[1 + (quantiles[1:] > 0).argmax(axis=0), np.arange(len(counts))]
    may_bend = (counts >= FEWEST_TO_BEND) & (n_different >= 6) & np.isfinite(quantiles[-1])
    quantiles = (quantiles / units).clip(max=1e100).T
    straight = _misfit(quantiles)
    skewed = np.flatnonzero(may_bend & (straight >= 0.012 + 2 / counts))  # chance alone skews a small sample
    misfits = np.hstack([_misfit(_bend(quantiles[skewed, None] / knee, _POWERS[:, None])) for knee in _KNEES])
    # Few rows cannot vouch for a tail lighter than the lognormal's.
    misfits += np.tile(_POWERS, len(_KNEES)) / counts[skewed, None]
    knees, powers = np.divmod(misfits.argmin(axis=1), len(_POWERS))
    found = [(sides * origins)[skewed], (sides * units)[skewed] * _KNEES[knees], _POWERS[powers]]
    curves = np.full((3, len(counts)), np.nan)
    curves[:, skewed] = np.where(misfits.min(axis=1) > 0.4 * straight[skewed], np.nan, found)
    return curves


def _misfit(quantiles: Matrix) -> Matrix:
    """1 - r², between the last axis and a bell's quantiles."""
    centred = quantiles - quantiles.mean(axis=-1, keepdims=True)
    bell = _BELL - _BELL.mean()
    return 1 - (centred * bell).sum(axis=-1) ** 2 / ((centred**2).sum(axis=-1) * (bell**2).sum())
