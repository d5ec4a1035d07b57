"""Rows times a few axes. BLAS first copies the rows into its own layout, which for few axes is most of its time.

Here the tile's lanes are the axes, so a row is only centred, within the first cache, while the next ones arrive.
"""

import numpy as np

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.kernels.jit import kernel
from untaught.kernels.rowwise import prefetch_row
from untaught.kernels.tile import TILE_ROWS, fold_product, make_tile

AXES_AT_ONCE = 8
_ROWS_AHEAD = 3 * TILE_ROWS

_product_tile = make_tile(fold_product, AXES_AT_ONCE)


@kernel
def project(
    rows: Matrix, origin: Vector, panels: Array, counting: Indices, centred: Matrix, products: Matrix, out: Matrix
) -> None:
    """`out = (rows - origin) @ axes`, where `panels[p, column]` holds the axes from `p * AXES_AT_ONCE` on.

    `centred` and `products` have room for `TILE_ROWS` rows, and `counting` is 0, 1, 2 and so on.
    """
    n_axes = out.shape[1]
    for first in range(0, len(rows), TILE_ROWS):
        count = len(rows) - first if len(rows) - first < TILE_ROWS else TILE_ROWS
        for row in range(count):
            prefetch_row(rows, first + row + _ROWS_AHEAD)
            for column in range(len(origin)):
                centred[row, column] = rows[np.uint64(first + row), column] - origin[column]
        for panel in range(len(panels)):
            _product_tile(panels[panel], centred, counting, count, len(origin), products)
            start = panel * AXES_AT_ONCE
            for lane in range(n_axes - start if n_axes - start < AXES_AT_ONCE else AXES_AT_ONCE):
                for row in range(count):
                    out[np.uint64(first + row), np.uint64(start + lane)] = products[row, lane]
