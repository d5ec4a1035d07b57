"""One reading of `random_state`."""

from numbers import Integral

import numpy as np

from untaught.core.errors import InputError

Seed = int | np.random.Generator | np.random.RandomState | None


def generator(seed: Seed) -> np.random.Generator:
    """A generator for `seed`. None draws from NumPy's global state, so `np.random.seed` acts as in scikit-learn."""
    if isinstance(seed, np.random.Generator):
        return seed
    if seed is None or isinstance(seed, np.random.RandomState):
        return np.random.default_rng((seed or np.random).randint(2**31 - 1, size=4))
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed (random_state) must be a whole number of at least 0; got {seed!r}.")
    return np.random.default_rng(seed)
