"""The one statistic behind every valley: how surely one window is denser than another."""

import numpy as np

from untaught.core.arrays import Array


def excess(count: Array, width: Array | float, other_count: Array | float, other_width: Array | float) -> Array:
    """In standard errors: the signed root of the likelihood ratio for two Poisson counts."""
    rate = np.maximum(count + other_count, 1e-9) / (width + other_width)
    nats = sum(n * np.log(np.maximum(n, 1e-9) / (rate * w)) for n, w in ((count, width), (other_count, other_width)))
    return np.sqrt(np.maximum(2 * nats, 0)) * np.sign(count * other_width - other_count * width)
