"""Valleys in a neighbour graph: join rows from the densest outwards, and count rows on both sides of each pass."""

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel
from untaught.kernels.union_find import find

PROBES = 48  # rows of a side at which its density is read
PEAK_SHARE = 0.9


@kernel
def join_rows(first: Array, second: Array, links: Array, chains: Array, joins: Array, order: Array) -> int:
    """Kruskal's algorithm on sorted edges. Fills `order` so that every set ever formed is a run in it.

    Each join records its edge, the first row of its run, and the sizes of the larger side, which leads, and the other.
    """
    n_joins = 0
    for row in range(len(links)):
        # next, last, size
        links[row] = row
        chains[row, 0] = -1
        chains[row, 1] = row
        chains[row, 2] = 1
    for edge in range(len(first)):
        large = find(links, first[edge])
        small = find(links, second[edge])
        if large == small:
            continue
        if chains[large, 2] < chains[small, 2]:
            large, small = small, large
        joins[n_joins, 0] = edge
        joins[n_joins, 1] = large
        joins[n_joins, 2] = chains[large, 2]
        joins[n_joins, 3] = chains[small, 2]
        chains[chains[large, 1], 0] = small
        chains[large, 1] = chains[small, 1]
        chains[large, 2] += chains[small, 2]
        links[small] = large
        n_joins += 1
    place = 0
    for root in range(len(links)):
        row = root if links[root] == root else -1
        while row >= 0:
            order[place] = row
            row = chains[row, 0]
            place += 1
    return n_joins


@kernel
def count_sides(
    distances: Array, near: Array, order: Array, places: Array, sides: Array, radii: Array, tally: Array, out: Array
) -> None:
    """Describe each of `sides`: its run in `order`, then the run across the pass, whose rows are not counted.

    `out` gets how many rows a ball of the pass's radius holds near the side's peak; for the smaller side, how many of
    its rows have the other within two radii; and how far from a ball's centre its rows lie on average, in radii.
    """
    for at in range(len(sides)):
        start = sides[at, 0]
        stop = sides[at, 1]
        other_start = sides[at, 2]
        other_stop = sides[at, 3]
        for count in range(len(tally)):
            tally[count] = 0
        n_probes = min(stop - start, PROBES)
        n_facing = 0
        n_counted = 0
        total = 0.0
        for probe in range(n_probes):
            row = order[start + probe * (stop - start) // n_probes]
            count = 0
            for rank in range(near.shape[1]):
                if distances[row, rank] > radii[at]:
                    break
                if not other_start <= places[near[row, rank]] < other_stop:
                    count += 1
                    total += distances[row, rank]
            tally[count] += 1
            n_counted += count
        for place in range(start, stop if start > other_start else start):
            for rank in range(near.shape[1]):
                if distances[order[place], rank] > 2 * radii[at]:
                    break
                if other_start <= places[near[order[place], rank]] < other_stop:
                    n_facing += 1
                    break
        peak = 0
        seen = tally[0]
        while seen <= int(PEAK_SHARE * (n_probes - 1)):
            peak += 1
            seen += tally[peak]
        out[at, 0] = peak
        out[at, 1] = n_facing
        out[at, 2] = total / (n_counted * radii[at] + 1e-300)


@kernel
def flood(first: Array, second: Array, links: Array, cores: Array) -> None:
    """Give each row without a core (-1) the one that it reaches first along the sorted edges."""
    for row in range(len(links)):
        links[row] = row
    for edge in range(len(first)):
        one = find(links, first[edge])
        other = find(links, second[edge])
        if cores[other] < 0:
            links[other] = one
        elif cores[one] < 0:
            links[one] = other
    for row in range(len(links)):
        cores[row] = cores[find(links, row)]
