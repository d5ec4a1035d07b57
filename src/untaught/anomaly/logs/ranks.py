"""Where a row's figure stands among those of the log's other rows in the same setting."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices, Vector

BINS_A_NAT = 4
MOST_NATS = 16  # from the middle, for a logged figure
PRIOR_ROWS = 50  # a setting's habit is blended with the whole log's, as if that came from this many rows


@dataclass(frozen=True)
class Ranks:
    """By setting and bin, the share of rows up to it; and each row's place in that table."""

    shares: Array
    places: Indices

    @classmethod
    def of(cls, values: Vector, settings: Indices | int = 0) -> "Ranks":
        """For logged `values`, with NaN for none."""
        n_bins = 2 * MOST_NATS * BINS_A_NAT + 1
        bins = ((np.nan_to_num(values).clip(-MOST_NATS, MOST_NATS) + MOST_NATS) * BINS_A_NAT).astype(np.int64)
        places = settings * n_bins + bins
        counts = np.bincount(places, ~np.isnan(values), (np.max(settings) + 1) * n_bins).reshape(-1, n_bins)
        counts += PRIOR_ROWS * counts.sum(axis=0) / max(counts.sum(), 1) + 1e-6
        return cls(counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True), np.where(np.isnan(values), -1, places))

    def surprise(self) -> Vector:
        """Minus the log of the share of rows that are as low."""
        return np.append(-np.log(self.shares), 0)[self.places]

    def leaning(self, *lowest: float, anywhere: float = 0.0) -> Vector:
        """Evidence that a row is drawn from about one of these `lowest` shares, or in some cases from `anywhere`."""
        leaning = np.mean([np.expm1(-self.shares / share) / np.expm1(-1 / share) for share in lowest], axis=0)
        ratios = np.diff(leaning, prepend=0) / np.diff(self.shares, prepend=0)
        return np.append(np.log(anywhere + (1 - anywhere) * ratios + 1e-9), 0)[self.places]
