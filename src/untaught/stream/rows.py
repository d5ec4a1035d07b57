"""Parts that hold rows of numbers: the array gate for each, and samples that do not depend on how the rows are cut."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, TypeVar

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector, as_matrix, as_weights
from untaught.core.errors import InputError
from untaught.stream.visiting import Parts

R = TypeVar("R")

_FRAME_ROWS = 63


@dataclass(frozen=True)
class Weighted:
    """A part whose rows have weights."""

    rows: Any
    weights: Any

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows.shape

    def __getitem__(self, index: Indices | slice) -> "Weighted":
        return Weighted(self.rows[index], _weights_of(self)[index])


def summaries(parts: Parts[Any], n_columns: int, work: Callable[..., R], *each: Iterable[Any]) -> Iterator[R]:
    """`work(rows, weights or None, *its item of each)` for every part that has rows of any weight, in order."""
    results = parts.map(partial(_gated, work, n_columns), count(), *each, name="This pass", small=True)
    return (result for result in results if result is not None)


def rows_at(parts: Parts[Any], positions: Indices) -> tuple[Matrix, Vector | None]:
    """The rows with these rising numbers, and their weights."""
    if not (pieces := parts.take(positions)):
        raise InputError("Found 0 sample(s) while a minimum of 1 is required.")
    weighted = isinstance(pieces[0], Weighted)
    matrices = [as_matrix(piece.rows if weighted else piece, check_finite=False) for piece in pieces]
    if len({matrix.shape[1] for matrix in matrices}) > 1:
        raise InputError("The parts of the data differ in their number of columns.")
    rows = as_matrix(np.concatenate(matrices), check_finite=False)
    if not np.isfinite(rows).all():  # a pass over them all says where
        list(summaries(parts, rows.shape[1], lambda some, _: len(as_matrix(some))))
    return rows, np.concatenate([piece.weights for piece in pieces]) if weighted else None


def spaced_rows(parts: Parts[Any], most: int) -> Matrix:
    """Up to `most` evenly spaced rows, from the first on."""
    return rows_at(parts, np.arange(0, parts.n_rows, max(-(-parts.n_rows // most), 1)))[0]


def frame_rows(parts: Parts[Any]) -> Matrix:
    """The rows that `frame_of` would look at."""
    return spaced_rows(parts, _FRAME_ROWS)


def drawn_rows(
    parts: Parts[Any], n_columns: int, chances: Callable[[Matrix, Vector | None], Vector], rng: np.random.Generator
) -> tuple[Matrix, Vector]:
    """Each row with its chance, and weights under which the sums of those drawn estimate the sums of all."""
    drawn = list(summaries(parts, n_columns, partial(_draw, chances, int(rng.integers(2**63))), parts.firsts.tolist()))
    rows, weights = zip(*drawn, strict=True) if drawn else ([np.empty((0, n_columns))], [np.empty(0)])
    return np.concatenate(rows), np.concatenate(weights)


def _draw(
    chances: Callable[[Matrix, Vector | None], Vector], seed: int, rows: Matrix, weights: Vector | None, first: int
) -> tuple[Matrix, Vector]:
    luck = np.random.Generator(np.random.PCG64(seed).advance(first)).random(len(rows))  # the nth row gets the nth draw
    odds = chances(rows, weights)
    chosen = np.flatnonzero(luck < odds)
    return rows[chosen], (1 if weights is None else weights[chosen]) / np.minimum(odds[chosen], 1)


def _gated(work: Callable[..., R], n_columns: int, part: Any, number: int, *arguments: Any) -> R | None:
    try:
        weights = _weights_of(part) if isinstance(part, Weighted) else None
        if len(part) == 0 or (weights is not None and not weights.any()):
            return None
        rows = as_matrix(part if weights is None else part.rows, check_finite=False)
        if rows.shape[1] != n_columns:
            raise InputError(f"It has {rows.shape[1]:,} columns, but the fit has {n_columns:,}.")
        return work(rows, weights, *arguments)
    except InputError as error:
        raise type(error)(f"In part {number:,} of the data, counting from 0: {error}") from None


def _weights_of(part: Weighted) -> Any:
    """Unlike the whole, a part may weigh nothing."""
    weights = np.asarray(part.weights, np.float64)
    return weights if weights.shape == (len(part),) and not weights.any() else as_weights(weights, len(part))
