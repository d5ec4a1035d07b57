"""Groups that are only correlation: scales with ends pile one population into their corners, as at all top marks."""

import numpy as np

from untaught.core.arrays import Array, Matrix
from untaught.reduce.pca import pca
from untaught.verdict.decide import Grouping, find_groups
from untaught.verdict.evidence.components import pieces_of
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.prepare.copula import Copula
from untaught.verdict.prepare.projections import View

# What groups must gain beyond a twin's, in nats. Chance grows with the root of the rows, and a skewed trait with the
# rows. Together they are above every false alarm that the one-population surveys of the tests gave.
BY_CHANCE = 2.0
BY_SKEW = 0.06
BEYOND_ANY_TWIN = 1.0  # nats a row, four times the most that those gained: such groups need no twin
N_STEPS = 10


def is_only_correlation(view: View, grouping: Grouping, rows: Matrix, caution: float) -> bool:
    """Whether a twin of one population has groups as sharp, and the rows have none once their scales lose their ends.

    A twin keeps each column's humps, so it cannot decide alone.
    """
    if not grouping.real or view.rows.shape[1] < 2:
        return False
    gain = _gain(view.rows, grouping.labels)
    if gain > BEYOND_ANY_TWIN * len(rows) or not (copula := Copula.of(view, rows)).can_pile_up:
        return False
    twin = (copula.twin() - view.projection.mean) @ view.projection.axes
    mixture, groups = grouping.pieces()
    beyond = gain - _gain(twin, groups[mixture.predict(twin)])
    if beyond > caution * BY_CHANCE * np.sqrt(len(rows)) + BY_SKEW * len(rows):
        return False
    table = copula.unbounded()
    table -= table.mean(axis=0)
    if (n_axes := view.rows.shape[1]) < table.shape[1]:
        table = table @ pca(table, n_axes).components.T
    return not find_groups(Measurements(np.ascontiguousarray(table)), caution).real


def _gain(rows: Matrix, labels: Array) -> float:
    """The evidence for a Gaussian in each group, refitted from these labels, over that for one Gaussian."""
    labels = np.unique(labels, return_inverse=True)[1]
    return pieces_of(rows, labels, N_STEPS).evidence - pieces_of(rows, np.zeros_like(labels)).evidence
