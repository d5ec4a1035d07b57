"""Small groups in a large table, which a random sample would all but miss."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from untaught.cluster.kmeans import kmeans
from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.features.origin import Origin
from untaught.neighbors.distinct import distinct_rows
from untaught.verdict.decide import PROOF
from untaught.verdict.evidence.knn_graph import neighbour_graph
from untaught.verdict.evidence.saddle_test import find_passes, regions_between
from untaught.verdict.prepare.dither import coordinates, smooth
from untaught.verdict.prepare.sample import Sample

N_CENTRES = 64
FEWEST_AT_CENTRE = 30
REMOTE_SHARE = 0.02
MOST_REMOTE = 5000
FEWEST_IN_CLUMP = 20
ENOUGH = 50
BLOCK_CELLS = 2**18


def with_small_groups(rows: Matrix, sample: Sample, origins: Sequence[Origin] | None) -> Sample:
    """The sample, with `ENOUGH` rows of each clump that lies apart from where most rows are."""
    smoothed = smooth(rows[sample.chosen], origins)
    if not (maps := smoothed.maps[: smoothed.n_measured]):
        return sample
    cells = kmeans(np.hstack(smoothed.blocks[: len(maps)]), N_CENTRES, max_iter=10)
    centres = cells.model.centres[np.bincount(cells.labels, minlength=N_CENTRES) >= FEWEST_AT_CENTRE]
    common = replace(cells.model, centres=centres)

    def remoteness(start: int, stop: int, _: int) -> Vector:
        placed = coordinates(maps, rows[start:stop])
        return np.linalg.norm(placed - centres[common.predict(placed)], axis=1)

    distances = np.concatenate(run_rows(remoteness, len(rows), max(BLOCK_CELLS // rows.shape[1], 256)))[sample.pool]
    cutoff = np.quantile(distances, 1 - min(REMOTE_SHARE, MOST_REMOTE / len(distances)))
    remote = sample.pool[distances > cutoff]
    beyond = distances[distances > cutoff] - cutoff
    if len(remote) < FEWEST_IN_CLUMP:
        return sample
    added = []
    for clump in _clumps(coordinates(maps, rows[remote])):
        # A tail, or a corner, is densest where it leaves the rest. A group has a moat before it.
        near, far = np.quantile(beyond[clump], [0.1, 0.9])
        if len(clump) >= FEWEST_IN_CLUMP and near > (far - near) / 2:
            added.append(remote[clump[:: max(len(clump) // ENOUGH, 1)]])
    extra = np.concatenate([sample.chosen[:0], *added])
    return replace(sample, chosen=np.r_[sample.chosen, extra[~np.isin(extra, sample.chosen)]])


def _clumps(placed: Matrix) -> list[Indices]:
    """The cores of the dense regions among the different rows of `placed`; or, if there is only one, all of them."""
    first = distinct_rows(placed).first
    if len(first) < FEWEST_IN_CLUMP:
        return []
    cores = regions_between(find_passes(neighbour_graph(placed[first])), PROOF.valley).cores
    return [first[cores == core] for core in range(cores.max() + 1)] or [first]
