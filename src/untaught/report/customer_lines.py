"""Segments of customers in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import number, percent, with_unit
from untaught.findings.customers import Customers, CustomerSegment
from untaught.findings.whole import Findings
from untaught.report.group_lines import heading, rule_line, table
from untaught.report.lines import Aside, Caution, Key


def by_worth(findings: Findings) -> list[CustomerSegment]:
    """The segments, from the one with the highest median amount, which is the figure that a profile gives."""
    segments = [segment for segment in findings.segments or () if isinstance(segment, CustomerSegment)]
    return sorted(segments, key=lambda segment: -segment.amount.median)


def customer_table(findings: Findings) -> Iterator[str]:
    """What became of the lines, the back-test, and a row for each segment."""
    if not (customers := findings.customers):
        return
    yield from _opening(customers)
    came_back = {each.segment: percent(each.came_back.value) for each in customers.back_test.segments}
    yield from table(
        [
            {
                "": f"Segment {each.id}",
                "customers": f"{each.size:,}",
                "revenue": "" if each.revenue_share is None else percent(each.revenue_share),
                "days ago": f"{each.recency_days.median:,.0f}",
                "times": number(each.frequency.median),
                "spent": with_unit(number(each.amount.median), customers.unit),
                "came back": came_back.get(each.id, ""),
                "name": each.name,
            }
            for each in by_worth(findings)
        ]
    )
    yield Key("Days ago, times and spent are medians.")
    if customers.people:
        yield Aside(customers.people)


def _opening(customers: Customers) -> Iterator[str]:
    yield Key(customers.sentence)
    yield from (Caution(f"    {remark}") for remark in customers.remarks)
    yield from (Key(""), Key(customers.back_test.sentence), *map(Caution, customers.back_test.notes))


def customer_lines(findings: Findings) -> Iterator[str]:
    """What became of the lines, the back-test, and the segments."""
    if not (customers := findings.customers):
        return
    yield from (*_opening(customers), "")
    tested = customers.back_test
    comebacks = {comeback.segment: comeback for comeback in tested.segments}
    for segment in by_worth(findings):
        revenue = "" if segment.revenue_share is None else f"{percent(segment.revenue_share)} of revenue"
        yield heading("Segment", segment, member="customer", aside=revenue)
        yield f"    {segment.profile}"
        if comeback := comebacks.get(segment.id):
            yield f"    Back-test: {percent(comeback.came_back.value)} of {comeback.size:,} came back."
        yield from (f"    {difference.text}" for difference in segment.differences)
        yield from rule_line(segment)
        if segment.top_customers:
            yield f"    Spent most: {'; '.join(' · '.join(each.values()) for each in segment.top_customers)}"
    for comeback in tested.segments:
        if comeback.segment is None:
            came_back = f"{percent(comeback.came_back.value)} of {comeback.size:,} came back"
            yield f"In the back-test only: {comeback.name}, of whom {came_back}."
    if customers.people:
        yield customers.people
