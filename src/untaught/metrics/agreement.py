"""How well labels agree with a truth."""

from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels, Vector
from untaught.core.errors import InputError
from untaught.metrics.labels import as_labels


def compare(truth: Any, labels: Any) -> dict[str, float]:
    """Agreement between true classes and clusters. A row that `labels` calls noise agrees with no other.

    Parameters
    ----------
    truth : array-like of shape (n_samples,)
        Each row's true class, of any type. Those that are unknown (-1 or missing) are left out.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.

    Returns
    -------
    dict of str to float
        `ari`, the adjusted Rand index (0 by chance, 1 at best); `mutual_information` in nats, and `nmi`, the same from
        0 to 1; `f_measure`, each class's best F1 among the clusters, weighted by its size; `purity`, the share of rows
        in their cluster's commonest class; and `coverage`, the share of rows that are not noise.

    Examples
    --------
    >>> from untaught.metrics import compare
    >>> compare(["a", "a", "b", "b"], [0, 0, 0, 1])["purity"]
    0.75
    """
    from sklearn import metrics

    classes = as_labels(truth, len(truth))
    clusters = as_labels(labels, len(classes))[classes != NOISE]
    classes = classes[classes != NOISE]
    if len(classes) == 0:
        raise InputError("No row has a known truth to compare with.")
    alone = np.where(clusters == NOISE, clusters.max() + 1 + np.arange(len(clusters)), clusters)
    f_measure, purity = overlap(classes, clusters)
    return {
        "ari": float(metrics.adjusted_rand_score(classes, alone)),
        "mutual_information": float(metrics.mutual_info_score(classes, alone)),
        "nmi": float(metrics.normalized_mutual_info_score(classes, alone)),
        "f_measure": f_measure,
        "purity": purity,
        "coverage": float(np.mean(clusters != NOISE)),
    }


def overlap(classes: Labels, clusters: Labels) -> tuple[float, float]:
    """The F-measure and the purity of `clusters`. `classes` has no noise."""
    placed = clusters != NOISE
    of_class, of_cluster, shared = _cells(classes[placed], clusters[placed])
    class_sizes = np.bincount(classes)
    cluster_sizes = np.bincount(clusters[placed])
    best_f1 = np.zeros(len(class_sizes))
    commonest = np.zeros(len(cluster_sizes))
    np.maximum.at(best_f1, of_class, 2 * shared / (class_sizes[of_class] + cluster_sizes[of_cluster]))
    np.maximum.at(commonest, of_cluster, shared)
    return float(best_f1 @ class_sizes / len(classes)), float(commonest.sum() / len(classes))


def best_jaccards(classes: Labels, clusters: Labels) -> Vector:
    """For each class, the most that it shares with one cluster, of the rows that are in either. Neither has noise.

    >>> best_jaccards(np.array([0, 0, 1, 1]), np.array([1, 1, 1, 0])).round(2).tolist()
    [0.67, 0.5]
    """
    of_class, of_cluster, shared = _cells(classes, clusters)
    class_sizes = np.bincount(classes)
    best = np.zeros(len(class_sizes))
    np.maximum.at(best, of_class, shared / (class_sizes[of_class] + np.bincount(clusters)[of_cluster] - shared))
    return best


def _cells(classes: Labels, clusters: Labels) -> tuple[Indices, Indices, Indices]:
    """Each class and cluster that share rows, and how many."""
    width = int(clusters.max(initial=0)) + 1
    cells, shared = np.unique(classes.astype(np.int64) * width + clusters, return_counts=True)
    return cells // width, cells % width, shared
