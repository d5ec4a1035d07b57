"""A method's own picture, cut down to what a chart can show."""

import numpy as np

from untaught.core.arrays import Labels, Matrix, Vector
from untaught.findings.pictures import Dendrogram, KDistances, Reachability

MOST_POINTS = 1000
MOST_LEAVES = 40


def k_distance_curve(ascending: Vector, k: int, eps: float) -> KDistances:
    """Evenly spaced points of the curve."""
    shown = np.linspace(0, len(ascending) - 1, min(len(ascending), MOST_POINTS)).astype(int)
    return KDistances(ascending[shown], k, eps)


def reachability_plot(distances: Vector, labels: Labels) -> Reachability:
    """Both in the order visited. Of rows that share a bar the highest is shown, as the peaks are the borders."""
    finite = np.isfinite(distances)
    distances = np.where(finite, distances, distances[finite].max(initial=0))
    runs = np.array_split(np.arange(len(distances)), min(len(distances), MOST_POINTS))
    return Reachability(np.array([distances[run].max() for run in runs]), labels[[run[len(run) // 2] for run in runs]])


def dendrogram(linkage: Matrix, labels: Labels, *, least: int = 1) -> Dendrogram:
    """The highest splits of a SciPy linkage matrix whose two sides each have `least` rows. A leaf is a bundle of rows.

    With `least` above 1 the groups come from several heights, so no cut is drawn.
    """
    n_rows = len(labels)
    sizes = np.concatenate([np.ones(n_rows, int), linkage[:, 3].astype(int)])
    children = linkage[:, :2].astype(int)
    swapped = sizes[children[:, 0]] < sizes[children[:, 1]]
    children[swapped] = children[swapped, ::-1]

    def descend(node: int, past: float) -> int:
        """Follow the larger side for as long as the other has fewer than `past` rows."""
        while node >= n_rows and sizes[children[node - n_rows, 1]] < past:
            node = children[node - n_rows, 0]
        return node

    # Merges are numbered from the lowest, so the highest split left is the largest number.
    split_of = {2 * n_rows - 2: descend(2 * n_rows - 2, least)}
    opened = {}
    while len(split_of) < MOST_LEAVES:
        node = max(split_of, key=lambda leaf: split_of[leaf])
        if split_of[node] < n_rows:  # only single rows are left
            break
        opened[node] = split_of.pop(node) - n_rows
        split_of |= {child: descend(child, least) for child in children[opened[node]]}
    leaves: list[int] = []
    links: list[tuple[list[float], list[float]]] = []

    def draw(node: int) -> tuple[float, float]:
        if node not in opened:
            leaves.append(node)
            return len(leaves) - 1, 0.0
        (left, left_top), (right, right_top) = map(draw, children[opened[node]])
        top = linkage[opened[node], 2]
        links.append(([left, left, right, right], [left_top, top, top, right_top]))
        return (left + right) / 2, top

    draw(2 * n_rows - 2)
    x, tops = np.reshape(links, (-1, 2, 4)).transpose(1, 0, 2)
    heights = np.concatenate([[0], linkage[:, 2], linkage[-1:, 2] * 1.1])
    n_merged = n_rows - int(labels.max()) - 1
    cut = float(heights[n_merged : n_merged + 2].mean()) if least == 1 else None
    return Dendrogram(x, tops, sizes[leaves], labels[[descend(leaf, np.inf) for leaf in leaves]], cut)
