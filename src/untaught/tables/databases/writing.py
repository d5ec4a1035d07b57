"""A new table, which appears with all of its rows or not at all."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from typing import Any
from uuid import uuid4

import polars as pl

from untaught.core.errors import InputError, OptionError
from untaught.tables.databases.address import Address, package_of
from untaught.tables.databases.catalogue import Catalogue, Name, plain_cursor, quoted
from untaught.tables.databases.drivers import connected, explained

ROWS_AT_ONCE = 20_000
POSTGRES_NAME_BYTES = 63  # it cuts a longer name short without a word
# In SQLite, PostgreSQL and MySQL. DuckDB takes its types from Arrow.
TYPES: dict[Any, tuple[str, str, str]] = {
    pl.Boolean: ("BOOLEAN", "BOOLEAN", "BOOLEAN"),
    pl.Int64: ("INTEGER", "BIGINT", "BIGINT"),
    pl.Float64: ("REAL", "DOUBLE PRECISION", "DOUBLE"),
    pl.Decimal: ("NUMERIC", "NUMERIC", "DECIMAL(65, {scale})"),
    pl.Date: ("DATE", "DATE", "DATE"),
    pl.Datetime: ("TIMESTAMP", "TIMESTAMP{zone}", "DATETIME(6)"),
    pl.Time: ("TIME", "TIME", "TIME(6)"),
    pl.Duration: ("TEXT", "INTERVAL", "TIME(6)"),
    pl.String: ("TEXT", "TEXT", "LONGTEXT CHARACTER SET utf8mb4"),
}


def new_name(address: Address, given: str) -> Name:
    """Refuse, before any work, a table that could not be written."""
    if not given.strip() or "\0" in given:
        raise OptionError("{write_table} takes the name of a new table.")
    with explained(address, "The database cannot be read"), connected(address) as connection:
        if package_of(connection) not in _WRITERS or address.is_relation:
            raise OptionError(
                "{write_table} takes a database's file or URL, or a connection of sqlite3, duckdb, psycopg or pymysql."
            )
        return Catalogue(connection, address.dialect).new(given)


def write_table(address: Address, given: str, frames: Iterable[pl.DataFrame]) -> int:
    """Write frames of one schema, and count their rows. The database itself refuses a name that is taken meanwhile."""
    name = new_name(address, given)
    heights = []

    def slices() -> Iterator[pl.DataFrame]:
        for frame in frames:
            heights.append(frame.height)
            yield from frame.iter_slices(ROWS_AT_ONCE)

    first = next(rest := slices())
    with explained(address, f'The table "{given}" was not written'), connected(address, writes=True) as connection:
        _WRITERS[package_of(connection)](connection, name, first, chain([first], rest))
    return sum(heights)


def _to_sqlite(connection: Any, name: Name, first: pl.DataFrame, frames: Iterator[pl.DataFrame]) -> None:
    """A savepoint is a transaction of its own, or a part of the caller's."""
    table = quoted(name, "sqlite")
    connection.execute("SAVEPOINT untaught")
    try:
        connection.execute(f"CREATE TABLE {table} ({_definitions(first, 'sqlite')})")
        for frame in frames:
            cells = _storable(frame).with_columns(pl.col(pl.Decimal, pl.Date, pl.Datetime, pl.Time).cast(pl.String))
            connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * first.width)})", cells.iter_rows())
    except BaseException:
        if connection.in_transaction:  # a full disk has already ended it
            connection.execute("ROLLBACK TO untaught")
        raise
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE untaught")


def _to_duckdb(connection: Any, name: Name, first: pl.DataFrame, frames: Iterator[pl.DataFrame]) -> None:
    """One statement, and so one transaction."""
    import pyarrow

    failures = []

    def arrow_batches() -> Iterator[Any]:
        try:
            yield from (batch for frame in frames for batch in frame.to_arrow().to_batches())
        except BaseException as error:  # DuckDB would pass on only its text
            failures.append(error)
            raise

    rows = pyarrow.RecordBatchReader.from_batches(first.to_arrow().schema, arrow_batches())
    view = f"untaught_{uuid4().hex}"
    connection.register(view, rows)
    try:
        connection.execute(f"CREATE TABLE {quoted(name, 'duckdb')} AS FROM {view}")
    except Exception as error:
        raise next(iter(failures), error) from None
    finally:
        connection.unregister(view)


def _to_postgres(connection: Any, name: Name, first: pl.DataFrame, frames: Iterator[pl.DataFrame]) -> None:
    for each in (*name, *first.columns):
        if len(each.encode()) > POSTGRES_NAME_BYTES:
            raise InputError(f'"{each}" is longer than the {POSTGRES_NAME_BYTES} bytes of a name in PostgreSQL.')
    table = quoted(name, "postgres")
    with connection.transaction(), connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {table} ({_definitions(first, 'postgres')})")
        with cursor.copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
            for frame in frames:
                cells = _storable(frame).with_columns(pl.col(pl.Duration).dt.to_string("iso"))
                copy.write(cells.write_csv(include_header=False, quote_style="non_numeric"))


def _to_mysql(connection: Any, name: Name, first: pl.DataFrame, frames: Iterator[pl.DataFrame]) -> None:
    """CREATE TABLE commits at once here, so the rows gather in a table that ends with the connection.

    One statement then makes the real table and fills it.
    """
    gathered = quoted((*name[:-1], f"untaught_{uuid4().hex}"), "mysql")
    insert = f"INSERT INTO {gathered.replace('%', '%%')} VALUES ({', '.join(['%s'] * first.width)})"
    with closing(plain_cursor(connection)) as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE {gathered} ({_definitions(first, 'mysql')})")
        try:
            for frame in frames:
                floats = pl.col(pl.Float64)  # it has no NaN and no infinity
                cursor.executemany(
                    insert, _storable(frame).with_columns(pl.when(floats.is_finite()).then(floats)).rows()
                )
            cursor.execute(f"CREATE TABLE {quoted(name, 'mysql')} AS SELECT * FROM {gathered}")
        finally:
            with suppress(Exception):  # the connection may be gone, and the table with it
                cursor.execute(f"DROP TEMPORARY TABLE {gathered}")


def _storable(frame: pl.DataFrame) -> pl.DataFrame:
    """Each column in one of `TYPES`."""
    columns = []
    for column in frame:
        kind = column.dtype
        if kind.is_nested():
            texts = [None if cell is None else json.dumps(cell, default=str) for cell in column.to_list()]
            column = pl.Series(column.name, texts, pl.String)
        elif kind.is_integer():
            column = column.cast(pl.Decimal(38, 0) if kind in (pl.UInt64, pl.Int128) else pl.Int64)
        elif kind.is_float() or kind.base_type() not in TYPES:
            column = column.cast(pl.Float64 if kind.is_float() else pl.String)
        columns.append(column)
    return pl.DataFrame(columns)


def _definitions(frame: pl.DataFrame, dialect: str) -> str:
    at = ("sqlite", "postgres", "mysql").index(dialect)
    definitions = []
    for name, kind in _storable(frame.clear()).schema.items():
        zone = " WITH TIME ZONE" if getattr(kind, "time_zone", None) else ""
        sql_type = TYPES[kind.base_type()][at].format(scale=getattr(kind, "scale", 0), zone=zone)
        definitions.append(f"{quoted((name,), dialect)} {sql_type}")
    return ", ".join(definitions)


_WRITERS = {"sqlite3": _to_sqlite, "duckdb": _to_duckdb, "psycopg": _to_postgres, "pymysql": _to_mysql}
