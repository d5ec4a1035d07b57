"""Numbering distinct values through a hash table, which takes a fifth of the time of a sort."""

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.kernels.baskets import GOLDEN
from untaught.kernels.jit import kernel


@kernel
def refine_codes(codes: Indices, values: Indices, slots: Array, seen: Indices) -> None:
    """Replace each code by the number, in order of arrival, of its pair with the row's value.

    `slots` are zeros, a power of two of them and more than the rows. `seen` has room for a pair from each row.
    """
    n_distinct = 0
    last = len(slots) - 1
    for row in range(len(codes)):
        code = codes[row]
        value = values[row]
        digest = (code * GOLDEN + value) * GOLDEN
        slot = np.uint64(((digest ^ digest >> 32) * GOLDEN >> 32) & last)  # twice, as floats differ in their high bits
        while slots[slot] and (seen[slots[slot] - 1, 0] != code or seen[slots[slot] - 1, 1] != value):
            slot = np.uint64((np.int64(slot) + 1) & last)
        if not slots[slot]:
            seen[n_distinct, 0] = code
            seen[n_distinct, 1] = value
            n_distinct += 1
            slots[slot] = n_distinct
        codes[row] = slots[slot] - 1
