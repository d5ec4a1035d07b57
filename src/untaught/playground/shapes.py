"""Shapes: points in a square, grouped by each method as `untaught cluster --raw` would, with a verdict on each."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from untaught.cluster.hierarchy import Hierarchy, agglomerate
from untaught.cluster.kmeans import kmeans
from untaught.cluster.mixture import gaussian_mixture
from untaught.core.arrays import NOISE, Labels
from untaught.core.errors import InputError, require_choice
from untaught.core.order import rank_labels
from untaught.core.wording import counted, percent
from untaught.dataset.metric import Geometry
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.findings.verdict import Verdict
from untaught.playground.colours import matching_colours
from untaught.playground.fields import Fields
from untaught.simulate.registry import GROUPED, make
from untaught.steps.methods.partitioning import rounding_variances
from untaught.steps.methods.registry import METHODS
from untaught.steps.methods.settings import Settings
from untaught.verdict.auto import AutoFit, auto_cluster
from untaught.verdict.judge import verdict_on

FEWEST_POINTS = 20
MOST_POINTS = 2000
MOST_GROUPS = 8
SHAPES = {"Rings": "rings", "Moons": "moons", "Blobs": "balls", "Spirals": "spirals", "Noise": "box"}


@dataclass(frozen=True)
class Rival:
    """A method of `untaught cluster`, as a newcomer meets it."""

    title: str
    idea: str


RIVALS = {
    "auto": Rival("untaught's default", "Follows the gaps, if there are any."),
    "dbscan": Rival("DBSCAN", "Spreads through crowded places."),
    "hdbscan": Rival("HDBSCAN", "The same, at every level of crowding."),
    "kmeans": Rival("k-means", "Gathers points round k centres."),
    "mixture": Rival("Gaussian mixture", "Fits k soft ovals."),
    "hierarchical": Rival("Ward's hierarchy", "Merges neighbours until k are left."),
}
FIND_K = ("dbscan", "hdbscan")
QUICK = tuple(name for name in RIVALS if name != "auto")


def draw_shape(fields: Fields) -> dict[str, Any]:
    """A simulation's points, in the middle of the unit square, and how many groups it has."""
    require_choice("shape", name := fields.text("shape"), list(SHAPES.values()))
    scale = 1 / (1 + fields.number("blur", 0, 100) / 33) if name in GROUPED else 1
    data = make(name, fields.count("n", FEWEST_POINTS, MOST_POINTS), scale=scale, seed=fields.count("seed", 0, 2**31))
    middle = (data.rows.min(axis=0) + data.rows.max(axis=0)) / 2
    points = 0.5 + 0.9 * (data.rows - middle) / np.ptp(data.rows, axis=0).max()
    return {"points": points.round(5).tolist(), "k": data.n_groups}


def group_points(fields: Fields) -> dict[str, Any]:
    """The groups of each method but the default. These are quick, so the page shows them ahead of the verdicts."""
    plane, k = _asked(fields)
    return _described({name: plane.labels(name, k) for name in QUICK})


def judge_points(fields: Fields) -> dict[str, Any]:
    """Every method's groups, and the verdict on them."""
    plane, k = _asked(fields)
    verdicts = {name: plane.verdict(name, k) for name in RIVALS}
    in_turn = (*QUICK, "auto")  # the default comes last, so that the others keep the colours that they are shown in
    described = _described({name: plane.labels(name, k) for name in in_turn})
    return {name: described[name] | {"kind": each.kind, "sentence": each.sentence} for name, each in verdicts.items()}


class _Plane:
    """Some points, and what is known of them so far. Most of it does not depend on k."""

    def __init__(self, points: bytes) -> None:
        rows = np.frombuffer(points).reshape(-1, 2).copy()
        # The methods see the picture itself: a table's scaling would stretch a thin one, and draw far points in.
        self._geometry = Geometry(replace(open_dataset(Request(rows)), rows=rows), "euclidean")
        self._labels: dict[tuple[str, int], Labels] = {}
        self._verdicts: dict[bytes, Verdict] = {}

    def labels(self, name: str, k: int) -> Labels:
        if name == "auto":
            return self._automatic.labels
        if (asked := (name, k * (name not in FIND_K))) not in self._labels:
            found = self._found(name, k)
            self._labels[asked] = rank_labels(found)[found]
        return self._labels[asked]

    def verdict(self, name: str, k: int) -> Verdict:
        if name == "auto":
            return self._automatic.verdict
        if (key := (labels := self.labels(name, k)).tobytes()) not in self._verdicts:
            self._verdicts[key] = verdict_on(self._automatic.evidence, labels, with_profiles=False)
        return self._verdicts[key]

    @cached_property
    def _automatic(self) -> AutoFit:
        return auto_cluster(self._geometry.rows)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return agglomerate(self._geometry.space, "ward")

    def _found(self, name: str, k: int) -> Labels:
        """The command also tries every other k, for an elbow curve that is not shown here."""
        rows = self._geometry.rows
        if name in FIND_K:
            return METHODS[name].run(self._geometry, Settings(name), 0).labels
        if name == "mixture":
            return gaussian_mixture(rows, k, floor=rounding_variances(rows), n_init=3).labels
        return kmeans(rows, k).labels if name == "kmeans" else self._hierarchy.cut(k).labels


_plane_of = lru_cache(8)(_Plane)


def _asked(fields: Fields) -> tuple[_Plane, int]:
    points = fields.items("points", MOST_POINTS)
    k = fields.count("k", 2, MOST_GROUPS)
    if len(points) < FEWEST_POINTS or not all(isinstance(point, list) and len(point) == 2 for point in points):
        raise InputError(f"points must hold at least {FEWEST_POINTS} pairs of numbers.")
    if not all(type(each) in (int, float) and 0 <= each <= 1 for point in points for each in point):
        raise InputError("Each point's x and y must be a number from 0 to 1.")
    return _plane_of(np.array(points, np.float64).tobytes()), k


def _described(groupings: dict[str, Labels]) -> dict[str, dict[str, Any]]:
    described = {}
    for (name, labels), colours in zip(groupings.items(), matching_colours(list(groupings.values())), strict=True):
        noise = float(np.mean(labels == NOISE))
        found = counted(len(colours), "group") + (f", {percent(noise)} left out" if noise else "")
        described[name] = {"labels": labels.tolist(), "colours": colours, "found": found}
    return described
