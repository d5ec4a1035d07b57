"""FP-growth.

A tree is planted an item at a time, commonest first, and each path remembers the node that it has reached. So no
child is ever searched for, and an item's nodes lie together: the header table is a list of ranges.
"""

from typing import NamedTuple

from untaught.core.arrays import Array
from untaught.kernels.baskets import EFFORT, Occurrences
from untaught.kernels.jit import kernel, step

RANK, COUNT, FIRST, LAST = range(4)  # a header entry, with the range of its nodes
# a node has a rank and a count too; a tree's root has rank -1
PARENT = 2
NEWEST_CHILD = 3


class FpTree(NamedTuple):
    """One FP-tree, or a stack of conditional ones."""

    header: Array
    nodes: Array


class FpWorkspace(NamedTuple):
    """A search that can be resumed."""

    place: Array  # the depth
    stack: Array  # at each depth, the next header entry, the end of the entries, and the first free node
    trees: FpTree
    tally: Array  # by rank: the count, and the number of paths, which then becomes a cursor into `paths`
    paths: Array  # the pattern base, by item
    weights: Array  # by path
    reached: Array  # by path


@step
def _add_node(nodes: Array, node: int, rank: int, parent: int) -> None:
    nodes[node, RANK] = rank
    nodes[node, COUNT] = 0
    nodes[node, PARENT] = parent
    nodes[node, NEWEST_CHILD] = -1


@step
def _plant(tree: FpTree, first: int, last: int, root: int, paths: Array, weights: Array, reached: Array) -> int:
    """Turn each header entry's range of `paths` into a range of nodes below `root`. Returns the next free node."""
    header, nodes = tree
    _add_node(nodes, root, -1, -1)
    free = root + 1
    for entry in range(last - 1, first - 1, -1):
        oldest = free
        for index in range(header[entry, FIRST], header[entry, LAST]):
            path = paths[index]
            parent = reached[path]
            if nodes[parent, NEWEST_CHILD] < oldest:
                _add_node(nodes, free, header[entry, RANK], parent)
                nodes[parent, NEWEST_CHILD] = free
                free += 1
            reached[path] = nodes[parent, NEWEST_CHILD]
            nodes[reached[path], COUNT] += weights[path]
        header[entry, FIRST] = oldest
        header[entry, LAST] = free
    return free


@kernel
def plant_baskets(baskets: Occurrences, tree: FpTree, weights: Array, reached: Array) -> None:
    """Build the FP-tree of all baskets."""
    for rank in range(len(tree.header)):
        first = baskets.starts[rank]
        last = baskets.starts[rank + 1]
        tree.header[rank, RANK] = rank
        tree.header[rank, COUNT] = last - first
        tree.header[rank, FIRST] = first
        tree.header[rank, LAST] = last
    _plant(tree, 0, len(tree.header), 0, baskets.holders, weights, reached)


@step
def _count_base(source: FpTree, entry: int, tally: Array) -> int:
    """Count the items on the paths above an entry's nodes. Returns the effort."""
    effort = 0
    for leaf in range(source.header[entry, FIRST], source.header[entry, LAST]):
        node = source.nodes[leaf, PARENT]
        while source.nodes[node, RANK] >= 0:
            rank = source.nodes[node, RANK]
            tally[rank, 0] += source.nodes[leaf, COUNT]
            tally[rank, 1] += 1
            node = source.nodes[node, PARENT]
            effort += 1
    return effort


@step
def _list_base(source: FpTree, entry: int, root: int, min_count: int, work: FpWorkspace) -> None:
    """List those paths under each frequent item."""
    first = source.header[entry, FIRST]
    for path in range(source.header[entry, LAST] - first):
        work.weights[path] = source.nodes[first + path, COUNT]
        work.reached[path] = root
        node = source.nodes[first + path, PARENT]
        while source.nodes[node, RANK] >= 0:
            rank = source.nodes[node, RANK]
            if work.tally[rank, 0] >= min_count:
                work.paths[work.tally[rank, 1]] = path
                work.tally[rank, 1] += 1
            node = source.nodes[node, PARENT]


@kernel
def fpgrowth(tree: FpTree, min_count: int, max_length: int, work: FpWorkspace, out: Array) -> int:
    """Write (length, rank, count) of the next itemsets, each before its extensions. Returns how many.

    It also stops where another tree might not fit in the workspace.
    """
    stack = work.stack
    tally = work.tally
    header = work.trees.header
    depth = work.place[0]
    written = effort = 0
    while depth >= 0 and written < len(out) and effort < EFFORT:
        entry = stack[depth, 0]
        end = stack[depth, 1]
        free = stack[depth, 2]
        if entry == end:
            depth -= 1
            continue
        if free + len(work.paths) >= len(work.trees.nodes):
            break
        stack[depth, 0] += 1
        source = work.trees if depth else tree
        out[written, 0] = depth + 1
        out[written, 1] = source.header[entry, RANK]
        out[written, 2] = source.header[entry, COUNT]
        written += 1
        first = last = end if depth else 0
        spent = _count_base(source, entry, tally) if depth + 1 < max_length else 0
        if spent:
            end = end if depth else len(tree.header)
            effort += 8 * spent + end - entry
            n_paths = 0
            for later in range(entry + 1, end):
                rank = source.header[later, RANK]
                if tally[rank, 0] >= min_count:
                    header[last, RANK] = rank
                    header[last, COUNT] = tally[rank, 0]
                    header[last, FIRST] = n_paths
                    header[last, LAST] = n_paths + tally[rank, 1]
                    tally[rank, 1] = n_paths
                    n_paths = header[last, LAST]
                    last += 1
            if last > first and depth + 2 < max_length:
                _list_base(source, entry, free, min_count, work)
                free = _plant(work.trees, first, last, free, work.paths, work.weights, work.reached)
            for later in range(entry + 1, end):
                tally[source.header[later, RANK], 0] = tally[source.header[later, RANK], 1] = 0
        depth += 1
        stack[depth, 0] = first
        stack[depth, 1] = last
        stack[depth, 2] = free
    work.place[0] = depth
    return written
