"""Which groups are neighbours, and how the rows lie across the border between two of them."""

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix
from untaught.findings.verdict import Profile
from untaught.verdict.evidence.dip_test import TUBE_SHARE
from untaught.verdict.evidence.knn_graph import Graph
from untaught.verdict.evidence.linking import connecting

N_BINS = 21
FACING_SHARE = 0.15
STRAIGHT_ENOUGH = 0.9
MOST_ANCHORS = 300


def neighbouring(rows: Matrix, graph: Graph, labels: Indices) -> list[tuple[int, int]]:
    """Pairs in which one group is the nearest other to a fair share of the other's rows, and enough to connect all."""
    k = int(labels.max()) + 1
    narrow = labels.astype(np.min_scalar_type(-k))
    around = narrow.take(graph.near)
    foreign = (around != narrow[:, None]) & (around >= 0)
    reaching = np.flatnonzero(foreign.any(axis=1) & (labels >= 0))
    facing = np.zeros((k, k))
    np.add.at(facing, (labels[reaching], around[reaching, foreign[reaching].argmax(axis=1)]), 1)
    facing /= np.maximum(facing.sum(axis=1, keepdims=True), 1)
    pairs = np.argwhere(np.triu(np.ones((k, k), bool), 1))
    shares = np.maximum(facing, facing.T)[*pairs.T]
    means = np.array([rows[labels == group].mean(axis=0) for group in range(k)])
    order = np.lexsort((np.linalg.norm(means[pairs[:, 0]] - means[pairs[:, 1]], axis=1), -shares))
    kept = order[connecting(pairs[order], k) | (shares[order] >= FACING_SHARE)]
    return [(a, b) for a, b in pairs[np.sort(kept)].tolist()]


def profile(rows: Matrix, labels: Indices, first: int, second: int) -> Profile:
    """Counts along the line that best tells two groups apart or, if none does, by which of them a row is nearer to."""
    sides = rows[labels == first], rows[labels == second]
    means = [side.mean(axis=0) for side in sides]
    pooled = sum((side - mean).T @ (side - mean) / len(side) for side, mean in zip(sides, means, strict=True))
    whiten = np.linalg.inv(np.linalg.cholesky(pooled + 1e-9 * np.eye(rows.shape[1]))).T
    white = (rows - (means[0] + means[1]) / 2) @ whiten
    step = (means[1] - means[0]) @ whiten
    along = white @ step / (np.linalg.norm(step) + 1e-12)
    own = (labels == first) | (labels == second)
    if np.mean(along[labels == first] < 0) + np.mean(along[labels == second] > 0) >= 2 * STRAIGHT_ENOUGH:
        aside = np.einsum("ij,ij->i", white, white) - along**2
        counted = aside <= np.quantile(aside[own], TUBE_SHARE) + 1e-6
    else:
        along[own] = distances_to(rows[own], sides[0]) - distances_to(rows[own], sides[1])
        counted = own
    low, high = np.quantile(along[own], [0.005, 0.995])
    kinds = labels == first, labels == second, ~own
    bins = np.linspace(low, max(high, low + 1e-9), N_BINS + 1)
    return Profile(*(tuple(np.histogram(along[counted & kind], bins)[0].tolist()) for kind in kinds))


def distances_to(rows: Matrix, group: Matrix) -> Array:
    """To the fourth nearest of some of the group's rows, so that a row's own presence among them hardly counts."""
    anchors = group[:: -(-len(group) // MOST_ANCHORS)]
    squares = -2 * rows @ anchors.T
    rank = min(3, len(anchors) - 1)
    squares += (anchors**2).sum(axis=1)
    squares.partition(rank, axis=1)
    return np.sqrt(np.maximum(squares[:, rank] + (rows**2).sum(axis=1), 0))
