"""Findings under the numbers and the names of a model's label maps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from untaught.core.messages import Message
from untaught.core.wording import listed
from untaught.findings.groups import Group, SegmentBorders
from untaught.findings.pictures import Dendrogram, Reachability
from untaught.findings.verdict import Border
from untaught.findings.whole import Findings
from untaught.model.label_map import LabelMap, finest


class GroupNumbers(tuple[int, ...]):
    """Groups that a sentence lists."""

    def __format__(self, _: str) -> str:
        return listed([str(number) for number in self])


class AboutGroups(Message):
    """A sentence whose fact `numbers` is the `GroupNumbers` that it speaks of."""

    def renumbered(self, label_map: LabelMap) -> "AboutGroups":
        """The sentence with the numbers that users see."""
        numbers = GroupNumbers(int(label_map.numbers[label]) for label in self.facts["numbers"])
        return AboutGroups(self.template, **self.facts | {"numbers": numbers})


def presented(findings: Findings, label_maps: Sequence[LabelMap]) -> Findings:
    """For findings that speak of labels."""
    if any(label_map.numbers.tolist() != list(range(len(label_map.numbers))) for label_map in label_maps):
        findings = _renumbered(findings, label_maps)
    return renamed(findings, label_maps)


def renamed(findings: Findings, label_maps: Sequence[LabelMap]) -> Findings:
    """Each slice under the name that it was given, or its automatic one. An uncut group lends its segment a name."""
    changes = {}
    for label_map in label_maps:
        slices = getattr(findings, f"{label_map.noun}s")
        names = label_map.names
        if label_map is not label_maps[0]:
            pieces = Counter(homes := label_map.homes.tolist())
            lent = [label_maps[0].names[home] if pieces[home] == 1 else "" for home in homes]
            names = [own or other for own, other in zip(names, lent, strict=True)]
        changes[f"{label_map.noun}s"] = tuple(
            replace(each, name=name or description, description=description if name else None)
            for each, name, description in zip(slices, names, label_map.descriptions, strict=True)
        )
    return replace(findings, **changes)


def _renumbered(findings: Findings, label_maps: Sequence[LabelMap]) -> Findings:
    first = label_maps[0]
    last = label_maps[-1]
    shown = finest(label_maps)

    def slices(own: tuple[Group, ...] | None, label_map: LabelMap) -> tuple[Group, ...] | None:
        return own and tuple(
            replace(
                each,
                id=int(label_map.numbers[each.id]),
                group=int(first.numbers[each.group]) if each.group is not None and len(label_maps) > 1 else each.group,
            )
            for each in own
        )

    verdict = findings.verdict
    borders = findings.segment_borders
    basis = findings.basis and tuple(
        each.renumbered(first) if isinstance(each, AboutGroups) else each for each in findings.basis
    )
    diagram = findings.diagram
    gallery = findings.gallery
    if isinstance(diagram, Reachability | Dendrogram):
        diagram = replace(diagram, labels=first.numbered(diagram.labels))
    if gallery:
        gallery = replace(
            gallery, sheets=tuple(replace(each, id=int(shown.numbers[each.id])) for each in gallery.sheets)
        )
    return replace(
        findings,
        groups=slices(findings.groups, first),
        segments=slices(findings.segments, last),
        verdict=verdict and replace(verdict, pairs=_pairs(verdict.pairs, first)),
        segment_borders=borders and SegmentBorders.of(_pairs(borders.pairs, last)),
        map=findings.map and replace(findings.map, labels=shown.numbered(findings.map.labels)),
        heat_map=findings.heat_map and replace(findings.heat_map, labels=shown.numbered(findings.heat_map.labels)),
        basis=basis,
        diagram=diagram,
        gallery=gallery,
    )


def _pairs(pairs: tuple[Border, ...], label_map: LabelMap) -> tuple[Border, ...]:
    numbers = label_map.numbers.tolist()
    return tuple(replace(pair, first=numbers[int(pair.first)], second=numbers[int(pair.second)]) for pair in pairs)
