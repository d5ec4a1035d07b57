"""From a request to a dataset: reading a table or a sample of it, and setting columns aside."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from untaught.core.errors import InputError
from untaught.core.progress import stage
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import counted
from untaught.dataset import meaning
from untaught.dataset.column_names import resolved, resolved_reading
from untaught.dataset.dataset import Dataset, encoded_rows
from untaught.dataset.options import Request
from untaught.dataset.row_weights import checked_weights_note
from untaught.dataset.whole import Streamed
from untaught.stream.first_pass import first_pass_over, needs_streaming
from untaught.stream.parts import one_part
from untaught.stream.values import values_alone
from untaught.tables.formats.folder import is_folder
from untaught.tables.formats.sources import read_records, source_name
from untaught.tables.hints import column_named
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table
from untaught.tables.roles.results import result_columns, result_role
from untaught.tables.table import Column, ColumnSpec, Table


def open_dataset(
    request: Request,
    hold_out: Mapping[str, str] | None = None,
    *,
    labels: Collection[str] = (),
    pool_rare: bool = True,
    may_sample: bool = False,
    for_groups: bool = True,
) -> Dataset:
    """Read and encode. `hold_out` maps each column that must have no say, as the user spells it, to the reason.

    Those of them that are `labels` are categories, however few they are and even if they are numbers.
    A workflow that `may_sample` gets a sample of a large file, and must make its rows.csv by parts alone.
    One that is not `for_groups` or components looks at each row's level, and has no use for the rows' weights.
    """
    hold_out = dict(hold_out or {})
    if request.row_weight is not None:
        hold_out.setdefault(request.row_weight, meaning.WEIGHTS_NOTE)
        request = _reading_weights(request, request.row_weight)
    if request.subject:
        hold_out.setdefault(request.subject, meaning.SUBJECT_NOTE)
    reading = request.reading
    first_pass = None
    name = source_name(request.source)
    if may_sample and needs_streaming(request.source, reading, request.scheduler):
        first_pass = first_pass_over(
            request.source, reading, seed=request.seed, scheduler=request.scheduler, sought=labels
        )
        request = replace(request, source=first_pass.sample)
    if first_pass is None or first_pass.is_all:
        batches = None
        with stage("Reading"):
            table = _read(request, hold_out, labels)
    else:
        columns = first_pass.sample.cells.columns
        work = partial(values_alone, shown=resolved(request, columns).show)
        table, batches = first_pass.read(_options(reading, columns, hold_out, labels), work, "Reading the values")
    table = replace(table, name=name)
    expect_rows(table.n_rows if batches is None else batches.n_rows, table.cells.width)
    if table.n_rows < 2:
        raise InputError(f"The table has only {counted(table.n_rows, 'row')}. Comparing rows takes at least two.")
    request = resolved(request, table.names)
    held_out = {given: table.column(column_named(given, table.names)) for given in hold_out}
    reasons = {held_out[given].spec.name: reason for given, reason in hold_out.items()}
    table = _without(table, reasons)
    if request.row_weight is not None:
        every_row = one_part(table, table.n_rows) if batches is None else batches
        table = replace(table, notes=(*table.notes, checked_weights_note(request.row_weight, every_row)))
    reasons, notes = meaning.set_aside(table, request, for_groups=for_groups)
    as_read = _without(table, reasons)
    per_row, more_notes = meaning.choose_per_row(as_read, request, for_groups=for_groups)
    table = per_row.apply(as_read) if per_row else as_read
    if per_row and batches is not None:
        batches = batches.then(per_row.apply)
    encoding, rows = encoded_rows(request, table, batches, pool_rare=pool_rare)
    notes += [*more_notes, *(meaning.proportion_notes(table, encoding) if for_groups else ())]
    table = replace(table, notes=(*table.notes, *notes))
    streamed = None
    if first_pass is not None and batches is not None:
        streamed = Streamed(batches, rows, encoding.transform, first_pass, row_weight=request.row_weight)
    return Dataset(request, table, held_out, encoding, rows, streamed, per_row, as_read)


def _reading_weights(request: Request, name: str) -> Request:
    """Weights are numbers, even if they are all the same or look like codes."""
    return replace(request, reading=replace(request.reading, roles={**request.reading.roles, name: "number"}))


def _read(request: Request, kept: Collection[str], labels: Collection[str]) -> Table:
    if is_folder(request.source):
        return read_table(request.source, request.reading)
    reading = request.reading
    named = (*reading.use, *reading.ignore, *kept, *request.show)  # a sheet's hidden columns are read only if named
    records = read_records(request.source, replace(reading, use=named, ignore=()))
    return read_table(records, _options(reading, records.cells.columns, kept, labels))


def _options(reading: ReadOptions, columns: list[str], kept: Collection[str], labels: Collection[str]) -> ReadOptions:
    reading = resolved_reading(reading, columns, kept)
    ours = result_columns(columns) & {column_named(name, columns) for name in kept}
    roles = {name: result_role(name) for name in ours}
    roles |= {**reading.roles, **{column_named(name, columns): "category" for name in labels}}
    return replace(reading, roles=roles, transpose=False)


def _without(table: Table, reasons: Mapping[str, str]) -> Table:
    """The table with these columns ignored. They keep their values."""
    specs = {name: ColumnSpec(name, "ignored", reason) for name, reason in reasons.items()}
    columns = (
        Column(specs[each.spec.name], each.values) if each.spec.name in specs else each for each in table.columns
    )
    return replace(table, columns=tuple(columns))
