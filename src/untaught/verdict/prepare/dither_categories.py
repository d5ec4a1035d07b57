"""Category columns as Gaussian noise that leans towards each row's level.

A category on its own becomes exactly one round Gaussian, and so do several that are independent. Only categories
that go together, or go with numbers, leave a shape.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from untaught.core.arrays import Array, Indices, Matrix, Vector, as_slice, product
from untaught.verdict.prepare.dither_numbers import BELL
from untaught.verdict.prepare.quantiles import normal_scores

FIRST_LOOK = 200  # rows, which rule out nearly every column


@dataclass(frozen=True)
class LinearMap:
    """Takes one-hot columns to the middle of where each level's rows were spread, or scales an embedding."""

    columns: Indices
    slopes: Matrix
    offsets: Vector

    SHAPES = "columns:c slopes:cd offsets:d"

    def apply(self, rows: Array) -> Array:
        placed = product(rows[:, as_slice(self.columns)], self.slopes)
        placed += self.offsets
        return placed

    def times(self, weight: float) -> "LinearMap":
        return LinearMap(self.columns, self.slopes * weight, self.offsets * weight)


def one_hot_blocks(rows: Array, columns: Indices) -> list[Indices]:
    """Sort two-valued `columns` into categories: sets in which no row has more than one at its higher value."""
    on = (rows[:, columns] > rows[:, columns].min(axis=0)).astype(np.float32)
    clash: Array = on.T @ on > 0
    sizes = on.sum(axis=0)
    runs: list[list[int]] = []
    for at in range(len(columns)):
        if runs and not clash[at, runs[-1]].any():
            runs[-1].append(at)
        else:
            runs.append([at])
    blocks = [run for run in runs if sizes[run].sum() == len(rows)]
    partial: list[list[int]] = []  # a category's columns need not be side by side
    barred = np.zeros((len(columns), len(runs)), bool)
    for run in (run for run in runs if sizes[run].sum() < len(rows)):
        place = int(barred[run].any(axis=0).argmin())
        if place == len(partial):
            partial.append([])
        partial[place] += run
        barred[:, place] |= clash[run].any(axis=0)
    return [columns[block] for block in sorted(blocks + partial)]


def levels_in(block: Array) -> Indices:
    """Which of a category's one-hot columns each row has; one past the last for a row that has none."""
    on = block > block.min(axis=0) + np.ptp(block, axis=0) / 2
    return np.where(on.any(axis=1), on.argmax(axis=1), block.shape[1])


def is_banded(rows: Array, columns: Indices, numbers: Indices) -> bool:
    """Whether a category only cuts one of the `numbers` into bands, as an age group does. That would make steps."""
    levels = levels_in(rows[:, columns])
    for every in (max(len(rows) // FIRST_LOOK, 1), 1):
        values = rows[::every, numbers]
        parts = [values[levels[::every] == level] for level in np.unique(levels[::every])]
        lows = np.sort([part.min(axis=0) for part in parts], axis=0)
        highs = np.sort([part.max(axis=0) for part in parts], axis=0)
        if not len(numbers := numbers[(highs[:-1] < lows[1:]).all(axis=0)]):
            return False
    return True


def smooth_category(columns: Indices, rows: Array, rng: Generator) -> tuple[LinearMap, Matrix]:
    """The category's map, and a Gaussian for each level, drawn so that each row's own level wins a race among them."""
    block = rows[:, columns].astype(np.float64)
    low = block.min(axis=0)
    height = np.ptp(block, axis=0)
    present, levels, counts = np.unique(levels_in(block), return_inverse=True, return_counts=True)
    shares = counts / len(rows)
    own = np.eye(len(counts), dtype=bool)[levels]
    if len(shares) == 2:
        spread = normal_scores(levels * shares[0] + rng.random(len(rows)) * shares[levels])[:, None]
    else:
        # Exponential clocks with the levels' shares as rates, given which rang first.
        clocks = shares * rng.exponential(size=(len(rows), 1)) + ~own * rng.exponential(size=own.shape)
        spread = normal_scores(np.exp(-clocks))
    spread *= BELL * np.minimum(1, 2.5 * np.sqrt(shares * (1 - shares)))[: spread.shape[1]]
    middles = np.zeros((len(columns) + 1, spread.shape[1]))
    middles[present] = own.T @ spread / counts[:, None]
    slopes = (middles[:-1] - middles[-1]) / height[:, None]
    return LinearMap(columns, slopes, middles[-1] - low @ slopes), spread
