"""Numbers and dates: logged where they are skewed amounts, then scaled. Neither offset nor unit changes the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from untaught.core.arrays import LARGEST, Array, Indices, Matrix, Vector
from untaught.core.disclosure import shared_at
from untaught.core.errors import InputError
from untaught.core.sorted_columns import SortedColumns, by_columns
from untaught.features.origin import FARTHEST

TAIL = 0.01  # the share at each end that has no say in the shape
SKETCH = 1001
SKEWED = 1.0
EVEN_ENOUGH = 0.25
# times the sum of their deviations; times the lower one's
HEAPS_APART = 2.0
HEAP_WIDER = 4.0
FEWEST_TO_LOG = 20
FEWEST_IN_HEAP = 3
FEWEST_IN_ONE_UNIT = 20


@dataclass(frozen=True)
class Scaling:
    """How one column's values become coordinates."""

    centre: float
    spread: float
    log_origin: float = 0.0
    log_knee: float = 0.0  # where the curve turns from straight to logarithmic; 0 for a column that is not logged
    shared: bool = False  # `spread` is that of many columns in one unit
    common_spread: float = 0.0  # what divides the values in its place, where a few columns keep their proportions

    @property
    def say(self) -> float:
        """The standard deviation of the coordinates, which is 1 for a column that is scaled alone."""
        return self.spread / (self.common_spread or self.spread)

    def shaped(self, values: Vector) -> Vector:
        """The values before they are scaled: logged, if the column is."""
        return _logged(values, self.log_origin, self.log_knee)

    def apply(self, values: Vector) -> Vector:
        """Coordinates for `values`. NaN stays NaN."""
        return self._as_many.apply(values[None])[0]

    @cached_property
    def _as_many(self) -> "Scalings":
        return Scalings.of([self])

    def is_sound(self) -> bool:
        return bool(np.isfinite(self.centre)) and 0 < self.spread < np.inf and 0 <= self.common_spread < np.inf


@dataclass(frozen=True)
class Scalings:
    """The scalings of many columns, to apply in one go. Coordinates beyond `limits` are drawn in."""

    centres: Vector
    divisors: Vector
    log_origins: Vector
    log_knees: Vector
    limits: Vector

    SHAPES = "centres:d divisors:d log_origins:d log_knees:d limits:d"

    @classmethod
    def of(cls, scalings: Sequence[Scaling]) -> "Scalings":
        figures = [(s.centre, s.spread, s.common_spread, s.log_origin, s.log_knee, s.shared) for s in scalings]
        centres, spreads, common, origins, knees, shared = np.array(figures, np.float64).reshape(-1, 6).T.copy()
        divisors = np.where(common, common, spreads)
        limits = np.where(shared, np.inf, FARTHEST * np.maximum(spreads / divisors, 1))
        return cls(centres, divisors, origins, knees, limits)

    @classmethod
    def alone(cls, centres: Vector, spreads: Vector, origins: Vector, knees: Vector) -> "Scalings":
        """From the `scaling_figures` of columns that are each scaled alone."""
        return cls(centres, spreads, origins, knees, np.full(len(centres), FARTHEST))

    def apply(self, columns: Matrix) -> Matrix:
        """Coordinates, from a row of values for each column. NaN stays NaN."""
        scaled = columns - self.centres[:, None]
        if len(own := np.flatnonzero(self.log_knees)):
            logged = np.arcsinh((columns[own] - self.log_origins[own, None]) / self.log_knees[own, None])
            scaled[own] = logged - self.centres[own, None]
        scaled /= self.divisors[:, None]
        if np.isfinite(self.limits).any():
            # A typing error must not outweigh the rest of its row. Order is kept, so far groups stay apart.
            is_far = np.abs(scaled) > self.limits[:, None]
            if not len(rows := np.flatnonzero(is_far.any(axis=0))):
                return scaled
            owners, places = np.nonzero(is_far[:, rows])
            far = scaled[owners, rows[places]]
            limits = self.limits[owners]
            scaled[owners, rows[places]] = np.sign(far) * (limits + np.log1p(np.abs(far) - limits))
        return scaled


