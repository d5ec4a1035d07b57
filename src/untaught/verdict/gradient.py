"""One population that varies mostly along one axis, and that axis' ends in words."""

from collections.abc import Sequence

import numpy as np

from untaught.core.arrays import Matrix
from untaught.core.wording import clipped, listed
from untaught.features.origin import Origin
from untaught.reduce.pca import pca

MOST_ROWS = 2000
LEAST_SHARE = 0.3  # of the variance
LEAST_LEAD = 3.0  # times the variance of the next axis: what two columns with a correlation of 0.5 have
FOLLOWS = 0.5  # the correlation with the axis from which a column is named
MOST_NAMED = 3


def gradient_ends(rows: Matrix, origins: Sequence[Origin] | None) -> tuple[str, str] | None:
    """The rows at either end of the main axis. None unless it dominates, and two columns follow it."""
    rows = rows[:: -(-len(rows) // MOST_ROWS)].astype(np.float64)
    spans = np.ptp(rows, axis=0)
    if len(varying := np.flatnonzero(spans)) < 2:
        return None
    scores = (rows[:, varying] - rows[:, varying].mean(axis=0)) / spans[varying]
    deviations = scores.std(axis=0)
    scores /= deviations
    table = scores * deviations * spans[varying] if origins else scores  # an encoding has weighed its columns
    found = pca(table, 2)
    if found.variances[0] < max(LEAST_SHARE * table.var(axis=0).sum(), LEAST_LEAD * found.variances[1]):
        return None
    along = table @ found.components[0]
    correlations = along @ scores / (len(rows) * along.std())
    named: dict[str, tuple[Origin, bool]] = {}
    for at in np.argsort(-np.abs(correlations), kind="stable")[: np.count_nonzero(np.abs(correlations) >= FOLLOWS)]:
        name = f"column {varying[at]}"
        origin = origins[varying[at]] if origins else Origin(name, "number", name)
        if origin.kind != "axis":
            named.setdefault(origin.source, (origin, bool(correlations[at] > 0)))
    if len(named) < 2:
        return None
    leading = list(named.values())[:MOST_NAMED]
    first_rises = leading[0][1]
    start = listed([_worded(origin, is_high=rises != first_rises) for origin, rises in leading])
    return start, listed([_worded(origin, is_high=rises == first_rises) for origin, rises in leading])


def _worded(origin: Origin, *, is_high: bool) -> str:
    words = (
        ("seldom", "mostly") if origin.kind != "number" else ("early", "late") if origin.is_date else ("low", "high")
    )
    return f"{words[is_high]} {clipped(origin.name)}"
