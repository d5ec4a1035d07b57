"""A table that is ready to work on: read, checked and encoded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.errors import InputError
from untaught.core.messages import Assumption, joined
from untaught.core.progress import stage
from untaught.core.wording import clipped, counted, with_unit
from untaught.dataset.column_names import resolved_weights
from untaught.dataset.options import Request
from untaught.dataset.result_columns import Part
from untaught.dataset.row_weights import weights_in
from untaught.dataset.whole import Streamed, Whole
from untaught.features.block_coders import CircleCoder, VectorCoder
from untaught.features.coders import Coder, NumberCoder, column_for, sources_of
from untaught.features.encoding import Encoding, encode_table
from untaught.features.per_row import PerRow
from untaught.features.texts import TextCoder
from untaught.features.trust import trusted_rows
from untaught.findings.whole import ColumnReading, Findings
from untaught.stream.encoding import encode_sample
from untaught.stream.parts import one_part
from untaught.stream.visiting import Parts
from untaught.tables.plain import place_name
from untaught.tables.roles.panel import Design, find_design
from untaught.tables.table import Column, Table

INSIDE_NOTE = "These are the {n:,} rows of {title}, out of {of:,}. They are scaled, grouped and numbered afresh."


@dataclass(frozen=True)
class Dataset:
    """The table and its matrix. `held_out` columns were read as usual, but have no say in the matrix.

    They are the rows at hand: all of them, or a uniform sample of a large file. Ask `whole` for what needs every row.
    """

    request: Request
    table: Table
    held_out: Mapping[str, Column]
    encoding: Encoding
    rows: Matrix
    _streamed: Streamed | None = None
    per_row: PerRow | None = None
    _as_read: Table | None = None

    @classmethod
    def of(cls, request: Request, table: Table) -> "Dataset":
        """For a table that a workflow has read or made by itself."""
        request = replace(request, weights=resolved_weights(request.weights, table.names))
        return cls(request, table, {}, *encode_table(table, request.weights, pool_rare=True, media=request.media))

    @cached_property
    def whole(self) -> Whole:
        """All rows."""
        tables = one_part(self.table, self.table.n_rows)
        return self._streamed or Whole(tables, self.rows, row_weight=self.request.row_weight)

    @property
    def as_read(self) -> Table:
        """`table` before `per_row` changed its values."""
        return self._as_read or self.table

    @cached_property
    def row_weights(self) -> Vector | None:
        """Those of the rows at hand, with a mean of 1; None if all rows count alike."""
        if self.request.row_weight is None:
            return None
        weights = weights_in(self.request.row_weight, self.table)
        return weights / weights.mean() if weights.any() else None

    @property
    def share_at_hand(self) -> float:
        """The share of all rows that `table` holds."""
        return self.table.n_rows / self.whole.n_rows

    @cached_property
    def coders(self) -> tuple[Coder, ...]:
        """The used columns: those with coordinates."""
        return tuple(coder for coder in self.encoding.coders if coder.origins)

    @cached_property
    def starts(self) -> Indices:
        """Where each used column's coordinates begin."""
        return np.cumsum([0, *(len(coder.origins) for coder in self.coders[:-1])])

    @cached_property
    def centre(self) -> Vector:
        """The average row."""
        return np.asarray(np.average(self.rows, axis=0, weights=self.row_weights), np.float64)

    @cached_property
    def trusted(self) -> Array | None:
        """A mask of the rows that may be evidence of groups; None if no cell was filled in."""
        if self.is_all_text and not (has_text := self.rows.any(axis=1)).all():
            return np.asarray(has_text)
        if self.filled is None:
            return None
        places, blank = self.filled
        return trusted_rows(self.rows, places, blank)

    @cached_property
    def filled(self) -> tuple[Indices, Array] | None:
        """The coordinates that a blank is filled in for, and a mask of the rows where it was; None if there is none."""
        fillable = [
            at for at, coder in enumerate(self.coders) if isinstance(coder, NumberCoder | CircleCoder | VectorCoder)
        ]
        coders = [self.coders[at] for at in fillable]
        columns = [self.table.column(coder.source).values for coder in coders]
        if not any(values.has_nulls() for values in columns):
            return None
        widths = [1 if isinstance(coder, NumberCoder) else len(coder.origins) for coder in coders]
        places = np.concatenate(
            [self.starts[at] + np.arange(width) for at, width in zip(fillable, widths, strict=True)]
        )
        return places, np.repeat([values.is_null().to_numpy() for values in columns], widths, axis=0).T

    @property
    def is_all_text(self) -> bool:
        """Whether rows are compared by text alone, so that one with none cannot be placed."""
        return all(isinstance(coder, TextCoder) for coder in self.coders)

    @cached_property
    def design(self) -> Design:
        """Whose each row is and when it was taken, where the table says so. Labels under test are no subjects."""
        held_out = {column.spec.name for column in self.held_out.values()}
        design = find_design([column for column in self.table.columns if column.spec.name not in held_out])
        return design.with_subjects(self.held_out[self.request.subject].values) if self.request.subject else design

    def within(self, parts: Sequence[Part], noun: str, label: int, at_hand: Array, title: str) -> "Dataset":
        """The rows that `parts` give this `label`, as they do those `at_hand`, encoded as a table of their own."""
        members = np.flatnonzero(at_hand)
        if len(members) < 2:
            raise InputError(f"There is only {counted(len(members), 'row')} in {title}. Comparing rows takes two.")
        streamed = self._streamed
        first_pass, batches = streamed.within(parts, noun, label, at_hand) if streamed else (None, None)
        table = self.table.take(members)
        n_rows = table.n_rows if batches is None else batches.n_rows
        note = Assumption(INSIDE_NOTE, n=n_rows, of=self.whole.n_rows, title=title)
        table = replace(table, notes=(*table.notes, note))
        encoding, rows = encoded_rows(self.request, table, batches, pool_rare=True)
        if first_pass is not None and batches is not None:
            streamed = Streamed(batches, rows, encoding.transform, first_pass, row_weight=self.request.row_weight)
        held_out = {name: Column(each.spec, each.values.gather(members)) for name, each in self.held_out.items()}
        return Dataset(
            self.request, table, held_out, encoding, rows, streamed, self.per_row, self.as_read.take(members)
        )

    def by_column(self, by_coordinate: Array) -> Array:
        """Add up, along the last axis, what belongs to one used column."""
        return np.add.reduceat(by_coordinate, self.starts, axis=-1)

    def cells(self, rows: list[int] | Indices, names: Sequence[str]) -> dict[str, list[str]]:
        """Cells to print: those of the columns that the user asked to show, then those of `names`."""
        texts = {coder.source: coder for coder in self.coders if isinstance(coder, TextCoder)}
        return {
            name: texts[name].excerpts(column_for(texts[name], self.table), rows)
            if name in texts
            else _printed(self.as_read, name, rows)
            for name in (*self.request.show, *names)
            if self.table.column(name).spec.role not in ("image", "vector")
        }

    def cells_of_any(self, rows: Indices, names: Sequence[str]) -> dict[str, list[str]]:
        """`cells` for rows of the whole table, in the sample or not."""
        if not (len(rows) and (names or self.request.show)):
            return self.cells(rows[:0], names)
        pieces = self.whole.tables.take(np.sort(rows))
        found = [replace(self, table=piece, _as_read=None).cells(np.arange(piece.n_rows), names) for piece in pieces]
        in_order = {name: [cell for own in found for cell in own[name]] for name in found[0]}
        return {name: [cells[at] for at in rows.argsort().argsort()] for name, cells in in_order.items()}

    def findings(self, command: str) -> Findings:
        """The findings that every command starts from."""
        treatments = {name: coder.treatment for coder in self.coders for name in sources_of(coder)}
        columns = {}
        for spec in self.table.specs:
            treatment = treatments.get(
                spec.name, "" if spec.role == "ignored" else _why_unused(self.request, spec.name)
            )
            # Plain words name no option, and thousands of messages are slow to word.
            is_plain = type(spec.note) is type(treatment) is str
            note = f"{spec.note} {treatment}".strip() if is_plain else joined((spec.note, treatment))
            columns[spec.name] = ColumnReading(spec.role, note, spec.name in treatments)
        return Findings(command, self.table.name, self.table.n_rows, columns, (*self.table.notes, *self.encoding.notes))


