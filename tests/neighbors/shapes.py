"""Awkward tables for the neighbour searches, and distances measured the slow way."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tests.samples import UNIX_TIME

NORMS = ["euclidean", "manhattan", "chebyshev"]
KINDS = {
    "cloud": lambda rng, shape: rng.normal(size=shape),
    "groups": lambda rng, shape: rng.normal(size=shape) + 9 * rng.normal(size=(5, shape[1]))[np.arange(shape[0]) % 5],
    "lattice": lambda rng, shape: rng.integers(12, size=shape).astype(float),
    "piles": lambda rng, shape: rng.normal(size=shape)[rng.geometric(0.05, shape[0]) % shape[0]],
    "unix time and zeros": lambda rng, shape: rng.normal(size=shape) + UNIX_TIME * rng.integers(2, size=(shape[0], 1)),
    "tiny": lambda rng, shape: rng.normal(size=shape) * 1e-30,
    "a sentinel": lambda rng, shape: np.where(rng.random(shape) < 0.01, 3.4e38, rng.normal(size=shape)),
    "heavy tails": lambda rng, shape: np.exp(12 * rng.normal(size=shape)),
}


@st.composite
def tables(draw, most_rows=700):
    kind = draw(st.sampled_from(list(KINDS)))
    n_rows = draw(st.sampled_from([most_rows, 257, 128, 65, 64, 20, 3]))
    n_columns = draw(st.sampled_from([2, 1, 3, 9, 20]))
    return KINDS[kind](np.random.default_rng(draw(st.integers(0, 99))), (n_rows, n_columns))


def all_distances(rows, others, metric="euclidean"):
    return cdist(rows, others, "cityblock" if metric == "manhattan" else metric)


def reachability(distances, min_samples):
    """Core distances, and the mutual reachability of every pair."""
    core = np.sort(distances, axis=1)[:, min_samples - 1]
    return core, np.maximum(distances, np.maximum.outer(core, core))
