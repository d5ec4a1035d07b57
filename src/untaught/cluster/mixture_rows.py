"""The passes that a mixture's fit makes over its rows: the E and M steps, and the floor under the variances."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from untaught.cluster.gaussians import DIAGONAL, WIDE, Block, Mixture, block_rows
from untaught.core.arrays import Array, Labels, Matrix, Vector, as_weights
from untaught.core.errors import InputError, require_number
from untaught.core.limits import require_memory
from untaught.core.pool import n_workers, run_blocks, run_rows
from untaught.kernels.mixture import CHUNK_STRIDE, NEGLIGIBLE_ROOT, SIDE, add_moments

_FLOOR_SHARE = 1e-6  # of a column's squared spread
_SPREAD_ROWS = 2048
_LEAST_VARIANCE = 1e-270  # its floor must stay a normal number
_WAVE_BYTES = 2**25  # of blocks' moments that wait to be added up
_WAVE_ROWS, _WAVE_WORK = 4096, 2**31  # in one matrix product


class MixtureRows:
    """The rows of a fit in blocks, and the passes over them. Weights are scaled to a mean of 1."""

    def __init__(self, rows: Matrix, weights: Any, k: int, covariance: str, floor: Any) -> None:
        (n_rows, n_columns), given = rows.shape, as_weights(weights, len(rows))
        if (n_counted := n_rows if given is None else np.count_nonzero(given)) < k:
            raise InputError(f"There are too few rows (n_samples={n_counted:,}) for n_components={k:,}.")
        if covariance not in DIAGONAL:
            job = f"A mixture with {covariance} covariances of {n_columns:,} columns"
            require_memory(80 * k * n_columns**2, job, 'Use covariance_type="diag", or reduce the columns with PCA.')
        self.rows, self.k, self.covariance = rows, k, covariance
        self.total_weight = float(n_rows if given is None else given.sum())
        self.weights = mass = None if given is None else given / given.mean()
        self.block_rows = block_rows(k, n_columns, covariance)
        self.blocks = run_rows(
            lambda start, stop, _: Block(rows[start:stop], None if mass is None else mass[start:stop]),
            n_rows,
            self.block_rows,
        )
        self.floor = self._default_floor() if floor is None else _as_floor(floor, n_columns)

    def each(self, work: Callable[[Block], Any]) -> list[Any]:
        return run_blocks(lambda block, _: work(self.blocks[block]), len(self.blocks))

    def label(self, mixture: Mixture) -> tuple[float, Labels]:
        """The mean log-likelihood, and each row's likeliest component."""

        def work(block: Block) -> tuple[float, Labels]:
            scores = block.under(mixture)
            return scores.log_likelihood, scores.likeliest.astype(np.int32)

        totals, labels = zip(*self.each(work), strict=True)
        return sum(totals) / len(self.rows), np.concatenate(labels)

    def step(self, mixture: Mixture) -> tuple[float, Mixture]:
        """The mean log-likelihood of `mixture`, and the next mixture."""
        totals = [0.0] * len(self.blocks)

        def roots_of(number: int) -> Matrix:
            scores = self.blocks[number].under(mixture)
            totals[number] = scores.log_likelihood
            return scores.roots

        following = self._maximise(roots_of, mixture.terms[0])
        return sum(totals) / len(self.rows), following

    def mixture_of(self, labels: Array) -> Mixture:
        """A Gaussian for each label."""
        member = np.zeros(self.k + 1, np.int64)  # moments about one of a group's own rows do not cancel
        member[np.where(labels < 0, self.k, labels)[self._counted]] = self._counted

        def roots_of(number: int) -> Matrix:
            block, first = self.blocks[number], number * self.block_rows
            roots = np.zeros((self.k + 1, len(block.weights)))  # the last takes the rows labelled -1
            own = np.maximum(labels[first : first + block.size], -1)
            roots[own, np.arange(block.size)] = np.sqrt(block.weights[: block.size])
            return roots

        return self._maximise(roots_of, self.rows[member[:-1]].astype(np.float64))

    @cached_property
    def whole(self) -> Mixture:
        """One Gaussian for all the rows, with a variance for each column; or one for all, if the model is spherical."""
        mean, variances = self._mean_and_variances
        if self.covariance == "spherical":
            return Mixture.of("spherical", np.ones(1), mean, np.array([variances.mean() or 1.0]))
        return Mixture.of("diag", np.ones(1), mean, np.where(variances > 0, variances, 1.0))

    @cached_property
    def _counted(self) -> Array:
        return np.arange(len(self.rows)) if self.weights is None else np.flatnonzero(self.weights)

    @cached_property
    def _mean_and_variances(self) -> tuple[Matrix, Matrix]:
        about = self.rows[self._counted[:1]].astype(np.float64)
        return self._moments(lambda number: np.sqrt(self.blocks[number].weights)[None], about, diagonal=True)[1:]

    def _default_floor(self) -> Vector:
        """A column's spread is its deviation, or less where the typical gap between its values says so.

        The deviation alone would be far too much beside tight groups that lie far apart, or beside one wild value.
        """
        variances = self._mean_and_variances[1][0]
        values = np.sort(self.rows[self._counted[:: -(-len(self._counted) // _SPREAD_ROWS)]].T.astype(np.float64))
        gaps = np.sort(np.diff(values, prepend=values[:, :1]))
        n_gaps = np.count_nonzero(gaps, axis=1)
        if (variances[n_gaps > 0] < _LEAST_VARIANCE).any():
            raise InputError("A column's values differ by too little to square. Rescale it.")
        typical = gaps[np.arange(len(gaps)), -1 - n_gaps // 2] * (n_gaps + 1)
        squares = np.where(n_gaps > 0, np.clip(typical**2, variances * 1e-18, variances), variances)
        constant = 0.0 if self.covariance == "spherical" and squares.any() else 1.0
        return _FLOOR_SHARE * np.where(squares > 0, squares, constant)

    def _maximise(self, roots_of: Callable[[int], Matrix], about: Matrix) -> Mixture:
        """The M step."""
        diagonal = self.covariance in DIAGONAL
        mass, means, spreads = self._moments(roots_of, about, diagonal)
        shares = mass / mass.sum()
        if self.covariance == "tied":
            spreads = np.tensordot(shares, spreads, 1)
        spreads += self.floor if diagonal else np.diag(self.floor)
        return Mixture.of(
            self.covariance, shares, means, spreads.mean(1) if self.covariance == "spherical" else spreads
        )

    def _moments(self, roots_of: Callable[[int], Matrix], about: Matrix, diagonal: bool) -> tuple[Array, Array, Array]:
        """Each component's mass, mean, and covariance or variances."""
        end, wide = about.shape[1] + 1, about.shape[1] >= WIDE and not diagonal
        total = self._wide_sums(roots_of, about) if wide else self._sums(roots_of, about, diagonal)
        if not np.isfinite(total).all():
            raise InputError("The data has values too large to square. Rescale it.")
        mass = np.maximum(total[:, 0, 0], 1e-300)  # a component without rows stays where it is
        total /= mass[:, None, None]
        move = total[:, 1:end, 0]
        if diagonal:
            return mass, about + move, np.maximum(total[:, 1:end, 1] - move**2, 0)
        lower = total[:, 1:end, 1:end]
        second = np.where(np.tri(end - 1, dtype=bool), lower, lower.mT)
        return mass, about + move, second - move[:, :, None] * move[:, None]

    def _sums(self, roots_of: Callable[[int], Matrix], about: Matrix, diagonal: bool) -> Array:
        """What `add_moments` describes, over all rows."""
        side = about.shape[1] + 1 if diagonal else (about.shape[1] // SIDE + 1) * SIDE
        total = np.zeros((len(about), side, 2 if diagonal else side))

        def work(number: int) -> Array:
            moments = np.zeros(total.shape)
            add_moments(self.blocks[number].packets, roots_of(number), about, np.zeros((side, CHUNK_STRIDE)), moments)
            return moments

        for wave in self._waves(max(_WAVE_BYTES // total.nbytes, n_workers())):
            for moments in run_blocks(lambda at, _, wave=wave: work(wave[at]), len(wave)):
                total += moments
        return total

    def _wide_sums(self, roots_of: Callable[[int], Matrix], about: Matrix) -> Array:
        """The same, where a block's sums would be larger than the block."""
        k, side = len(about), about.shape[1] + 1
        total = np.zeros((k, side, side))

        def add(rows: Matrix, roots: Matrix, component: int, _: int) -> None:
            own = np.flatnonzero(roots[component] > NEGLIGIBLE_ROOT)
            gaps = np.ones((len(own), side))
            with np.errstate(over="ignore", invalid="ignore"):  # the caller refuses what is not finite
                np.subtract(rows[own], about[component], out=gaps[:, 1:])
                gaps *= roots[component, own, None]
                total[component] += gaps.T @ gaps

        for wave in self._waves(max(min(_WAVE_ROWS, _WAVE_WORK // side**2) // self.block_rows, 1)):
            parts = run_blocks(lambda at, _, wave=wave: roots_of(wave[at])[:k, : self.blocks[wave[at]].size], len(wave))
            rows = self.rows[wave.start * self.block_rows : wave.stop * self.block_rows]
            run_blocks(partial(add, rows, np.hstack(parts)), k)
        return total

    def _waves(self, n_blocks: int) -> list[range]:
        return [range(len(self.blocks))[first : first + n_blocks] for first in range(0, len(self.blocks), n_blocks)]


def _as_floor(floor: Any, n_columns: int) -> Vector:
    if np.ndim(floor) == 0:
        return np.full(n_columns, require_number("reg_covar", floor, 0, 1e300))
    floors = np.array(floor, np.float64)
    if floors.shape != (n_columns,) or not (np.isfinite(floors).all() and floors.min() >= 0):
        raise InputError(f"The floor must be one number of at least 0, or {n_columns} of them.")
    return floors
