"""Whose each row is and when it was, in the form that a saved model keeps."""

from hashlib import blake2b

import numpy as np
import polars as pl

from untaught.anomaly.episodes import DAY
from untaught.core.arrays import Array, Indices, Vector
from untaught.features.calendar import are_strays
from untaught.tables.hints import column_named
from untaught.tables.parse.ids import read_ids
from untaught.tables.table import Table


def digests(keys: pl.Series, salt: str) -> list[int]:
    """A salted hash of each."""
    return [int.from_bytes(blake2b(key.encode(), digest_size=8, salt=salt.encode()).digest(), "little") for key in keys]


def hashed_keys(table: Table, name: str, salt: str) -> Array:
    """For each row the hash of its cell in this column, or 0 for a blank."""
    ids = read_ids(table.cells[column_named(name, table.cells.columns)])
    return np.array([*digests(ids.keys, salt), 0], np.uint64)[ids.codes]


def order_by(*columns: Array) -> Indices:
    """The order of the rows by the first of two or more `columns`, then by the second, and so on."""
    first, second = columns[:2]
    if ((first[1:] > first[:-1]) | ((first[1:] == first[:-1]) & (second[1:] > second[:-1]))).all():
        return np.arange(len(first))
    frame = pl.DataFrame(columns, orient="col")
    return frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series().to_numpy().astype(np.int64)


def seconds_of(table: Table, name: str) -> Vector:
    """Since 1970, and NaN for a blank. So is a mistyped year, which says nothing of the order."""
    seconds = table.column(name).values.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6
    return np.where(are_strays(seconds / DAY), np.nan, seconds)
