"""The k-distance curve, and the `eps` for DBSCAN that its knee suggests."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.errors import require_count
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import Space

_FAR = 3  # times the 90th percentile: such rows are noise at any sensible eps, and would drag the knee to themselves
_HEADROOM = 1.25  # neighbours' worth; at the knee itself, chance gaps still cut thin groups apart
_FEW_PILES = 10


@dataclass(frozen=True)
class KDistance:
    """Every row's distance to its `min_samples`th nearest row, ascending. Rows at or below `eps` are core rows."""

    distances: Vector
    eps: float


def k_distance(space: Space, min_samples: int = 5) -> KDistance:
    """Choose `eps` a little above the knee, where the flat run of rows in groups turns into the steep one of noise.

    >>> from untaught.neighbors.space import make_space
    >>> k_distance(make_space([[0], [1], [2], [3], [4], [5], [9]]), min_samples=2).eps
    1.625
    """
    k = max(require_count("min_samples", min_samples), min(2, len(space)))  # a row is at 0 from itself
    sites = Sites(space)
    distances = np.sort(sites.core_distances(k)[sites.distinct.inverse])
    spread_out = distances[distances > 0]
    if len(spread_out) <= len(distances) / 2:
        return KDistance(distances, _between_piles(sites))
    curve = spread_out[spread_out <= _FAR * np.quantile(spread_out, 0.9, method="lower")]
    knee = curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)]  # furthest below the chord
    return KDistance(distances, float(knee * (1 + _HEADROOM / k)))


def _between_piles(sites: Sites) -> float:
    """Most rows lie in piles, so the curve is flat at 0. Many piles are rounded values; a few are the groups."""
    steps = nearest_neighbours(sites.space, 1).distances if len(sites.space) > 1 else np.zeros(1)
    if not steps.any():
        return 1.0
    usual = float(np.quantile(steps[steps > 0], 0.5, method="lower"))
    return usual * (1.01 if len(steps) > _FEW_PILES else 0.5)  # steps between rounded values differ in the last bits
