"""Exactly k groups, or a best guess, from whatever the evidence showed."""

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.cluster.kmeans import kmeans
from untaught.cluster.mixture import gaussian_mixture
from untaught.cluster.ward import ward_merges
from untaught.core.arrays import Array, Indices, Matrix
from untaught.metrics.clusters import members_of
from untaught.verdict.border_profiles import distances_to, neighbouring
from untaught.verdict.decide import Grouping, tiles
from untaught.verdict.evidence.components import MOST_PIECES
from untaught.verdict.evidence.linking import components, connecting
from untaught.verdict.evidence.prior import FLOOR

GroupedMixture = tuple[Mixture, Array]
MOST_GUESSED = 5
MANY_COLUMNS = 20


def with_k(grouping: Grouping, k: int, rows: Matrix) -> tuple[GroupedMixture, str]:
    """Join the found groups across their weakest borders, or cut them, until there are `k`; and say which was done."""
    measured = grouping.measured
    labels = np.unique(grouping.labels, return_inverse=True)[1]
    if grouping.n_groups >= k > 1 and labels.max() + 1 == grouping.n_groups:
        mixture, groups = grouping.pieces()
        has_borders = rows.shape[1] < MANY_COLUMNS and grouping.n_groups <= MOST_PIECES
        names = _joined(grouping, k) if has_borders else _joined_by_centres(rows, labels, k)
        return (mixture, names[groups]), describe(grouping)
    if labels.max() >= k or not grouping.real:
        labels = np.zeros_like(labels)
    if not labels.any() and len(measured.dips.sizes) >= k > 1:
        covariance = "tied" if measured.alike else "full"
        fit = gaussian_mixture(measured.rows, k, covariance=covariance, n_init=3, floor=FLOOR)
        if len(np.unique(fit.labels)) == k:
            return (fit.model, np.arange(k)), "a Gaussian mixture"
    if not labels.any():
        return centroids(measured.rows, k), "k-means"
    return tiles(measured, _cut(measured.rows, labels, k)), f"{describe(grouping)}, cut further by k-means"


def best_guess(grouping: Grouping) -> GroupedMixture:
    """With no proof: the groups hinted at, or else Gaussians that beat one mode, or else the tidiest k-means."""
    measured = grouping.measured
    if grouping.n_groups > 1:
        return grouping.pieces()
    everywhere = np.ones(len(measured.rows), bool)
    if (n_pieces := len(measured.dips.sizes)) > 1 and measured.gain_over_unimodal(everywhere) > 0:
        return measured.mixture, np.arange(n_pieces)
    total = measured.rows.var(axis=0).sum() * len(measured.rows)
    ks = range(2, MOST_GUESSED + 1)
    return centroids(
        measured.rows, max(ks, key=lambda k: (total / (kmeans(measured.rows, k).inertia + FLOOR) - 1) / (k - 1))
    )


def describe(grouping: Grouping) -> str:
    """The model, in a few plain words."""
    if grouping.gaussian and len(grouping.piece_groups) == grouping.n_groups:
        return "a Gaussian mixture"
    return "dense regions of any shape"


def centroids(rows: Matrix, k: int, n_init: int = 4) -> GroupedMixture:
    """k-means as a mixture of equal, round Gaussians."""
    fit = kmeans(rows, k, n_init=n_init)
    variances = np.full(k, fit.inertia / rows.size + FLOOR)
    return Mixture.of("spherical", np.full(k, 1 / k), fit.model.centres, variances), np.arange(k)


def _joined(grouping: Grouping, k: int) -> Indices:
    """A new name for each group. Borders that are shallow, narrow or around a small group go first."""
    measured = grouping.measured
    firmness = []
    pairs = neighbouring(measured.rows, measured.graph, grouping.labels)
    for pair in pairs:
        small, large = sorted((measured.rows[grouping.labels == group] for group in pair), key=len)
        width = np.quantile(distances_to(small, large), 0.1)
        firmness.append((1 - min(grouping.valley(*pair).depth, 1)) * width * np.sqrt(len(small)))
    weakest = np.array(pairs)[np.argsort(firmness, kind="stable")]
    n_groups = grouping.n_groups
    return components(weakest[connecting(weakest, n_groups)][: n_groups - k], n_groups)


def _joined_by_centres(rows: Matrix, labels: Indices, k: int) -> Indices:
    """By Ward's rule. Among many columns every border is empty, so only distance says which groups are kin."""
    centres = np.array([rows[members].mean(axis=0, dtype=float) for members in members_of(labels.astype(np.int32))])
    ends, heights = ward_merges(centres, np.bincount(labels))
    return components(ends[np.argsort(heights, kind="stable")[: len(centres) - k]], len(centres))


def _cut(rows: Matrix, labels: Indices, k: int) -> Indices:
    """Give each further part to the group whose parts are the most spread out, and cut each group by k-means."""
    members = [np.flatnonzero(labels == group) for group in range(labels.max() + 1)]
    spreads = np.array([rows[each].var(axis=0).sum() * len(each) for each in members])
    sizes = np.bincount(labels)
    n_parts = np.ones(len(members), int)
    while n_parts.sum() < k:
        n_parts[np.where(n_parts < sizes, spreads / n_parts**2, -1).argmax()] += 1
    parts = np.empty_like(labels)
    for each, count, first in zip(members, n_parts.tolist(), n_parts.cumsum() - n_parts, strict=True):
        parts[each] = first + kmeans(rows[each], count, n_init=4).labels
    return parts
