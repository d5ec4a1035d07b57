"""The verdict's critical values for each alpha, from tables with one population. Writes verdict/calibration.py.

    python -m benchmarks.calibrate                  # some five minutes on one core
    python -m benchmarks.calibrate --seconds 60     # a slice; run it again to go on

One factor, the caution, multiplies all critical values of proof. Each table is scored by the highest caution at which
it still shows groups. Finished tables are kept in `--results`; delete that file after changing the method.
"""

import argparse
import json
import time
from collections import Counter
from itertools import product, takewhile
from pathlib import Path

import numpy as np
from scipy.stats import beta

import untaught
from tests.verdict import surveys
from untaught import simulate
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.verdict import calibration
from untaught.verdict.prepare.sample import draw_sample
from untaught.verdict.search import search

ALPHAS = 0.001, 0.002, 0.005, 0.01, 0.02, 0.05
CAUTIONS = [0.85, *(np.arange(9, 21) / 10).tolist()]  # a handful of alarms cannot support finer steps
CONFIDENCE = 0.95
WORST_FAMILY = 2.5  # times alpha: at 0.01, two of a family's tables. One is always allowed
FIRST_SEED = 100_000  # apart from those of development, and of the study
N_ROUNDS = 9
SHAPES = (50, 2), (50, 10), (100, 1), (100, 3), (100, 20), (200, 5), (300, 2), (300, 10), (600, 4), (1000, 2)
SURVEYS = {family.__name__: family for family in surveys.ONE_POPULATION}
FAMILIES = (*simulate.STRUCTURELESS, *SURVEYS)


def highest_caution(family: str, shape: tuple[int, int], seed: int) -> float:
    """At which the table shows groups; 0 if it shows none at the lowest."""
    if family in SURVEYS:
        dataset = open_dataset(Request(SURVEYS[family](np.random.default_rng(seed), *shape)))
        rows = dataset.rows
        origins = dataset.encoding.origins
    else:
        rows = simulate.make(family, *shape, seed=seed).rows
        origins = None
    sample = draw_sample(rows, 0)
    return max(takewhile(lambda caution: search(rows, sample, origins, caution).n_real > 1, CAUTIONS), default=0.0)


def least_caution(scores: list[tuple[str, float]], alpha: float) -> float:
    """At which Clopper and Pearson's bound on all false alarms is under `alpha`, and no family is far above it."""
    most_in_family = max(WORST_FAMILY * alpha * len(scores) / len(FAMILIES), 1)
    for caution in CAUTIONS:
        alarms = Counter(family for family, highest in scores if highest >= caution)
        bound = beta.ppf(CONFIDENCE, alarms.total() + 1, len(scores) - alarms.total())
        if bound <= alpha and max(alarms.values(), default=0) <= most_in_family:
            return caution
    raise SystemExit(f"No caution holds false alarms under {alpha}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=np.inf, help="stop after so long")
    parser.add_argument("--results", type=Path, default=Path(".calibration.jsonl"))
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    cases = list(product(range(N_ROUNDS), SHAPES, FAMILIES))
    with options.results.open("a+", encoding="utf-8", buffering=1) as results, untaught.threads(1):
        results.seek(0)
        scores = [(each["family"], each["highest"]) for each in map(json.loads, results)]
        for at, (_, shape, family) in list(enumerate(cases))[len(scores) :]:
            if time.monotonic() > deadline:
                raise SystemExit(f"{len(scores):,} of {len(cases):,} tables are done.")
            scores.append((family, highest_caution(family, shape, FIRST_SEED + at)))
            print(json.dumps({"family": family, "shape": shape, "highest": scores[-1][1]}), file=results)
    table = {alpha: least_caution(scores, alpha) for alpha in ALPHAS}
    Path(calibration.__file__).write_text(
        f'"""Written by `python -m benchmarks.calibrate`, from {len(scores):,} tables with one population."""\n\n'
        f"# For each alpha, the factor on the critical values of proof.\nCAUTION = {table}\n",
        encoding="utf-8",
    )
    print(table)


if __name__ == "__main__":
    main()
