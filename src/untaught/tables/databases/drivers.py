"""Opening each kind of database, and its errors in plain words."""

import os
import socket
import sqlite3
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from polars.exceptions import PanicException

from untaught.core.errors import InputError
from untaught.core.extras import require_extra
from untaught.core.wording import clipped
from untaught.tables.databases.address import Address, package_of

CONNECT_SECONDS = 5
# A peer that has gone without a word is noticed after 4 + 2 * 3 seconds. A slow query is not cut short.
KEEPALIVE = {"TCP_KEEPIDLE": 4, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}
DUCKDB_MEMORY = "800MB"  # by default, its cache of a file takes up to 80% of the machine's
MYSQL_PARAMETERS = {"user", "password", "host", "port", "database", "unix_socket", "ssl_ca", "ssl_cert", "ssl_key"}


@contextmanager
def connected(address: Address, *, writes: bool = False) -> Generator[Any]:
    """A driver's connection, read-only unless it `writes`. One that the caller opened is left open, and as it is."""
    with ExitStack() as stack:
        given = address.connection
        if given is None:
            opened = stack.enter_context(closing(_OPENERS[address.dialect](address, writes)))
            if address.dialect == "mysql":
                stack.callback(_abandon_rows, opened)
            yield opened
        elif package_of(given) == "sqlalchemy":
            lent = stack.enter_context(given.connect()) if given is given.engine else given
            yield lent.connection.driver_connection
        else:
            yield given


@contextmanager
def explained(address: Address, failure: str) -> Generator[None]:
    """A driver's error as an `InputError`, with no password and no link to the original, which may hold one."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (Exception, PanicException) as error:  # the drivers' errors have no common base
        said = error.args[-1] if error.args and isinstance(error.args[0], int) else error  # MySQL's come numbered
        reason = address.masked(str(said)).strip().partition("\n")[0] or "the connection was lost"
        raise InputError(f"{failure}: {clipped(reason, 300).rstrip('.')}.") from None


def _sqlite(address: Address, writes: bool) -> Any:
    assert address.path
    return sqlite3.connect(f"{address.path.absolute().as_uri()}?mode={'rw' if writes else 'ro'}", uri=True)


def _duckdb(address: Address, writes: bool) -> Any:
    require_extra("sql", "A DuckDB file")
    import duckdb

    assert address.path
    # Attached to a database of our own, as DuckDB opens a file only once a process, with one set of settings.
    connection = duckdb.connect(config={"memory_limit": DUCKDB_MEMORY, "autoinstall_known_extensions": False})
    path = str(address.path.absolute()).replace("'", "''")
    connection.execute(f"ATTACH '{path}' {'' if writes else '(READ_ONLY)'}")
    ((name,),) = connection.execute("SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL").fetchall()
    connection.execute('USE "{}"'.format(name.replace('"', '""')))
    return connection.execute("SET enable_progress_bar = false")


def _postgres(address: Address, writes: bool) -> Any:
    require_extra("sql", "PostgreSQL")
    import psycopg.conninfo

    idle, interval, count = KEEPALIVE.values()
    settings: dict[str, Any] = {
        "connect_timeout": CONNECT_SECONDS,
        "keepalives_idle": idle,
        "keepalives_interval": interval,
        "keepalives_count": count,
        "client_encoding": "UTF8",
    }
    settings |= {"dbname" if key == "database" else key: value for key, value in address.settings.items()}
    connection = psycopg.connect(psycopg.conninfo.make_conninfo(**settings))
    connection.read_only = not writes
    return connection


def _mysql(address: Address, writes: bool) -> Any:
    require_extra("sql", "MySQL")
    import pymysql

    settings: dict[str, Any] = {"password": os.getenv("MYSQL_PWD", ""), **address.settings}
    settings.pop("charset", None)  # utf8mb4 holds them all
    if settings.keys() - MYSQL_PARAMETERS:
        raise InputError(f"A MySQL URL takes only these parameters: {', '.join(sorted(MYSQL_PARAMETERS))}.")
    settings |= {"port": int(settings.get("port", 3306)), "password": settings["password"].encode()}
    if "ssl_ca" in settings:
        settings |= {"ssl_verify_cert": True, "ssl_verify_identity": True}
    connection: Any = pymysql.connect(
        **settings,
        connect_timeout=CONNECT_SECONDS,
        read_timeout=CONNECT_SECONDS,
        init_command=None if writes else "SET SESSION TRANSACTION READ ONLY",
    )
    # PyMySQL has no setting for either: its one timeout is for the greeting and for queries alike.
    connection._read_timeout = None
    for name, value in KEEPALIVE.items():
        with suppress(AttributeError, OSError):  # on other systems, and for a socket in a file
            connection._sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return connection


def _abandon_rows(connection: Any) -> None:
    """Or PyMySQL's destructors would try to read the rest of a query from the closed socket, and print that error."""
    if connection._result is not None:
        connection._result.unbuffered_active = False


_OPENERS = {"sqlite": _sqlite, "duckdb": _duckdb, "postgres": _postgres, "mysql": _mysql}
