"""How often `communities` sees communities in random networks, and how well it finds planted ones.

Run `python -m benchmarks.network_study [RUNS]`. It needs NetworkX.
"""

import sys
from collections.abc import Callable
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.spatial import KDTree
from sklearn.metrics import normalized_mutual_info_score

from untaught import find_communities
from untaught.network.chance import chance_modularity
from untaught.network.links import Network
from untaught.network.partition import partition

Maker = Callable[[int], Network]


def network_of(graph: nx.Graph, weigh: Callable | None = None, seed: int = 0, two_sided: bool = False) -> Network:
    first, second = np.array(sorted(sorted(link) for link in graph.edges() if link[0] != link[1]), np.int32).T.copy()
    weights = weigh(np.random.default_rng(seed), first, second) if weigh else np.ones(len(first))
    return Network(len(graph), first, second, weights, two_sided)


def _skewed(random: np.random.Generator, first: np.ndarray, _: np.ndarray) -> np.ndarray:
    return random.lognormal(0, 1.5, len(first))


def _busy(random: np.random.Generator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    activities = random.lognormal(0, 1, second.max() + 1)
    return 1.0 + random.poisson(3 * activities[first] * activities[second])


def _busy_and_skewed(random: np.random.Generator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _busy(random, first, second) * random.lognormal(0, 1, len(first))


def _heavy_tailed(seed: int) -> nx.Graph:
    return nx.expected_degree_graph(2.5 * (1 + np.random.default_rng(seed).pareto(1.3, 1000)), seed, selfloops=False)


def _largest_piece(seed: int) -> nx.Graph:
    graph = nx.gnm_random_graph(1000, 800, seed)
    return nx.convert_node_labels_to_integers(graph.subgraph(max(nx.connected_components(graph), key=len)))


RANDOM: dict[str, Maker] = {
    "12 nodes, 20 links": lambda seed: network_of(nx.gnm_random_graph(12, 20, seed)),
    "40 nodes, 100 links": lambda seed: network_of(nx.gnm_random_graph(40, 100, seed)),
    "Sparse: 1,000 nodes, 800 links": lambda seed: network_of(nx.gnm_random_graph(1000, 800, seed)),
    "Its largest piece": lambda seed: network_of(_largest_piece(seed)),
    "500 nodes, 2,000 links": lambda seed: network_of(nx.gnm_random_graph(500, 2000, seed)),
    "Dense: 100 nodes, half of all pairs": lambda seed: network_of(nx.gnp_random_graph(100, 0.5, seed)),
    "Heavy-tailed degrees": lambda seed: network_of(_heavy_tailed(seed)),
    "Preferential attachment": lambda seed: network_of(nx.barabasi_albert_graph(1000, 2, seed)),
    "Random trees": lambda seed: network_of(nx.random_labeled_tree(500, seed=seed)),
    "Trees with hubs": lambda seed: network_of(nx.barabasi_albert_graph(500, 1, seed)),
    "Two-sided": lambda seed: network_of(nx.bipartite.gnmk_random_graph(300, 40, 1500, seed), two_sided=True),
    "Skewed weights": lambda seed: network_of(nx.gnm_random_graph(300, 1200, seed), _skewed, seed),
    "Busy nodes": lambda seed: network_of(nx.gnm_random_graph(300, 1200, seed), _busy, seed),
    "Busy nodes, skewed weights": lambda seed: network_of(nx.gnm_random_graph(300, 1200, seed), _busy_and_skewed, seed),
    "All pairs, busy nodes": lambda seed: network_of(nx.complete_graph(50), _busy_and_skewed, seed),
}


def on_a_map(n_nodes: int, seed: int, k: int, n_dimensions: int = 2, by_radius: bool = False) -> Network:
    """Uniform points, each linked to its `k` nearest, or to all within the usual distance of the `k`th."""
    points = np.random.default_rng(seed).random((n_nodes, n_dimensions))
    tree = KDTree(points)
    lengths, nearest = tree.query(points, k + 1)
    graph = nx.empty_graph(n_nodes)
    nearest_pairs = ((row[0], other) for row in nearest for other in row[1:])
    graph.add_edges_from(tree.query_pairs(np.median(lengths[:, -1])) if by_radius else nearest_pairs)
    return network_of(graph)


def teams(n_nodes: int, n_teams: int, seed: int, most: int = 6, skew: float = 0, n_fields: int = 1) -> Network:
    """Everyone is linked to their co-authors. Nine papers in ten keep to one of `n_fields`."""
    random = np.random.default_rng(seed)
    activities = random.lognormal(0, skew, n_nodes)
    graph = nx.empty_graph(n_nodes)
    for paper in range(n_teams):
        odds = activities * ((np.arange(n_nodes) % n_fields == paper % n_fields) | (random.random() < 0.1))
        authors = random.choice(n_nodes, random.integers(2, most + 1), replace=False, p=odds / odds.sum())
        graph.add_edges_from(combinations(authors.tolist(), 2))
    return network_of(graph)


STRUCTURED: dict[str, Maker] = {
    "Map: 100 points, 6 nearest": lambda seed: on_a_map(100, seed, 6),
    "Map: 500 points, 10 nearest": lambda seed: on_a_map(500, seed, 10),
    "Map: 2,000 points, 4 nearest": lambda seed: on_a_map(2000, seed, 4),
    "Map: 300 points, by radius": lambda seed: on_a_map(300, seed, 12, by_radius=True),
    "Map: 500 points in 3 dimensions": lambda seed: on_a_map(500, seed, 8, 3),
    "Teams: 100 people, 60 teams": lambda seed: teams(100, 60, seed),
    "Teams: 1,000 people, 300 teams": lambda seed: teams(1000, 300, seed),
    "Teams: 500 people, 600 teams": lambda seed: teams(500, 600, seed),
    "Teams: of up to 12": lambda seed: teams(600, 200, seed, most=12),
    "Teams: busy people": lambda seed: teams(800, 600, seed, skew=1),
    "Real: teams in 5 fields": lambda seed: teams(500, 600, seed, n_fields=5),
    "Real: 8 groups of 12, half linked": lambda seed: network_of(nx.planted_partition_graph(8, 12, 0.5, 0.02, seed)),
    "Real: 4 groups of 30, dense": lambda seed: network_of(nx.planted_partition_graph(4, 30, 0.5, 0.05, seed)),
    "Real: 20 groups of 8, nearly cliques": lambda seed: network_of(nx.relaxed_caveman_graph(20, 8, 0.1, seed)),
}


def verdict_on(network: Network) -> str:
    return find_communities(np.column_stack((network.first, network.second)), no_rows=True).verdict.kind


def planted(mixing: float, seed: int) -> tuple[Network, np.ndarray]:
    """Ten communities of 100 nodes with 16 links each, of which `mixing` lead outside."""
    graph = nx.planted_partition_graph(10, 100, 16 * (1 - mixing) / 99, 16 * mixing / 900, seed)
    return network_of(graph), np.arange(1000) // 100


def uneven(mixing: float, seed: int, n_nodes: int = 2000) -> tuple[Network, np.ndarray]:
    """As in the LFR benchmark, degrees and the sizes of communities follow power laws."""
    random = np.random.default_rng(seed)
    sizes = np.minimum(25 * (1 + random.pareto(1, n_nodes)), 250).astype(int)
    truth = np.repeat(np.arange(n_nodes), sizes)[:n_nodes]
    stubs = np.repeat(np.arange(n_nodes), np.minimum(9 * (1 + random.pareto(2, n_nodes)), 60).astype(int))
    stubs = random.permutation(stubs)
    pools = np.where(random.random(len(stubs)) < mixing, -1, truth[stubs])
    graph = nx.empty_graph(n_nodes)
    graph.add_edges_from(stubs[np.argsort(pools, kind="stable")][: len(stubs) // 2 * 2].reshape(-1, 2).tolist())
    return network_of(graph), truth


def report_verdicts(n_runs: int) -> None:
    for name, make in STRUCTURED.items():
        kinds = [verdict_on(make(seed)) for seed in range(n_runs)]
        print("|", name, *(f"| {kinds.count(kind)}" for kind in ("none", "overlapping", "distinct")), "|", flush=True)


def main(n_runs: int) -> None:
    report_verdicts(n_runs // 2)
    for name, make in RANDOM.items():
        networks = (make(seed) for seed in range(n_runs))
        n_alarms = sum(chance_modularity(each).is_beaten_by(partition(each).quick_modularity) for each in networks)
        print(f"| {name} | {n_alarms} of {n_runs} |", flush=True)
    for make in (planted, uneven):
        for mixing in (0.2, 0.4, 0.5, 0.6, 0.7):
            scores, n_seen = [], 0
            for seed in range(5):
                network, truth = make(mixing, seed)
                found = partition(network)
                scores.append(normalized_mutual_info_score(truth, found.labels))
                n_seen += chance_modularity(network).is_beaten_by(found.quick_modularity)
            print(f"| {make.__name__} | {mixing:.0%} | {np.mean(scores):.2f} | {n_seen} of 5 |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
