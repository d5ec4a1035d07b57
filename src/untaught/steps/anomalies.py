"""Every row ranked, the unusual ones flagged, and a reason for each of those."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from untaught.anomaly.detector import THRESHOLD, Detection, detect, measure
from untaught.anomaly.episodes import gathered
from untaught.anomaly.features import Cells
from untaught.anomaly.inputs import Sources, fit_sources
from untaught.anomaly.per_entity import SHORTEST
from untaught.anomaly.reviews import fit_reviews
from untaught.anomaly.second_tier import doubtful_threshold, threshold_for
from untaught.anomaly.series.history import SeriesHistory
from untaught.anomaly.threshold import count_threshold
from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.core.errors import OptionError
from untaught.core.pool import run_tasks
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.dataset.dataset import Dataset
from untaught.dataset.whole import Whole
from untaught.features.texts import TextCoder
from untaught.findings.anomalies import Anomalies
from untaught.steps.anomaly_findings import anomalies_of, bands_of, clumps_of, curve_of
from untaught.steps.anomaly_order import Order
from untaught.steps.anomaly_part import AnomalyPart, Judged
from untaught.steps.anomaly_summary import MOST_LISTED, AnomalySummary, summarise_anomalies
from untaught.steps.draft import Draft
from untaught.tables.table import Table

MOST_IN_EXPLORE = 10
CLEAN_SHARE = 0.005  # a row is worth a look if no more than this share of the good rows are as strange
NEAR_MISS = 0.8  # the score from which a row of a log or a series is worth a look

Fitted = tuple[AnomalyPart, Judged, Labels]  # a detector, the rows at hand by it, and their clumps


@dataclass(frozen=True)
class AnomalySettings:
    """What `anomalies` adds to the plain search of `explore`. `reviewed` are rows, and their answers."""

    within: str | None = None
    top: int | None = None
    contamination: float | None = None
    clean: bool = False
    order: Order | None = None
    reviewed: tuple[Indices, Array] | None = None


def add_anomalies(draft: Draft, settings: AnomalySettings | None = None, fitted: Fitted | None = None) -> Draft:
    """Score every row. With `settings`, more rows are listed, charts drawn, and the runners-up named if need be."""
    dataset = draft.dataset
    no_rows = dataset.request.no_rows
    part, judged, clumps = fitted or fit_anomalies(dataset, settings or AnomalySettings())
    columns, summary = _caught(part, judged, clumps)
    summary = dataset.whole.sweep(part, partial(_sweep, part), summary)
    texts = [coder.source for coder in dataset.coders if isinstance(coder, TextCoder)]
    printer = partial(dataset.cells_of_any, names=texts)
    shown = summary.listed(MOST_LISTED if settings else MOST_IN_EXPLORE)
    shown = summary.runners_up if settings and not summary.n_flagged else shown
    series = settings.order.series if settings and settings.order and not no_rows else ()
    anomalies = replace(
        anomalies_of(part, judged, summary, shown, None if no_rows else printer),
        clumps=tuple(clumps_of(part, judged.cells, clumps, summary, no_rows=no_rows)),
        curve=curve_of(summary, judged.scores[judged.scores <= THRESHOLD]) if settings else None,
        bands=tuple(bands_of(series, judged.scores, part.threshold, printer)),
    )
    return draft.add(part, columns, n_flagged=summary.n_flagged, anomalies=anomalies)


def new_anomalies(part: AnomalyPart, table: Table) -> tuple[dict[str, Any], Anomalies]:
    """The columns and the findings for new rows."""
    series = list(part.history.series(table)) if isinstance(part.history, SeriesHistory) else []
    judged = part.judge(
        table, gathered(table.n_rows, [(rows, own.judge()) for rows, own in series]) if series else None
    )
    columns, summary = _caught(part, judged, np.full(table.n_rows, -1, np.int32))
    anomalies = anomalies_of(part, judged, summary, summary.listed(MOST_LISTED), _no_cells, are_new=True)
    return columns, replace(anomalies, bands=tuple(bands_of(series, judged.scores, part.threshold, _no_cells)))


def new_piece(part: AnomalyPart, piece: Table) -> tuple[dict[str, Any], AnomalySummary]:
    """The columns for a piece of new rows, and a summary to add to the other pieces'."""
    return _caught(part, part.judge(piece), np.full(piece.n_rows, -1, np.int32))


