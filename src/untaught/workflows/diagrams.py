"""A method's own picture, cut down to what a chart can show."""

import numpy as np

from untaught.core.arrays import Labels, Matrix, Vector
from untaught.findings.pictures import Dendrogram, KDistances, Reachability

MOST_POINTS = 1000
MOST_LEAVES = 40


def k_distance_curve(ascending: Vector, k: int, eps: float) -> KDistances:
    """Evenly spaced points of the curve."""
    return KDistances(
        ascending[np.linspace(0, len(ascending) - 1, min(len(ascending), MOST_POINTS)).astype(int)], k, eps
    )


def reachability_plot(distances: Vector, labels: Labels) -> Reachability:
    """Both in the order visited. Of rows that share a bar the highest is shown, as the peaks are the borders."""
    finite = np.isfinite(distances)
    distances = np.where(finite, distances, distances[finite].max(initial=0))
    runs = np.array_split(np.arange(len(distances)), min(len(distances), MOST_POINTS))
    return Reachability(np.array([distances[run].max() for run in runs]), labels[[run[len(run) // 2] for run in runs]])


def dendrogram(linkage: Matrix, labels: Labels) -> Dendrogram:
    """The last merges of a SciPy linkage matrix. Each leaf stands for all the rows merged into it before."""
    n_rows = len(labels)
    children, heights = linkage[:, :2].astype(int), linkage[:, 2]
    first_shown = 2 * n_rows - min(n_rows, MOST_LEAVES)
    leaves: list[int] = []
    links: list[tuple[list[float], list[float]]] = []

    def draw(node: int) -> tuple[float, float]:
        if node < max(first_shown, n_rows):
            leaves.append(node)
            return len(leaves) - 1, 0.0
        (left, left_top), (right, right_top) = map(draw, children[node - n_rows])
        top = heights[node - n_rows]
        links.append(([left, left, right, right], [left_top, top, top, right_top]))
        return (left + right) / 2, top

    def a_row_of(node: int) -> int:
        while node >= n_rows:
            node = children[node - n_rows].min()
        return node

    draw(2 * n_rows - 2)
    sizes = np.array([1 if leaf < n_rows else int(linkage[leaf - n_rows, 3]) for leaf in leaves])
    n_merged = n_rows - int(labels.max()) - 1
    around_cut = np.concatenate([[0], heights, heights[-1:] * 1.1])[n_merged : n_merged + 2]
    x, tops = np.array(links).transpose(1, 0, 2)
    return Dendrogram(x, tops, sizes, labels[[a_row_of(leaf) for leaf in leaves]], float(around_cut.mean()))
