"""Networks like a given one in all but who is linked to whom."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Labels, Vector
from untaught.kernels.links import EMPTY, remember_links, swap_ends
from untaught.network.links import Network, connect

SWEEPS = 3  # each link takes part in two swaps a sweep, on average
SWAPS_A_CALL = 200_000
MOST_JOINING_ROUNDS = 20
FITTING_ROUNDS = 20


def rewired(network: Network, random: np.random.Generator) -> Network:
    """Swap the ends of links at random. Every node keeps its degree, and in a two-sided network its side."""
    first = network.first.copy()
    second = network.second.copy()
    n_links = len(network.first)
    table = np.full(2 << n_links.bit_length(), EMPTY)
    remember_links(first, second, table)
    # In a dense network most swaps would repeat a link, so it takes more tries.
    is_free = 1 - np.mean(np.minimum(network.degrees[first] * network.degrees[second] / (2 * n_links), 1))
    for _ in range(round(SWEEPS / max(is_free**2, 0.2))):
        for start in range(0, n_links, SWAPS_A_CALL):
            n = min(SWAPS_A_CALL, n_links - start)
            flips = np.zeros(n, bool) if network.is_two_sided else random.integers(2, size=n, dtype=bool)
            swap_ends(first, second, table, start, random.integers(n_links, size=n), flips)
    _join_pieces(network, first, second, random)
    return replace(network, first=first, second=second)


def _join_pieces(network: Network, first: Labels, second: Labels, random: np.random.Generator) -> None:
    """Swap on until there are no more separate pieces than before.

    Left alone, a tree would fall into crumbs around a core with cycles, and so would seem to beat chance.
    """
    for _ in range(MOST_JOINING_ROUNDS):
        roots, is_spare = connect(network.n_nodes, first, second)
        n_surplus = np.count_nonzero(roots == np.arange(network.n_nodes)) - network.n_pieces
        if n_surplus <= 0:
            return
        pieces = roots[first]
        in_host = pieces == np.bincount(pieces[is_spare]).argmax()
        spare = np.flatnonzero(in_host & is_spare)
        outside = random.permutation(np.flatnonzero(~in_host))
        one_a_piece = outside[np.unique(pieces[outside], return_index=True)[1]]
        n = min(n_surplus, len(spare))
        given = random.choice(spare, n, replace=False)
        taken = random.choice(one_a_piece, n, replace=False)
        second[given], second[taken] = second[taken], second[given]


@dataclass(frozen=True)
class Activities:
    """By how much all of each node's links are heavier than usual: a logarithm, with its standard error.

    Shuffling weights outright would lose this, and the network would seem to have less modularity than chance.
    """

    logs: Vector
    errors: Vector

    @classmethod
    def of(cls, network: Network) -> "Activities":
        """Each is shrunk toward 0, as far as links that share a node fail to resemble each other."""
        of_links = np.log(network.weights)
        of_links -= of_links.mean()
        degrees = network.degrees
        logs = np.zeros(network.n_nodes)
        products = (network.at_nodes(of_links) ** 2).sum() - 2 * (of_links**2).sum()
        shared = products / max((degrees * (degrees - 1)).sum(), 1)
        if shared <= 0:
            return cls(logs, logs)
        shrinkage = max(of_links.var() / shared - 2, 0.5)
        for _ in range(FITTING_ROUNDS):
            left = of_links - logs[network.first] - logs[network.second]
            logs += (network.at_nodes(left) - shrinkage * logs) / (degrees + shrinkage) / 2
        return cls(logs, np.sqrt((left * of_links).mean().clip(0) / (degrees + shrinkage)))

    def shuffled_weights(self, network: Network, other: Network, random: np.random.Generator) -> Vector:
        """Weights for `other`, in which busy nodes stay busy and the rest of each weight goes to a random link."""
        scale = np.exp(random.normal(self.logs, self.errors))
        rest = random.permutation(network.weights / (scale[network.first] * scale[network.second]))
        return rest * scale[other.first] * scale[other.second]
