"""Each dense row's nearest centre, exactly as float64 differences would have it; of several, the first.

Three sieves stand before that arithmetic. A row keeps its margin over the second nearest centre, and is passed over
while the centres have drifted by less (Hamerly, 2010). The rest go through a screen. Only the centres that the
screen's error bound cannot rule out are measured exactly. So the screen decides the speed, and never the result.
"""

import math

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector
from untaught.kernels.emit import LANES
from untaught.kernels.jit import Kernel, variant
from untaught.kernels.lloyd.screens import (
    FILLS,
    GROW,
    LARGEST_COST,
    NEAREST,
    ROUNDING,
    SCREENS,
    SECOND,
    SHRINK,
    SLACK,
    UNDERFLOW,
    UPPER,
    ScaledRows,
    Screen,
    ScreenScratch,
    stretch,
)
from untaught.kernels.rowwise import of_row
from untaught.kernels.simd import bits_less, load, lowest_bit, maximum, splat, sqrt, store, widen
from untaught.kernels.tile import STRIP

_ALL_LANES = 2**LANES - 1
_COARSE = 1e3  # a cost is measured again unless the distance is this many times its error


def _make_stage(screen: Screen) -> Kernel:
    copy_centre = screen.copy_centre
    exact = screen.exact
    squared = screen.squared

    @variant(screen.name)
    def stage(
        centres: Matrix,
        before: Matrix,
        origin: Matrix,
        copies: Array,
        halves: Array,
        terms: Array,
        drifts: Array,
        erosion: Array,
    ) -> None:
        """Copy the centres for the screen, and work out the most that each cluster's margins can have lost."""
        farthest = 0
        most = 0.0
        next_most = 0.0
        for centre in range(len(centres)):
            copy_centre(centres, centre, origin, copies, halves, terms)
            cost = exact(centres, centre, 1.0, before, centre)
            drift = (math.sqrt(cost) if squared else cost) * (1 + 4 * ROUNDING) + UNDERFLOW
            drifts[centre] = drift
            if drift > most:
                next_most = most
                most = drift
                farthest = centre
            elif drift > next_most:
                next_most = drift
        for centre in range(len(centres)):
            erosion[centre] = drifts[centre] + (next_most if centre == farthest else most)

    return stage


def _make_assign(screen: Screen) -> Kernel:
    search = screen.search
    exact = screen.exact
    squared = screen.squared
    keeps_bounds = screen.name == "codes"

    @variant(screen.name)
    def assign(
        source: ScaledRows,
        start: int,
        stop: int,
        centres: Matrix,
        copies: Array,
        terms: Array,
        erosion: Array,
        labels: Labels,
        margins: Array,
        bounds: Array,
        queue: Indices,
        scratch: ScreenScratch,
    ) -> int:
        """Bring the labels of a range of rows up to date. Returns how many distances were measured exactly, or -1 if
        a row is at no finite distance from any centre. Margins start at 0; `bounds` are for `movers`."""
        n_queued = 0
        for row in range(np.uint64(start), np.uint64(stop)):
            margin = margins[row] * SHRINK - erosion[np.uint32(labels[row])]
            margins[row] = margin
            queue[np.uint64(n_queued)] = row
            n_queued += not margin > 0
        for place in range(n_queued, n_queued + 2 * STRIP):
            queue[place] = start

        out = scratch.out
        found = scratch.found
        shrink = 1 - stretch(centres.shape[1])
        n_exact = 0
        for first in range(0, n_queued, STRIP):
            search(source, queue, first, copies, terms, scratch)
            unsure = 0
            for lane in range(0, STRIP, LANES):
                second = maximum(load(found, SECOND + lane), 0)
                lower = (sqrt(second) if squared else second) * shrink - load(found, SLACK + lane)
                store(found, SECOND + lane, lower)
                unsure |= (bits_less(load(found, UPPER + lane), lower) ^ _ALL_LANES) << lane
            n_lanes = min(STRIP, n_queued - first)
            for lane in range(n_lanes):
                place = np.uint64(queue[np.uint64(first + lane)])
                labels[place] = np.int32(found[NEAREST + lane])
                margins[place] = found[SECOND + lane] - found[UPPER + lane]
                if keeps_bounds:
                    bounds[place, 0] = found[UPPER + lane]
                    bounds[place, 1] = found[SECOND + lane]

            unsure &= (2 << (n_lanes - 1)) - 1
            while unsure:
                lane = lowest_bit(unsure)
                unsure &= unsure - 1
                doubted = queue[first + lane]
                slack = found[SLACK + lane]
                reach = (found[UPPER + lane] + slack) / shrink
                reach = reach * reach if squared else reach
                nearest = 0
                best = math.inf
                next_best = math.inf
                ruled_out = LARGEST_COST
                for centre in range(len(centres)):
                    if reach < LARGEST_COST and out[centre * STRIP + lane] > reach:
                        ruled_out = min(ruled_out, out[centre * STRIP + lane])
                        continue
                    cost = exact(source.rows, doubted, of_row(source.factors, doubted), centres, centre)
                    n_exact += 1
                    next_best = min(next_best, max(cost, best))
                    if cost < best:
                        nearest = centre
                        best = cost
                if not best < math.inf:
                    return -1
                if squared:
                    best = math.sqrt(best)
                    next_best = math.sqrt(next_best)
                    ruled_out = math.sqrt(ruled_out)
                rival = min(ruled_out * shrink - slack, next_best * shrink)
                labels[doubted] = nearest
                margins[doubted] = rival - best
                if keeps_bounds:
                    bounds[doubted, 0] = best * GROW + UNDERFLOW
                    bounds[doubted, 1] = rival
        return n_exact

    return assign


