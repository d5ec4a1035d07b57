"""Where each column's ordinary values end, on either side."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from untaught.anomaly.power_transform import clipped_moments, off_the_pile
from untaught.anomaly.threshold import tail_ends
from untaught.core.arrays import Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING, shared_in
from untaught.core.sorted_columns import SortedColumns, by_columns

FALSE_ALARM = 0.03  # the chance that any cell of a whole Gaussian table crosses a fence
TAIL_STEPS = 5.5
ORDINARY_SHARE = 0.94
FEWEST_IN_TAIL = 30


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
        if np.isinf(self.above).all() and np.isinf(self.below).all():
            return np.zeros_like(values, np.float64)
        gaps = values - self.centres
        over = gaps / self.above
        gaps /= -self.below
        return np.fmax(np.maximum(over, gaps, out=over), 0, out=over)

    def widened(self, times: Vector | float) -> "Fences":
        """With the fences so many `times` further from the centre."""
        return replace(self, below=self.below * times, above=self.above * times)


def fit_fences(sample: Matrix, least_spreads: Vector, n_rows: int) -> Fences:
    """Fences for a table of `n_rows`: as wide as a Gaussian needs, and wider where the column's tail is longer."""
    reach = -NormalDist().inv_cdf(FALSE_ALARM / 2 / (n_rows * max(sample.shape[1], 1)))
    return Fences(*by_columns(lambda columns, own: _fit(columns, least_spreads[own], reach), sample.T))


def _fit(columns: SortedColumns, least_spreads: Vector, reach: float) -> Matrix:
    counts = columns.counts
    centres, spreads = clipped_moments(columns, least_spreads)
    # Student's correction, to first order: the spread of a few rows is itself uncertain.
    floors = np.where(spreads, spreads, 1) * reach * (1 + (reach**2 + 1) / (4 * counts.clip(min=1)))
    rest = off_the_pile(columns, FEWEST_IN_TAIL)
    above = SortedColumns(rest.values - centres[:, None], rest.counts)
    reaches = [tail_ends(gaps, floors, TAIL_STEPS, ORDINARY_SHARE) for gaps in (above.mirrored(counts > 0), above)]
    n_outside = np.maximum((0.025 * counts).astype(np.int64), counts > 1)
    ends = shared_in(columns, np.array([n_outside, counts - 1 - n_outside]))
    return np.where(counts < FEWEST_SHARING, np.c_[[0, np.inf, np.inf, 0, 0]], [centres, *reaches, *ends])
