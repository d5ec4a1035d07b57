"""Clustering algorithms: plain functions from arrays to frozen results."""

from typing import TYPE_CHECKING

from untaught.core.aliases import lazy_classes

if TYPE_CHECKING:
    from untaught.estimators.agglomerative import AgglomerativeClustering
    from untaught.estimators.dbscan import DBSCAN
    from untaught.estimators.hdbscan import HDBSCAN
    from untaught.estimators.kmeans import KMeans
    from untaught.estimators.kmedoids import KMedoids
    from untaught.estimators.minibatch_kmeans import MiniBatchKMeans
    from untaught.estimators.optics import OPTICS
    from untaught.estimators.spectral import SpectralClustering

__all__ = [
    "DBSCAN",
    "HDBSCAN",
    "OPTICS",
    "AgglomerativeClustering",
    "KMeans",
    "KMedoids",
    "MiniBatchKMeans",
    "SpectralClustering",
]
__getattr__ = lazy_classes(__name__, __all__)
