"""Each method by its name."""

from untaught.workflows.methods.told_k import by_hierarchical, by_kmeans, by_kmedoids, by_mixture

RUNNERS = {
    "kmeans": by_kmeans,
    "kmedoids": by_kmedoids,
    "mixture": by_mixture,
    "hierarchical": by_hierarchical,
}
