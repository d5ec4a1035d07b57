"""Each method by its name."""

from untaught.steps.methods.density import by_dbscan, by_hdbscan, by_optics
from untaught.steps.methods.partitioning import by_hierarchical, by_kmeans, by_kmedoids, by_mixture

RUNNERS = {
    "kmeans": by_kmeans,
    "kmedoids": by_kmedoids,
    "mixture": by_mixture,
    "dbscan": by_dbscan,
    "optics": by_optics,
    "hdbscan": by_hdbscan,
    "hierarchical": by_hierarchical,
}
