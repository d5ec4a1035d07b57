import numpy as np
from numba import njit

from untaught.kernels.logarithms import exp, log
from untaught.kernels.simd import load, store


@njit
def _both(values, exponentials, logarithms):
    for at in range(0, len(values), 16):
        store(exponentials, at, exp(0.0 - load(values, at)))
        store(logarithms, at, log(load(values, at) + 1.0))


def test_exp_and_log_equal_numpy():
    values = np.r_[0, np.geomspace(1e-9, 349, 1597), 351, 1e300]
    exponentials, logarithms = np.empty((2, len(values)))
    _both(values, exponentials, logarithms)
    np.testing.assert_allclose(exponentials, np.exp(-values) * (values < 350), rtol=3e-14)
    np.testing.assert_allclose(logarithms, np.log(values + 1), rtol=2e-15)
