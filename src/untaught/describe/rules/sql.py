"""The rules as a CASE expression on typed columns.

It is written in the SQL that SQLite, DuckDB and PostgreSQL share, and sqlglot turns that into any other dialect.
"""

from collections.abc import Mapping, Sequence

from untaught.core.wording import clipped, listed, printable
from untaught.describe.rules.conditions import Clause
from untaught.describe.rules.sql_columns import SqlColumn, as_text, quoted, sql_column
from untaught.tables.table import Table

EXACT = "For every row's exact answer, use untaught apply --write-table."
TESTED = ("sqlite", "duckdb", "postgres", "mysql")
ALIASES = {"postgresql": "postgres", "mariadb": "mysql"}


def case_expression(
    rules: Mapping[int, Sequence[Clause]], table: Table, remarks: Sequence[str], dialect: str | None
) -> tuple[str, list[str]]:
    """The text, and what a reader must know before using it. A row that no rule fits gets NULL.

    The columns of `table` are plain ones.
    """
    dialect = ALIASES.get(dialect or "", dialect)
    names = dict.fromkeys(each.spec.name for clauses in rules.values() for clause in clauses for each in clause)
    columns = {name: sql_column(table.column(name), table.cells) for name in names}
    cautions = []
    if unclean := dict.fromkeys(f'"{clipped(each.name)}"' for each in columns.values() if not each.is_plain):
        cautions.append(
            f"SQL cannot read {listed(list(unclean))} as it is spelled here: the database must hold numbers, dates "
            "and times in columns of those types."
        )
    units = [f'"{clipped(each.name)}" is {each.unit}.' for each in columns.values() if each.unit]
    unreadable = _unreadable(list(columns.values()), dialect)
    comments = [*remarks, EXACT, _engines(dialect), *cautions, *units]
    comments += ["The first case gives NULL where a column is missing, or holds something else."] * bool(unreadable)

    cases = [("OR", unreadable, "NULL")]
    for number, clauses in rules.items():
        cases += [("AND", [columns[each.spec.name].test(each) for each in clause], str(number)) for clause in clauses]
    lines = [*(f"-- {printable(' '.join(comment.split()))}" for comment in comments), "CASE"]
    for joint, tests, answer in cases:
        if tests:
            together = f"\n{joint:>6} ".join(_translated(test, dialect) for test in tests)
            lines.append(f"  WHEN {together}\n    THEN {answer}")
    return "\n".join([*lines, "END", ""]), cautions


def _engines(dialect: str | None) -> str:
    if dialect is None:
        return "For typed columns in SQLite, DuckDB and PostgreSQL. For another database, pass --dialect."
    return f"For typed columns in {dialect}" + ("." if dialect in TESTED else ", where this has not been tested.")


def _unreadable(columns: Sequence[SqlColumn], dialect: str | None) -> list[str]:
    """Tests for rows that would get a wrong answer and no error.

    SQLite takes the quoted name of a missing column for a string, and MySQL takes every quoted name so. The first gives
    NULL by these tests, and the second refuses their cast to TEXT.
    """
    tests = [test for column in columns for test in column.unreadable]
    if dialect in (None, "sqlite"):
        tests += [f"{as_text(column.name)} = {quoted(column.name)}" for column in columns if not column.holds_its_name]
    return list(dict.fromkeys(tests))


def _translated(test: str, dialect: str | None) -> str:
    if dialect is None:
        return test
    from sqlglot import exp, parse_one

    tree = parse_one(test, read="postgres")
    if dialect == "mysql":  # whose usual collations take é for e
        for cast in [each for each in tree.find_all(exp.Cast) if each.is_type("text")]:
            exact = f"(CONVERT({cast.this.sql('mysql')} USING utf8mb4) COLLATE utf8mb4_bin)"
            cast.replace(exp.Var(this=exact))
    return tree.sql(dialect)
