"""A mixture of Gaussians as a model: densities, probabilities, information criteria and sampling."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Labels, Matrix, Vector, as_matrix, require_width
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_count
from untaught.core.pool import run_blocks, run_rows
from untaught.core.seeds import Seed, generator
from untaught.core.stored import are_finite
from untaught.kernels.emit import LANES
from untaught.kernels.mixture import expect

COVARIANCES = ("full", "tied", "diag", "spherical")
DIAGONAL = ("diag", "spherical")

WIDE = 96  # columns from which matrix products are left to BLAS, one component to a thread

_JITTERS = (0.0, *np.logspace(-14, -6, 5))
_COLLAPSED = (
    "A component has collapsed onto rows that do not vary in some direction. "
    "Leave reg_covar at its default, raise it, or ask for fewer components."
)


@dataclass(frozen=True)
class Mixture:
    """Gaussian components, in scikit-learn's shapes. `factors` are the Cholesky factors of the precisions."""

    covariance: str
    weights: Vector
    means: Matrix
    covariances: Array
    factors: Array

    SHAPES = "weights:K means:KD"

    @classmethod
    def of(cls, covariance: str, weights: Vector, means: Matrix, covariances: Array) -> "Mixture":
        """The mixture with these covariances."""
        if covariance not in DIAGONAL:
            return cls(covariance, weights, means, covariances, _factors(covariances))
        if not covariances.min() > 0:
            raise InputError(_COLLAPSED)
        return cls(covariance, weights, means, covariances, covariances**-0.5)

    @property
    def n_parameters(self) -> int:
        """How many free numbers the model has."""
        k, n_columns = self.means.shape
        triangle = n_columns * (n_columns + 1) // 2
        spreads = {"full": k * triangle, "tied": triangle, "diag": k * n_columns, "spherical": k}
        return k - 1 + k * n_columns + spreads[self.covariance]

    @property
    def precisions(self) -> Array:
        """The inverses of the covariances."""
        with serial_blas():
            return self.factors**2 if self.covariance in DIAGONAL else self.factors @ self.factors.mT

    def bic(self, log_likelihood: float, n_rows: float) -> float:
        """The Bayesian information criterion for a mean log-likelihood over `n_rows`. Lower is better."""
        return float(self.n_parameters * np.log(n_rows) - 2 * log_likelihood * n_rows)

    def aic(self, log_likelihood: float, n_rows: float) -> float:
        """Akaike's information criterion, likewise."""
        return float(2 * self.n_parameters - 2 * log_likelihood * n_rows)

    def predict(self, rows: Any) -> Labels:
        """Each row's likeliest component; of several, the first."""
        return self._score(rows, lambda block, _: block.likeliest.astype(np.int32))

    def log_density(self, rows: Any) -> Vector:
        """The logarithm of the mixture's density at each row."""
        return self._score(rows, lambda block, _: block.log_density)

    def probabilities(self, rows: Any) -> Matrix:
        """For each row, the probability that each component made it."""
        return self._score(rows, lambda block, size: np.square(block.roots[:, :size].T, order="C"))

    def sample(self, n_rows: int, seed: Seed = 0) -> tuple[Matrix, Labels]:
        """Random rows, in the order of their components, and those components."""
        rng = generator(seed)
        _, factors, _ = self.terms
        counts = rng.multinomial(require_count("n_samples", n_rows), self.weights / self.weights.sum())
        noise = np.split(rng.standard_normal((n_rows, self.means.shape[1])), counts.cumsum()[:-1])
        with serial_blas():
            gaps = [
                some / factor if len(factor) == 1 else np.linalg.solve(factor, some.T).T
                for some, factor in zip(noise, factors, strict=True)
            ]
        labels = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        return self.means[labels] + np.concatenate(gaps), labels

    @cached_property
    def terms(self) -> tuple[Matrix, Array, Vector]:
        """What the kernel takes: the means, a factor for each component, and each one's log-density at its mean."""
        k, n_columns = self.means.shape
        diagonal = self.covariance in DIAGONAL
        factors = np.empty((k, 1 if diagonal else n_columns, n_columns))
        factors[:] = self.factors.reshape(k, 1, -1) if diagonal else self.factors.mT
        log_determinants = np.log(factors[:, 0] if diagonal else factors.diagonal(0, 1, 2)).sum(axis=1)
        offsets = np.log(np.maximum(self.weights, 1e-300)) + log_determinants - n_columns / 2 * np.log(2 * np.pi)
        return np.array(self.means, np.float64, order="C"), factors, offsets

    def _score(self, data: Any, read: Any) -> Array:
        rows = as_matrix(data)
        require_width(rows, self.means.shape[1])

        def work(start: int, stop: int, _: int) -> Array:
            return read(Block(rows[start:stop]).under(self), stop - start)

        return np.concatenate(run_rows(work, len(rows), block_rows(*self.means.shape, self.covariance)))

    def is_sound(self) -> bool:
        k, d = self.means.shape
        shape = {"full": (k, d, d), "tied": (d, d), "diag": (k, d), "spherical": (k,)}[self.covariance]
        fits = self.factors.shape == self.covariances.shape == shape
        return fits and are_finite(self.weights, self.means, self.factors)


