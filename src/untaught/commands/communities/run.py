"""`communities`: the groups in a network, whether chance would give as much, and what joins them."""

import numpy as np
import polars as pl

from untaught.commands.communities.edge_list import network_of
from untaught.commands.communities.layout import network_picture
from untaught.commands.communities.verdict import links_in_words, verdict_on
from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import CommunitiesOptions
from untaught.core.arrays import Array, Labels
from untaught.core.errors import OptionError
from untaught.core.messages import Assumption, Message
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import clipped, listed, percent
from untaught.dataset.options import Answer
from untaught.findings.communities import Bridge, Communities, Community, Hub
from untaught.findings.groups import Difference, Group
from untaught.findings.whole import ColumnReading, Findings
from untaught.network.chance import chance_modularity
from untaught.network.links import Network
from untaught.network.partition import partition
from untaught.tables.formats.sources import source_name
from untaught.tables.logs.edges import Links, names_distance, read_links, read_weights, with_kinds
from untaught.tables.parse.words import quoted
from untaught.tables.table import Column

N_HUBS = 3
MOST_WITH_HUBS = 100
MOST_BRIDGES = 12


@command(CommunitiesOptions)
def find_communities(options: CommunitiesOptions) -> Answer:
    """The communities of a network, by Leiden, and whether rewired networks of the same degrees have as good ones.

    Returns
    -------
    Result
        Its `rows` has each node's `group`, and its `communities` holds modularity, hubs and bridges.

    Examples
    --------
    >>> import polars as pl
    >>> links = [(a, b) for a in range(12) for b in range(a) if a // 6 == b // 6] + [(0, 6)]
    >>> found = find_communities(pl.DataFrame(links, orient="row"))
    >>> found.verdict.kind, found.rows["group"].to_list()
    ('distinct', [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])
    """
    request = request_for(options.edges, options)
    random = generator(request.seed)
    resolution = options.resolution
    if options.strength and options.distance:
        raise OptionError("{strength} and {distance} both say how close the ends of a link are. Pass one.")
    with stage("Reading"):
        links = read_links(request.source, request.reading, options.source, options.target)
        links = with_kinds(links, options.kinds)
        named = options.strength or options.distance
        weights = read_weights(links, named, request.reading)
        is_distance = bool(options.distance if named else weights and names_distance(weights.spec.name))
        columns = _columns(links, weights, is_distance, request.reading.ignore)
        network, notes = network_of(links, weights, is_distance)
    if weights and is_distance and not named:
        template = '"{name}" is a distance, so less is closer. If more is closer, pass {strength:{name}}.'
        notes.insert(0, Assumption(template, name=weights.spec.name))
    elif weights and not named:
        notes.insert(
            0,
            Message("Links are weighed by {name}; {ignore} it to let all count alike.", name=quoted(weights.spec.name)),
        )
    expect_rows(network.n_nodes)
    found = partition(network, resolution, random)
    chance = chance_modularity(network, resolution, random)
    labels = found.labels
    names = None if request.no_rows else links.names
    inner_degrees = network.at_nodes(network.within(labels).astype(float)).astype(np.int64)
    communities = Communities(
        n_nodes=network.n_nodes,
        n_links=len(network.first),
        n_pieces=network.n_pieces,
        is_weighted=bool(np.ptp(network.weights)),
        resolution=resolution,
        modularity=found.modularity,
        rewired_modularity=float(chance.modularities.mean()),
        rewired_deviation=float(chance.modularities.std(ddof=1)),
        n_rewirings=len(chance.modularities),
        share_inside=network.share_inside(labels),
        steadiness=found.steadiness,
        each=_each(network, labels, inner_degrees, names),
        bridges=_bridges(network, labels, names),
        picture=None if names is None else network_picture(network, labels, inner_degrees, names, random),
    )
    findings = Findings(
        "communities",
        source_name(request.source),
        len(links.sources),
        columns,
        (*links.records.notes, *notes),
        verdict=verdict_on(communities, network, found, chance, request.seed),
        groups=tuple(_group(each, communities) for each in communities.each),
        n_noise=int(np.count_nonzero(labels < 0)),
        communities=communities,
    )
    rows = {"node": links.names, "group": labels, "links": network.degrees}
    return Answer(findings, {"rows": pl.DataFrame(rows | {"links_outside": network.degrees - inner_degrees})})


