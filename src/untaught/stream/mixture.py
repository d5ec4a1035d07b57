"""A Gaussian mixture over rows in parts: a start from a sample, then EM over all rows, a pass a step."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from untaught.cluster.gaussians import COVARIANCES, Mixture
from untaught.cluster.kmeans import Centroids
from untaught.cluster.mixture import Climb, climb, first_mixtures
from untaught.cluster.mixture_rows import MixturePasses
from untaught.cluster.mixture_sums import RowSums
from untaught.core.arrays import Array, Matrix, Vector, require_finite
from untaught.core.blas import serial_blas
from untaught.core.errors import require_choice, require_count
from untaught.core.seeds import Seed
from untaught.stream.rows import drawn_rows, spaced_rows, summaries
from untaught.stream.visiting import Parts


def mixture_in_parts(
    parts: Parts[Any],
    k: int,
    *,
    covariance: str = "full",
    start: str | Centroids | Mixture = "kmeans",
    overrides: Mapping[str, Array] | None = None,
    n_init: int = 1,
    max_iter: int = 100,
    tol: float = 1e-3,
    floor: Any = None,
    seed: Seed = 0,
) -> Climb:
    """`gaussian_mixture` for parts that are matrices. From given centres or a mixture, the result is the same.

    >>> from untaught.stream.parts import array_parts
    >>> fit = mixture_in_parts(array_parts(np.array([[0.0], [1.0], [10.0], [11.0]]), 3), 2)
    >>> np.sort(fit.model.means.ravel())
    array([ 0.5, 10.5])
    """
    require_choice("covariance_type", covariance, COVARIANCES)
    table = _PassesInParts(parts, require_count("n_components", k), covariance, floor)

    def fit(first: Mixture) -> Climb:
        mixture, history, converged = climb(table, first, max_iter, tol)
        return Climb(mixture, table.log_likelihood(mixture), history, converged, float(table.n_rows))

    with serial_blas():
        fits = map(fit, first_mixtures(table, start, overrides, n_init, seed))
        return max(fits, key=lambda each: each.log_likelihood)


class _PassesInParts(MixturePasses):
    def __init__(self, parts: Parts[Any], k: int, covariance: str, floor: Any) -> None:
        self._parts = parts
        super().__init__((parts.n_rows, spaced_rows(parts, 1).shape[1]), parts.n_rows, k, covariance, floor)

    def log_likelihood(self, mixture: Mixture) -> float:
        return sum(self._each(lambda sums, _: sums.label(mixture)[0])) / self.n_rows

    def mixture_around(self, centres: Matrix) -> Mixture:
        nearest = Centroids(centres).predict

        def taken_about(points: Matrix) -> Mixture:
            return self._maximise(self._total(lambda sums, rows: sums.of_labels(nearest(rows), points)), points)

        return taken_about(taken_about(centres).means)  # sums about a centre that is far from its rows would cancel

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Matrix, Vector | None]:
        if self.n_rows <= 2 * size:
            return self._spaced_rows(self.n_rows), None
        whole = self.whole
        per_row = size / self.n_rows
        mean_cost = (self._mean_and_variances[1] * whole.factors**2).sum() / 2 or 1.0

        def chances(rows: Matrix, _: Any) -> Vector:
            """As in `importance_sample`: half for being a row, and half for its cost."""
            return per_row / 2 * (1 + (whole.terms[2] - whole.log_density(rows)) / mean_cost)

        return drawn_rows(self._parts, self.n_columns, chances, rng)

    def _sums_under(self, mixture: Mixture) -> tuple[float, Array]:
        log_likelihood: float = 0.0
        total: Any = 0.0
        for own, sums in self._each(lambda sums, _: sums.under(mixture)):
            log_likelihood += own
            total += sums
        return log_likelihood, total

    def _sums_of_all(self, about: Matrix) -> Array:
        return self._total(lambda sums, _: sums.of_all(about))

    def _spaced_rows(self, most: int) -> Matrix:
        return spaced_rows(self._parts, most)

    def _total(self, work: Callable[[RowSums, Matrix], Array]) -> Any:
        return sum(self._each(work))

    def _each(self, work: Callable[[RowSums, Matrix], Any]) -> Iterator[Any]:
        return summaries(self._parts, self.n_columns, partial(_of_part, work, self.k, self.covariance))


def _of_part(work: Callable[[RowSums, Matrix], Any], k: int, covariance: str, rows: Matrix, _: None) -> Any:
    require_finite(rows)
    with serial_blas():
        return work(RowSums(rows, None, k, covariance, again=False), rows)
