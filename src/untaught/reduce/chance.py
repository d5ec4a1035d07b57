"""Which principal components stand above chance: parallel analysis by permutation (Buja and Eyuboglu, 1992).

Shuffling each column by itself keeps its values and breaks its ties to the others. If the columns are independent,
the table is one more such shuffle, whatever their shapes. A subject's rows are alike, and a shuffle must keep that: so
its means only get a random sign, as in the wild cluster bootstrap (Cameron, Gelbach and Miller, 2008).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector, as_matrix, as_rows, is_sparse
from untaught.core.blas import serial_blas
from untaught.core.limits import require_memory
from untaught.core.pool import n_workers, run_blocks
from untaught.core.seeds import Seed, generator

SAMPLE_CELLS = 2_000_000
FEWEST_SAMPLED = 500
SHUFFLED_CELLS = 5_000_000
FEWEST_SHUFFLES = 19
MOST_SHUFFLES = 99
DEVIATIONS = 3.0
CLEARLY = 1.5
CLIFF = 2.0
LOOK_AHEAD = 10
ROUNDING = 1e-9


@dataclass(frozen=True)
class ParallelAnalysis:
    """For each component of the `n_rows` tested: its share of the variance, the share to beat, and the answer."""

    shares: Vector
    line: Vector
    is_real: Array
    n_rows: int
    n_shuffles: int

    @property
    def n_needed(self) -> int:
        """How many leading components it takes to hold every real one."""
        return int(np.flatnonzero(self.is_real).max(initial=-1)) + 1


def against_chance(
    data: Any,
    starts: Indices | None = None,
    *,
    blank: Array | None = None,
    subjects: Indices | None = None,
    seed: Seed = 0,
) -> ParallelAnalysis:
    """Compare the components of dense or sparse rows with those of the same columns, shuffled.

    Columns from one of `starts` to the next, such as a category's levels, move together. Cells marked `blank` were
    filled in from the rest of their row, which ties columns together, so they are drawn again from their column.

    >>> noise = np.random.default_rng(0).normal(size=(200, 9))
    >>> against_chance(noise[:, 1:]).n_needed, against_chance(noise[:, 1:] + noise[:, :1]).n_needed
    (0, 1)
    """
    rows = as_rows(data)
    rng = generator(seed)
    picked = sample_rows(rows.shape, SAMPLE_CELLS, rng)
    require_memory(8 * len(picked) * rows.shape[1] * (4 + n_workers()), "Shuffling the columns", "Use fewer columns.")
    columns = np.array(as_matrix(rows[picked].toarray() if is_sparse(rows) else rows[picked]).T, np.float64, order="C")
    if blank is not None:
        _draw_again(columns, blank[picked].T, rng)
    columns -= columns[:, :1].copy()
    columns -= columns.mean(axis=1, keepdims=True)
    columns /= np.abs(columns).max() or 1
    columns /= np.linalg.norm(columns) or 1
    starts = np.arange(len(columns)) if starts is None else starts
    shuffle = partial(_shuffled, starts=starts, subjects=None if subjects is None else subjects[picked])
    n_shuffles = int(np.clip(SHUFFLED_CELLS // columns.size, FEWEST_SHUFFLES, MOST_SHUFFLES))
    with serial_blas():
        shares = _spectrum(columns)
        seeds = rng.integers(2**63, size=n_shuffles)
        shuffled = np.array(
            run_blocks(lambda at, _: _spectrum(shuffle(columns, int(seeds[at]))), n_shuffles, "Shuffling")
        )
        line = np.maximum(shuffled.max(axis=0), shuffled.mean(axis=0) + DEVIATIONS * shuffled.std(axis=0)) + ROUNDING
        is_real = np.logical_and.accumulate(shares > line)
        # One loud column makes a component that chance makes too, and real ones may come after it.
        for at in range(1, len(shares) // 2):
            is_real[at] |= shares[at] > CLEARLY * line[at] and (at < LOOK_AHEAD or is_real[at - 1])
        chance = ParallelAnalysis(shares, line, is_real, len(picked), n_shuffles)
        return _with_overshadowed(chance, columns, partial(shuffle, seed=rng))


def sample_rows(shape: tuple[int, int], n_cells: int, rng: np.random.Generator) -> Indices:
    """The rows to look at: all, or as many as hold about `n_cells`."""
    most = max(n_cells // shape[1], FEWEST_SAMPLED)
    return np.arange(shape[0]) if shape[0] <= most else np.sort(rng.choice(shape[0], most, replace=False))


def _draw_again(columns: Matrix, blank: Array, rng: np.random.Generator) -> None:
    for at in np.flatnonzero(blank.any(axis=1) & ~blank.all(axis=1)):
        columns[at, blank[at]] = rng.choice(columns[at, ~blank[at]], blank[at].sum())


def _products(columns: Matrix) -> Matrix:
    return columns @ columns.T if len(columns) <= columns.shape[1] else columns.T @ columns


def _spectrum(columns: Matrix) -> Vector:
    return np.linalg.eigvalsh(_products(columns))[::-1].clip(0)


def _shuffled(columns: Matrix, seed: Seed, starts: Indices, subjects: Indices | None) -> Matrix:
    rng = generator(seed)
    stops = np.append(starts[1:], len(columns))
    if subjects is not None:
        means = np.array([np.bincount(subjects, column) for column in columns]) / np.bincount(subjects).clip(1)
        signs = rng.choice([-1.0, 1.0], (len(starts), means.shape[1])).repeat(stops - starts, axis=0)
        return _shuffled(columns - means[:, subjects], rng, starts, None) + (signs * means)[:, subjects]
    shuffled = rng.permuted(columns, axis=1)
    is_block = stops - starts > 1
    for start, stop in zip(starts[is_block], stops[is_block], strict=True):
        shuffled[start:stop] = rng.permutation(columns[start:stop], axis=1)
    return shuffled


def _with_overshadowed(
    chance: ParallelAnalysis, columns: Matrix, shuffle: Callable[[Matrix], Matrix]
) -> ParallelAnalysis:
    """Shuffling spreads the strong components' variance over all, which can bury a weak one that is just as real.

    So those that come before a cliff get a second test, against shuffles of what the earlier components leave.
    """
    shares = chance.shares
    first = chance.n_needed
    n_columns, n_rows = columns.shape
    ahead = np.arange(first, min(first + LOOK_AHEAD, 2 * len(shares) // 3))
    cliffs = ahead[(shares[ahead] > CLIFF * shares[ahead + 1]) & (shares[ahead] > ROUNDING)]
    if not first or not len(cliffs):
        return chance
    vectors = np.linalg.eigh(_products(columns))[1][:, ::-1]
    line = chance.line.copy()
    is_real = chance.is_real.copy()
    lower = chance.line.copy()
    for at in range(first, cliffs[-1] + 1):
        axes = vectors[:, :at]
        left = columns - (axes @ (axes.T @ columns) if n_columns <= n_rows else columns @ axes @ axes.T)
        # What is left fills fewer dimensions than its shuffles do.
        crowding = n_columns / (n_columns - at) * n_rows / (n_rows - at)
        lower[at] = CLEARLY * crowding * max(_spectrum(shuffle(left))[0] for _ in range(3))
        if shares[at] <= lower[at]:
            break
        if at in cliffs:
            line[first : at + 1] = lower[first : at + 1]
            is_real[first : at + 1] = True
    return ParallelAnalysis(shares, line, is_real, chance.n_rows, chance.n_shuffles)
