"""The part of a model that scores rows, flags them and says why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.anomaly.detector import THRESHOLD, Detector
from untaught.anomaly.episodes import Signals
from untaught.anomaly.features import Cells
from untaught.anomaly.inputs import Sources
from untaught.anomaly.logs.history import LogHistory
from untaught.anomaly.reasons import Reason, explain
from untaught.anomaly.reviews import Reviews
from untaught.anomaly.series.history import SeriesHistory
from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.tables.table import Table

History = LogHistory | SeriesHistory


@dataclass(frozen=True)
class Judged:
    """Some rows and their `scores`. `alone` are those by a row's own cells, and `signals` what its order shows."""

    cells: Cells
    alone: Vector
    scores: Vector
    is_doubtful: Array
    signals: Signals | None = None


@dataclass(frozen=True)
class AnomalyPart:
    """The detector, the columns that it reads, and the scores above which a row is flagged, or `doubtful`."""

    sources: Sources
    detector: Detector
    threshold: float
    doubtful: float | None = None  # files of version 1 have no second tier
    history: LogHistory | SeriesHistory | None = None
    reviews: Reviews | None = None

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        judged = self.judge(table)
        return self.columns(judged, self.reasons(judged, np.flatnonzero(judged.scores > self.threshold)))

    def judge(self, table: Table, signals: Signals | None = None) -> Judged:
        """Score the rows of `table`, whose `signals` may be known already."""
        cells = self.sources.cells(table)
        if signals is None and self.history:
            signals = self.history.judge(table)
        return self.weigh(cells, self.detector.score(cells), signals)

    def combined(self, alone: Vector, signals: Signals | None) -> tuple[Vector, Vector]:
        """What a row's own cells count for, and the higher of that and its score by order."""
        if signals is None:
            return alone, alone
        if isinstance(self.history, SeriesHistory) and self.history.timed:
            alone = np.where(alone > THRESHOLD, alone, alone / 10)  # a high level is no hint, as it may be a trend
        return alone, np.maximum(alone, np.minimum(signals.evidence, THRESHOLD + np.log(signals.evidence.clip(min=1))))

    def weigh(self, cells: Cells, alone: Vector, signals: Signals | None) -> Judged:
        """The `combined` scores, after the reviews have had their say."""
        alone, scores = self.combined(alone, signals)
        is_doubtful = scores > min(self.doubtful or THRESHOLD, THRESHOLD)
        if self.reviews:
            scores, is_cleared = self.reviews.rescored(self.detector, cells, scores, signals)
            is_doubtful &= ~is_cleared
        # Upwards, so that a score past the threshold still reads as past it.
        return Judged(cells, alone, np.ceil(scores * 1e6) / 1e6, is_doubtful, signals)

    def reasons(self, judged: Judged, rows: Indices) -> dict[int, Reason]:
        """By row. A row of an episode has the episode's, and its own too if that alone would flag it."""
        found: dict[int, Reason] = {}
        if signals := judged.signals:
            for row in rows[signals.evidence[rows] > np.minimum(judged.alone[rows], THRESHOLD)].tolist():
                found[row] = Reason("order", (), signals.describe(row))
        own = np.array([row for row in rows.tolist() if row not in found or judged.alone[row] > THRESHOLD], np.int64)
        for row, reason in zip(
            own.tolist(), explain(self.detector, self.sources.names, judged.cells[own]), strict=True
        ):
            found[row] = replace(reason, text=f"{found[row].text}. Also, {reason.text}") if row in found else reason
        return {row: found[row] for row in rows.tolist()}

    def columns(self, judged: Judged, reasons: Mapping[int, Reason]) -> dict[str, Any]:
        """Those of rows.csv."""
        texts = pl.repeat(None, len(judged.scores), dtype=pl.String, eager=True)
        if reasons:
            texts = texts.scatter(list(reasons), [reason.text for reason in reasons.values()])
        flagged = judged.scores > self.threshold
        second_tier = {} if self.doubtful is None else {"worth_a_look": judged.is_doubtful & ~flagged}
        return {"anomaly_score": judged.scores, "flagged": flagged, "reason": texts, **second_tier}
