"""Whether communities are more than a rewiring, random teams or a map would give."""

from untaught.core.wording import counted, percent
from untaught.findings.communities import Communities
from untaught.findings.verdict import Verdict
from untaught.network.chance import NullModularity
from untaught.network.links import Network
from untaught.network.lookalikes import is_like_a_map, team_modularity
from untaught.network.partition import Partition

# for communities to be distinct
LEAST_INSIDE = 0.5
LEAST_STEADINESS = 0.6
FEW_LINKS = 50


def links_in_words(whole: Communities) -> str:
    return "links, by weight," if whole.is_weighted else "links"


def verdict_on(found: Communities, network: Network, split: Partition, chance: NullModularity, seed: int) -> Verdict:
    """Each null is asked only if the simpler ones are beaten."""
    beats_chance = chance.is_beaten_by(split.quick_modularity)
    figures = f"modularity is {found.modularity:z.2f}, against {found.rewired_modularity:z.2f} with the links rewired"
    n_groups = len(found.each)
    notes = []
    inside = f"{percent(found.share_inside)} of the {links_in_words(found)} lie within one"
    is_firm = found.share_inside >= LEAST_INSIDE and found.steadiness >= LEAST_STEADINESS
    teams = team_modularity(network, split, found.rewired_modularity, found.resolution, seed) if beats_chance else None
    if n_groups == 1:
        kind = "none"
        sentence = "No communities: the linked nodes hold together better than any split of them."
    elif not beats_chance:
        kind = "none"
        sentence = f"No evidence of communities: {figures}."
        notes.append(f"The {n_groups:,} groups here are the best split on offer, and a random network has one as good.")
        if found.n_links < FEW_LINKS:
            notes.append(f"With {counted(found.n_links, 'link')}, only a very clear split could beat chance.")
    elif teams and not teams.is_beaten_by(split.quick_modularity):
        kind = "none"
        sentence = (
            f"No evidence of communities beyond small teams: modularity is {found.modularity:z.2f}, against "
            f"{teams.modularities.mean():z.2f} with each team's members drawn at random."
        )
        notes.append("The network is made of teams in which all are linked, as the authors of a paper are.")
    elif is_like_a_map(network, split, found.resolution, seed):
        kind = "none"
        sentence = (
            f"No evidence of communities beyond nearness: modularity is {found.modularity:z.2f}, and evenly scattered "
            "points that link to their neighbours split as well."
        )
        notes.append(f"The {n_groups:,} groups here are regions, as on a map, and their borders are arbitrary.")
    elif is_firm:
        kind = "distinct"
        sentence = f"{n_groups:,} communities, well beyond chance: {figures}."
        notes.append(f"{inside}, and separate searches draw much the same borders.")
    else:
        kind = "overlapping"
        sentence = f"{n_groups:,} communities that blend: {figures}."
        if found.share_inside < LEAST_INSIDE:
            notes.append(f"Only {inside}.")
        if found.steadiness < LEAST_STEADINESS:
            notes.append("Separate searches draw different borders, as they do on a chain or a map.")
    if found.n_pieces > 1:
        notes.append(f"The network is in {found.n_pieces:,} pieces, and no community spans two.")
    return Verdict(kind, sentence, notes=tuple(notes), n_rows=found.n_links)