def fit_scaling(values: Vector, *, may_log: bool) -> Scaling:
    """`fit_scalings` for one column."""
    return fit_scalings([values], [may_log])[0]


def fit_scalings(columns: Sequence[Vector] | Matrix, may_log: Sequence[bool]) -> list[Scaling]:
    """Scale each to unit variance, measured with wild values held to a fence so that they do not flatten the rest."""
    figures = by_columns(lambda ordered, own: scaling_figures(ordered, np.array(may_log[own], bool)), columns)
    return [Scaling(*each) for each in figures.T.tolist()]


def scaling_figures(columns: SortedColumns, may_log: Array) -> tuple[Vector, ...]:
    """The centres, spreads, origins and knees of their scalings. The columns that are logged are changed in place."""
    counts = columns.counts
    if (np.abs(columns.at(np.array([0 * counts, counts - 1]))) > LARGEST).any():
        raise InputError(f"The data has values beyond {LARGEST:g}, too large to add up. Rescale it, or remove them.")
    trims = _n_trimmed(counts)
    origins, knees = np.zeros((2, len(counts)))
    for at in _skewed(columns, np.flatnonzero(may_log & (counts >= FEWEST_TO_LOG))):
        ordered = columns.values[at, : counts[at]]
        if knee := _log_knee(ordered[trims[at] : len(ordered) - trims[at]], ordered[0]):
            origins[at], knees[at] = shared_at(ordered, trims[at]), knee
            ordered[:] = _logged(ordered, origins[at], knee)
    lows, highs = _fences(columns)
    centres, spreads = SortedColumns(columns.values.clip(lows[:, None], highs[:, None]), counts).moments()
    return np.nan_to_num(centres), np.where(spreads > 0, spreads, 1), origins, knees


