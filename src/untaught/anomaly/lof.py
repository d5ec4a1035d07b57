"""The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000): a row's spacing against its neighbours'.

Equal rows are one site with a count. Only a few of a row's own copies count towards its `k` neighbours, so no
neighbourhood shrinks to a point, and no density is infinite.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.kernels.reach import TIE, find_cutoffs, sum_within
from untaught.neighbors.core_distance import Sites
from untaught.neighbors.distinct import Distinct, distinct_rows
from untaught.neighbors.graph import nearest_graph
from untaught.neighbors.links import Links
from untaught.neighbors.metric import as_points
from untaught.neighbors.nearest import NeighbourIndex, Neighbours, nearest_neighbours
from untaught.neighbors.space import Space

MOST_TIED = 5  # times k: how far a tie at the edge of a neighbourhood is followed
ROUNDING = 1e-7  # a neighbourhood this much smaller than most is a pile of copies that rounding has scattered
_BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class Densities:
    """The training sites, with what scoring a new row needs to know of each."""

    index: NeighbourIndex
    k: int
    counts: Vector
    cutoffs: Vector  # the distance to the k-th neighbour
    densities: Vector

    def score(self, rows: Matrix) -> Vector:
        """The factor of each new row: about 1 among its like, and higher for a stranger one."""
        listed = self.index.nearest(rows, min(self.k + 1, len(self.counts)))
        around = _Neighbourhoods(listed, self.counts, np.full(len(rows), float(self.k)))
        around.follow_ties(self.index, rows, np.arange(len(rows)), self.k, skip=0)
        reach, held = around.sums(self.cutoffs, reach=True)
        density, _ = around.sums(self.densities, reach=False)
        return (reach / held) * (density / held)


@dataclass(frozen=True)
class LocalFactors:
    """The factor of each training row, and the model for new ones."""

    scores: Vector
    model: Densities


def local_factors(space: Space, rows: Any, k: int, recall: float | None = None) -> LocalFactors:
    """Compare each row of `space`, which was made from `rows`, with its `k` nearest others, or a `recall` of them."""
    distinct, sites = _sites(space)
    index = NeighbourIndex(space.keep(distinct.first))
    counts = distinct.counts.astype(np.float64)
    if len(sites) == 1:
        return LocalFactors(np.ones(len(space)), Densities(index, k, counts, np.ones(1), np.ones(1)))
    copies = counts - 1
    n_listed = min(k + 1, len(sites) - 1)
    if recall is None or sites.norm is None:
        listed = nearest_neighbours(sites, n_listed)
    else:
        listed = nearest_graph(rows[distinct.first], n_listed, space.metric, recall=recall).neighbours
    around = _Neighbourhoods(listed, counts, k - np.minimum(copies, k // 4))
    around.follow_ties(index, rows, distinct.first, k, skip=1)
    wide = np.quantile(around.cutoffs, 0.9) or around.cutoffs.max() or 1.0
    cutoffs = np.where(around.cutoffs > ROUNDING * wide, around.cutoffs, wide)
    reach, held = around.sums(cutoffs, reach=True)
    densities = (held + copies) / (reach + copies * cutoffs)
    density, _ = around.sums(densities, reach=False)
    factors = (density / densities + copies) / (held + copies)
    return LocalFactors(factors[distinct.inverse], Densities(index, k, counts, cutoffs, densities))


def _sites(space: Space) -> tuple[Distinct, Space]:
    if space.metric.name != "precomputed":
        distinct = distinct_rows(space.points)
        return distinct, Space(space.metric, as_points(space.points.take(distinct.first, axis=0)))
    if isinstance(space, Links):  # a row may link to any of the copies of another, so each must stay
        return Sites(space).distinct, space
    distinct = distinct_rows(np.array([[row.argmin()] for row in space.points]))
    if len(distinct.first) == len(space):
        return distinct, space
    return distinct, Space(space.metric, space.points[np.ix_(distinct.first, distinct.first)])


class _Neighbourhoods:
    """For each query, the sites within the distance at which it has its `wanted` number of neighbours."""

    def __init__(self, listed: Neighbours, counts: Vector, wanted: Vector) -> None:
        self.listed = listed
        self.counts = counts
        self.cutoffs = np.empty(len(wanted))
        self.longer: tuple[Indices, Neighbours] | None = None
        find_cutoffs(listed.indices, listed.distances, counts, wanted, self.cutoffs)

    def follow_ties(self, index: NeighbourIndex, rows: Any, queries: Indices, k: int, *, skip: int) -> None:
        """Where a list ends inside a tie, ask for a longer one, without the first `skip`: the query itself."""
        tied = np.flatnonzero(self.listed.distances[:, -1] <= self.cutoffs * TIE)
        length = min(MOST_TIED * k + skip, len(self.counts))
        if len(tied) and length - skip > self.listed.indices.shape[1]:
            found = index.nearest(rows[queries[tied]], length)
            self.longer = tied, Neighbours(found.indices[:, skip:].copy(), found.distances[:, skip:].copy())

    def sums(self, values: Vector, *, reach: bool) -> Matrix:
        """Two rows: each neighbourhood's sum of `values`, and its number of rows."""
        sums = self._sums(self.listed, self.cutoffs, values, reach)
        if self.longer is not None:
            tied, listed = self.longer
            sums[tied] = self._sums(listed, self.cutoffs[tied], values, reach)
        return sums.T

    def _sums(self, listed: Neighbours, cutoffs: Vector, values: Vector, reach: bool) -> Matrix:
        sums = np.empty((len(cutoffs), 2))

        def work(start: int, stop: int, _: int) -> None:
            part = slice(start, stop)
            sum_within(
                listed.indices[part], listed.distances[part], self.counts, cutoffs[part], values, reach, sums[part]
            )

        run_rows(work, len(sums), _BLOCK_CELLS // listed.indices.shape[1] + 1)
        return sums
