"""The options that several commands take. A command inherits just those that have an effect on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from untaught.commands.options.declaration import (
    Option,
    Options,
    by_column,
    choice,
    column,
    columns,
    count,
    number,
    number_and_name,
    path,
    switch,
    words,
)
from untaught.core.errors import require_choice
from untaught.findings.verdict import ALPHA, LEAST_ALPHA, MOST_ALPHA

if TYPE_CHECKING:
    from untaught.commands.result import Result
    from untaught.model.table_model import TableModel

DIALECTS = (
    *("sqlite", "duckdb", "postgres", "postgresql", "mysql", "mariadb"),
    *("bigquery", "databricks", "redshift", "snowflake", "spark", "trino", "tsql"),
)

Source = Annotated[
    Any,
    path(
        "CSV, Excel, Parquet, Arrow, JSON Lines, SPSS, Stata or SAS; a folder of those, texts or pictures; a "
        "database's file or URL; or - for standard input. In Python, also a pandas, Polars or Arrow table, a 2-D "
        "array, a connection or a DuckDB relation."
    ),
]
SavedModel = Annotated[
    "str | PathLike[str] | TableModel | Result",
    path("A model.untaught, or the folder of results that holds one. In Python, also a model or a result.", "MODEL"),
]


def _lowered_role(text: str) -> str:
    """The labels after a colon keep their case."""
    role, colon, labels = text.partition(":")
    return role.lower() + colon + labels


@dataclass(frozen=True, kw_only=True)
class FileOptions(Options):
    """How a file is read."""

    encoding: Annotated[str | None, Option("The file's encoding, such as cp1252.", "NAME")] = None
    separator: Annotated[str | None, Option("What separates cells: a character, or tab.", "CHAR")] = None
    decimal: Annotated[str | None, Option("The decimal mark.", ".|,")] = None
    sheet: Annotated[str | int | None, Option("A workbook's sheet, by name or by number from 1.", "NAME")] = None
    header: Annotated[int | None, Option("The row of column names, from 1; 0 for none.", "ROW", int)] = None
    table: Annotated[str | None, Option("A database's table or view.", "NAME")] = None
    query: Annotated[str | None, Option("A SELECT statement that gives the rows of a database.", "SQL")] = None
    where: Annotated[
        str | None,
        Option('Use only the rows that meet this condition in SQL, such as "age >= 30".', "EXPR", check=words),
    ] = None


@dataclass(frozen=True, kw_only=True)
class DateOptions(Options):
    """For a command that reads dates."""

    dates: Annotated[str | None, Option("The order of day, month and year.", "dmy|mdy|ymd")] = None


@dataclass(frozen=True, kw_only=True)
class LayoutOptions(DateOptions, FileOptions):
    """For a command on a table whose rows are alike."""

    transpose: Annotated[bool, switch("Compare the columns, not the rows: for genes in rows.")] = False


@dataclass(frozen=True, kw_only=True)
class StreamOptions(LayoutOptions):
    """For a command that reads a large table in parts."""

    scheduler: Annotated[
        str | None, Option("A Dask scheduler, whose workers read the file and do the work.", "ADDRESS", is_private=True)
    ] = None


@dataclass(frozen=True, kw_only=True)
class FitOptions(Options):
    """For a command that learns from its input."""

    seed: Annotated[int, count("Seed of every random choice.", least=0)] = 0
    ignore: Annotated[str | Sequence[str], columns("Leave a column out. In its name, * stands for any letters.")] = ()
    no_rows: Annotated[bool, switch("Keep individual rows out of the report and summary.")] = False


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(FitOptions):
    """For a command that learns from any number of columns."""

    use: Annotated[str | Sequence[str], columns("Use only these columns. In a name, * stands for any letters.")] = ()
    roles: Annotated[
        Mapping[str, str] | None,
        by_column(
            "Read a column as number, category, ordered, cyclic, set, vector, date, text or ignored. An order, a "
            "period or a delimiter may follow: ordered:S,M,L, cyclic:24, set:/.",
            "COL=ROLE",
            _lowered_role,
        ),
    ] = None
    weights: Annotated[
        Mapping[str, float] | None, by_column("Let a column count this many times as much.", "COL=NUMBER", float)
    ] = None


@dataclass(frozen=True, kw_only=True)
class ShowOptions(ColumnOptions):
    """For a command whose report shows rows."""

    show: Annotated[str | Sequence[str], columns("Show an ignored column, such as a name, in the report.")] = ()


@dataclass(frozen=True, kw_only=True)
class TextOptions(Options):
    """For a command that compares texts."""

    text: Annotated[
        str, choice("Compare texts by word counts or a sentence model; auto goes by length.", "auto", "words", "model")
    ] = "auto"
    text_model: Annotated[str | PathLike[str] | None, path("Another ONNX sentence model.", "NAME|DIR")] = None


@dataclass(frozen=True, kw_only=True)
class TableOptions(ShowOptions, StreamOptions, TextOptions):
    """For a command that measures how far apart a table's rows are."""

    per_row: Annotated[
        str,
        choice(
            "Compare rows by their proportions, or their shape over periods. auto takes shares of raw counts.",
            "auto",
            "share",
            "shape",
            "none",
        ),
    ] = "auto"
    image_model: Annotated[str | PathLike[str] | None, path("Another DINOv2 picture model.", "NAME|DIR")] = None


@dataclass(frozen=True, kw_only=True)
class MapOptions(TableOptions):
    """For a command that also draws the rows."""

    row_weight: Annotated[str | None, column("A survey weight: how many others each row stands for.")] = None
    map: Annotated[
        str,
        choice(
            "neighbours shows local detail, not to scale; auto draws it for real groups.", "auto", "pca", "neighbours"
        ),
    ] = "auto"


@dataclass(frozen=True, kw_only=True)
class VerdictOptions(MapOptions):
    """For a command that says whether groups are real."""

    alpha: Annotated[
        float, number("How often, at most, one population may pass for groups.", "SHARE", LEAST_ALPHA, MOST_ALPHA)
    ] = ALPHA
    subject: Annotated[str | None, column("The column that says whose each row is, where one has several.")] = None


@dataclass(frozen=True, kw_only=True)
class NamingOptions(Options):
    """For a command whose groups can be put to work."""

    like: Annotated[
        "str | PathLike[str] | TableModel | Result | None",
        Option("Keep the numbers and names of this earlier model.", "MODEL", Path),
    ] = None
    names: Annotated[
        Mapping[Any, str] | None,
        Option('Name a group by its number, or a segment as "segment N".', "N=NAME", number_and_name, shape="pairs"),
    ] = None
    sql: Annotated[bool, switch("Also give the rules as a CASE expression: segments.sql.")] = False
    dialect: Annotated[
        str | None,
        Option(
            f"Write segments.sql for this database: {', '.join(DIALECTS)}.",
            "NAME",
            check=partial(require_choice, choices=DIALECTS),
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class GroupOptions(NamingOptions, VerdictOptions):
    """For a command that groups a table's rows."""

    k: Annotated[int | None, count("How many groups. Default: as the data suggests.")] = None
    outcome: Annotated[str | Sequence[str], columns("Keep a column out, and compare it across the groups.")] = ()
    labels: Annotated[str | None, column("A column in which a few rows have a class. Every row then gets one.")] = None
