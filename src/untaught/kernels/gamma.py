"""The gamma function, over an array."""

import math

from untaught.core.arrays import Vector
from untaught.kernels.jit import kernel


@kernel
def take_log_gamma(values: Vector) -> None:
    """In place."""
    for at in range(len(values)):
        values[at] = math.lgamma(values[at])
