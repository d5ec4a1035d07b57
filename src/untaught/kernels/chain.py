"""Average and complete linkage by the nearest-neighbour chain, without the matrix of all distances.

Only clusters that have merged, and the few at the end of the chain, hold a row of distances. A merge writes one row
and is logged; any other row replays the log when it is next read, so no column is ever written.
"""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel, step
from untaught.kernels.simd import bits_less, fma, load, maximum, min_lanes, minimum, store
from untaught.kernels.tile import STRIP

NONE = -1
# `state` holds: the chain's length, the merges logged, the rows ever used, how many of those are free again, and the
# slot whose row the caller was asked to fill.
DEPTH, LOGGED, USED, FREE, WANTED = range(5)
# `slots` holds, for each slot: its row, whether it has merged, whether it is on the chain, and then the chain itself.
ROW, MERGED, CHAINED, CHAIN = range(4)
# `amounts` holds each slot's size and height, and then the length of each link of the chain.
SIZE, HEIGHT, LINK = range(3)
# `rows` holds, for each row: its slot, and how much of the log it has seen; and then the free rows.
SLOT, SEEN, SPARE = range(3)

_STEPS = 256  # between returns to Python
_ROWS_ON_CHAIN = 16  # further from its end, a single row's distances are dropped, to be measured again


@step
def _catch_up(row: Array, log: Array, shares: Array, start: int, stop: int, average: bool) -> None:
    for at in range(np.uint64(start), np.uint64(stop)):
        kept = log[at, 0]
        gone = log[at, 1]
        share = shares[at]
        x = row[kept]
        y = row[gone]
        row[kept] = (1 - share) * x + share * y if average else max(x, y)
        row[gone] = np.inf


@step
def _nearest(row: Array) -> int:
    least = np.inf
    where = 0
    for first in range(0, len(row), STRIP):
        lows = load(row, first)
        for lane in range(LANES, STRIP, LANES):
            lows = minimum(lows, load(row, first + lane))
        if bits_less(lows, least):
            least = min_lanes(lows)
            where = first
    while row[where] > least:
        where += 1
    return where


@step
def _release(slot: int, slots: Array, rows: Array, state: Array) -> None:
    row = slots[ROW, slot]
    rows[SPARE, state[FREE]] = row
    rows[SLOT, row] = NONE
    slots[ROW, slot] = NONE
    state[FREE] += 1


@step
def _adopt(slot: int, pool: Array, log: Array, rows: Array, state: Array, own: int) -> None:
    """Finish a single row's distances: those to merged clusters are in the clusters' own rows."""
    for other in range(state[USED]):
        if rows[SLOT, other] != NONE:
            pool[own, rows[SLOT, other]] = pool[other, slot]
    for at in range(state[LOGGED]):
        pool[own, log[at, 1]] = np.inf
    pool[own, slot] = np.inf
    rows[SLOT, own] = slot
    rows[SEEN, own] = state[LOGGED]


@kernel
def follow_chain(
    pool: Array, slots: Array, amounts: Array, rows: Array, log: Array, shares: Array, heights: Array, state: Array,
    average: bool,
) -> int:  # fmt: skip
    """Merge until the log is full, or a while has passed, or a row is needed.

    Returns NONE, or a slot whose row of `pool` the caller must fill with distances.
    """
    if state[WANTED] != NONE:
        _adopt(state[WANTED], pool, log, rows, state, slots[ROW, state[WANTED]])
        state[WANTED] = NONE
    for _ in range(_STEPS):
        if state[LOGGED] == len(log):
            break
        if state[DEPTH] == 0:
            # slot 0 never goes
            slots[CHAIN, 0] = 0
            slots[CHAINED, 0] = 1
            amounts[LINK, 0] = np.inf
            state[DEPTH] = 1
        depth = state[DEPTH]
        closing = False
        for back in range(1, 3):
            slot = slots[CHAIN, depth - back]
            if slots[ROW, slot] == NONE:
                if state[FREE]:
                    state[FREE] -= 1
                    slots[ROW, slot] = rows[SPARE, state[FREE]]
                else:
                    slots[ROW, slot] = state[USED]
                    state[USED] = state[USED] + 1
                state[WANTED] = slot
                return slot
            own = slots[ROW, slot]
            _catch_up(pool[own], log, shares, rows[SEEN, own], state[LOGGED], average)
            rows[SEEN, own] = state[LOGGED]
            if closing:
                break
            other = _nearest(pool[own])
            # Only rounding can lead back into the chain, and then the last link is as good as any.
            closing = pool[own, other] >= amounts[LINK, depth - 1] or slots[CHAINED, other] != 0
            if not closing:
                slots[CHAIN, depth] = other
                slots[CHAINED, other] = 1
                amounts[LINK, depth] = pool[own, other]
                state[DEPTH] += 1
                early = slots[CHAIN, max(depth - _ROWS_ON_CHAIN, 0)]
                if depth > _ROWS_ON_CHAIN and not slots[MERGED, early] and slots[ROW, early] != NONE:
                    _release(early, slots, rows, state)
                break
        if not closing:
            continue

        last = slots[CHAIN, depth - 1]
        before = slots[CHAIN, depth - 2]
        kept = min(last, before)
        gone = max(last, before)
        at = state[LOGGED]
        into = pool[slots[ROW, kept]]
        out_of = pool[slots[ROW, gone]]
        share = amounts[SIZE, gone] / (amounts[SIZE, kept] + amounts[SIZE, gone])
        heights[at] = amounts[HEIGHT, kept] = max(into[gone], amounts[HEIGHT, kept], amounts[HEIGHT, gone])
        for first in range(0, len(into), LANES):
            x = load(into, first)
            y = load(out_of, first)
            store(into, first, fma(x, 1 - share, y * share) if average else maximum(x, y))
        log[at, 0] = kept
        log[at, 1] = gone
        shares[at] = share
        amounts[SIZE, kept] += amounts[SIZE, gone]
        slots[MERGED, kept] = 1
        slots[CHAINED, kept] = 0
        rows[SEEN, slots[ROW, kept]] = at + 1
        state[DEPTH] = depth - 2
        state[LOGGED] = at + 1
        _release(gone, slots, rows, state)
    return NONE


@kernel
def squeeze(
    pool: Array, held: Array, seen: Array, log: Array, shares: Array, live: Array, average: bool, out: Array
) -> None:
    """Bring the `held` rows up to date, and copy their `live` columns to `out`, which may overlap them from below."""
    for at in range(len(held)):
        row = pool[held[at]]
        _catch_up(row, log, shares, seen[held[at]], len(log), average)
        for column in range(len(live)):
            out[at, column] = row[live[column]]
        for column in range(len(live), out.shape[1]):
            out[at, column] = np.inf
