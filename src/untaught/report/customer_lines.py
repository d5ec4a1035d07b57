"""Segments of customers in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import percent
from untaught.findings.customers import CustomerSegment
from untaught.findings.whole import Findings
from untaught.report.group_lines import heading, rule_line


def by_worth(findings: Findings) -> list[CustomerSegment]:
    """The segments, from the one with the highest median amount, which is the figure that a profile gives."""
    segments = [segment for segment in findings.segments or () if isinstance(segment, CustomerSegment)]
    return sorted(segments, key=lambda segment: -segment.amount.median)


def customer_lines(findings: Findings) -> Iterator[str]:
    """What became of the lines, the back-test, and the segments."""
    if not (customers := findings.customers):
        return
    yield customers.sentence
    yield from (f"    {remark}" for remark in customers.remarks)
    tested = customers.back_test
    yield from ("", " ".join([tested.sentence, *tested.notes]), "")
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
