"""Distances, the tree and nearest neighbours."""

from typing import TYPE_CHECKING

from untaught.core.aliases import lazy_classes

if TYPE_CHECKING:
    from untaught.estimators.local_outlier_factor import LocalOutlierFactor
    from untaught.estimators.nearest_neighbors import NearestNeighbors

__all__ = ["LocalOutlierFactor", "NearestNeighbors"]
__getattr__ = lazy_classes(__name__, __all__)
