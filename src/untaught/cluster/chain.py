"""Average and complete linkage, on any distance."""

import numpy as np

from untaught.core.arrays import Array, Indices, Vector
from untaught.core.limits import require_memory
from untaught.core.progress import stage
from untaught.kernels import chain
from untaught.kernels.buffers import aligned
from untaught.kernels.chain import NONE
from untaught.kernels.tile import STRIP
from untaught.neighbors.lineup import Lineup
from untaught.neighbors.space import Space

_LIVE_SHARE = 0.78  # of the slots, at which the rest are squeezed out
_FEW_SLOTS = 512  # with no more than these, squeezing costs more than it saves
# Of the n x n distances, the most that can be held: with `live` slots left, at most `n - live` of them have merged.
_MOST_HELD = 1 / (4 * _LIVE_SHARE)
_LIKELY_HELD = {"average": 0.16, "complete": 0.24}  # by rows without structure, which hold the most
_SQUEEZED_CELLS = 2**22  # at a time
_ROWS_AT_A_TIME = 64  # between reports of progress


def chain_merges(space: Space, rows: Indices, sizes: Indices, linkage: str) -> tuple[Indices, Vector]:
    """Every merge of `rows`, as a row of each cluster, and its height. Parts are listed before what they make."""
    require_memory(
        8 * _LIKELY_HELD[linkage] * len(rows) ** 2,
        f"{linkage.title()} linkage of {len(rows):,} distinct rows",
        "Ward, Genie and single linkage need memory only in proportion to the rows.",
    )
    clusters = _ChainClusters(space, rows, sizes, linkage == "average")
    ends = [np.empty((0, 2), np.int64)]
    heights = [np.empty(0)]
    with stage("Merging", len(rows) - 1) as advance:
        while (n_slots := len(clusters.names)) > 1:
            n_merges = n_slots - (int(n_slots * _LIVE_SHARE) if n_slots > _FEW_SLOTS else 1)
            log = np.empty((n_merges, 2), np.uint32)
            shares = np.empty(n_merges)
            some_heights = np.empty(n_merges)
            while (done := clusters.state[chain.LOGGED]) < n_merges:
                clusters.follow(log, shares, some_heights)
                advance(int(clusters.state[chain.LOGGED] - done))
            ends.append(clusters.names[log])
            heights.append(some_heights)
            clusters.squeeze(log, shares)
    return np.concatenate(ends), np.concatenate(heights)


class _ChainClusters:
    """The arrays that `kernels.chain` describes. `names` holds a row of the cluster in each slot."""

    def __init__(self, space: Space, names: Indices, sizes: Indices, average: bool) -> None:
        self.space = space
        self.names = names
        self.average = average
        n_cells = int(_MOST_HELD * len(names) ** 2) + _FEW_SLOTS * (len(names) + STRIP)
        self.cells = aligned(n_cells, np.float64)  # pages that the merging never reaches are never really taken
        self.slots = np.zeros((4, len(names)), np.int64)
        self.rows = np.full((3, len(names)), NONE)
        self.amounts = np.zeros((3, len(names)))
        self.state = np.zeros(5, np.int64)
        self.slots[chain.ROW] = NONE
        self.amounts[chain.SIZE] = sizes
        self.state[chain.WANTED] = NONE
        self._line_up()

    def follow(self, log: Array, shares: Vector, heights: Vector) -> None:
        """Merge for a while, measuring the rows that the chain needs."""
        arrays = self.pool, self.slots, self.amounts, self.rows, log, shares, heights, self.state
        for _ in range(_ROWS_AT_A_TIME):
            if (slot := chain.follow_chain(*arrays, self.average)) == NONE:
                return
            self.lineup.measure(self.names[slot : slot + 1], self.pool[self.slots[chain.ROW, slot]])

    def squeeze(self, log: Array, shares: Vector) -> None:
        """Drop the slots that have gone, from every row, and start a new log."""
        alive = np.ones(len(self.names), bool)
        alive[log[:, 1]] = False
        live = np.flatnonzero(alive).astype(np.uint32)
        place = np.cumsum(alive) - 1
        old_pool = self.pool
        held = np.flatnonzero(self.rows[chain.SLOT] != NONE)
        self.names = self.names[live]
        self._line_up()
        for first in range(0, len(held), batch := max(_SQUEEZED_CELLS // len(alive), 1)):
            some = held[first : first + batch]
            out = self.pool[first:]
            chain.squeeze(old_pool, some, self.rows[chain.SEEN], log, shares, live, self.average, out)

        depth = self.state[chain.DEPTH]
        owners = place[self.rows[chain.SLOT, held]]
        self.slots[chain.CHAIN, :depth] = place[self.slots[chain.CHAIN, :depth]]
        self.slots[: chain.CHAIN, : len(live)] = self.slots[: chain.CHAIN, live]
        self.amounts[: chain.LINK, : len(live)] = self.amounts[: chain.LINK, live]
        self.slots[chain.ROW, owners] = np.arange(len(held))
        self.rows[chain.SLOT] = NONE
        self.rows[chain.SEEN] = 0
        self.rows[chain.SLOT, : len(held)] = owners
        self.state[[chain.LOGGED, chain.USED, chain.FREE]] = 0, len(held), 0

    def _line_up(self) -> None:
        self.lineup = Lineup(self.space, self.names)
        width = self.lineup.width
        self.pool = self.cells[: len(self.cells) // width * width].reshape(-1, width)
