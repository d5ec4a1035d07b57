"""Groups and segments in the terminal."""

from collections import Counter
from collections.abc import Iterator

from untaught.core.wording import clipped, counted, percent
from untaught.findings.groups import Group
from untaught.findings.whole import Findings

MOST_GROUPS = 10


def slice_noun(findings: Findings) -> str:
    """What the finest partition's slices are called."""
    return "segment" if findings.is_cut else "group"


def group_lines(findings: Findings) -> Iterator[str]:
    """The largest groups, and the rest in sum."""
    groups = findings.groups or ()
    if findings.is_cut and len(groups) == 1:
        return
    for group in groups[:MOST_GROUPS]:
        yield from _card("Group", group, member=findings.member)
    if rest := groups[MOST_GROUPS:]:
        size = counted(sum(group.size for group in rest), findings.member)
        yield f"{counted(len(rest), 'smaller group')}: {size} in all."
    if findings.n_noise:
        share = percent(findings.n_noise / findings.n_members)
        yield f"In no group (-1): {counted(findings.n_noise, findings.member)}, {share}."


def segment_lines(findings: Findings) -> Iterator[str]:
    """The segments, where they are finer than the groups."""
    if findings.segment_borders:
        yield findings.segment_borders.sentence
    if findings.is_cut and not (findings.has_own_cards or findings.topics):
        nested = len(findings.groups or ()) > 1
        homes = Counter(segment.group for segment in findings.slices)
        for segment in findings.slices[:MOST_GROUPS]:
            if nested and homes[segment.group] == 1:
                yield f"Segment {segment.id} is all of group {segment.group}."
                yield from rule_line(segment)
            else:
                yield from _card("Segment", segment, f", in group {segment.group}" if nested else "")


def stability_lines(findings: Findings) -> Iterator[str]:
    """How to read the cards' stability."""
    if note := findings.stability_note:
        yield note


def grouping_lines(findings: Findings) -> Iterator[str]:
    """The groupings that `group` does not hold."""
    for grouping in findings.other_groupings or ():
        yield grouping.sentence
        yield from (f"    {group.name} ({percent(group.share)})" for group in grouping.groups[:MOST_GROUPS])


def heading(noun: str, group: Group, where: str = "", member: str = "row", aside: str = "") -> str:
    """The first line of a card. `aside` follows the size."""
    size = f"{counted(group.size, member)}, {percent(group.share)}"
    return f"{noun} {group.id}{where}: {group.name} ({size}{aside and f'; {aside}'})"


def rule_line(group: Group) -> Iterator[str]:
    """The rule and how well it does, if there is one."""
    if rule := group.rule:
        yield f"    rule: {rule.text} (right for {percent(rule.precision)} of its rows; finds {percent(rule.recall)})"


def _card(noun: str, group: Group, where: str = "", member: str = "row") -> Iterator[str]:
    asides = [] if group.share_before is None else [f"{percent(group.share_before)} at the fit"]
    asides += [] if group.stability is None else [f"stability {group.stability:.2f}"]
    yield heading(noun, group, where, member, "; ".join(asides))
    yield from (f"    {difference.text}" for difference in group.differences)
    if typical := group.typical:
        cells = [f"{clipped(name)} {cell or 'blank'}" for name, cell in list(typical.cells.items())[:4]]
        yield f"    typical is row {typical.row:,}: {', '.join(cells)}".removesuffix(": ")
    yield from rule_line(group)
