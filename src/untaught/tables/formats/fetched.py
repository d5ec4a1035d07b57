"""A database's rows, fetched once. Every later pass reads this copy, so all see the same rows and none holds a lock."""

import os
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from untaught.core.errors import InputError, OptionError
from untaught.core.progress import stage
from untaught.core.spill import spill_file
from untaught.tables.databases.address import Address, address_of
from untaught.tables.databases.batches import batches, require_reading
from untaught.tables.databases.catalogue import Catalogue, quoted
from untaught.tables.databases.drivers import connected, explained
from untaught.tables.formats.chunks import Batch, ColumnarPiece, Opened, Piece, Reader
from untaught.tables.formats.columnar import MOST_DIGITS
from untaught.tables.formats.frames import from_frame
from untaught.tables.formats.glance import Bulk
from untaught.tables.formats.scan import TOP_RECORDS, File, FileScan
from untaught.tables.grid import Records
from untaught.tables.limits import require_size
from untaught.tables.options import FOR_DATABASES, FOR_FILES, ReadOptions


class Fetched:
    """Compressed batches: in memory until they make a large table, and from then on in a file without a name."""

    def __init__(self, address: Address, name: str, frames: Iterable[pl.DataFrame]) -> None:
        self.address = address
        self.name = name
        self.bulk = Bulk()
        self._batches: list[tuple[int, int, Callable[[], Any]]] = []  # where each starts and stops, and its bytes
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        spill = None
        types = pl.DataFrame()
        n_digits = Counter[str]()  # by column of decimals, the most before the point
        for frame in frames:
            start = int(self.bulk.n_rows)
            packed = np.frombuffer(frame.write_ipc_stream(None, compression="zstd").getvalue(), np.uint8)
            self.bulk += Bulk(len(packed), frame.height, frame.height * frame.width)
            if spill is None and frame.height and self.bulk.is_large:
                spill = stack.enter_context(spill_file())
            self._batches.append((start, start + frame.height, spill(packed) if spill else partial(np.asarray, packed)))
            types = pl.concat([types, frame.clear()], how="diagonal_relaxed")
            n_digits |= Counter(
                {own.name: len(f"{own.abs().max() or 0:.0f}") for own in frame if own.dtype.is_decimal()}
            )
        if not self.bulk.n_rows:
            raise InputError("The table has no rows.")
        self._types = types.schema
        for name, kind in types.schema.items():  # one batch's large numbers may not fit beside another's decimals
            if isinstance(kind, pl.Decimal) and n_digits[name] + kind.scale > MOST_DIGITS:
                self._types[name] = pl.String()

    def records(self, start: int = 0, stop: int | None = None) -> Records:
        """The rows from `start` to `stop`, or all."""
        stop = int(self.bulk.n_rows) if stop is None else stop
        require_size(stop - start, len(self._types))
        frames = (
            pl.read_ipc_stream(load().tobytes())[max(start - first, 0) : stop - first].cast(self._types)
            for first, last, load in self._batches
            if first < stop and last > start
        )
        return from_frame(pl.concat(frames, rechunk=True))

    def scan(self) -> FileScan:
        """In the pieces that a Parquet file of these rows would have."""
        top = self.records(stop=TOP_RECORDS)
        file = _FetchedFile(Opened(Path(), self.name, 0, 0), self.bulk, top, rows=self)
        return FileScan((file,), Reader(top.cells.schema), top.notes)


@dataclass(frozen=True)
class _FetchedPiece(ColumnarPiece):
    rows: Fetched

    def read(self, lines_above: int = 0) -> Batch:
        return Batch(self.rows.records(self.start, self.stop).cells, self.stop - self.start)


@dataclass(frozen=True, kw_only=True)
class _FetchedFile(File):
    rows: Fetched

    def pieces(self) -> Iterator[Piece]:
        return (_FetchedPiece(**vars(piece), rows=self.rows) for piece in super().pieces())


def fetched(source: Any, options: ReadOptions) -> Any:
    """The rows of a database; any other source as it is."""
    if (address := address_of(source)) is None:
        is_missing = isinstance(source, str | Path) and not os.path.lexists(source)  # then that is the thing to say
        if not (is_missing or isinstance(source, Fetched)):
            options.refuse(FOR_DATABASES, "anything but a database")
        return source
    if address.table is not None:
        options.refuse(FOR_DATABASES, "a table that is named after a #")
    options.refuse(FOR_FILES, "a database")
    name = ""
    query = options.query
    if address.is_relation:
        options.refuse(FOR_DATABASES, "a DuckDB relation")
    elif query is not None:
        if options.table is not None:
            raise OptionError("{table} and {query} both say which rows to read. Keep one.")
        require_reading(query)
    with stage("Fetching the rows"), explained(address, "The database cannot be read"), connected(address) as opened:
        if query is None and not address.is_relation:
            table = Catalogue(opened, address.dialect).find(address.table or options.table)
            name = f"{address.name}#" * bool(address.name) + ".".join(table[-2:])
            query = f"SELECT * FROM {quoted(table, address.dialect)}"
        with closing(batches(opened, query)) as frames:
            return Fetched(address, name, frames)
