"""Sources whose columns already have names and types: Parquet, JSON, frames and arrays."""

import io
import json
import re
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array, is_sparse, refuse_dask
from untaught.core.errors import InputError
from untaught.tables.grid import Records
from untaught.tables.hints import distinct_names
from untaught.tables.limits import require_short_cells, require_size

UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
JSON_START = re.compile(r'(?:(?://|```).*\n)*\s*(?:(?:\[\s*)?\{\s*["}]|\[\s*\[)')
KEY = r'"[^"\\]*"\s*:'
NOT_FINITE = re.compile(r'(?<=":) ?(?:NaN|-?Infinity)(?=\s*[,}])')  # Python writes these, though JSON has none


def read_parquet(content: bytes, name: str) -> Records:
    """The rows of a Parquet file."""
    with reading_parquet(name):
        scan = pl.scan_parquet(io.BytesIO(content))
        require_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        return from_frame(scan.collect())


@contextmanager
def reading_parquet(name: str) -> Generator[None]:
    """Say in plain words that a Parquet file is damaged."""
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f'"{name}" is a damaged Parquet file. Copy or save it again.') from error


def is_json(text: str) -> bool:
    """Whether a text starts as JSON does."""
    return JSON_START.match(text) is not None


def read_json(text: str, name: str) -> Records:
    """The rows of JSON Lines, or of one array of objects."""
    content = io.BytesIO(NOT_FINITE.sub("null", text).encode(errors="replace"))
    read = pl.read_json if text.lstrip().startswith("[") else pl.read_ndjson
    # Each key becomes a column, and rows with keys of their own would make a vast, empty table.
    n_keys = pl.Series([content.getvalue()]).cast(pl.String).str.extract_all(KEY)[0].n_unique()
    require_size(text.count("{") if read is pl.read_json else text.count("\n"), n_keys)
    try:
        frame = read(content, infer_schema_length=None)
        # An answer from a web service is one object, with the rows in a list.
        lists = [column[0] for column in frame if column.dtype == pl.List(pl.Struct)] if frame.height == 1 else []
        return from_frame(lists[0].struct.unnest() if len(lists) == 1 else frame)
    except UNREADABLE as error:
        raise InputError(
            f'"{name}" cannot be read as JSON Lines ({str(error).splitlines()[0][:80]}). '
            "Each line must be one object, and each key must keep one shape."
        ) from error


def from_frame(source: Any) -> Records:
    """The rows of a Polars or pandas frame, or of a 2-D array. A pandas index is not a column."""
    refuse_dask(source)
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    has_names = True
    if isinstance(source, pl.DataFrame):
        require_size(0, source.width)
        named = [pair for column in source for pair in _flattened(column.name, column)]
    elif hasattr(source, "iloc") and source.ndim == 2:
        require_size(0, source.shape[1])
        named = [(_name(label), _from_pandas(column)) for label, column in source.items()]
    else:
        array = _as_array(source)
        has_names = False
        require_size(0, array.shape[1])
        named = [(f"x{position}", _from_numpy(column)) for position, column in enumerate(array.T)]
    names, notes = distinct_names([name for name, _ in named])
    cells = pl.DataFrame([column.alias(name) for name, (_, column) in zip(names, named, strict=True)])
    if cells.is_empty():
        raise InputError(f"The table has no {'rows' if cells.width else 'columns'}.")
    require_short_cells(cells)
    return Records(cells, notes, has_names)


def _flattened(name: str, column: pl.Series) -> list[tuple[str, pl.Series]]:
    """An object's fields become columns. Lists and other things that no table can hold become their text."""
    if column.dtype == pl.Struct:
        return [pair for field in column.struct.unnest() for pair in _flattened(f"{name}.{field.name}", field)]
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        texts = [
            None if cell is None else json.dumps(cell, default=str, ensure_ascii=False) for cell in column.to_list()
        ]
        return [(name, pl.Series(texts, dtype=pl.String))]
    return [(name, column)]


def _name(label: Any) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _as_array(source: Any) -> Array:
    if is_sparse(source):
        raise InputError("A table cannot be a sparse matrix. Convert it with X.toarray().")
    # As objects, the numbers in a list of mixed rows stay numbers.
    array = np.asarray(source, dtype=object if isinstance(source, list | tuple) else None)
    if isinstance(source, np.ma.MaskedArray):
        array = np.array(source.tolist(), dtype=object)
    if array.ndim != 2:
        raise InputError(
            f"Expected a path, a data frame or a 2D array; got {type(source).__name__} with {array.ndim} dimensions. "
            "Reshape your data, with X.reshape(-1, 1) for one column."
        )
    return array


def _from_numpy(values: Array) -> pl.Series:
    kind = values.dtype.kind
    if kind == "c":
        raise InputError("Complex data not supported.")
    if kind in "Mm":
        return pl.Series(values.astype(f"{kind}8[us]"))
    if kind == "f":
        return pl.Series(values.astype(np.float32 if values.itemsize <= 4 else np.float64), nan_to_null=True)
    if kind in "iub":
        return pl.Series(values.astype(values.dtype.newbyteorder("=")))
    return _from_objects((values.astype(str) if kind == "S" else values).tolist())


def _from_objects(cells: list[Any]) -> pl.Series:
    types = set(map(type, cells)) - {type(None)}
    if types == {float}:
        return pl.Series(cells, dtype=pl.Float64).fill_nan(None)
    if types != {str}:
        cells = [None if cell is None else str(cell) for cell in cells]
    try:
        return pl.Series(cells, dtype=pl.String)
    except (UnicodeError, TypeError):
        raise InputError("The table holds text that is not valid Unicode. Read it with its right encoding.") from None


def _from_pandas(column: Any) -> pl.Series:
    """Column by column and through NumPy, since Polars needs pyarrow to convert most of pandas's own types."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(column.to_numpy())
    missing = np.flatnonzero(column.isna().to_numpy(dtype=bool))
    if dtype.name == "category":
        levels = _from_objects([*map(str, dtype.categories), None])
        return levels.gather(column.cat.codes.to_numpy(dtype=np.int64)).cast(pl.Categorical)
    if dtype.kind in "Mm":
        return _from_numpy(column.to_numpy(dtype=f"{dtype.kind}8[us]"))
    if dtype.kind in "iufb":
        plain = {"i": np.int64, "u": np.uint64, "f": np.float64, "b": np.bool_}[dtype.kind]
        return _from_numpy(column.to_numpy(dtype=plain, na_value=plain(0))).scatter(missing, None)
    cells = column.to_numpy(dtype=object, copy=True)
    cells[missing] = None
    return _from_objects(cells.tolist())
