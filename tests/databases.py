"""Real databases for the tests: files, and servers on loopback that last as long as a context."""

import getpass
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from uuid import uuid4

import polars as pl
import pytest

DIALECTS = ("sqlite", "duckdb", "postgres", "mysql")
DRIVERS = {"sqlite": "sqlite3", "duckdb": "duckdb", "postgres": "psycopg", "mysql": "pymysql"}
PASSWORD = "Zq7x@Wv/3:k#p"
TYPES = {
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Decimal: "DECIMAL(12, 2)",
    pl.String: "VARCHAR(200)",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Datetime: "TIMESTAMP",
    pl.Time: "TIME",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _connect(dialect, port, name):
    driver = pytest.importorskip(DRIVERS[dialect])
    where = {"dbname": name or "postgres"} if dialect == "postgres" else {"database": name}
    return driver.connect(host="127.0.0.1", port=port, user="ana", password=PASSWORD, autocommit=True, **where)


def _commands(dialect, folder, port):
    """The one that makes the data folder, and the server."""
    if dialect == "postgres":
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not found:
            pytest.skip("PostgreSQL is not installed")
        (folder / "password").write_text(PASSWORD)
        make = [found, "-N", "-E", "UTF8", "--locale=C", "-U", "ana", "-A", "password", "--pwfile=password", "data"]
        settings = "-F", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-c", "timezone=Asia/Tokyo"
        return make, [Path(found).with_name("postgres"), "-D", "data", *settings]
    if not (found := shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin")):
        pytest.skip("MariaDB is not installed")
    (folder / "start.sql").write_text(f"GRANT ALL ON *.* TO ana@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';")
    shared = "--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M", "--skip-name-resolve"
    settings = (
        "--bind-address=127.0.0.1",
        f"--port={port}",
        f"--socket={folder}/socket",
        "--character-set-server=utf8mb4",
    )
    return ["mariadb-install-db", *shared, "--skip-test-db"], [
        found,
        *shared,
        *settings,
        f"--init-file={folder}/start.sql",
    ]


@contextmanager
def server(dialect):
    """Its port. Neither server runs as root."""
    driver = pytest.importorskip(DRIVERS[dialect])
    port = free_port()
    with TemporaryDirectory(prefix="untaught-server-") as name:
        make, serve = _commands(dialect, Path(name), port)
        how = {"cwd": name, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if getpass.getuser() == "root":
            shutil.chown(name, "nobody")
            how["user"] = "nobody"
        subprocess.run(make, check=True, **how)
        with subprocess.Popen(serve, **how) as process:
            try:
                for _ in range(1200):
                    assert process.poll() is None
                    try:
                        _connect(dialect, port, None).close()
                        break
                    except driver.OperationalError:
                        time.sleep(0.1)
                yield port
            finally:
                process.send_signal(signal.SIGQUIT)


@dataclass
class Database:
    dialect: str
    path: Path | None = None
    port: int = 0
    name: str = ""

    @property
    def source(self):
        scheme = "postgresql" if self.dialect == "postgres" else "mysql"
        return self.path or f"{scheme}://ana:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{self.name}"

    def connect(self):
        if self.dialect == "sqlite":
            return sqlite3.connect(self.path, isolation_level=None)
        if self.dialect == "duckdb":
            return pytest.importorskip("duckdb").connect(self.path)
        return _connect(self.dialect, self.port, self.name)

    def run(self, statement):
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def quoted(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, 2 * mark) + mark

    def load(self, name, frame, **types):
        """A typed table, made without the code under test."""
        types = {key: TYPES[kind.base_type()] for key, kind in frame.schema.items()} | types
        columns = ", ".join(f"{self.quoted(key)} {kind}" for key, kind in types.items())
        self.run(f"CREATE TABLE {self.quoted(name)} ({columns})")
        rows = ", ".join(f"({', '.join(map(self._literal, row))})" for row in frame.rows())
        self.run(f"INSERT INTO {self.quoted(name)} VALUES {rows}")

    def _literal(self, cell):
        if cell is None or isinstance(cell, bool | int):
            return "NULL" if cell is None else str(cell)
        text = str(cell).replace("\\", "\\\\") if self.dialect == "mysql" else str(cell)
        return "'" + text.replace("'", "''") + "'"

    def tables(self):
        if self.dialect == "sqlite":
            return {name for (name,) in self.run("SELECT name FROM sqlite_master")}
        schema = "database()" if self.dialect == "mysql" else "current_schema()"
        return {
            name
            for (name,) in self.run(f"SELECT table_name FROM information_schema.tables WHERE table_schema = {schema}")
        }


def empty(dialect, servers, folder):
    if dialect in ("sqlite", "duckdb"):
        return Database(dialect, folder / f"shop.{dialect}")
    name = f"shop_{uuid4().hex}"
    Database(dialect, port=servers(dialect)).run(f"CREATE DATABASE {name}")
    return Database(dialect, port=servers(dialect), name=name)
