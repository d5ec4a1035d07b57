"""The k-distance curve, and the `eps` for DBSCAN that its knee suggests."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.errors import require_count
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import Space
from untaught.neighbors.spanning import SpanningTree, linkage_matrix, spanning_tree

_FAR = 3  # times the 90th percentile: such rows are noise at any sensible eps, and would drag the knee to themselves
_HEADROOM = 1.25  # neighbours' worth; at the knee itself, chance gaps still cut thin groups apart
_FEW_PILES = 10
_LARGE = 0.02  # of the rows
# factors on eps
_MOST_RAISE = 2.0
_LEAST_PLATEAU = 1.3


@dataclass(frozen=True)
class KDistance:
    """Every row's distance to its `min_samples`th nearest row, ascending. Rows at or below `eps` are core rows."""

    distances: Vector
    eps: float


def k_distance(space: Space, min_samples: int = 5) -> KDistance:
    """Choose `eps` a little above the knee, where the flat run of rows in groups turns into the steep one of noise.

    Parameters
    ----------
    space : Space
        The rows and their distance, from `make_space`.
    min_samples : int, default=5
        DBSCAN's: the neighbours, itself included, that make a row a core row.

    Returns
    -------
    KDistance
        The curve as ascending `distances`, and the `eps`.

    Examples
    --------
    >>> from untaught.cluster.k_distance import k_distance
    >>> from untaught.neighbors.space import make_space
    >>> k_distance(make_space([[0], [1], [2], [3], [4], [5], [9]]), min_samples=2).eps
    1.625
    """
    k = max(require_count("min_samples", min_samples), min(2, len(space)))  # a row is at 0 from itself
    tree = spanning_tree(space, k)
    distances = np.sort(tree.core)
    spread_out = distances[distances > 0]
    if len(spread_out) <= len(distances) / 2:
        return KDistance(distances, _between_piles(tree.sites))
    curve = spread_out[spread_out <= _FAR * np.quantile(spread_out, 0.9, method="lower")]
    knee = curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)]  # furthest below the chord
    return KDistance(distances, _past_chance_gaps(tree, float(knee * (1 + _HEADROOM / k)), k))


def _past_chance_gaps(tree: SpanningTree, eps: float, k: int) -> float:
    """Without noise, the knee lies below the gaps along a thin shape. Move to where large groups stay apart longest."""
    linkage = linkage_matrix(tree.ends, tree.weights)
    n_rows = len(tree.core)
    smaller_sides = np.append(np.ones(n_rows), linkage[:, 3])[linkage[:, :2].astype(np.int64)].min(axis=1)
    levels = np.append(eps, tree.weights[(smaller_sides >= max(k, _LARGE * n_rows)) & (tree.weights > eps)])
    plateaus = np.where(levels[:-1] <= _MOST_RAISE * eps, levels[1:] / levels[:-1], 0)
    return float(levels[plateaus.argmax()] * 1.001) if plateaus.max(initial=0) > _LEAST_PLATEAU else eps


def _between_piles(sites: Sites) -> float:
    """Most rows lie in piles, so the curve is flat at 0. Many piles are rounded values; a few are the groups."""
    steps = nearest_neighbours(sites.space, 1).distances if len(sites.space) > 1 else np.zeros(1)
    if not steps.any():
        return 1.0
    usual = float(np.quantile(steps[steps > 0], 0.5, method="lower"))
    return usual * (1.01 if len(steps) > _FEW_PILES else 0.5)  # steps between rounded values differ in the last bits
