"""Fitting a Gaussian mixture by expectation-maximisation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.gaussians import COVARIANCES, Mixture
from untaught.cluster.kmeans import Centroids, kmeans
from untaught.cluster.mixture_rows import MixturePasses, MixtureRows
from untaught.core.arrays import Array, Labels, Vector, as_matrix
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_choice, require_count, require_number
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator

STARTS = ("kmeans", "k-means++", "random_from_data", "random")

_START_ROWS = 4096  # k-means sees about this many rows, and more where there are many components
_KMEANS_OPTIONS: dict[str, dict[str, Any]] = {
    "kmeans": {},
    "k-means++": {"init": "k-means++", "max_iter": 1},
    "random_from_data": {"init": "random", "max_iter": 1},
}
_LIKE_DEVIATIONS = 1.5  # within this ratio, scaling the columns changes little
_SAME_SHARE = 0.95
# of EM on the sample, to choose between two starts
_TRIAL_STEPS = 20
_TRIAL_TOL = 1e-3


@dataclass(frozen=True)
class Climb:
    """How a mixture's fit ended. `log_likelihood` is the mean over rows; `history` holds it before each step."""

    model: Mixture
    log_likelihood: float
    history: Vector
    converged: bool
    total_weight: float

    @property
    def n_iter(self) -> int:
        """How many EM steps were taken."""
        return len(self.history)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, with row weights read as counts. Lower is better."""
        return self.model.bic(self.log_likelihood, self.total_weight)

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self.model.aic(self.log_likelihood, self.total_weight)


@dataclass(frozen=True)
class MixtureFit(Climb):
    """A fitted mixture, with each row's likeliest component."""

    labels: Labels


def gaussian_mixture(
    rows: Any,
    k: int,
    *,
    covariance: str = "full",
    weights: Any = None,
    start: str | Labels | Centroids | Mixture = "kmeans",
    overrides: Mapping[str, Array] | None = None,
    n_init: int = 1,
    max_iter: int = 100,
    tol: float = 1e-3,
    floor: Any = None,
    seed: Seed = 0,
) -> MixtureFit:
    """Fit `k` Gaussians, until the mean log-likelihood changes by less than `tol`.

    `start` is one of `STARTS`, a label for each row (-1 sits out the first step), centres that label the rows, or a
    mixture. `overrides` replaces the start's `weights`, `means` or `covariances`. `floor` is added to every variance:
    one number, or one for each column; by default a millionth of each column's squared spread.

    >>> fit = gaussian_mixture([[0.0], [1.0], [10.0], [11.0]], 2, start=np.array([0, 0, 1, 1]))
    >>> fit.model.means.ravel(), fit.model.covariances.ravel().round(3)
    (array([ 0.5, 10.5]), array([0.25, 0.25]))
    """
    require_choice("covariance_type", covariance, COVARIANCES)
    table = MixtureRows(as_matrix(rows), weights, require_count("n_components", k), covariance, floor)
    with serial_blas():
        fits = (_fit(table, first, max_iter, tol) for first in first_mixtures(table, start, overrides, n_init, seed))
        return max(fits, key=lambda fit: fit.log_likelihood)


def _fit(table: MixtureRows, first: Mixture, max_iter: int, tol: float) -> MixtureFit:
    mixture, history, converged = climb(table, first, max_iter, tol)
    log_likelihood, labels = table.label(mixture)
    return MixtureFit(mixture, log_likelihood, history, converged, table.total_weight, labels)


def climb(table: MixturePasses, mixture: Mixture, max_iter: int, tol: float) -> tuple[Mixture, Vector, bool]:
    """Take EM steps. Returns the last mixture, the mean log-likelihood before each step, and whether it settled."""
    max_iter = require_count("max_iter", max_iter, 0)
    tol = require_number("tol", tol)
    history = []
    converged = False
    with stage("Fitting the mixture") as advance:
        while len(history) < max_iter and not converged:
            log_likelihood, mixture = table.step(mixture)
            converged = bool(history) and abs(log_likelihood - history[-1]) < tol
            history.append(log_likelihood)
            advance(1)
    return mixture, np.array(history), converged


