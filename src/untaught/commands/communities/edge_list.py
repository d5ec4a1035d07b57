"""From the rows of an edge list to a network in which each pair of nodes has one link."""

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Message, joined
from untaught.core.order import changes
from untaught.core.wording import counted, number
from untaught.network.links import Network
from untaught.tables.logs.edges import Links
from untaught.tables.table import Column

ROWS_A_PAIR_IN_A_LOG = 2  # with more, repeats are events to count, and not slips
LIGHTEST = 1e-30  # as a share of the heaviest, so that sums and logarithms stay finite


def network_of(links: Links, weights: Column | None, is_distance: bool = False) -> tuple[Network, list[str]]:
    """The network, which does not depend on the order of the rows, and notes on what was left out or joined."""
    sources = links.sources
    targets = links.targets
    notes = []
    values = np.ones(len(sources)) if weights is None else _checked(weights, notes)
    if is_distance:
        values = _closeness(links, values)
    is_kept = np.ones(len(sources), bool)
    for is_out, what in (
        ((sources < 0) | (targets < 0), "with a blank end"),
        (sources == targets, "from a node to itself"),
        (values == 0, "with a weight of 0"),
    ):
        if n_out := int(np.count_nonzero(is_out & is_kept)):
            notes.append(f"Left out {counted(n_out, 'link')} {what}.")
        is_kept &= ~is_out
    if not is_kept.any():
        raise OptionError("No row links two different nodes. {why} Check {source} and {target}.", why=joined(notes))
    sources = sources[is_kept]
    targets = targets[is_kept]
    values = values[is_kept]
    n_nodes = len(links.names)

    is_source = np.bincount(sources, minlength=n_nodes) > 0
    is_two_sided = not is_source[targets].any()
    first, second = (sources, targets) if is_two_sided else (np.minimum(sources, targets), np.maximum(sources, targets))
    keys = 2 * (first.astype(np.int64) * n_nodes + second) + (first != sources)
    pairs, totals = _joined(keys, values / values.max(), weights is not None, notes)
    if is_two_sided:
        notes.append("No node is in both columns, so they are taken as two kinds of node, and chance keeps them so.")
    first, second = (end.astype(np.int32) for end in np.divmod(pairs, n_nodes))
    return Network(n_nodes, first, second, np.maximum(totals / totals.max(), LIGHTEST), is_two_sided), notes


def _closeness(links: Links, distances: Vector) -> Vector:
    """A Cauchy kernel, whose width is the median distance from a node to its nearest."""
    is_link = (distances > 0) & (links.sources >= 0) & (links.targets >= 0)
    nearest = np.full(len(links.names), np.inf)
    for end in (links.sources, links.targets):
        np.minimum.at(nearest, end[is_link], distances[is_link])
    width = np.median(nearest[np.isfinite(nearest)]) if is_link.any() else 1.0
    return np.maximum(np.hypot(1, distances / width) ** -2, LIGHTEST)


def _checked(weights: Column, notes: list[str]) -> Vector:
    name = weights.spec.name
    values = weights.values
    if (values < 0).any():
        raise InputError(
            f'Column "{name}" has negative numbers, and a link cannot weigh less than nothing. '
            + Message("Remove those rows, or pass {ignore:{name}} to let every link count alike.", name=name)
        )
    if not values.count():
        raise OptionError('Column "{name}" has no numbers to weigh links by. Name another with {strength}.', name=name)
    usual = float(np.median(values.drop_nulls().to_numpy()))
    if n_blank := values.null_count():
        notes.append(f"{counted(n_blank, 'row')} with no weight got the median, {number(usual)}.")
    return values.fill_null(usual).to_numpy()


def _joined(keys: Indices, values: Vector, is_weighted: bool, notes: list[str]) -> tuple[Indices, Vector]:
    """Each pair and its weight. A key is twice the pair's number, plus 1 for the way back."""
    if is_weighted:
        order = np.lexsort((values, keys))  # so that sums do not depend on the order of the rows
        keys = keys[order]
        values = values[order]
    else:
        keys = np.sort(keys)
    starts = np.flatnonzero(changes(keys))
    n_repeats = len(keys) - len(starts)
    totals = np.add.reduceat(values, starts)
    pairs = keys[starts] // 2
    is_counted = is_weighted or (len(keys) > ROWS_A_PAIR_IN_A_LOG * len(starts) and np.ptp(totals) > 0)
    if n_repeats:
        effect = "their weights add up" if is_weighted else "a link weighs as much as it has rows"
        notes.append(
            f"Links are repeated in {counted(n_repeats, 'row')}: {effect if is_counted else 'each counts once'}."
        )
    totals = totals if is_counted else np.ones(len(totals))

    is_back = ~changes(pairs)
    back = np.flatnonzero(is_back)
    if len(back):
        is_mirror = np.array_equal(totals[back], totals[back - 1])
        totals[back - 1] += 0 if is_mirror else totals[back]
        effect = "each is one link" if is_mirror else "the two weights add up"
        notes.append(f"Direction is ignored. Of {counted(len(back), 'pair')} listed both ways, {effect}.")
    return pairs[~is_back], totals[~is_back]