@dataclass(frozen=True)
class Scores:
    """A block of rows under a mixture. `roots[component, row]` squares to the weighted responsibility."""

    log_likelihood: float
    log_density: Vector
    likeliest: Vector
    roots: Matrix


class Block:
    """Some rows, laid out for the kernels. The last packet is filled with rows that weigh nothing."""

    def __init__(self, rows: Matrix, weights: Vector | None = None) -> None:
        self.size, n_columns = rows.shape
        whole, rest = divmod(self.size, LANES)
        self.packets = np.empty((whole + bool(rest), n_columns, LANES))
        self.packets[:whole] = rows[: whole * LANES].reshape(whole, LANES, n_columns).mT
        if rest:
            self.packets[whole] = rows[-1, :, None]
            self.packets[whole, :, :rest] = rows[-rest:].T
        self.weights = np.zeros(len(self.packets) * LANES)
        self.weights[: self.size] = 1 if weights is None else weights

    def under(self, mixture: Mixture) -> Scores:
        """The E step."""
        gaps = np.empty(self.packets.shape[1] * LANES)
        each = np.empty((2, len(self.weights)))
        roots = np.empty((len(mixture.weights), len(self.weights) + 8))  # a power of two would share cache sets
        log_likelihood = expect(self.packets, self.weights, *mixture.terms, gaps, roots, each)
        return Scores(log_likelihood, each[0, : self.size], each[1, : self.size], roots)


def block_rows(k: int, n_columns: int, covariance: str) -> int:
    """Rows in a block: few enough to stay in the second cache, and to be soon done."""
    work = k * n_columns * (1 if covariance in DIAGONAL else n_columns)
    return max(min(4096, max(2**16 // n_columns, 512), 2**17 // k, 2**29 // work) // LANES, 2) * LANES


def _factors(covariances: Array) -> Array:
    if covariances.ndim == 2 or covariances.shape[-1] < WIDE:
        return _inverse(_cholesky(covariances).mT)
    return np.array(run_blocks(lambda component, _: _factors(covariances[component]), len(covariances)))


def _inverse(upper: Array) -> Array:
    """Of upper triangles, by halves: NumPy's own inverse does four times the work, as it cannot see the zeros."""
    if upper.shape[-1] < WIDE:
        return np.linalg.inv(upper)
    half = len(upper) // 2
    inverse = np.zeros(upper.shape)
    inverse[:half, :half] = _inverse(upper[:half, :half])
    inverse[half:, half:] = _inverse(upper[half:, half:])
    inverse[:half, half:] = -inverse[:half, :half] @ upper[:half, half:] @ inverse[half:, half:]
    return inverse


def _cholesky(covariances: Array) -> Array:
    """Rounding can leave a flat covariance short of positive: then its diagonal grows by the least share that helps."""
    for jitter in _JITTERS:
        try:
            return np.linalg.cholesky(
                covariances * (1 + jitter * np.eye(covariances.shape[-1])) if jitter else covariances
            )
        except np.linalg.LinAlgError:
            continue
    raise InputError(_COLLAPSED)
