"""`where`: the rows for which a condition in SQL holds."""

import re
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import polars as pl

from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Assumption
from untaught.core.wording import clipped, listed
from untaught.tables.grid import Records
from untaught.tables.hints import column_named
from untaught.tables.options import ReadOptions
from untaught.tables.parse.columns import ColumnParser, convert, scan
from untaught.tables.table import ColumnSpec

MOST_UNREAD = 0.1  # of the cells that can be read as numbers or dates: with more others, a column is text
ROW_BY_ROW = "{where} looks at each row by itself, so it takes no query, total or average. Write the figure."
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*\"""")
_QUERY = re.compile(r"\bselect\b|\bread_\w+\s*\(", re.IGNORECASE)
_DAY = re.compile(r"(?:\b(?:date|timestamp)\s*)?('\d{4}-\d\d-\d\d([ T][\d:.]+)?')", re.IGNORECASE)
_CODE = r"^\s*(0\d+|\d{16,})\s*$"  # as a number it would lose its zeros, or its last digits


@dataclass(frozen=True)
class RowFilter:
    """A `condition`, the table's own name for each column in it, and how those that are spelled out are read."""

    where: str
    condition: pl.Expr
    columns: Mapping[str, str]
    specs: Mapping[str, ColumnSpec]

    @classmethod
    def of(cls, where: str, records: Records, options: ReadOptions) -> "RowFilter":
        """The filter for a table that has these `records`, or starts with them."""
        cells = records.cells
        columns = {name: _column(name, cells.columns) for name in _parsed(where).meta.root_names()}
        if not columns:
            raise OptionError("{where} names no column. Write a condition such as {where:age >= 30}.")
        specs = {name: spec for name in columns.values() if (spec := _spec(cells[name], records, options))}
        has_dates = any(cells[name].dtype.is_temporal() for name in columns.values())
        has_dates |= any(spec.role == "date" for spec in specs.values())
        text = _DAY.sub(lambda day: f"{'TIMESTAMP' if day[2] else 'DATE'} {day[1]}", where) if has_dates else where
        return cls(where, _parsed(text), columns, specs)

    def __call__(self, cells: pl.DataFrame) -> pl.Series:
        """Which rows are kept. As in SQL, a row is not if a blank leaves the condition open."""
        values = pl.DataFrame({name: self._values(cells[own]) for name, own in self.columns.items()})
        with _explained(values.schema):
            kept = values.select(self.condition).to_series()
            if not self.condition.meta.is_row_separable(schema=values.schema):
                raise OptionError(ROW_BY_ROW)
        if kept.dtype != pl.Boolean:
            raise OptionError("{where} must be true or false for each row, as {where:age >= 30} is.")
        return kept.fill_null(False)

    def note(self, n_kept: int, n_rows: int) -> Assumption:
        """What was kept. With no row left, that is an error."""
        if not n_kept:
            raise OptionError(
                "None of the {n:,} rows meets {where:{text}}. Check the condition: capitals count in a text.",
                n=n_rows,
                text=self.where,
            )
        return Assumption(
            "Only the {kept:,} of {n:,} rows that meet {where:{text}} count, and are numbered.",
            kept=n_kept,
            n=n_rows,
            text=self.where,
        )

    def _values(self, cells: pl.Series) -> pl.Series:
        if spec := self.specs.get(cells.name):
            return convert(scan([(cells, spec)])[0], spec).values
        if isinstance(cells.dtype, pl.Datetime):
            return cells.dt.replace_time_zone(None)  # by its own clock
        if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
            return cells.cast(pl.String).str.strip_chars().replace("", None)
        return cells.fill_nan(None) if cells.dtype.is_float() else cells


def kept_rows(records: Records, options: ReadOptions) -> pl.Series:
    """Which of the `records` the options keep."""
    if options.where is None:
        return pl.repeat(True, records.cells.height, eager=True)
    return RowFilter.of(options.where, records, options)(records.cells)


def filtered(records: Records, options: ReadOptions) -> Records:
    """The records that the options keep, with a note."""
    if options.where is None:
        return records
    keep = RowFilter.of(options.where, records, options)
    cells = records.cells.filter(keep(records.cells))
    return replace(records, cells=cells, notes=(*records.notes, keep.note(cells.height, records.cells.height)))


def _parsed(where: str) -> pl.Expr:
    """In brackets, or else Polars would take a stray last word for an alias. A query would have it open other files."""
    if _QUERY.search(_QUOTED.sub("", where)):
        raise OptionError(ROW_BY_ROW)
    with _explained({}):
        return pl.sql_expr(f"({where}\n)")


def _column(name: str, present: list[str]) -> str:
    try:
        return column_named(name, present)
    except InputError as error:
        hint = """a text goes in 'single quotes', and a column's name with spaces in "double quotes\""""
        raise OptionError("{why} In {where}, {hint}.", why=error.args[0], hint=hint) from None


def _spec(cells: pl.Series, records: Records, options: ReadOptions) -> ColumnSpec | None:
    """How to read cells that spell numbers or dates, whatever the column's role."""
    if cells.dtype != pl.String or cells.str.contains(_CODE).any():
        return None
    for role in ("number", "date"):
        (scanned,) = scan([(cells, ColumnSpec(cells.name, role, ""))])
        parsed = ColumnParser(records, options).parse(scanned)
        if parsed.n_read and parsed.n_unread <= MOST_UNREAD * parsed.n_read:
            return parsed.spec
    return None


@contextmanager
def _explained(schema: Mapping[str, pl.DataType]) -> Generator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        held = [
            f"{clipped(name)} holds {'numbers' if dtype.is_numeric() else 'dates' if dtype.is_temporal() else 'text'}"
            for name, dtype in schema.items()
            if dtype != pl.Boolean
        ]
        raise OptionError(
            "{where} cannot be used: {why}.{held} Write it as in SQL: {example}.",
            why=str(error).partition("\n")[0].rstrip("."),
            held=f" Here {listed(held)}." if held else "",
            example="""age >= 30 AND "home town" = 'Oslo' AND day < '2024-03-01'""",
        ) from None
