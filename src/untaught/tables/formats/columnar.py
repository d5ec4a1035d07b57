"""Parquet and Arrow (Feather) files, with the types that Polars has none for."""

import io
import os
from collections.abc import Generator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from untaught.core.errors import InputError
from untaught.tables.formats.files import ARROW, ARROW_STREAM, PARQUET
from untaught.tables.formats.frames import UNREADABLE, from_frame
from untaught.tables.grid import Records
from untaught.tables.limits import require_size

MOST_DIGITS = 38  # of a decimal in Polars; Arrow's decimal256 has up to 76


def read_columnar(source: Path | bytes, name: str, start: int = 0, stop: int | None = None) -> Records:
    """The rows from `start` to `stop`, or all."""
    with _reading(source, name):
        scan = _scan(source)
        schema = scan.collect_schema()
        n_rows = scan.select(pl.len()).collect().item()
        length = min(n_rows, n_rows if stop is None else stop) - start
        require_size(length, len(schema))
        wide = [key for key, kind in schema.items() if isinstance(kind, pl.Decimal) and kind.precision > MOST_DIGITS]
        if not wide:
            return from_frame(scan.slice(start, length).collect())
        others = scan.select(pl.selectors.all() - pl.selectors.by_name(wide)).slice(start, length).collect()
        columns = {column.name: column for column in others}
        columns |= {key: _wide_decimals(source, name, key, start, length) for key in wide}
        return from_frame(pl.DataFrame({key: columns[key] for key in schema}))


def columnar_shape(source: Path | bytes, name: str) -> tuple[int, int]:
    """The numbers of rows and columns."""
    with _reading(source, name):
        scan = _scan(source)
        return scan.select(pl.len()).collect().item(), len(scan.collect_schema())


def _scan(source: Path | bytes) -> pl.LazyFrame:
    """One file, whatever its name and its folders' names look like."""
    # Polars' only switch for a zone such as +05:30, on which it panics otherwise. `from_frame` turns it into UTC.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    if _starts_with(source, ARROW_STREAM):  # it has no index, and so is only read whole
        return pl.read_ipc_stream(source).lazy()
    scan = pl.scan_ipc if _starts_with(source, ARROW) else pl.scan_parquet
    return scan(source, glob=False, hive_partitioning=False)


def _starts_with(source: Path | bytes, mark: bytes) -> bool:
    if isinstance(source, bytes):
        return source.startswith(mark)
    with source.open("rb") as file:
        return file.read(len(mark)) == mark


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
def _reading(source: Path | bytes, name: str) -> Generator[None]:
    kind = "Parquet" if _starts_with(source, PARQUET) else "Arrow"
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f'"{name}" is a damaged {kind} file. Copy or save it again.') from error
