"""Fitting a Gaussian mixture by expectation-maximisation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.cluster.gaussians import COVARIANCES, Mixture
from untaught.cluster.importance import importance_sample
from untaught.cluster.kmeans import kmeans
from untaught.cluster.mixture_rows import MixtureRows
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
_TRIAL_STEPS, _TRIAL_TOL = 20, 1e-3  # of EM on the sample, to choose between two starts


@dataclass(frozen=True)
class MixtureFit:
    """A fitted mixture. `log_likelihood` is the mean over rows; `history` holds it before each step."""

    labels: Labels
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


def gaussian_mixture(
    rows: Any,
    k: int,
    *,
    covariance: str = "full",
    weights: Any = None,
    start: str | Labels | Mixture = "kmeans",
    overrides: Mapping[str, Array] | None = None,
    n_init: int = 1,
    max_iter: int = 100,
    tol: float = 1e-3,
    floor: Any = None,
    seed: Seed = 0,
) -> MixtureFit:
    """Fit `k` Gaussians, until the mean log-likelihood changes by less than `tol`.

    `start` is one of `STARTS`, a label for each row (-1 sits out the first step), or a mixture. `overrides` replaces
    the start's `weights`, `means` or `covariances`. `floor` is added to every variance: one number, or one for each
    column; by default a millionth of each column's squared spread.

    >>> fit = gaussian_mixture([[0.0], [1.0], [10.0], [11.0]], 2, start=np.array([0, 0, 1, 1]))
    >>> fit.model.means.ravel(), fit.model.covariances.ravel().round(3)
    (array([ 0.5, 10.5]), array([0.25, 0.25]))
    """
    require_choice("covariance_type", covariance, COVARIANCES)
    max_iter, tol = require_count("max_iter", max_iter, 0), require_number("tol", tol)
    n_starts = require_count("n_init", n_init) if isinstance(start, str) else 1
    table, rng = (
        MixtureRows(as_matrix(rows), weights, require_count("n_components", k), covariance, floor),
        generator(seed),
    )
    with serial_blas():
        starts = (_first_mixture(table, start, overrides or {}, rng) for _ in range(n_starts))
        return max((_climb(table, first, max_iter, tol) for first in starts), key=lambda fit: fit.log_likelihood)


def _climb(table: MixtureRows, mixture: Mixture, max_iter: int, tol: float) -> MixtureFit:
    history, converged = [], False
    with stage("Fitting the mixture") as advance:
        while len(history) < max_iter and not converged:
            log_likelihood, mixture = table.step(mixture)
            converged = bool(history) and abs(log_likelihood - history[-1]) < tol
            history.append(log_likelihood)
            advance(1)
    log_likelihood, labels = table.label(mixture)
    return MixtureFit(labels, mixture, log_likelihood, np.array(history), converged, table.total_weight)


def _first_mixture(table: MixtureRows, start: Any, overrides: Mapping[str, Array], rng: np.random.Generator) -> Mixture:
    if isinstance(start, Mixture):
        if start.means.shape != (table.k, table.rows.shape[1]) or start.covariance != table.covariance:
            raise InputError("The mixture to start from has other components, columns or covariances than this fit.")
        mixture = start
    elif isinstance(start, str):
        mixture = _seeded_mixture(table, start, rng)
    else:
        labels = np.asarray(start)
        if labels.shape != (len(table.rows),) or labels.dtype.kind not in "iub" or not 0 <= labels.max() < table.k:
            raise InputError(f"The start needs one whole-number label below {table.k} for each row.")
        mixture = table.mixture_of(labels.astype(np.int64))
    if not overrides:
        return mixture
    parts = {"weights": mixture.weights, "means": mixture.means, "covariances": mixture.covariances, **overrides}
    return Mixture.of(table.covariance, **parts)


def _seeded_mixture(table: MixtureRows, start: str, rng: np.random.Generator) -> Mixture:
    """k-means on scaled columns and, where their deviations differ, on unscaled ones: either can be right."""
    require_choice("init_params", start, STARTS)
    k, whole = table.k, table.whole
    if start == "random" or k == 1:
        return table.mixture_of(rng.permutation(len(table.rows)) % k)
    chosen, weights = _start_sample(table, rng)
    gaps, factors = table.rows[chosen] - whole.means, np.broadcast_to(whole.factors, whole.means.shape)[0]
    varying = factors[(gaps != gaps[0]).any(axis=0)]
    scalings = [factors]
    if start == "kmeans" and len(varying) and varying.max() > _LIKE_DEVIATIONS * varying.min():
        scalings.append(np.full_like(factors, varying.min()))
    fits = [kmeans(gaps * scaling, k, weights=weights, seed=rng, **_KMEANS_OPTIONS[start]) for scaling in scalings]

    def promise(at: int) -> float:
        sample = MixtureRows(gaps, weights, k, table.covariance, table.floor)
        return _climb(sample, sample.mixture_of(fits[at].labels), _TRIAL_STEPS, _TRIAL_TOL).log_likelihood

    best = 0 if _much_the_same(fits[0].labels, fits[-1].labels, k) else max(range(len(fits)), key=promise)
    if len(gaps) == len(table.rows):
        return table.mixture_of(fits[best].labels)
    # Components this narrow take each row whole, as its nearest centre would.
    centres, variances = fits[best].model.centres / scalings[best] + whole.means, (1e-12 / scalings[best]) ** 2
    return table.step(Mixture.of("diag", np.ones(k), centres, np.tile(variances, (k, 1))))[1]


def _much_the_same(first: Labels, second: Labels, k: int) -> bool:
    """Whether each cluster of either labelling lies almost wholly in one cluster of the other."""
    pairs, counts = np.unique(first * np.int64(k) + second, return_counts=True)
    larger = np.maximum(np.bincount(first)[pairs // k], np.bincount(second)[pairs % k])
    return np.count_nonzero(counts > _SAME_SHARE * larger) == np.count_nonzero(np.bincount(first))


def _start_sample(table: MixtureRows, rng: np.random.Generator) -> tuple[Any, Vector | None]:
    """The rows that k-means sees, and their weights."""
    size = max(_START_ROWS, 200 * table.k)
    if len(table.rows) <= 2 * size:
        return slice(None), table.weights
    densities = np.concatenate(table.each(lambda block: block.under(table.whole).log_density))
    weights = np.ones(len(densities)) if table.weights is None else table.weights
    return importance_sample(densities.max() - densities, weights, size, rng)
