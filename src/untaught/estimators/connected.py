"""Hierarchies in which only linked clusters merge. scikit-learn builds these trees; we cut them and place new rows."""

from typing import Any

import numpy as np
from sklearn.cluster import linkage_tree, ward_tree
from sklearn.utils import check_array

from untaught.cluster.hierarchy import Hierarchy, require_linkage
from untaught.core.arrays import Matrix
from untaught.core.errors import InputError
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import Space

_METRICS = ("euclidean", "manhattan", "cosine", "precomputed")


def connected_hierarchy(space: Space, rows: Matrix, connectivity: Any, linkage: str) -> tuple[Hierarchy, int]:
    """The merges of `rows`, which `space` measures, along the links of `connectivity`. Heights may fall.

    Returns also the number of pieces that the graph was in.
    """
    require_linkage(space, linkage)
    metric = space.metric.name
    if linkage == "genie" or metric not in _METRICS:
        raise InputError(f"connectivity takes any linkage but Genie, and one of the metrics {', '.join(_METRICS)}.")
    graph = connectivity(rows) if callable(connectivity) else connectivity
    graph = check_array(graph, accept_sparse=["csr", "coo", "lil"])
    if linkage == "ward":
        tree = ward_tree(rows, connectivity=graph, return_distance=True)
    else:
        tree = linkage_tree(rows, graph, linkage=linkage, affinity=metric, return_distance=True)
    children, n_pieces, *_, heights = tree
    row_of_node = list(range(len(rows)))
    for first, _ in children:
        row_of_node.append(row_of_node[first])
    ends = np.array(row_of_node)[np.asarray(children, np.int64).reshape(-1, 2)]
    return Hierarchy(ends, heights, np.arange(len(rows)), NeighbourIndex(space.keep())), n_pieces
