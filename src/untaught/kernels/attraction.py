"""The pull between neighbours on a map. A row reads its neighbours and writes only itself, 16 rows a vector."""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.repulsion import X, Y
from untaught.kernels.simd import fma, gather_pairs, load, splat, store

_RATE = 1.5  # times the step that a row's own links would ask for; found by search, as is the damping
_DAMPING = 0.01


class Links(NamedTuple):
    """A symmetric graph as sliced ELLPACK (Kreutzer and others, 2014): groups of 16 rows, each down its own lane."""

    offsets: Array
    others: Array
    weights: Array


class Forces(NamedTuple):
    """What one step multiplies each force by, in float32."""

    pull: np.float32
    push: np.float32
    tether: np.float32
    guide_scale: np.float32
    momentum: np.float32


@kernel
def pair_up(indices: Array, affinities: Array, mutual: Array, n_links: Array) -> None:
    """`mutual` is the affinity back, or -1 where the other row does not list this one, and so needs one more link."""
    for row in range(len(indices)):
        for rank in range(indices.shape[1]):
            other = np.uint32(indices[row, rank])
            back = np.float32(-1)
            for other_rank in range(indices.shape[1]):
                back = affinities[other, other_rank] if indices[other, other_rank] == row else back
            mutual[row, rank] = back
            n_links[other] += back < 0


@kernel
def lay_links(
    indices: Array, affinities: Array, mutual: Array, masses: Array, slot_of: Array, ends: Array, links: Links
) -> None:
    """Write each row's links down its lane, for each unit of its mass. `ends` starts as the first place of each row."""
    for row in range(len(indices)):
        for rank in range(indices.shape[1]):
            other = np.uint32(indices[row, rank])
            weight = (affinities[row, rank] + max(mutual[row, rank], 0)) / 2
            links.others[ends[row]] = slot_of[other]
            links.weights[ends[row]] = weight / masses[row]
            ends[row] += LANES
            if mutual[row, rank] < 0:
                links.others[ends[other]] = slot_of[row]
                links.weights[ends[other]] = weight / masses[other]
                ends[other] += LANES


@kernel
def move(
    links: Links,
    forces: Forces,
    before: Array,
    after: Array,
    held: Array,
    speeds: Array,
    pushes: Array,
    guide: Array,
    first: int,
    last: int,
) -> None:
    """One step for groups `first` to `last`. `before` and `after` are [row, axis]; the rest are [group, axis, lane]."""
    pull, push, tether, guide_scale, momentum = forces
    for group in range(first, last):
        at_x = 2 * group * LANES
        at_y = at_x + LANES
        x = load(held, at_x)
        y = load(held, at_y)
        force_x = force_y = stiffness = splat(0.0)
        for link in range(links.offsets[group], links.offsets[group + 1], LANES):
            gap_x, gap_y = gather_pairs(before, links.others, link)
            gap_x -= x
            gap_y -= y
            weight = load(links.weights, link) / fma(gap_x, gap_x, fma(gap_y, gap_y, 1.0))
            force_x = fma(weight, gap_x, force_x)
            force_y = fma(weight, gap_y, force_y)
            stiffness += weight
        force_x = force_x * pull + load(pushes, at_x) * push + (load(guide, at_x) * guide_scale - x) * tether
        force_y = force_y * pull + load(pushes, at_y) * push + (load(guide, at_y) * guide_scale - y) * tether
        stride = _RATE / fma(stiffness, pull, tether + _DAMPING)
        speed_x = fma(load(speeds, at_x), momentum, force_x * stride)
        speed_y = fma(load(speeds, at_y), momentum, force_y * stride)
        store(speeds, at_x, speed_x)
        store(speeds, at_y, speed_y)
        store(held, at_x, x + speed_x)
        store(held, at_y, y + speed_y)
        for lane in range(LANES):
            after[group * LANES + lane, X] = held[group, X, lane]
            after[group * LANES + lane, Y] = held[group, Y, lane]
