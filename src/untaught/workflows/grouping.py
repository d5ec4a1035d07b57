"""`cluster`: the groups of a table, described."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Labels, Matrix
from untaught.core.progress import stage
from untaught.tables.table import Table
from untaught.workflows.draft import Draft
from untaught.workflows.methods import by_kmeans
from untaught.workflows.outcome import judge_outcome, measure_of, with_outcomes
from untaught.workflows.profiles import Profiler, size_ranks
from untaught.workflows.request import Request
from untaught.workflows.row_map import draw_map, fit_map
from untaught.workflows.study import open_study


@dataclass(frozen=True)
class GroupPart:
    """A clustering's model, with its labels numbered by size."""

    model: Any
    ranks: Labels
    keeps_rows: bool = False

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return {"group": self.ranks[self.model.predict(rows)]}


def start(request: Request, command: str, outcome: str | None = None) -> Draft:
    study = open_study(request, {outcome: "Kept out of the clustering, to be compared across it."} if outcome else {})
    return Draft(study, Profiler(study), study.findings(command))


def add_groups(draft: Draft, k: int | None) -> Draft:
    study = draft.study
    with stage("Finding groups"):
        found = by_kmeans(study.rows, k, study.request.seed)
    ranks = size_ranks(found.labels)
    labels, profiler = ranks[found.labels], draft.profiler
    return draft.add(
        GroupPart(found.model, ranks),
        {"group": labels},
        method=found.method,
        groups=profiler.describe(labels),
        n_noise=int(np.count_nonzero(labels == NOISE)),
        drivers=profiler.drivers(labels),
        elbow=found.elbow,
    )


def add_outcome(draft: Draft, outcome: str | None) -> Draft:
    if outcome is None:
        return draft
    measure, labels = measure_of(draft.study.held_out[outcome]), draft.placed["group"]
    groups = with_outcomes(draft.findings.groups or (), labels, measure)
    return draft.add(groups=groups, outcome=judge_outcome(measure, labels, "group"))


def add_map(draft: Draft) -> Draft:
    study, part = draft.study, fit_map(draft.study)
    placed = part.place(study.table, study.rows, {})
    leading = [driver.column for driver in draft.findings.drivers or ()]
    return draft.add(part, placed, map=draw_map(study, part, placed, draft.placed["group"], leading))
