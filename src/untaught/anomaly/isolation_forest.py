"""Isolation Forest (Liu, Ting and Zhou, 2008): random cuts set an unusual row apart in few steps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from untaught.core.arrays import Array, Indices, Matrix, Vector, is_sparse, read_only
from untaught.core.limits import require_memory
from untaught.core.pool import run_rows
from untaught.core.seeds import Seed, generator
from untaught.core.stored import is_within
from untaught.kernels.forest import PACKET, grow_tree, sort_keys, sum_paths

_BLOCK_STEPS = 2**22
_BLOCK_CELLS = 2**20
_TILE_CELLS = 2**11  # to stay in the first cache
_MOST_PACKETS = 16
_MOST_REPEATED = 2**24
_BYTES_A_LEAF = 24
_ROWS_FOR_FILLS = 4096


@dataclass(frozen=True)
class Forest:
    """Complete binary trees, a row of each array for each tree."""

    features: Array
    cuts: Matrix
    path_lengths: Matrix  # by leaf, with the expected length of the cuts that were not made
    fills: Vector  # by column, what stands for a missing cell
    sample_size: int

    SHAPES = "features:TW cuts:TW path_lengths:TW fills:D"

    def score(self, rows: Any) -> Vector:
        """From 0 to 1, higher for a stranger row. `rows` come from the array gate, and may be sparse or hold NaN."""
        n_rows, n_columns = rows.shape
        n_trees, width = self.cuts.shape
        depth = width.bit_length() - 1
        usual = n_trees * float(expected_path(np.array(self.sample_size)))
        n_packets = min(_TILE_CELLS // (n_columns * PACKET) + 1, _MOST_PACKETS)
        scores = np.empty(n_rows)

        def work(start: int, stop: int, _: int) -> None:
            tile = np.zeros((n_packets, n_columns * PACKET), np.uint64)
            paths = np.zeros(stop - start + PACKET)
            sum_paths(_dense(rows[start:stop], rows.dtype), *self._tables, depth, tile, paths)
            scores[start:stop] = np.exp2(paths[: stop - start] / -usual) if usual else 0.5

        block_rows = min(_BLOCK_STEPS // (n_trees * depth), _BLOCK_CELLS // n_columns)
        run_rows(work, n_rows, (block_rows // PACKET + 1) * PACKET, "Isolating rows")
        return scores

    @cached_property
    def _tables(self) -> tuple[Array, ...]:
        # The kernel checks no bounds, and a model file may come from anywhere.
        offsets = self.features.clip(0, len(self.fills) - 1).astype(np.uint32) * np.uint32(PACKET)
        shape = self.cuts.shape
        cuts = sort_keys((self.cuts.astype(np.float64) + 0.0).view(np.uint64))
        arrays = self.fills, offsets.reshape(shape), cuts, self.path_lengths.reshape(shape)
        return tuple(np.require(array, requirements=["C", "W"]) for array in arrays)

    def is_sound(self) -> bool:
        width = self.cuts.shape[1]
        return width > 1 and width.bit_count() == 1 and is_within(self.features, len(self.fills))


def grow_forest(
    rows: Any,
    *,
    n_trees: int = 100,
    sample_size: int = 256,
    n_columns: int | None = None,
    bootstrap: bool = False,
    weights: Vector | None = None,
    seed: Seed = None,
) -> Forest:
    """Grow each tree on `sample_size` rows, drawn in proportion to `weights`, and on `n_columns` of the columns."""
    random = generator(seed)
    n_rows, all_columns = rows.shape
    pool = np.arange(n_rows) if weights is None else weighted_rows(weights)
    chances = None if weights is None or _are_counts(weights) else weights[pool] / weights.sum()
    sample_size = min(sample_size, len(pool))
    width = 1 << max((sample_size - 1).bit_length(), 1)
    require_memory(
        _BYTES_A_LEAF * n_trees * width + 8 * sample_size * all_columns,
        f"A forest of {n_trees:,} trees on {sample_size:,} rows each",
        "Lower max_samples: 256 rows a tree usually finds anomalies best.",
    )
    fills = _medians(_dense(rows[:: -(-n_rows // min(_ROWS_FOR_FILLS, _BLOCK_CELLS // all_columns + 64))]))
    features = np.zeros((n_trees, width), np.int32)
    cuts = np.full((n_trees, width), np.inf)
    path_lengths = np.empty((n_trees, width))
    nodes = np.empty((2 * width, 3), np.int64)
    unmade = expected_path(np.arange(sample_size + 1))

    def filled(some: Indices) -> Matrix:
        sample = _dense(rows[some])
        return np.where(np.isnan(sample), fills, sample)

    whole = filled(np.arange(n_rows)) if n_rows <= 2 * sample_size else None  # less to copy than each tree's own rows
    for tree in range(n_trees):
        drawn = random.choice(pool, sample_size, replace=bootstrap, p=chances, shuffle=False)
        columns = random.permutation(all_columns)[:n_columns]
        draws = random.random((width, 2))
        sample, order = (filled(drawn), np.arange(sample_size)) if whole is None else (whole, drawn)
        grow_tree(sample, columns, draws, order, nodes, features[tree], cuts[tree])
        start, stop, n_splits = nodes[width:].T
        path_lengths[tree] = n_splits + unmade[stop - start]
    return Forest(features, cuts, path_lengths, fills, sample_size)


def weighted_rows(weights: Vector) -> Indices:
    """The rows that count: each as often as its weight says, or once where weights are not counts."""
    return np.arange(len(weights)).repeat(weights.astype(np.int64) if _are_counts(weights) else weights > 0)


def _are_counts(weights: Vector) -> bool:
    return bool(weights.sum() <= _MOST_REPEATED and (weights == weights.round()).all())


def expected_path(n_rows: Array) -> Array:
    """The mean number of random cuts that sets one of `n_rows` rows apart."""
    many = np.maximum(n_rows, 3)
    return np.where(n_rows > 2, 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many, n_rows == 2)


def _dense(rows: Any, dtype: DTypeLike = np.float64) -> Matrix:
    return read_only(np.ascontiguousarray(rows.toarray() if is_sparse(rows) else rows, dtype))


def _medians(rows: Matrix) -> Vector:
    middle = np.count_nonzero(~np.isnan(rows), axis=0) // 2
    return np.nan_to_num(np.sort(rows, axis=0)[middle, np.arange(rows.shape[1])])
