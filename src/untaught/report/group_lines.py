"""Groups and segments in the terminal: as one table, or as a card each."""

from collections.abc import Iterator, Mapping, Sequence

from untaught.core.wording import clipped, counted, listed, percent
from untaught.findings.groups import Group
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Caution, Key, Row
from untaught.report.nesting import Nest, borders_of, kinds_of, nests

MOST_GROUPS = 10
SHAKY = 0.6  # the stability under which Hennig (2007) would not trust a cluster
MOST_OUTCOMES = 2  # in the table


def group_table(findings: Findings) -> Iterator[str]:
    """A row for each group, and under it for each of its segments. Topics are too many for that."""
    if findings.has_own_cards or (len(findings.slices) < 2 and not findings.n_noise):
        return
    rows = []
    found = nests(findings)
    for nest in found:
        segments = () if findings.topics else nest.segments
        if len(segments) == 1:
            title = f"Group {nest.group.id} = segment {segments[0].id}"
            rows.append(_row(findings, title, segments[0], kinds_of(nest.outer)))
            continue
        if len(found) > 1 or not segments:
            rows.append(_row(findings, f"Group {nest.group.id}", nest.group, kinds_of(nest.outer)))
        indent = "  " * (len(found) > 1)
        for each in segments:
            rows.append(_row(findings, f"{indent}Segment {each.id}", each, kinds_of(borders_of(each, nest.inner))))
    yield from table(rows or [_row(findings, f"Segment {each.id}", each, "") for each in findings.slices])
    yield from map(Key, _noise(findings))
    if shaky := [str(each.id) for each in findings.slices if each.stability is not None and each.stability < SHAKY]:
        which = f"{len(shaky):,} of the topics" if findings.topics else f"{findings.slice_noun} {listed(shaky)}"
        yield Caution(f"Likely to change with new data (stability under {SHAKY}): {which}.")


def table(rows: Sequence[Mapping[str, str]]) -> Iterator[str]:
    """After a blank line, a header and the rows. Each has a "" and a "name"; a column with no cell is left out."""
    if not rows:
        return
    titles = [title for title in rows[0] if title not in ("", "name") and any(row[title] for row in rows)]
    lines = [{title: title for title in rows[0]}, *rows]
    widths = {title: max(len(line[title]) for line in lines) for title in ("", *titles)}
    header, *body = (
        "  ".join([line[""].ljust(widths[""]), *(line[title].rjust(widths[title]) for title in titles), line["name"]])
        for line in lines
    )
    yield from (Key(""), Key(header), *map(Row, body))


def _row(findings: Findings, title: str, group: Group, borders: str) -> dict[str, str]:
    row = {"": title, f"{findings.member}s": f"{group.size:,}", "share": percent(group.share), "borders": borders}
    row["at the fit"] = "" if group.share_before is None else percent(group.share_before)
    for outcome in (findings.outcomes or ())[:MOST_OUTCOMES]:
        estimate = (group.outcomes or {}).get(outcome.column)
        row[clipped(outcome.measure.removeprefix("share with "), 20)] = estimate.figure if estimate else ""
    return row | {"name": group.name}


def group_lines(findings: Findings) -> Iterator[str]:
    """A card for each of the largest groups, with its segments inside, and the rest in sum."""
    if findings.has_own_cards:
        return
    found = nests(findings)
    for nest in found[:MOST_GROUPS]:
        yield from _nest_lines(findings, nest, is_alone=len(found) == 1)
    if not found:
        yield from (line for each in findings.slices[:MOST_GROUPS] for line in _card("Segment", each))
    if rest := found[MOST_GROUPS:]:
        size = counted(sum(nest.group.size for nest in rest), findings.member)
        yield f"{counted(len(rest), 'smaller group')}: {size} in all."
    yield from _noise(findings)


def _nest_lines(findings: Findings, nest: Nest, *, is_alone: bool) -> Iterator[str]:
    segments = () if findings.topics else nest.segments
    if len(segments) == 1:
        yield from _card(f"Group {nest.group.id} = segment", segments[0])
    elif not (is_alone and findings.is_cut):
        yield from _card("Group", nest.group, findings.member)
    indent = "" if is_alone else "    "
    if segments and nest.sentence:
        yield indent + nest.sentence
    if len(segments) > 1:
        yield from (indent + line for each in segments[:MOST_GROUPS] for line in _card("Segment", each))
    if rest := segments[MOST_GROUPS:]:
        yield f"{indent}{counted(len(rest), 'smaller segment')}: {counted(sum(each.size for each in rest), 'row')}."


def _noise(findings: Findings) -> Iterator[str]:
    if findings.n_noise:
        share = percent(findings.n_noise / findings.n_members)
        yield f"In no group (-1): {counted(findings.n_noise, findings.member)}, {share}."


def stability_lines(findings: Findings) -> Iterator[str]:
    """How to read the cards' stability."""
    if note := findings.stability_note:
        yield note


def grouping_lines(findings: Findings) -> Iterator[str]:
    """The groupings that `group` does not hold."""
    for grouping in findings.other_groupings or ():
        yield Aside(grouping.sentence)
        yield from (f"    {group.name} ({percent(group.share)})" for group in grouping.groups[:MOST_GROUPS])


def heading(noun: str, group: Group, member: str = "row", aside: str = "") -> str:
    """The first line of a card. `aside` follows the size."""
    size = f"{counted(group.size, member)}, {percent(group.share)}"
    return f"{noun} {group.id}: {group.name} ({size}{aside and f'; {aside}'})"


def rule_line(group: Group) -> Iterator[str]:
    """The rule and how well it does, if there is one."""
    if rule := group.rule:
        yield f"    rule: {rule.text} (right for {percent(rule.precision)} of its rows; finds {percent(rule.recall)})"


def _card(noun: str, group: Group, member: str = "row") -> Iterator[str]:
    asides = [] if group.share_before is None else [f"{percent(group.share_before)} at the fit"]
    asides += [] if group.stability is None else [f"stability {group.stability:.2f}"]
    yield heading(noun, group, member, "; ".join(asides))
    yield from (f"    {difference.text}" for difference in group.differences)
    if typical := group.typical:
        cells = [f"{clipped(name)} {cell or 'blank'}" for name, cell in list(typical.cells.items())[:4]]
        yield f"    typical is row {typical.row:,}: {', '.join(cells)}".removesuffix(": ")
    yield from rule_line(group)
