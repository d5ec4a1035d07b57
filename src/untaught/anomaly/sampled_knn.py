"""How far a row is from the nearest of a few random rows (after Sugiyama and Borgwardt, 2013), for several "few".

A small sample seldom holds an anomaly, so anomalies cannot hide behind each other; and the cost is linear in rows.
A model keeps no row, so each anchor stands for five near ones: the distance to it is the root mean square of the
distances to them, which follows from their mean and their spread.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.disclosure import near_groups
from untaught.core.stored import is_within
from untaught.kernels import buffers
from untaught.kernels.emit import LANES
from untaught.kernels.spacing import N_SIZES, RUN, SMALLEST_GROUP, sum_nearest
from untaught.kernels.tile import STRIP

FARTHEST = 1e6  # for a coordinate, whose square must fit in float32
_BLOCK_WORK = 2**29


@dataclass(frozen=True)
class AnchorDistances:
    """By row: mean distances to the nearest anchor of a group, a column for each size from 8 anchors up to 256."""

    by_size: Matrix
    around: Vector  # the last of those distances, as the row's nearest anchors have it


@dataclass(frozen=True)
class Spacing:
    """Anchors in random order, in runs of 256. With no `spreads` they are rows, and a row skips one copy of itself."""

    anchors: Matrix
    pick: Indices
    marks: Matrix
    spreads: Vector | None = None

    SHAPES = "anchors:ND pick:P marks:Pm spreads:N"

    def __getstate__(self) -> dict[str, Any]:
        return {"anchors": self.anchors, "pick": self.pick, "marks": self.marks, "spreads": self.spreads}

    @cached_property
    def _tables(self) -> tuple[Matrix, Indices, Indices, Matrix, bool]:
        # The kernel checks no bounds, and a model file may come from anywhere.
        pick = self.pick.astype(np.int64).clip(0, len(self.anchors) - 1).reshape(-1, RUN).ravel()
        picked, places = np.unique(pick, return_inverse=True)
        marks = np.array(self.marks, np.float32).reshape(len(pick), 2)
        # An anchor's spread is one more coordinate, in which rows are at 0.
        lifted = self.anchors if self.spreads is None else np.column_stack([self.anchors, self.spreads])
        return np.array(lifted, np.float32, order="C"), picked, places, marks, bool(marks[:, 1].any())

    @property
    def n_rows_held(self) -> int:
        """How many of the anchors are rows."""
        return len(self.anchors) if self.spreads is None else 0

    @property
    def block_rows(self) -> int:
        """How many rows to measure at once."""
        return (_BLOCK_WORK // (len(self.pick) * (self.anchors.shape[1] + 8) * STRIP) + 1) * STRIP

    def gaps(self, rows: Matrix) -> AnchorDistances:
        """Measure `rows` on the calling thread."""
        n_rows = len(rows)
        n_anchors, lifted_width = self._tables[0].shape
        length = -(-n_rows // STRIP) * STRIP
        columns = np.zeros((lifted_width, length + LANES), np.float32)  # a power of two would crowd the cache
        columns[: self.anchors.shape[1], :n_rows] = rows.reshape(n_rows, self.anchors.shape[1]).T
        sums = np.zeros((N_SIZES + 1, length), np.float32)
        scratch = map(buffers.panel, (lifted_width, n_anchors, RUN // SMALLEST_GROUP))
        sum_nearest(columns, *self._tables, *scratch, sums)
        n_groups = np.append(RUN // SMALLEST_GROUP >> np.arange(N_SIZES), 1) * (len(self.pick) // RUN)
        means = sums[:, :n_rows] / n_groups[:, None]
        return AnchorDistances(means[:N_SIZES].T, means[N_SIZES])

    def is_sound(self) -> bool:
        return len(self.pick) % RUN == 0 and self.marks.shape[1] == 2 and is_within(self.pick, len(self.anchors))


def fit_spacing(rows: Matrix, groups: Indices, n_runs: int, random: np.random.Generator) -> Spacing:
    """An anchor for each of group of `rows`. Each is picked once before any twice."""
    groups = groups[random.permutation(len(groups))[: n_runs * RUN]]
    anchors = rows[groups[:, 0]]
    spreads = np.zeros(len(groups))
    if groups.shape[1] > 1:
        members = rows[groups]
        anchors = members.mean(axis=1)
        members -= anchors[:, None]
        spreads = np.sqrt(np.einsum("grc,grc->g", members, members, dtype=np.float64) / groups.shape[1])
    pick = np.concatenate([random.permutation(len(groups)) for _ in range(-(-n_runs * RUN // len(groups)))])
    pick = pick[: n_runs * RUN]
    return Spacing(anchors.astype(np.float32), pick, np.zeros((len(pick), 2), np.float32), spreads)


def fit_local_spacing(sample: Matrix, n_runs: int, random: np.random.Generator) -> Spacing:
    """Each anchor also carries how much room its own rows have, which `AnchorDistances.around` gives back."""
    spacing = fit_spacing(sample, near_groups(sample, random), n_runs, random)
    assert spacing.spreads is not None
    room = np.hypot(spacing.gaps(spacing.anchors).by_size[:, -1], spacing.spreads)
    # A group that took in a stray row is wide, and must not vouch for it: it carries its nearest anchors' room.
    return _carrying(spacing, _carrying(spacing, room).gaps(spacing.anchors).around)


def _carrying(spacing: Spacing, values: Vector) -> Spacing:
    return replace(spacing, marks=np.column_stack([spacing.marks[:, 0], values[spacing.pick]]).astype(np.float32))
