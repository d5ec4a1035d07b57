"""Blocks of columns that go together: columns of different blocks show no sign of depending on each other.

The sign is the RV coefficient (Escoufier 1973) between columns that are coded so as to show curves and clumps too,
against Satterthwaite's approximation to its distribution under independence.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix

LEVEL = 0.005  # the chance that independent blocks are joined, in one round
N_BINS = 5  # of a number: enough to see a ring or a chequerboard
MOST_CONTRASTS = 12  # of a category or a text, whose first coordinates say the most
MOST_CODED = 1500  # contrasts in all; past it, numbers go without bins, as the work grows with its square
MOST_COLUMNS = 1500  # more are one block: their pairs are too many to test, and their main axes pick out the tied ones
MOST_HUMP_BINS = 16
VALUES_A_BIN = 4
HUMP_Z = 3.0  # standard errors of the difference between two counts
VALLEY_DEPTH = 0.75  # of the lower peak: rounding alone can leave a bin with four fifths of its neighbours' rows


def column_blocks(columns: Sequence[Matrix]) -> list[Indices]:
    """Which of `columns`, each given by its coordinates, go together. A column that goes with none is a block of one.

    >>> x, y, z = np.random.default_rng(0).normal(size=(3, 500, 1))
    >>> [block.tolist() for block in column_blocks([x, y, x**2 + z])]
    [[0, 2], [1]]
    """
    with_bins = N_BINS * len(columns) <= MOST_CODED
    contrasts = [_contrasts(column, with_bins) for column in columns]
    n_free = np.array([each.shape[1] for each in contrasts])
    coded = np.concatenate([each.T for each in contrasts], dtype=np.float32)
    owners = np.repeat(np.arange(len(columns)), n_free)
    shared = _pooled(np.square(coded @ coded.T), owners, len(columns))
    n_rows = coded.shape[1]
    blocks = np.arange(len(columns))
    while (n_blocks := blocks.max() + 1) > 1:
        joined = _joined(_pooled(shared, blocks, n_blocks), np.bincount(blocks, n_free), n_rows)
        if joined.max() + 1 == n_blocks:
            break
        blocks = joined[blocks]
    lone = np.bincount(blocks)[blocks] == 1
    if _are_faintly_tied(shared, n_free, lone, n_rows):
        return [np.arange(len(columns))]
    return [np.flatnonzero(blocks == block) for block in range(n_blocks)]


def _pooled(pairs: Matrix, owners: Indices, n_owners: int) -> Array:
    """The sum of `pairs` for each pair of their owners."""
    cells = owners[:, None] * n_owners + owners
    return np.bincount(cells.ravel(), pairs.ravel(), n_owners**2).reshape(n_owners, n_owners)


def _contrasts(column: Matrix, with_bins: bool) -> Matrix:
    """Orthonormal functions of the column that sum to 0."""
    coded = column[:, :MOST_CONTRASTS]
    if with_bins and column.shape[1] == 1:
        cuts = np.sort(column[:, 0])[np.arange(1, N_BINS) * len(column) // N_BINS]
        coded = np.hstack([column / (column.std() or 1), column > cuts])
    coded = coded - coded.mean(axis=0)
    squares, axes = np.linalg.eigh(coded.T @ coded)
    kept = squares > max(1e-9 * squares[-1], 1e-18)
    return coded @ (axes[:, kept] / np.sqrt(squares[kept]))


def _joined(shared: Matrix, n_free: Array, n_rows: int) -> Indices:
    """New numbers for the blocks, in which each chain of pairs that depend on each other has one."""
    own = shared.diagonal()
    scores = _z_score((n_rows - 1) * shared, np.outer(n_free, n_free), 2 * np.outer(own, own))
    n_pairs = len(own) * (len(own) - 1) / 2
    linked = (scores > NormalDist().inv_cdf(1 - LEVEL / n_pairs)) | np.eye(len(own), dtype=bool)
    roots = np.arange(len(own))
    while not np.array_equal(lower := np.where(linked, roots, len(roots)).min(axis=1), roots):
        roots = lower[lower]
    return np.unique(roots, return_inverse=True)[1]


def _are_faintly_tied(shared: Matrix, n_free: Indices, lone: Array, n_rows: int) -> bool:
    """Whether the `lone` columns' ties, each too faint to show, add up. Few rows and many columns are like that."""
    pairs = np.triu(lone | lone[:, None], 1)
    mean = np.outer(n_free, n_free)[pairs].sum()
    # A lone column's ties to the columns of one block rise and fall together.
    variance = 2 * n_free[lone].sum() * shared[~lone][:, ~lone].sum()
    variance += 2 * np.triu(np.outer(n_free[lone], n_free[lone]), 1).sum()
    return bool(_z_score((n_rows - 1) * shared[pairs].sum(), mean, variance) > NormalDist().inv_cdf(1 - LEVEL))


def _z_score(statistic: Matrix, mean: Matrix, variance: Matrix) -> Matrix:
    """Of a scaled chi-squared statistic, by Wilson and Hilferty's cube root. It is 0 where nothing varies."""
    mean = np.maximum(mean, 1e-9)
    spread = np.maximum(variance, 1e-9) / (9 * mean**2)
    return np.where(variance > 0, (np.cbrt(statistic / mean) - 1 + spread) / np.sqrt(spread), 0)


def has_humps(values: Array) -> bool:
    """Whether a histogram of a number has a valley. This only says where a search is worth its time.

    >>> noise = np.random.default_rng(0).normal(size=300)
    >>> has_humps(noise), has_humps(noise + 6 * (np.arange(300) % 2))
    (False, True)
    """
    # With several values in every bin, rounding makes no valley.
    n_bins = int(min(MOST_HUMP_BINS, np.sqrt(len(values)), len(np.unique(values)) / VALUES_A_BIN))
    counts = np.histogram(values, max(n_bins, 1))[0]
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return bool(((peaks - counts > HUMP_Z * np.sqrt(peaks + counts)) & (counts < VALLEY_DEPTH * peaks)).any())
