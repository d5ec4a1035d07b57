"""`apply`: a saved model places new rows, a batch at a time, and says whether they resemble the old ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add, itemgetter
from typing import Any

import polars as pl

from untaught.commands.function import command, filled
from untaught.commands.options.by_command import ApplyOptions
from untaught.commands.publish_options import model_from
from untaught.core.errors import OptionError
from untaught.core.progress import stage
from untaught.dataset.options import Answer
from untaught.dataset.result_columns import with_answers
from untaught.findings.sampling import Sampling
from untaught.model.drift.counts import Tally, place_batch
from untaught.model.drift.findings import applied
from untaught.model.table_model import TableModel
from untaught.stream.first_pass import FirstPass, first_pass_over, needs_streaming
from untaught.stream.many_rows import ManyRows
from untaught.tables.batches import COUNTED_REMARK, MissingCounts, read_batch
from untaught.tables.formats.sources import source_name
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.table import ColumnSpec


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
    return _place(model_from(options.model), options.source, filled(ReadOptions, options), options.scheduler)


def _place(model: TableModel, source: Any, reading: ReadOptions, scheduler: str | None) -> Answer:
    """A large file goes piece by piece, and anything else as one batch."""
    needs_all = model.preparer is not None or model.transposed or any(spec.role == "image" for spec in model.specs)
    if needs_all and scheduler is not None:
        raise OptionError("This model needs all of its input at once, so it runs in memory. Leave out {scheduler}.")
    name = source_name(source)
    if not needs_all and needs_streaming(source, reading, scheduler):
        used = [spec.name for spec in model.specs if spec.role != "ignored"]
        first_pass = first_pass_over(source, reading, seed=0, scheduler=scheduler, expected=used)
        if not first_pass.is_all:
            return _apply_in_parts(model, first_pass, reading, name)
        source = first_pass.sample
    with stage("Reading"):
        table = model.read(source, reading)
    with stage("Placing rows"):
        answers, tally = place_batch(model, table)
    return Answer(
        applied(model, tally, table.name if model.preparer else name), {"rows": with_answers(table.cells, answers)}
    )


def _apply_in_parts(model: TableModel, first_pass: FirstPass, reading: ReadOptions, name: str) -> Answer:
    """The sample settles how this file spells its numbers and dates."""
    sample = model.read(first_pass.sample, reading)
    settled = {spec.name: spec for spec in sample.specs}
    specs = [settled.get(spec.name, spec) for spec in model.specs]
    placed = first_pass.lease.keep(
        first_pass.records(specs).then(partial(_place_records, model, specs, reading)), "Placing the rows"
    )
    # Added as they come: a tally that waited would keep its whole piece mapped, and a file open.
    tally, gaps = reduce(lambda sums, own: tuple(map(add, sums, own)), placed.map(itemgetter(1, 2), small=True))
    notes = [note for note in sample.notes if not COUNTED_REMARK.search(note)]
    findings = applied(model, replace(tally, notes=(*notes, *gaps.notes)), name)
    sentence = f"All {tally.n_rows:,} rows were read in pieces, placed and counted."
    sampling = Sampling(
        len(first_pass.rows), ("every answer and count",), ("the spelling of numbers and dates",), sentence
    )
    rows = ManyRows.of(first_pass, placed.then(itemgetter(0)), _side_by_side)
    return Answer(replace(findings, sampling=sampling), {"rows": rows})


def _place_records(
    model: TableModel, specs: Sequence[ColumnSpec], reading: ReadOptions, records: Records
) -> tuple[dict[str, Any], Tally, MissingCounts]:
    table, gaps = read_batch(records, specs, reading)
    return *place_batch(model, table), gaps


def _side_by_side(batch: tuple[pl.DataFrame, Mapping[str, Any]]) -> pl.DataFrame:
    return with_answers(*batch)
