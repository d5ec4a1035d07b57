"""How well the detectors rank and flag. `python -m benchmarks.anomaly_study` rewrites docs/anomaly-methods.md.

Name some of public, taught, planted and clean to run only those. The first two need the public data sets.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn import ensemble
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.page import fill
from benchmarks.workload import public_data
from tests.anomaly.cases import CLEAN, N_ROWS, PLANTED, with_clear_anomalies
from untaught import AutoAnomaly, IsolationForest, LocalOutlierFactor, find_anomalies
from untaught.anomaly.detector import detect
from untaught.anomaly.features import Cells
from untaught.anomaly.reviews import fit_reviews

PAGE = Path(__file__).parents[1] / "docs" / "anomaly-methods.md"
SEEDS = (200, 201, 202)
DETECTORS: dict[str, Callable[[int], Any]] = {
    "`AutoAnomaly`": lambda seed: AutoAnomaly(random_state=seed),
    "`IsolationForest`": lambda seed: IsolationForest(random_state=seed),
    "`LocalOutlierFactor`": lambda _: LocalOutlierFactor(),
    "scikit-learn's forest": lambda seed: ensemble.IsolationForest(random_state=seed),
}


def run(name: str, rows: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores, and which rows are flagged by default."""
    fitted = DETECTORS[name](seed).fit(rows)
    scores = fitted.anomaly_scores_ if hasattr(fitted, "anomaly_scores_") else -fitted.score_samples(rows)
    return scores, scores > -fitted.offset_


def public() -> list[list[str]]:
    sets = [np.load(path) for path in sorted((public_data() / "anomalies").glob("*.npz"))]
    table = [[f"Mean over {len(sets)} sets", "ROC-AUC", "Average precision", "Rows flagged"]]
    for name in DETECTORS:
        found = [(each["y"], *run(name, each["X"], seed)) for each in sets for seed in SEEDS]
        figures = [
            (roc_auc_score(y, scores), average_precision_score(y, scores), flags.mean()) for y, scores, flags in found
        ]
        roc, precision, share = np.mean(figures, axis=0)
        table.append([name, f"{roc:.3f}", f"{precision:.3f}", f"{share:.1%}"])
    return table


def taught() -> list[list[str]]:
    def f1(truth: np.ndarray, flags: np.ndarray) -> float:
        return 2 * (truth & flags).sum() / (truth.sum() + flags.sum())

    figures = []
    for path in sorted((public_data() / "anomalies").glob("*.npz")):
        rows = np.load(path)["X"].astype(np.float64)
        truth = np.load(path)["y"] == 1
        tiers = find_anomalies(pl.DataFrame(rows)).rows
        normal = np.random.default_rng(SEEDS[0]).permutation(np.flatnonzero(~truth))
        good = normal[: len(normal) // 2]
        scores = -AutoAnomaly(novelty=True, random_state=0).fit(rows[good]).score_samples(np.delete(rows, good, axis=0))
        figures.append(
            (
                f1(truth, (tiers["flagged"] | tiers["worth_a_look"]).to_numpy()),
                f1(truth, run("`IsolationForest`", rows, SEEDS[0])[1]),
                *_reviewed(rows, truth),
                roc_auc_score(np.delete(truth, good), scores),
            )
        )
    names = "F1, both tiers", "F1, `IsolationForest`", "Anomalies in the top 50", "In 50 reviews", "ROC-AUC, `novelty`"
    return [list(names), [f"{mean:.3g}" for mean in np.mean(figures, axis=0)]]


def _reviewed(rows: np.ndarray, truth: np.ndarray) -> tuple[int, int]:
    """The true anomalies among 50 rows: without feedback, and with it after each five."""
    cells = Cells(rows, np.empty((len(rows), 0), np.int64))
    found = detect(cells, seed=SEEDS[0])
    scores = found.scores
    seen = np.empty(0, np.int64)
    for _ in range(10):
        if len(seen):
            reviews = fit_reviews(found.model, cells, found.scores, None, seen, truth[seen])
            scores, _ = reviews.rescored(found.model, cells, found.scores, None)
        ranked = np.argsort(-scores, kind="stable")
        seen = np.append(seen, ranked[~np.isin(ranked, seen)][:5])
    return truth[np.argsort(-found.scores)[:50]].sum(), truth[seen].sum()


def planted() -> list[list[str]]:
    def cell(name: str, make: Callable[..., tuple[np.ndarray, int]]) -> str:
        figures = []
        for seed in SEEDS:
            rows, n_planted = make(np.random.default_rng(seed))
            scores, flags = run(name, rows, seed)
            figures.append(
                (average_precision_score(np.arange(len(rows)) < n_planted, scores), flags[:n_planted].mean())
            )
        return "{:.2f}, {:.0%}".format(*np.mean(figures, axis=0))

    rows = [[case, *(cell(name, make) for name in DETECTORS)] for case, make in PLANTED.items()]
    return [["Average precision, share flagged", *DETECTORS], *rows]


def clean() -> list[list[str]]:
    def cell(name: str, kind: str) -> str:
        shapes = [(seed, width) for seed in SEEDS for width in (1, 2, 5, 20)]
        false = [
            run(name, CLEAN[kind](np.random.default_rng(seed), (N_ROWS, width)), seed)[1].mean()
            for seed, width in shapes
        ]
        true = [
            run(name, with_clear_anomalies(kind, np.random.default_rng(seed)), seed)[1][:20].mean() for seed in SEEDS
        ]
        return f"{np.mean(false):.2%} ({max(false):.2%}), {np.mean(true):.0%}"

    rows = [[kind.capitalize(), *(cell(name, kind) for name in DETECTORS)] for kind in CLEAN]
    return [["Clean rows flagged (worst table), clear anomalies flagged", *DETECTORS], *rows]


def main(studies: tuple[Callable[[], list[list[str]]], ...], wanted: list[str]) -> None:
    for study in studies:
        if not wanted or study.__name__ in wanted:
            header, *rows = study()
            lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
            print(*lines, "", sep="\n")
            fill(PAGE, study.__name__, lines)


if __name__ == "__main__":
    main((public, taught, planted, clean), sys.argv[1:])
