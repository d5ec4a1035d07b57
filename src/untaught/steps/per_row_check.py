"""Groups that taking shares or shapes has made by itself. Real ones also show in a view that lacks the artefact."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.arrays import NOISE, Labels, Matrix
from untaught.core.seeds import generator
from untaught.dataset.dataset import Dataset
from untaught.features.coders import measurements
from untaught.features.per_row import FEWEST_FOR_JITTER, PerRow, jitters_of
from untaught.steps.draft import Draft
from untaught.tables.table import Column
from untaught.verdict.judge import verdict_on
from untaught.verdict.search import gather_evidence

MOSTLY = 0.5  # of the variation in the logged totals
LOW_TOTAL = 0.1  # the quantile of the totals that all rows are thinned to
SENTENCES = {
    "shape": "The rows' shapes form one continuum, which the groups cut into slices. Scaling every row to one size "
    "parts even random ups from downs, and without that there is no gap between them.",
    "share": "The groups are only rows with large totals and rows with small ones, whose shares are rougher. With all "
    "counts thinned to one total, there is no gap between them.",
}


def check_per_row(draft: Draft) -> Draft:
    """The draft with no claim of real groups that `per_row` alone explains."""
    dataset = draft.dataset
    per_row = dataset.per_row
    verdict = draft.findings.verdict
    if per_row is None or verdict is None or verdict.kind == "none":
        return draft
    labels = draft.placed["group"]
    cells = np.array([measurements(dataset.as_read.column(name)) for name in per_row.columns])
    views = _unscaled(dataset, per_row, cells) if per_row.kind == "shape" else _thinned(dataset, per_row, cells, labels)
    checked = draft
    for rows in views:
        origins = dataset.encoding.origins
        request = dataset.request
        evidence = gather_evidence(rows, origins, request.seed, dataset.trusted, dataset.design, request.alpha)
        if (plain := verdict_on(evidence, labels)).kind != "none":
            return draft
        checked = replace(draft, evidence=evidence).add(verdict=replace(plain, sentence=SENTENCES[per_row.kind]))
    return checked


def _unscaled(dataset: Dataset, per_row: PerRow, cells: Matrix) -> Iterator[Matrix]:
    """The encoded rows with each shape at its own size: against the row's level, as it is, and against its noise."""
    own = [origin.source in per_row.columns for origin in dataset.encoding.origins]
    known = np.ma.masked_invalid(cells)
    offsets = known - known.mean(axis=0)
    yardsticks = [np.abs(known).mean(axis=0), 1.0, *([jitters_of(cells)] if len(cells) >= FEWEST_FOR_JITTER else [])]
    for yardstick in yardsticks:
        sized = (offsets / yardstick).filled(0)
        rows = dataset.rows.copy()
        rows[:, own] = sized.T / (sized.std() or 1)
        yield rows


def _thinned(dataset: Dataset, per_row: PerRow, cells: Matrix, labels: Labels) -> Iterator[Matrix]:
    """The encoded rows as if all had been counted equally deeply. None unless the groups follow totals of counts."""
    counts = np.nan_to_num(cells)
    totals = counts.sum(axis=0)
    is_placed = (labels != NOISE) & (totals > 0)
    logged = np.log(totals[is_placed])
    means = np.bincount(labels[is_placed], logged) / np.bincount(labels[is_placed]).clip(1)
    if (counts % 1).any() or counts.max() >= 2**53 or np.var(means[labels[is_placed]]) <= MOSTLY * np.var(logged):
        return
    chances = (np.quantile(totals[is_placed], LOW_TOTAL) / totals.clip(1)).clip(max=1)
    thinned = generator(dataset.request.seed).binomial(counts.astype(np.int64), chances) + 0 * cells  # blanks stay
    by_name = dict(zip(per_row.columns, thinned, strict=True))
    columns = (
        Column(each.spec, pl.Series(by_name[each.spec.name], nan_to_null=True)) if each.spec.name in by_name else each
        for each in dataset.as_read.columns
    )
    yield dataset.encoding.transform(per_row.apply(replace(dataset.as_read, columns=tuple(columns))))
