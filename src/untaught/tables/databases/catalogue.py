"""A database's tables by name. A name that a user gives is looked up or quoted, and never run."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from typing import Any

from untaught.core.errors import InputError, OptionError, unknown_name
from untaught.core.wording import listed
from untaught.tables.databases.address import package_of

Name = tuple[str, ...]  # a table's, after its schema's if it needs that

# Each table's schema and name, and whether the name alone finds it. An empty schema has a row with no name.
TABLES = {
    "sqlite": """
        SELECT 'main', name, 1 FROM sqlite_master WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'
        UNION ALL SELECT 'temp', name, 1 FROM sqlite_temp_master WHERE type IN ('table', 'view')""",
    "duckdb": """
        SELECT schema_name, table_name, schema_name = current_schema() OR catalog_name = 'temp'
        FROM information_schema.schemata
        LEFT JOIN information_schema.tables ON table_catalog = catalog_name AND table_schema = schema_name
        WHERE catalog_name IN (current_database(), 'temp')""",
    "postgres": """
        SELECT nspname, relname, pg_table_is_visible(pg_class.oid) FROM pg_namespace
        LEFT JOIN pg_class ON relnamespace = pg_namespace.oid AND relkind IN ('r', 'v', 'm', 'p', 'f')
        WHERE nspname NOT IN ('pg_catalog', 'information_schema')""",
    "mysql": """
        SELECT schema_name, table_name, schema_name = database() FROM information_schema.schemata
        LEFT JOIN information_schema.tables ON table_schema = schema_name
        WHERE schema_name NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')""",
}
MOST_LISTED = 10


class Catalogue:
    """The tables and views that a connection can see."""

    def __init__(self, connection: Any, dialect: str) -> None:
        if dialect not in TABLES:
            raise OptionError("The tables of this kind of connection cannot be looked up. Pass {query}.")
        with _cursor(connection) as cursor:
            cursor.execute(TABLES[dialect])
            rows = as_tuples(cursor.fetchall())
            # In shop.duckdb, a schema called shop is ambiguous without the database's name before it.
            self._above = cursor.execute("SELECT current_database()").fetchall()[0] if dialect == "duckdb" else ()
        self._schemas = {schema for schema, _, _ in rows}
        self._near = {table: (table,) for _, table, is_near in rows if table and is_near}
        self._all = {
            f"{schema}.{table}": (*self._above, schema, table) for schema, table, _ in rows if table
        } | self._near
        if dialect == "mysql" and self._near:  # whose other schemas are the server's other databases
            rows = [row for row in rows if row[2]]
        self._shown = sorted(table if is_near else f"{schema}.{table}" for schema, table, is_near in rows if table)

    def find(self, given: str | None) -> Name:
        """The table of this name, in any case if that leaves only one; with no name, the only table there is."""
        if not self._shown:
            raise InputError("The database has no tables.")
        if given is None and len(self._shown) > 1:
            names = [f'"{name}"' for name in self._shown[:MOST_LISTED]]
            names += [f"{len(self._shown) - MOST_LISTED:,} more"] * (len(self._shown) > MOST_LISTED)
            raise OptionError("The database has {names}. Name one with {table}, or pass {query}.", names=listed(names))
        given = self._shown[0] if given is None else given
        alike = [given] if given in self._all else [name for name in self._all if name.casefold() == given.casefold()]
        if len(alike) != 1:
            raise unknown_name("table", given, self._shown)
        return self._all[alike[0]]

    def new(self, given: str) -> Name:
        """A name that no table has. What comes before a dot is a schema, if there is such a schema."""
        if given.casefold() in map(str.casefold, self._all):
            raise OptionError(
                'There is already a table "{name}", and none is ever replaced. Give {write_table} a new name.',
                name=given,
            )
        schema, _, table = given.partition(".")
        return (*self._above, schema, table) if table and schema in self._schemas else (given,)


def quoted(name: Name, dialect: str) -> str:
    """
    >>> print(quoted(("sales", 'a"b'), "postgres"), quoted(("a`b",), "mysql"))
    "sales"."a""b" `a``b`
    """
    mark = "`" if dialect == "mysql" else '"'
    return ".".join(mark + part.replace(mark, 2 * mark) + mark for part in name)


def plain_cursor(connection: Any, name: str = "") -> Any:
    """One whose rows are tuples, whatever the connection's are. With a `name`, they stay on the server until asked."""
    match package_of(connection):
        case "psycopg":
            from psycopg.rows import tuple_row

            return connection.cursor(name, row_factory=tuple_row)
        case "pymysql":
            from pymysql.cursors import Cursor, SSCursor

            return connection.cursor(SSCursor if name else Cursor)
        case "psycopg2":
            return connection.cursor(name or None, withhold=bool(name) and connection.autocommit)
        case "sqlite3":
            cursor = connection.cursor()
            cursor.row_factory = None
            return cursor
    return connection.cursor()


def as_tuples(rows: Sequence[Any]) -> Sequence[Any]:
    """Another driver's connection may have been told to give dicts."""
    return [tuple(row.values()) for row in rows] if rows and isinstance(rows[0], Mapping) else rows


def undone(connection: Any) -> Any:
    """A context that leaves a PostgreSQL connection in the state that it had, even after an error."""
    return connection.transaction(force_rollback=True) if package_of(connection) == "psycopg" else nullcontext()


@contextmanager
def _cursor(connection: Any) -> Generator[Any]:
    if package_of(connection) == "duckdb":  # whose cursor is another connection, without the temporary tables
        yield connection
        return
    with undone(connection), closing(plain_cursor(connection)) as cursor:
        yield cursor