def first_mixtures(
    table: MixturePasses, start: Any, overrides: Mapping[str, Array] | None, n_init: int, seed: Seed
) -> Iterator[Mixture]:
    """The mixtures from which to climb."""
    n_starts = require_count("n_init", n_init) if isinstance(start, str) else 1
    rng = generator(seed)
    return (_first_mixture(table, start, overrides or {}, rng) for _ in range(n_starts))


def _first_mixture(
    table: MixturePasses, start: Any, overrides: Mapping[str, Array], rng: np.random.Generator
) -> Mixture:
    if isinstance(start, Mixture):
        if start.means.shape != (table.k, table.n_columns) or start.covariance != table.covariance:
            raise InputError("The mixture to start from has other components, columns or covariances than this fit.")
        mixture = start
    elif isinstance(start, Centroids):
        mixture = table.mixture_around(start.centres)
    elif isinstance(start, str):
        mixture = _seeded_mixture(table, start, rng)
    else:
        labels = np.asarray(start)
        fits = labels.shape == (table.n_rows,) and labels.dtype.kind in "iub" and 0 <= labels.max() < table.k
        if not (fits and isinstance(table, MixtureRows)):
            raise InputError(f"The start needs one whole-number label below {table.k} for each row in memory.")
        mixture = table.mixture_of(labels.astype(np.int64))
    if not overrides:
        return mixture
    parts = {"weights": mixture.weights, "means": mixture.means, "covariances": mixture.covariances, **overrides}
    return Mixture.of(table.covariance, **parts)


def _seeded_mixture(table: MixturePasses, start: str, rng: np.random.Generator) -> Mixture:
    """k-means on scaled columns and, where their deviations differ, on unscaled ones: either can be right."""
    require_choice("init_params", start, STARTS)
    k = table.k
    whole = table.whole
    if isinstance(table, MixtureRows) and (start == "random" or k == 1):
        return table.mixture_of(rng.permutation(table.n_rows) % k)
    rows, weights = table.sample(max(_START_ROWS, 200 * k), rng)
    if start == "random" or k == 1:
        sample = MixtureRows(rows, weights, k, table.covariance, table.floor)
        return table.step(_seeded_mixture(sample, start, rng))[1]
    gaps = rows - whole.means
    factors = np.broadcast_to(whole.factors, whole.means.shape)[0]
    varying = factors[(gaps != gaps[0]).any(axis=0)]
    scalings = [factors]
    if start == "kmeans" and len(varying) and varying.max() > _LIKE_DEVIATIONS * varying.min():
        scalings.append(np.full_like(factors, varying.min()))
    fits = [kmeans(gaps * scaling, k, weights=weights, seed=rng, **_KMEANS_OPTIONS[start]) for scaling in scalings]

    def promise(at: int) -> float:
        sample = MixtureRows(gaps, weights, k, table.covariance, table.floor)
        return _fit(sample, sample.mixture_of(fits[at].labels), _TRIAL_STEPS, _TRIAL_TOL).log_likelihood

    best = 0 if _much_the_same(fits[0].labels, fits[-1].labels, k) else max(range(len(fits)), key=promise)
    if isinstance(table, MixtureRows) and len(rows) == table.n_rows:
        return table.mixture_of(fits[best].labels)
    # Components this narrow take each row whole, as its nearest centre would.
    centres = fits[best].model.centres / scalings[best] + whole.means
    variances = (1e-12 / scalings[best]) ** 2
    return table.step(Mixture.of("diag", np.ones(k), centres, np.tile(variances, (k, 1))))[1]


def _much_the_same(first: Labels, second: Labels, k: int) -> bool:
    """Whether each cluster of either labelling lies almost wholly in one cluster of the other."""
    pairs, counts = np.unique(first * np.int64(k) + second, return_counts=True)
    larger = np.maximum(np.bincount(first)[pairs // k], np.bincount(second)[pairs % k])
    return np.count_nonzero(counts > _SAME_SHARE * larger) == np.count_nonzero(np.bincount(first))
