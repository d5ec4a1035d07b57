"""`anomalies` from Python."""

from dataclasses import replace

import numpy as np
import polars as pl

from untaught.commands.function import command, filled, request_for
from untaught.commands.options.by_command import AnomaliesOptions
from untaught.core.arrays import Array, Indices
from untaught.core.errors import InputError, OptionError, require_count, require_number
from untaught.core.messages import Assumption, option
from untaught.dataset.dataset import Dataset
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Answer
from untaught.findings.whole import ColumnReading
from untaught.steps.anomalies import AnomalySettings, add_anomalies
from untaught.steps.anomaly_order import NO_TIME, Order, OrderOptions, find_order
from untaught.steps.draft import Draft
from untaught.tables.parse.ids import id_keys
from untaught.tables.parse.words import quoted
from untaught.tables.roles.advice import MOST_LOG_COLUMNS, log_columns
from untaught.tables.table import Table

ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
NEED_ALL_ROWS = ("within", "time", "labels", "real", "fine", "clean")


@command(AnomaliesOptions)
def find_anomalies(options: AnomaliesOptions) -> Answer:
    """Rank a table's rows, flag the unusual ones and say why, as `untaught anomalies` does.

    Returns
    -------
    Result
        Its `rows` has each row's score, flag and reason, and its `anomalies` the strangest rows.

    Examples
    --------
    >>> import polars as pl
    >>> found = find_anomalies(pl.DataFrame({"amount": [20.5 + at % 40 for at in range(200)] + [950]}))
    >>> found.n_flagged, found.rows["reason"][-1]
    (1, 'amount 950; most rows have 22 to 60')
    """
    _require_one_threshold(options)
    request = request_for(options.source, options)
    needs_all = [name for name in NEED_ALL_ROWS if getattr(options, name) not in (None, False, (), NO_TIME)]
    if needs_all and request.scheduler:
        raise OptionError(
            "{name} needs the rows whole, so it runs in memory. Leave out {scheduler}.", name=option(needs_all[0])
        )
    reasons = {
        options.within: "Each row is compared with the others that share it.",
        options.labels: "A reviewer's answers.",
    }
    held_out = {name: reason for name, reason in reasons.items() if name}
    dataset = open_dataset(request, held_out, for_groups=False, may_sample=not needs_all)
    within = options.within and dataset.held_out[options.within].spec.name
    order = find_order(dataset, replace(filled(OrderOptions, options), within=within))
    settings = filled(AnomalySettings, options, within=within, order=order, reviewed=_reviewed(dataset, options))
    draft = add_anomalies(Draft.start(dataset, "anomalies"), settings)
    if not (order or within or options.time):
        draft = draft.add(notes=(*draft.findings.notes, *_log_note(dataset.table)))
    answer = draft.add(columns=_readings(draft, within, order)).finish()
    return replace(answer, model=answer.model and replace(answer.model, encoding=None))


def _log_note(table: Table) -> list[str]:
    """Row by row, a log shows none of its episodes."""
    columns = log_columns(table)["rfm"] if table.cells.width <= MOST_LOG_COLUMNS else {}
    template = (
        "This seems to be a log, and its rows were judged one by one. "
        "To find duplicates, bursts and the like in each history, pass {within:{name}}."
    )
    return [Assumption(template, name=columns["customer"])] if columns.get("customer") and columns["date"] else []


def _require_one_threshold(options: AnomaliesOptions) -> None:
    if options.top is not None and options.contamination is not None:
        raise OptionError("{top} and {contamination} both say how many rows to flag. Pass one of them.")
    if options.top is not None:
        require_count(option("top"), options.top)
    if options.contamination is not None and not require_number(option("contamination"), options.contamination, 0, 0.5):
        raise OptionError("{contamination} must be a share above 0, such as 0.01 for 1%.")


def _reviewed(dataset: Dataset, options: AnomaliesOptions) -> tuple[Indices, Array] | None:
    """The rows that have an answer, and their answers. One that is given by its row's number beats the column's."""
    answers = _answers_in(dataset, dataset.held_out[options.labels].spec.name) if options.labels else {}
    real, fine = np.ravel(options.real).tolist(), np.ravel(options.fine).tolist()
    if both := set(real) & set(fine):
        raise OptionError("Row {row:,} is given to both {real} and {fine}. Keep one.", row=min(both))
    for name, rows in {"real": real, "fine": fine}.items():
        answers |= {require_count(option(name), row, most=dataset.table.n_rows) - 1: name == "real" for row in rows}
    rows = sorted(answers)
    return (np.array(rows), np.array([answers[row] for row in rows])) if rows else None


def _answers_in(dataset: Dataset, name: str) -> dict[int, bool]:
    words = id_keys(dataset.table.cells[name]).str.to_lowercase()
    answers = words.replace_strict(ANSWERS, default=None, return_dtype=pl.Boolean)
    if len(others := words.filter(answers.is_null()).drop_nulls()):
        raise InputError(
            f'Column "{name}" has {quoted(others[0])}. Write yes for an anomaly and no for a row that is fine, '
            "and leave the others blank."
        )
    return dict(zip(answers.is_not_null().arg_true(), answers.drop_nulls(), strict=True))


def _readings(draft: Draft, within: str | None, order: Order | None) -> dict[str, ColumnReading]:
    """The clustering encoder has no part in this, so neither the notes nor the model speak of it."""
    columns = {
        name: ColumnReading(column.role, draft.dataset.table.column(name).spec.note, True) if column.used else column
        for name, column in draft.findings.columns.items()
    }
    if within:
        columns[within] = ColumnReading("category", columns[within].note, True)
    if order and (log := order.log):
        for name in (name for name in (log.counterparty, log.kind, *log.place) if name and not columns[name].used):
            columns[name] = ColumnReading("category", "Labels, which the tests of a log compare.", True)
    return columns
