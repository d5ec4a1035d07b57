"""What a class says about itself in order to be kept in a model file.

Kernels check no bounds, and a file may come from anywhere. So each size and index that reaches a kernel, or decides how
much memory is taken, must agree with the others. A class states that in two ways, and `store.soundness` holds it to
both:

- `SHAPES` names the axes of its arrays and the lengths of its tuples, as in "weights:K means:KD". A letter is one size
  throughout the class, and a capital is at least 1.
- `is_sound()` checks whatever else must hold. Types, shapes and the class's parts have been checked before it runs.
"""

import numpy as np

from untaught.core.arrays import Array

NOT_STORED = {"stored_as": None}


def stored_as(name: str) -> dict[str, str]:
    """The metadata of a field that files know by another name."""
    return {"stored_as": name}


def is_within(indices: Array, stop: int, start: int = 0) -> bool:
    """Whether these are whole numbers in `range(start, stop)`."""
    return indices.dtype.kind in "iu" and bool(((indices >= start) & (indices < stop)).all())


def are_finite(*arrays: Array) -> bool:
    """Whether no cell is NaN or infinite."""
    return all(np.isfinite(array).all() for array in arrays)
