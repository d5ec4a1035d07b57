"""Columns that held one value in every row. They tell no rows apart, but any other value in them is news."""

import polars as pl

from untaught.anomaly.column_names import CategoryName
from untaught.core.arrays import Array
from untaught.core.disclosure import FEWEST_SHARING
from untaught.tables.hints import hint, match_names, names_time
from untaught.tables.options import ReadOptions
from untaught.tables.parse.ids import read_ids
from untaught.tables.parse.stamps import may_be_dates
from untaught.tables.table import Table


def find_constants(table: Table, reading: ReadOptions) -> list[CategoryName]:
    """Each as a category of one level. One that dates or numbers the file, such as "year", is meant to change."""
    names = table.cells.columns
    wanted = set(match_names(reading.use, names).values() if reading.use else names)
    wanted -= set(match_names(reading.ignore, names).values())
    found = []
    for name in (spec.name for spec in table.specs if spec.role == "ignored" and spec.name in wanted):
        cells = table.cells[name]
        if not _are_plain(cells) or names_time(name) or hint(name) in ("date", "id", "serial"):
            continue
        if cells.head(100).n_unique() <= 2 and cells.count() >= FEWEST_SHARING and cells.drop_nulls().n_unique() == 1:
            values = read_ids(cells.drop_nulls().head(1)).names.to_list()
            if values and not may_be_dates(values):
                found.append(CategoryName(name, (values[0],), is_constant=True))
    return found


def constant_codes(table: Table, constant: CategoryName) -> Array:
    """-1 where a row has another value, and 0 where it has the same or none. The column may be missing."""
    name = match_names([constant.source], table.cells.columns).get(constant.source)
    if name is None or not _are_plain(table.cells[name]) or not table.n_rows:
        return pl.zeros(table.n_rows, pl.Int64, eager=True).to_numpy()
    ids = read_ids(table.cells[name])
    spelled = pl.concat([pl.Series(constant.levels), ids.names]).str.to_lowercase()
    numbers = spelled.str.replace(",", ".").cast(pl.Float64, strict=False)
    is_other = (spelled != spelled[0]) & (numbers != numbers[:1]).fill_null(True)
    # A blank's code is -1, which finds the last of these.
    return -is_other.shift(-1, fill_value=False).cast(pl.Int64).to_numpy()[ids.codes]


def _are_plain(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Boolean, pl.Categorical, pl.Enum)
