"""CSV that a spreadsheet opens without running anything."""

import io
from pathlib import Path

import polars as pl

from untaught.tables.formats.plain_lines import LINES
from untaught.tables.parse.labels import as_strings

_CELLS_AT_A_TIME = 2**21
_SEARCHED_CELLS = 2**17
_FORMULA = r"^[\t\r\n]*[=+\-@]"
_SIGNED_NUMBER = r"(?i)^[+-]\s*[$€£¥]?\s*([.,]?\d[\d.,'’\s]*(e[+-]?\d+)?\s*[%$€£¥]?|inf|infinity)$"


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """UTF-8 with commas. Text that starts like a formula gets a leading quote mark; a number never does."""
    with path.open("wb") as file:
        for start in range(0, max(frame.height, 1), step := _CELLS_AT_A_TIME // max(frame.width, 1) + 1):
            file.write(csv_bytes(frame.slice(start, step), start == 0))


def csv_bytes(frame: pl.DataFrame, with_header: bool) -> bytes:
    """The lines of `write_csv` for some rows."""
    lines = io.BytesIO()
    if frame.columns[:1] == [LINES]:
        ours = (_quoted(_guarded(as_written(column))) for column in frame.get_columns()[1:])
        pl.DataFrame([frame.to_series(0), *ours]).write_csv(lines, include_header=False, quote_style="never")
        return lines.getvalue()
    if with_header:
        names = _guarded(pl.Series(frame.columns, dtype=pl.String))
        pl.DataFrame([names.to_list()], orient="row").write_csv(lines, include_header=False)
    # Columns go by position meanwhile, as Polars reads a name such as "^a.*$" or "*" as a pattern.
    frame = frame.clone()
    frame.columns = list(map(str, range(frame.width)))
    for at, kind in enumerate(frame.dtypes):
        if not (isinstance(kind, pl.String) or kind.is_numeric()):
            frame.replace_column(at, as_written(frame.to_series(at)))
    for at in _with_formulas(frame):
        frame.replace_column(at, _guarded(frame.to_series(at)))
    frame.write_csv(lines, include_header=False)
    return lines.getvalue()


def as_written(column: pl.Series) -> pl.Series:
    """Types that CSV has no spelling for, and categories, become text."""
    if isinstance(kind := column.dtype, pl.Array | pl.List) and kind.inner.is_numeric():
        return as_strings(column)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


def _quoted(text: pl.Series) -> pl.Series:
    if text.dtype != pl.String or not (needs_quotes := text.str.contains('^$|[",\r\n]').fill_null(False)).any():
        return text
    return ('"' + text.str.replace_all('"', '""', literal=True) + '"').alias(text.name).zip_with(needs_quotes, text)


def _with_formulas(frame: pl.DataFrame) -> list[int]:
    """The places of the columns that have any suspect. Short ones are searched together, as there may be many."""
    places = [at for at, kind in enumerate(frame.dtypes) if isinstance(kind, pl.String)]
    found = []
    for start in range(0, len(places), step := _SEARCHED_CELLS // max(frame.height, 1) + 1):
        some = places[start : start + step]
        suspects = _suspects(pl.concat([frame.to_series(at) for at in some], rechunk=True))
        found += [some[at] for at in (suspects // frame.height).unique()]
    return found


def _suspects(text: pl.Series) -> pl.Series:
    """The places of the cells that start like a formula, and are no plain number."""
    # By code, every start of a formula comes before "." or from "=" to "@". A comparison is far quicker than a pattern.
    places = ((text < ".") | ((text >= "=") & (text < "A"))).arg_true()
    places = places.filter(text.gather(places).cast(pl.Float64, strict=False).is_null())
    return places.filter(text.gather(places).str.contains(_FORMULA))


def _guarded(text: pl.Series) -> pl.Series:
    if text.dtype != pl.String or not len(suspects := _suspects(text)):
        return text
    formulas = suspects.filter(~text.gather(suspects).str.contains(_SIGNED_NUMBER))
    return text.clone().scatter(formulas, "'" + text.gather(formulas))
