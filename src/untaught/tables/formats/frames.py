"""Sources whose columns already have names and types: frames, series and arrays."""

import io
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array, is_sparse, refuse_dask
from untaught.core.errors import InputError
from untaught.core.wording import clipped
from untaught.tables.grid import Records
from untaught.tables.hints import distinct_names
from untaught.tables.limits import require_short_cells, require_size

UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
NUMPY_UNITS = {"min": "m", "T": "m", "H": "h", "S": "s", "L": "ms", "U": "us", "N": "ns"}  # for pandas' frequencies


def read_array(content: bytes, name: str) -> Records:
    """The rows of a .npy file. Several numbers a row, in any shape, are one vector."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, SyntaxError, TokenError) as error:
        raise InputError(
            f'"{name}" is damaged or holds Python objects, which are never loaded. Save an array of numbers or texts.'
        ) from error
    if array.ndim > 1 and array.dtype.kind in "fiub" and array.size > len(array):
        rows = array.reshape(len(array), -1).astype(np.float32 if array.dtype.char in "ef" else np.float64, order="C")
        return Records(pl.Series("vector", rows).to_frame(), (), False)
    return from_frame(array[:, None] if array.ndim == 1 and not array.dtype.names else array)


def from_frame(source: Any) -> Records:
    """The rows of a frame, a series, dicts, a list of texts or a 2-D array. A pandas index is not a column."""
    refuse_dask(source)
    source = _as_column(_from_dicts(collected(source)))
    has_names = True
    if isinstance(source, pl.DataFrame):
        require_size(0, source.width)
        named = [pair for column in source for pair in _flattened(column.name, column)]
    elif hasattr(source, "iloc") and source.ndim == 2:
        require_size(0, source.shape[1])
        named = [(_name(label), _from_pandas(column)) for label, column in source.items()]
    elif isinstance(source, np.ndarray) and source.dtype.names and source.ndim == 1:
        named = [(name, _from_numpy(source[name])) for name in source.dtype.names]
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


def collected(source: Any) -> Any:
    """A LazyFrame, or Arrow's table, batch or reader of batches, as a Polars frame; anything else as it is."""
    if isinstance(source, pl.LazyFrame):
        return source.collect()
    is_arrow = type(source).__module__.startswith("pyarrow") and hasattr(source, "schema")
    if not (is_arrow and hasattr(source, "__arrow_c_stream__")):
        return source
    try:
        return pl.DataFrame(source)
    except UNREADABLE as error:
        why = clipped(str(error).partition("\n")[0], 120)
        raise InputError(f"The Arrow table cannot be read ({why}). Rename, cast or drop that column.") from error


def _from_dicts(source: Any) -> Any:
    """One record, a list of records, or equally long lists by name, as a frame; anything else as it is."""
    if isinstance(source, Mapping):
        lengths = {len(value) if isinstance(value, list | tuple | np.ndarray) else None for value in source.values()}
        are_columns = len(lengths) == 1 and None not in lengths
        columns = {key: list(value) if are_columns else [value] for key, value in source.items()}
    elif isinstance(source, list | tuple) and source and all(isinstance(row, Mapping) for row in source):
        keys = dict.fromkeys(key for row in source for key in row)
        require_size(len(source), len(keys))
        columns = {key: [row.get(key) for row in source] for key in keys}
    else:
        return source
    return pl.DataFrame({str(key): _from_values(values) for key, values in columns.items()})


def _from_values(values: Sequence[Any]) -> pl.Series:
    """Python's values keep their type where they share one. pandas has blanks of its own."""
    cells = [None if type(value).__name__ in ("NAType", "NaTType") else value for value in values]
    cells = [None if isinstance(cell, float) and np.isnan(cell) else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}
    if types == {int, float}:
        return pl.Series(cells, dtype=pl.Float64)
    if (
        len(types) == 1
        and (types != {dict} or any(cells))
        and not types & {list, tuple, np.ndarray, set, frozenset, str}
    ):
        with suppress(TypeError, OverflowError, *UNREADABLE):
            return pl.Series(cells) if types != {dict} else _from_dicts([cell or {} for cell in cells]).to_struct()
    return _from_objects(cells)


def _as_column(source: Any) -> Any:
    """A series or a list of texts as a frame; anything else as it is."""
    if isinstance(source, pl.Series) or (hasattr(source, "iloc") and source.ndim == 1):
        return source.to_frame("text" if source.name in (None, "") else source.name)
    is_flat = isinstance(source, list | tuple) or (isinstance(source, np.ndarray) and source.ndim == 1)
    if is_flat and any(isinstance(cell, str) for cell in source):
        cells = [None if isinstance(cell, float) and np.isnan(cell) else cell for cell in source]
        if all(isinstance(cell, str | None) for cell in cells):
            return _from_objects(cells).to_frame("text")
    return source


