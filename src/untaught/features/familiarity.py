"""How unlike the others a text or a picture is: the one number by which it is judged in a search for anomalies."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.pool import run_rows
from untaught.features.compaction import Compaction
from untaught.features.encoding import ContentCoder, column_for
from untaught.tables.table import Table

MOST_ANCHORS = 4000
N_NEAREST = 5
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

    SHAPES = "basis:dk anchors:Nk"

    def unfamiliarity(self, table: Table) -> Vector:
        """1 for a row that is about as familiar as most, or more, 2 for one half as familiar, and NaN for a blank."""
        vectors, places = self.coder.vectors(column_for(self.coder, table))
        ratios = self.usual / _likeness(vectors, self.basis, self.anchors)
        return np.append(np.where(ratios < LEAST_TELLING, 1, ratios.round(3)), np.nan)[places]


def fit_familiarity(coder: ContentCoder, table: Table) -> Familiarity:
    """The anchors are distinct rows of `table`. The coder must have coordinates."""
    assert isinstance(coder.compaction, Compaction)
    vectors, _ = coder.vectors(column_for(coder, table))
    some = vectors[:: -(-len(vectors) // MOST_ANCHORS)]
    axes = coder.compaction.axes
    with serial_blas():
        basis = np.linalg.qr(np.c_[axes.mean, axes.directions.T])[0]
        anchors = (some @ basis).astype(np.float32)
    return Familiarity(coder, basis, anchors, float(np.median(_likeness(some, basis, anchors))))


def _likeness(vectors: Matrix, basis: Matrix, anchors: Matrix) -> Vector:
    """The very nearest anchor is left out, as it may be the row itself."""
    n_kept = min(N_NEAREST + 1, len(anchors))
    columns = anchors.T.astype(np.float64)

    def work(start: int, stop: int, _: int) -> Vector:
        products = vectors[start:stop] @ basis @ columns
        return np.sort(np.partition(products, -n_kept)[:, -n_kept:])[:, :-1].mean(axis=1)

    with serial_blas():
        return np.concatenate([np.empty(0), *run_rows(work, len(vectors), BLOCK_ROWS)]).clip(min=LEAST_LIKENESS)
