"""The passes that a mixture's fit makes over its rows: the E and M steps, and the floor under the variances."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from untaught.cluster.gaussians import DIAGONAL, Mixture
from untaught.cluster.importance import importance_sample
from untaught.cluster.kmeans import Centroids
from untaught.cluster.mixture_sums import RowSums
from untaught.core.arrays import Array, Labels, Matrix, Vector, as_weights
from untaught.core.errors import InputError, require_enough_rows, require_number
from untaught.core.limits import require_memory

_FLOOR_SHARE = 1e-6  # of a column's squared spread
_SPREAD_ROWS = 2048
_LEAST_VARIANCE = 1e-270  # its floor must stay a normal number


class Estimates(NamedTuple):
    """What an M step finds. A `Mixture` also has their factors, which take longer than a small table's step."""

    weights: Vector
    means: Matrix
    covariances: Array


class MixturePasses(ABC):
    """The steps of a fit, wherever its rows are."""

    def __init__(self, shape: tuple[int, int], n_counted: int, k: int, covariance: str, floor: Any) -> None:
        self.n_rows, self.n_columns = shape
        require_enough_rows(n_counted, "n_components", k)
        if covariance not in DIAGONAL:
            job = f"A mixture with {covariance} covariances of {shape[1]:,} columns"
            require_memory(80 * k * shape[1] ** 2, job, 'Use covariance_type="diag", or reduce the columns with PCA.')
        self.k = k
        self.covariance = covariance
        self._given_floor = None if floor is None else _as_floor(floor, shape[1])

    @abstractmethod
    def mixture_around(self, centres: Matrix) -> Mixture:
        """A Gaussian for the rows that are nearest to each centre."""

    @abstractmethod
    def sample(self, size: int, rng: np.random.Generator) -> tuple[Matrix, Vector | None]:
        """About `size` weighted rows, of which the far ones are the likelier; or all, if they are not many more."""

    @abstractmethod
    def _sums_under(self, mixture: Mixture) -> tuple[float, Array]: ...

    @abstractmethod
    def _sums_of_all(self, about: Matrix) -> Array: ...

    @abstractmethod
    def _spaced_rows(self, most: int) -> Matrix:
        """Evenly spaced rows of any weight, from the first on."""

    def step(self, mixture: Mixture) -> tuple[float, Mixture]:
        """The mean log-likelihood of `mixture`, and the next mixture."""
        log_likelihood, estimates = self.estimate(mixture)
        return log_likelihood, Mixture.of(self.covariance, *estimates)

    def estimate(self, mixture: Mixture) -> tuple[float, Estimates]:
        """`step`, for a caller that will change the estimates before the next one."""
        total, sums = self._sums_under(mixture)
        return total / self.n_rows, self._estimates(sums, mixture.terms[0])

    @cached_property
    def whole(self) -> Mixture:
        """One Gaussian for all the rows, with a variance for each column; or one for all, if the model is spherical."""
        mean, variances = self._mean_and_variances
        if self.covariance == "spherical":
            return Mixture.of("spherical", np.ones(1), mean, np.array([variances.mean() or 1.0]))
        return Mixture.of("diag", np.ones(1), mean, np.where(variances > 0, variances, 1.0))

    @cached_property
    def floor(self) -> Vector:
        """What is added to each column's variances.

        A column's spread is its deviation, or less where the typical gap between its values says so. The deviation
        alone would be far too much beside tight groups that lie far apart, or beside one wild value.
        """
        if self._given_floor is not None:
            return self._given_floor
        variances = self._mean_and_variances[1][0]
        values = np.sort(self._spaced_rows(_SPREAD_ROWS).T.astype(np.float64))
        gaps = np.sort(np.diff(values, prepend=values[:, :1]))
        n_gaps = np.count_nonzero(gaps, axis=1)
        if (variances[n_gaps > 0] < _LEAST_VARIANCE).any():
            raise InputError("A column's values differ by too little to square. Rescale it.")
        typical = gaps[np.arange(len(gaps)), -1 - n_gaps // 2] * (n_gaps + 1)
        squares = np.where(n_gaps > 0, np.clip(typical**2, variances * 1e-18, variances), variances)
        constant = 0.0 if self.covariance == "spherical" and squares.any() else 1.0
        return _FLOOR_SHARE * np.where(squares > 0, squares, constant)

    @cached_property
    def _mean_and_variances(self) -> tuple[Matrix, Matrix]:
        about = self._spaced_rows(1).astype(np.float64)
        return _moments(self._sums_of_all(about), about, diagonal=True)[1:]

    def _maximise(self, sums: Array, about: Matrix) -> Mixture:
        return Mixture.of(self.covariance, *self._estimates(sums, about))

    def _estimates(self, sums: Array, about: Matrix) -> Estimates:
        """The M step."""
        diagonal = self.covariance in DIAGONAL
        mass, means, spreads = _moments(sums, about, diagonal)
        shares = mass / mass.sum()
        if self.covariance == "tied":
            spreads = np.tensordot(shares, spreads, 1)
        spreads += self.floor if diagonal else np.diag(self.floor)
        return Estimates(shares, means, spreads.mean(1) if self.covariance == "spherical" else spreads)


class MixtureRows(MixturePasses):
    """The passes over rows in memory. Weights are scaled to a mean of 1."""

    def __init__(self, rows: Matrix, weights: Any, k: int, covariance: str, floor: Any) -> None:
        given = as_weights(weights, len(rows))
        n_counted = len(rows) if given is None else int(np.count_nonzero(given))
        super().__init__((len(rows), rows.shape[1]), n_counted, k, covariance, floor)
        self.rows = rows
        self.weights = None if given is None else given / given.mean()
        self.total_weight = float(len(rows) if given is None else given.sum())
        self._sums = RowSums(rows, self.weights, k, covariance, again=True)

    def label(self, mixture: Mixture) -> tuple[float, Labels]:
        """The mean log-likelihood, and each row's likeliest component."""
        total, labels = self._sums.label(mixture)
        return total / self.n_rows, labels

    def mixture_of(self, labels: Array) -> Mixture:
        """A Gaussian for each label."""
        member = np.zeros(self.k + 1, np.int64)  # moments about one of a group's own rows do not cancel
        member[np.where(labels < 0, self.k, labels)[self._counted]] = self._counted
        about = self.rows[member[:-1]].astype(np.float64)
        return self._maximise(self._sums.of_labels(labels, about), about)

    def mixture_around(self, centres: Matrix) -> Mixture:
        return self.mixture_of(Centroids(centres).predict(self.rows))

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Matrix, Vector | None]:
        if self.n_rows <= 2 * size:
            return self.rows, self.weights
        whole = self.whole
        densities = np.concatenate(self._sums.each(lambda block: block.under(whole).log_density))
        weights = np.ones(self.n_rows) if self.weights is None else self.weights
        chosen, weights = importance_sample(densities.max() - densities, weights, size, rng)
        return self.rows[chosen], weights

    def _sums_under(self, mixture: Mixture) -> tuple[float, Array]:
        return self._sums.under(mixture)

    def _sums_of_all(self, about: Matrix) -> Array:
        return self._sums.of_all(about)

    def _spaced_rows(self, most: int) -> Matrix:
        return self.rows[self._counted[:: -(-len(self._counted) // most)]]

    @cached_property
    def _counted(self) -> Array:
        return np.arange(self.n_rows) if self.weights is None else np.flatnonzero(self.weights)


def _moments(total: Array, about: Matrix, diagonal: bool) -> tuple[Array, Array, Array]:
    """Each component's mass, mean, and covariance or variances, from its sums, which are used up."""
    end = about.shape[1] + 1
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


def _as_floor(floor: Any, n_columns: int) -> Vector:
    if np.ndim(floor) == 0:
        return np.full(n_columns, require_number("reg_covar", floor, 0, 1e300))
    floors = np.array(floor, np.float64)
    if floors.shape != (n_columns,) or not (np.isfinite(floors).all() and floors.min() >= 0):
        raise InputError(f"The floor must be one number of at least 0, or {n_columns} of them.")
    return floors
