"""Columns that say what another already says, and so would count twice."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import sha1
from itertools import count, permutations

import numpy as np
import polars as pl

from untaught.core.arrays import Array
from untaught.tables.table import Column

FIRST_ROWS = 200  # a look at these tells nearly all columns apart
MOST_CODES = 1000
ROWS_FOR_EXACT = 5  # with fewer rows than these, columns agree by chance
ROWS_FOR_RECODED = 20
ROWS_PER_LEVEL = 4
FEWEST_ON_CURVE = 8
MOST_SUSPECTS = 6


def find_copies(columns: Sequence[Column], kept: Collection[str], block: Collection[str]) -> dict[str, str]:
    """A note for each column that is a copy. Those in `kept` never are, and those in `block` only if exact."""
    n_rows = len(columns[0].values)
    # The first of equals stays: one that was asked for, or else words rather than their codes.
    left = [column for column in columns if column.spec.role != "ignored" and n_rows >= ROWS_FOR_EXACT]
    left = [column for column in left if not column.values.dtype.is_nested()]
    left.sort(
        key=lambda column: (column.spec.name not in kept, not any(map(str.isalpha, "".join(column.spec.levels[:9]))))
    )
    notes: dict[str, str] = {}

    def search(among: list[Column], pattern: Callable[[pl.Series], Array], wording: str) -> None:
        among = [column for column in among if column.spec.name not in notes]
        for suspects in _equal(among, lambda values: pattern(values.slice(0, FIRST_ROWS))):
            for first, *others in _equal(suspects, pattern):
                copies = (other.spec.name for other in others if other.spec.name not in kept)
                notes.update(dict.fromkeys(copies, wording.format(first.spec.name)))

    search(left, _exact, 'A copy of "{}".')
    if n_rows >= ROWS_FOR_RECODED:
        left = [column for column in left if column.spec.name not in block]
        numbers = [column for column in left if column.spec.role == "number"]
        search(numbers, _unitless, '"{}" in other units.')
        notes |= _curved_copies([column for column in numbers if column.spec.name not in notes], kept)
        coded = [column for column in left if 1 < _n_codes(column) <= n_rows / ROWS_PER_LEVEL]
        coded.sort(key=lambda column: (column.spec.name not in kept, column.spec.role == "number"))
        search(coded, _unlabelled, 'The same as "{}", under other labels.')
    return notes


def _curved_copies(numbers: list[Column], kept: Collection[str]) -> dict[str, str]:
    """Logarithms and squares of a column, which were made for a regression. The plain column stays."""
    notes: dict[str, str] = {}
    for suspects in _equal(numbers, lambda values: np.argsort(values.to_numpy()[:FIRST_ROWS], kind="stable")):
        for plain, other in permutations(suspects[:MOST_SUSPECTS], 2):
            if other.spec.name not in kept and plain.spec.name not in notes and (curve := _curve(plain, other)):
                notes[other.spec.name] = f'The {curve} of "{plain.spec.name}".'
    return notes


def _curve(plain: Column, other: Column) -> str:
    """The name of the curve that makes `other` from `plain`, in any unit, if there is one."""
    pairs = np.c_[plain.values.to_numpy(), other.values.to_numpy()]
    known = pairs[~np.isnan(pairs).all(axis=1)]
    if len(np.unique(known[:FIRST_ROWS, 0])) < FEWEST_ON_CURVE:
        return ""
    with np.errstate(all="ignore"):
        curves = {"logarithm": np.log(known[:, 0]), "square": known[:, 0] ** 2}
        straight, *misfits = 1 - np.corrcoef([known[:, 1], known[:, 0], *curves.values()])[0, 1:]
    return next((name for name, misfit in zip(curves, misfits, strict=True) if misfit < min(straight / 1e3, 1e-6)), "")


def _equal(columns: list[Column], pattern: Callable[[pl.Series], Array]) -> Iterator[list[Column]]:
    groups = defaultdict(list)
    for column in columns:
        groups[sha1(pattern(column.values).tobytes(), usedforsecurity=False).digest()].append(column)
    return (group for group in groups.values() if len(group) > 1)


def _exact(values: pl.Series) -> Array:
    return np.fromiter(map(hash, values.to_list()), np.int64) if values.dtype == pl.String else values.to_numpy()


def _unlabelled(values: pl.Series) -> Array:
    """For each row, the first row that has its label."""
    first_rows: dict[object, int] = {}
    return np.fromiter(map(first_rows.setdefault, values.to_list(), count()), np.int64)


def _unitless(values: pl.Series) -> Array:
    """The numbers with the first at 0 and the farthest from it at 1, which no change of unit alters."""
    numbers = values.to_numpy() / 2  # halved, so that no difference overflows
    shifted = numbers - numbers[np.isnan(numbers).argmin()]
    farthest = shifted[np.nan_to_num(np.abs(shifted)).argmax()]
    return np.nan_to_num(np.round(shifted / (farthest or 1.0), 8), nan=2.0) + 0.0


def _n_codes(column: Column) -> int:
    """The levels of a category, or of numbers that count 1, 2, 3; other numbers say more than a label does."""
    if column.spec.written_as != "number":
        return len(column.spec.levels)
    numbers = column.values.to_numpy()
    if np.fmin.reduce(numbers) not in (0, 1) or np.fmax.reduce(numbers) > MOST_CODES:
        return 0
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return len(distinct) if (np.diff(distinct) == 1).all() else 0
