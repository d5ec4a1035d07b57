"""The first pass over a large file: its rows are counted and checked, and a uniform sample of them is drawn."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Indices
from untaught.core.errors import InputError, OptionError
from untaught.core.progress import RowCount, stage
from untaught.stream.drawn import Drawn
from untaught.stream.lease import Lease
from untaught.stream.parts import in_parts, some_of
from untaught.stream.values import PlainTypes, RecordsInParts
from untaught.stream.visiting import Parts, itself
from untaught.tables.formats.chunks import Batch, Piece, Reader
from untaught.tables.formats.scan import FileScan, OtherForm, Tracker, bulk_of, scan_files
from untaught.tables.formats.sources import read_records
from untaught.tables.grid import Records
from untaught.tables.hints import match_names
from untaught.tables.options import ReadOptions
from untaught.tables.row_filter import RowFilter
from untaught.tables.table import ColumnSpec, Table

SPARE = 1.25  # the number of rows is only an estimate yet, so a few more are drawn than are needed
WITNESSES = 2
MOST_SOUGHT = 5000


@dataclass(frozen=True)
class FirstPass:
    """A large table: a `sample` in the file's order, the sample's `rows` counted from 0, and its `pieces`.

    No piece is empty. `top` are the table's first rows.
    """

    sample: Records
    rows: Indices
    top: pl.DataFrame
    reader: Reader
    pieces: Parts[tuple[Piece, bool]]  # each with whether it is plain
    lease: Lease
    narrowed: tuple[Parts[Indices], ...] = ()  # the places of the rows that are kept, in turn

    @property
    def cells(self) -> Parts[pl.DataFrame]:
        """All rows, as they were read."""
        return reduce(some_of, self.narrowed, self.pieces.then(partial(_cells, self.reader)))

    @property
    def lines(self) -> Parts[pl.DataFrame]:
        """`cells`, for writing CSV alone: a part may hold the finished lines instead."""
        return reduce(some_of, self.narrowed, self.pieces.then(self.reader.for_csv))

    @property
    def is_all(self) -> bool:
        """Whether the sample is the whole table."""
        return len(self.rows) == self.cells.n_rows

    def read(
        self, options: ReadOptions, work: Callable[..., Any], stage: str, earlier: Sequence[ColumnSpec] = ()
    ) -> tuple[Table, Parts[Any]]:
        """`RecordsInParts.read`, whose results are kept."""
        keep = partial(self.lease.keep, name=stage)
        return RecordsInParts(self.sample, self._records, keep).read(options, work, earlier)

    def _records(self, plain: PlainTypes) -> Parts[Records]:
        cells = self.pieces.then(partial(self.reader.with_numbers, plain))
        return cells.then(partial(_as_records, replace(self.sample, cells=pl.DataFrame())))


@dataclass(frozen=True)
class _Sighting:
    """What one piece held. `odd` are, by column, rows that differ from a top in which that column never varies."""

    batch: Batch  # without its cells
    starts_file: bool
    n_rows: int
    drawn: Drawn
    odd: Mapping[str, Drawn]


def needs_streaming(source: Any, options: ReadOptions, scheduler: str | None) -> bool:
    """Whether to read in pieces: the source is large, or a cluster's workers are to read it."""
    bulk = bulk_of(source, options)
    if bulk is None and scheduler is not None:
        if isinstance(source, str | PathLike) and not Path(source).is_dir():
            read_records(source, options)  # if it cannot be read at all, that is the thing to say
        raise OptionError(
            "{scheduler} takes a CSV or Parquet file, or a folder of them, that the workers can read; "
            "and no {transpose}. Save the table so, or leave out {scheduler}."
        )
    return bulk is not None and (bulk.is_large or scheduler is not None)


