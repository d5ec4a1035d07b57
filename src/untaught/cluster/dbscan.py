"""DBSCAN (Ester, Kriegel, Sander and Xu 1996): exact, and in linear memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.reach import Reach
from untaught.core.arrays import NOISE, Array, Indices, Labels, Vector, as_weights
from untaught.core.errors import InputError, require_count, require_number
from untaught.core.pool import run_rows
from untaught.kernels.dbscan import MIXED, count_pairs, find_owners, link, link_met, nearest_met, weigh
from untaught.kernels.tile import STRIP
from untaught.kernels.union_find import flatten, label_sets, unite_pairs
from untaught.kernels.walk import Walk
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.links import UNLINKED, Links
from untaught.neighbors.nearest import nearest_positions
from untaught.neighbors.space import Space
from untaught.neighbors.tree import Tree, build_tree

_WEIGHING = "Finding core rows"
_LINKING = "Joining core rows"
_SUM_ROUNDING = 1e-12  # ten weights of 0.1 make 1, in any order
_WIDE = 12  # columns, from which a search meets much of the table
_PROBED = 24  # rows
_LINK_ROWS = 2**15


@dataclass(frozen=True)
class DenseGroups:
    """A DBSCAN fit. Groups are numbered by their first core row."""

    labels: Labels
    core_rows: Indices
    model: Reach


def dbscan(space: Space, eps: float, min_samples: int = 5, weights: Any = None) -> DenseGroups:
    """Group the core rows, which have `min_samples` rows within `eps`, themselves included, by chains of such steps.

    Any other row joins its nearest core row within `eps`, or is noise. A row counts as `weights` rows; one of weight 0
    is placed like a new row.

    >>> from untaught.neighbors.space import make_space
    >>> dbscan(make_space([[0], [1], [2], [9], [20], [21]]), eps=1, min_samples=2).labels
    array([ 0,  0,  0, -1,  1,  1], dtype=int32)
    """
    if require_number("eps", eps) == 0:
        raise InputError("eps must be more than 0.")
    needed = require_count("min_samples", min_samples) * (1 - _SUM_ROUNDING)
    search: Any = _on_links if isinstance(space, Links) else _by_blocks if space.norm is None else _on_tree
    roots, borders, anchors = search(space, float(eps), needed, as_weights(weights, len(space)))
    core_rows = np.flatnonzero(roots >= 0)
    labels = label_sets(roots)
    labels[borders] = labels[anchors]
    model = Reach(space.keep(core_rows), labels.take(core_rows), np.full(labels.max() + 1, float(eps)))
    return DenseGroups(labels, core_rows, model)


def _on_tree(space: Space, eps: float, needed: float, weights: Vector | None) -> tuple[Indices, Indices, Indices]:
    """Each core row's set (-1 for the others), then the border rows, and the core row that each of those joins."""
    tree = build_tree(space.metric, space.points)
    radius = tree.radius(eps)
    order = tree.order
    is_core, met = _find_core(tree, radius, needed, weights)
    roots = np.full(len(tree), NOISE)
    if not is_core.any():
        return roots, order[:0], order[:0]
    cores = tree.restricted(is_core)
    roots[order] = np.where(is_core, _join_core(cores, radius, is_core, met), NOISE)
    unsure = np.flatnonzero(~is_core & (met[:, 0] >= 0))
    nearest = np.empty(len(unsure), np.int64)
    met_more = met[unsure, -1] >= 0
    run_rows(lambda a, b, _: nearest_met(tree.nodes, is_core, met, unsure[a:b], nearest[a:b]), len(unsure), 2**12)
    nearest[met_more] = nearest_positions(cores, unsure[met_more], 1, radius)[0][:, 0]
    return roots, order[unsure[nearest >= 0]], order[nearest[nearest >= 0]]


