"""A table opened as an earlier fit read and encoded its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from untaught.core.progress import stage
from untaught.core.sheet_size import expect_rows
from untaught.dataset.column_names import resolved
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Request
from untaught.dataset.row_weights import checked_weights_note
from untaught.dataset.whole import Streamed
from untaught.features.encoding import Encoding
from untaught.stream.first_pass import first_pass_over, needs_streaming
from untaught.stream.values import values_alone
from untaught.tables.formats.folder import is_folder
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.grid import Records
from untaught.tables.hints import column_named, match_names
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table, reread
from untaught.tables.table import Column, ColumnSpec, Table

if TYPE_CHECKING:
    from untaught.model.table_model import TableModel


def reopen_dataset(request: Request, model: "TableModel", hold_out: Mapping[str, str]) -> Dataset:
    """`open_dataset`, with no role judged and nothing scaled anew. `hold_out` maps columns to why they have no say."""
    reading = replace(request.reading, transpose=request.reading.transpose or model.transposed)
    used = [spec.name for spec in model.specs if spec.role != "ignored"]
    first_pass = None
    with stage("Reading"):
        if is_folder(request.source):
            records = None
        elif needs_streaming(request.source, reading, request.scheduler):
            first_pass = first_pass_over(
                request.source, reading, seed=request.seed, scheduler=request.scheduler, expected=used
            )
            records = first_pass.sample
        else:
            records = read_records(request.source, reading, used)
    reading = replace(reading, transpose=False)
    extra = _specs_of([name for name in hold_out if name not in used], request, records, reading)
    specs = _with_specs(model.specs, extra)
    batches = None
    if first_pass is None or first_pass.is_all:
        table = reread(request.source if records is None else records, specs, reading)
    else:
        work = partial(values_alone, shown=resolved(request, first_pass.sample.cells.columns).show)
        table, batches = first_pass.read(reading, work, "Reading the values", specs)
    names = table.names
    held_out = {given: table.column(column_named(given, names)) for given in hold_out}
    reasons = {column.spec.name: hold_out[given] for given, column in held_out.items() if column.spec.name not in used}
    as_read = replace(table, columns=_all_columns(table, reasons), name=source_name(request.source))
    request = resolved(request, as_read.names)
    table = model.compared(as_read)
    rows = model.encode(table)
    streamed = None
    if first_pass is not None and batches is not None:
        streamed = Streamed(batches.then(model.compared), rows, model.encode, first_pass, row_weight=request.row_weight)
    dataset = Dataset(request, table, held_out, cast(Encoding, model.encoding), rows, streamed, model.per_row, as_read)
    expect_rows(dataset.whole.n_rows, table.cells.width)
    if request.row_weight is None:
        return dataset
    note = checked_weights_note(request.row_weight, dataset.whole.tables)
    return replace(dataset, table=replace(table, notes=(*table.notes, note)))


def _specs_of(
    names: Sequence[str], request: Request, records: Records | None, reading: ReadOptions
) -> list[ColumnSpec]:
    """How to read columns that the model has no spec for. Weights are numbers, whatever they look like."""
    if not names:
        return []
    roles = {} if request.row_weight is None else {request.row_weight: "number"}
    table = read_table(request.source if records is None else records, replace(reading, use=tuple(names), roles=roles))
    return [table.column(column_named(name, table.names)).spec for name in names]


def _with_specs(specs: Sequence[ColumnSpec], extra: Sequence[ColumnSpec]) -> list[ColumnSpec]:
    """Each column keeps its place, which is what a table with no names goes by."""
    return list({spec.name: spec for spec in (*specs, *extra)}.values())


def _all_columns(table: Table, reasons: Mapping[str, str]) -> tuple[Column, ...]:
    """The columns that were read, and the cells of the others. Those with `reasons` keep their values."""
    read = {column.spec.name: column for column in table.columns}
    read |= {name: Column(ColumnSpec(name, "ignored", why), read[name].values) for name, why in reasons.items()}
    spelled = {found: name for name, found in match_names(read, table.cells.columns).items()}
    if len(spelled) < len(read):  # they were matched by position
        return tuple(read.values())
    unused = "The model does not use it."
    return tuple(
        read[spelled[cells.name]] if cells.name in spelled else Column(ColumnSpec(cells.name, "ignored", unused), cells)
        for cells in table.cells
    )
