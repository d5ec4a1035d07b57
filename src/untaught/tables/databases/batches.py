"""The rows of a query, a batch at a time, with the types that a Parquet file of them would have."""

import json
import re
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import polars as pl

from untaught.core.errors import OptionError
from untaught.tables import limits
from untaught.tables.databases.address import DIALECTS, package_of
from untaught.tables.databases.catalogue import as_tuples, plain_cursor, undone
from untaught.tables.hints import distinct_names
from untaught.tables.parse.labels import as_strings, has_endless_dates

READS = re.compile(r"(?is)(?:\s|\(|--[^\n]*\n|/\*.*?\*/)*+(?:select|with|values|table|from|pivot|unpivot)\b")
FIRST_ROWS = 200  # their size says how many make a batch
BATCH_SHARE = 0.25  # of a piece: as Python's objects, cells take ten times the room
NATIVE = (bool, int, float, str, Decimal, date, datetime, time, timedelta)


def require_reading(query: str) -> None:
    """A caller's connection cannot be made read-only, so a statement of another kind is not even sent."""
    if not READS.match(query):
        raise OptionError("{query} takes a query that reads rows, such as SELECT * FROM customers.")


def batches(connection: Any, query: str | None) -> Generator[pl.DataFrame]:
    """A column's type may differ between batches. A DuckDB relation takes no `query`."""
    if package_of(connection) == "duckdb":
        if query is not None:  # it takes no query while the caller has half fetched another
            connection.execute("SELECT 1").fetchall()
        yield from _from_duckdb(connection if query is None else connection.sql(query))
        return
    with undone(connection), ExitStack() as stack:
        cursor = plain_cursor(connection, "untaught_rows")
        if package_of(connection) == "psycopg":
            # Or a large table starts wherever another reader has got to.
            connection.execute("SET LOCAL synchronize_seqscans = off")
            _spell_out_of_range(cursor)
        if package_of(connection) != "pymysql":  # which would first fetch all the rest
            stack.callback(cursor.close)
        cursor.execute(query)
        size = FIRST_ROWS
        while rows := as_tuples(cursor.fetchmany(size)):
            names, _ = distinct_names([column[0] for column in cursor.description])
            columns = zip(*rows, strict=True)
            columns = map(_with_clocks, columns) if DIALECTS.get(package_of(connection)) == "mysql" else columns
            batch = pl.DataFrame(dict(zip(names, map(_column, columns), strict=True)))
            row_bytes = batch.estimated_size() / batch.height + 1
            size = int(BATCH_SHARE * min(limits.PIECE_CELLS / batch.width, limits.PIECE_BYTES / row_bytes)) + 1
            yield batch


def _from_duckdb(relation: Any) -> Generator[pl.DataFrame]:
    names, _ = distinct_names(relation.columns)
    intervals = [name for name, kind in zip(names, relation.types, strict=True) if str(kind) == "INTERVAL"]
    if intervals:  # Polars has no type for months and days
        relation = relation.project(
            ", ".join(f"epoch_us(#{at})" if name in intervals else f"#{at}" for at, name in enumerate(names, 1))
        )
    for batch in relation.to_arrow_reader(int(BATCH_SHARE * limits.PIECE_CELLS) // len(names) + 1):
        frame = pl.DataFrame(batch.rename_columns(names)).cast(dict.fromkeys(intervals, pl.Duration("us")))
        frame = frame.with_columns(as_strings(column) for column in frame if has_endless_dates(column))
        yield frame.with_columns(
            pl.col(pl.Binary).bin.encode("hex"), pl.selectors.datetime(time_zone="*").dt.convert_time_zone("UTC")
        )


def _spell_out_of_range(cursor: Any) -> None:
    """PostgreSQL has the date infinity and the time 24:00, and Python has not. Such a cell comes as its text."""
    import psycopg.adapt

    class OrText(psycopg.adapt.Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            usual: Any = psycopg.adapters.get_loader(oid, self.format)
            self._load = usual(oid, context).load

        def load(self, data: Any) -> Any:
            try:
                return self._load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    for kind in "date", "timestamp", "timestamptz", "time":
        cursor.adapters.register_loader(kind, OrText)


def _with_clocks(cells: Sequence[Any]) -> Sequence[Any]:
    """MySQL's drivers give a TIME as a duration, since it may pass 24:00. Its CSV would have clock times.

    >>> _with_clocks([timedelta(hours=7.5), timedelta(hours=-30), None])
    [datetime.time(7, 30), '-30:00:00', None]
    """
    if not isinstance(next((cell for cell in cells if cell is not None), None), timedelta):
        return cells

    def clock(span: timedelta) -> time | str:
        shown = (datetime.min + abs(span)).time()
        return f"{'-' * (span.days < 0)}{abs(span) // timedelta(hours=1):02}:{shown:%M:%S}" if span.days else shown

    return [None if cell is None else clock(cell) for cell in cells]


def _column(cells: Sequence[Any]) -> pl.Series:
    """Values of one plain type keep it. Others become text, which is then read as a CSV's is.

    >>> _column([1, 2.5, None]).to_list(), _column([1, "n/a"]).to_list(), _column([b"\\x01\\xff", {"a": 1}]).to_list()
    ([1.0, 2.5, None], ['1', 'n/a'], ['01ff', '{"a": 1}'])
    """
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {int, float}:
        return pl.Series(cells, dtype=pl.Float64)
    if kinds == {Decimal}:
        cells = [cell if cell is not None and cell.is_finite() else None for cell in cells]
    if len(kinds) <= 1 and kinds <= {*NATIVE}:
        with suppress(TypeError, OverflowError, RuntimeError, pl.exceptions.PolarsError):  # of over 38 digits
            if kinds == {datetime}:
                cells = [cell.astimezone(UTC) if cell and cell.tzinfo else cell for cell in cells]
            return pl.Series(cells)
    return pl.Series([None if cell is None else _text(cell) for cell in cells], dtype=pl.String)


def _text(cell: Any) -> str:
    if isinstance(cell, bytes | memoryview):
        return cell.hex()
    return json.dumps(cell, default=_in_json, ensure_ascii=False) if isinstance(cell, list | dict) else str(cell)


def _in_json(item: Any) -> float | str:
    """In quotes, the decimals of an array would be labels."""
    return float(item) if isinstance(item, Decimal) else str(item)
