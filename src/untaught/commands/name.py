"""New names for the groups of a finished answer, with no refit."""

from functools import partial

import polars as pl

from untaught.dataset.result_columns import with_answers
from untaught.findings.whole import Findings
from untaught.model.label_map import GivenNames
from untaught.model.presenting import renamed
from untaught.model.table_model import CLASS, TableModel
from untaught.store.rows_file import our_column
from untaught.stream.many_rows import ManyRows


def rename(
    findings: Findings, rows: pl.DataFrame | ManyRows, model: TableModel, names: GivenNames
) -> tuple[Findings, pl.DataFrame | ManyRows, TableModel]:
    """The same three, as a fit with these names would have given them."""
    named = model.named(names)
    convert = partial(_with_classes, model, named)
    return (
        renamed(findings, named.label_maps),
        rows.then(convert) if isinstance(rows, ManyRows) else convert(rows),
        named,
    )


def _with_classes(model: TableModel, named: TableModel, rows: pl.DataFrame) -> pl.DataFrame:
    classes = None
    if model.has_classes:
        classes = rows.to_series(-1)
        rows = rows[:, :-1]
    if named.has_classes:
        labels = {
            label_map.noun: label_map.labels(our_column(rows, label_map.noun).to_numpy())
            for label_map in named.label_maps
        }
        rows = with_answers(rows, {CLASS: named.classes(labels, classes)})
    return rows