def pieces_anomalies(part: AnomalyPart, summary: AnomalySummary) -> Anomalies:
    """The findings for all the pieces."""
    return anomalies_of(part, None, summary, summary.listed(MOST_LISTED), _no_cells, are_new=True)


def _no_cells(_: Indices) -> dict[str, list[str]]:
    return {}


def fit_anomalies(dataset: Dataset, settings: AnomalySettings) -> Fitted:
    """The detector, which needs no other step."""
    with stage("Finding unusual rows"):
        return _fit(dataset, settings)


def _fit(dataset: Dataset, settings: AnomalySettings) -> Fitted:
    order = settings.order
    if order:
        (history, signals), (sources, cells, found) = run_tasks([order.follow, partial(_detect, dataset, settings)])
    else:
        history = signals = None
        sources, cells, found = _detect(dataset, settings)
    if order:
        doubtful = NEAR_MISS
    elif settings.clean:
        doubtful = min(threshold_for(found.scores, CLEAN_SHARE), THRESHOLD)
    else:
        doubtful = doubtful_threshold(cells.numbers, found.scores, THRESHOLD, generator(dataset.request.seed))
    part = AnomalyPart(sources, found.model, THRESHOLD, doubtful, history)
    if settings.reviewed:
        scores = part.combined(found.scores, signals)[1]
        part = replace(part, reviews=fit_reviews(found.model, cells, scores, signals, *settings.reviewed))
    judged = part.weigh(cells, found.scores, signals)
    if settings.top or settings.contamination:
        asked = _asked_threshold(part, judged.scores, dataset.whole, settings.top, settings.contamination or 0)
        part = replace(part, threshold=asked)
    # A burst may lie apart as well, but is told of only once.
    return part, judged, np.where(signals.evidence > 1, -1, found.clumps) if signals else found.clumps


def _detect(dataset: Dataset, settings: AnomalySettings) -> tuple[Sources, Cells, Detection]:
    order = settings.order
    used = {coder.source for coder in dataset.coders} - (order.taken if order else set())
    sources = fit_sources(dataset.table, used, settings.within, dataset.coders, dataset.request.reading)
    _require_histories(sources)
    cells = sources.cells(dataset.table)
    found = detect(
        cells,
        keyed=bool(settings.within),
        clock=sources.names.clock,
        weights=np.array([dataset.request.weights.get(name, 1) for name in sources.columns], float),
        timed=np.array([bool(order) and name.source in order.timed for name in sources.names.numbers], bool),
        clean=settings.clean,
        seed=dataset.request.seed,
        n_rows=dataset.whole.n_rows,
    )
    return sources, cells, found


def _caught(part: AnomalyPart, judged: Judged, clumps: Labels) -> tuple[dict[str, Any], AnomalySummary]:
    reasons = part.reasons(judged, np.flatnonzero(judged.scores > part.threshold))
    return part.columns(judged, reasons), summarise_anomalies(judged, clumps, reasons, partial(part.reasons, judged))


def _sweep(part: AnomalyPart, batch: Table) -> tuple[dict[str, Any], AnomalySummary]:
    """Only the few rows beyond ordinary variation can be in a clump."""
    detector = part.detector
    judged = part.judge(batch)
    clumps = np.full(batch.n_rows, -1, np.int32)
    beyond = np.flatnonzero(judged.scores > THRESHOLD)
    step = detector.views.block_rows
    for rows in (beyond[start : start + step] for start in range(0, len(beyond), step)):
        cells = judged.cells[rows]
        clumps[rows] = detector.evidence(measure(detector.views, cells, detector.views.look(cells)))[1]
    return _caught(part, judged, clumps)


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
    scores = part.judge(batch).scores
    return scores[scores > floor]


def _require_histories(sources: Sources) -> None:
    if sources.owners and len(sources.owners.digests) == 0:
        raise OptionError(
            'No value of "{column}" has {n} rows or more, so there is no history to compare a row with. '
            "Pass {within} a column such as a card or a user, or leave it out.",
            column=sources.names.within,
            n=SHORTEST,
        )