def first_pass_over(
    source: Any,
    options: ReadOptions,
    *,
    seed: int,
    scheduler: str | None = None,
    expected: Collection[str] = (),
    sought: Collection[str] = (),
    other_form: OtherForm | None = None,
) -> FirstPass:
    """Read a CSV or Parquet file, or a folder of them. The sample depends on the `seed`, and not on who reads it.

    A column that the sample shows as constant, and is not, gets a few rows more that say so. A `sought` column that
    is nearly all blank, as a few known labels are, gets its filled rows. Of a small file, all rows are the sample.
    """
    lease = Lease(scheduler)
    scan = scan_files(source, options, expected, other_form)
    pieces = _pieces(scan, lease)
    reader = scan.reader
    bulk = scan.bulk
    size = bulk.n_sampled if bulk.is_large else sys.maxsize
    chance = SPARE * size / bulk.n_rows
    keep = None
    if options.where is not None:
        first_rows = reader(next(scan.pieces())).cells
        keep = RowFilter.of(options.where, replace(scan.files[0].top, cells=first_rows), options)
        reader = replace(reader, keep=keep)
        chance = 1.0  # there is no telling how many rows will be left
    top = scan.files[0].top.cells
    usual = {
        column.name: (column.first(), WITNESSES)
        for column in top
        if not column.dtype.is_nested() and column.n_unique() == 1
    }
    sought = match_names(sought, top.columns).values()
    usual |= dict.fromkeys(sought, (None, MOST_SOUGHT))
    usual |= {name: (value, WITNESSES) for name, value in scan.files[0].origin.tags.items() if name not in top.columns}

    tracker = Tracker()
    sizes = []
    plain = []
    n_left_out = 0
    drawn = []
    odd = {name: [] for name in usual}
    with stage("Reading", RowCount(bulk.n_rows)) as advance:
        look = partial(_look, reader, usual, chance, size, seed)
        for seen in pieces.map(look, range(len(pieces))):
            if not isinstance(seen, _Sighting):
                reader(seen, 0 if seen.starts else tracker.n_lines)  # fails again, now with the right line
                raise InputError(f'"{seen.origin.name}" could not be read by a worker. Check that each can open it.')
            first = sum(sizes)
            drawn.append(seen.drawn.below(first))
            for name, own in seen.odd.items():
                if sum(map(len, odd[name])) <= usual[name][1]:
                    odd[name].append(own.below(first))
            if sum(map(len, drawn)) > 2 * size:
                drawn = [Drawn.joined(drawn).lowest(size).compacted()]
            tracker.add(seen.batch, seen.starts_file)
            sizes.append(seen.n_rows)
            plain.append(seen.batch.is_plain)
            n_left_out += seen.batch.n_left_out
            advance(seen.n_rows + seen.batch.n_left_out)
    if keep:
        scan = replace(scan, notes=(*scan.notes, keep.note(sum(sizes), sum(sizes) + n_left_out)))
    sample = _with_witnesses(Drawn.joined(drawn).lowest(size), odd, sought)
    filled = replace(pieces, sources=list(compress(pieces.sources, sizes)), known_sizes=list(filter(None, sizes)))
    marks = in_parts([partial(itself, mark) for mark in compress(plain, sizes)], lease.client)
    marked = lease.covering(filled.beside(marks))
    return FirstPass(scan.records(sample.cells, tracker), sample.rows, top, reader, marked, lease)


def _pieces(scan: FileScan, lease: Lease) -> Parts[Piece]:
    if not any(file.must_be_unpacked for file in scan.files):
        return in_parts([partial(itself, piece) for piece in scan.pieces()], lease.client)

    def unpacked() -> Iterator[Piece]:
        with stage("Unpacking", sum(file.bulk.n_pieces for file in scan.files)) as advance:
            for piece in scan.pieces():
                yield piece
                advance(1)

    return lease.hold(unpacked())


def _look(
    reader: Reader, usual: Mapping[str, tuple[Any, int]], chance: float, size: int, seed: int, piece: Piece, number: int
) -> _Sighting | Piece:
    """A piece that fails comes back itself: only the caller knows how many lines are above it."""
    try:
        batch = reader(piece)
    except InputError:
        return piece
    cells = batch.cells
    every = Drawn(cells, np.arange(cells.height), np.random.default_rng([seed, number]).random(cells.height))
    odd = {}
    for name, (value, most) in usual.items():
        column = cells.get_column(name)
        differs = column.is_not_null() if value is None else column != pl.Series([value]).cast(column.dtype)
        if len(rows := differs.arg_true().head(most + 1).to_numpy()):
            are_too_many = len(rows) > MOST_SOUGHT  # then only their number matters
            odd[name] = replace(every[rows], cells=pl.DataFrame()) if are_too_many else every[rows].compacted()
    drawn = every[np.flatnonzero(every.keys < chance)].lowest(size).compacted()
    return _Sighting(replace(batch, cells=pl.DataFrame()), piece.starts, cells.height, drawn, odd)


def _with_witnesses(sample: Drawn, odd: Mapping[str, list[Drawn]], sought: Collection[str]) -> Drawn:
    added = []
    for name, found in odd.items():
        if found and name in sought:
            added += found if sum(map(len, found)) <= MOST_SOUGHT else []
        elif found and sample.cells.get_column(name).drop_nulls().n_unique() <= 1:
            added.append(Drawn.joined(found).lowest(WITNESSES))
    if not added:
        return sample
    both = Drawn.joined([sample, *added])
    return both[np.unique(both.rows, return_index=True)[1]]


def _cells(reader: Reader, marked: tuple[Piece, bool]) -> pl.DataFrame:
    return reader(marked[0]).cells


def _as_records(known: Records, cells: pl.DataFrame) -> Records:
    return replace(known, cells=cells)