def _columns(
    links: Links, weights: Column | None, is_distance: bool, ignored: tuple[str, ...]
) -> dict[str, ColumnReading]:
    used = dict.fromkeys(links.ends, ColumnReading("category", "One end of each link.", True))
    if weights:
        note = "The length of each link: less is closer." if is_distance else "The weight of each link: more is closer."
        used[weights.spec.name] = ColumnReading("number", note, True)
    if clash := [name for name in ignored if name in used]:
        raise OptionError(
            'Column "{name}" is both used and ignored. Check {source}, {target} and {strength}.', name=clash[0]
        )
    unused = ColumnReading("ignored", "Neither an end of a link nor its weight.", False)
    return {name: used.get(name, unused) for name in links.records.cells.columns}


def _each(network: Network, labels: Labels, inner_degrees: Array, names: pl.Series | None) -> tuple[Community, ...]:
    inner_volumes = network.at_nodes(network.weights * network.within(labels))
    sizes, inside, volumes = (
        np.bincount(labels + 1, values)[1:] for values in (None, inner_volumes, network.adjacency.volumes)
    )
    ranked = np.lexsort((-inner_volumes, labels))[network.n_nodes - sizes.sum() :]
    starts = np.cumsum(sizes) - sizes

    def hubs(label: int) -> tuple[Hub, ...]:
        if names is None or label >= MOST_WITH_HUBS:
            return ()
        nodes = ranked[starts[label] :][: min(N_HUBS, sizes[label])].tolist()
        return tuple(Hub(names[node], int(inner_degrees[node])) for node in nodes)

    shares = (inside / volumes).tolist()
    return tuple(Community(label, size, shares[label], hubs(label)) for label, size in enumerate(sizes.tolist()))


def _bridges(network: Network, labels: Labels, names: pl.Series | None) -> tuple[Bridge, ...]:
    across = ~network.within(labels)
    ends = np.stack((network.first[across], network.second[across]))
    weights = network.weights[across]
    ends = np.where(labels[ends[0]] < labels[ends[1]], ends, ends[::-1])
    pairs = np.unique(labels[ends[0]].astype(np.int64) * len(labels) + labels[ends[1]], return_inverse=True)[1]
    bridges = []
    for pair in np.argsort(-np.bincount(pairs, weights), kind="stable")[:MOST_BRIDGES]:
        own = np.flatnonzero(pairs == pair)
        carriers = [int(np.bincount(side, weights[own]).argmax()) for side in ends[:, own]]
        counts = (ends[:, own] == np.array(carriers)[:, None]).sum(axis=1).tolist()
        nodes = () if names is None else tuple(map(Hub, names.gather(carriers), counts))
        bridges.append(Bridge(int(labels[carriers[0]]), int(labels[carriers[1]]), len(own), nodes))
    return tuple(bridges)


def _group(community: Community, whole: Communities) -> Group:
    hubs = [f"{clipped(hub.node, 30)} ({hub.n_links:,})" for hub in community.hubs]
    texts = {"inside": f"{percent(community.share_inside)} of its {links_in_words(whole)} stay inside"}
    if hubs:
        texts["hubs"] = f"hubs, with their links inside: {listed(hubs)}"
    name = f"around {clipped(community.hubs[0].node, 40)}" if hubs else f"community {community.id}"
    differences = tuple(Difference("links", label, text) for label, text in texts.items())
    return Group(community.id, name, community.size, community.size / whole.n_nodes, differences, None)
