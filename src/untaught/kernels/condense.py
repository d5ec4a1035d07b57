"""HDBSCAN's condensed tree (Campello, Moulavi and Sander 2013), and the choice of clusters from it.

Levels are distances, the inverse of the paper's lambda. Cluster 0 is the root, and a parent comes before its children.
"""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel

STAYS = -1.0


class CondensedTree(NamedTuple):
    """One entry for each cluster of the condensed tree."""

    parents: Array
    sizes: Array
    births: Array  # the level at which it parts from its parent
    deaths: Array  # the lowest level above 0 at which it loses rows or splits
    stabilities: Array


@kernel
def condense(linkage: Array, least: int, ripe: Array, homes: Array, levels: Array, clusters: CondensedTree) -> int:
    """Find the last cluster of every node of the linkage, and the level at which it leaves; count the clusters.

    A side of a merge is a cluster only if it has `least` rows below that level, so a tie never makes one. `ripe`, the
    level at which a node first has that many, starts as infinity.
    """
    n_rows = len(linkage) + 1
    n_clusters = 1
    parents, sizes, births, deaths, stabilities = clusters
    for merge in range(len(linkage)):
        if linkage[merge, 3] >= least:
            earlier = min(ripe[np.uint64(linkage[merge, 0])], ripe[np.uint64(linkage[merge, 1])])
            ripe[n_rows + merge] = min(earlier, linkage[merge, 2])
    homes[-1] = 0
    levels[-1] = STAYS
    parents[0] = 0
    sizes[0] = n_rows
    births[0] = np.inf
    deaths[0] = np.inf
    stabilities[0] = 0.0
    for merge in range(len(linkage) - 1, -1, -1):
        home = homes[n_rows + merge]
        left_at = levels[n_rows + merge]
        level = linkage[merge, 2]
        splits = max(ripe[np.uint64(linkage[merge, 0])], ripe[np.uint64(linkage[merge, 1])]) < level
        for side in range(2):
            node = np.int64(linkage[merge, side])
            homes[node] = home
            levels[node] = left_at
            if left_at != STAYS or (ripe[node] < level and not splits):
                continue
            size = 1.0 if node < n_rows else linkage[node - n_rows, 3]
            stabilities[home] += size * (1 / level - 1 / births[home])  # infinite for a pile of equal rows
            if level > 0:
                deaths[home] = level
            if splits:
                homes[node] = n_clusters
                parents[n_clusters] = home
                sizes[n_clusters] = size
                births[n_clusters] = level
                deaths[n_clusters] = level
                stabilities[n_clusters] = 0.0
                n_clusters += 1
            else:
                levels[node] = level
    return n_clusters


@kernel
def choose_stable(clusters: CondensedTree, allowed: Array, below: Array, chosen: Array) -> None:
    """Mark each `allowed` cluster that is as stable as the best choice `below` it, which starts as 0."""
    for cluster in range(len(chosen) - 1, -1, -1):
        chosen[cluster] = allowed[cluster] and clusters.stabilities[cluster] >= below[cluster]
        below[clusters.parents[cluster]] += clusters.stabilities[cluster] if chosen[cluster] else below[cluster]


@kernel
def lift(clusters: CondensedTree, movable: Array, epsilon: float, chosen: Array) -> None:
    """Replace each chosen cluster that parts below `epsilon` by its first ancestor that does not."""
    births = clusters.births
    parents = clusters.parents
    for cluster in range(len(chosen) - 1, 0, -1):
        if chosen[cluster] and movable[cluster] and births[cluster] < epsilon:
            chosen[parents[cluster]] = True


@kernel
def pass_down(parents: Array, chosen: Array, owners: Array) -> None:
    """Give each cluster its highest chosen ancestor, itself included, or -1."""
    for cluster in range(len(chosen)):
        above = owners[parents[cluster]] if cluster else -1
        owners[cluster] = cluster if above < 0 and chosen[cluster] else above


@kernel
def pass_up(parents: Array, lowest: Array) -> None:
    """Lower each cluster's value to the least among its descendants."""
    for cluster in range(len(lowest) - 1, 0, -1):
        lowest[parents[cluster]] = min(lowest[parents[cluster]], lowest[cluster])
