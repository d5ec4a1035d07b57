"""The profile table: every column by every segment, with what is beyond chance marked."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from untaught.core.arrays import Labels
from untaught.core.disclosure import FEWEST_SHARING
from untaught.dataset.dataset import Dataset
from untaught.describe.profile_lines import Figures, Slices, column_figures, period_figures
from untaught.findings.profile import ProfileTable
from untaught.steps.draft import Draft
from untaught.steps.outcome import ALPHA, MOST_LEVELS
from untaught.tables.table import Column

MOST_COLUMNS = 300  # a table of thousands of genes is not read line by line
MOST_SLICES = 200
MOST_SHOWN_LEVELS = 25  # of a column that is no outcome
PROFILED = ("number", "date", "category", "set")


def add_profile(draft: Draft, beside: tuple[Dataset, Labels] | None = None) -> Draft:
    """Profile the finest slices. `beside` is another table about some of the rows, and their slices."""
    findings = draft.findings
    dataset = draft.dataset
    n_slices = len(findings.slices)
    if not 1 < n_slices <= MOST_SLICES:
        return draft.add(profile=None)
    slices = _slices(dataset, draft.slice_labels, n_slices)
    held_out = {column.spec.name: column for column in dataset.held_out.values()}
    of_known = replace(slices, counts_blanks=False)  # as in the outcomes' intervals
    figures = []
    for column in (held_out[outcome.column] for outcome in findings.outcomes or ()):
        figures += column_figures(column, of_known, MOST_LEVELS)
        if column.spec.role == "date":
            figures += period_figures(column, of_known)
    columns = _profiled(dataset)
    remarks = []
    if len(columns) > MOST_COLUMNS:
        leading = {driver.column for driver in draft.profiler.drivers(draft.slice_labels, MOST_COLUMNS)}
        columns = [column for column in columns if column.spec.name in leading]
        remarks.append(f"These are the {len(columns):,} columns in which they differ most.")
    figures += _figures(columns, slices)
    if beside:
        figures += _figures(_profiled(beside[0])[:MOST_COLUMNS], replace(slices, labels=beside[1]))
    if not figures:
        return draft.add(profile=None)
    if dataset.row_weights is not None:
        remarks.append(f'Rows are weighted by "{dataset.request.row_weight}".')
    if dataset.share_at_hand < 1:
        remarks.append(f"The figures are those of a random sample of {dataset.table.n_rows:,} rows.")
    noun = findings.slice_noun
    note = (
        f"A marked figure differs from that of the other rows beyond chance, at {ALPHA:.0%} over the whole table. "
        f"The columns that made the {noun}s are bound to differ, so a mark there is no evidence that they are real."
    )
    critical_value = -NormalDist().inv_cdf(ALPHA / 2 / n_slices / len(figures))
    lines = tuple(each.judged(critical_value) for each in figures)
    return draft.add(profile=ProfileTable(noun, lines, " ".join([note, *remarks])))


def _profiled(dataset: Dataset) -> list[Column]:
    embedding = dataset.encoding.embedding
    columns = (column for column in dataset.as_read.columns if column.spec.name not in embedding)
    return [column for column in columns if column.spec.written_as in PROFILED]


def _figures(columns: Sequence[Column], slices: Slices) -> list[Figures]:
    return [each for column in columns for each in column_figures(column, slices, MOST_SHOWN_LEVELS)]


def _slices(dataset: Dataset, labels: Labels, n_slices: int) -> Slices:
    subjects = dataset.design.subjects
    design_effect = 1.0 if subjects is None else float(np.square(np.bincount(subjects)).sum() / len(subjects))
    fewest = FEWEST_SHARING if dataset.request.no_rows else 1
    return Slices(labels, n_slices, dataset.row_weights, design_effect, fewest)
