"""How unlike the others a text or a picture is: the one number by which it is judged in a search for anomalies."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.disclosure import FEWEST_SHARING, near_groups
from untaught.core.pool import run_rows
from untaught.core.seeds import generator
from untaught.features.coders import ContentCoder, column_for
from untaught.features.compaction import Compaction
from untaught.tables.table import Table

MOST_AVERAGED = 8000
N_NEAREST = 5  # rows
LEAST_LIKENESS = 0.02
LEAST_TELLING = 1.05  # among near copies, a smaller ratio would stand out and mean nothing
BLOCK_ROWS = 256


@dataclass(frozen=True)
class Familiarity:
    """Likeness is the dot product with the nearest `anchors`, in the span of the coder's mean and axes.

    What lies off that span counts as unlike everything, and so do words that no other text has.
    """

    coder: ContentCoder
    basis: Matrix
    anchors: Matrix
    usual: float
    is_averaged: bool = False  # each anchor is the mean of five rows; files of version 1 hold the rows themselves

    SHAPES = "basis:dk anchors:Nk"

    @property
    def n_rows_held(self) -> int:
        """How many of the anchors are rows."""
        return 0 if self.is_averaged else len(self.anchors)

    @property
    def most(self) -> float:
        """The largest `unfamiliarity`."""
        return self.usual / LEAST_LIKENESS

    def unfamiliarity(self, table: Table) -> Vector:
        """1 for a row that is about as familiar as most, or more, 2 for one half as familiar, and NaN for a blank."""
        vectors, places = self.coder.vectors(column_for(self.coder, table))
        ratios = self.usual / self._likeness(vectors)
        return np.append(np.where(ratios < LEAST_TELLING, 1, ratios.round(3)), np.nan)[places]

    def _likeness(self, vectors: Matrix) -> Vector:
        """The row itself may be in its nearest anchor, and must not vouch for itself."""
        n_kept = min(N_NEAREST + 1, len(self.anchors))
        columns = self.anchors.T.astype(np.float64)

        def work(start: int, stop: int, _: int) -> Vector:
            places = vectors[start:stop] @ self.basis
            nearest = np.sort(np.partition(places @ columns, -n_kept)[:, -n_kept:])
            if not self.is_averaged:
                return nearest[:, :-1].mean(axis=1)
            own = np.einsum("ij,ij->i", places, places)
            nearest[:, -1] = (FEWEST_SHARING * nearest[:, -1] - own) / (FEWEST_SHARING - 1)
            return nearest.max(axis=1)

        with serial_blas():
            return np.concatenate([np.empty(0), *run_rows(work, len(vectors), BLOCK_ROWS)]).clip(min=LEAST_LIKENESS)


def fit_familiarity(coder: ContentCoder, table: Table) -> Familiarity:
    """The anchors are means of distinct rows of `table`. The coder must have coordinates."""
    assert isinstance(coder.compaction, Compaction)
    vectors, _ = coder.vectors(column_for(coder, table))
    some = vectors[:: -(-len(vectors) // MOST_AVERAGED)]
    axes = coder.compaction.axes
    with serial_blas():
        basis = np.linalg.qr(np.c_[axes.mean, axes.directions.T])[0]
        places = some @ basis
        anchors = places[near_groups(places, generator(0))].mean(axis=1).astype(np.float32)
    fitted = Familiarity(coder, basis, anchors, usual=1.0, is_averaged=True)
    return replace(fitted, usual=float(np.median(fitted._likeness(some))))
