"""The number of components that probabilistic PCA finds likeliest (Minka, 2000, equation 30)."""

import numpy as np

from untaught.core.arrays import Vector

_ROUNDING = 1e-15  # a variance below this share of the first is none


def likeliest_count(variances: Vector, n_rows: int) -> int:
    """From all the falling `variances`, by Laplace's approximation. At least one direction is left for the noise.

    >>> likeliest_count(np.array([9.0, 5.0, 1.02, 1.0, 0.99]), 1000)
    2
    """
    from scipy.special import gammaln

    n_columns = len(variances)
    if n_columns == 1 or variances[0] == 0:
        return 1
    shares = variances / variances[0]
    counts = np.arange(1, min(np.count_nonzero(shares > _ROUNDING), n_columns - 1) + 1)
    halves = (n_columns - counts + 1) / 2
    priors = np.cumsum(gammaln(halves) - halves * np.log(np.pi) - np.log(2))
    evidence = priors + [_log_evidence(shares, count, n_rows) for count in counts]
    return int(counts[evidence.argmax()])


def _log_evidence(variances: Vector, count: int, n_rows: int) -> float:
    """All but the prior on the directions."""
    n_columns = len(variances)
    kept = variances[:count]
    noise = max(variances[count:].mean(), _ROUNDING)
    modelled = np.append(kept, np.full(n_columns - count, noise))
    first, second = np.triu_indices(count, 1, n_columns)
    curvatures = n_rows * (1 / modelled[second] - 1 / modelled[first]) * (variances[first] - variances[second])
    if (curvatures <= 0).any():  # between equal variances, the approximation does not hold
        return -np.inf
    likelihood = -n_rows / 2 * np.log(modelled).sum()
    volume = (len(first) + count) / 2 * np.log(2 * np.pi) - np.log(curvatures).sum() / 2 - count / 2 * np.log(n_rows)
    return likelihood + volume
