"""The unusual rows among some rows. The summaries of two batches add up to that of both."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from untaught.anomaly.detector import THRESHOLD
from untaught.anomaly.reasons import Reason
from untaught.core.arrays import Indices, Labels, Vector
from untaught.steps.anomaly_part import Judged

MOST_LISTED = 25
RUNNERS_UP = 3
MOST_ALIKE = 5  # in a list that cannot hold every flagged row
MOST_CLUMP_ROWS = 10


@dataclass(frozen=True)
class Candidate:
    """A row that may be listed, counted from 0."""

    row: int
    score: float
    reason: Reason


@dataclass(frozen=True)
class AnomalySummary:
    """Rows are counted from 0.

    Attributes:
        n_doubtful: The rows that are worth a look.
        beyond: The score of each row that lies beyond ordinary variation.
        patterns: The flagged rows outside clumps, by kind and columns.
        clumps: For each clump, its size and its first rows.
        leads: The strangest flagged rows outside clumps, and the strangest of each pattern.
        runners_up: The strangest rows of the batches in which none is flagged.
    """

    n_rows: int
    n_flagged: int
    n_doubtful: int
    beyond: Vector
    patterns: Counter[tuple[str, tuple[str, ...]]]
    clumps: Mapping[int, tuple[int, tuple[int, ...]]]
    flagged_clumps: frozenset[int]
    leads: tuple[Candidate, ...]
    runners_up: tuple[Candidate, ...]

    def __add__(self, later: "AnomalySummary") -> "AnomalySummary":
        def ranked(own: tuple[Candidate, ...], theirs: tuple[Candidate, ...]) -> list[Candidate]:
            moved = (replace(lead, row=self.n_rows + lead.row) for lead in theirs)
            return sorted((*own, *moved), key=lambda lead: -lead.score)

        clumps = dict(self.clumps)
        for label, (size, rows) in later.clumps.items():
            own_size, own_rows = clumps.get(label, (0, ()))
            clumps[label] = own_size + size, (*own_rows, *(self.n_rows + row for row in rows))[:MOST_CLUMP_ROWS]
        return AnomalySummary(
            self.n_rows + later.n_rows,
            self.n_flagged + later.n_flagged,
            self.n_doubtful + later.n_doubtful,
            np.concatenate([self.beyond, later.beyond]),
            self.patterns + later.patterns,
            clumps,
            self.flagged_clumps | later.flagged_clumps,
            _worth_keeping(ranked(self.leads, later.leads)),
            tuple(ranked(self.runners_up, later.runners_up)[:RUNNERS_UP]),
        )

    def listed(self, most: int) -> Sequence[Candidate]:
        """The first of the leads, without letting one kind of anomaly crowd out the others."""
        return self.leads if len(self.leads) <= most else _varied(self.leads)[:most]


def summarise_anomalies(
    judged: Judged,
    clumps: Labels,
    reasons: Mapping[int, Reason],
    explain: Callable[[Indices], Mapping[int, Reason]],
) -> AnomalySummary:
    """`reasons` are those of the flagged rows, and `explain` gives those of others."""
    scores = judged.scores
    flagged = np.fromiter(reasons, np.int64, len(reasons))
    ranked = flagged[np.argsort(-scores[flagged], kind="stable")]
    if judged.signals:
        ranked = ranked[judged.signals.evidence[ranked] <= 1]  # the others are told of in their episodes
    loose = [Candidate(row, float(scores[row]), reasons[row]) for row in ranked[clumps[ranked] < 0].tolist()]
    highest = flagged[:0] if reasons else _highest(scores, RUNNERS_UP)
    members = {int(label): np.flatnonzero(clumps == label) for label in np.unique(clumps[clumps >= 0])}
    return AnomalySummary(
        len(scores),
        len(reasons),
        int(np.count_nonzero(np.delete(judged.is_doubtful, flagged))),
        scores[scores > THRESHOLD],
        Counter((lead.reason.kind, lead.reason.columns) for lead in loose if lead.reason.columns),
        {label: (len(rows), tuple(rows[:MOST_CLUMP_ROWS].tolist())) for label, rows in members.items()},
        frozenset(np.unique(clumps[flagged]).tolist()) - {-1},
        _worth_keeping(loose),
        tuple(Candidate(row, float(scores[row]), reason) for row, reason in explain(highest).items()),
    )


def _worth_keeping(ranked: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """Whatever a list could show, and one more to tell that it cannot show all."""
    varied = {lead.row for lead in _varied(ranked)[:MOST_LISTED]}
    return tuple(lead for at, lead in enumerate(ranked) if at <= MOST_LISTED or lead.row in varied)


def _varied(ranked: Sequence[Candidate]) -> list[Candidate]:
    seen = Counter()
    kept = []
    for lead in ranked:
        seen[pattern := (lead.reason.kind, lead.reason.columns)] += 1
        if seen[pattern] <= MOST_ALIKE:
            kept.append(lead)
    return kept


def _highest(scores: Vector, count: int) -> Indices:
    """From the highest, and of equal ones from the first."""
    rows = np.flatnonzero(scores >= np.sort(scores)[-count:].min(initial=np.inf))
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
