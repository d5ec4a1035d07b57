"""The rival to latent classes: one population, spread smoothly along latent traits (Bock 1972; Bock and Aitkin 1981).

In both models the answers are independent once the hidden cause is known. In the space of their log-odds, k classes
are k points, and the traits are a Gaussian cloud in the same k - 1 directions. So they have about as many parameters,
and the likelihood compares them fairly.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from untaught.cluster.latent_classes import LEAST_LOG_ODDS, TOLERANCE, Answers, ClassFit, posterior
from untaught.core.arrays import Array, Matrix
from untaught.verdict.prepare.quantiles import normal_scores

N_NODES = 32, 96, 128, 192, 256  # that stand for the cloud, by its number of traits
MOST_STEPS = 30
WELL_AHEAD = -2.0  # standard errors; no decision turns on how much further
NEWTON_STEPS = 2
SKEW = 0.45  # the deviation of a skewed trait's logarithm, for a skewness of 1.5
RIDGE = 0.1  # keeps Newton's step finite for a level that hardly occurs
PRIOR_SHARE = 0.25  # of the classes' prior: the same would weigh far more on the cloud's remote nodes


def advantage_over_traits(answers: Answers, fit: ClassFit, allowance: float = 0.0, *, skewed: bool = False) -> float:
    """By how many standard errors two or more classes fit better, beyond `allowance` nats a row (Vuong 1989).

    The traits are fitted only until they are well ahead, or gain too slowly to catch up.
    """
    before = np.inf
    strength = 0.0
    for log_likelihoods in islice(_fit_traits(answers, fit, skewed), MOST_STEPS):
        differences = fit.log_likelihoods - log_likelihoods
        lead = float(differences.mean()) - allowance
        strength = lead * np.sqrt(len(differences)) / max(float(differences.std()), 1e-9)
        if strength < WELL_AHEAD or before - lead < max(lead / MOST_STEPS, TOLERANCE):
            break
        before = lead
    return strength


def _fit_traits(answers: Answers, fit: ClassFit, skewed: bool) -> Iterator[Array]:
    """Each row's log-likelihood at each step of EM, from the cloud that has the classes' mean and spread."""
    design = _nodes(min(fit.k - 1, len(N_NODES)))
    n_nodes, n_terms = design.shape
    weights = np.exp(fit.log_weights)
    mean = weights @ fit.log_chances
    gaps = fit.log_chances - mean
    gaps = np.sqrt(weights)[:, None] * (gaps - (gaps * answers.shares) @ answers.same_item)
    turn = np.linalg.eigh((gaps * answers.shares) @ gaps.T)[1][:, :-n_terms:-1]
    slopes = np.vstack([mean, turn.T @ gaps])
    if skewed:  # the main trait leans the way that the classes do
        lean = np.copysign(SKEW, (turn[:, 0] ** 3 / np.sqrt(weights)).sum())
        lognormal = np.sign(lean) * np.exp(lean * design[:, 1])
        design = design.copy()
        design[:, 1] = (lognormal - lognormal.mean()) / lognormal.std()
    squares = (design[:, :, None] * design[:, None]).reshape(n_nodes, -1)

    def chances() -> Matrix:
        odds = np.exp((design @ slopes).clip(LEAST_LOG_ODDS, -LEAST_LOG_ODDS))
        return odds / (odds @ answers.same_item)

    while True:
        memberships, log_likelihoods = posterior(np.log(chances()) @ answers.chosen.T)
        yield log_likelihoods - np.log(n_nodes)
        counts = memberships @ answers.chosen + answers.prior * (PRIOR_SHARE * fit.k / n_nodes)
        for _ in range(NEWTON_STEPS):
            expected = counts @ answers.same_item * chances()
            curvatures = (expected.T @ squares).reshape(-1, n_terms, n_terms) + RIDGE * np.eye(n_terms)
            slopes += np.linalg.solve(curvatures, ((counts - expected).T @ design)[..., None])[..., 0].T.clip(-1, 1)


@cache
def _nodes(n_traits: int) -> Matrix:
    """A column of ones, beside evenly strewn points of a standard Gaussian: a Kronecker sequence and its mirror."""
    n_nodes = N_NODES[n_traits - 1]
    steps = np.sqrt([2, 3, 5, 7][: n_traits - 1])
    places = np.arange(n_nodes // 2)[:, None] + 0.5
    half = normal_scores(np.c_[places / n_nodes, places * steps % 1])
    points = np.r_[half, -half]
    whiten = np.linalg.inv(np.linalg.cholesky(points.T @ points / n_nodes)).T
    return np.c_[np.ones(n_nodes), points @ whiten].astype(np.float32)
