"""Measuring wide rows against only the centres that moved far.

In many columns margins are thin, so one restless centre would send every row through the whole screen, though most
centres have come to rest. Here a row keeps an upper bound on the distance to its own centre and a lower bound on that
to all the others. The movers are measured, and the lower bound gives way only by the drift of the rest.
"""

import numpy as np

from untaught.core.arrays import Array, Indices, Labels
from untaught.kernels.jit import kernel
from untaught.kernels.lloyd.screens import (
    GROW,
    NEAREST,
    SECOND,
    SHRINK,
    UNDERFLOW,
    UPPER,
    ScaledRows,
    ScreenScratch,
    search_codes,
)
from untaught.kernels.tile import STRIP


@kernel
def renew_margins(
    source: ScaledRows,
    start: int,
    stop: int,
    copies: Array,
    terms: Array,
    places: Indices,
    drifts: Array,
    most: float,
    most_of_rest: float,
    labels: Labels,
    margins: Array,
    bounds: Array,
    queue: Indices,
    scratch: ScreenScratch,
) -> None:
    """Update `bounds[row]`, upper then lower, and the margin between them. It changes no label.

    `copies` and `terms` are the movers', if any; `places[centre]` is a centre's place among them, or -1.
    """
    n_queued = 0
    has_movers = len(copies) > 1
    for row in range(np.uint64(start), np.uint64(stop)):
        upper = (bounds[row, 0] + drifts[np.uint32(labels[row])]) * GROW
        lower = bounds[row, 1] * SHRINK
        margins[row] = lower - most - upper
        queued = has_movers & (lower - most <= upper) & (lower > most_of_rest)
        bounds[row, 0] = upper
        bounds[row, 1] = lower - (most_of_rest if queued else most)
        queue[np.uint64(n_queued)] = row
        n_queued += queued
    for place in range(n_queued, n_queued + 2 * STRIP):
        queue[place] = start

    for first in range(0, n_queued, STRIP):
        search_codes(source, queue, first, copies, terms, scratch)
        for lane in range(min(STRIP, n_queued - first)):
            measured = np.uint64(queue[first + lane])
            nearest = np.int64(scratch.found[NEAREST + lane])
            rival = scratch.out[nearest * STRIP + lane]
            if places[labels[measured]] == nearest:
                bounds[measured, 0] = scratch.found[UPPER + lane]
                rival = scratch.found[SECOND + lane]
            gap = np.sqrt(rival) * SHRINK - UNDERFLOW
            if not gap >= bounds[measured, 1]:  # NaN too
                bounds[measured, 1] = gap
            margins[measured] = bounds[measured, 1] - bounds[measured, 0]
