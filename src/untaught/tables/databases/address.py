"""Where a database is: in a file, at a URL, or behind a connection that the caller has opened."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from untaught.core.errors import InputError
from untaught.core.urls import is_url, without_passwords

FILE_MARKS = {"sqlite": rb"SQLite format 3\0", "duckdb": rb"(?s).{8}DUCK..\0{6}"}
# By a URL's scheme, or by the package of a connection's class.
DIALECTS = {
    "sqlite": "sqlite",
    "sqlite3": "sqlite",
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
    "psycopg": "postgres",
    "psycopg2": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "pymysql": "mysql",
    "mysqldb": "mysql",
}
# The password ends at the last @, so that no part of one that was not percent-encoded passes for the host.
SERVER = re.compile(
    r"(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?:\[(?P<ipv6>[\w:.%]+)\]|(?P<host>[^:/]*))(?::(?P<port>\d{1,5}))?(?:/(?P<database>.*))?"
)
PARAMETERS = re.compile(r"\?(?=[\w-]+=)")


@dataclass(frozen=True)
class Address:
    """A `dialect`, which is empty for an unknown driver, and one of a `path`, `settings` and a `connection`.

    The `name` may be shown. A `table` is one that was named after a #, as in shop.db#customers.
    """

    dialect: str
    name: str = ""
    path: Path | None = None
    table: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    connection: Any = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A result that is pickled takes no password or connection along."""
        return Address, (self.dialect, self.name)

    @property
    def is_relation(self) -> bool:
        """Whether the `connection` is a DuckDB relation, which is its own query."""
        return hasattr(type(self.connection), "sql_query")

    def masked(self, message: str) -> str:
        """With stars for a password. Stars inside a word, or in the place of the user's name, would give it away."""
        for key, value in self.settings.items():
            whole = rf"(?<!\w){re.escape(value)}(?!\w)"
            if "pass" in key.lower() and value and not re.search(whole, self.name):
                message = re.sub(whole, "***", message)
        return message


def address_of(source: Any) -> Address | None:
    """None for a source that is no database."""
    if is_url(source):
        _, mark, table = without_passwords(source).partition("#")
        return replace(_from_url(source.removesuffix(mark + table)), table=table or None)
    if isinstance(source, str | PathLike):
        given = fsdecode(source)
        file, _, table = (given, "", "") if os.path.lexists(given) else given.rpartition("#")
        path = Path(file)
        return Address(dialect, path.name, path, table or None) if (dialect := file_dialect(path)) else None
    kind = type(source)
    if package_of(source) == "sqlalchemy" and hasattr(source, "engine"):
        return Address(DIALECTS.get(source.dialect.name, ""), connection=source)
    if hasattr(kind, "cursor") or hasattr(kind, "sql_query"):  # PEP 249's connections, and DuckDB's relations
        return Address(DIALECTS.get(package_of(source), ""), connection=source)
    return None


def package_of(thing: Any) -> str:
    """That of its class, or of the driver's class from which that derives."""
    packages = [kind.__module__.partition(".")[0].strip("_").lower() for kind in type(thing).__mro__]
    return next((package for package in packages if package in DIALECTS), packages[0])


def file_dialect(path: Path) -> str:
    """By a file's first bytes; empty for any other file. A pipe is left unread."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(32)
            return next((dialect for dialect, mark in FILE_MARKS.items() if re.match(mark, start)), "")
    return ""


def _from_url(url: str) -> Address:
    scheme, _, rest = url.partition("://")
    dialect = DIALECTS.get(scheme.partition("+")[0].lower())  # SQLAlchemy's URLs name a driver after a plus
    if dialect is None:
        raise InputError(
            f"A URL that starts with {scheme}:// is not read. Name a file, or a database at postgresql:// or mysql://."
        )
    rest, parameters, *_ = *PARAMETERS.split(rest, maxsplit=1), ""
    if dialect in FILE_MARKS:
        path = Path(rest.removeprefix("/"))
        if file_dialect(path) != dialect:
            raise InputError(f'There is no {scheme} database "{path}". Check the name and the folder.')
        return Address(dialect, path.name, path)
    parts = SERVER.fullmatch(rest)
    if parts is None or re.search(r"(?i)(?:^|&)(?!user=|\w*pass\w*=)[^&]*@", parameters):
        raise InputError(
            f"The URL must look like {scheme}://USER:PASSWORD@HOST:PORT/DATABASE. In a password, write ? as %3F."
        )
    settings = {"host" if key == "ipv6" else key: unquote(value) for key, value in parts.groupdict().items() if value}
    pairs = (pair.partition("=") for pair in parameters.split("&") if pair)
    settings |= {key: unquote(value) for key, _, value in pairs}
    return Address(dialect, without_passwords(url), settings=settings)
