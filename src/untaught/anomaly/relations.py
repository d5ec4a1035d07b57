"""Straight-line relations: what the rest of a row says that each of its numbers should be."""

from dataclasses import dataclass

import numpy as np

from untaught.anomaly.fences import Fences, fit_fences
from untaught.anomaly.power_transform import clipped_moments
from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING, discreet_covariance
from untaught.core.sorted_columns import by_columns
from untaught.features.filling import Filling

MOST_COLUMNS = 300
LEAST_ERROR = 0.002  # in standard deviations of the column: less is rounding
CORE_SHARE = 0.75
_ROUNDS = 4
_N_BANDS = 12


@dataclass(frozen=True)
class Relations:
    """A Gaussian over the numbers, and then the category indicators, fitted without the rows that break it."""

    gaussian: Filling
    fences: Fences  # of the errors
    explained: Array  # by number: whether the rest of the row accounts for most of its variation
    bands: Array  # by number: some expected values, ascending, and the errors within which 95% of rows near each lie

    def fill(self, rows: Matrix) -> None:
        """Give each missing number its expected value, in place: it then has no error, and causes none."""
        self.gaussian.fill(rows)

    def errors(self, filled: Matrix) -> Matrix:
        """Each number, less what the rest of its row suggests."""
        return _errors(self.gaussian, filled, len(self.fences.centres))

    def usual_range(self, column: int, expected: float) -> Vector:
        """What the rows of which about as much is expected really hold."""
        knots, lows, highs = self.bands[column]
        return expected + np.array([np.interp(expected, knots, lows), np.interp(expected, knots, highs)])

    def slopes(self, column: int) -> Vector:
        """How much each other column moves what is expected of `column`."""
        if (precision := self.gaussian.precision) is None:
            return np.zeros(len(self.gaussian.means))
        return np.where(np.arange(len(precision)) == column, 0, -precision[column] / precision[column, column])


def fit_relations(sample: Matrix, grains: Vector, n_rows: int) -> Relations:
    """`sample` has a column for each of `grains`, scaled and with NaN where missing, and then the indicators."""
    n_numbers = len(grains)
    gaussian = Filling(np.zeros(sample.shape[1]), None)
    if sample.shape[1] > MOST_COLUMNS:  # each error would be the cell itself, which has its own fence
        no_fences = Fences(*np.repeat(np.c_[[0, np.inf, np.inf, 0, 0]], n_numbers, axis=1))
        return Relations(gaussian, no_fences, np.zeros(n_numbers, bool), np.zeros((n_numbers, 3, 1)))
    missing = np.isnan(sample)
    least = np.maximum(0.7 * grains, LEAST_ERROR)
    kept = tame = ~(np.abs(sample) > 6).any(axis=1)
    for remaining in range(_ROUNDS, -1, -1):
        filled = sample.copy(order="F")
        gaussian.fill(filled)
        errors = np.where(missing[:, :n_numbers], np.nan, _errors(gaussian, filled, n_numbers))
        if remaining:
            if gaussian.precision is not None:
                kept = tame & ~(np.abs(errors) > 4.5 * _spreads(errors, least)).any(axis=1)
            used = filled[kept] if kept.mean() >= 0.5 else filled.clip(-6, 6)
            # A filled cell lies exactly on the line: put back the scatter that it lacks.
            scatter = 1.0 if gaussian.precision is None else 1 / gaussian.precision.diagonal()
            gaussian = _fit_gaussian(used, 1e-5 + missing.mean(axis=0) * scatter)
    spreads = _spreads(sample[:, :n_numbers], np.zeros(n_numbers))
    bands = np.array([_bands(filled[kept, at] - errors[kept, at], errors[kept, at]) for at in range(n_numbers)])
    fences = fit_fences(errors, least, n_rows).widened(_optimism(gaussian, filled[kept]))
    return Relations(gaussian, fences, _spreads(errors, least) < 0.7 * spreads, bands)


def _optimism(gaussian: Filling, rows: Matrix) -> float:
    """How much larger the errors of new rows are than those of the fitted `rows`: 1 / (1 - their mean leverage)."""
    if gaussian.precision is None or len(rows) == 0:
        return 1.0
    centred = rows - gaussian.means
    return float(1 / max(1 - ((centred @ gaussian.precision) * centred).sum() / len(rows) ** 2, 0.2))


def _bands(expected: Array, errors: Array) -> Matrix:
    order = np.argsort(expected)[: np.count_nonzero(~np.isnan(expected))]
    if len(order) == 0:
        return np.zeros((3, _N_BANDS))
    width = min(max(len(order) // _N_BANDS, 60), len(order))
    windows = order[np.linspace(0, len(order) - width, _N_BANDS).astype(int)[:, None] + np.arange(width)]
    # The means of five errors about each end of the range, since one alone would be a row's own.
    ascending = np.sort(errors[windows], axis=1)
    start = max(width // 40 - FEWEST_SHARING // 2, 0)
    ends = (side[:, start : start + FEWEST_SHARING].mean(axis=1) for side in (ascending, ascending[:, ::-1]))
    return np.array([expected[windows].mean(axis=1), *ends])


@dataclass(frozen=True)
class Ellipse:
    """The shape of the three quarters of the rows that lie closest together (Rousseeuw's covariance determinant)."""

    gaussian: Filling

    def distances(self, rows: Matrix) -> Vector:
        """Mahalanobis distances."""
        centred = (rows - self.gaussian.means).T
        pulled = centred if self.gaussian.precision is None else self.gaussian.precision @ centred
        return np.sqrt(np.abs((pulled * centred).sum(axis=0)))


def fit_ellipse(sample: Matrix, grains: Vector) -> Ellipse:
    """Fit on scaled rows with no missing cell, by concentration steps."""
    ellipse = Ellipse(Filling(np.zeros(sample.shape[1]), None))
    for _ in range(2 * _ROUNDS if 0 < sample.shape[1] <= MOST_COLUMNS else 0):
        distances = ellipse.distances(sample)
        core = sample[distances <= np.quantile(distances, CORE_SHARE)]
        ellipse = Ellipse(_fit_gaussian(core, 1e-3 + grains**2 / 12))
    return ellipse


def _fit_gaussian(rows: Matrix, added: Vector) -> Filling:
    means = rows.mean(axis=0)
    centred = rows - means
    covariance = discreet_covariance(centred, rows)
    # With few rows to a column, a fit would explain its own rows and no others.
    ridge = added + (1e-9 + (rows.shape[1] / len(rows)) ** 2) * covariance.diagonal()
    return Filling(means, np.linalg.inv(covariance + np.diag(ridge)))


def _errors(gaussian: Filling, filled: Matrix, n_numbers: int) -> Matrix:
    centred = filled - gaussian.means
    if (precision := gaussian.precision) is None:
        return centred[:, :n_numbers]
    return ((precision / precision.diagonal()[:, None])[:n_numbers] @ centred.T).T


def _spreads(errors: Matrix, least: Vector) -> Vector:
    return by_columns(lambda columns, own: clipped_moments(columns, least[own]), errors.T)[1]
