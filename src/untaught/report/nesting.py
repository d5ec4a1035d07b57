"""One list of segments inside their groups, and the borders of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from untaught.core.wording import listed
from untaught.findings.groups import Group
from untaught.findings.verdict import Border
from untaught.findings.whole import Findings

WORDS = {"gap": "a gap", "blend": "a real but blurred border", "cut": "a cut with no evidence of a gap"}


@dataclass(frozen=True)
class Nest:
    """A group and its segments. `outer` are its borders with other groups, and `inner` those between its segments."""

    group: Group
    segments: tuple[Group, ...]
    outer: tuple[Border, ...]
    inner: tuple[Border, ...]

    @property
    def sentence(self) -> str:
        """What parts it from its neighbours, and its segments from each other."""
        said = []
        for kind, words in WORDS.items():
            ends = (end for pair in self.outer if pair.kind == kind for end in (pair.first, pair.second))
            if others := [str(end) for end in ends if end != self.group.id]:
                said.append(f"{words.capitalize()} parts it from group{'s' * (len(others) > 1)} {listed(others)}.")
        for kind in ("gap", "blend"):
            if pairs := [f"{pair.first} from {pair.second}" for pair in self.inner if pair.kind == kind]:
                said.append(f"{WORDS[kind].capitalize()} parts segment {listed(pairs, most=4)}.")
        if kinds_of(self.inner) == "cut":
            said.append("The segments are cuts through a continuum, with no evidence of a gap between them.")
        elif "cut" in kinds_of(self.inner):
            said.append("The segments' other borders are cuts through a continuum.")
        return " ".join(said)


def nests(findings: Findings) -> list[Nest]:
    """Each group. Where none is cut, they have no segments."""
    between_groups = findings.verdict.pairs if findings.verdict else ()
    between_segments = findings.segment_borders.pairs if findings.segment_borders else ()
    found = []
    for group in findings.groups or ():
        segments = tuple(each for each in findings.slices if each.group == group.id) if findings.is_cut else ()
        ids = {each.id for each in segments}
        inner = tuple(pair for pair in between_segments if {pair.first, pair.second} <= ids)
        found.append(Nest(group, segments, borders_of(group, between_groups), inner))
    return found


def borders_of(group: Group, borders: Iterable[Border]) -> tuple[Border, ...]:
    """Those of `borders` that it lies on."""
    return tuple(pair for pair in borders if group.id in (pair.first, pair.second))


def kinds_of(borders: Sequence[Border]) -> str:
    """Such as "gap", or "gap/cut" where they are of several kinds."""
    return "/".join(kind for kind in WORDS if any(pair.kind == kind for pair in borders))
