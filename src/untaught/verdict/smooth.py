"""The table as smooth coordinates, in which no single column's ties or levels can make a gap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix
from untaught.features.origin import Origin
from untaught.verdict.categories import CategoryMap, one_hot_blocks, smooth_category
from untaught.verdict.numbers import FEW_LEVELS, NumberMap, smooth_number

ColumnMap = NumberMap | CategoryMap


@dataclass(frozen=True)
class Smoothed:
    """Each column's map and coordinates. The first `n_measured` are numbers with more than a few levels."""

    maps: tuple[ColumnMap, ...]
    blocks: tuple[Matrix, ...]
    n_measured: int


def smooth(rows: Array, origins: Sequence[Origin] | None) -> Smoothed:
    """Spread ties at random. The noise is always the same, so the result depends on the rows alone."""
    rng = np.random.default_rng(0)
    n_values = 1 + np.count_nonzero(np.diff(np.sort(rows, axis=0), axis=0), axis=0)
    if origins is None:
        numbers, categories = np.flatnonzero(n_values > 2), one_hot_blocks(rows, np.flatnonzero(n_values == 2))
    else:
        numbers, categories = _by_origin(origins, n_values)
    flags = {origin.source: at for at, origin in enumerate(origins or ()) if origin.kind == "flag"}
    made: list[tuple[ColumnMap, Matrix]] = []
    for column in sorted(numbers.tolist(), key=lambda column: n_values[column] <= FEW_LEVELS):
        values = rows[:, column].astype(np.float64)
        if origins and (flag := flags.get(origins[column].source)) is not None and n_values[flag] > 1:
            # A stand-in's number only repeats its flag: draw a real one in its place.
            flagged = rows[:, flag] > rows[:, flag].min()
            known = np.sort(values[~flagged])
            values[flagged] = np.interp(rng.uniform(0, len(known) - 1, flagged.sum()), np.arange(len(known)), known)
        column_map, spread = smooth_number(column, values, rng, may_log=origins is None)
        made.append((column_map, spread[:, None]))
    made += [smooth_category(columns, rows, rng) for columns in categories]
    n_measured = int(np.count_nonzero(n_values[numbers] > FEW_LEVELS))
    return Smoothed(tuple(each for each, _ in made), tuple(block for _, block in made), n_measured)


def _by_origin(origins: Sequence[Origin], n_values: Array) -> tuple[Indices, list[Indices]]:
    numbers, categories = [], {}
    for at, origin in enumerate(origins):
        if n_values[at] > 1:
            (numbers if origin.kind == "number" else categories.setdefault(origin.source, [])).append(at)
    return np.array(numbers, np.int64), [np.array(columns) for columns in categories.values()]
