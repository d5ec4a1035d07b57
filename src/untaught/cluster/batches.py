"""k-means over batches that are each seen once: every centre is the running mean of its rows (Sculley, 2010).

Running means alone cannot follow a group that first appears in a late batch, as groups do in a sorted file. So a batch
that fits badly is also clustered by itself, and its centres are merged with the old ones if that loses less.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.cluster.lloyd.iterate import InMemory
from untaught.cluster.lloyd.points import Points
from untaught.cluster.lloyd.prepare import prepare
from untaught.cluster.lloyd.sample import coreset
from untaught.cluster.lloyd.starts import Merger, merged_starts
from untaught.cluster.lloyd.summaries import Totals, as_centres
from untaught.core.arrays import Matrix, Vector
from untaught.core.seeds import Seed, generator
from untaught.kernels.frame import Frame

_SURPRISE = 1.25  # a batch's mean loss, over that of all rows before it
_SAMPLE_ROWS_PER_CENTRE = 32


@dataclass(frozen=True)
class Stream:
    """The centres so far, the weight that each stands for, and about what loss those rows have."""

    model: Centroids
    masses: Vector
    loss: float
    frame: Frame


def add_batch(stream: Stream, rows: Any, weights: Vector | None = None, seed: Seed = 0) -> tuple[Stream, float]:
    """Take in rows that passed the array gate, under the euclidean or cosine metric. Also returns their loss before.

    >>> model = Centroids(np.array([[0.0], [10.0]]))
    >>> add_batch(Stream(model, np.ones(2), 2.0, model.frame), np.array([[1.0]]))[0].model.centres
    array([[ 0.5], [10. ]])
    """
    points = prepare(rows, stream.model.metric, weights, stream.frame)
    before = points.pad(stream.model.centres * points.scale)
    unit = points.in_units(1.0)
    own = _totals(points, before)
    centres, masses, added = _pooled(own, before, stream.masses)
    usual = stream.loss / stream.masses.sum() * own.masses.sum()
    if own.loss * unit > _SURPRISE * usual and (merged := _merged(points, before, stream.masses, added, seed)):
        centres, masses, added = merged
    model = Centroids(as_centres(centres, before, points.metric)[:, : rows.shape[1]] / points.scale, points.metric)
    return Stream(model, masses, stream.loss + added * unit, stream.frame), own.loss * unit + points.undirected_mass


def _totals(points: Points, centres: Matrix) -> Totals:
    clusters = InMemory(points, centres)
    clusters.assign(centres)
    if not np.isfinite(clusters.summary.loss):
        points.refuse()
    return clusters.summary


def _pooled(own: Totals, centres: Matrix, masses: Vector) -> tuple[Matrix, Vector, float]:
    """The means of the old rows and the new together, their masses, and the loss that the new rows add."""
    masses = masses + own.masses
    steps = (own.middles() - centres) * (own.masses / masses.clip(1e-300))[:, None]
    return centres + steps, masses, own.loss - float(np.einsum("i,ij,ij->", masses, steps, steps))


def _merged(
    points: Points, centres: Matrix, masses: Vector, to_beat: float, seed: Seed
) -> tuple[Matrix, Vector, float] | None:
    """`_pooled`, with the batch clustered by itself and then merged with the old centres; None unless it loses less."""
    if (k := len(centres)) == 1 or _cost_of_merging(Merger(centres, masses, points.metric), k - 1) >= to_beat:
        return None  # no old centre can be spared
    rng = generator(seed)
    size = _SAMPLE_ROWS_PER_CENTRE * k
    sample = coreset(points, k, size, rng) if len(points) > 4 * size else points
    start = merged_starts(sample, [min(k, len(sample))], rng)[0]
    fresh, fresh_masses, loss = _pooled(_totals(points, start), start, np.zeros(len(start)))
    merger = Merger(np.concatenate([centres, fresh]), np.concatenate([masses, fresh_masses]), points.metric)
    added = loss + _cost_of_merging(merger, k)
    if added >= to_beat:
        return None
    places = np.arange(k)
    arrivals = k + np.flatnonzero(merger.masses[k:])
    for arrival in arrivals:  # old clusters keep their numbers, and a new one takes the nearest that is free
        free = np.flatnonzero(merger.masses[places] == 0)
        places[free[np.square(centres[free] - merger.centres[arrival]).sum(axis=1).argmin()]] = arrival
    return merger.centres[places], merger.masses[places], added


def _cost_of_merging(merger: Merger, k: int) -> float:
    before = merger.spread()
    merger.merge_to(k)
    return before - merger.spread()
