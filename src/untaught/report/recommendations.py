"""Recommendations in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import counted
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Caution, Key, Row

STANDINGS = {"beats": "beats popularity", "matches": "within noise of popularity", "loses": "loses to popularity"}


def recommendation_lines(findings: Findings) -> Iterator[str]:
    """The verdict, each method's score, and who was served."""
    if not (found := findings.recommendations):
        return
    yield Key(found.sentence)
    yield from map(Caution, found.remarks)
    if found.scores:
        yield from map(Key, ("", f"{found.test} Recall@{found.tested_top}, with 95% margins:"))
        width = max(len(score.title) for score in found.scores)
        for score in found.scores:
            standing = "the yardstick" if score.method == "popular" else STANDINGS[score.standing]
            figures = f"{score.recall:.3f} ± {score.margin:.3f}"
            yield Row(f"    {score.title:<{width}}  {figures}  {standing}{'  (used)' * score.is_used}")
    newcomers = f", {found.n_newcomers:,} of them with no history" if found.n_newcomers else ""
    yield ""
    yield Aside(
        f"Up to {counted(found.top, 'item')} for each of {counted(found.n_users, 'user')}{newcomers}. "
        f"The lists draw on {found.n_items_recommended:,} of the {counted(found.n_items, 'item')}."
    )
