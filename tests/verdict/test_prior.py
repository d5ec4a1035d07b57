import numpy as np
import pytest
from scipy.special import gammaln, multigammaln

from untaught.verdict.evidence.prior import Prior, fit_prior


def scatters_of(sizes, deviations, n_columns):
    rng = np.random.default_rng(0)
    pieces = (each * rng.normal(size=(int(size), n_columns)) for size, each in zip(sizes, deviations, strict=True))
    return np.array([rows.T @ rows for rows in pieces])


@pytest.mark.parametrize("n_columns", [1, 2, 7, 24])
def test_the_evidence_is_that_of_the_formula(n_columns):
    sizes, strength = np.array([0.4, 1, 3.5, 900]), n_columns + 4.0
    scatters, typical = scatters_of(sizes, [1, 2, 0.1, 3], n_columns), np.eye(n_columns) + 0.5
    freedoms, scale = strength + (sizes - 1).clip(0), strength * typical
    shape = multigammaln(freedoms / 2, n_columns) - multigammaln(strength / 2, n_columns)
    volume = strength * np.linalg.slogdet(scale)[1] - freedoms * np.linalg.slogdet(scale + scatters)[1]
    expected = shape + (volume - 3 - n_columns * np.log(2 * np.e * sizes.clip(1))) / 2 + gammaln(sizes + 1)
    np.testing.assert_allclose(Prior(typical, strength, 3.0).evidence(sizes, scatters), expected, atol=1e-9)


def test_pieces_of_one_shape_are_drawn_together_and_others_are_not():
    sizes = np.full(6, 200.0)
    alike, unlike = (fit_prior(sizes, scatters_of(sizes, each, 3), 0.0) for each in ([2] * 6, 2.0 ** np.arange(6)))
    assert (alike.strength, unlike.strength) == (3 + 1024, 3 + 1)
    np.testing.assert_allclose(alike.typical, 4 * np.eye(3), atol=0.4)
