"""HDBSCAN (Campello, Moulavi and Sander 2013): DBSCAN at every radius, keeping the groups that last."""

from dataclasses import dataclass

import numpy as np

from untaught.cluster.reach import Reach
from untaught.core.arrays import NOISE, Array, Indices, Labels, Matrix, Vector
from untaught.core.errors import require_choice, require_count, require_number
from untaught.core.pool import run_rows
from untaught.kernels.condense import CondensedTree, choose_stable, condense, lift, pass_down, pass_up
from untaught.kernels.union_find import flatten, label_sets, unite_pairs
from untaught.metrics.clusters import members_of
from untaught.neighbors.space import Space
from untaught.neighbors.spanning import linkage_matrix, spanning_tree

SELECTIONS = ("eom", "leaf")


@dataclass(frozen=True)
class StableGroups:
    """An HDBSCAN fit."""

    labels: Labels
    strengths: Vector  # from 1 at a group's heart towards 0 at its edge; 0 for noise
    outlier_scores: Vector  # GLOSH: from 0 towards 1 for a row far sparser than the nearest dense spot
    ends: Indices  # the spanning tree's edges, in the order of `linkage`
    linkage: Matrix  # SciPy's, at mutual reachability distances
    model: Reach

    def cut(self, distance: float, min_cluster_size: int) -> Labels:
        """The groups that merges below `distance` make: DBSCAN's, without border rows. Smaller groups are noise."""
        links = np.arange(len(self.labels))
        unite_pairs(links, self.ends[self.linkage[:, 2] < require_number("cut_distance", distance)])
        flatten(links)
        is_large = np.bincount(links)[links] >= require_count("min_cluster_size", min_cluster_size)
        return label_sets(np.where(is_large, links, NOISE))


def hdbscan(
    space: Space,
    min_cluster_size: int = 5,
    min_samples: int | None = None,
    *,
    selection: str = "eom",
    epsilon: float = 0.0,
    max_cluster_size: int | None = None,
    allow_single_cluster: bool = False,
) -> StableGroups:
    """Find groups of at least `min_cluster_size` rows, each at a density of its own.

    Density is read from the distance to the `min_samples` nearest rows (by default `min_cluster_size`), a row itself
    included. `selection` is "eom" for the most stable groups, or "leaf" for the finest. Groups that part at less than
    `epsilon` stay together, and "eom" passes over those above `max_cluster_size`.

    >>> from untaught.neighbors.space import make_space
    >>> hdbscan(make_space([[0], [1], [2], [20], [21], [22], [90]]), min_cluster_size=3).labels
    array([ 0,  0,  0,  1,  1,  1, -1], dtype=int32)
    """
    least = require_count("min_cluster_size", min_cluster_size, 2)
    most = len(space) if max_cluster_size is None else require_count("max_cluster_size", max_cluster_size)
    epsilon = require_number("cluster_selection_epsilon", epsilon)
    require_choice("cluster_selection_method", selection, SELECTIONS)
    tree = spanning_tree(space, require_count("min_samples", least if min_samples is None else min_samples))
    linkage = linkage_matrix(tree.ends, tree.weights)
    clusters, homes, levels = _condensed(linkage, least)
    whole_allowed = bool(allow_single_cluster) and len(space) >= least
    owners = _select(clusters, selection, epsilon, most, whole_allowed)

    chosen = np.flatnonzero(owners == np.arange(len(owners)))
    labels = np.where(owners < 0, NOISE, np.searchsorted(chosen, owners)).astype(np.int32).take(homes)
    radii = clusters.births[chosen]
    if owners[0] == 0:  # the root parts from nothing, so it keeps only the rows that stay to its end
        radii[0] = epsilon or (clusters.deaths[0] if len(owners) > 1 else levels.min())
        labels[levels > radii[0]] = NOISE
    strengths = np.where(labels < 0, 0.0, _density_share(levels, clusters.deaths[owners].take(homes)))
    densest = clusters.deaths.copy()
    pass_up(clusters.parents, densest)
    first = tree.sites.distinct.first
    model = Reach(space.keep(first), labels.take(first), radii)
    return StableGroups(labels, strengths, 1 - _density_share(levels, densest.take(homes)), tree.ends, linkage, model)


def _condensed(linkage: Matrix, least: int) -> tuple[CondensedTree, Indices, Vector]:
    """The condensed tree, then each row's last cluster and the level at which it leaves that."""
    n_rows = len(linkage) + 1
    room = 2 * n_rows // least + 1
    n_nodes = 2 * n_rows - 1
    clusters = CondensedTree(np.empty(room, np.int64), *np.empty((4, room)))
    homes = np.empty(n_nodes, np.int64)
    levels = np.empty(n_nodes)
    n_clusters = condense(linkage, least, np.full(n_nodes, np.inf), homes, levels, clusters)
    return CondensedTree(*(field[:n_clusters] for field in clusters)), homes[:n_rows], levels[:n_rows]


def _select(clusters: CondensedTree, selection: str, epsilon: float, most: int, whole_allowed: bool) -> Indices:
    """For each cluster, the selected one that holds it, or -1."""
    size = len(clusters.parents)
    chosen = np.ones(size, bool)
    owners = np.empty(size, np.int64)
    if selection == "leaf":
        chosen[clusters.parents[1:]] = False
        chosen[0] &= whole_allowed
    else:
        allowed = clusters.sizes <= most
        allowed[0] &= whole_allowed
        choose_stable(clusters, allowed, np.zeros(size), chosen)
    if epsilon and size > 1:
        lift(clusters, (clusters.births < clusters.births[1]) | whole_allowed, epsilon, chosen)
    pass_down(clusters.parents, chosen, owners)
    return owners


def _density_share(levels: Vector, densest: Array) -> Vector:
    """Density is one over the level. A pile of equal rows, at level 0, counts as the densest of the rest."""
    return np.divide(densest, levels, out=np.ones(len(levels)), where=levels > densest)


def centroids(rows: Matrix, fit: StableGroups) -> Matrix:
    """The mean of each group's `rows`, weighted by strength."""
    means = [np.average(rows[group], axis=0, weights=fit.strengths[group]) for group in members_of(fit.labels)]
    return np.array(means).reshape(-1, rows.shape[1])


def medoid_rows(space: Space, fit: StableGroups) -> Indices:
    """The row of each group with the least sum of distances to the others, weighted by their strength."""

    def medoid(group: Indices) -> int:
        def sums(start: int, stop: int, _: int) -> Vector:
            return np.einsum("ij,j->i", space.block(group[start:stop], group), fit.strengths[group])

        return group[np.concatenate(run_rows(sums, len(group), space.block_rows(len(group)))).argmin()]

    return np.array([medoid(group) for group in members_of(fit.labels)], np.int64)
