"""Parquet files, with the types that Polars has none for."""

import io
import os
from collections.abc import Generator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from untaught.core.errors import InputError
from untaught.tables.formats.frames import UNREADABLE, from_frame
from untaught.tables.grid import Records
from untaught.tables.limits import require_size

MOST_DIGITS = 38  # of a decimal in Polars; Arrow's decimal256 has up to 76


def read_parquet(source: Path | bytes, name: str, start: int = 0, stop: int | None = None) -> Records:
    """The rows from `start` to `stop`, or all."""
    n_rows, width = parquet_shape(source, name)
    length = min(n_rows, n_rows if stop is None else stop) - start
    require_size(length, width)
    with _reading(name):
        scan = _scan(source)
        schema = scan.collect_schema()
        wide = [key for key, kind in schema.items() if isinstance(kind, pl.Decimal) and kind.precision > MOST_DIGITS]
        if not wide:
            return from_frame(scan.slice(start, length).collect())
        others = scan.select(pl.selectors.all() - pl.selectors.by_name(wide)).slice(start, length).collect()
        columns = {column.name: column for column in others}
        columns |= {key: _wide_decimals(source, name, key, start, length) for key in wide}
        return from_frame(pl.DataFrame({key: columns[key] for key in schema}))


def parquet_shape(source: Path | bytes, name: str) -> tuple[int, int]:
    """The numbers of rows and columns."""
    with _reading(name):
        scan = _scan(source)
        return scan.select(pl.len()).collect().item(), len(scan.collect_schema())


def _scan(source: Path | bytes) -> pl.LazyFrame:
    """One file, whatever its name and its folders' names look like."""
    # Polars' only switch for a zone such as +05:30, on which it panics otherwise. `from_frame` turns it into UTC.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    return pl.scan_parquet(source, glob=False, hive_partitioning=False)


def _wide_decimals(source: Path | bytes, name: str, column: str, start: int, length: int) -> pl.Series:
    """Whole numbers come as their digits, since they may be IDs."""
    if find_spec("pyarrow") is None:
        raise InputError(
            f'Column "{column}" of "{name}" holds decimals of over {MOST_DIGITS} digits. '
            "To read them, run pip install pyarrow."
        )
    from pyarrow.parquet import ParquetFile

    with ParquetFile(io.BytesIO(source) if isinstance(source, bytes) else source) as file:
        values = file.read([column]).column(0).slice(start, length)
    digits = pl.Series(values.cast("string"))
    return digits.cast(pl.Float64) if values.type.scale else digits


@contextmanager
def _reading(name: str) -> Generator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f'"{name}" is a damaged Parquet file. Copy or save it again.') from error
