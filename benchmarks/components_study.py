"""How often the verdict on components is right: `python -m benchmarks.components_study [RUNS]` prints the table."""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

import untaught

Maker = Callable[[np.random.Generator], pl.DataFrame]


def gaussian(n_rows: int, n_columns: int, rng: np.random.Generator) -> pl.DataFrame:
    return pl.DataFrame(rng.normal(size=(n_rows, n_columns)))


def many_shapes(rng: np.random.Generator) -> pl.DataFrame:
    size = 3, 300
    shapes = rng.lognormal(0, 2, size), rng.standard_cauchy(size), rng.poisson(0.1, size), rng.uniform(0, 1e4, size)
    return pl.DataFrame(np.vstack([*shapes, rng.normal(size=size) + 8 * rng.integers(2, size=size)]).T, orient="row")


def mixed(rng: np.random.Generator) -> pl.DataFrame:
    categories = {
        f"kind_{n}": rng.choice(list("abcdefghijkl"[:n]), 300, p=rng.dirichlet([2] * n)) for n in (2, 3, 5, 12)
    }
    return gaussian(300, 4, rng).hstack(pl.DataFrame(categories))


def skipped_section(rng: np.random.Generator) -> pl.DataFrame:
    rows = rng.normal(size=(300, 12))
    rows[rng.random(300) < 0.4, :6] = rows[rng.random(rows.shape) < 0.1] = np.nan
    return pl.DataFrame(rows, nan_to_null=True)


def factors(n_rows: int, n_columns: int, strengths: list[float], rng: np.random.Generator) -> pl.DataFrame:
    signal = rng.normal(size=(n_rows, len(strengths))) * strengths @ rng.normal(size=(len(strengths), n_columns))
    return pl.DataFrame(signal + rng.normal(size=signal.shape))


def mixed_factors(rng: np.random.Generator) -> pl.DataFrame:
    """Each factor shows in two ratings, a skewed amount and a category."""
    columns = {}
    for name in "abcde":
        first, second, third, fourth = rng.normal(size=400) + 0.6 * rng.normal(size=(4, 400))
        columns |= {f"{name}_rating": first.round(), f"{name}_score": second, f"{name}_amount": np.exp(third)}
        columns[f"{name}_kind"] = np.where(fourth > 0, "yes", "no")
    return pl.DataFrame(columns)


CASES: dict[str, tuple[Maker, int]] = {
    "Gaussian noise, 300 x 20": (partial(gaussian, 300, 20), 0),
    "Gaussian noise, 12 x 4": (partial(gaussian, 12, 4), 0),
    "Gaussian noise, 30 x 200": (partial(gaussian, 30, 200), 0),
    "Skewed, heavy-tailed, rare, flat and two-humped noise, 300 x 15": (many_shapes, 0),
    "Independent numbers and categories of 2 to 12 levels, 300 x 8": (mixed, 0),
    "Noise with blanks, many in one block, 300 x 12": (skipped_section, 0),
    "Five equal factors, 500 x 30": (partial(factors, 500, 30, [1] * 5), 5),
    "Five equal factors, 40 x 200": (partial(factors, 40, 200, [1] * 5), 5),
    "Five factors of strength 10 down to 1.5, 500 x 50": (partial(factors, 500, 50, [10, 5, 3, 2, 1.5]), 5),
    "Five factors behind ratings, amounts and categories, 400 x 20": (mixed_factors, 5),
    "Five equal factors in few columns, 500 x 15": (partial(factors, 500, 15, [2] * 5), 5),
}


def counts(make: Maker, n_runs: int) -> np.ndarray:
    """How many components stand above chance in each of `n_runs` new tables."""
    tables = (make(np.random.default_rng(run)) for run in range(n_runs))
    return np.array([untaught.find_components(table, columns=1, no_rows=True).reduction.n_real for table in tables])


if __name__ == "__main__":
    print("| Table | True count | Right | Too many | Too few |\n|---|---|---|---|---|")
    for name, (make, truth) in CASES.items():
        found = counts(make, int(sys.argv[1]) if sys.argv[1:] else 100)
        shares = (f"{each.mean():.0%}" for each in (found == truth, found > truth, found < truth))
        print(f"| {name} | {truth} | {' | '.join(shares)} |", flush=True)
