"""The rows that are most like one of them."""

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix
from untaught.core.errors import InputError, require_count


def similar_rows(rows: pl.DataFrame, points: Matrix, row: int, n: int) -> pl.DataFrame:
    """The `n` of `rows` whose `points` are nearest to those of `row`, with their numbers and distances in front."""
    if require_count("row", row, 0) not in range(1, len(rows) + 1):
        raise InputError(f"There is no row {row:,}. Rows count from 1 to {len(rows):,}, as in the report.")
    distances = np.linalg.norm(points - points[row - 1], axis=1)
    order = np.argsort(distances, kind="stable")
    nearest = order[order != row - 1][: require_count("n", n)]
    found = {_unused("row", rows): nearest + 1, _unused("distance", rows): distances[nearest]}
    return pl.DataFrame(found).hstack(rows[nearest])


def _unused(name: str, rows: pl.DataFrame) -> str:
    while name in rows.columns:
        name += "_"
    return name
