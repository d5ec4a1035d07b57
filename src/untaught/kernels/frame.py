"""A frame in which float32 can be trusted: rows are centred in float64, then scaled by a power of two.

Scaling by a power of two is exact, and it lets units of 1e-30 or 1e30 be squared.
"""

import math
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Matrix, Vector, require_finite
from untaught.kernels.jit import kernel

_SAMPLE_ROWS = 63


def scale_for(size: float) -> float:
    """The power of two that brings `size` to between 0.5 and 1; or 1, for a size of 0."""
    return math.ldexp(1.0, min(-math.frexp(size)[1], 1000))


@dataclass(frozen=True)
class Frame:
    """A row's place in the frame is `(row - origin) * scale`."""

    origin: Vector
    scale: float


def frame_of(rows: Matrix) -> Frame:
    """The frame that puts a typical row at a distance of about 1. A few huge rows do not sway it."""
    sample = rows[:: -(-len(rows) // _SAMPLE_ROWS)].astype(np.float64)
    if not np.isfinite(sample).all():
        require_finite(rows)
    origin = np.sort(sample, axis=0)[len(sample) // 2]
    reach = np.sort(np.abs(sample - origin).max(axis=1))
    reach = reach[reach > 0]
    return Frame(origin, scale_for(reach[len(reach) // 2] if len(reach) else np.abs(origin).max()))


@kernel
def place_rows(rows: Matrix, origin: Vector, scale: float, out: Matrix, moments: Matrix) -> None:
    """Write the rows' places to `out`, in its precision. Unless `moments` is empty, add each column's sum to its
    first row, and the sum of squares to its second."""
    for row in range(len(rows)):
        if len(moments):
            for column in range(len(origin)):
                place = (rows[row, column] - origin[column]) * scale
                out[row, column] = place
                moments[0, column] += place
                moments[1, column] += place * place
        else:
            for column in range(len(origin)):
                out[row, column] = (rows[row, column] - origin[column]) * scale