def _flattened(name: str, column: pl.Series) -> list[tuple[str, pl.Series]]:
    """An object's fields become columns. Vectors stay, and other things that no table can hold become their text."""
    if isinstance(kind := column.dtype, pl.Extension):
        stored = column.ext.storage()
        is_period = kind.ext_name() == "pandas.period"
        column = _period_starts(stored, json.loads(kind.ext_metadata() or "")["freq"]) if is_period else stored
    elif isinstance(kind, pl.Datetime) and (kind.time_zone or "").startswith(("+", "-")):
        column = column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC"))
    if column.dtype == pl.Struct:
        return [pair for field in column.struct.unnest() for pair in _flattened(f"{name}.{field.name}", field)]
    if isinstance(kind := column.dtype, pl.Array) and kind.inner.is_numeric():
        return [(name, column)]
    if isinstance(kind, pl.List) and kind.inner.is_float():
        return [(name, column)]
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        texts = [
            None if cell is None else json.dumps(cell, default=str, ensure_ascii=False) for cell in column.to_list()
        ]
        return [(name, pl.Series(texts, dtype=pl.String))]
    return [(name, column)]


def _period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    """pandas counts periods from 1970, and names a year, a quarter or a week for its end, as in Q-MAR."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    counts = ordinals.fill_null(0).to_numpy()
    if unit in ("Y", "A", "Q"):
        starts = (counts * (3 if unit == "Q" else 12) + MONTHS.index(end or "DEC") - 11).astype("M8[M]")
    elif unit == "W":
        starts = (counts * 7 + WEEKDAYS.index(end or "SUN") - 10).astype("M8[D]")
    elif unit == "B":
        starts = np.busday_offset(np.datetime64("1970-01-01"), counts)
    else:
        starts = counts.astype(f"M8[{NUMPY_UNITS.get(unit, unit)}]")
    return _from_numpy(starts).scatter(ordinals.is_null().arg_true(), None)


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
        how = f" with {array.ndim} dimensions. Reshape your data, with X.reshape(-1, 1) for one column"
        raise InputError(
            f"Expected a path, a data frame or a 2D array; got {type(source).__name__}{how if array.ndim else ''}."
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
    if types and types <= {list, tuple, np.ndarray, set, frozenset}:
        return _from_lists(cells)
    if types != {str}:
        cells = [None if cell is None else str(cell) for cell in cells]
    try:
        return pl.Series(cells, dtype=pl.String)
    except (UnicodeError, TypeError):
        raise InputError("The table holds text that is not valid Unicode. Read it with its right encoding.") from None


def _from_lists(cells: list[Any]) -> pl.Series:
    """Floats of one length are one block. Anything else is JSON, as NumPy would print only the ends of a long list."""
    filled = [cell for cell in cells if cell is not None]
    with suppress(ValueError):  # of different lengths
        if (block := np.array(filled)).dtype.kind == "f" and block.ndim > 1 and block.size:
            is_blank = np.array([cell is None for cell in cells])
            vectors = pl.Series(block.reshape(len(block), -1).astype(np.promote_types(block.dtype, np.float32)))
            return vectors.gather(pl.Series((~is_blank).cumsum() - 1).set(pl.Series(is_blank), None))
    return _from_objects(
        [None if cell is None else json.dumps(cell, default=_plain, ensure_ascii=False) for cell in cells]
    )


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _from_pandas(column: Any) -> pl.Series:
    """Column by column and through NumPy, since Polars needs pyarrow to convert most of pandas's own types."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(column.to_numpy())
    missing = np.flatnonzero(column.isna().to_numpy(dtype=bool))
    if dtype.name == "category":
        levels = _from_objects([*map(str, dtype.categories), None])
        kind = pl.Enum(levels.drop_nulls().unique(maintain_order=True)) if dtype.ordered else pl.Categorical
        return levels.gather(column.cat.codes.to_numpy(dtype=np.int64)).cast(kind)
    if dtype.kind in "Mm":
        return _from_numpy(column.to_numpy(dtype=f"{dtype.kind}8[us]"))
    if dtype.kind in "iufb":
        plain = {"i": np.int64, "u": np.uint64, "f": np.float64, "b": np.bool_}[dtype.kind]
        return _from_numpy(column.to_numpy(dtype=plain, na_value=plain(0))).scatter(missing, None)
    cells = column.to_numpy(dtype=object, copy=True)
    cells[missing] = None
    return _from_objects(cells.tolist())
