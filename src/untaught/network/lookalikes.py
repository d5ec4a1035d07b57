"""Networks with no communities that still beat a rewiring: neighbours on a map, and members of random teams."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from untaught.core.arrays import Array, Labels, Vector
from untaught.core.seeds import Seed, generator
from untaught.network.chance import NullModularity
from untaught.network.leiden import leiden, quick_modularity
from untaught.network.links import Network
from untaught.network.partition import Partition
from untaught.network.repeats import n_repeats, repeat
from untaught.network.rewiring import rewired

FEWEST_DRAWS = 3
MOST_DRAWS = 20
SAMPLED_LINKS = 2000
# The transitivity of points that link within a radius, by their dimensions (Dall and Christensen, 2002)
TRANSITIVITIES = {2: 0.587, 3: 0.469, 4: 0.380, 5: 0.311, 6: 0.256}
MOST_SCATTER = 0.5  # of degrees, beyond Poisson's, as a share of their mean: a map's edges give less, and hubs more
# The next four were set on benchmarks/network_study.py.
LEAST_DEVIATIONS = 3.0
LEAST_LEADS = (0.015, 0.15)  # in modularity, and in the sharpness of borders
MORE_TRIANGLES = 1.5  # times a rewiring's; with fewer, the rewiring keeps the teams well enough
MOST_LEAD = (0.15, 2)  # teams gain less than a + b * transitivity of the modularity that a rewiring lacks
MOST_PATHS = 30_000_000  # of two links: the search for teams walks them all


def transitivity(network: Network, random: np.random.Generator, among: Array | None = None) -> float:
    """The share of paths of two links that a third closes, from a sample of the links that `among` marks."""
    links = network.adjacency
    rows = csr_array((np.ones(len(links.ends), np.int8), links.ends, links.starts), shape=(network.n_nodes,) * 2)
    pool = np.arange(len(network.first)) if among is None else np.flatnonzero(among)
    some = random.choice(pool, min(SAMPLED_LINKS, len(pool)), replace=False)
    first = network.first[some]
    second = network.second[some]
    n_paths = (network.degrees[first] + network.degrees[second] - 2).sum() / 2
    return float(rows[first].multiply(rows[second]).nnz / max(n_paths, 1))


def is_like_a_map(network: Network, found: Partition, resolution: float = 1.0, seed: Seed = 0) -> bool:
    """Whether uniform points, with as many links between the nearest pairs, split as well and as cleanly.

    They have the dimensions that give the network's transitivity, and the nearer they are, the heavier their link. A
    border through a map cuts links whose ends share neighbours, and one between communities seldom does.
    """
    random = generator(seed)
    degrees = network.degrees[network.degrees > 0]
    if network.is_two_sided or degrees.var() > degrees.mean() + (MOST_SCATTER * degrees.mean()) ** 2:
        return False
    closed = transitivity(network, random)
    if closed < min(TRANSITIVITIES.values()):
        return False
    n_dimensions = max((n for n, usual in TRANSITIVITIES.items() if usual >= closed), default=2)

    def sharpness(links: Network, labels: Labels, random: np.random.Generator) -> float:
        across = transitivity(links, random, ~links.within(labels))
        return 1 - across / max(transitivity(links, random), 1e-9)

    def once(random: np.random.Generator) -> tuple[float, float]:
        other = _on_a_map(random.random((len(degrees), n_dimensions)), network.weights)
        labels = leiden(other, random, resolution)
        return other.modularity(labels, resolution), sharpness(other, labels, random)

    drawn = np.array(repeat(once, n_repeats(network, FEWEST_DRAWS, MOST_DRAWS), random, network, "Drawing maps"))
    leads = np.array([found.quick_modularity, sharpness(network, found.labels, random)]) - drawn.mean(axis=0)
    return bool((leads < np.maximum(LEAST_DEVIATIONS * drawn.std(axis=0, ddof=1), LEAST_LEADS)).all())


def _on_a_map(points: Array, weights: Vector) -> Network:
    from scipy.spatial import KDTree

    n_nodes, n_dimensions = points.shape
    tree = KDTree(points)
    reach = (len(weights) / n_nodes**2) ** (1 / n_dimensions) / 2
    while len(pairs := tree.query_pairs(reach, output_type="ndarray")) < len(weights):
        reach *= 2 ** (1 / n_dimensions)
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    first, second = pairs[np.argsort(lengths)[: len(weights)]].T.astype(np.int32, order="C")
    return Network(n_nodes, first, second, -np.sort(-weights))


def team_modularity(
    network: Network, found: Partition, chance: float, resolution: float = 1.0, seed: Seed = 0
) -> NullModularity | None:
    """That of the network's cliques with random members. Each keeps its size, and each node its number of cliques.

    None where the cliques are too few to explain the lead over the rewirings' `chance`, or are the communities.
    """
    random = generator(seed)
    if network.is_two_sided or network.degrees @ network.degrees > MOST_PATHS:
        return None
    closed = transitivity(network, random)
    if found.quick_modularity - chance > (MOST_LEAD[0] + MOST_LEAD[1] * closed) * (1 - chance):
        return None
    if closed <= MORE_TRIANGLES * transitivity(rewired(network, random), random):
        return None
    labels = found.labels
    teams = cliques(network)
    sizes = np.array([len(team) for team in teams])
    homes = np.bincount(labels + 1)[labels[[team[0] for team in teams]] + 1]
    if np.average(2 * sizes > homes, weights=sizes * (sizes - 1)) > 0.5:
        return None
    members = np.concatenate(teams).astype(np.int32)
    places = (network.n_nodes + np.repeat(np.arange(len(teams)), sizes)).astype(np.int32)
    seats = Network(network.n_nodes + len(teams), members, places, np.ones(len(members)), is_two_sided=True)

    def once(random: np.random.Generator) -> float:
        first, second = _teammates(rewired(seats, random))
        other = replace(network, first=first, second=second, weights=random.choice(network.weights, len(first)))
        return quick_modularity(other, random, resolution)

    n = n_repeats(network, FEWEST_DRAWS, MOST_DRAWS)
    return NullModularity(np.array(repeat(once, n, random, network, "Drawing teams")))


def cliques(network: Network) -> list[list[int]]:
    """Cliques that hold every link, grown greedily from the nodes with fewest links.

    >>> first, second = np.array([[0, 0, 1, 2], [1, 2, 2, 3]], np.int32)
    >>> cliques(Network(4, first, second, np.ones(4)))
    [[2, 3], [0, 1, 2]]
    """
    links = network.adjacency
    neighbours = [set(ends.tolist()) for ends in np.split(links.ends, links.starts[1:-1])]
    uncovered = [set(own) for own in neighbours]
    found = []
    for node in np.argsort(network.degrees, kind="stable").tolist():
        while uncovered[node]:
            first = max(uncovered[node], key=lambda other: len(uncovered[other] & uncovered[node]))
            team = {node, first}
            candidates = neighbours[node] & neighbours[first]
            while candidates:
                best = max(
                    candidates, key=lambda other: len(uncovered[other] & team) + len(uncovered[other] & candidates)
                )
                if 2 * len(uncovered[best] & team) >= len(team):  # two teams may share a few members
                    team.add(best)
                    candidates &= neighbours[best]
                candidates.discard(best)
            for member in team:
                uncovered[member] -= team
            found.append(sorted(team))
    return found


def _teammates(seats: Network) -> Array:
    """The two ends of a link for each pair of nodes that share a team."""
    holds = csr_array((seats.weights, (seats.first, seats.second)), shape=(seats.n_nodes,) * 2)
    pairs = np.array((holds @ holds.T).nonzero(), np.int32)
    return np.ascontiguousarray(pairs[:, pairs[0] < pairs[1]])
