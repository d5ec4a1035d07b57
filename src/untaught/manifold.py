"""Our classes, at the path that `sklearn.manifold` has them."""

from untaught.estimators.neighbor_map import NeighborMap
from untaught.estimators.tsne import TSNE

__all__ = ["TSNE", "NeighborMap"]