def encoded_rows(
    request: Request, table: Table, batches: Parts[Table] | None, *, pool_rare: bool
) -> tuple[Encoding, Matrix]:
    """The census of all `batches` also weighs the rows, so a weighted table in memory is one batch."""
    if batches is None and request.row_weight is None:
        with stage("Encoding"):
            return encode_table(table, request.weights, pool_rare=pool_rare, media=request.media)
    batches = one_part(table, table.n_rows) if batches is None else batches
    return encode_sample(
        table, batches, request.weights, pool_rare=pool_rare, media=request.media, row_weight=request.row_weight
    )


def _why_unused(request: Request, name: str) -> str:
    return "Left out, as its weight is 0." if request.weights.get(name) == 0 else "It has no say in the result."


def _printed(table: Table, name: str, rows: list[int] | Indices) -> list[str]:
    """Numbers have one spelling and seven digits at most, however the file wrote them."""
    column = table.column(name)
    cells = column.values.gather(rows)
    if column.spec.is_clock and column.spec.period:
        return ["" if cell is None else place_name(column.spec, cell) for cell in cells]
    if cells.dtype.is_nested():
        return [clipped(", ".join(map(str, cell or ()))) for cell in cells.to_list()]
    if column.spec.written_as == "number":
        digits = ("" if cell is None else f"{cell:.{7 if abs(cell) < 1e7 else 15}g}" for cell in cells)
        return [text and with_unit(text, column.spec.unit) for text in digits]
    return ["" if cell is None else clipped(str(cell).removesuffix(" 00:00:00")) for cell in cells]
