"""A result's rows for a caller who works in pandas."""

from typing import TYPE_CHECKING, Any

import polars as pl

from untaught.commands.options.declaration import Options
from untaught.dataset.options import Answer
from untaught.tables.formats.sources import read_records
from untaught.tables.options import ReadOptions
from untaught.tables.row_filter import kept_rows

if TYPE_CHECKING:
    import pandas as pd


def index_for(options: Options, answer: Answer) -> Any:
    """The index of a pandas source, where the answer has a row for each of its rows."""
    source = getattr(options, "source", None)
    rows = answer.tables.get("rows")
    is_log = not hasattr(options, "transpose") or getattr(getattr(options, "model", None), "preparer", None)
    if (
        is_log
        or getattr(options, "transpose", False)
        or not (hasattr(source, "iloc") and isinstance(rows, pl.DataFrame))
    ):
        return None
    index = source.index
    if (reading := ReadOptions(**{name: getattr(options, name) for name in ("where", "decimal", "dates")})).where:
        index = index[kept_rows(read_records(source), reading).to_numpy()]
    return index if len(index) == rows.height else None


def as_pandas(rows: pl.DataFrame, index: Any) -> "pd.DataFrame":
    """Column by column, since Polars' own conversion needs pyarrow, and pandas does not."""
    import pandas as pd

    def converted(column: pl.Series) -> Any:
        if isinstance(column.dtype, pl.Enum):
            return pd.Categorical(column.to_list(), column.dtype.categories.to_list(), ordered=True)
        if column.dtype == pl.Categorical:
            return pd.Categorical(column.to_list())
        return column.to_list() if column.dtype.is_nested() else column.to_numpy()

    return pd.DataFrame({column.name: converted(column) for column in rows}, index=index)
