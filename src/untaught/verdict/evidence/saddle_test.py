"""Valleys of any shape.

Rows are joined from the densest outwards. Where two sets meet is the best pass between them, and a ball there holds
`scale` rows. If the same ball holds far more on both sides, the sets are the cores of two groups.
"""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices, Vector
from untaught.kernels.valleys import count_sides, flood, join_rows
from untaught.verdict.evidence.density_ratio import excess
from untaught.verdict.evidence.knn_graph import Graph

SCALES = (2, 4, 8, 16, 32, 64)
FEWEST_IN_CORE = 6
MOSTLY = 0.9


@dataclass(frozen=True)
class Passes:
    """At one scale, in the order met: the two sides of a pass are `order[start:middle]` and `order[middle:stop]`."""

    order: Indices
    runs: Indices
    strengths: Vector
    depths: Vector
    first: Indices  # the ends of the edges that joined the rows, in turn
    second: Indices

    @property
    def strongest(self) -> float:
        return float(self.strengths.max(initial=0))


@dataclass(frozen=True)
class Regions:
    """Each row's core (-1 for none) and region, and the strength and depth of the valley around each region."""

    cores: Indices
    labels: Indices
    strengths: Vector
    depths: Vector


def find_passes(graph: Graph) -> list[Passes]:
    """The passes at each scale that the rows are enough for."""
    return [_passes(graph, scale) for scale in SCALES if 3 * scale <= graph.near.shape[1]]


def regions_between(passes: list[Passes], least: float) -> Regions:
    """Cut at every pass of `least` strength. The scale with the strongest leads; others may split its regions."""
    n_rows = len(passes[0].order)
    cores = np.full(n_rows, -1)
    labels = np.zeros(n_rows, np.int64)
    valleys = [(0.0, 1.0)]
    for each in sorted(passes, key=lambda each: -each.strongest):
        inside: dict[int, list[tuple[Indices, int]]] = {}
        for rows, at in _cores(each, least):
            home = int((counts := np.bincount(labels[rows])).argmax())
            if counts[home] >= MOSTLY * len(rows):
                inside.setdefault(home, []).append((rows[labels[rows] == home], at))
        finer = np.full(n_rows, -1)
        for home, found in inside.items():
            if len(found) > 1:
                names = [home, *range(len(valleys), len(valleys) + len(found) - 1)]
                valleys[home], *others = ((each.strengths[at], each.depths[at]) for _, at in found)
                valleys += others
                cores[labels == home] = -1
                for name, (rows, _) in zip(names, found, strict=True):
                    cores[rows] = finer[rows] = name
        if finer.max() >= 0:
            within = labels[each.first] == labels[each.second]
            flood(each.first[within], each.second[within], np.empty(n_rows, np.int64), finer)
            labels = np.where(finer >= 0, finer, labels)
    return Regions(cores, labels, *np.array(valleys).T)


def _passes(graph: Graph, scale: int) -> Passes:
    n_rows = len(graph.near)
    first, second, radii = graph.edges(scale)
    links, order, places = np.empty((3, n_rows), np.int64)
    joins = np.empty((n_rows, 4), np.int64)
    joins = joins[: join_rows(first, second, links, np.empty((n_rows, 3), np.int64), joins, order)]
    places[order] = np.arange(n_rows)
    edges, leaders, large, small = joins[joins[:, 3] >= FEWEST_IN_CORE].T
    runs = places[leaders, None] + np.c_[0 * large, large, large + small]
    sides = np.ascontiguousarray(runs[:, [0, 1, 1, 2, 1, 2, 0, 1]].reshape(-1, 4))
    counted = np.empty((len(sides), 3))
    tally = np.empty(graph.near.shape[1] + 1, np.int64)
    count_sides(graph.distances, graph.near, order, places, sides, radii[edges].repeat(2), tally, counted)
    peaks, facing, reaches = counted.reshape(-1, 2, 3).T
    strengths = graph.steadiness * _strengths(scale, n_rows, peaks, facing[1], reaches)
    depths = scale / np.maximum(peaks.min(axis=0), 1)
    return Passes(order, runs, strengths, depths, first[joins[:, 0]], second[joins[:, 0]])


def _strengths(scale: int, n_rows: int, peaks: Array, n_facing: Array, reaches: Array) -> Vector:
    """The lower peak's excess over the pass, on a footing on which chance reaches about as high for every shape.

    One chance gap cuts a thin shape, so a pass across one counts for less; a border that is many balls long had as
    many chances to be crossed, and counts for more. In d dimensions a ball's rows lie d / (d + 1) radii out.
    """
    border = n_facing / np.maximum(peaks.min(axis=0), 1)
    thin = np.clip(2 - reaches / np.maximum(1 - reaches, 1e-9), 0, 1) if scale > 4 else 1.0
    chance = (1 + 0.7 / scale) * (1 + 0.125 * np.log(n_rows / scale) * thin * np.clip(2 - border, 0, 1))
    return (excess(peaks, 1.0, scale, 1.0) / chance).min(axis=0) * np.maximum(border / 2, 1) ** 0.15


def _cores(passes: Passes, least: float) -> list[tuple[Indices, int]]:
    """The sides of strong passes that hold no smaller such side, each with its pass."""
    taken = np.zeros(len(passes.order), bool)
    cores = []
    for at in np.flatnonzero(passes.strengths >= least):
        start, middle, stop = passes.runs[at]
        for side in (slice(start, middle), slice(middle, stop)):
            if not taken[side].any():
                cores.append((passes.order[side], int(at)))
        taken[start:stop] = True
    return cores
