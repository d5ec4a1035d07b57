"""Numbers and dates: logged where they are skewed amounts, then scaled. Neither offset nor unit changes the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import LARGEST, Vector
from untaught.core.disclosure import shared_at
from untaught.core.errors import InputError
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
        scaled = (self.shaped(values) - self.centre) / (self.common_spread or self.spread)
        if not self.shared:
            # A typing error must not outweigh the rest of its row. Order is kept, so far groups stay apart.
            limit = FARTHEST * max(self.say, 1.0)
            far = np.flatnonzero(np.abs(scaled) > limit)
            scaled[far] = np.sign(scaled[far]) * (limit + np.log1p(np.abs(scaled[far]) - limit))
        return scaled

    def is_sound(self) -> bool:
        return bool(np.isfinite(self.centre)) and 0 < self.spread < np.inf and 0 <= self.common_spread < np.inf


def fit_scaling(observed: Vector, *, may_log: bool) -> Scaling:
    """Scale to unit variance, measured with wild values held to a fence so that they do not flatten the rest."""
    if len(observed) == 0:
        return Scaling(0.0, 1.0)
    ordered = np.sort(observed)
    if max(-float(ordered[0]), float(ordered[-1])) > LARGEST:
        raise InputError(f"The data has values beyond {LARGEST:g}, too large to add up. Rescale it, or remove them.")
    trim = _n_trimmed(ordered)
    inner = ordered[trim : len(ordered) - trim]
    knee = _log_knee(inner, ordered[0]) if may_log and len(ordered) >= FEWEST_TO_LOG else 0.0
    origin = float(shared_at(ordered, trim)) if knee else 0.0
    values = _logged(ordered, origin, knee)
    values = values.clip(*_fences(values))
    return Scaling(float(values.mean()), _deviation(values) or 1.0, origin, knee)


def fences_of(values: Vector, scaling: Scaling) -> tuple[float, float]:
    """Between what the shaped values were held while `scaling` was measured on them."""
    ordered = np.sort(values[~np.isnan(values)])
    return (-np.inf, np.inf) if scaling.shared or not len(ordered) else _fences(scaling.shaped(ordered))


def _n_trimmed(ordered: Vector) -> int:
    return int(np.ceil(TAIL * len(ordered))) if len(ordered) >= 5 else 0


def _fences(ordered: Vector) -> tuple[float, float]:
    low = ordered[_n_trimmed(ordered)]
    high = ordered[-1 - _n_trimmed(ordered)]
    return (low - (high - low), high + (high - low)) if high > low else (-np.inf, np.inf)


def fit_shared_scalings(columns: Sequence[Vector]) -> dict[int, Scaling]:
    """By position, the scalings of the columns that are in one unit, as pixels and genes are; none if few are.

    Scaling each of those alone would make a corner pixel's noise as loud as the picture.
    """
    if len(lowest := [observed.min() for observed in columns if len(observed)]) < FEWEST_IN_ONE_UNIT:
        return {}
    floor = np.quantile(lowest, 0.1, method="lower")  # not zero: an offset would make all reaches alike
    reach = np.array([np.abs(observed - floor).max(initial=0.0) for observed in columns])
    if np.count_nonzero(reach) < FEWEST_IN_ONE_UNIT:
        return {}
    low, high = np.quantile(reach[reach > 0], [0.2, 0.8])
    members = np.flatnonzero((reach > 0) & (reach <= 4 * high)).tolist()
    if high > 3 * low or len(members) < FEWEST_IN_ONE_UNIT:
        return {}
    deviations = np.array([_deviation(columns[at]) for at in members])
    spread = float(np.sqrt(np.mean((deviations / high) ** 2)) * high) or 1.0
    return {at: Scaling(float(columns[at].mean()), spread, shared=True) for at in members}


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
