"""The verdict in plain words."""

from collections import Counter
from collections.abc import Sequence

from untaught.core.wording import clipped, counted
from untaught.findings.verdict import Border, Kind
from untaught.verdict.prepare.sample import FEWEST_ROWS
from untaught.verdict.search import Evidence

FEW_ROWS = 200


def cannot_judge(evidence: Evidence) -> str:
    """Why there is no evidence either way."""
    n_rows = len(evidence.sample.chosen)
    different = "different " if evidence.sample.n_copies else ""
    if evidence.thinning and n_rows < FEWEST_ROWS:
        return f"No evidence of groups: the table is worth only {counted(n_rows, 'independent row')}, too few to judge."
    if n_rows >= FEWEST_ROWS:
        return "No evidence of groups: every row is the same."
    return (
        f"Too few rows to judge: {counted(n_rows, different + 'row')}, where it takes at least {FEWEST_ROWS}. "
        "That says nothing about whether there are groups."
    )


def no_groups(n_rows: int) -> str:
    """The rows show none."""
    caution = f": with only {n_rows} rows, none but wide gaps would show" if n_rows < FEW_ROWS else ""
    return f"No evidence of groups: the rows fit one continuous cloud. That is not proof that there are none{caution}."


def sentence(kind: Kind, borders: Sequence[Border], n_groups: int, n_real: int, n_rows: int) -> str:
    """For `n_groups` labelled groups, where the rows themselves show `n_real`."""
    counts = Counter(border.kind for border in borders)
    if kind == "distinct":
        but = f", though rows blend across {counted(counts['blend'], 'border')}" if counts["blend"] else ""
        return f"The {n_groups} groups are distinct: there are gaps between them{but}."
    if n_real < 2:
        return f"{no_groups(n_rows)} The borders between these {n_groups} groups are cuts through it."
    if kind == "none":
        return f"No evidence for these {n_groups} groups: the rows form {n_real} groups, but these do not follow them."
    if counts["cut"]:
        own = f" The rows themselves form {n_real} groups." if n_real != n_groups else ""
        cuts = f"{counts['cut']} of their {len(borders)} borders {'cuts' if counts['cut'] == 1 else 'cut'}"
        cuts = "the border between them cuts" if len(borders) == 1 else cuts
        return f"These {n_groups} groups are real only in part: {cuts} through rows that belong together.{own}"
    if not counts["gap"]:
        return f"The {n_groups} groups overlap: they are real, but blend into each other with no gap between them."
    return f"The {n_groups} groups are real: gaps part some of them, and others blend into each other."


def notes_on(evidence: Evidence) -> tuple[str, ...]:
    """What else a reader should know."""
    sample = evidence.sample
    thinning = evidence.thinning
    notes = []
    if sample.n_copies > len(evidence.rows) / 100:
        notes.append(
            f"Rows that repeat were counted once, which leaves {len(sample.pool):,} of {len(evidence.rows):,}."
        )
    rests = f"so the verdict rests on {counted(len(sample.chosen), 'row')}"
    if thinning and thinning.subject:
        each = "one" if thinning.each == 1 else f"up to {thinning.each}"
        notes.append(f"Rows of the same {clipped(thinning.subject)} are alike, {rests}: {each} of each.")
    elif thinning:
        notes.append(f"The rows are a time series, which can linger and pass for groups, {rests} far apart in time.")
    elif len(sample.chosen) < len(sample.pool):
        notes.append(f"The verdict rests on a sample of {len(sample.chosen):,} rows.")
    return tuple(notes)
