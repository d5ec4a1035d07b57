"""The three models on rows that they have not seen. Each fold encodes, cuts and fits from its own training rows."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Matrix
from untaught.core.blas import serial_blas
from untaught.core.pool import n_workers, run_blocks
from untaught.core.progress import stage
from untaught.steps.segmented.fitting import Fitted, Plan, fit_segmented
from untaught.supervised.boosting import boost
from untaught.supervised.folds import N_FOLDS, deal
from untaught.supervised.target import Target
from untaught.tables.table import Table

MOST_FOR_TWO_ROUNDS = 20_000  # rows: beyond, one round of folds is precise enough
COINCIDENCES = 0.01  # a row's chance of having a twin, below which twins are copies


@dataclass(frozen=True)
class Fold:
    """The predictions for the `held` rows, and the segments that this fold came to."""

    held: Indices
    overall: Matrix
    segmented: Matrix
    trees: Matrix
    n_segments: int
    columns: tuple[str, ...]


def try_models(table: Table, target: Target, plan: Plan, units: Array) -> tuple[list[Fold], Fitted]:
    """The folds, and the fit on all rows."""
    rng = np.random.default_rng(plan.seed)
    classes = target.values if target.n_classes else None
    rounds = [deal(classes, units, rng) for _ in range(2 if len(target) <= MOST_FOR_TWO_ROUNDS else 1)]
    jobs = [_fold(table, target, plan, folds == fold) for folds in rounds for fold in range(N_FOLDS)]
    *folds, fitted = finished([*jobs, fit_segmented(table, target, plan)], "Fitting the folds")
    return folds, fitted


def finished(jobs: Sequence[Generator[None, None, Any]], name: str) -> list[Any]:
    """What each job returns. A few at a time take one step each, so Ctrl-C waits for a step and not for a job."""
    results: dict[int, Any] = {}

    def advance(job: int) -> None:
        try:
            next(jobs[job])
        except StopIteration as end:
            results[job] = end.value
            tick(1)

    with serial_blas(), stage(name, len(jobs)) as tick:
        # With jobs to spare, a thread that ends a short step finds another.
        while active := [job for job in range(len(jobs)) if job not in results][: 2 * n_workers()]:
            run_blocks(lambda at, _: advance(active[at]), len(active))
    return [results[job] for job in range(len(jobs))]


def copies(table: Table, target: Target) -> Array:
    """For each row, the first that it is a copy of. A model that has seen one copy must not be scored on another.

    Where the columns have few values, equal rows are mere coincidence, and each stands for itself.
    """
    used = [column.values for column in table.columns if column.spec.role != "ignored"]
    frame = pl.DataFrame([values.alias(str(at)) for at, values in enumerate([*used, pl.Series(target.values)])])
    _, firsts, places = np.unique(frame.hash_rows().to_numpy(), return_index=True, return_inverse=True)
    if len(firsts) < frame.height:
        # Of two different rows; the copies themselves must not make a match look likely.
        counts = [column.unique_counts().to_numpy().astype(float) for column in frame[firsts]]
        matches = [(each * (each - 1)).sum() / max(len(firsts) * (len(firsts) - 1), 1) for each in counts]
        if np.prod(matches) * len(firsts) < COINCIDENCES and len(firsts) >= 10 * N_FOLDS:
            return firsts[places]
    return np.arange(frame.height)


def _fold(table: Table, target: Target, plan: Plan, is_held: Array) -> Generator[None, None, Fold]:
    kept = np.flatnonzero(~is_held)
    held = np.flatnonzero(is_held)
    fit, seen, _ = yield from fit_segmented(table.take(kept), target.take(kept), plan)
    new = fit.inputs.transform(table.take(held))
    overall = fit.overall.predict(new.inputs)
    segmented = fit.predict(new)
    yield
    trees = yield from boost(seen.rows, target.take(kept), new.rows, plan.seed)
    return Fold(held, overall, segmented, trees, len(fit.cut), fit.columns)
