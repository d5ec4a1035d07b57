"""The OPTICS ordering (Ankerst, Breunig, Kriegel and Sander 1999): always go to the row that is easiest to reach."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.progress import stage
from untaught.kernels.optics import DONE, PLACED, OpticsState, advance_sweep, open_sweep
from untaught.kernels.tile import STRIP
from untaught.neighbors.core_distance import Sites, core_lengths, require_rows
from untaught.neighbors.tree import build_tree

_STAGE = "Ordering rows"
_SLICE_WORK = 2**24  # box tests times columns, between returns to Python


@dataclass(frozen=True)
class Ordering:
    """`reachability[order]` is the reachability plot. The other arrays are by row; infinity means undefined."""

    order: Indices
    reachability: Vector
    core_distances: Vector
    predecessors: Indices  # the row from which each was reached, or -1


def order_rows(sites: Sites, min_samples: int, max_eps: float) -> Ordering:
    """Start at row 0; ties go to the lowest row. Nothing is reached across more than `max_eps`."""
    require_rows(len(sites.rows), min_samples)
    if sites.rows.norm is not None:
        return _on_tree(sites, min_samples, max_eps)
    return _by_blocks(sites, min_samples, max_eps)


def _of_first_copies(sites: Sites, core: Vector) -> Vector:
    """Core distances by row, but infinite for a repeated row: it comes later, and has nothing new to offer."""
    by_row = np.full(len(sites.rows), np.inf)
    by_row[sites.distinct.first] = core
    return by_row


def _on_tree(sites: Sites, min_samples: int, max_eps: float) -> Ordering:
    core = np.empty(len(sites.tree))
    limit = sites.tree.radius(max_eps)
    core[sites.tree.order] = core_lengths(sites.tree, sites.distinct.counts[sites.tree.order], min_samples)[0]
    core[core > limit] = np.inf
    tree = build_tree(sites.rows.metric, sites.rows.points)  # it has the sites' scale, so reduced lengths carry over
    n_rows, n_columns = tree.nodes.rows.shape
    n_leaves = len(tree.nodes.cuts)
    spare = 0, n_leaves * STRIP - n_rows
    leaves = np.pad(tree.nodes.rows, ((0, -n_rows % STRIP), (0, 0))).reshape(-1, STRIP, n_columns)
    sweep = OpticsState(
        keys=np.full(n_leaves * STRIP, np.inf),
        ranks=np.pad(tree.order, spare, constant_values=DONE),
        waiting=np.pad(np.full(n_rows, np.inf), spare, constant_values=PLACED),
        columns=leaves.transpose(0, 2, 1).copy().reshape(len(leaves), -1),
        core=_of_first_copies(sites, core)[tree.order],
        reachability=np.empty(n_rows),
        predecessors=np.full(n_rows, -1),
        places=np.full(n_rows, -1),
        winners=np.zeros(2 * n_leaves, np.int64),
        highest=np.zeros(2 * n_leaves),
        stack=np.empty(STRIP, np.int64),
        lengths=np.empty(STRIP),
    )
    open_sweep(sweep)
    n_placed = 0
    with stage(_STAGE, n_rows) as advance:
        while n_placed < n_rows:
            before = n_placed
            n_placed = advance_sweep(tree.nodes, sweep, limit, n_placed, _SLICE_WORK // (n_columns + 8))
            advance(n_placed - before)
    order, positions = np.empty((2, n_rows), np.int64)
    order[sweep.places] = tree.order
    positions[tree.order] = np.arange(n_rows)
    return Ordering(
        order,
        tree.distances(sweep.reachability)[positions],
        tree.distances(core)[sites.distinct.inverse],
        np.append(tree.order, -1)[sweep.predecessors][positions],
    )


def _by_blocks(sites: Sites, min_samples: int, max_eps: float) -> Ordering:
    """Measure each row against those not yet placed: quadratic time, linear memory."""
    space = sites.rows
    n_rows = len(sites.rows)
    by_site = sites.core_distances(min_samples)
    by_site[by_site > max_eps] = np.inf
    core = _of_first_copies(sites, by_site)
    order = np.empty(n_rows, np.int64)
    reachability = np.full(n_rows, np.inf)
    predecessors = np.full(n_rows, -1)
    waiting = np.arange(n_rows)
    best = np.full(n_rows, np.inf)
    with stage(_STAGE, n_rows) as advance:
        for place in range(n_rows):
            at = best.argmin()
            row = order[place] = waiting[at]
            reachability[row] = best[at]
            waiting[at:-1] = waiting[at + 1 :]
            best[at:-1] = best[at + 1 :]
            waiting = waiting[:-1]
            best = best[:-1]
            if core[row] < np.inf:
                offers = np.maximum(space.block(np.array([row]), waiting)[0], core[row])
                better = np.flatnonzero((offers < best) & (offers <= max_eps))
                best[better] = offers[better]
                predecessors[waiting[better]] = row
            advance(1)
    return Ordering(order, reachability, by_site[sites.distinct.inverse], predecessors)
