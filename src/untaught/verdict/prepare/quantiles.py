"""The Gaussian's quantiles, from the standard library: importing SciPy's takes longer than a small table's verdict."""

from functools import cache
from statistics import NormalDist

import numpy as np

from untaught.core.arrays import Array, Vector

LEAST_SHARE = 1e-9


def normal_scores(shares: Array) -> Array:
    """Where each share of a standard Gaussian ends, to within 1e-6."""
    shares = np.clip(shares, LEAST_SHARE, 1 - LEAST_SHARE)
    return np.interp(np.log(shares / (1 - shares)), *_scores_by_log_odds())


@cache
def _scores_by_log_odds() -> tuple[Vector, Vector]:
    log_odds = np.linspace(np.log(LEAST_SHARE), 0, 3000)
    scores = np.array(list(map(NormalDist().inv_cdf, (1 / (1 + np.exp(-log_odds))).tolist())))
    return np.r_[log_odds, -log_odds[-2::-1]], np.r_[scores, -scores[-2::-1]]
