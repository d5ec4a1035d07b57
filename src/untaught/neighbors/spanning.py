"""The minimum spanning tree, behind single linkage, Genie and HDBSCAN."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import n_workers, run_rows
from untaught.core.progress import stage
from untaught.kernels import boruvka
from untaught.kernels.tile import STRIP
from untaught.kernels.union_find import fill_linkage
from untaught.kernels.walk import Walk
from untaught.neighbors.core_distance import Sites, core_lengths, require_rows
from untaught.neighbors.distinct import dictionary_order
from untaught.neighbors.links import UNLINKED, Links
from untaught.neighbors.space import Space
from untaught.neighbors.tree import Tree

_STAGE = "Joining rows"
_RECALL_ROWS = 2**15


@dataclass(frozen=True)
class SpanningTree:
    """Edges between rows, lightest first. Equal rows hang from the first of them, ahead of any other tied edge."""

    ends: Indices  # [edge, 2]
    weights: Vector
    core: Vector  # each row's core distance
    sites: Sites


def spanning_tree(space: Space, min_samples: int = 1) -> SpanningTree:
    """The lightest tree through all rows. Row order does not change it, unless precomputed distances tie.

    With `min_samples`, an edge weighs at least the core distance of each end (HDBSCAN's mutual reachability), and of
    edges that weigh the same, the shorter comes first.

    >>> from untaught.neighbors.space import make_space
    >>> spanning_tree(make_space([[0], [5], [1]])).weights
    array([1., 4.])
    """
    require_rows(len(space), min_samples)
    sites = Sites(space)
    first = sites.distinct.first
    inverse = sites.distinct.inverse
    if space.norm is None or len(first) == 1:
        core = sites.core_distances(min_samples)
        ends, costs = _kruskal(space, core) if isinstance(space, Links) else prim(sites.space, core)
    else:
        core, ends, costs = _boruvka(sites.tree, sites.distinct.counts[sites.tree.order], min_samples)
    by_cost = dictionary_order(costs)[0]
    ends = first.take(ends.take(by_cost, axis=0))
    weights = costs[by_cost, 0]
    core = core.take(inverse)
    if len(first) < len(space):
        copies = np.flatnonzero(first[inverse] != np.arange(len(space)))
        copies = copies[np.argsort(inverse[copies], kind="stable")]
        ends = np.concatenate([np.column_stack([first[inverse[copies]], copies]), ends])
        weights = np.concatenate([core[copies], weights])
        by_weight = np.argsort(weights, kind="stable")
        ends = ends[by_weight]
        weights = weights[by_weight]
    return SpanningTree(ends, weights, core, sites)


def linkage_matrix(ends: Indices, heights: Vector) -> Matrix:
    """SciPy's linkage matrix for merging along the edges of a spanning tree, in the order given."""
    n_rows = len(ends) + 1
    linkage = np.empty((len(ends), 4))
    linkage[:, 2] = heights
    fill_linkage(np.require(ends, np.int64, ["C", "W"]), np.arange(n_rows), np.arange(n_rows), linkage)
    return linkage


def _boruvka(tree: Tree, counts: Indices, min_samples: int) -> tuple[Vector, Indices, Matrix]:
    """Each round joins every component to its nearest. Most ways out are already among a row's nearest neighbours."""
    n_rows, n_columns = tree.nodes.rows.shape
    # The dearer a search, the more neighbours are worth keeping.
    core, neighbours, lengths = core_lengths(tree, counts, min_samples, least_listed=min(n_columns + 1, 12))
    farthest = lengths[:, -1] if neighbours.shape[1] < n_rows - 1 else np.full(n_rows, np.inf)
    forest = boruvka.SpanningForest(
        core=core,
        components=np.minimum(np.arange(len(tree.nodes.panels) * STRIP, dtype=np.float64), n_rows - 1),
        owners=np.full(len(tree.nodes.boxes), boruvka.EMPTY),
        targets=np.arange(n_rows),
        costs=np.empty((n_rows, 2)),
        floors=np.column_stack([np.maximum(core, farthest), farthest]),
    )
    ends = np.empty((n_rows - 1, 2), np.int64)
    costs = np.empty((n_rows - 1, 2))
    spent = np.zeros(n_rows, np.uint8)

    def recall(start: int, stop: int, _: int) -> None:
        boruvka.recall(forest, neighbours, lengths, spent, start, stop)

    n_components = n_rows
    with stage(_STAGE, np.log(n_rows)) as advance:
        while n_components > 1:
            run_rows(recall, n_rows, _RECALL_ROWS)
            n_left = boruvka.merge(forest, _ways_out(tree, forest, n_components), np.arange(n_components), ends, costs)
            advance(np.log(n_components / n_left))
            n_components = n_left
    by_site = np.empty(n_rows)
    by_site[tree.order] = tree.distances(core)
    return by_site, tree.order.take(ends), tree.distances(costs)


def _ways_out(tree: Tree, forest: boruvka.SpanningForest, n_components: int) -> Indices:
    """The position from which each component's cheapest edge leaves. The largest rests (-1): others will find it."""
    bounds = np.full((n_components, 2), np.inf)
    sources = np.full(n_components, -1)
    boruvka.best_known(forest, bounds, sources)
    resting = int(np.bincount(forest.components[:: 1 + len(tree) // 4096].astype(np.int64)).argmax())
    asked = np.empty(len(tree), np.int64)
    n_asked = boruvka.plan(forest, bounds, resting, asked)
    own_bounds = [np.empty_like(bounds) for _ in range(n_workers())]

    def work(rows: slice, walk: Walk, worker: int) -> None:
        boruvka.search(tree.nodes, walk, forest, asked[rows], asked[rows] // STRIP, bounds, own_bounds[worker])

    if n_asked:
        tree.search(work, n_asked, None)
        boruvka.best_known(forest, bounds, sources)
    sources[resting] = -1
    return sources


def _kruskal(links: Links, core: Vector) -> tuple[Indices, Matrix]:
    """Along stored links alone. The pieces of a graph are joined last, at `UNLINKED`."""
    from scipy.sparse import csgraph, csr_array

    starts, stops, spans = links.edges()
    ends = np.column_stack([starts, stops])[starts < stops]
    spans = spans[starts < stops]
    costs = np.column_stack([np.maximum(spans, core[ends].max(axis=1)), spans])
    order = np.lexsort(costs.T[::-1])
    # SciPy gets the ranks from 1, as it takes no second key and reads 0 as no link.
    ranks = csr_array((np.arange(1.0, len(order) + 1), tuple(ends[order].T)), shape=links.points.shape)
    forest = csgraph.minimum_spanning_tree(ranks)
    kept = order[forest.data.astype(np.int64) - 1]
    heads = np.unique(csgraph.connected_components(forest, directed=False)[1], return_index=True)[1]
    bridges = np.column_stack([heads[:-1], heads[1:]])
    return np.concatenate([ends[kept], bridges]), np.concatenate([costs[kept], np.full(bridges.shape, UNLINKED)])


def prim(space: Space, core: Vector) -> tuple[Indices, Matrix]:
    """Grow one tree, measuring each new row against the rest: quadratic time, linear memory."""
    n_edges = len(space) - 1
    ends = np.zeros((n_edges, 2), np.int64)
    costs = np.full((n_edges, 2), np.inf, order="F")
    ends[:, 1] = np.arange(1, len(space))
    newest = 0
    with stage(_STAGE, n_edges) as advance:
        for n_left in range(n_edges, 0, -1):  # the rows outside the tree come first, each with its best edge
            outside = ends[:n_left, 1]
            weights = costs[:n_left, 0]
            spans = costs[:n_left, 1]
            span = space.block(np.array([newest]), outside)[0]
            weight = np.maximum(np.maximum(span, core[newest]), core.take(outside))
            better = np.flatnonzero(weight <= weights)
            better = better[(weight[better] < weights[better]) | (span[better] < spans[better])]
            ends[better, 0] = newest
            weights[better] = weight[better]
            spans[better] = span[better]
            lightest = np.flatnonzero(weights == weights.min())
            swap = [lightest[spans[lightest].argmin()], n_left - 1]
            ends[swap] = ends[swap[::-1]]
            costs[swap] = costs[swap[::-1]]
            newest = ends[n_left - 1, 1]
            advance(1)
    return ends, costs
