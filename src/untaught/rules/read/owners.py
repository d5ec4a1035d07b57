"""Whose each basket is, where a log has a column of customers."""

from collections.abc import Collection

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices
from untaught.tables.log_names import CUSTOMERS, keys_named
from untaught.tables.logs.placeholders import placeholders
from untaught.tables.parse.ids import read_ids


def read_owners(cells: pl.DataFrame, rows: Array, unfit: Collection[str]) -> tuple[str, Indices] | None:
    """The column of customers and a number for each basket's, if any customer has several.

    `rows` has each line's basket, or -1. A basket with no customer, or a guest's, has a number of its own.
    """
    is_held = np.bincount(rows + 1)[1:] > 0
    for name in keys_named((name for name in cells.columns if name not in unfit), CUSTOMERS):
        ids = read_ids(cells[name])
        owners = np.full(len(is_held), -1)
        is_known = (rows >= 0) & (ids.codes >= 0)
        owners[rows[is_known]] = ids.codes[is_known]
        owners = owners[is_held]
        counts = np.bincount(owners + 1, minlength=len(ids.names) + 1)[1:]
        guests = placeholders(ids.names, counts)
        counts[guests] = 0
        if np.count_nonzero(counts) > 1 and counts.max() > 1:
            is_alone = np.isin(owners, [-1, *guests])
            owners[is_alone] = len(ids.names) + np.arange(is_alone.sum())
            return name, owners
    return None
