"""The map under a weight that is being dragged."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from untaught.core.errors import InputError
from untaught.features.encoding import encode_table
from untaught.playground.workbench.bench import Run
from untaught.steps.map import fit_map

MOST_PREVIEWED_CELLS = 200_000


def preview(run: Run, weights: Mapping[str, float]) -> dict[str, Any]:
    """Where the map's rows lie under other weights, and their groups in this run."""
    if not (is_quick_to_map(run) and (shown := run.result.findings.map)):
        raise InputError("This table is too large to preview.")
    dataset = run.dataset
    try:
        encoding, rows = encode_table(dataset.table, weights, pool_rare=True, media=dataset.request.media)
    except InputError:
        return {"points": [], "labels": []}  # the run that follows says what is wrong
    placed = fit_map(replace(dataset, encoding=encoding, rows=rows)).place(dataset.table, rows, {})
    return {"points": np.c_[placed["map_x"], placed["map_y"]][shown.rows - 1].tolist(), "labels": shown.labels.tolist()}


def is_quick_to_map(run: Run) -> bool:
    """Whether the map can follow a slider: encoding the table again takes next to no time."""
    found = run.result.findings
    return (
        found.map is not None
        and not run.plan.opened
        and "weights" in run.plan.question.by_column
        and run.plan.values.get("map") != "neighbours"
        and found.n_rows * len(found.columns) <= MOST_PREVIEWED_CELLS
        and all(column.role != "text" for column in found.columns.values())
    )
