"""The unusual rows in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import counted, listed
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Caution, Key, Row

MOST_ROWS = 10
MOST_ROWS_IN_EXPLORE = 3
MOST_PATTERNS = 4


def anomaly_lines(findings: Findings) -> Iterator[str]:
    """The verdict, each episode and clump, and the strangest rows with their reasons."""
    if not (found := findings.anomalies):
        return
    in_full = findings.command in ("anomalies", "apply")
    n_flagged = findings.n_flagged or 0
    if found.reading:
        yield Caution(found.reading)
    key, detail = (Key, Row) if in_full and len(findings.slices) < 2 else (str, str)
    yield (Key if in_full else Aside)(found.sentence if in_full or n_flagged else f"{found.headline}.")
    episodes = found.episodes[:MOST_ROWS]
    for episode in episodes:
        rows = listed([f"{row:,}" for row in episode.rows[:2]] + [f"{episode.size - 2:,} more"] * (episode.size > 2))
        total = "" if episode.total is None else f". Total {episode.total:,.2f}"
        yield detail(f"    row{'s' * (episode.size > 1)} {rows}{_whose(episode.cells)}: {episode.sentence}{total}")
    for clump in found.clumps:
        rows = [f"{row:,}" for row in clump.rows[:3]]
        yield detail(f"    {clump.sentence}{f' They include rows {listed(rows)}.' if rows else ''}")
    shown = found.rows[: MOST_ROWS if in_full else MOST_ROWS_IN_EXPLORE]
    if shown and not n_flagged:
        yield key("The highest ranked, none of them flagged:")
    for row in shown:
        yield detail(f"    row {row.row:,}{_whose(row.cells)}: {row.reason}")
    if (n_more := n_flagged - len(shown) - sum(each.size for each in (*found.clumps, *episodes))) > 0:
        ways = [f"{pattern.text} ({pattern.n_rows:,})" for pattern in found.patterns[:MOST_PATTERNS]]
        common = f" Most common: {'; '.join(ways)}." if in_full and ways else ""
        yield key(f"{counted(n_more, 'more row')} in rows.csv.{common}")


def _whose(cells: dict[str, str]) -> str:
    return f" ({', '.join(cells.values())})" if cells else ""
