"""Every class beside scikit-learn's, from 100 rows to a million, narrow and wide, in both precisions.

`python -m benchmarks.sizes` rewrites the table in docs/benchmarks.md. With names of classes, it prints every case.
"""

import argparse
import itertools
import multiprocessing
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks import page
from benchmarks.measure import best_of

SIZES, WIDTHS, TYPES = (100, 10_000, 1_000_000), (3, 96), ("float32", "float64")
SECONDS_FOR_REPEATS, NOTICEABLE = 0.1, 0.001

Case = tuple[int, int, str]


@dataclass(frozen=True)
class Job:
    """A class, and the method that it offers for new rows. `most_rows` is where the peer takes too long, by width."""

    module: str
    method: str | None = None
    options: Callable[[int], dict[str, Any]] = lambda width: {}
    most_rows: dict[int, int] = field(default_factory=dict)


QUADRATIC, TREE = {3: 10_000, 96: 10_000}, {96: 10_000}
JOBS = {
    "KMeans": Job("cluster", "predict", lambda _: {"n_clusters": 7, "random_state": 0}),
    "GaussianMixture": Job("mixture", "predict_proba", lambda _: {"n_components": 7, "random_state": 0}, TREE),
    "DBSCAN": Job("cluster", None, lambda width: {"eps": 0.08 if width == 3 else 12}, TREE),
    "HDBSCAN": Job("cluster", None, lambda _: {"copy": True}, QUADRATIC),
    "OPTICS": Job("cluster", None, most_rows={3: 10_000, 96: 100}),
    "AgglomerativeClustering": Job("cluster", None, most_rows=QUADRATIC),
    "IsolationForest": Job("ensemble", "score_samples", lambda _: {"random_state": 0, "contamination": 0.01}),
    "LocalOutlierFactor": Job("neighbors", "score_samples", lambda _: {"novelty": True, "n_jobs": -1}, TREE),
    "PCA": Job("decomposition", "transform", lambda width: {"n_components": min(width - 1, 7)}),
    "TruncatedSVD": Job("decomposition", "transform", lambda width: {"n_components": min(width - 1, 7)}),
}


def rows_of(case: Case, seed: int) -> np.ndarray:
    """Seven groups of unlike sizes and spreads."""
    n_rows, width, dtype = case
    fixed, rng = np.random.default_rng(width), np.random.default_rng(seed)
    centres, spreads = fixed.normal(0, 4, (7, width)).astype(dtype), fixed.uniform(0.6, 1.2, (7, 1)).astype(dtype)
    groups = rng.choice(7, n_rows, p=np.arange(2, 9) / 35)
    rows = rng.standard_normal((n_rows, width), dtype)
    rows *= spreads[groups]
    rows += centres[groups]
    return rows


def seconds_of(module: str, name: str, cases: list[Case]) -> dict[tuple[str, Case], float]:
    """The best time of `fit`, and of the method for as many new rows."""
    warnings.simplefilter("ignore")
    job, found = JOBS[name], {}
    for case in cases:
        model = getattr(import_module(module), name)(**job.options(case[1]))
        for method, seed in [("fit", 0), *([(job.method, 1)] if job.method else [])]:
            call, rows = getattr(model, method), rows_of(case, seed)
            call(rows if module == "untaught" else rows[:2000])  # large inputs compile kernels of their own
            found[method, case] = best_of(call, rows, SECONDS_FOR_REPEATS)[0]
    return found


def compare(name: str, sizes: list[int]) -> dict[tuple[str, Case], tuple[float, float]]:
    """Our seconds and the peer's, each library in a process of its own."""
    job, timed = JOBS[name], []
    cases = [case for case in itertools.product(sizes, WIDTHS, TYPES) if case[0] <= job.most_rows.get(case[1], np.inf)]
    for module in ("untaught", f"sklearn.{job.module}"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
            timed.append(process.submit(seconds_of, module, name, cases).result())
    return {key: (ours, timed[1][key]) for key, ours in timed[0].items()}


def cell(pairs: list[tuple[float, float]]) -> str:
    """The range of the ratios, and the largest loss if it is over a millisecond."""
    if not pairs:
        return ""
    ratios, loss = [theirs / ours for ours, theirs in pairs], max(ours - theirs for ours, theirs in pairs)
    return f"{min(ratios):.1f}-{max(ratios):.1f}x" + (f", **{loss * 1000:.0f} ms lost**" if loss > NOTICEABLE else "")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sizes", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CLASS")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    arguments = parser.parse_args()
    lines = ["| Method | " + " | ".join(f"{size:,} rows" for size in SIZES) + " |", "|---" * 4 + "|"]
    for name in arguments.names or JOBS:
        timed = compare(name, arguments.rows)
        for (method, case), (ours, theirs) in timed.items():
            print(f"{name}.{method} {case}: {ours * 1000:.3f} ms, {theirs / ours:.1f}x", flush=True)
        for method in dict.fromkeys(method for method, _ in timed):
            cells = [cell([pair for key, pair in timed.items() if (key[0], key[1][0]) == (method, n)]) for n in SIZES]
            lines.append(f"| `{name}.{method}` | {' | '.join(cells)} |")
    if not arguments.names and arguments.rows is SIZES:
        page.fill(page.PAGE, "sizes", lines)


if __name__ == "__main__":
    main()
