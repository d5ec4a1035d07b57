import numpy as np
from scipy.special import ndtri

from untaught.verdict.prepare.quantiles import normal_scores


def test_normal_scores_equal_scipys():
    shares = np.geomspace(1e-9, 0.5, 5000)
    shares = np.r_[shares, 1 - shares]
    np.testing.assert_allclose(normal_scores(shares), ndtri(shares), atol=1e-6, rtol=0)
