"""The distances that have no kernel of ours. SciPy measures them, a block of pairs at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix, require_finite
from untaught.core.errors import InputError, require_number

_ON_NUMBERS = ("braycurtis", "canberra", "mahalanobis", "minkowski", "seuclidean", "sqeuclidean")
_ON_FLAGS = ("dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
SCIPY_METRICS = _ON_NUMBERS + _ON_FLAGS

_PARAMETERS = {
    "gower": {"weights", "categorical"},
    "mahalanobis": {"V", "VI"},
    "minkowski": {"p", "w"},
    "seuclidean": {"V"},
}


@dataclass(frozen=True)
class ScipyMetric:
    """A distance with all its parameters given, so that it is the same in every block, and for new rows."""

    name: str
    params: Mapping[str, Any]

    def __call__(self, rows: Matrix, others: Matrix) -> Matrix:
        from scipy.spatial.distance import cdist

        if self.name in _ON_FLAGS:
            rows = rows != 0
            others = others != 0
        distances = cdist(rows, others, self.name, **self.params)  # ty: ignore[no-matching-overload]
        distances[np.isnan(distances)] = 0  # 0 / 0, between two rows of zeros
        return distances


def require_known(name: str, params: Mapping[str, Any]) -> None:
    """Refuse a parameter that the distance does not take."""
    if unknown := sorted(params.keys() - _PARAMETERS.get(name, set())):
        raise InputError(f"The {name} distance takes no parameter {unknown[0]!r} in metric_params.")


def fit_scipy_metric(rows: Matrix, name: str, params: Mapping[str, Any]) -> ScipyMetric:
    """Variances and covariances that are not given are those of `rows`."""
    require_known(name, params)
    require_finite(rows)
    shape = (rows.shape[1],) * (2 if name == "mahalanobis" else 1)
    for key in params.keys() - {"p"}:  # SciPy reads past the end of a VI that is too small
        if params[key] is not None and np.shape(params[key]) != shape:
            raise InputError(f"{key} in metric_params must have the shape {shape}; got {np.shape(params[key])}.")
    if name == "minkowski":
        require_number("p", params["p"], np.finfo(float).eps)
    if name == "seuclidean":
        variances = np.asarray(params["V"] if "V" in params else rows.var(axis=0, ddof=1, dtype=np.float64))
        params = {"V": np.where(variances > 0, variances, np.inf)}  # a constant column has no say
    if name == "mahalanobis" and "VI" not in params:
        params = {"VI": _inverse(np.atleast_2d(params["V"] if "V" in params else np.cov(rows.T)))}
    return ScipyMetric(name, params)


def _inverse(covariance: Matrix) -> Matrix:
    """By way of the correlations, so that a column in small units is not taken for a dependent one."""
    spreads = np.sqrt(covariance.diagonal())
    scales = np.outer(*[np.where(spreads > 0, spreads, np.inf)] * 2)
    return np.linalg.pinv(covariance / scales, rtol=1e-12, hermitian=True) / scales
