"""The valleys of a reachability plot: the xi method of Ankerst et al. (1999), section 4.3.

A valley runs from a steep fall to a steep rise. `plot` ends in an extra infinity, which closes the last one.
"""

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step


@step
def _slope_end(steep: Array, turns: Array, start: int, patience: int) -> int:
    """The last steep place of a slope, which may pause for `patience` places but may not turn round."""
    end = start
    for place in range(start + 1, len(steep)):
        if steep[place]:
            end = place
        elif turns[place] or place - end > patience:
            break
    return end


@step
def _level_rims(plot: Array, top: int, foot: int, rise: int, end: int, share: float) -> tuple[int, int]:
    """Where one rim is much higher than the other, move it down its slope to the other's height."""
    start = top
    left = plot[top]
    right = plot[end + 1]
    if left * share >= right:
        while start < foot and plot[start + 1] > right:
            start += 1
    elif right * share >= left:
        while end > rise and plot[end - 1] > left:
            end -= 1
    return start, end


@kernel
def find_valleys(
    plot: Array, slopes: Array, sources: Array, share: float, patience: int, least: int, falls: Array, floors: Array,
    valleys: Array,
) -> int:  # fmt: skip
    """List each valley's first and last place, inner ones first, and count them (also those that do not fit).

    `slopes` marks the places that fall steeply, rise steeply, fall and rise. `sources` holds the place of each row's
    predecessor, or is empty to do without that correction (Schubert and Gertz 2018). `falls` and `floors` are scratch
    for the open falls: their top and foot, and the highest point since.
    """
    n_open = 0
    n_found = 0
    place = 0
    highest = 0.0
    while place < slopes.shape[1]:
        highest = max(highest, plot[place])
        if not (slopes[0, place] or slopes[1, place]):
            place += 1
            continue
        n_kept = 0
        for fall in range(n_open if highest < plot[-1] else 0):
            if highest <= plot[falls[fall, 0]] * share:
                falls[n_kept, 0] = falls[fall, 0]
                falls[n_kept, 1] = falls[fall, 1]
                floors[n_kept] = max(floors[fall], highest)
                n_kept += 1
        n_open = n_kept
        if slopes[0, place]:
            last = _slope_end(slopes[0], slopes[3], place, patience)
            falls[n_open, 0] = place
            falls[n_open, 1] = last
            floors[n_open] = 0.0
            n_open += 1
        else:
            last = _slope_end(slopes[1], slopes[2], place, patience)
            for fall in range(n_open - 1, -1, -1):
                if floors[fall] > plot[last + 1] * share:
                    continue
                start, end = _level_rims(plot, falls[fall, 0], falls[fall, 1], place, last, share)
                while len(sources) and end >= place and plot[end] >= plot[start] and sources[end] < start:
                    end -= 1
                if end >= place and end - start + 1 >= least:
                    if n_found < len(valleys):
                        valleys[n_found, 0] = start
                        valleys[n_found, 1] = end
                    n_found += 1
        place = last + 1
        highest = 0.0
    return n_found