def _make_costs(screen: Screen) -> Kernel:
    fill = FILLS[screen.name]
    copy_centre = screen.copy_centre
    exact = screen.exact
    squared = screen.squared
    coarse = (_COARSE * 2 * ROUNDING) ** (1 + squared)
    least = (_COARSE * UNDERFLOW) ** (1 + squared)

    @variant(screen.name)
    def rough_costs(
        source: ScaledRows,
        start: int,
        stop: int,
        centres: Matrix,
        copies: Array,
        queue: Indices,
        scratch: ScreenScratch,
        costs: Matrix,
    ) -> None:
        """`costs[centre, row - start]`, good to three digits however small. Its rows must be whole strips long."""
        k = len(centres)
        out = scratch.out
        for centre in range(k):
            copy_centre(centres, centre, source.origin, copies, copies, copies)
        for first in range(start, stop, STRIP):
            for lane in range(2 * STRIP):
                queue[lane] = min(first + lane, stop - 1)
            fill(source, queue, 0, copies, scratch)
            for centre in range(k):
                for lane in range(0, STRIP, LANES):
                    cost = load(out, centre * STRIP + lane)
                    floor = load(out, k * STRIP + lane) * coarse + least
                    store(costs, centre * costs.shape[1] + first - start + lane, widen(cost))
                    unsure = (bits_less(floor, cost) & bits_less(cost, splat(LARGEST_COST))) ^ _ALL_LANES
                    while unsure:
                        place = lane + lowest_bit(unsure)
                        unsure &= unsure - 1
                        row = queue[place]
                        costs[centre, first - start + place] = exact(
                            source.rows, row, of_row(source.factors, row), centres, centre
                        )

    return rough_costs


def _make_own_costs(screen: Screen) -> Kernel:
    exact = screen.exact

    @variant(screen.name)
    def own_costs(
        rows: Matrix, factors: Vector, start: int, stop: int, centres: Matrix, labels: Labels, costs: Vector
    ) -> None:
        """Each row's exact cost to its own centre."""
        for row in range(start, stop):
            costs[np.uint64(row)] = exact(rows, row, of_row(factors, row), centres, labels[np.uint64(row)])

    return own_costs


STAGE = {name: _make_stage(screen) for name, screen in SCREENS.items()}
ASSIGN = {name: _make_assign(screen) for name, screen in SCREENS.items()}
ROUGH_COSTS = {name: _make_costs(SCREENS[name]) for name in FILLS}
OWN_COSTS = {name: _make_own_costs(SCREENS[name]) for name in FILLS}
