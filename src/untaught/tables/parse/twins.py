"""Columns of plain numbers that would all be read alike, as thousands of genes are. One is read for the rest."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Vector
from untaught.core.pool import run_rows
from untaught.core.sorted_columns import BLOCK_CELLS
from untaught.tables.grid import Records
from untaught.tables.parse.evidence import SampledRecords
from untaught.tables.parse.numerals import POINT, UNSURE_POINT, Numerals

FEWEST = 32  # columns: fewer are as quickly read one by one
PLAIN = 0, POINT, POINT | UNSURE_POINT  # what the cells show where the decimal mark is in no doubt


class Twin(NamedTuple):
    """A column that is read as the earlier one called `first` is, with no remark of its own."""

    first: str
    values: pl.Series


def find_twins(
    records: Records, columns: Sequence[Numerals], are_ordinary: Callable[[Vector, Vector], Array] | None = None
) -> dict[str, Twin]:
    """By name. Twins agree in all of the evidence that settles a column. Only ranges that `are_ordinary` have any."""
    plain = [own for own in columns if own.seen in PLAIN and own.unit_codes is None and _has_no_factors(own)]
    if len(plain) < FEWEST or not records.cells.height:
        return {}
    if isinstance(records, SampledRecords):  # a sample does not show all of the evidence
        return {}
    lowest, highest, n_missing = np.hstack(
        run_rows(lambda start, stop, _: _ranges(plain[start:stop]), len(plain), BLOCK_CELLS // records.cells.height + 1)
    )
    are_fractions = np.maximum(-lowest, highest) <= 1
    are_free = are_ordinary(lowest, highest) if are_ordinary else np.ones(len(plain), bool)
    names = [own.cells.name for own in plain]
    firsts: dict[tuple[object, ...], str] = {}
    twins = {}
    for at in np.flatnonzero(are_free).tolist():
        name = names[at]
        stated = records.units.get(name), name in records.stored_fractions
        key = plain[at].seen & POINT, plain[at].cells.dtype, n_missing.item(at), are_fractions.item(at), stated
        if (first := firsts.setdefault(key, name)) != name:
            twins[name] = Twin(first, pl.Series(name, plain[at].values, nan_to_null=n_missing.item(at) > 0))
    return twins


def _ranges(columns: Sequence[Numerals]) -> Array:
    """Each one's lowest and highest number, and how many it lacks."""
    values = np.array([own.values for own in columns])
    return np.array([np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1), np.isnan(values).sum(axis=1)])


def _has_no_factors(numerals: Numerals) -> bool:
    return numerals.multiples is None or bool((numerals.multiples == 1).all())
