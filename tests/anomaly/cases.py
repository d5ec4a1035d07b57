"""Tables with no anomaly, and tables whose first rows are anomalies of one kind."""

import numpy as np

N_ROWS = 2000
CLEAN = {
    "gaussian": lambda random, shape: random.normal(size=shape),
    "uniform": lambda random, shape: random.random(shape),
    "lognormal": lambda random, shape: random.lognormal(size=shape),
    "exponential": lambda random, shape: random.exponential(size=shape),
    "counts": lambda random, shape: random.poisson(3, shape).astype(float),
    "sparse counts": lambda random, shape: random.poisson(0.3, shape).astype(float),
}


def with_clear_anomalies(kind, random):
    """The first 20 rows lie 8 to 12 standard deviations out in each of 6 columns."""
    rows = CLEAN[kind](random, (N_ROWS, 6))
    rows[:20] = rows.mean() + rows.std() * random.uniform(8, 12, (20, 6)) * random.choice([-1, 1], (20, 6))
    return rows


def one_column(random):
    rows = random.normal(size=(N_ROWS, 20))
    rows[np.arange(20), random.integers(20, size=20)] = 6 * random.choice([-1, 1], 20)
    return rows, 20


def same_column(random):
    rows = random.normal(size=(N_ROWS, 20))
    rows[:40, 3] = 6
    return rows, 40


def broken_correlation(random):
    rows = random.normal(size=(N_ROWS, 10))
    rows[:20, 0] = random.choice([-1, 1], 20) * random.uniform(1, 2, 20)
    rows[:, 1] = 0.9 * rows[:, 0] + np.sqrt(1 - 0.9**2) * rows[:, 1]
    rows[:20, 1] = -rows[:20, 0]
    return rows, 20


def broken_sum(random):
    parts = random.lognormal(4, 1, (N_ROWS, 3)).round(2)
    rows = np.c_[parts, parts.sum(axis=1)]
    rows[:20, 3] *= 1.3
    return rows, 20


def tight_clump(random, n_columns=5, distance=4.0, size=40):
    rows = random.normal(size=(N_ROWS, n_columns))
    rows[:size] = distance / np.sqrt(n_columns) + 0.1 * rows[:size]
    return rows, size


def inside_a_ring(random):
    angles = random.uniform(0, 2 * np.pi, N_ROWS)
    rows = np.c_[np.cos(angles), np.sin(angles)] + random.normal(0, 0.04, (N_ROWS, 2))
    rows[:5] = random.uniform(-0.4, 0.4, (5, 2))
    return rows, 5


def beside_a_dense_group(random):
    rows = random.normal(size=(N_ROWS, 3))
    rows[:5] *= 2 / np.linalg.norm(rows[:5], axis=1, keepdims=True)
    rows[5 : N_ROWS // 2] *= 0.05
    rows[N_ROWS // 2 :] += 8
    return rows, 5


def scattered_tenth(random):
    rows = random.normal(size=(N_ROWS, 3))
    rows[:200] *= random.uniform(8, 12, (200, 1)) / np.linalg.norm(rows[:200], axis=1, keepdims=True)
    return rows, 200


PLANTED = {
    "One of 20 columns at 6 sd": one_column,
    "The same column at 6 sd in 2% of rows": same_column,
    "A broken correlation of 0.9, in 10 columns": broken_correlation,
    "A total 30% over its three skewed parts": broken_sum,
    "A tight 2% clump, 4 sd out in 5 columns": tight_clump,
    "Rows inside a ring": inside_a_ring,
    "Rows beside a dense group, with a loose one nearby": beside_a_dense_group,
    "A tenth of the rows scattered far out": scattered_tenth,
}
