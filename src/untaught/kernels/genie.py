"""The order in which Genie uses the edges of a spanning tree (Gagolewski, Bartoszuk and Cena, 2016)."""

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step
from untaught.kernels.union_find import find, unite


@step
def _recount(size: int, change: int, census: Array, n_sizes: int) -> tuple[int, int]:
    """Add or remove a cluster. `census` lists the sizes that occur, rising, and how many clusters have each.

    Returns the list's new length, and the sum of the differences between `size` and all others.
    """
    at = differences = 0
    for entry in range(n_sizes):
        differences += abs(census[entry, 0] - size) * census[entry, 1]
        at += census[entry, 0] < size
    if at == n_sizes or census[at, 0] != size:
        for entry in range(n_sizes, at, -1):
            census[entry, 0] = census[entry - 1, 0]
            census[entry, 1] = census[entry - 1, 1]
        census[at, 0] = size
        census[at, 1] = 0
        n_sizes += 1
    census[at, 1] += change
    if census[at, 1] == 0:
        n_sizes -= 1
        for entry in range(at, n_sizes):
            census[entry, 0] = census[entry + 1, 0]
            census[entry, 1] = census[entry + 1, 1]
    return n_sizes, differences


@kernel
def order_edges(
    ends: Array, n_free: int, threshold: float, links: Array, sizes: Array, unused: Array, census: Array, state: Array,
    order: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill `order[start:stop]`. The first `n_free` edges join equal rows, and are taken as they come.

    While the Gini index of the clusters' sizes is at most `threshold`, the lightest edge is next; above it, the
    lightest that touches a smallest cluster. `find(unused, edge)` is the first unused edge from `edge` on.
    """
    n_sizes = state[0]
    differences = state[1]
    cursor = state[2]
    smallest = state[3]
    for merge in range(start, stop):
        edge = find(unused, 0)
        if merge >= n_free and differences > threshold * (len(ends) - merge) * len(links):
            if census[0, 0] != smallest:  # until then, an edge that was passed over cannot come to qualify
                cursor = 0
                smallest = census[0, 0]
            edge = find(unused, cursor)
            while min(sizes[find(links, ends[edge, 0])], sizes[find(links, ends[edge, 1])]) != smallest:
                edge = find(unused, edge + 1)
            cursor = edge
        order[merge] = edge
        unused[edge] = edge + 1
        first = find(links, ends[edge, 0])
        second = find(links, ends[edge, 1])
        joined = sizes[first] + sizes[second]
        for size, change in ((sizes[first], -1), (sizes[second], -1), (joined, 1)):
            n_sizes, own = _recount(size, change, census, n_sizes)
            differences += change * own
        unite(links, first, second)
        sizes[min(first, second)] = joined
    state[0] = n_sizes
    state[1] = differences
    state[2] = cursor
    state[3] = smallest
