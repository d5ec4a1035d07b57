"""How the density models place new rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels, Vector
from untaught.core.stored import is_within
from untaught.neighbors.distinct import distinct_rows
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import Anchors


@dataclass(frozen=True)
class Reach:
    """A new row joins the group of its nearest anchor, if that is within the group's radius. Otherwise it is noise."""

    anchors: Anchors
    labels: Labels  # of each anchor
    radii: Vector  # of each group

    def __getstate__(self) -> dict[str, Any]:
        return {"anchors": self.anchors, "labels": self.labels, "radii": self.radii}

    @cached_property
    def _distinct(self) -> tuple[Indices, NeighbourIndex]:
        first = distinct_rows(self.anchors.points).first
        return first, NeighbourIndex(Anchors(self.anchors.metric, self.anchors.points[first]))

    def predict(self, rows: Any) -> Labels:
        """The group of each row, or -1."""
        if len(self.radii) == 0:
            return np.full(len(self.anchors.queries(rows)), NOISE, np.int32)
        first, index = self._distinct
        found = index.nearest(rows, within=self.radii.max())
        labels = self.labels[first[found.indices[:, 0]]]
        labels[(found.indices[:, 0] < 0) | (found.distances[:, 0] > self.radii[labels])] = NOISE
        return labels

    def is_sound(self) -> bool:
        return (
            len(self.labels) == len(self.anchors)
            and is_within(self.labels, max(len(self.radii), 1), -1)
            and (len(self.labels) > 0 or len(self.radii) == 0)
            and bool((self.radii >= 0).all())
        )
