"""Where each column's ordinary values end, on either side."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from untaught.anomaly.power_transform import clipped_moments, off_the_pile
from untaught.anomaly.threshold import TailRule
from untaught.core.arrays import Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING, shared_at

FALSE_ALARM = 0.03  # the chance that any cell of a whole Gaussian table crosses a fence
_RULE = TailRule(doubtful=5.5, certain=5.5, ordinary_share=0.94)


@dataclass(frozen=True)
class Fences:
    """By column: a centre, the distances from it to each fence, and the range that holds 95% of the rows."""

    centres: Vector
    below: Vector
    above: Vector
    lows: Vector
    highs: Vector

    SHAPES = "centres:d below:d above:d lows:d highs:d"

    def excess(self, values: Matrix) -> Matrix:
        """For each cell, 0 at the centre or where it is missing, and 1 at the fence."""
        gaps = values - self.centres
        return np.fmax(np.maximum(gaps / self.above, gaps / -self.below), 0)

    def widened(self, times: Vector | float) -> "Fences":
        """With the fences so many `times` further from the centre."""
        return replace(self, below=self.below * times, above=self.above * times)


def fit_fences(sample: Matrix, least_spreads: Vector, n_rows: int) -> Fences:
    """Fences for a table of `n_rows`: as wide as a Gaussian needs, and wider where the column's tail is longer."""
    reach = -NormalDist().inv_cdf(FALSE_ALARM / 2 / (n_rows * max(sample.shape[1], 1)))
    fitted = [
        _fit_column(np.sort(column[~np.isnan(column)]), least, reach)
        for column, least in zip(sample.T, least_spreads, strict=True)
    ]
    return Fences(*np.array(fitted, np.float64).reshape(-1, 5).T.copy())


def _fit_column(ordered: Vector, least_spread: float, reach: float) -> tuple[float, ...]:
    if len(ordered) < FEWEST_SHARING:
        return 0.0, np.inf, np.inf, 0.0, 0.0
    centre, spread = clipped_moments(ordered, least_spread)
    # Student's correction, to first order: the spread of a few rows is itself uncertain.
    floor = (spread or 1.0) * reach * (1 + (reach**2 + 1) / (4 * len(ordered)))
    gaps = off_the_pile(ordered) - centre
    gaps = gaps if len(gaps) >= 30 else ordered - centre
    n_outside = max(int(0.025 * len(ordered)), 1)
    low, high = shared_at(ordered, [n_outside, -1 - n_outside])
    return centre, _RULE.threshold(-gaps, floor), _RULE.threshold(gaps, floor), low, high
