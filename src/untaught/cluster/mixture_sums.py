"""What some rows add to a mixture's step. The sums of any sets of rows, taken about the same points, add up."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from untaught.cluster.gaussians import DIAGONAL, WIDE, Block, Mixture, block_rows
from untaught.core.arrays import Array, Labels, Matrix, Vector
from untaught.core.pool import n_workers, run_blocks
from untaught.kernels.mixture import CHUNK_STRIDE, NEGLIGIBLE_ROOT, SIDE, add_moments

_WAVE_BYTES = 2**25  # of blocks' moments that wait to be added up
# in one matrix product
_WAVE_ROWS = 4096
_WAVE_WORK = 2**31

Roots = Callable[[int, Block], Matrix]  # the square roots of a numbered block's weighted responsibilities


class RowSums:
    """Rows in blocks. A block is a float64 copy, which is worth keeping only for rows that are visited `again`."""

    def __init__(self, rows: Matrix, weights: Vector | None, k: int, covariance: str, *, again: bool) -> None:
        self._rows = rows
        self._weights = weights
        self._diagonal = covariance in DIAGONAL
        self._block_rows = block_rows(k, rows.shape[1], covariance)
        self._n_blocks = -(-len(rows) // self._block_rows)
        self._kept = []
        if again:
            self._kept = self.each(lambda block: block)

    def each(self, work: Callable[[Block], Any]) -> list[Any]:
        """`work` for every block."""
        return run_blocks(lambda number, _: work(self._block(number)), self._n_blocks)

    def label(self, mixture: Mixture) -> tuple[float, Labels]:
        """The sum of the log-likelihoods, and each row's likeliest component."""

        def work(block: Block) -> tuple[float, Labels]:
            scores = block.under(mixture)
            return scores.log_likelihood, scores.likeliest.astype(np.int32)

        totals, labels = zip(*self.each(work), strict=True)
        return sum(totals), np.concatenate(labels)

    def under(self, mixture: Mixture) -> tuple[float, Array]:
        """The sum of the log-likelihoods, and each component's sums about its mean."""
        totals = [0.0] * self._n_blocks

        def roots_of(number: int, block: Block) -> Matrix:
            scores = block.under(mixture)
            totals[number] = scores.log_likelihood
            return scores.roots

        sums = self._sums(roots_of, mixture.terms[0])
        return sum(totals), sums

    def of_labels(self, labels: Array, about: Matrix) -> Array:
        """The sums of each label's rows."""

        def roots_of(number: int, block: Block) -> Matrix:
            roots = np.zeros((len(about) + 1, len(block.weights)))  # the last takes the rows labelled -1
            own = np.maximum(labels[number * self._block_rows :][: block.size], -1)
            roots[own, np.arange(block.size)] = np.sqrt(block.weights[: block.size])
            return roots

        return self._sums(roots_of, about)

    def of_all(self, about: Matrix) -> Array:
        """The sums of all the rows, for their variances alone."""
        return self._narrow_sums(lambda _, block: np.sqrt(block.weights)[None], about, diagonal=True)

    def _block(self, number: int) -> Block:
        if self._kept:
            return self._kept[number]
        span = slice(number * self._block_rows, (number + 1) * self._block_rows)
        return Block(self._rows[span], None if self._weights is None else self._weights[span])

    def _sums(self, roots_of: Roots, about: Matrix) -> Array:
        wide = about.shape[1] >= WIDE and not self._diagonal
        return self._wide_sums(roots_of, about) if wide else self._narrow_sums(roots_of, about, self._diagonal)

    def _narrow_sums(self, roots_of: Roots, about: Matrix, diagonal: bool) -> Array:
        """What `add_moments` describes, over all rows."""
        side = about.shape[1] + 1 if diagonal else (about.shape[1] // SIDE + 1) * SIDE
        total = np.zeros((len(about), side, 2 if diagonal else side))

        def work(number: int) -> Array:
            moments = np.zeros(total.shape)
            block = self._block(number)
            add_moments(block.packets, roots_of(number, block), about, np.zeros((side, CHUNK_STRIDE)), moments)
            return moments

        for wave in self._waves(max(_WAVE_BYTES // total.nbytes, n_workers())):
            for moments in run_blocks(lambda at, _, wave=wave: work(wave[at]), len(wave)):
                total += moments
        return total

    def _wide_sums(self, roots_of: Roots, about: Matrix) -> Array:
        """The same, where a block's sums would be larger than the block."""
        k = len(about)
        side = about.shape[1] + 1
        total = np.zeros((k, side, side))

        def add(rows: Matrix, roots: Matrix, component: int, _: int) -> None:
            own = np.flatnonzero(roots[component] > NEGLIGIBLE_ROOT)
            gaps = np.ones((len(own), side))
            with np.errstate(over="ignore", invalid="ignore"):  # the caller refuses what is not finite
                np.subtract(rows[own], about[component], out=gaps[:, 1:])
                gaps *= roots[component, own, None]
                total[component] += gaps.T @ gaps

        def trimmed(number: int) -> Matrix:
            block = self._block(number)
            return roots_of(number, block)[:k, : block.size]

        for wave in self._waves(max(min(_WAVE_ROWS, _WAVE_WORK // side**2) // self._block_rows, 1)):
            parts = run_blocks(lambda at, _, wave=wave: trimmed(wave[at]), len(wave))
            rows = self._rows[wave.start * self._block_rows : wave.stop * self._block_rows]
            run_blocks(partial(add, rows, np.hstack(parts)), k)
        return total

    def _waves(self, n_blocks: int) -> list[range]:
        return [range(self._n_blocks)[first : first + n_blocks] for first in range(0, self._n_blocks, n_blocks)]
