"""The prefix tree of itemsets: building its levels, finding subsets in it, and splitting itemsets into rules."""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step


class Children(NamedTuple):
    """The step from one level to the next: node `n` has children `starts[n]` to `starts[n + 1]`, sorted by rank."""

    starts: Array
    ranks: Array


class Subsets(NamedTuple):
    """For each itemset of a level, its ranks in order, and the node one level up that lacks each of them."""

    members: Array
    without: Array


@step
def find_child(children: Children, node: int, rank: int) -> int:
    """The child of `node` that adds `rank`, or -1."""
    child = children.starts[np.uint64(node)]
    size = children.starts[np.uint64(node + 1)] - child
    while size > 1:
        half = size >> 1
        child += half * (children.ranks[np.uint64(child + half)] <= rank)
        size -= half
    return child if size and children.ranks[np.uint64(child)] == rank else -1


@kernel
def arrange(found: Array, starts: Array, filled: Array, nodes: Array) -> None:
    """Deal depth-first (length, rank, count) records out to their levels, as rows of parents, ranks and counts."""
    for record in range(len(found)):
        length = found[record, 0]
        node = np.uint64(starts[length] + filled[length])
        nodes[0, node] = filled[length - 1] - 1
        nodes[1, node] = found[record, 1]
        nodes[2, node] = found[record, 2]
        filled[length] += 1


@kernel
def link_subsets(parents: Array, ranks: Array, above: Subsets, children: Children, out: Subsets) -> None:
    """An itemset without one item is a child of its parent without that item."""
    last = above.members.shape[1]
    for node in range(len(parents)):
        parent = np.uint64(parents[node])
        for position in range(last):
            out.members[node, position] = above.members[parent, position]
            out.without[node, position] = find_child(children, above.without[parent, position], ranks[node])
        out.members[node, last] = ranks[node]
        out.without[node, last] = parent


@kernel
def spell(parents: Array, ranks: Array, keys: Array, above: Array, out: Array) -> None:
    """Each itemset's keys in rising order: its parent's, with its own put in place."""
    last = above.shape[1]
    for node in range(len(parents)):
        parent = np.uint64(parents[node])
        carried = keys[ranks[node]]
        for position in range(last):
            key = above[parent, position]
            out[node, position] = key if key < carried else carried
            carried = carried if key < carried else key
        out[node, last] = carried


@kernel
def shift_item(
    rules: Array,
    counts: Array,
    antecedents: Subsets,
    shorter_counts: Array,
    consequents: Children,
    min_confidence: float,
    out: Array,
) -> int:
    """Move one more item of each rule to its consequent, in each way that keeps the confidence. Returns how many.

    A rule is (itemset, antecedent, consequent, first position that may move). Items move in order, so that each rule
    arises once; and as moving one can only lower the confidence, a rule that fails is not needed again.
    """
    written = 0
    for rule in range(len(rules)):
        whole = rules[rule, 0]
        antecedent = np.uint64(rules[rule, 1])
        count = counts[whole]
        for position in range(rules[rule, 3], antecedents.members.shape[1]):
            shorter = antecedents.without[antecedent, position]
            if count / shorter_counts[np.uint64(shorter)] >= min_confidence:
                rank = antecedents.members[antecedent, position]
                longer = rank if len(consequents.starts) == 2 else find_child(consequents, rules[rule, 2], rank)
                out[written, 0] = whole
                out[written, 1] = shorter
                out[written, 2] = longer
                out[written, 3] = position
                written += 1
    return written
