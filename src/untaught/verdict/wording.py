"""The verdict in plain words."""

import re
from collections import Counter
from collections.abc import Sequence

from untaught.core.wording import clipped, counted
from untaught.findings.verdict import Border, Kind
from untaught.verdict.embeddings import has_axes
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


def no_groups(evidence: Evidence) -> str:
    """The rows show none."""
    n_rows = len(evidence.sample.chosen)
    shape = (
        "form one gradient, from {} to {}".format(*ends) if (ends := evidence.gradient) else "fit one continuous cloud"
    )
    caution = f": with only {n_rows} rows, none but wide gaps would show" if n_rows < FEW_ROWS else ""
    return f"No evidence of groups: the rows {shape}. That is not proof that there are none{caution}."


def sentence(evidence: Evidence, kind: Kind, borders: Sequence[Border], n_groups: int, *, are_nested: bool) -> str:
    """For `n_groups` labelled groups. If they `are_nested`, each holds some of the rows' own groups nearly whole."""
    n_real = evidence.n_real
    counts = Counter(border.kind for border in borders)
    is_capped = evidence.found is not None and evidence.found.is_capped
    own = f"{'at least ' if is_capped else ''}{n_real:,}"
    if n_real < 2:
        return f"{no_groups(evidence)} The borders between these {n_groups} groups are cuts through it."
    if kind == "none":
        return f"No evidence for these {n_groups} groups: the rows form {own} groups, but these do not follow them."
    more = f" There are {own}: the search cannot count further in this table." if is_capped else ""
    if kind == "distinct":
        but = f", though rows blend across {counted(counts['blend'], 'border')}" if counts["blend"] else ""
        return f"The {n_groups:,} groups are distinct: there are gaps between them{but}.{more}"
    if are_nested and n_real > n_groups:
        noun = "themes" if has_axes(evidence.origins) else "groups"
        which = "Some" if counts["gap"] else "They"
        return f"There are {n_groups:,} broad {noun}, holding {own} narrower ones. {which} blend into each other."
    if counts["cut"]:
        other = f" The rows themselves form {own} groups." if n_real != n_groups or is_capped else ""
        cuts = f"{counts['cut']} of their {len(borders)} borders {'cuts' if counts['cut'] == 1 else 'cut'}"
        cuts = "the border between them cuts" if len(borders) == 1 else cuts
        return f"These {n_groups:,} groups are real only in part: {cuts} through rows that belong together.{other}"
    if not counts["gap"]:
        return (
            f"The {n_groups:,} groups overlap: they are real, but blend into each other with no gap between them.{more}"
        )
    return f"The {n_groups:,} groups are real: gaps part some of them, and others blend into each other.{more}"


def with_n_topics(sentence: str, n_topics: int) -> str:
    """Where topics are shown, they are the narrower ones to count.

    >>> with_n_topics("There are 8 broad themes, holding at least 60 narrower ones.", 95)
    'There are 8 broad themes, holding 95 narrower ones.'
    """
    return re.sub(r"(?<=, holding ).+?(?= narrower ones)", f"{n_topics:,}", sentence)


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
