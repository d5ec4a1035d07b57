"""The rows of a k-means fit, as its steps see them, dense or sparse.

A point is a row times its factor: one power of two for the whole table, or for cosine one over the row's length. The
product is never stored. Centres are float64 points, with their columns padded by zeros to `width`. A cost is a
squared distance between points, or for manhattan the distance itself.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Protocol, Self, TypeVar

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector, is_sparse, read_only, require_finite
from untaught.core.errors import InputError
from untaught.core.pool import run_rows
from untaught.kernels.rowwise import padded_width
from untaught.kernels.tile import STRIP

T = TypeVar("T")

ONES = read_only(np.ones(1))  # a single factor or weight serves every row

_BLOCK_WORK = 2**22, 2**28  # multiplications: enough to be worth a thread, few enough for Ctrl-C
_MOST_BLOCK_ROWS = 2**16
_BLOCKS = 24


class Finder(Protocol):
    """Keeps each row's nearest centre up to date as the centres move."""

    labels: Labels

    def update(self, centres: Matrix) -> None:
        """Bring `labels` up to date, in place."""

    def relabel(self, row: int, cluster: int) -> None:
        """Put a row in a cluster until the next update."""


@dataclass(frozen=True)
class Points(ABC):
    """Rows with their metric, factors and weights."""

    rows: Any
    metric: str
    scale: float  # of a point over its row; 1 for cosine
    factors: Vector
    weights: Vector
    table: Any = field(kw_only=True)  # the caller's rows, of which these may be some
    undirected_mass: float = field(default=0.0, kw_only=True)  # the weight of zero rows under cosine; each costs 1

    def __len__(self) -> int:
        return self.rows.shape[0]

    @property
    def width(self) -> int:
        """The columns of a centre."""
        return padded_width(self.rows.shape[1])

    @property
    def measure(self) -> str:
        """The name of the kernels that measure a cost."""
        return "absolute" if self.metric == "manhattan" else "squared"

    @property
    def blur(self) -> float:
        """The cost, over the centre's squared length, that rounding alone can put between equal rows and their mean."""
        return 1e-28 if self.metric == "cosine" else 0.0

    @property
    def row_work(self) -> int:
        """About how many multiplications it takes to measure a row against a centre."""
        return self.rows.shape[1] + 4

    @abstractmethod
    def finder(self, k: int) -> Finder:
        """A new finder for `k` centres."""

    @abstractmethod
    def cost_reader(self, centres: Matrix) -> Callable[[int, int], Matrix]:
        """A function from a range of rows to their costs [centre, row], good to three digits."""

    @abstractmethod
    def own_costs(self, centres: Matrix, labels: Labels) -> Vector:
        """Each row's exact cost to its own centre."""

    def take(self, index: Indices) -> Matrix:
        """Some points, in the form of centres."""
        rows = self.rows[index]
        return self.pad((rows.toarray() if is_sparse(rows) else rows) * picked(self.factors, index)[:, None])

    def subset(self, index: Indices, weights: Vector) -> Self:
        """Some of the rows, with new weights."""
        rows = self.rows[index] if is_sparse(self.rows) else read_only(self.rows.take(index, axis=0))
        return replace(self, rows=rows, factors=read_only(picked(self.factors, index)), weights=read_only(weights))

    def each_part(self, centres: Matrix, work: Callable[[int, Self, Labels], T]) -> list[T]:
        """`work(first_row, part, its_nearest_centres)` for consecutive parts of the rows, keeping nothing between."""

        def of_part(start: int, stop: int, _: int) -> T:
            span = slice(start, stop)
            part = replace(
                self, rows=self.rows[span], factors=picked(self.factors, span), weights=picked(self.weights, span)
            )
            finder = part.finder(len(centres))
            finder.update(centres)
            return work(start, part, finder.labels)

        # Each part takes its own copy of the centres, which for sparse rows can be far larger than a block.
        return run_rows(of_part, len(self), max(self.block_rows(len(centres)), 16 * self.width // self.row_work))

    def pad(self, points: Array) -> Matrix:
        """Points with the padding that centres have."""
        centres = np.zeros((len(points), self.width))
        centres[:, : points.shape[1]] = points
        return centres

    def in_units(self, loss: Any) -> Any:
        """A sum of costs in the rows' own units; for cosine, of one minus the cosine."""
        if self.metric == "cosine":
            return loss / 2
        return loss / self.scale / (self.scale if self.metric == "euclidean" else 1)

    def block_rows(self, k: int) -> int:
        """How many rows make a block, when each is measured against `k` centres."""
        least, most = (work // ((k + 8) * self.row_work) for work in _BLOCK_WORK)
        size = min(max(len(self) // _BLOCKS, least), most, _MOST_BLOCK_ROWS)
        n_blocks = max(len(self) // max(size, STRIP), 1)
        return math.ceil(len(self) / (n_blocks + (n_blocks > 1 and n_blocks % 2)) / STRIP) * STRIP

    def each_block(self, work: Callable[[int, int, int], Any], k: int) -> list[Any]:
        """`run_rows` over blocks of `block_rows(k)`."""
        return run_rows(work, len(self), self.block_rows(k))

    def refuse(self) -> NoReturn:
        """Raise the error for a cost that is not finite."""
        require_finite(self.table.data if is_sparse(self.table) else self.table)
        raise InputError("Some rows are too far from the others for their distances to be squared. Remove or log them.")


def picked(values: Vector, index: Any) -> Vector:
    """The factors or weights of some rows; a single value stays single."""
    return values if len(values) == 1 else values[index]


def directions(points: Matrix) -> Matrix:
    """Each point at length 1; a zero point stays zero."""
    scaled = points / np.abs(points).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True).clip(1)
