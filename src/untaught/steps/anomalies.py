"""`anomalies`: every row ranked, the unusual ones flagged, and a reason for each of those."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from untaught.anomaly.detector import FEWEST_ROWS, THRESHOLD, Detection, Detector, detect, measure
from untaught.anomaly.features import Cells
from untaught.anomaly.inputs import Sources, fit_sources
from untaught.anomaly.per_entity import SHORTEST
from untaught.anomaly.reasons import Reason, explain, telling_columns
from untaught.anomaly.threshold import count_threshold
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.errors import OptionError, require_count, require_number
from untaught.core.messages import option
from untaught.core.progress import stage
from untaught.core.wording import clipped, counted, listed, percent
from untaught.dataset.dataset import Dataset, open_dataset
from untaught.dataset.options import Answer, Request
from untaught.dataset.whole import Whole
from untaught.features.texts import TextCoder
from untaught.findings.anomalies import Anomalies, Clump, EvidenceCurve, Pattern, UnusualRow
from untaught.findings.whole import ColumnReading
from untaught.steps.anomaly_summary import MOST_LISTED, AnomalySummary, Candidate, summarise_anomalies
from untaught.steps.draft import Draft
from untaught.tables.table import Table

MOST_IN_EXPLORE = 10
MOST_PATTERNS = 8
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
        raise OptionError("{top} and {contamination} both say how many rows to flag. Pass one of them.")
    if top is not None:
        require_count(option("top"), top)
    if contamination is not None and not require_number(option("contamination"), contamination, 0, 0.5):
        raise OptionError("{contamination} must be a share above 0, such as 0.01 for 1%.")
    if within and request.scheduler:
        raise OptionError("{within} needs each history whole, so it runs in memory. Leave out {scheduler}.")
    held_out = {within: "Each row is compared with the others that share it."} if within else {}
    dataset = open_dataset(request, held_out, for_groups=False, may_sample=not within)
    within = within and dataset.held_out[within].spec.name
    draft = add_anomalies(Draft.start(dataset, "anomalies"), within, top, contamination, in_full=True)
    # The clustering encoder has no part in this, so neither the notes nor the model speak of it.
    columns = {
        name: ColumnReading(column.role, dataset.table.column(name).spec.note, True) if column.used else column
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
    dataset = draft.dataset
    with stage("Finding unusual rows"):
        used = {coder.source for coder in dataset.coders}
        sources = fit_sources(dataset.table, used, within, dataset.coders, dataset.request.reading)
        _require_histories(sources)
        cells = sources.cells(dataset.table)
        weights = [dataset.request.weights.get(name, 1) for name in sources.columns]
        found = detect(
            cells,
            keyed=bool(within),
            clock=sources.names.clock,
            weights=np.array(weights, float),
            seed=dataset.request.seed,
            n_rows=dataset.whole.n_rows,
        )
    scores = _rounded(found.scores)
    part = AnomalyPart(sources, found.model, THRESHOLD)
    if top or contamination:
        part = replace(part, threshold=_asked_threshold(part, scores, dataset.whole, top, contamination or 0))
    columns, summary = _caught(part, cells, replace(found, scores=scores))
    summary = dataset.whole.sweep(part, partial(_sweep, part), summary)
    shown = summary.listed(MOST_LISTED if in_full else MOST_IN_EXPLORE)
    n_flagged = summary.n_flagged
    n_beyond = len(summary.beyond)
    anomalies = Anomalies(
        headline=_headline(n_flagged, part.threshold),
        sentence=" ".join([_sentence(n_flagged, n_beyond, summary.n_rows), *_history_note(sources, cells)]),
        threshold=part.threshold,
        n_beyond=n_beyond,
        within=within,
        clumps=tuple(_clumps(dataset, sources, cells, found, summary)),
        patterns=_patterns(summary),
        rows=_listed_rows(dataset, summary.runners_up if in_full and not n_flagged else shown, part.threshold),
        curve=_curve(summary, found.evidence[scores <= THRESHOLD]) if in_full else None,
    )
    return draft.add(part, columns, n_flagged=n_flagged, anomalies=anomalies)


def _caught(part: AnomalyPart, cells: Cells, found: Detection) -> tuple[dict[str, Any], AnomalySummary]:
    reasons = part.reasons(cells, np.flatnonzero(found.scores > part.threshold))
    summary = summarise_anomalies(found.scores, found.evidence, found.clumps, reasons, partial(part.reasons, cells))
    return _columns(found.scores, part.threshold, reasons), summary


def _sweep(part: AnomalyPart, batch: Table) -> tuple[dict[str, Any], AnomalySummary]:
    """Only the few rows beyond ordinary variation need their evidence, or can be in a clump."""
    detector = part.detector
    cells = part.sources.cells(batch)
    scores = _rounded(detector.score(cells))
    evidence = np.zeros(len(cells))
    clumps = np.full(len(cells), -1, np.int32)
    beyond = np.flatnonzero(scores > THRESHOLD)
    step = detector.views.block_rows
    for rows in (beyond[start : start + step] for start in range(0, len(beyond), step)):
        _, evidence[rows], clumps[rows] = detector.weigh(
            measure(detector.views, cells[rows], detector.views.look(cells[rows]))
        )
    return _caught(part, cells, Detection(scores, evidence, clumps, detector))


def _asked_threshold(part: AnomalyPart, scores: Vector, whole: Whole, top: int | None, share: float) -> float:
    """`scores` are of the rows at hand. Of all rows, only those are fetched that these say could matter."""
    place = round(share * (whole.n_rows - 1), 9)  # of the quantile, from the highest; without the product's rounding
    expected = (top or place) * len(scores) / whole.n_rows
    n_needed = int(expected + 8 * expected**0.5 + 30)  # eight standard deviations of a count, and more where it is low
    last = np.sort(scores)[max(len(scores) - n_needed, 0)]
    floor = scores[scores < last].max(initial=-np.inf)
    above = whole.map(partial(_scores_above, part, floor), scores[scores > floor], "Ranking the rows")
    highest = np.concatenate([*above, [floor] if floor > -np.inf else []])
    if top:
        return count_threshold(highest, top)
    return float(np.interp(place, np.arange(len(highest)), np.sort(highest)[::-1]))


def _scores_above(part: AnomalyPart, floor: float, batch: Table) -> Vector:
    scores = _rounded(part.detector.score(part.sources.cells(batch)))
    return scores[scores > floor]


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
        raise OptionError(
            'No value of "{column}" has {n} rows or more, so there is no history to compare a row with. '
            "Pass {within} a column such as a card or a user, or leave it out.",
            column=sources.names.within,
            n=SHORTEST,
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


def _clumps(
    dataset: Dataset, sources: Sources, cells: Cells, found: Detection, summary: AnomalySummary
) -> Iterator[Clump]:
    for label in sorted(summary.flagged_clumps):
        members = np.flatnonzero(found.clumps == label)
        traits = []
        for column in telling_columns(found.model, label):
            name = sources.names.numbers[column]
            values = cells.numbers[:, column]
            own = np.quantile(values[members], [0, 1])
            most = np.nanquantile(np.delete(values, members), [0.025, 0.975])
            traits.append(f"{name.label} {name.span(own, estimated=False)} (most rows: {name.span(most)})")
        traits += _shared_levels(sources, cells.codes, members)
        size, rows = summary.clumps[label]
        sentence = f"{size:,} similar rows lie apart from the rest, with {listed(traits)}."
        yield Clump(size, sentence, () if dataset.request.no_rows else tuple(row + 1 for row in rows))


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


def _patterns(summary: AnomalySummary) -> tuple[Pattern, ...]:
    return tuple(
        Pattern(kind, columns, n_rows, _PATTERN_WORDS[kind].format(listed([clipped(name) for name in columns])))
        for (kind, columns), n_rows in summary.patterns.most_common(MOST_PATTERNS)
    )


def _listed_rows(dataset: Dataset, leads: Sequence[Candidate], threshold: float) -> tuple[UnusualRow, ...]:
    if dataset.request.no_rows:
        return ()
    texts = [coder.source for coder in dataset.coders if isinstance(coder, TextCoder)]
    shown = dataset.cells_of_any(np.array([lead.row for lead in leads], np.int64), texts)
    return tuple(
        UnusualRow(
            lead.row + 1,
            lead.score,
            lead.score > threshold,
            lead.reason.text,
            {name: shown[name][at] for name in shown},
        )
        for at, lead in enumerate(leads)
    )


def _curve(summary: AnomalySummary, ordinary: Vector) -> EvidenceCurve:
    """`ordinary` is the evidence of the rows that are not beyond, or of a sample of them."""
    n_beyond = len(summary.beyond)
    spread = np.geomspace(1, summary.n_rows, 300).round()
    ranks = np.unique(np.append(spread, [n_beyond, n_beyond + 1]).clip(1, summary.n_rows).astype(np.int64))
    lower = (ranks[ranks > n_beyond] - 1 - n_beyond) * len(ordinary) // max(summary.n_rows - n_beyond, 1)
    beyond = np.sort(summary.beyond)[::-1]
    ordinary = np.sort(ordinary)[::-1]
    return EvidenceCurve(ranks, np.append(beyond[ranks[ranks <= n_beyond] - 1], ordinary[lower]))
