"""Pieces for a wide view. In many dimensions groups are curved sheets, which neighbours follow and Gaussians do not."""

import numpy as np

from untaught.core.arrays import Array, Indices, Labels
from untaught.verdict.evidence.knn_graph import Graph

N_LINKS = 10
N_SWEEPS = 6


def communities(graph: Graph, cells: Labels) -> Indices:
    """Sets of rows that are mostly each other's neighbours: from `cells`, move rows and merge sets for modularity."""
    n_rows = len(cells)
    own = np.arange(n_rows).repeat(N_LINKS)
    near = graph.near[:, :N_LINKS].ravel()
    first = np.r_[own, near]
    second = np.r_[near, own]
    return _move(first, second, _merge(first, second, _move(first, second, cells.astype(np.int64))))


def _move(first: Indices, second: Indices, labels: Indices) -> Indices:
    """Give each row the set to which it has the most links beyond chance."""
    n_rows = len(labels)
    k = labels.max() + 1
    degrees = np.bincount(first)
    for _ in range(N_SWEEPS):
        links = np.bincount(first * k + labels[second], minlength=n_rows * k).reshape(n_rows, k)
        labels = (links - np.outer(degrees, np.bincount(labels, degrees, k) / len(first))).argmax(axis=1)
    return np.unique(labels, return_inverse=True)[1]


def _merge(first: Indices, second: Indices, labels: Indices) -> Indices:
    """Merge the two sets with the most links for their sizes, while those are more than chance would give."""
    k = labels.max() + 1
    links: Array = np.bincount(labels[first] * k + labels[second], minlength=k * k).reshape(k, k)
    names = np.arange(k)
    while True:
        volumes = np.maximum(links.sum(axis=1), 1)
        beyond_chance = np.triu(links, 1) * len(first) / np.outer(volumes, volumes)
        kept, lost = np.unravel_index(beyond_chance.argmax(), links.shape)
        if beyond_chance[kept, lost] <= 1:
            return np.unique(names[labels], return_inverse=True)[1]
        links[kept] += links[lost]
        links[:, kept] += links[:, lost]
        links[lost] = links[:, lost] = 0
        names[names == lost] = kept
