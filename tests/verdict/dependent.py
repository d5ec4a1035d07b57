"""Tables whose rows depend on each other. The study in benchmarks/verdict_study.py draws them too."""

import numpy as np
import polars as pl
from scipy.signal import lfilter

from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.verdict.auto import auto_cluster


def fitted(frame, **options):
    study = open_dataset(Request(frame))
    return auto_cluster(
        study.rows, origins=study.encoding.origins, trusted=study.trusted, design=study.design, **options
    )


def _frame(rows, **columns):
    return pl.DataFrame(rows, schema=[f"v{at}" for at in range(rows.shape[1])], orient="row").with_columns(**columns)


def _lingering(rng, shape, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(shape[0] + 500, shape[1])), axis=0)[500:]


def _dates(n_rows):
    return pl.Series(np.datetime64("2001-01-01") + np.arange(n_rows))


def random_walk(rng, n_rows, n_columns):
    return _frame(rng.normal(size=(n_rows, n_columns)).cumsum(axis=0))


def lingering_series(rng, n_rows, n_columns):
    return _frame(_lingering(rng, (n_rows, n_columns), rng.choice([0.8, 0.95, 0.99])))


def noisy_walk(rng, n_rows, n_columns):
    walk = rng.normal(size=(n_rows, n_columns)).cumsum(axis=0)
    return _frame(walk + rng.normal(size=walk.shape) * rng.uniform(0.5, 2))


def shuffled_prices(rng, n_rows, n_columns):
    returns = rng.standard_t(4, (n_rows, n_columns)) + rng.standard_t(4, (n_rows, 1))
    return _frame(100 * np.exp(0.01 * returns.cumsum(axis=0)), date=_dates(n_rows))[rng.permutation(n_rows)]


def repeated_measures(rng, n_rows, n_columns, apart=0.0):
    n_subjects = max(n_rows // rng.choice([5, 20]), 10)
    subjects = np.sort(rng.integers(n_subjects, size=n_rows))
    own = rng.normal(size=(n_subjects, n_columns)) + apart * (np.arange(n_subjects) % 2)[:, None]
    return _frame(own[subjects] + rng.normal(size=(n_rows, n_columns)) * rng.uniform(0.05, 0.4), patient=subjects + 1)


def country_by_year(rng, n_rows, n_columns):
    n_years = min(rng.choice([10, 25]), n_rows // 10)
    paths = 0.05 * rng.normal(size=(n_rows // n_years, n_years, n_columns)).cumsum(axis=1)
    rows = (paths + rng.normal(size=(len(paths), 1, n_columns))).reshape(-1, n_columns)
    countries, years = np.divmod(np.arange(len(rows)), n_years)
    return _frame(rows, country=pl.Series([f"c{at}" for at in countries]), year=1990 + years)


def two_states(rng, n_rows, n_columns):
    """A series that lingers around one of two levels, and changes between them a few times."""
    states = np.arange(n_rows) * rng.integers(2, 7) // n_rows % 2
    return _frame(_lingering(rng, (n_rows, n_columns), 0.8) + 8 * states[:, None], date=_dates(n_rows))


def two_kinds_of_subject(rng, n_rows, n_columns):
    return repeated_measures(rng, n_rows, n_columns, apart=8.0)


ONE_POPULATION = (random_walk, lingering_series, noisy_walk, shuffled_prices, repeated_measures, country_by_year)
TWO_POPULATIONS = (two_states, two_kinds_of_subject)
