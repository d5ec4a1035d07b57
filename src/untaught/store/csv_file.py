"""CSV that a spreadsheet opens without running anything."""

from pathlib import Path

import polars as pl

_FORMULA = r"^[\t\r\n]*[=+\-@]"
_SIGNED_NUMBER = r"(?i)^[+-]\s*[$€£¥]?\s*([.,]?\d[\d.,'’\s]*(e[+-]?\d+)?\s*[%$€£¥]?|inf|infinity)$"


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """UTF-8 with commas. Text that starts like a formula gets a leading quote mark; a number never does."""
    # Columns go by position meanwhile, as Polars reads a name such as "^a.*$" or "*" as a pattern.
    columns = [_as_written(column.alias(str(at))) for at, column in enumerate(frame)]
    body = pl.DataFrame(columns).lazy().with_columns(_guarded(pl.col(pl.String)))
    header = pl.DataFrame([[*frame.columns]], orient="row").select(_guarded(pl.all()))
    with path.open("wb") as file:
        header.write_csv(file, include_header=False)
        body.sink_csv(file, include_header=False)


def _as_written(column: pl.Series) -> pl.Series:
    """Types that CSV has no spelling for, and categories, become text."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


def _guarded(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()
