"""Groups that are an artefact of projection: seen at a slant, an even ring or arc piles up at its two edges."""

import numpy as np

from untaught.verdict.decide import Grouping, find_groups
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.prepare.projections import View

MOST_GROUPS = 6
BYSTANDER = 0.06  # the share of a column's variance, beyond chance, that the groups or the plane may explain


def is_projection_artefact(view: View, grouping: Grouping, caution: float) -> bool:
    """Whether just two of a view's columns tell its groups apart, and yet show no groups when they are seen alone."""
    n_rows, n_columns = view.columns.shape
    if not grouping.real or grouping.n_groups > MOST_GROUPS or view.levels is not None or n_columns <= 3:
        return False
    columns = view.columns - view.columns.mean(axis=0)
    members = np.eye(grouping.n_groups)[grouping.labels]
    totals = np.maximum((columns**2).sum(axis=0), 1e-300)
    between = ((members.T @ columns) ** 2 / np.maximum(members.sum(axis=0), 1)[:, None]).sum(axis=0)
    order = np.argsort(-between / totals, kind="stable")
    plane = columns[:, np.sort(order[:2])]
    others = order[2:]
    # A column with equal means still helps to part groups if it moves with the two.
    known = np.c_[plane, members]
    slopes = np.linalg.pinv(known) @ columns
    explained = ((slopes * (known.T @ columns)).sum(axis=0) / totals)[others]
    if explained.max() > BYSTANDER + 3 * known.shape[1] / n_rows:
        return False
    return not find_groups(Measurements(np.ascontiguousarray(plane)), caution).real
