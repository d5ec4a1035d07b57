"""The values of a table in pieces, each as it would be if the table were read whole.

A sample gives the roles, and a first guess at how each column is spelled. Every piece is read by that guess, and hands
in its evidence. The sum of it settles the spelling as for a whole table. Only if the guess was wrong are the pieces
read again.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from operator import itemgetter
from typing import Any

import polars as pl

from untaught.core.errors import InputError
from untaught.stream.visiting import Parts, itself
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.parse.columns import convert
from untaught.tables.parse.evidence import Evidence, SampledRecords
from untaught.tables.parse.labels import Spellings
from untaught.tables.parse.numerals import COMMA, POINT, Numerals, parsed_if_plain, plain_type
from untaught.tables.read import read_table, reread, scan_used
from untaught.tables.table import Column, ColumnSpec, Table

TableEvidence = dict[tuple[str, type], Evidence]
PlainTypes = Mapping[str, Any]  # by column, what its cells may be parsed as on the way


@dataclass(frozen=True)
class RecordsInParts:
    """A table's `sample`, a way to get all its `records`, and a way to `keep` what is made of them."""

    sample: Records
    records: Callable[[PlainTypes], Parts[Records]]
    keep: Callable[[Parts[Any]], Parts[Any]] = itself

    def read(
        self,
        options: ReadOptions,
        work: Callable[[Table, Sequence[ColumnSpec]], Any],
        earlier: Sequence[ColumnSpec] = (),
    ) -> tuple[Table, Parts[Any]]:
        """The sample with the specs and notes of all rows, and `work(piece, specs)` for each piece.

        With `earlier` specs, the rows are read as `reread` does.
        """
        try:
            table = _read(self.sample, options, earlier)
        except InputError:  # the one cell that answers the question may lie outside the sample
            lenient = replace(options, decimal=options.decimal or ".", dates=options.dates or "dmy")
            table = _read(self.sample, lenient, earlier)
        plain = _plain_types(self.sample.cells, table.specs)
        while True:
            guessed = table.specs
            settled = {spec.name: spec for spec in guessed}
            specs = [settled.get(spec.name, spec) for spec in earlier or guessed]
            pieces = self.keep(self.records(plain).then(partial(_read_piece, specs, plain, work)))
            evidence = _summed(pieces.then(itemgetter(1)))
            pointed = [evidence[name, Numerals] for name, dtype in plain.items() if dtype == pl.Float64]
            plain = {}
            if any(COMMA in seen for seen in pointed):
                continue  # both marks are there, and parsing on the way has left the points uncounted
            for seen in pointed:
                seen.counts[POINT] += 1
            known = {each.name: getattr(self.sample, each.name) for each in fields(Records)}
            table = _read(SampledRecords(**known, evidence=evidence), options, earlier)
            if all(_read_alike(*pair, evidence) for pair in zip(guessed, table.specs, strict=True)):
                return table, pieces.then(itemgetter(0))


def values_alone(piece: Table, specs: Sequence[ColumnSpec], shown: Collection[str] = ()) -> Table:
    """A piece that is worth keeping: the used columns' values, the `shown` columns, and none of the other cells."""
    extra = [Column(spec, piece.cells[spec.name]) for spec in specs if spec.role == "ignored" and spec.name in shown]
    return Table(pl.repeat(None, piece.n_rows, eager=True).to_frame(), (*piece.columns, *extra))


def _read(records: Records, options: ReadOptions, earlier: Sequence[ColumnSpec]) -> Table:
    return reread(records, earlier, options) if earlier else read_table(records, options)


def _plain_types(cells: pl.DataFrame, specs: Sequence[ColumnSpec]) -> PlainTypes:
    spelled = {name for name, dtype in cells.schema.items() if dtype == pl.String}
    numbers = [spec for spec in specs if spec.written_as == "number" and spec.name in spelled]
    types = {spec.name: plain_type(cells[spec.name]) for spec in numbers}
    # Floats need the point to be the column's mark, and whole numbers need it to have none.
    return {
        spec.name: types[spec.name] for spec in numbers if (spec.decimal == ".") == (types[spec.name] == pl.Float64)
    }


def _read_piece(
    specs: Sequence[ColumnSpec], plain: PlainTypes, work: Callable[[Table, Sequence[ColumnSpec]], Any], records: Records
) -> tuple[Any, TableEvidence]:
    parsed = records.cells.with_columns(parsed_if_plain(records.cells[name], dtype) for name, dtype in plain.items())
    scans = scan_used(replace(records, cells=parsed), specs)
    columns = tuple(map(convert, scans, (spec for spec in specs if spec.role != "ignored")))
    return work(Table(records.cells, columns), specs), {(each.cells.name, type(each)): each.evidence for each in scans}


def _summed(pieces: Parts[TableEvidence]) -> TableEvidence:
    total: TableEvidence = {}
    for own in pieces.map(itself, small=True):
        total = {key: total.get(key, Evidence()) + seen for key, seen in own.items()}
    return total


def _read_alike(guess: ColumnSpec, final: ColumnSpec, evidence: TableEvidence) -> bool:
    """Whether both give every cell the same value. A level that the sample lacked seldom changes any."""
    if replace(guess, note="", levels=()) != replace(final, note="", levels=()):
        return False
    if guess.levels == final.levels or (seen := evidence.get((final.name, Spellings))) is None:
        return guess.levels == final.levels
    spellings = Spellings.of(pl.Series(list(seen.counts), dtype=pl.String))
    return convert(spellings, guess).values.equals(convert(spellings, final).values)
