"""The steps of Leiden (Traag, Waltman and van Eck, 2019) on a symmetric CSR graph with no loops.

A node's `volume` is the weight of its links, those inside it included once nodes have been merged. `pull` is the
resolution over the whole graph's volume, so chance gives two sets `pull * volume * other volume` of weight.
`tally` is all zeros between calls, and `met` is scratch.
"""

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step

TIE = 1e-12  # as a share of a node's volume: a smaller gain is rounding, and could go round in circles


@step
def _count(tally: Array, met: Array, n_met: int, label: int, weight: float) -> int:
    met[n_met] = label
    is_new = tally[label] == 0
    tally[label] += weight
    return n_met + is_new


@kernel
def move_nodes(
    graph: tuple, pull: float, labels: Array, totals: Array, queue: Array, waiting: Array, cursor: Array, scratch: tuple
) -> None:
    """Move queued nodes to the community that gains most, and queue the neighbours that they leave behind.

    `queue` is a ring; `cursor` holds its head, its length, and how many links to look at before returning.
    """
    starts, ends, weights, volumes = graph
    tally, met = scratch
    n_nodes = len(labels)
    head = cursor[0]
    length = cursor[1]
    budget = cursor[2]
    while length and budget > 0:
        node = queue[head]
        head = head + 1 if head + 1 < n_nodes else 0
        length -= 1
        waiting[node] = False
        n_met = 0
        for link in range(starts[node], starts[node + 1]):
            n_met = _count(tally, met, n_met, labels[ends[link]], weights[link])
        budget -= starts[node + 1] - starts[node] + 1
        home = labels[node]
        cost = pull * volumes[node]
        totals[home] -= volumes[node]
        best = home
        best_gain = tally[home] - cost * totals[home] + TIE * volumes[node]
        for at in range(n_met):
            gain = tally[met[at]] - cost * totals[met[at]]
            tally[met[at]] = 0
            if gain > best_gain:
                best = met[at]
                best_gain = gain
        totals[best] += volumes[node]
        if best != home:
            labels[node] = best
            for link in range(starts[node], starts[node + 1]):
                other = ends[link]
                if not waiting[other] and labels[other] != best:
                    waiting[other] = True
                    tail = head + length
                    queue[tail if tail < n_nodes else tail - n_nodes] = other
                    length += 1
    cursor[0] = head
    cursor[1] = length


@kernel
def refine(
    graph: tuple, pull: float, labels: Array, nodes: Array, parts: Array, totals: Array, alone: Array, scratch: tuple
) -> None:
    """Let each of `nodes` that is still alone join the part of its own community that gains most."""
    starts, ends, weights, volumes = graph
    tally, met = scratch
    for node in nodes:
        if not alone[node]:
            continue
        n_met = 0
        for link in range(starts[node], starts[node + 1]):
            if labels[ends[link]] == labels[node]:
                n_met = _count(tally, met, n_met, parts[ends[link]], weights[link])
        best = node
        best_gain = 0.0
        for at in range(n_met):
            gain = tally[met[at]] - pull * volumes[node] * totals[met[at]]
            tally[met[at]] = 0
            if gain > best_gain:
                best = met[at]
                best_gain = gain
        if best != node:
            parts[node] = best
            totals[best] += volumes[node]
            alone[node] = alone[best] = False


@kernel
def chain_members(parts: Array, firsts: Array, nexts: Array) -> None:
    """List each part's nodes: `firsts`, which starts as -1, holds one, and `nexts` leads to the others."""
    for node in range(len(parts) - 1, -1, -1):
        nexts[node] = firsts[parts[node]]
        firsts[parts[node]] = node


@kernel
def merge_parts(
    graph: tuple, parts: Array, firsts: Array, nexts: Array, start: int, stop: int, merged: tuple, scratch: tuple
) -> None:
    """Write the links of the parts from `start` to `stop` as those of single nodes."""
    starts, ends, weights, _ = graph
    new_starts, new_ends, new_weights = merged
    tally, met = scratch
    for part in range(start, stop):
        n_met = 0
        node = firsts[part]
        while node >= 0:
            for link in range(starts[node], starts[node + 1]):
                n_met = _count(tally, met, n_met, parts[ends[link]], weights[link])
            node = nexts[node]
        written = new_starts[part]
        for at in range(n_met):
            new_ends[written] = met[at]
            new_weights[written] = tally[met[at]]
            written += met[at] != part
            tally[met[at]] = 0
        new_starts[part + 1] = written
