"""`apply`: a saved model places new rows, a batch at a time, and says whether they resemble the old ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from untaught.commands.function import command, filled
from untaught.commands.options.by_command import ApplyOptions
from untaught.commands.publish_options import model_from
from untaught.core.errors import OptionError
from untaught.core.pool import run_tasks
from untaught.core.progress import stage
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import counted
from untaught.dataset.options import Answer
from untaught.dataset.result_columns import with_answers
from untaught.dataset.whole import Known
from untaught.findings.sampling import Sampling
from untaught.model.held_rows import held_rows_note
from untaught.model.new_rows import applied
from untaught.model.table_model import TableModel
from untaught.model.tally import Tally, place_batch
from untaught.steps.anomalies import new_anomalies, new_piece, pieces_anomalies
from untaught.steps.anomaly_part import AnomalyPart
from untaught.steps.anomaly_summary import AnomalySummary
from untaught.stream.first_pass import FirstPass, first_pass_over, needs_streaming
from untaught.stream.many_rows import ManyRows
from untaught.stream.visiting import itself
from untaught.tables.databases.address import Address
from untaught.tables.databases.writing import write_table
from untaught.tables.formats.fetched import Fetched
from untaught.tables.formats.sources import source_name
from untaught.tables.options import ReadOptions
from untaught.tables.table import ColumnSpec, Table

_ITS_PLACE = ""  # of the detector's columns among the others, which do not need them and are made meanwhile


@command(ApplyOptions)
def apply(options: ApplyOptions) -> Answer:
    """Place new rows with a saved model, and check that they resemble the old ones, as `untaught apply` does.

    Returns
    -------
    Result
        Its `rows` has the answers for each new row, and its `drift` says whether they resemble the old.

    Examples
    --------
    >>> from untaught import explore, simulate
    >>> fitted = explore(simulate.make("rings").rows, names={0: "outer", 1: "inner"})
    >>> new = simulate.make("rings", seed=1).rows
    >>> found = apply(fitted, new)
    >>> found.class_sizes, found.drift.drifted
    ({'outer': 400, 'inner': 200}, False)
    >>> apply(fitted, new * 1000).drift.drifted
    True
    """
    source = options.source
    if options.write_table is not None and not isinstance(source, Fetched):
        raise OptionError("{write_table} writes to the database that the rows come from, and these come from none.")
    answer = _place(model_from(options.model), source, filled(ReadOptions, options), options.scheduler)
    return answer if options.write_table is None else _written(answer, source.address, options.write_table)


def _written(answer: Answer, address: Address, name: str) -> Answer:
    rows = answer.tables["rows"]
    with stage("Writing the table"):
        n_rows = write_table(address, name, rows.parts.map(itself) if isinstance(rows, ManyRows) else [rows])
    note = f'Wrote {counted(n_rows, "row")} to the new table "{name}".'
    return replace(answer, findings=replace(answer.findings, notes=(*answer.findings.notes, note)))


def _place(model: TableModel, source: Any, reading: ReadOptions, scheduler: str | None) -> Answer:
    """A large file goes piece by piece, and anything else as one batch."""
    needs_all = model.preparer is not None or model.transposed or any(spec.role == "image" for spec in model.specs)
    detector = _detector(model)
    needs_all |= bool(detector and detector.history)
    if needs_all and scheduler is not None:
        raise OptionError("This model needs all of its input at once, so it runs in memory. Leave out {scheduler}.")
    name = source_name(source)
    if not needs_all and needs_streaming(source, reading, scheduler):
        used = [spec.name for spec in model.specs if spec.role != "ignored"]
        first_pass = first_pass_over(source, reading, seed=0, scheduler=scheduler, expected=used)
        if not first_pass.is_all:
            expect_rows(first_pass.cells.n_rows)
            return _apply_in_parts(model, first_pass, reading, name)
        source = first_pass.sample
    with stage("Reading"):
        table = model.read(source, reading)
    expect_rows(table.n_rows)
    with stage("Placing rows"):
        answers, tally, anomalies = _placed(model, table, new_anomalies)
    findings = replace(applied(model, tally, table.name if model.preparer else name), anomalies=anomalies)
    answer = Answer(findings, {"rows": with_answers(table.cells, answers)})
    return _continued(answer, model, detector, table) if detector else answer


def _detector(model: TableModel) -> AnomalyPart | None:
    return next((part for part in model.parts if isinstance(part, AnomalyPart)), None)


def _placed(
    model: TableModel, table: Table, judge: Callable[[AnomalyPart, Table], tuple[dict[str, Any], Any]]
) -> tuple[dict[str, Any], Tally, Any]:
    """Our columns, their tally, and what `judge` finds beside the detector's columns, if the model has a detector."""
    if not (detector := _detector(model)):
        return *place_batch(model, table), None
    parts = tuple(Known({_ITS_PLACE: None}) if part is detector else part for part in model.parts)
    with model.blaming_the_file():
        (columns, found), (others, tally) = run_tasks(
            [partial(judge, detector, table), partial(place_batch, replace(model, parts=parts), table)]
        )
    answers = {}
    for name, values in others.items():
        answers |= columns if name == _ITS_PLACE else {name: values}
    return answers, replace(tally, n_flagged=int(np.count_nonzero(columns["flagged"]))), found


def _continued(answer: Answer, model: TableModel, detector: AnomalyPart, table: Table) -> Answer:
    """With a new model for the next file, if this one has a history."""
    if detector.history is None:
        return answer
    updated = replace(detector, history=detector.history.continued(table))
    model = replace(model, parts=tuple(updated if part is detector else part for part in model.parts), file_name="")
    notes = (
        "The model that is written here has its history brought up to date: apply it to the next file.",
        held_rows_note(model.n_rows_held, is_withheld=False),
    )
    return replace(answer, model=model, findings=replace(answer.findings, notes=(*answer.findings.notes, *notes)))


def _apply_in_parts(model: TableModel, first_pass: FirstPass, reading: ReadOptions, name: str) -> Answer:
    with model.blaming_the_file():
        sample, placed = first_pass.read(reading, partial(_place_piece, model), "Placing the rows", model.specs)
    # Added as they come: a tally that waited would keep its whole piece mapped, and a file open.
    tally, summary = reduce(_added, placed.map(itemgetter(1, 2), small=True))
    findings = applied(model, replace(tally, notes=sample.notes), name)
    if detector := _detector(model):
        findings = replace(findings, anomalies=pieces_anomalies(detector, summary))
    sentence = f"All {tally.n_rows:,} rows were read in pieces, placed and counted."
    sampling = Sampling(len(first_pass.rows), ("every answer and count",), (), sentence)
    rows = ManyRows.of(first_pass, placed.then(itemgetter(0)), _side_by_side)
    return Answer(replace(findings, sampling=sampling), {"rows": rows})


def _place_piece(
    model: TableModel, piece: Table, _: Sequence[ColumnSpec]
) -> tuple[dict[str, Any], Tally, AnomalySummary | None]:
    return _placed(model, model.compared(piece), new_piece)


def _added(earlier: tuple[Tally, Any], later: tuple[Tally, Any]) -> tuple[Tally, Any]:
    return earlier[0] + later[0], earlier[1] and earlier[1] + later[1]


def _side_by_side(batch: tuple[pl.DataFrame, Mapping[str, Any]]) -> pl.DataFrame:
    return with_answers(*batch)
