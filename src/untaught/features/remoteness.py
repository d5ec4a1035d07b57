"""How far a set or a vector lies from the others: the one number by which it is judged in a search for anomalies."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import LARGEST, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import near_groups
from untaught.core.pool import run_rows
from untaught.core.seeds import generator
from untaught.features.block_coders import SetCoder, VectorCoder
from untaught.features.familiarity import BLOCK_ROWS, MOST_AVERAGED
from untaught.tables.table import Table

MOST_ANCHOR_CELLS = 2**21  # before they are averaged; it bounds the size of a model
BLUR = 0.05  # of a vector's spread, as one label is of a set: smaller distances are all alike
CLOSE_SHARE = 0.1
# In labels, with the blur. Where most sets have copies, one that is a label away from them is nothing unusual.
MOSTLY_COPIES = 1.2
ONE_LABEL = 1.5
# Common labels by which a set must be further off than most: over the two of a swap. Without it, 48 simulated tables of
# ordinary sets had 88 flags, and with it 11.
LEAST_TELLING = 2.5
STRANGE_LABEL = 2.0  # a label that hardly any row has counts as this many common ones that are out of place


@dataclass(frozen=True)
class Remoteness:
    """The distance to the second nearest of the `anchors`, each the mean of five rows. A row may be in its nearest."""

    coder: SetCoder | VectorCoder
    anchors: Matrix
    usual: float
    least: float = 0.0  # no row is unusual for being close to others

    SHAPES = "anchors:Nk"
    most = LARGEST

    @classmethod
    def fit(cls, coder: SetCoder | VectorCoder, table: Table) -> "Remoteness":
        n_averaged = min(MOST_AVERAGED, max(MOST_ANCHOR_CELLS // len(coder.origins), 100))
        filled = np.flatnonzero(table.column(coder.source).values.is_not_null().to_numpy())
        points = _points(coder, table, filled[:: -(-len(filled) // n_averaged)])
        with serial_blas():
            anchors = points[near_groups(points, generator(0))].mean(axis=1).astype(np.float32)
        fitted = cls(coder, anchors, 1.0)
        least, usual = np.quantile(fitted._distances(points), [CLOSE_SHARE, 0.5]).tolist()
        if isinstance(coder, SetCoder) and usual < MOSTLY_COPIES * coder.height:
            least = usual = ONE_LABEL * coder.height
        return replace(fitted, usual=usual, least=least)

    def unfamiliarity(self, table: Table) -> Vector:
        """1 for a row that has others as near as most do, 2 for one twice as far from them, and NaN for a blank."""
        ratios = self._distances(_points(self.coder, table, np.arange(table.n_rows))).clip(self.least) / self.usual
        if isinstance(self.coder, SetCoder):
            extra_labels = (ratios**2 - 1) * (self.usual / self.coder.height) ** 2
            ratios = np.where(extra_labels < LEAST_TELLING, ratios.clip(max=1), ratios)
        return np.where(table.column(self.coder.source).values.is_null().to_numpy(), np.nan, ratios.round(3))

    def _distances(self, points: Matrix) -> Vector:
        anchors = self.anchors.astype(np.float64)
        squares = np.einsum("ij,ij->i", anchors, anchors)
        blur = BLUR if isinstance(self.coder, VectorCoder) else self.coder.height
        second = min(1, len(anchors) - 1)

        def work(start: int, stop: int, _: int) -> Vector:
            some = points[start:stop]
            return np.partition(squares - 2 * some @ anchors.T, second)[:, second] + np.einsum("ij,ij->i", some, some)

        with serial_blas():
            return np.sqrt(np.concatenate([np.empty(0), *run_rows(work, len(points), BLOCK_ROWS)]) + blur**2)


def _points(coder: SetCoder | VectorCoder, table: Table, rows: np.ndarray) -> Matrix:
    """A set's labels that have no coordinate of their own share one."""
    column = table.column(coder.source)
    column = replace(column, values=column.values.gather(rows))
    points = np.nan_to_num(replace(coder, weight=1.0).encode(column).T, copy=False)
    if isinstance(coder, VectorCoder):
        return points
    n_others = column.values.list.len().fill_null(0).to_numpy() - np.count_nonzero(points, axis=1)
    return np.column_stack([points, n_others * STRANGE_LABEL * coder.height])
