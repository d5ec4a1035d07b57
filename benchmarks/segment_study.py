"""How often `segment_models` says that segments help: where they do not, and where they do.

Run with `python -m benchmarks.segment_study [END OF A NAME ...]`. The figures are in docs/segment-model-methods.md.
"""

import sys
from typing import Any

from tests.supervised.tables import simulated
from untaught import segment_models

TASKS = ("regression", "binary", "three classes")
N_RUNS = 10
SCENES: dict[str, dict[str, Any]] = {
    "No effect: groups, one rule": {},
    "No effect: groups, one rule, 200 rows": {"n_rows": 200},
    "No effect: no groups, skewed columns": {"placed_in": 0, "shape": "skewed"},
    "No effect: groups in 2 of 40 columns": {"n_columns": 40, "placed_in": 2},
    "Slopes differ by 0.5": {"effect": 0.5},
    "Slopes differ by 0.25": {"effect": 0.25},
    "Slopes differ by 0.5, groups in a category": {"effect": 0.5, "placed_in": 0},
    "Slopes differ by 0.5, groups in 2 of 40 columns, 2,000 rows": {
        "effect": 0.5,
        "n_columns": 40,
        "placed_in": 2,
        "n_rows": 2000,
    },
}

if __name__ == "__main__":
    for name, scene in SCENES.items():
        if name.endswith(tuple(sys.argv[1:]) or ""):
            counts = (
                sum(
                    bool(segment_models(simulated(seed, task, **scene), "y", seed=seed).helps) for seed in range(N_RUNS)
                )
                for task in TASKS
            )
            print(f"| {name} | {' | '.join(f'{count} of {N_RUNS}' for count in counts)} |", flush=True)
