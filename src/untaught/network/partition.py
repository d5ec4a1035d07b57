"""The best communities that several starts of Leiden find."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import NOISE, Array, Labels
from untaught.core.order import rank_by_size
from untaught.core.seeds import Seed, generator
from untaught.network.leiden import leiden, renumbered
from untaught.network.links import Network
from untaught.network.repeats import n_repeats, repeat

FEWEST_STARTS = 2
MOST_STARTS = 16
MOST_PASSES = 4
LEAST_GAIN = 1e-4


@dataclass(frozen=True)
class Partition:
    """Communities numbered by size, each of them connected. A node with no link is in none (-1).

    Attributes:
        modularity: That of `labels`.
        quick_modularity: The mean of single passes, to compare with single passes on other networks.
        steadiness: Of the links that one start keeps within a community, the share that the next does too, beyond
            what unrelated starts would share: 1 where all agree.
    """

    labels: Labels
    modularity: float
    quick_modularity: float
    steadiness: float


def partition(network: Network, resolution: float = 1.0, seed: Seed = 0) -> Partition:
    """Start afresh several times, then from the sets of nodes that every start kept together, and polish the best.

    >>> first, second = np.array([[0, 0, 1, 2, 3, 3, 4], [1, 2, 2, 3, 4, 5, 5]], np.int32)
    >>> found = partition(Network(7, first, second, np.ones(7)))
    >>> found.labels, round(found.modularity, 3)
    (array([ 0,  0,  0,  1,  1,  1, -1], dtype=int32), 0.357)
    """
    random = generator(seed)

    def scored(own: np.random.Generator, start: Labels | None = None) -> tuple[float, Labels]:
        labels = leiden(network, own, resolution, start)
        return network.modularity(labels, resolution), labels

    starts = repeat(scored, n_repeats(network, FEWEST_STARTS, MOST_STARTS), random, network, "Finding communities")
    inside = [network.within(labels) for _, labels in starts]
    cores = network.pieces(np.logical_and.reduce(inside))
    best, labels = max([*starts, scored(random, renumbered(cores))], key=lambda found: found[0])
    for _ in range(MOST_PASSES):
        before = best
        best, labels = scored(random, labels)
        if best - before < LEAST_GAIN:
            break
    labels = renumbered(network.pieces(network.within(labels)))
    quick = float(np.mean([modularity for modularity, _ in starts]))
    steadiness = _steadiness(network, inside)
    return Partition(_by_size(labels, network.degrees > 0), network.modularity(labels, resolution), quick, steadiness)


def _steadiness(network: Network, inside: list[Array]) -> float:
    """Cohen's kappa between starts, on whether a link lies within a community."""
    share = np.average(np.mean(inside, axis=0), weights=network.weights)
    differ = np.mean([np.average(inside[at] != inside[at - 1], weights=network.weights) for at in range(len(inside))])
    return float(1 - differ / (2 * share * (1 - share))) if differ else 1.0


def _by_size(labels: Labels, is_linked: Array) -> Labels:
    ranks = rank_by_size(np.bincount(labels, is_linked))
    return np.where(is_linked, ranks[labels], NOISE)
