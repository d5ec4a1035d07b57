"""The unusual rows in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import counted, listed
from untaught.findings.whole import Findings

MOST_ROWS = 10
MOST_ROWS_IN_EXPLORE = 3
MOST_PATTERNS = 4


def anomaly_lines(findings: Findings) -> Iterator[str]:
    """The verdict, each clump, and the strangest rows with their reasons."""
    if not (found := findings.anomalies):
        return
    in_full = findings.command == "anomalies"
    n_flagged = findings.n_flagged or 0
    yield found.sentence if in_full or n_flagged else f"{found.headline}."
    for clump in found.clumps:
        rows = [f"{row:,}" for row in clump.rows[:3]]
        yield f"    {clump.sentence}{f' They include rows {listed(rows)}.' if rows else ''}"
    shown = found.rows[: MOST_ROWS if in_full else MOST_ROWS_IN_EXPLORE]
    if shown and not n_flagged:
        yield "The highest ranked, none of them flagged:"
    for row in shown:
        cells = f" ({', '.join(row.cells.values())})" if row.cells else ""
        yield f"    row {row.row:,}{cells}: {row.reason}"
    if (n_more := n_flagged - len(shown) - sum(clump.size for clump in found.clumps)) > 0:
        ways = [f"{pattern.text} ({pattern.n_rows:,})" for pattern in found.patterns[:MOST_PATTERNS]]
        yield f"{counted(n_more, 'more row')} in rows.csv." + (f" Most common: {'; '.join(ways)}." if in_full else "")