def _find_core(tree: Tree, radius: float, needed: float, weights: Vector | None) -> tuple[Array, Array]:
    """By position: whether a row is a core row, and the first few neighbours that it met (then -1)."""
    n_columns = tree.nodes.rows.shape[1]
    # Keeping all of a border row's neighbours saves it a second search, which is dear only among many columns.
    met = np.empty((len(tree), min(max(int(needed), 1), 2 * n_columns + 1)), np.int32)
    if weights is None and n_columns >= _WIDE and _is_thin(tree, radius, needed):
        return _count_pairs(tree, radius, met) + 1 >= needed, met
    held = np.ones(len(tree)) if weights is None else weights.take(tree.order)
    present = tree if held.all() else tree.restricted(held > 0)
    lacking = np.empty(len(tree))

    def work(rows: slice, walk: Walk, _: int) -> None:
        asked = np.arange(rows.start, rows.stop)
        lacking[rows] = needed
        met[rows] = -1
        weigh(present.nodes, walk, asked, asked // STRIP, radius, held, lacking, met)

    tree.search(work, len(tree), _WEIGHING, min(int(needed), len(tree)))
    if present is not tree:  # a weightless row is no core row, but stopped counting like one
        stopped = (lacking <= 0) & (held == 0)
        lacking[stopped] = needed
        met[stopped, -1] = met[stopped, 0]
    return lacking <= 0, met


def _is_thin(tree: Tree, radius: float, needed: float) -> bool:
    """Whether, in a sample, few rows could stop counting early and pairs of neighbours are rare."""
    asked = np.arange(0, len(tree), -(-len(tree) // _PROBED))
    most = len(tree) / 16
    lacking = np.full(len(tree), most)
    nobody = np.empty((0, 0), np.int32)

    def work(rows: slice, walk: Walk, _: int) -> None:
        weigh(tree.nodes, walk, asked[rows], asked[rows] // STRIP, radius, np.ones(len(tree)), lacking, nobody)

    tree.search(work, len(asked), None)
    counts = most - lacking[asked]
    return np.minimum(needed / counts, 1).mean() > 0.35 and counts.mean() < len(tree) / 200


def _count_pairs(tree: Tree, radius: float, met: Array) -> Indices:
    counts = np.zeros(len(tree), np.int64)
    met[:] = -1

    def work(rows: slice, walk: Walk, _: int) -> None:
        asked = np.arange(rows.start, rows.stop)
        count_pairs(tree.nodes, walk, asked, asked // STRIP, radius, counts, met)

    tree.search(work, len(tree), _WEIGHING)
    return counts


def _join_core(cores: Tree, radius: float, is_core: Array, met: Array) -> Indices:
    """By position, the root of each core row's cluster."""
    links = np.arange(len(cores))
    owners = np.full(len(cores.nodes.boxes), MIXED)
    run_rows(lambda start, stop, _: link_met(is_core, met, links, start, stop), len(cores), _LINK_ROWS)
    flatten(links)
    find_owners(cores.nodes, links, owners)
    # The largest set need not search: whatever touches it will find it.
    stride = 1 + len(cores) // 1024
    sets, sizes = np.unique(links[::stride][is_core[::stride]], return_counts=True)
    asked = np.flatnonzero(is_core & (links != sets[sizes.argmax()]) if len(sets) else is_core)

    def work(rows: slice, walk: Walk, _: int) -> None:
        link(cores.nodes, walk, asked[rows], asked[rows] // STRIP, radius, links, owners)

    cores.search(work, len(asked), _LINKING)
    flatten(links)
    return links


def _on_links(links: Links, eps: float, needed: float, weights: Vector | None) -> tuple[Indices, Indices, Indices]:
    """As `_on_tree`, along the stored links of a graph."""
    starts, ends, lengths = links.edges()
    pairs = np.column_stack([starts, ends])[lengths <= eps]
    held = np.ones(len(links)) if weights is None else weights
    is_core = (np.bincount(pairs[:, 0], held[pairs[:, 1]], len(links)) >= needed) & (held > 0)
    roots = np.arange(len(links))
    unite_pairs(roots, pairs[is_core[pairs].all(axis=1)])
    flatten(roots)
    core = np.flatnonzero(is_core)
    others = np.flatnonzero(~is_core)
    nearest, distances = links[others].to(core).nearest(1)
    is_border = distances[:, 0] <= min(eps, UNLINKED / 2)
    return np.where(is_core, roots, NOISE), others[is_border], core[nearest[is_border, 0]]


def _by_blocks(rows: Space, eps: float, needed: float, weights: Vector | None) -> tuple[Indices, Indices, Indices]:
    """As `_on_tree`, measuring every pair of distinct rows."""
    sites = Sites(rows)
    space = sites.space
    inverse = sites.distinct.inverse
    held = np.bincount(inverse, weights).astype(np.float64)
    block_rows = space.block_rows(len(space))

    def weigh_block(start: int, stop: int, _: int) -> Vector:
        near = space.block(slice(start, stop)) <= eps
        np.fill_diagonal(near[:, start:], True)
        return np.einsum("ij,j->i", near, held)

    totals = np.concatenate(run_rows(weigh_block, len(space), block_rows, _WEIGHING))
    is_core = (totals >= needed) & (held > 0)
    core = np.flatnonzero(is_core)
    unsure = np.flatnonzero(~is_core & (totals > held))
    links = np.arange(is_core.sum())

    def link_block(start: int, stop: int, _: int) -> None:
        known = links[:stop].copy()
        near = (space.block(core[start:stop], core[:stop]) <= eps) & (known[start:, None] != known)
        unite_pairs(links, np.ascontiguousarray(np.argwhere(near) + np.array([start, 0])))

    def attach_block(start: int, stop: int, _: int) -> None:
        block = space.block(unsure[start:stop], core)
        joins[unsure[start:stop]] = np.where(block.min(axis=1) <= eps, core[block.argmin(axis=1)], NOISE)

    roots, joins = np.full((2, len(space)), NOISE)
    run_rows(link_block, len(core), block_rows, _LINKING)
    run_rows(attach_block, len(unsure) if len(core) else 0, block_rows)
    flatten(links)
    roots[core] = links
    joins[core] = core
    row_roots = roots[inverse] if weights is None else np.where(weights > 0, roots[inverse], NOISE)
    speakers = np.zeros(len(space), np.int64)  # a core row on each core site
    speakers[inverse[row_roots >= 0]] = np.flatnonzero(row_roots >= 0)
    borders = np.flatnonzero((row_roots < 0) & (joins[inverse] >= 0))
    return row_roots, borders, speakers[joins[inverse[borders]]]
