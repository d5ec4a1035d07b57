"""`explore`: everything that a table has to say, with no options needed."""

from untaught.workflows.grouping import add_groups, add_map, add_outcome, start
from untaught.workflows.request import Answer, Request


def explore(request: Request, *, k: int | None = None, outcome: str | None = None) -> Answer:
    """Find the groups, and draw the map."""
    draft = start(request, "explore", outcome)
    draft = add_groups(draft, k)
    draft = add_outcome(draft, outcome)
    return add_map(draft).finish()
