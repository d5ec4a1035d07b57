"""How far a row is from the nearest of a few random rows (after Sugiyama and Borgwardt, 2013), for several "few".

A small sample seldom holds an anomaly, so anomalies cannot hide behind each other; and the cost is linear in rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.core.stored import is_within
from untaught.kernels import buffers
from untaught.kernels.spacing import FAR, N_SIZES, RUN, SMALLEST_GROUP, sum_nearest
from untaught.kernels.tile import STRIP
from untaught.neighbors.distinct import distinct_rows

FARTHEST = 1e6  # for a coordinate, whose square must fit in float32
_BLOCK_WORK = 2**29


@dataclass(frozen=True)
class AnchorDistances:
    """By row: mean distances to the nearest anchor of a group, a column for each size from 8 anchors up to 256."""

    by_size: Matrix
    around: Vector  # the last of those distances, as the row's nearest anchors have it


@dataclass(frozen=True)
class Spacing:
    """Rows drawn at random, in runs of 256. A row equal to an anchor skips one copy of it: itself."""

    anchors: Matrix
    pick: Indices
    marks: Matrix

    SHAPES = "anchors:ND pick:P marks:Pm"

    def __getstate__(self) -> dict[str, Any]:
        return {"anchors": self.anchors, "pick": self.pick, "marks": self.marks}

    @cached_property
    def _tables(self) -> tuple[Matrix, Indices, Matrix]:
        # The kernel checks no bounds, and a model file may come from anywhere.
        pick = self.pick.astype(np.int64).clip(0, len(self.anchors) - 1).reshape(-1, RUN).ravel()
        return _padded(self.anchors), pick, np.array(self.marks, np.float32).reshape(len(pick), 2)

    @property
    def block_rows(self) -> int:
        """How many rows to measure at once."""
        return (_BLOCK_WORK // (len(self.pick) * (self.anchors.shape[1] + 8) * STRIP) + 1) * STRIP

    def gaps(self, rows: Matrix) -> AnchorDistances:
        """Measure `rows` on the calling thread."""
        n_strips = -(-len(rows) // STRIP)
        n_runs = len(self.pick) // RUN
        index = np.arange(n_strips * STRIP).clip(max=len(rows) - 1)
        sums = np.zeros((n_strips, N_SIZES + 1, STRIP), np.float32)
        scratch = buffers.panel(rows.shape[1]), buffers.panel(RUN)
        sum_nearest(_padded(rows.reshape(len(rows), self.anchors.shape[1])), index, *self._tables, *scratch, sums)
        n_groups = np.append(RUN // SMALLEST_GROUP >> np.arange(N_SIZES), 1) * n_runs
        means = sums.transpose(1, 0, 2).reshape(N_SIZES + 1, -1)[:, : len(rows)] / n_groups[:, None]
        return AnchorDistances(means[:N_SIZES].T, means[N_SIZES])

    def is_sound(self) -> bool:
        return len(self.pick) % RUN == 0 and self.marks.shape[1] == 2 and is_within(self.pick, len(self.anchors))


def fit_spacing(sample: Matrix, n_runs: int, random: np.random.Generator) -> Spacing:
    """Draw the anchors from `sample`, each once before any twice."""
    drawn = random.permutation(len(sample))[: n_runs * RUN]
    anchors = sample[drawn].astype(np.float32)
    pick = np.concatenate([random.permutation(len(drawn)) for _ in range(-(-n_runs * RUN // len(drawn)))])
    pick = pick[: n_runs * RUN]
    marks = np.zeros((len(pick), 2), np.float32)
    if len(anchors) >= 3:  # with fewer, a group could hold nothing but the row itself
        marks[np.isin(pick, distinct_rows(anchors).first), 0] = FAR
    spacing = Spacing(anchors, pick, marks)
    parts = run_rows(lambda start, stop, _: spacing.gaps(anchors[start:stop]), len(anchors), spacing.block_rows)
    own = np.concatenate([part.by_size[:, -1] for part in parts])
    return replace(spacing, marks=np.column_stack([marks[:, 0], own[pick]]).astype(np.float32))


def _padded(rows: Matrix) -> Matrix:
    padded = buffers.padded(*rows.shape)
    padded[:] = rows
    return padded
