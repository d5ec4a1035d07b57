"""The rows that the verdict rests on: independent ones, not too many, in an order that follows from their values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix
from untaught.core.seeds import Seed, generator
from untaught.features.origin import Origin
from untaught.neighbors.distinct import distinct_rows
from untaught.verdict.prepare.dither_numbers import FEW_LEVELS

FEWEST_ROWS = 16
MOST_ROWS = 10_000
LEAST_FILLED = 0.5  # the share of rows that must have a text for it to be evidence


@dataclass(frozen=True)
class Sample:
    """`chosen` are the row numbers drawn from `pool`, which leaves out `n_copies` copies of other rows."""

    chosen: Indices
    pool: Indices
    n_copies: int

    def enlarged(self, n_rows: int) -> "Sample":
        """With rows from all over the pool, up to `n_rows`."""
        spread = self.pool[np.linspace(0, len(self.pool) - 1, min(n_rows, len(self.pool))).astype(np.int64)]
        return replace(self, chosen=spread) if len(spread) > len(self.chosen) else self


def draw_sample(rows: Matrix, seed: Seed) -> Sample:
    """All rows, or a random `MOST_ROWS` of them."""
    distinct = distinct_rows(rows)
    rng = generator(seed)
    pool = distinct.first
    if len(pool) < len(rows):
        every = -(-len(pool) // MOST_ROWS)
        if not _are_copies(rows[pool[::every]], distinct.counts):
            pool = np.argsort(distinct.inverse, kind="stable")
    chosen = pool if len(pool) <= MOST_ROWS else pool[np.sort(rng.choice(len(pool), MOST_ROWS, replace=False))]
    return Sample(chosen, pool, len(rows) - len(pool))


def draw_trusted(rows: Matrix, seed: Seed, trusted: Array | None) -> Sample:
    """The same, among the rows of the mask `trusted` if there is one."""
    if trusted is None:
        return draw_sample(rows, seed)
    sample = draw_sample(rows[trusted], seed)
    numbers = np.flatnonzero(trusted)
    return replace(sample, chosen=numbers[sample.chosen], pool=numbers[sample.pool])


def without_blanks(sample: Sample, rows: Matrix, origins: Sequence[Origin]) -> Sample:
    """Rows with no text share one place, which would pass for a group. Where they are most, `smooth` sees to it."""
    for source in dict.fromkeys(origin.source for origin in origins if origin.kind == "axis"):
        filled = np.count_nonzero(rows[:, [origin.source == source for origin in origins]], axis=1) > 0
        if filled[sample.chosen].mean() >= LEAST_FILLED:
            chosen, pool = (each[filled[each]] for each in (sample.chosen, sample.pool))
            sample = replace(sample, chosen=chosen, pool=pool)
    return sample


def _are_copies(rows: Matrix, counts: Indices) -> bool:
    """Whether equal rows are copies, as after a join, and not different things that coarse columns cannot tell apart.

    `rows` are distinct, and `counts` says how often each occurs.
    """
    if rows.shape[1] > 1 and 1 < len(rows) <= FEW_LEVELS and np.diff(np.sort(rows, axis=0), axis=0).all():
        return True
    measured = all_columns = 0.0  # the log of the chance that two rows agree
    for column in rows.T:
        values, ties = np.unique(column, return_counts=True)
        chance = np.log(ties @ ties / len(rows) ** 2)
        all_columns += chance
        if len(values) > FEW_LEVELS:
            measured += chance
            if len(values) > 0.9 * len(rows) and not _evenly_spaced(values):
                return True
    hardly_any_single = np.mean(counts == 1) < 0.2 and len(counts) >= FEWEST_ROWS
    return bool(measured + np.log(counts.sum()) < -2 or (hardly_any_single and all_columns + np.log(len(counts)) < -1))


def _evenly_spaced(values: Array) -> bool:
    """Whether each step is about as long as the one before, as between rounded values or their logarithms."""
    return bool(np.median(np.abs(np.diff(np.log(np.diff(values.astype(np.float64)))))) < 0.25)
