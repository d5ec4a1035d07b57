"""The push of every row of a map on every other: Barnes and Hut's (1986) sum, on a tree whose nodes have 16 children.

The rows are sorted along a Hilbert curve. A leaf is 16 consecutive rows, and each node above is 16 consecutive nodes
below, so a node's children fill one vector. `nodes` holds the levels end to end from the rows up, each from `starts`.
"""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.emit import LANES
from untaught.kernels.jit import kernel
from untaught.kernels.simd import bits_less, fma, gather_pairs, load, lowest_bit, splat, store, sum_lanes, where_less

X, Y, MASS, RADIUS = range(4)  # the rows of `nodes`
CURVE_SIDE = 2**15


@kernel
def curve_keys(places: Array, corner: float, scale: float, table: Array, first: int, last: int, keys: Array) -> None:
    """Each place's position along the curve in the high half of its key, and its row in the low half."""
    for row in range(first, last):
        x = np.int64((places[row, X] - corner) * scale)
        y = np.int64((places[row, Y] - corner) * scale)
        position = turn = 0
        for bit in range(10, -1, -5):
            entry = np.int64(table[turn, x >> bit & 31, y >> bit & 31])
            position = position << 10 | entry >> 2
            turn = entry & 3
        keys[row] = position << 32 | row


@kernel
def summarise(places: Array, along: Array, nodes: Array, starts: Array, level: int, first: int, last: int) -> None:
    """Fill nodes `first` to `last` of the level above `level`. The rows themselves are fetched in the order `along`."""
    size = nodes.shape[1]
    for group in range(first, last):
        child = starts[level] + group * LANES
        if level == 0:
            x, y = gather_pairs(places, along, child)
            store(nodes, child, x)
            store(nodes, size + child, y)
        x = load(nodes, child)
        y = load(nodes, size + child)
        mass = load(nodes, MASS * size + child)
        radius = load(nodes, RADIUS * size + child)
        node = starts[level + 1] + group
        nodes[MASS, node] = sum_lanes(mass)
        share = np.float32(1) / nodes[MASS, node]
        nodes[X, node] = sum_lanes(x * mass) * share
        nodes[Y, node] = sum_lanes(y * mass) * share
        x -= nodes[X, node]
        y -= nodes[Y, node]
        nodes[RADIUS, node] = np.sqrt(sum_lanes(fma(x, x, fma(y, y, radius * radius)) * mass) * share)


@kernel
def repel(
    nodes: Array, starts: Array, along: Array, opening: float, first: int, last: int, pushes: Array, waiting: Array
) -> float:
    """Write the push on each row of leaves `first` to `last`, and return the sum of their similarities to all others.

    Far nodes, 16 at a time, give a push and its slope at the leaf's centre. Near leaves are summed row by row. A node
    is near within `opening` times the sum of the two radii.
    """
    size = nodes.shape[1]
    similarity = 0.0
    for leaf in range(first, last):
        centre_x = nodes[X, starts[1] + leaf]
        centre_y = nodes[Y, starts[1] + leaf]
        own_radius = nodes[RADIUS, starts[1] + leaf]
        x = load(nodes, leaf * LANES)
        y = load(nodes, size + leaf * LANES)
        near_x = near_y = near_sum = far_x = far_y = far_sum = flat = bend_xx = bend_xy = bend_yy = splat(0.0)
        waiting[0, 0] = len(starts) - 2
        waiting[0, 1] = 0
        n_waiting = 1
        while n_waiting:
            n_waiting -= 1
            level = waiting[n_waiting, 0]
            child = waiting[n_waiting, 1]
            node = starts[level] + child
            gap_x = centre_x - load(nodes, node)
            gap_y = centre_y - load(nodes, size + node)
            spread = fma(gap_x, gap_x, fma(gap_y, gap_y, 1.0))
            mass = load(nodes, MASS * size + node)
            reach = (load(nodes, RADIUS * size + node) + own_radius) * opening
            reach = where_less(0.0, mass, reach * reach, 0.0)
            close = 1.0 / spread
            weight = where_less(spread, reach, 0.0, mass * close)
            far_sum += weight
            weight *= close
            far_x = fma(weight, gap_x, far_x)
            far_y = fma(weight, gap_y, far_y)
            flat += weight
            weight *= close
            bend_xx = fma(weight * gap_x, gap_x, bend_xx)
            bend_xy = fma(weight * gap_x, gap_y, bend_xy)
            bend_yy = fma(weight * gap_y, gap_y, bend_yy)
            opened = bits_less(spread, reach)
            while opened:
                below = (child + lowest_bit(opened)) * LANES
                opened &= opened - 1
                if level > 1:
                    waiting[n_waiting, 0] = level - 1
                    waiting[n_waiting, 1] = below
                    n_waiting += 1
                    continue
                for other in range(np.uint64(below), np.uint64(min(below + LANES, len(along)))):
                    gap_x = x - nodes[X, other]
                    gap_y = y - nodes[Y, other]
                    close = 1.0 / fma(gap_x, gap_x, fma(gap_y, gap_y, 1.0))
                    weight = close * nodes[MASS, other]
                    near_sum += weight
                    weight *= close
                    near_x = fma(weight, gap_x, near_x)
                    near_y = fma(weight, gap_y, near_y)
        x -= centre_x
        y -= centre_y
        slope_xx = sum_lanes(fma(bend_xx, -4.0, flat))
        slope_yy = sum_lanes(fma(bend_yy, -4.0, flat))
        slope_xy = sum_lanes(bend_xy * -4.0)
        mass = load(nodes, MASS * size + leaf * LANES)
        similarity += sum_lanes((near_sum + sum_lanes(far_sum) - mass) * mass)
        store(pushes, 2 * leaf * LANES, fma(x, slope_xx, fma(y, slope_xy, near_x + sum_lanes(far_x))))
        store(pushes, (2 * leaf + 1) * LANES, fma(x, slope_xy, fma(y, slope_yy, near_y + sum_lanes(far_y))))
    return similarity


@kernel
def hand_out(curve_pushes: Array, along: Array, pushes: Array) -> None:
    """From the order of the curve to the order of the rows. Both are [group, axis, lane]."""
    for at in range(len(along)):
        row = np.uint32(along[at])
        pushes[row // LANES, X, row % LANES] = curve_pushes[at // LANES, X, at % LANES]
        pushes[row // LANES, Y, row % LANES] = curve_pushes[at // LANES, Y, at % LANES]
