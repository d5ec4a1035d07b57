"""`anomalies`: every row ranked, the unusual ones flagged, and a reason for each of those."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.anomaly.auto import FEWEST_ROWS, THRESHOLD, Detection, Detector, detect
from untaught.anomaly.history import SHORTEST
from untaught.anomaly.reasons import Reason, explain, telling_columns
from untaught.anomaly.sources import Sources, fit_sources
from untaught.anomaly.threshold import count_threshold, share_threshold
from untaught.anomaly.views import Cells
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.errors import InputError, require_count, require_number
from untaught.core.progress import stage
from untaught.core.wording import clipped, counted, listed, percent
from untaught.features.texts import TextCoder
from untaught.findings.anomalies import Anomalies, Clump, EvidenceCurve, Pattern, UnusualRow
from untaught.findings.whole import ColumnReading
from untaught.tables.table import Table
from untaught.workflows.draft import Draft
from untaught.workflows.request import Answer, Request
from untaught.workflows.study import Study, open_study

MOST_LISTED, MOST_IN_EXPLORE, RUNNERS_UP = 25, 10, 3
MOST_ALIKE = 5  # in a list that cannot hold every flagged row
MOST_PATTERNS, MOST_CLUMP_ROWS = 8, 10
_PATTERN_WORDS = {
    "extreme": "an extreme {}",
    "relation": "{} at odds with the rest of the row",
    "lone": "no similar row in {}",
    "level": "a rare {}",
    "pair": "a rare combination in {}",
    "habit": "a {} that is rare in its own history",
    "overall": "far out in {}",
}


@dataclass(frozen=True)
class AnomalyPart:
    """The detector, the columns that it reads, and the score above which a row is flagged."""

    sources: Sources
    detector: Detector
    threshold: float
    keeps_rows = True

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        cells = self.sources.cells(table)
        scores = _rounded(self.detector.score(cells))
        return _columns(scores, self.threshold, self.reasons(cells, np.flatnonzero(scores > self.threshold)))

    def reasons(self, cells: Cells, rows: Indices) -> dict[int, Reason]:
        """By row."""
        return dict(zip(rows.tolist(), explain(self.detector, self.sources.names, cells[rows]), strict=True))


def find_anomalies(request: Request, *, within: str | None, top: int | None, contamination: float | None) -> Answer:
    """The unusual rows alone. With `within`, a row is compared with those that share its cell in that column."""
    if top is not None and contamination is not None:
        raise InputError("--top and --contamination both say how many rows to flag. Pass one of them.")
    if top is not None:
        require_count("--top", top)
    if contamination is not None and not require_number("--contamination", contamination, 0, 0.5):
        raise InputError("--contamination must be a share above 0, such as 0.01 for 1%.")
    study = open_study(request, {within: "Each row is compared with the others that share it."} if within else {})
    draft = add_anomalies(Draft.start(study, "anomalies"), within, top, contamination, in_full=True)
    # The clustering encoder has no part in this, so neither the notes nor the model speak of it.
    columns = {
        name: ColumnReading(column.role, study.table.column(name).spec.note, True) if column.used else column
        for name, column in draft.findings.columns.items()
    }
    if within:
        columns[within] = ColumnReading("category", columns[within].note, True)
    answer = draft.add(columns=columns).finish()
    return replace(answer, model=answer.model and replace(answer.model, encoding=None))


def add_anomalies(
    draft: Draft,
    within: str | None = None,
    top: int | None = None,
    contamination: float | None = None,
    *,
    in_full: bool = False,
) -> Draft:
    """Score every row. `in_full` lists more rows, draws a chart, and names the runners-up where none is flagged."""
    study = draft.study
    with stage("Finding unusual rows"):
        sources = fit_sources(study.table, {coder.source for coder in study.coders}, within, study.coders)
        _require_histories(sources)
        cells, weights = sources.cells(study.table), [study.request.weights.get(name, 1) for name in sources.columns]
        found = detect(
            cells,
            keyed=bool(within),
            clock=sources.names.clock,
            weights=np.array(weights, float),
            seed=study.request.seed,
        )
    scores = _rounded(found.scores)
    threshold = THRESHOLD
    if top or contamination:
        threshold = count_threshold(scores, top) if top else share_threshold(scores, contamination or 0)
    part = AnomalyPart(sources, found.model, threshold)
    flagged, ranked = scores > threshold, np.argsort(-scores, kind="stable")
    reasons = part.reasons(cells, np.flatnonzero(flagged))
    loose = ranked[flagged[ranked] & (found.clumps[ranked] < 0)]
    shown = _varied(loose, reasons, MOST_LISTED if in_full else MOST_IN_EXPLORE)
    if in_full and not reasons:
        shown = ranked[:RUNNERS_UP]
    n_beyond = int(np.count_nonzero(scores > THRESHOLD))
    anomalies = Anomalies(
        headline=_headline(len(reasons), threshold),
        sentence=" ".join([_sentence(len(reasons), n_beyond, len(scores)), *_history_note(sources, cells)]),
        threshold=threshold,
        n_beyond=n_beyond,
        within=within,
        clumps=_clumps(study, sources, cells, found, flagged),
        patterns=_patterns([reasons[row] for row in loose]),
        rows=_listed_rows(study, shown, scores, flagged, reasons or part.reasons(cells, shown)),
        curve=_curve(found.evidence, n_beyond) if in_full else None,
    )
    return draft.add(part, _columns(scores, threshold, reasons), n_flagged=len(reasons), anomalies=anomalies)


def _rounded(scores: Vector) -> Vector:
    """Upwards, so that a score past the threshold still reads as past it."""
    return np.ceil(scores * 1e6) / 1e6


def _columns(scores: Vector, threshold: float, reasons: Mapping[int, Reason]) -> dict[str, Any]:
    texts = pl.repeat(None, len(scores), dtype=pl.String, eager=True)
    if reasons:
        texts = texts.scatter(list(reasons), [reason.text for reason in reasons.values()])
    return {"anomaly_score": scores, "flagged": scores > threshold, "reason": texts}


def _require_histories(sources: Sources) -> None:
    if sources.owners and len(sources.owners.digests) == 0:
        raise InputError(
            f'No value of "{sources.names.within}" has {SHORTEST} rows or more, so there is no history to compare a '
            "row with. Pass --within a column such as a card or a user, or leave it out."
        )


def _headline(n_flagged: int, threshold: float) -> str:
    if threshold != THRESHOLD:
        return "The most unusual row" if n_flagged == 1 else f"The {n_flagged:,} most unusual rows"
    return counted(n_flagged, "unusual row") if n_flagged else "No unusual rows"


def _sentence(n_flagged: int, n_beyond: int, n_rows: int) -> str:
    if n_rows < FEWEST_ROWS:
        return f"{n_rows} rows are too few to say what is ordinary."
    beyond = "beyond the ordinary variation of this table"
    if n_beyond == 0:
        return f"No row lies {beyond}{'; these are only the highest ranked' if n_flagged else ''}."
    found = f"{counted(n_beyond, 'row')} ({percent(n_beyond / n_rows)}) {'lies' if n_beyond == 1 else 'lie'} {beyond}"
    if n_flagged > n_beyond:
        return f"Only {found}; the others are just the next in rank."
    return f"In all, {found}." if n_flagged < n_beyond else f"{found}. Unusual is not the same as wrong."


def _history_note(sources: Sources, cells: Cells) -> list[str]:
    if not (within := sources.names.within):
        return []
    n_short = int(np.count_nonzero(cells.codes[:, -1] < 0))
    short = f", or with everyone's where it has fewer than {SHORTEST} ({counted(n_short, 'row')})" if n_short else ""
    return [f"Each row is compared with the rows of its own {clipped(within)}{short}."]


def _clumps(study: Study, sources: Sources, cells: Cells, found: Detection, flagged: Array) -> tuple[Clump, ...]:
    clumps = []
    for label in np.unique(found.clumps[flagged & (found.clumps >= 0)]):
        members, traits = np.flatnonzero(found.clumps == label), []
        for column in telling_columns(found.model, label):
            name, values = sources.names.numbers[column], cells.numbers[:, column]
            own, most = np.quantile(values[members], [0, 1]), np.nanquantile(np.delete(values, members), [0.025, 0.975])
            traits.append(f"{name.label} {name.span(own, estimated=False)} (most rows: {name.span(most)})")
        traits += _shared_levels(sources, cells.codes, members)
        sentence = f"{len(members):,} similar rows lie apart from the rest, with {listed(traits)}."
        rows = () if study.request.no_rows else tuple((members[:MOST_CLUMP_ROWS] + 1).tolist())
        clumps.append(Clump(len(members), sentence, rows))
    return tuple(clumps)


def _shared_levels(sources: Sources, codes: Array, members: Indices) -> list[str]:
    """What all of `members` have, and few other rows do."""
    traits = []
    for column, own in enumerate(codes[members].T):
        if (own == own[0]).all() and (codes[:, column] == own[0]).mean() < 0.25:
            if column < len(sources.names.categories):
                traits.append(sources.names.categories[column].cell(own[0]))
            elif own[0] >= 0:
                traits.append(f"one {clipped(sources.names.within or '')}")
    return traits[:3]


def _patterns(reasons: list[Reason]) -> tuple[Pattern, ...]:
    counts = Counter((reason.kind, reason.columns) for reason in reasons if reason.columns)
    return tuple(
        Pattern(kind, columns, n_rows, _PATTERN_WORDS[kind].format(listed([clipped(name) for name in columns])))
        for (kind, columns), n_rows in counts.most_common(MOST_PATTERNS)
    )


def _varied(ranked: Indices, reasons: Mapping[int, Reason], most: int) -> Indices:
    """The first of the `ranked` rows, without letting one kind of anomaly crowd out the others."""
    if len(ranked) <= most:
        return ranked
    seen, kept = Counter(), []
    for row in ranked.tolist():
        seen[kind := (reasons[row].kind, reasons[row].columns)] += 1
        if seen[kind] <= MOST_ALIKE and len(kept) < most:
            kept.append(row)
    return np.array(kept)


def _listed_rows(
    study: Study, rows: Indices, scores: Vector, flagged: Array, reasons: Mapping[int, Reason]
) -> tuple[UnusualRow, ...]:
    if study.request.no_rows:
        return ()
    shown = study.cells(rows, [coder.source for coder in study.coders if isinstance(coder, TextCoder)])
    return tuple(
        UnusualRow(
            row + 1,
            float(scores[row]),
            bool(flagged[row]),
            reasons[row].text,
            {name: shown[name][at] for name in shown},
        )
        for at, row in enumerate(rows.tolist())
    )


def _curve(evidence: Vector, n_beyond: int) -> EvidenceCurve:
    descending = np.sort(evidence)[::-1]
    spread = np.geomspace(1, len(descending), 300).round()
    ranks = np.unique(np.append(spread, [n_beyond, n_beyond + 1]).clip(1, len(descending)).astype(np.int64))
    return EvidenceCurve(ranks, descending[ranks - 1])
