import numpy as np
from scipy.special import gammaln, ndtri

from untaught.verdict.special import log_gamma, normal_scores


def test_log_gamma_equals_scipys():
    values = np.geomspace(0.01, 1e6, 600).reshape(20, 30).T
    np.testing.assert_allclose(log_gamma(values), gammaln(values), atol=1e-12)


def test_normal_scores_equal_scipys():
    shares = np.geomspace(1e-9, 0.5, 5000)
    shares = np.r_[shares, 1 - shares]
    np.testing.assert_allclose(normal_scores(shares), ndtri(shares), atol=1e-6, rtol=0)
