"""The verdict in plain words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from untaught.core.arrays import Array, Matrix
from untaught.core.wording import counted, listed
from untaught.findings.verdict import Border, BorderKind, Kind
from untaught.verdict.evidence import Evidence
from untaught.verdict.sample import FEWEST_ROWS

FEW_ROWS = 200
DRIFT_ROWS, DRIFT = 5000, 0.7


def cannot_judge(evidence: Evidence) -> str:
    """Why there is no evidence either way."""
    n_rows, different = len(evidence.sample.chosen), "different " if evidence.sample.n_copies else ""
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
        but = f", though {_pairs(counts['blend'], 'blends', 'blend')}" if counts["blend"] else ""
        return f"The {n_groups} groups are distinct: there are gaps between them{but}."
    if n_real < 2:
        return f"{no_groups(n_rows)} The borders between these {n_groups} groups are cuts through it."
    if kind == "none":
        return f"No evidence for these {n_groups} groups: the rows form {n_real}, but the labels do not follow them."
    if not counts["gap"] and not counts["cut"]:
        return f"The {n_groups} groups overlap: they are separate populations, but blend with no gap between them."
    parts: dict[BorderKind, str] = {
        "gap": _pairs(counts["gap"], "has a gap", "have gaps"),
        "blend": _pairs(counts["blend"], "blends", "blend"),
        "cut": _pairs(counts["cut"], "is a cut through one group", "are cuts through one group"),
    }
    borders_are = listed([text for name, text in parts.items() if counts[name]])
    if counts["cut"]:
        return f"These {n_groups} groups are real only in part, as the rows form {n_real}: {borders_are}."
    return f"The {n_groups} groups are separate populations, but some overlap: {borders_are}."


def notes_on(evidence: Evidence, labels: Array) -> tuple[str, ...]:
    """What else a reader should know, given a label for each of the table's rows."""
    sample, notes = evidence.sample, []
    if sample.n_copies > len(evidence.rows) / 100:
        notes.append(
            f"Rows that repeat were counted once, which leaves {len(sample.pool):,} of {len(evidence.rows):,}."
        )
    if len(sample.chosen) < len(sample.pool):
        notes.append(f"The verdict rests on a sample of {len(sample.chosen):,} rows.")
    if _drifts(evidence.rows[:DRIFT_ROWS], labels[:DRIFT_ROWS]):
        notes.append(
            "Consecutive rows drift like a time series. The verdict assumes independent rows, "
            "and a series that lingers can pass for groups."
        )
    return tuple(notes)


def _pairs(n: int, singular: str, plural: str) -> str:
    return f"{counted(n, 'neighbouring pair')} {singular if n == 1 else plural}"


def _drifts(rows: Matrix, labels: Array) -> bool:
    """Whether, in a third of the columns, a row resembles the one before it more than the rest of its group.

    Columns that the table is sorted by, or that seldom change, do not count.
    """
    if len(rows) < 2 * FEWEST_ROWS:
        return False
    steps = np.diff(rows, axis=0)
    free = (steps > 0).any(axis=0) & (steps < 0).any(axis=0) & ((steps != 0).mean(axis=0) > 0.25)
    if not free.any():
        return False
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    values = (rows[:, free] - rows[0, free]).astype(np.float64) / np.ptp(rows[:, free], axis=0)
    gaps = values - np.array([np.bincount(groups, column) / sizes for column in values.T]).T[groups]
    moved = steps.any(axis=1)  # a copy of the row before is no drift
    likeness = (gaps[1:] * gaps[:-1])[moved].mean(axis=0) / np.maximum((gaps**2).mean(axis=0), 1e-300)
    return bool(np.mean(likeness > DRIFT) >= 1 / 3)
