"""The one parser of columns, in three steps that every table, log, piece and later file goes through.

`scan` looks at each cell alone. `ColumnParser.settle` decides the column's spelling from the evidence of all cells, and
writes it into the spec. `convert` gives each cell's value by that spec, so no value depends on the piece that it is in.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from untaught.core.messages import Example, Message, joined
from untaught.core.wording import counted
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.parse import dates, labels, numbers, sets, steps, vectors
from untaught.tables.parse.evidence import Evidence, SampledRecords
from untaught.tables.parse.labels import Spellings, Texts
from untaught.tables.parse.numerals import Numerals, to_numerals
from untaught.tables.parse.saved import with_rare_levels, with_rare_stand_in
from untaught.tables.parse.sets import LabelLists
from untaught.tables.parse.stamps import READ, STRAY, Stamps, scan_dates
from untaught.tables.parse.vectors import NumberLists
from untaught.tables.parse.words import quoted, such_as
from untaught.tables.table import Column, ColumnSpec

Scan = Numerals | Stamps | Spellings | Texts | LabelLists | NumberLists

# Enough to show a spelling, and quick to read in any table
TOP_ROWS = 1000
TOP_COLUMNS = 200


@dataclass(frozen=True)
class Parsed:
    """A column that has been read. The counts are of all rows, even where `values` are those of a sample."""

    spec: ColumnSpec
    values: pl.Series
    remarks: tuple[str, ...]
    n_read: int
    n_missing: int
    n_unread: int
    first_unread: str

    def note(self, reason: str, *more: str) -> str:
        """Why the column has its role, and all that was guessed or left out."""
        missing = f"Missing in {self.n_missing:,} of the rows." if self.n_missing else ""
        rest = (*self.remarks, *more, missing)
        return joined((reason, *rest)) if any(rest) else reason


def scan(columns: Sequence[tuple[pl.Series, ColumnSpec]]) -> list[Scan]:
    """Each column's cells, looked at for its role."""
    numerals = to_numerals([cells for cells, spec in columns if spec.written_as == "number"])
    scanners: dict[str, Callable[[pl.Series, ColumnSpec], Scan]] = {
        "number": lambda cells, _: numerals[cells.name],
        "date": lambda cells, _: scan_dates(cells),
        "category": lambda cells, _: Spellings.of(cells),
        "text": lambda cells, _: Texts.of(cells),
        "set": lambda cells, spec: LabelLists.of(cells, spec.delimiter),
        "vector": lambda cells, _: NumberLists.of(cells),
    }
    return [scanners[spec.written_as](cells, spec) for cells, spec in columns]


def convert(scanned: Scan, spec: ColumnSpec) -> Column:
    """The values, as `spec` says to read them. Its rare values that the cells hold are known by their hashes."""
    match scanned:
        case Numerals():
            values = numbers.convert(scanned, spec)
            return Column(with_rare_stand_in(spec, values), values)
        case Stamps():
            values = dates.convert(scanned, spec)
        case Spellings() if spec.places:
            spec = steps.completed(spec, scanned.counts)
            values = steps.convert(scanned, spec.levels)
        case Spellings():
            spec = with_rare_levels(spec, scanned.counts)
            values = labels.convert(scanned, spec.levels)
        case Texts():
            values = scanned.cells
        case LabelLists():
            spec = with_rare_levels(spec, scanned.labels.counts)
            values = sets.convert(scanned, spec)
        case NumberLists():
            values = vectors.convert(scanned, spec)
    return Column(spec, values.alias(spec.name))


@dataclass(frozen=True)
class ColumnParser:
    """Reads the columns of some records. The `witnesses` among them show how the file spells numbers and dates.

    Where they leave a doubt, the tops of the other columns are asked too, whether those are used or not.
    """

    records: Records
    options: ReadOptions
    witnesses: Sequence[Scan] = ()

    def parse(self, scanned: Scan, earlier: ColumnSpec | None = None) -> Parsed:
        """Settle and convert. `earlier` is how an earlier file's column was read."""
        name = scanned.cells.name
        evidence = self.evidence(scanned)
        match scanned:
            case Numerals():
                mark = self._decimal_mark or (self._mark_in_tops if numbers.is_open(evidence) else "")
                clues = numbers.DecimalClues(self.options.decimal, mark, self.records)
                spec, found = numbers.settle(name, evidence, clues, earlier)
            case Stamps():
                order = self._date_order or (self._order_in_tops if dates.is_open(evidence) else "")
                spec, found = dates.settle(name, evidence, self.options.dates, order, earlier)
            case Spellings() if earlier and earlier.places:
                spec, found = steps.settle(name, evidence, earlier)
            case Spellings():
                spec, found = labels.settle(name, evidence, earlier)
            case Texts():
                spec, found = labels.settle_text(name, evidence, earlier)
            case LabelLists():
                spec, found = sets.settle(evidence, earlier or ColumnSpec(name, "set", "", delimiter=scanned.delimiter))
            case NumberLists():
                spec, found = vectors.settle(name, evidence, earlier)
        remarks = found.remarks
        cell = ""
        if n_unread := evidence.total(found.unread):
            row, cell = evidence.first(*found.unread)
            remark = Message(
                "{cells} that cannot be read{example} taken as missing.{where}",
                cells=counted(n_unread, "cell"),
                example=such_as(quoted(cell)),
                where=Example(" The first is in row {row:,}.", row=row + 1),
            )
            remarks += (remark,)
        column = convert(scanned, spec)
        return Parsed(column.spec, column.values, remarks, found.n_read, evidence.n_rows - found.n_read, n_unread, cell)

    def evidence(self, scanned: Scan) -> Evidence:
        """That of all rows, where the records are a sample."""
        if isinstance(self.records, SampledRecords):
            return self.records.evidence.get((scanned.cells.name, type(scanned))) or scanned.evidence
        return scanned.evidence

    @cached_property
    def _decimal_mark(self) -> str:
        return numbers.table_mark(list(self._shown_by(Numerals)))

    @cached_property
    def _date_order(self) -> str:
        return dates.table_order(self._shown_by(Stamps))

    @cached_property
    def _mark_in_tops(self) -> str:
        tops = filter(numbers.are_numbers, to_numerals(self._tops()).values())
        return numbers.table_mark([*self._shown_by(Numerals), *(each.evidence for each in tops)])

    @cached_property
    def _order_in_tops(self) -> str:
        tops = (scan_dates(each).evidence for each in self._tops())
        dated = (seen for seen in tops if seen.counts[STRAY] <= numbers.FEW_STRAYS * seen.counts[READ])
        return dates.table_order([*self._shown_by(Stamps), *dated])

    def _tops(self) -> list[pl.Series]:
        return [own for own in self.records.cells[:TOP_ROWS, :TOP_COLUMNS] if own.dtype == pl.String]

    def _shown_by(self, kind: type) -> Iterable[Evidence]:
        return (self.evidence(each) for each in self.witnesses if isinstance(each, kind))