def _skewed(columns: SortedColumns, among: Indices) -> Indices:
    """Those of some columns whose sketch is skewed enough to be worth a closer look."""
    if not len(among):
        return among
    trims = _n_trimmed(columns.counts)
    n_inner = columns.counts - 2 * trims
    sizes = n_inner.clip(2, SKETCH)
    steps = np.arange(sizes.max())[:, None]
    places = np.where(steps < sizes, trims + steps * (n_inner - 1) // (sizes - 1), -1)
    sketches = SortedColumns.of(columns.at(places).T[among])
    means, deviations = sketches.moments()
    scaled = (sketches.values - means[:, None]) / np.where(deviations, deviations, 1)[:, None]
    cubes = sketches.sums(scaled * scaled * scaled, 0 * sketches.counts, sketches.counts)
    return among[cubes / sketches.counts > 0.95 * SKEWED]


def fences_of(values: Vector, scaling: Scaling) -> tuple[float, float]:
    """Between what the shaped values were held while `scaling` was measured on them."""
    if scaling.shared:
        return -np.inf, np.inf
    lows, highs = _fences(SortedColumns.of(scaling.shaped(values)[None]))
    return float(lows[0]), float(highs[0])


def _n_trimmed(counts: Indices) -> Indices:
    return np.ceil(TAIL * counts).astype(np.int64) * (counts >= 5)


def _fences(columns: SortedColumns) -> tuple[Vector, Vector]:
    trims = _n_trimmed(columns.counts)
    lows, highs = columns.at(np.array([trims, columns.counts - 1 - trims]))
    varies = highs > lows
    return np.where(varies, lows - (highs - lows), -np.inf), np.where(varies, highs + (highs - lows), np.inf)


def fit_shared_scalings(columns: Sequence[Vector]) -> dict[int, Scaling]:
    """By position, the scalings of the columns that are in one unit, as pixels and genes are; none if few are.

    Scaling each of those alone would make a corner pixel's noise as loud as the picture.
    """
    if len(columns) < FEWEST_IN_ONE_UNIT:
        return {}
    lowest, highest, means, deviations = by_columns(
        lambda each, _: (each.at(0), each.at(each.counts - 1), *each.moments()), columns
    )
    if len(known := lowest[~np.isnan(lowest)]) < FEWEST_IN_ONE_UNIT:
        return {}
    floor = np.quantile(known, 0.1, method="lower")  # not zero: an offset would make all reaches alike
    reach = np.nan_to_num(np.maximum(np.abs(lowest - floor), np.abs(highest - floor)))
    if np.count_nonzero(reach) < FEWEST_IN_ONE_UNIT:
        return {}
    low, high = np.quantile(reach[reach > 0], [0.2, 0.8])
    members = np.flatnonzero((reach > 0) & (reach <= 4 * high)).tolist()
    if high > 3 * low or len(members) < FEWEST_IN_ONE_UNIT:
        return {}
    spread = float(np.sqrt(np.mean((deviations[members] / high) ** 2)) * high) or 1.0
    return {at: Scaling(mean, spread, shared=True) for at, mean in zip(members, means[members].tolist(), strict=True)}


def _logged(values: Vector, origin: float, knee: float) -> Vector:
    """asinh is the logarithm above the knee, and unlike it takes zero and negative amounts."""
    return np.arcsinh((values - origin) / knee) if knee else values


def _log_knee(ordered: Vector, lowest: float) -> float:
    """The gentlest logarithm that evens out a long right tail, or 0 where there is none."""
    sketch = ordered[np.linspace(0, len(ordered) - 1, min(SKETCH, len(ordered))).astype(int)] - ordered[0]
    if _skewness(sketch) < SKEWED or len(np.unique(sketch)) <= 2 or _is_heaps(sketch / sketch[-1]):
        return 0.0
    # A sharper knee than this would stretch the few lowest values into a tail of their own.
    sharpest = min(ordered[0] - lowest, sketch[len(sketch) // 10])
    above = sketch[sketch > 0]
    knees = shared_at(above, len(above) // 2) * 2.0 ** np.arange(2, -5.5, -0.5)
    knees = knees[: max(np.count_nonzero(knees >= sharpest), 1)]
    return float(next((knee for knee in knees if _skewness(np.arcsinh(sketch / knee)) <= EVEN_ENOUGH), knees[-1]))


def _is_heaps(ordered: Vector) -> bool:
    """Far groups skew a column too. Unlike an amount's tail, the top one stands apart and is no wider than the rest."""
    n_below = np.arange(1, len(ordered) - max(FEWEST_IN_HEAP, len(ordered) // 50) + 1)
    if len(n_below) < FEWEST_IN_HEAP:
        return False
    between = (ordered - ordered.mean()).cumsum()[n_below - 1] ** 2 / (n_below * (len(ordered) - n_below))
    gaps = np.diff(ordered)[n_below - 1]
    # The split that leaves the least variance finds two heaps that touch; the widest gap, the last of several.
    for at, least_gap in (between.argmax(), 0), (gaps.argmax(), HEAP_WIDER):
        low, high = np.split(ordered, [at + 1])
        stands_apart = high.mean() - low.mean() > HEAPS_APART * (low.std() + high.std())
        is_narrow = (
            high.std() < HEAP_WIDER * low.std() and least_gap * max(high.std(), low.std() / HEAP_WIDER) <= gaps[at]
        )
        if stands_apart and is_narrow and (_skewness(low) < SKEWED or _is_heaps(low)):
            return True
    return False


def _deviation(values: Vector) -> float:
    """The standard deviation, without squaring numbers that would overflow or vanish."""
    span = float(np.ptp(values))
    return span and float(((values - values[0]) / span).std()) * span


def _skewness(values: Vector) -> float:
    deviation = _deviation(values)
    scaled = (values - values.mean()) / (deviation or 1.0)
    return float((scaled * scaled * scaled).mean())
